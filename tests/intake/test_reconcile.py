from datetime import date

import pandas as pd
import pytest

from dynamo_core.event import no_trials, parse_event
from dynamo_core.intake.repeats.reconcile import Change, reconcile

EVENT = parse_event("""
name = "Range"
requirements = [{ name = "All", at_most = 50, probability = 0.8 }]
outcomes.y = { model = "normal", prior = { sd = { default = 10 }, sigma = 5, sigma_weight = 4 } }
decisions = { accept = { if_meets = 1, if_fails = -1 }, reject = { if_meets = 0, if_fails = 0 } }
""")
ONE, TWO = [1.1, 1.2, 1.3], [2.1, 2.2, 2.3]


def table(day, values, ids=None, **others):
    columns = {"trial": list(ids or [None] * len(values)), "day": [day] * len(values), "y": values, **others}
    kinds = {"day": object, "y": float}
    return pd.DataFrame({name: pd.Series(cells, dtype=kinds.get(name, "str")) for name, cells in columns.items()})


def join(*tables):
    return pd.concat(tables, ignore_index=True)


def run(known, incoming, seen=False, **answers):
    answers = {kind.replace("_", "-"): choice for kind, choice in answers.items()}
    return reconcile(EVENT, known, incoming.set_axis(range(2, len(incoming) + 2)), answers, seen=seen)


def asked(outcome):
    return [question.key for question in outcome.unanswered]


def after(outcome):
    assert outcome.ready, (outcome.problems, outcome.unanswered)
    return {day: sorted(rows.y) for day, rows in outcome.merged.groupby(outcome.merged.day.fillna(0))}


def test_a_first_file_is_all_new_even_where_rows_are_identical():
    outcome = run(no_trials(EVENT), table(1, [5.0, 5.0, 5.0]))
    assert (outcome.new, after(outcome)) == ((2, 3, 4), {1: [5.0, 5.0, 5.0]})
    assert outcome.merged.dtypes.equals(no_trials(EVENT).dtypes)


@pytest.mark.parametrize("stored_ids", [None, "abc"])
@pytest.mark.parametrize("file_ids", [None, "abc"])
@pytest.mark.parametrize(("stored_day", "file_day"), [(1, 1), (1, None), (None, None), (date(2026, 3, 4),) * 2])
def test_the_same_trials_in_any_order_are_skipped_unasked(stored_ids, file_ids, stored_day, file_day):
    outcome = run(table(stored_day, ONE, stored_ids), table(file_day, ONE, file_ids)[::-1])
    assert (outcome.repeated, outcome.questions, after(outcome)) == ((2, 3, 4), (), {stored_day or 0: ONE})


@pytest.mark.parametrize("ids", [(None, None), ("abc", "def"), ("abc", "abc")])
def test_a_cumulative_sheet_adds_only_the_new_day(ids):
    outcome = run(table(1, ONE, ids[0]), join(table(1, ONE, ids[0]), table(2, TWO, ids[1])))
    assert (outcome.new, outcome.questions, after(outcome)) == ((5, 6, 7), (), {1: ONE, 2: TWO})


@pytest.mark.parametrize("ids", [(None, None), ("abc", "abcdef")])
def test_a_cumulative_sheet_given_one_day_does_not_double_earlier_days(ids):
    known, sheet = table(1, ONE, ids[0]), table(2, ONE + TWO, ids[1])
    assert asked(run(known, sheet)) == ["repeats:2/copy"]
    assert after(run(known, sheet, repeats="skip")) == {1: ONE, 2: TWO}


def test_stored_trials_take_ids_from_a_later_file():
    outcome = run(table(1, ONE), table(1, ONE, "abc"))
    assert (outcome.merged.trial.tolist(), outcome.named, outcome.alters) == (["a", "b", "c"], (2, 3, 4), True)


@pytest.mark.parametrize(("answer", "values"), [("correct", [1.1, 1.2, 9.0]), ("keep", ONE)])
def test_a_changed_value_needs_confirming(answer, values):
    known, mended = table(1, ONE, "abc"), table(1, [1.1, 1.2, 9.0], "abc")
    unanswered = run(known, mended)
    assert (asked(unanswered), unanswered.changed) == (["changed:1"], (Change(4, {"y": (1.3, 9.0)}),))
    assert "in row 4, y was 1.3 and is now 9" in unanswered.questions[0].text
    assert after(run(known, mended, changed=answer)) == {1: values}


def test_ids_used_again_on_one_day_put_equal_rows_in_doubt_too():
    known, afternoon = table(1, [1.0, 0.0], "ab"), table(1, [1.0, 1.0], "ab")
    assert asked(run(known, afternoon, changed="add")) == ["repeats:1"]
    both = run(known, afternoon, changed="add", repeats="add")
    assert after(both) == {1: [0.0, 1.0, 1.0, 1.0]}
    export = run(both.merged, both.merged)
    assert (export.ready, export.alters) == (True, False)


@pytest.mark.parametrize("ids", [None, "abc"])
def test_an_ignored_column_can_change_but_may_be_left_out(ids):
    known = table(1, ONE, ids, note=["dry", None, "wet"])
    assert not run(known, table(1, ONE, ids)).alters
    edited = table(1, ONE, ids, Note=["dry", "gust", "wet"])
    assert asked(run(known, edited)) == ["changed:1"]
    assert run(known, edited, changed="correct").merged.note.tolist() == ["dry", "gust", "wet"]


def test_a_correction_keeps_the_columns_that_it_lacks():
    outcome = run(table(1, [1.1], "a", note=["dry"]), table(None, [1.5], "a"), changed="correct")
    assert outcome.merged.to_dict("records") == [{"trial": "a", "day": 1, "y": 1.5, "y:censored": 0, "note": "dry"}]


@pytest.mark.parametrize("ids", [(None, None), ("abc", None), (None, "def")])
@pytest.mark.parametrize("day", [1, None])
def test_without_ids_a_second_file_for_a_day_adds_or_replaces(ids, day):
    known, second = table(day, ONE, ids[0]), table(day, TWO, ids[1])
    assert asked(run(known, second)) == [f"same-day:{day or 'none'}"]
    assert after(run(known, second, same_day="add")) == {day or 0: ONE + TWO}
    replaced = run(known, second, same_day="replace")
    assert (after(replaced), replaced.removed.y.tolist()) == ({day or 0: TWO}, ONE)


def test_with_ids_several_files_make_up_a_day_unasked():
    assert after(run(table(1, ONE, "abc"), table(1, TWO, "def"))) == {1: ONE + TWO}


def test_adding_to_a_day_does_not_double_its_repeats_unless_told():
    known, longer = table(1, ONE), table(1, [*ONE, 1.4])
    assert after(run(known, longer, same_day="add")) == {1: [*ONE, 1.4]}
    assert after(run(known, longer, same_day="add-all")) == {1: sorted([*ONE, *ONE, 1.4])}


def test_a_chance_match_within_a_day_is_not_dropped_unasked():
    known, second = table(1, ONE), table(1, [1.1, 2.2, 2.3])
    assert asked(run(known, second, same_day="add")) == ["repeats:1"]
    assert after(run(known, second, same_day="add", repeats="add")) == {1: [1.1, *ONE, 2.2, 2.3]}


def test_part_of_a_day_is_a_repeat_only_if_that_file_is_stored():
    known, part = table(1, ONE + TWO), table(1, ONE)
    assert asked(run(known, part)) == ["same-day:1"]
    assert after(run(known, part, seen=True)) == {1: ONE + TWO}
    assert after(run(known, part, seen=True, same_day="replace")) == {1: ONE}


def test_each_day_takes_its_own_answer():
    known, sheet = join(table(1, ONE), table(2, TWO)), join(table(1, [1.9]), table(2, [2.9]))
    outcome = reconcile(EVENT, known, sheet, {"same-day": "add", "same-day:2": "replace"})
    assert after(outcome) == {1: [*ONE, 1.9], 2: [2.9]}


def test_restarting_ids_are_asked_about_once():
    known, second = table(1, ONE, "123"), table(2, TWO, "123")
    assert asked(run(known, second)) == ["changed:2/ids"]
    assert after(run(known, second, changed="correct")) == {2: TWO}
    third = run(run(known, second, changed="add").merged, table(3, [3.1, 3.2], "12"))
    assert (third.questions, after(third)) == ((), {1: ONE, 2: TWO, 3: [3.1, 3.2]})


def test_restarting_ids_need_a_day_unless_the_trials_are_plainly_stored():
    known = join(table(1, ONE, "123"), table(2, TWO, "123"))
    assert after(run(known, table(None, TWO, "123"))) == {1: ONE, 2: TWO}
    assert after(run(known, table(None, [2.1, 2.2, 9.0], "123"), changed="correct")) == {1: ONE, 2: [2.1, 2.2, 9.0]}
    assert [(problem.row, problem.column) for problem in run(known, table(None, [7.0], "1")).problems] == [(2, "trial")]


@pytest.mark.parametrize("ids", [None, "abc"])
@pytest.mark.parametrize("values", [ONE, [0.0, 1.0, 1.0]])
def test_two_identical_days_are_asked_about(ids, values):
    known, twin = table(1, values, ids), table(2, values, ids)
    assert asked(run(known, twin)) == ["repeats:2/copy"]
    assert after(run(known, twin, repeats="skip")) == {1: values}
    assert after(run(known, twin, repeats="add")) == {1: values, 2: values}
    assert after(run(known, twin, repeats="move")) == {2: values}


def test_a_file_that_is_both_moved_and_mended_leaves_nothing_behind():
    known, mended = table(1, ONE), table(2, [1.1, 1.2, 9.0])
    assert asked(run(known, mended, repeats="move")) == ["same-day:2"]
    assert after(run(known, mended, repeats="move", same_day="replace")) == {2: [1.1, 1.2, 9.0]}


def test_renumbered_trials_are_not_counted_again():
    known = join(table(1, ONE, "123"), table(2, TWO, "123"))
    sheet = join(table(1, ONE, "123"), table(2, TWO, "456"))
    assert asked(run(known, sheet)) == ["repeats:2/copy"]
    assert run(known, sheet, repeats="move").merged.trial.tolist() == list("123456")


def test_a_chance_match_with_another_day_is_a_new_trial():
    assert after(run(table(1, ONE), table(2, [1.1, 2.2, 2.3]))) == {1: ONE, 2: [1.1, 2.2, 2.3]}


def test_equal_hits_and_misses_are_weak_evidence():
    known = table(1, [1.0, 0.0, 1.0])
    assert asked(run(known, known, seen=True)) == ["repeats:1"]
    assert asked(run(known, table(1, [1.0, 1.0]), same_day="add")) == ["repeats:1"]
    assert len(run(known, table(1, [1.0, 1.0]), same_day="add", repeats="add").merged) == 5
    assert after(run(known, table(2, [1.0, 1.0]))) == {1: [0.0, 1.0, 1.0], 2: [1.0, 1.0]}
    assert after(run(known, join(known, table(2, [1.0])))) == {1: [0.0, 1.0, 1.0], 2: [1.0]}
    assert after(run(table(1, [1.0, 1.0], "ab"), table(2, [1.0, 1.0], "cd"))) == {1: [1.0, 1.0], 2: [1.0, 1.0]}


def test_an_id_twice_on_a_day_is_a_problem():
    (problem,) = run(no_trials(EVENT), table(1, ONE, "aba")).problems
    assert (problem.row, problem.column, problem.fault) == (4, "trial", "The id 'a' is also in row 2, on the same day.")


def test_day_numbers_and_dates_do_not_mix():
    outcome = run(table(1, ONE), table(date(2026, 3, 4), TWO))
    assert not outcome.ready
    assert outcome.problems[0].fault == "This event's days go by number (day 1), but this row has 4 Mar 2026."


def test_a_sheet_that_renames_and_mends_a_trial_does_not_add_it_again_unasked():
    stored, sheet = table(1, ONE + TWO, "abcdef"), table(1, [*ONE, 2.1, 2.2, 9.9], "abcdeF")
    assert asked(run(stored, sheet)) == ["same-day:1"]
    assert after(run(stored, sheet, same_day="replace")) == {1: [*ONE, 2.1, 2.2, 9.9]}
    assert after(run(stored, sheet, same_day="add")) == {1: [*ONE, *TWO, 9.9]}


def test_replacing_a_day_removes_trials_with_ids_too():
    stored, shorter = table(1, ONE, "abc"), table(1, ONE[:2], "ab")
    assert after(run(stored, shorter)) == {1: ONE}
    assert after(run(stored, shorter, same_day="replace")) == {1: ONE[:2]}
