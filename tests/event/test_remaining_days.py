"""The contract's "A plan's remaining days", and what they cost."""

from datetime import date

import pandas as pd
import pytest

from dynamo_core import DynamoError
from dynamo_core.event import checked_trials, day_cost, remaining_days
from dynamo_core.event.plan import unrun_rows
from tests.events import made_up
from tests.properties import sizes

FACTORS = {"mode": {"levels": ["A", "B"], "profile": [3, 1]}, "load": {"range": [0, 100]}}
COSTS = {"per_day": 1000, "per_trial": 10, "per_level": {"mode": {"B": 200}}}
ROWS = [("A", 10.0), ("A", 90.0), ("B", 50.0)]
MARCH = [date(2026, 3, 2), date(2026, 3, 5), date(2026, 3, 9)]


def event(**tables):
    return made_up(FACTORS, costs=COSTS, **tables).event


def table(days, rows=ROWS):
    return pd.DataFrame([(day, *row) for day in days for row in rows], columns=["day", "mode", "load"])


def remaining(*run, plan=None, closed=(), **tables):
    trials = checked_trials(event(), pd.concat(run or [table([])]).assign(y=10.0))
    return remaining_days(event(**tables), table([1, 2, 3]) if plan is None else plan, trials, closed)


def outline(days):
    return [(day.day, len(day.settings), day.begun) for day in days]


def unrun(days):
    return list(days[0].settings.itertuples(index=False, name=None))


@pytest.mark.parametrize(
    ("run", "closed", "expected"),
    [
        pytest.param([], (), [(1, 3, False), (2, 3, False), (3, 3, False)], id="no trials"),
        pytest.param([table([1])], (), [(2, 3, False), (3, 3, False)], id="a full day"),
        pytest.param([table([1, 1])], (), [(2, 3, False), (3, 3, False)], id="more than planned"),
        pytest.param([table([1]), table([2], ROWS[:1])], (), [(2, 2, True), (3, 3, False)], id="a partial day"),
        pytest.param([table([1], ROWS[:1])], (1,), [(2, 3, False), (3, 3, False)], id="a closed day"),
        pytest.param([table([1])], (2,), [(3, 3, False)], id="a day closed with no trials"),
        pytest.param([table([1], ROWS[:1]), table([2])], (), [(3, 3, False)], id="a later day has trials"),
        pytest.param([table([3], ROWS[:2])], (), [(3, 1, True)], id="days skipped"),
        pytest.param([table([1, 2, 3])], (), [], id="all run"),
        pytest.param([table([4], ROWS[:1])], (), [], id="past the plan"),
        pytest.param([table(MARCH[:1]), table(MARCH[1:2], ROWS[:1])], (), [(2, 2, True), (3, 3, False)], id="dates"),
        pytest.param([table(MARCH[:2], ROWS[:1])], MARCH[1:2], [(3, 3, False)], id="a closed date"),
    ],
)
def test_which_days_remain(run, closed, expected):
    assert outline(remaining(*run, closed=closed)) == expected


@pytest.mark.parametrize("run", [table(MARCH[:2], ROWS[:1]), table([1, 2], ROWS[:1])], ids=["dates", "numbers"])
def test_a_plan_may_go_by_date(run):
    assert outline(remaining(run, plan=table(MARCH))) == [(MARCH[1], 2, True), (MARCH[2], 3, False)]


def test_a_partial_day_leaves_the_rows_not_run():
    assert unrun(remaining(table([1], [ROWS[2], ROWS[0]]))) == [("A", 90)]


def test_a_drifted_setting_strikes_the_nearest_row_of_its_level():
    assert unrun(remaining(table([1], [("A", 55.0)]))) == [("A", 10), ("B", 50)]


def test_a_drifted_trial_does_not_take_the_row_of_an_exact_one():
    assert unrun(remaining(table([1], [("A", 80.0), ("A", 90.0)]))) == [("B", 50)]


def test_one_of_two_repeats_leaves_the_other():
    assert unrun(remaining(table([1], ROWS[:1]), plan=table([1], [ROWS[0], ROWS[0]]))) == [("A", 10)]


@pytest.mark.parametrize(
    ("limit", "expected"),
    [(3, []), (4, []), (5, [(2, 1, True)]), (6, [(2, 2, True)]), (8, [(2, 2, True), (3, 2, False)])],
)
def test_max_trials_counts_past_trials_and_cuts_the_plan(limit, expected):
    assert outline(remaining(table([1]), table([2], ROWS[:1]), limits={"max_trials": limit})) == expected


def test_a_plan_needs_every_trial_to_have_a_day():
    with pytest.raises(DynamoError, match="every trial needs a day"):
        remaining(table([None]))


def test_a_day_that_has_begun_has_spent_its_per_day():
    costs = [day_cost(event(), day, event().costs) for day in remaining(table([2], ROWS[:1]))]
    assert costs == [2 * 10 + 200, 1000 + 3 * 10 + 200]


def test_a_level_left_open_costs_its_share_of_the_profile():
    (day,) = remaining(plan=table([1]).drop(columns="mode"))
    assert day_cost(event(), day, event().costs) == pytest.approx(1000 + 3 * 10 + 3 * 200 / 4)


def test_drifted_trials_use_up_the_nearest_setting_and_then_the_next():
    event = sizes.event(levels=0)
    rows, done = pd.DataFrame({"f0": [10.0, 20.0, 10.0, 30.0, 20.0]}), pd.DataFrame({"f0": [11.0, 11.5, 12.0]})
    assert unrun_rows(event, rows, done).index.tolist() == [3, 4]
