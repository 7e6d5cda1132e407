"""The stated 80% intervals against draws from the prior that the answers make."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from dynamo_core.figures.setup.questions import questions
from dynamo_core.knowledge import prior_knowledge
from dynamo_core.service.setup.outcomes import set_model
from dynamo_core.service.setup.templates import from_template

DRAWS = 100_000


def answered(template, **answers):
    draft = from_template(template)
    (name,) = draft.event.outcomes
    for key, value in answers.items():
        keys = next(q for q in questions(draft.event, name) if q.key == key.replace("__", " ")).answered(value)
        draft.edit(lambda tables, keys=keys: tables["outcomes"][name].update(keys))
    return draft.event, name


def coefficients(outcome, names, rng):
    """From the event file's definition of the prior, and nothing else."""
    prior, scale = outcome.prior, 1
    if outcome.model != "logistic":
        scale = np.sqrt(prior.sigma_weight / rng.chisquare(prior.sigma_weight, DRAWS))
    sds = [prior.sd.get(name) or prior.sd.get(name.partition("[")[0]) or prior.sd["default"] for name in names]
    return [prior.mean.get(n, 0) + sd * scale * rng.standard_normal(DRAWS) for n, sd in zip(names, sds, strict=True)]


def within(values, low, high):
    return pytest.approx(np.mean((low < values) & (values < high)), abs=0.006)


def test_a_lognormal_prior_keeps_every_answer_whatever_came_after_it():
    stated = {"typical": 40, "doubt": 1.6, "effect__target": 1.5, "effect__range_km": 2, "days": 1.2, "scatter": 1.8}
    event, name = answered("accuracy", **stated, weight=2)
    outcome, rng = event.outcomes[name], np.random.default_rng(0)
    middle, small, large, slope = coefficients(
        outcome, ["intercept", "target[small]", "target[large]", "range_km"], rng
    )
    assert within(np.exp(middle + (small + large) / 2), 40 / 1.6, 40 * 1.6) == 0.8
    assert within(np.exp(small - large), 1 / 1.5, 1.5) == 0.8
    assert within(np.exp(2 * slope), 1 / 2, 2) == 0.8
    assert within(np.exp(rng.normal(0, outcome.prior.sigma, DRAWS)), 1 / 1.8, 1.8) == 0.8
    assert within(np.exp(rng.normal(0, np.abs(rng.normal(0, outcome.day_shift, DRAWS)))), 1 / 1.2, 1.2) == 0.8


def test_the_model_itself_draws_a_normal_prior_as_it_was_stated():
    event, name = answered("measurement", typical=55, doubt=9, effect__load=6, at__temperature_c__0=61)
    event = event.model_copy(update={"outcomes": {name: event.outcomes[name].model_copy(update={"day_shift": None})}})
    draws = pd.DataFrame(prior_knowledge(event).coefficient_draws(name, DRAWS, np.random.default_rng(0)))
    typical = draws[0] + (draws[1] + draws[2]) / 2
    assert within(typical, 46, 64) == 0.8
    assert within(draws[1] - draws[2], -6, 6) == 0.8
    assert np.median(typical + draws[3]) == pytest.approx(61, abs=0.15)


def test_a_logistic_prior():
    event, name = answered("conditions", typical=0.9, effect__light=0.8, doubt=0.7)
    names = ["intercept", "target[vehicle]", "target[person]", "light[day]", "light[night]"]
    middle, *levels = coefficients(event.outcomes[name], names, np.random.default_rng(0))
    assert np.quantile(expit(middle + sum(levels) / 2), [0.1, 0.5]) == pytest.approx([0.7, 0.9], abs=0.004)
    assert np.quantile(expit(np.log(9) + levels[2] - levels[3]), 0.1) == pytest.approx(0.8, abs=0.004)


@pytest.mark.parametrize(
    ("template", "typical", "worst", "level", "draw"),
    [
        ("hit-miss", 0.85, 0.6, 0.1, lambda p, rng: rng.beta(p.a, p.b, DRAWS)),
        ("reliability", 200, 90, 0.1, lambda p, rng: p.weight * p.mean / rng.gamma(p.weight, size=DRAWS)),
        ("miss-distance", 8, 14, 0.9, lambda p, rng: 1.1774 * p.sigma / rng.gamma(p.shape, 1 / p.shape, DRAWS) ** 0.5),
    ],
)
def test_priors_with_one_unknown(template, typical, worst, level, draw):
    event, name = answered(template, typical=typical, doubt=worst)
    draws = draw(event.outcomes[name].prior, np.random.default_rng(0))
    assert np.quantile(draws, [0.5, level]) == pytest.approx([typical, worst], rel=0.012)


def test_normal_and_lognormal_agree_on_the_typical_result_and_nearly_on_the_scatter():
    draft = from_template("measurement")
    assert set_model(draft, "endurance_min", "lognormal")
    prior = draft.event.outcomes["endurance_min"].prior
    assert (np.exp(prior.mean["intercept"]), prior.sigma) == pytest.approx((50, 5 / 50))
