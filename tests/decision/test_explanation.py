"""The figures that explain a verdict, and where the advice flips."""

import numpy as np
import pytest

from dynamo_core.decision.prospect import Prospect
from dynamo_core.decision.sensitivity import VerdictMap, flips
from tests.decision.checks import MONEY, assessed, simulated
from tests.events import ACCEPT_OR_REJECT, WITH_IMPRECISION, made_up, three_cases
from tests.oracles import bellman
from tests.oracles.utility import Today, score, utilities


@pytest.fixture(scope="module")
def scenario():
    return made_up().planned(6, 5)


@pytest.fixture(scope="module")
def simulation(scenario):
    return simulated(scenario)


def exact_gain(scenario):
    now = max(Today(scenario.tables, scenario.trials).decisions.values())
    return bellman.plan_values(scenario.tables, scenario.trials, scenario.days())["sequential"] - now


def test_the_chance_of_being_wrong_and_the_shares_of_doubt():
    scenario = three_cases()
    today, result = Today(scenario.tables, scenario.trials), assessed(scenario)
    right = utilities(scenario.tables, today.judge.merit(today.oe), 0).argmax(axis=0)
    assert result.chance_wrong == pytest.approx(
        (right != list(today.decisions).index(result.best_decision)).mean(), abs=0.006
    )
    cases = zip(today.judge.cases, today.oe, today.judge.weights, strict=True)
    variances = np.array([(weight * score(scenario.tables, case, p)).var() for case, p, weight in cases])
    assert list(result.doubt.values()) == pytest.approx(variances / variances.sum(), abs=0.005)


def test_the_next_day_is_worth_its_cost_plus_the_exact_gain(scenario, simulation):
    plan = simulation.assessment.plans["baseline"]
    tolerance = MONEY * scenario.stake + 3 * plan.sequential.se
    assert plan.next_day_worth == pytest.approx(6_500 + exact_gain(scenario), abs=tolerance)
    assert plan.from_imprecision == 0


def test_days_and_spend_follow_the_cost_of_a_day(scenario, simulation):
    plan = simulation.assessment.plans["baseline"]
    assert plan.further_spend.mean == pytest.approx(6_500 * plan.further_days.mean)
    # By the envelope theorem, the expected number of days is how fast the exact value falls with the cost of one.
    cheaper, dearer = (exact_gain(scenario.but(costs={"per_day": cost, "per_trial": 500})) for cost in (3_800, 4_200))
    assert plan.further_days.mean == pytest.approx((cheaper - dearer) / 400, rel=0.06)


def test_the_part_owed_to_imprecision(scenario):
    costly = scenario.but(decisions=WITH_IMPRECISION)
    plan = assessed(costly).plans["baseline"]
    owed = exact_gain(costly) - exact_gain(scenario)
    assert abs(owed) > 10 * MONEY * scenario.stake
    assert plan.from_imprecision == pytest.approx(owed, abs=2 * MONEY * scenario.stake + 3 * plan.sequential.se)


def test_the_picture_continues_around_the_tie_and_narrows(scenario, simulation):
    prospect = Prospect.of(scenario.event, simulation.outlooks["baseline"])
    assert prospect.days == [2, 3, 4, 5, 6, 7]
    assert [[band.choice for band in bands] for bands in prospect.bands] == [
        *[["reject", "continue", "accept"]] * 5,
        ["reject", "accept"],
    ]
    first, last = prospect.bands[0][1], prospect.bands[4][1]
    assert first.low < last.low < 0 < last.high < first.high
    assert prospect.ended[-1] == 1
    assert 6 - prospect.ended[:-1].sum() == pytest.approx(simulation.assessment.plans["baseline"].further_days.mean)


def test_flips_are_found_in_order_to_the_asked_precision():
    found = flips(lambda x: "low" if x < 2.2 else "middle" if x < 2.9 else "high", [0, 10], 0.01)
    assert [(flip.below, flip.above) for flip in found] == [("low", "middle"), ("middle", "high")]
    assert [flip.at for flip in found] == pytest.approx([2.2, 2.9], abs=0.01)


def test_the_map_s_border_is_where_the_exact_gain_is_nothing(scenario, simulation):
    found = VerdictMap.of(simulation, scenario.event)
    merit = Today(scenario.tables, scenario.trials).merit
    assert found.values[found.stopping.index("accept")] == pytest.approx(1e6 * (1 - merit) / merit, rel=0.02)
    for row in (len(found.values) // 3, -1):
        factor, good = found.dearest[row], float(found.values[row])
        decisions = ACCEPT_OR_REJECT | {"accept": {"if_meets": good, "if_fails": -1e6}}
        gains = [
            exact_gain(scenario.but(decisions=decisions, costs={"per_day": 6_500 * factor * off}))
            for off in (0.85, 1.15)
        ]
        assert gains[0] > 0
        assert gains[1] < 0 or factor > 29
