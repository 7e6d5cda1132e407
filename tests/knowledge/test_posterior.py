"""The NNIG posterior against the paper's equations, and against exact arithmetic where floating point struggles."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dynamo_core.knowledge import prior_knowledge
from tests.events import case, example, made_up, settings
from tests.oracles import regression

MIXED = {"cell": {"levels": ["old", "new"]}, "mode": {"levels": ["A", "B", "C"]}, "heat": {"range": [-20, 40]}}
PRODUCTS = ["cell", "mode", "heat", "cell:mode", "cell:heat", "heat:heat"]

ORDINARY = {
    "radar": example("radar"),
    "battery": example("battery"),
    "no factors": made_up(),
    "products": made_up(MIXED, terms=PRODUCTS, trials=40),
    "fewer trials than coefficients": made_up(MIXED, terms=PRODUCTS, trials=3),
}
ILL_CONDITIONED = {
    "huge offset": made_up(MIXED, trials=30, prior={"mean": {"intercept": 1e6}, "sd": {"default": 1e3}}),
    "huge offset that the prior does not expect": made_up(
        MIXED, trials=30, prior={"mean": {"intercept": 1e6}}
    ).with_prior(mean={}, sd={"intercept": 1e9, "default": 10}),
    "flat prior on collinear levels": made_up(MIXED, terms=PRODUCTS, trials=40, prior={"sd": {"default": 1e9}}),
    "flat prior, few trials": made_up(MIXED, terms=PRODUCTS, trials=4, prior={"sd": {"default": 1e9}}),
    "high powers": made_up(
        {"t": {"range": [0, 1]}},
        terms=[":".join("t" * power) for power in range(1, 11)],
        trials=30,
        prior={"sd": {"default": 1e8}, "sigma_weight": 1e-6},
    ),
}


def knowledge_of(scenario):
    return prior_knowledge(scenario.event).update(scenario.trials)


def assert_agrees(summary, expected):
    """To the contract's 1e-9. A mean is judged beside the largest, which sets the size of its rounding."""
    (outcome,) = summary.values()
    means, sds = ([entry[key] for entry in outcome["coefficients"].values()] for key in ("mean", "sd"))
    assert outcome["dof"] == pytest.approx(expected.alpha, rel=1e-12)
    assert outcome["sigma"] == pytest.approx(np.sqrt(expected.beta / expected.alpha), rel=1e-9)
    assert means == pytest.approx(expected.mean, rel=1e-9, abs=1e-12 * np.abs(expected.mean).max())
    assert sds == pytest.approx(np.sqrt(expected.v.diagonal() * expected.beta / (expected.alpha - 2)), rel=1e-9)


@pytest.mark.parametrize("equation", [regression.equation_18, regression.equation_19])
@pytest.mark.parametrize("scenario", ORDINARY.values(), ids=ORDINARY)
def test_the_posterior_is_the_papers(scenario, equation):
    expected = equation(regression.prior(scenario.tables), *regression.observations(scenario.tables, scenario.trials))
    assert_agrees(knowledge_of(scenario).summary(), expected)


@pytest.mark.parametrize("scenario", ILL_CONDITIONED.values(), ids=ILL_CONDITIONED)
def test_ill_conditioned_data_agree_with_exact_arithmetic(scenario):
    x, y = regression.observations(scenario.tables, scenario.trials)
    assert_agrees(knowledge_of(scenario).summary(), regression.exactly(regression.prior(scenario.tables), x, y))


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize("scenario", [ORDINARY["radar"], ILL_CONDITIONED["flat prior on collinear levels"]])
def test_many_batches_teach_what_one_does(scenario, size):
    knowledge = prior_knowledge(scenario.event)
    for start in range(0, len(scenario.trials), size):
        knowledge = knowledge.update(scenario.trials.iloc[start : start + size])
    x, y = regression.observations(scenario.tables, scenario.trials)
    assert_agrees(knowledge.summary(), regression.exactly(regression.prior(scenario.tables), x, y))


def test_thousands_of_trials_all_count():
    scenario = made_up({"heat": MIXED["heat"]}, trials=9_000)
    x, y = regression.observations(scenario.tables, scenario.trials)
    assert_agrees(knowledge_of(scenario).summary(), regression.exactly(regression.prior(scenario.tables), x, y))


def test_updating_leaves_the_old_knowledge_as_it_was():
    scenario = ORDINARY["products"]
    before = prior_knowledge(scenario.event)
    before.update(scenario.trials)
    assert_agrees(before.summary(), regression.prior(scenario.tables))


def test_the_predictive_is_the_student_t_of_equation_20():
    scenario = ORDINARY["products"]
    known = regression.posterior(scenario.tables, scenario.trials)
    rows = settings(scenario.tables, 5, np.random.default_rng(3))
    location, scale, dof = knowledge_of(scenario).predictive(rows)
    for index, x in enumerate(regression.design(scenario.tables, rows, (5,))):
        expected = stats.multivariate_t(x @ known.mean, known.beta / known.alpha * (1 + x @ known.v @ x), known.alpha)
        y = np.array([7.0, 10.0, 14.0])
        assert stats.t.logpdf(y, dof, location[index], scale[index]) == pytest.approx(expected.logpdf(y), rel=1e-9)


def test_predicted_outcomes_are_in_real_units():
    cases = [case(where={"cell": "new", "mode": "B", "heat": 25}, at_most=20_000)]
    scenario = made_up(MIXED, cases, model="lognormal")
    known = regression.posterior(scenario.tables, scenario.trials)
    (x,) = regression.design(scenario.tables, pd.DataFrame([cases[0]["where"]]), (1,))
    expected = stats.t(known.alpha, x @ known.mean, np.sqrt(known.beta / known.alpha * (1 + x @ known.v @ x)))
    outcomes = knowledge_of(scenario).predict(0, 4000, np.random.default_rng(0))
    assert stats.kstest(np.log(outcomes), expected.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("weight", "trials", "exists"), [(2, 0, False), (0.5, 1, False), (1, 1, False), (1.5, 1, True)]
)
def test_a_coefficient_has_an_sd_only_above_two_degrees_of_freedom(weight, trials, exists):
    summary = knowledge_of(made_up(trials=trials, prior={"sigma_weight": weight})).summary()
    assert (summary["y"]["coefficients"]["intercept"]["sd"] is not None) == exists


def test_products_and_squares_are_named_and_find_their_priors():
    prior = {
        "mean": {"cell[new]:heat": 3, "heat:heat": -2},
        "sd": {"default": 1, "cell:heat": 2, "cell[new]:heat": 5, "heat:heat": 7, "cell[old]:mode[C]": 9},
        "sigma": 3,
        "sigma_weight": 4,
    }
    scenario = made_up(MIXED, terms=["cell:heat", "heat:heat", "cell:mode"], trials=0, prior=prior)
    coefficients = knowledge_of(scenario).summary()["y"]["coefficients"]
    # With 4 degrees of freedom, Student's t has √2 times the spread of its scale.
    assert [(name, round(c["mean"], 9), round(c["sd"] / 2**0.5, 9)) for name, c in coefficients.items()] == [
        ("intercept", 0, 1),
        ("cell[old]:heat", 0, 2),
        ("cell[new]:heat", 3, 5),
        ("heat:heat", -2, 7),
        ("cell[old]:mode[A]", 0, 1),
        ("cell[old]:mode[B]", 0, 1),
        ("cell[old]:mode[C]", 0, 9),
        ("cell[new]:mode[A]", 0, 1),
        ("cell[new]:mode[B]", 0, 1),
        ("cell[new]:mode[C]", 0, 1),
    ]
