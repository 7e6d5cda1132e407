"""The recommendation, and inputs at the edge of what is allowed. A NumPy warning fails any test."""

import numpy as np
import pytest

from tests.decision.checks import COURSES, LARGEST_SE, MONEY, OE, assert_worth, assessed, figures
from tests.events import ACCEPT_OR_REJECT, case, made_up, three_cases
from tests.oracles import bellman

SMALL = made_up().planned(3, 4)
CERTAINLY_GOOD = SMALL.but(requirements=[case(at_most=1e6)])


def money(**decisions):
    return {name: {"if_meets": meets, "if_fails": fails} for name, (meets, fails) in decisions.items()}


@pytest.mark.parametrize("order", [1, -1])
def test_a_tie_goes_to_the_highest_if_fails(order):
    decisions = dict(list(money(bold=(100, -900), careful=(100, -5)).items())[::order])
    assessment = assessed(CERTAINLY_GOOD.but(decisions=decisions, utility={"shape": "step"}))
    assert assessment.decisions == {"bold": 100, "careful": 100}
    assert assessment.recommendation == "careful"


def test_free_testing_that_can_change_nothing_is_not_advised():
    assessment = assessed(CERTAINLY_GOOD.but(costs={}, utility={"shape": "step"}))
    assert assessment.plans["baseline"].sequential.value == assessment.decisions["accept"] == 1e6
    assert assessment.recommendation == "accept"


@pytest.mark.parametrize(
    ("scenario", "closed"),
    [(SMALL.with_plans(), ()), (SMALL, (2, 3, 4)), (SMALL.but(limits={"max_trials": 6}), ())],
    ids=["no plan", "every day closed", "no trials allowed"],
)
def test_with_nothing_left_to_run_continuing_is_not_priced(scenario, closed):
    assessment = assessed(scenario, closed=closed)
    assert (assessment.continue_priced, assessment.plans) == (False, {})
    assert assessment.recommendation == max(assessment.decisions, key=assessment.decisions.get)


@pytest.mark.parametrize(("share", "go_on", "close"), [(0.9, True, False), (1.1, False, False), (1, None, True)])
def test_a_day_that_costs_just_what_it_is_worth_is_a_close_call(share, go_on, close):
    free = made_up(costs={}).planned(1, 12)
    today = max(assessed(free.with_plans()).decisions.values())
    worth = bellman.plan_values(free.tables, free.trials, free.days(), fineness=3)["one_day"] - today
    assessment = assessed(free.but(costs={"per_day": share * worth}))
    assert assessment.close_call == close
    assert (assessment.margin.value > 3 * assessment.margin.se) != close
    assert close or (assessment.recommendation == "continue") == go_on


@pytest.mark.parametrize(("bound", "verdict", "value"), [("at_most", "accept", 1e6), ("at_least", "reject", 0)])
def test_a_certain_verdict_makes_testing_pure_cost(bound, verdict, value):
    assessment = assessed(SMALL.but(requirements=[case(**{bound: 1e6})], utility={"shape": "step"}))
    assert (assessment.recommendation, assessment.close_call) == (verdict, False)
    assert assessment.perfect_information == value
    values = [getattr(assessment.plans["baseline"], name).value for name in COURSES]
    assert values == pytest.approx([value - 6_000, value - 18_000, value - 6_000], abs=0.01)


@pytest.mark.parametrize(("unit", "currency"), [(1e25, 1), (1e-25, 1), (1, 1e20), (1, 1e-20)])
def test_huge_and_tiny_units_change_nothing(unit, currency):
    scenario = (
        SMALL.with_trials(SMALL.trials.assign(y=SMALL.trials["y"] * unit))
        .with_prior(mean={"intercept": 10 * unit}, sd={"default": 0.4 * unit}, sigma=unit)
        .but(
            requirements=[case(at_most=10.85 * unit)],
            decisions=money(accept=(1e6 * currency, -1e6 * currency), reject=(0, 0)),
            costs={"per_day": 6_000 * currency},
        )
    )
    ours, plain = assessed(scenario), assessed(SMALL)
    assert figures(ours.oe.model_dump()) == pytest.approx(figures(plain.oe.model_dump()), abs=OE)
    assert ours.decisions["accept"] / currency == pytest.approx(plain.decisions["accept"], abs=MONEY * SMALL.stake)
    for name in COURSES:
        expected = getattr(plain.plans["baseline"], name)
        assert_worth(getattr(ours.plans["baseline"], name), expected.value * currency, scenario.stake)


DEGENERATE = {
    "no trials": three_cases(trials=0),
    "one trial": three_cases(trials=1),
    "constant outcomes": SMALL.with_trials(SMALL.trials.assign(y=10.0)).with_prior(sigma_weight=1e-20),
    "constant outcomes on the threshold": SMALL.with_trials(SMALL.trials.assign(y=10.85)).with_prior(
        mean={"intercept": 10.85}, sigma_weight=1e-20
    ),
    "zero costs": SMALL.but(costs={}),
    "zero stake": SMALL.but(decisions=money(accept=(5, 5), reject=(0, 0))),
    "no money at all": SMALL.but(decisions=money(accept=(0, 0), reject=(0, 0)), costs={}),
    "twin decisions": SMALL.but(decisions=ACCEPT_OR_REJECT | {"again": ACCEPT_OR_REJECT["accept"]}),
    "a prior worth nothing, and no trials": made_up(trials=0, prior={"sigma_weight": 1e-20}),
    "a flat prior, and no trials": made_up(trials=0, prior={"sd": {"default": 1e12}}),
    "a certain prior": made_up(prior={"sd": {"default": 1e-20}, "sigma_weight": 1e20}),
    "probability 0.999": made_up(cases=[case(at_most=13, probability=0.999)]),
    "lognormal, far from its prior": made_up(model="lognormal", cases=[case(at_most=1e-30)]),
}


@pytest.mark.parametrize("scenario", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_events_give_sound_numbers(scenario):
    assessment = assessed(scenario.planned(2, 3))
    assert np.isfinite(figures(assessment.model_dump())).all()
    assert 0 <= assessment.oe.low <= assessment.oe.high <= 1
    result, slack = assessment.plans["baseline"], 1e-9 * scenario.stake + 1e-9
    assert max(assessment.decisions.values()) - result.next_day_cost - slack <= result.sequential.value
    assert result.sequential.value <= assessment.perfect_information - result.next_day_cost + slack
    assert max(getattr(result, name).se for name in COURSES) <= LARGEST_SE * scenario.stake + slack
