import pandas as pd
import pytest

from dynamo_core.intake import Upload, load_event, read_trials, read_upload, reconcile, template_csv, trials_csv
from dynamo_core.paths import EXAMPLES
from dynamo_core.store.cells import decode_trials, encode_trials
from tests.simple_events import DISTANCE, HIT_MISS, RELIABILITY, simple_event

SHOTS = simple_event(HIT_MISS, "probability = 0.5")
ROUNDS = simple_event(DISTANCE, "cep = 5")
RUNS = simple_event(RELIABILITY, "mtbf = 300", more="[limits]\nrun_length = 400")


def read(event, content):
    return read_upload(event, Upload("trials.csv", content.encode() if isinstance(content, str) else content))


def column(event, *cells):
    return read(event, "\n".join(["result", *cells]))


def test_every_spelling_of_a_hit_and_a_miss(xlsx):
    cells = ["1", "0", "Hit", "MISS", "pass", "fail", " Yes", "no", "TRUE", "false", "1.0", "0,0"]
    assert column(SHOTS, *cells).trials["result"].tolist() == [1, 0] * 6
    assert read(SHOTS, xlsx(log=[["result"], [True], [False], [1], [0]])).trials["result"].tolist() == [1, 0] * 2


@pytest.mark.parametrize(
    ("name", "content", "results"),
    [
        ("hit", "hit\nhit\nmiss\nHit", [1, 0, 1]),
        ("hit", "hit,notes\nhit,calm\nhit,notes\nmiss,", [1, 0]),
        ("hit", "trial,hit\n1,hit\ntrial,hit\n2,miss", [1, 0]),
        ("result", "trial,result\nA,hit\n,miss\nEnd of log,", [1, 0]),
    ],
)
def test_a_result_in_words_is_not_taken_for_a_heading_or_a_remark(name, content, results):
    assert read(simple_event(HIT_MISS, "probability = 0.5", name=name), content).trials[name].tolist() == results


def test_ditto_marks_cannot_swallow_hits():
    assert not read(SHOTS, 'trial,result,notes\nA,hit,"\nB,miss,"\nC,hit,').ready


def test_every_spelling_of_a_censored_run():
    trials = column(RUNS, ">400", "> 12,5", "≥7", ">=8", "9+", "133", "0").trials
    assert trials["result"].tolist() == [400, 12.5, 7, 8, 9, 133, 0]
    assert trials["result:censored"].tolist() == [1, 1, 1, 1, 1, 0, 0]


def test_a_censored_run_can_raise_the_question_of_decimals():
    assert [question.kind for question in column(RUNS, ">1,200").questions] == ["decimal"]


def test_a_direct_hit_is_a_distance():
    assert column(ROUNDS, "0").trials["result"].tolist() == [0]


@pytest.mark.parametrize(
    ("event", "cell", "fault"),
    [
        *((SHOTS, cell, "neither a hit nor a miss") for cell in ("2", "0.5", "1,000", "maybe", ">1")),
        (ROUNDS, ">30", "censored value"),
        (ROUNDS, "<1", "censored value"),
        (ROUNDS, "-1", "below zero"),
        (RUNS, "<5", "failure at an unknown time"),
        (RUNS, ">-5", "below zero"),
        *((RUNS, cell, "is not a time") for cell in (">", ">>4", ">400 h", "survived")),
    ],
)
def test_a_cell_that_the_model_cannot_use(event, cell, fault):
    (problem,) = column(event, cell, "1").problems
    assert (problem.row, problem.column) == (2, "result")
    assert fault in problem.fault


def test_signs_that_survivors_were_written_as_failures():
    notes = read(RUNS, "result,Failed?\n400,no\n>400,no").notes
    assert [(note.row, note.column) for note in notes] == [(None, "Failed?"), (2, "result")]
    assert not read(RUNS, "result,result:censored\n400,1").ready


@pytest.mark.parametrize(("event", "cells"), [(SHOTS, ["hit", "miss"]), (RUNS, [">400", "400", ">0.1", "1.234"])])
def test_results_come_back_from_the_store_as_written(event, cells):
    text = "trial,day,result\n" + "".join(f"T{number},1,{cell}\n" for number, cell in enumerate(cells))
    assert trials_csv(event, decode_trials(event, encode_trials(read(event, text).trials))) == text
    assert template_csv(event) == "trial,day,result\n"


@pytest.mark.parametrize(("event", "old", "new"), [(RUNS, 400, ">400"), (RUNS, ">3", ">4"), (SHOTS, "hit", "miss")])
def test_a_corrected_result_is_shown_as_written(event, old, new):
    known, incoming = (read(event, f"trial,result\nA,{cell}").trials for cell in (old, new))
    assert not reconcile(event, known, incoming, {}).ready
    corrected = reconcile(event, known, incoming, {"changed": "correct"})
    assert corrected.changed[0].cells == {"result": (old, new)}
    pd.testing.assert_frame_equal(corrected.merged, incoming.reset_index(drop=True))


def test_a_built_table_needs_no_censoring_column():
    incoming = read(RUNS, "trial,result\nA,12").trials
    assert reconcile(RUNS, incoming.drop(columns="result:censored"), incoming, {}).repeated == (2,)


def test_a_second_survivor_of_the_day_is_not_dropped_as_a_repeat():
    runs = read(RUNS, "day,result\n1,>400").trials
    assert not reconcile(RUNS, runs, runs, {}).ready


@pytest.mark.parametrize("name", ["interceptor", "generator"])
def test_an_example_plays_day_by_day_with_nothing_to_ask(name):
    event = load_event(EXAMPLES / name / "event.toml")
    known, later = (read_trials(event, EXAMPLES / name / file) for file in ("trials.csv", "later-trials.csv"))
    assert len(reconcile(event, known, later, {}).new) == len(later)
    for _, day in later.groupby("day"):
        outcome = reconcile(event, known, day, {})
        assert (outcome.ready, len(outcome.new)) == (True, len(day))
        known = outcome.merged
