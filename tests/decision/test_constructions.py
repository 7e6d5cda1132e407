"""Constructions on regression events, against the exact recursion at one point and closed forms for several cases."""

import numpy as np
import pytest
from scipy import stats

from dynamo_core.decision import Position
from dynamo_core.decision.planning import design
from dynamo_core.decision.rehearsal import rehearse
from tests.decision.checks import MONEY, assert_worth, assessed
from tests.events import case, made_up, three_cases
from tests.oracles import constructions, regression, utility

UTILITIES = {
    "instantaneous": {"construction": "instantaneous"},
    "compliance": {"construction": "compliance", "confidence": 0.8},
    "mid-term": {"construction": "mid-term", "uses": 5, "shape": "step"},
}


@pytest.mark.parametrize("stated", UTILITIES.values(), ids=UTILITIES)
def test_one_point_agrees_with_the_exact_recursion(stated):
    scenario = made_up(utility=stated, costs={"per_day": 30_000}).planned(3, 4)
    merit, values = constructions.values(scenario.tables, scenario.trials, scenario.days())
    assessment = assessed(scenario)
    assert assessment.decisions["accept"] == pytest.approx(2e6 * merit - 1e6, abs=MONEY * scenario.stake)
    for name, value in values.items():
        assert_worth(getattr(assessment.plans["baseline"], name), value, scenario.stake)


def test_compliance_scores_each_case_and_its_intrinsic_part_is_the_step():
    step = three_cases("step")
    today = utility.Today(step.tables, step.trials)
    confidence = np.sort(today.probability_met)[:2].mean()
    assessment = assessed(step.but(utility={"construction": "compliance", "confidence": confidence, "roll_up": "mean"}))
    merit = np.average(today.probability_met >= confidence, weights=today.judge.weights)
    assert assessment.decisions["accept"] == pytest.approx(2e6 * merit - 1e6)
    assert assessment.intrinsic == pytest.approx(today.decisions, abs=MONEY * step.stake)
    assert assessment.perfect_information == pytest.approx(today.perfect_information, abs=MONEY * step.stake)
    assert assessment.cost_of_imprecision["accept"] == pytest.approx(assessment.intrinsic["accept"] - 2e6 * merit + 1e6)


def mean_oe(tables, known):
    """(cases, ...): equation (20), averaged over each case's conditions."""
    means = []
    for entry in tables["requirements"]:
        (x, weights), (threshold, sign) = utility.conditions(tables, entry, 6), utility.bound(tables, entry)
        scale = np.sqrt(np.multiply.outer(known.beta / known.alpha, 1 + ((x @ known.v) * x).sum(axis=1)))
        means.append(stats.t.cdf(sign * (threshold - known.mean @ x.T) / scale, known.alpha) @ weights)
    return np.array(means)


def futures_after(scenario, rows, count=2**15):
    """Knowledge after these rows, from evenly spread draws of their multivariate t."""
    known, x = (
        regression.posterior(scenario.tables, scenario.trials),
        regression.design(scenario.tables, rows, (len(rows),)),
    )
    points = stats.qmc.Sobol(len(x) + 1, rng=1).random(count).clip(1e-12)
    scatter, sigma = np.eye(len(x)) + x @ known.v @ x.T, np.sqrt(known.beta / stats.chi2.ppf(points[:, 0], known.alpha))
    normals = sigma[:, None] * stats.norm.ppf(points[:, 1:])
    gain = known.v @ x.T @ np.linalg.inv(scatter)
    mean = known.mean + normals @ np.linalg.cholesky(scatter).T @ gain.T
    return type(known)(
        mean=mean,
        v=known.v - gain @ x @ known.v,
        alpha=known.alpha + len(x),
        beta=known.beta + np.square(normals).sum(axis=1),
    )


def test_instantaneous_merit_of_several_cases_with_a_free_factor():
    scenario = three_cases(roll_up="all", costs={})
    scenario = scenario.but(utility=scenario.tables["utility"] | UTILITIES["instantaneous"]).planned(1, 6)
    judge, assessment = utility.Judge(scenario.tables), assessed(scenario)
    today = judge.merit(mean_oe(scenario.tables, regression.posterior(scenario.tables, scenario.trials)))
    later = judge.merit(mean_oe(scenario.tables, futures_after(scenario, scenario.days()[0])))
    assert assessment.decisions["accept"] == pytest.approx(2e6 * today - 1e6, abs=MONEY * scenario.stake)
    assert_worth(assessment.plans["baseline"].one_day, np.maximum(2e6 * later - 1e6, 0).mean(), scenario.stake)


def test_mid_term_merit_has_uses_in_each_case():
    cases = [case(mode, where={"mode": mode}, at_most=11.3) for mode in "AB"]
    stated = {"construction": "mid-term", "uses": 2, "roll_up": "all"}
    scenario = made_up({"mode": {"levels": ["A", "B"]}}, cases, utility=stated)
    later = futures_after(scenario, scenario.trials.iloc[:4].assign(mode=list("AABB")))
    merit = utility.Judge(scenario.tables).merit(mean_oe(scenario.tables, later)).mean()
    assert assessed(scenario).decisions["accept"] == pytest.approx(2e6 * merit - 1e6, abs=MONEY * scenario.stake)


def test_design_and_rehearsal_follow_the_construction():
    scenario = made_up(utility=UTILITIES["instantaneous"]).planned(2, 3)
    position = Position.of(scenario.event, scenario.trials)
    _, values = constructions.values(scenario.tables, scenario.trials, scenario.days())
    designed, rehearsal = design(position, 1, 3), rehearse(position)
    loss = rehearsal.rules["whole_plan"].loss
    assert_worth(designed.assessment.plans["baseline"].sequential, values["sequential"], scenario.stake)
    assert rehearsal.perfect_information - loss.value == pytest.approx(values["whole_plan"], abs=4 * loss.se)
