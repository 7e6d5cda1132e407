import pytest

from dynamo_core.decision import Estimate, Evening
from dynamo_core.event.definition import Limits, Utility
from dynamo_core.figures.formats import money, percent
from dynamo_core.figures.words import advice, change

STOP = {"recommendation": "accept", "runner_up": "continue"}
UNPRICED = STOP | {"runner_up": "reject", "continue_priced": False, "plans": {}}
FAILING = "Probably failing: Type 1 / C, Type 3 / A and Type 3 / C."


@pytest.fixture
def stated(assessment):
    """The radar's assessment with round figures, so that no wording hangs on the simulation."""
    figures = {"decisions": {"accept": 8e6, "reject": 0}, "perfect_information": 9.5e6, "close_call": False}
    return lambda **more: assessment.model_copy(update=figures | {"margin": Estimate(value=444e3, se=2e3)} | more)


@pytest.mark.parametrize(
    ("amount", "currency", "text"),
    [
        (1_200_000, "USD", "$1.2M"),
        (-444_400, "USD", "−$444k"),
        (999_600, "usd", "$1M"),
        (999.4, "EUR", "€999"),
        (2.5e9, "GBP", "£2.5B"),
        (0.01234, "USD", "$0.0123"),
        (-0.0, "USD", "$0"),
        (100_000, "CHF", "CHF 100k"),
    ],
)
def test_money(amount, currency, text):
    assert money(amount, currency) == text


def test_a_belief_never_reads_as_certain():
    assert [percent(share) for share in (0, 0.004, 0.82, 0.996, 1)] == ["<1%", "<1%", "82%", ">99%", ">99%"]
    assert percent(0.9996, 1) == ">99.9%"


def test_advice_to_continue_gives_the_margin_and_tomorrows_cost(event, stated):
    words = advice(event, stated())
    assert (words.headline, words.cautions) == ("Continue testing", ())
    assert (
        words.reason == "Going on is worth $444k more than accepting now, after test costs. The next day costs $174k."
    )


def test_among_several_plans_the_best_is_named(event, stated):
    plan = stated().plans["baseline"]
    better = plan.model_copy(
        update={"sequential": Estimate(value=2e7, se=1), "next_day_cost": 5000, "next_day_plan": "lean"}
    )
    reason = advice(event, stated(plans={"baseline": plan, "lean": better})).reason
    assert reason.startswith("Going on with the next day of “lean”")
    assert reason.endswith("The next day costs $5k.")


def test_advice_to_accept_names_every_case_that_probably_fails(event, stated):
    words = advice(event, stated(**STOP))
    assert (words.headline, words.cautions) == ("Stop testing: accept", (FAILING,))
    assert words.reason == "Accepting now is worth $444k more than going on."


def test_advice_to_reject_says_why_not_to_go_on(event, stated):
    words = advice(event, stated(recommendation="reject", runner_up="accept"))
    assert words.headline == "Stop testing: reject"
    assert words.reason == "Rejecting now is worth $444k more than accepting. More testing would not repay its cost."


@pytest.mark.parametrize(
    ("difference", "why"),
    [
        ({"plans": {}}, "Add a plan to price more testing."),
        ({}, "No planned day is left: add a plan to price more."),
        ({"limits": Limits(max_trials=54)}, "The limit of 54 trials is reached."),
    ],
)
def test_with_nothing_to_price_it_is_not_advice_to_stop(event, stated, difference, why):
    words = advice(event.model_copy(update=difference), stated(**UNPRICED))
    assert (words.lead_in, words.headline) == ("Best decision if you stop now; further testing is not priced", "Accept")
    assert words.reason.endswith(f"Perfect information would add $1.5M. {why}")


def test_a_close_call_is_called_one(event, stated):
    (caution,) = advice(event, stated(close_call=True)).cautions
    assert caution.startswith("Close call: the margin is within simulation error (±$6k)")


def test_a_shape_that_ignores_the_requirement_is_pointed_out(event, stated):
    linear = event.model_copy(update={"utility": Utility(shape="linear", roll_up="mean")})
    (caution,) = advice(linear, stated(break_even_oe=0.5)).cautions
    assert caution.startswith("The money breaks even at an OE of 50%, far from the required 80%")
    assert advice(linear, stated(break_even_oe=0.78)).cautions == ()


def test_the_change_since_yesterday(event, stated):
    now = stated(**STOP)
    then = stated(decisions={"accept": 9e6, "reject": 0}, oe=now.oe.model_copy(update={"mean": now.oe.mean + 0.015}))
    expected = "Since day 2: OE down 1.5 points, accept −$1M, advice changed from continue"
    assert change(event, Evening(2, then), now) == expected
