"""Numbers, levels and blanks."""

import pytest

TOP = "shell;range_m;miss_m\n"


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12,5", 12.5),
        ("0,125", 0.125),
        ("−3.5", -3.5),
        ("+.5", 0.5),
        ("1,5E+03", 1500),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1'234", 1234),
        ("1.234.567", 1234567),
        ("1234,567", 1234.567),
        ("０．４", 0.4),
    ],
)
def test_a_number_with_one_meaning(read, mortar, cell, number):
    reading = read(f"{TOP}HE;200;{cell}\n", event=mortar(model="normal"))
    assert reading.trials["miss_m"].tolist() == [number]
    assert not reading.questions


@pytest.mark.parametrize(
    ("cell", "words"),
    [(cell, "not a number") for cell in ("NaN", "inf", "n/a", "-", "3 m", "5%", "1_0", "1 2", "1,2,3", "10²", "(4)")]
    + [("0", "above zero"), ("-2", "above zero"), ("<0", "above zero"), (">far", "not a number"), ("1e999", "limit")],
)
def test_an_outcome_that_cannot_be_used(read, cell, words):
    (problem,) = read(f"{TOP}HE;200;3\nHE;200;{cell}\n").problems
    assert (problem.row, problem.column) == (3, "miss_m")
    assert words in problem.fault


def test_a_measurement_may_be_censored_on_either_side(read):
    trials = read(f"{TOP}HE;200;3\nHE;200;>400\nHE;200;≤ 1\n").trials
    assert trials[["miss_m", "miss_m:censored"]].to_numpy().tolist() == [[3, 0], [400, 1], [1, -1]]


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        (TOP + "HE;200;1,234\n", 1234, 1.234),
        (TOP + "HE;200;1.234\n", 1.234, 1234),
        ('shell,range_m,miss_m\nHE,200,"1,234"\n', 1234, 1.234),
        (TOP + "HE;200;1.234\nHE;200,5;3.5\n", 1.234, 1234),
        # One slip of the finger, or one column from another source, must not multiply the rest by a thousand.
        (TOP + "HE;200;608.781\nHE;200;569,67\n", 608.781, 608781),
        (TOP + "HE;200,5;38.781\n", 38.781, 38781),
    ],
)
def test_a_number_with_two_meanings_is_asked_about(read, text, point, comma):
    asked = read(text)
    assert not asked.ready
    assert "row 2, column 'miss_m'" in asked.questions[0].text
    for mark, number in (("point", point), ("comma", comma)):
        answered = read(text, {"decimal": mark})
        assert answered.trials.loc[2, "miss_m"] == number
        assert [question.key for question in answered.questions] == ["decimal"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("shell,range_m,miss_m\nHE,200,608.781\n", [200, 608.781]),
        (TOP + "HE;200,5;1,234\n", [200.5, 1.234]),
        (TOP + "HE;1.200;12,5\n", [1200, 12.5]),
        (TOP + "HE;1,200;12.5\n", [1200, 12.5]),
    ],
)
def test_the_file_settles_what_it_can(read, text, values):
    reading = read(text)
    assert reading.trials.loc[2, ["range_m", "miss_m"]].tolist() == values
    assert not reading.questions


def test_an_answer_that_the_file_contradicts_is_a_problem(read):
    assert "decimal comma" in read(TOP + "HE;1.200;12,5\n", {"decimal": "point"}).problems[0].fault


def test_a_value_out_of_range_is_used_and_noted(read):
    reading = read(TOP + "HE;6000;3\n")
    assert reading.trials["range_m"].tolist() == [6000]
    assert [(note.row, note.column) for note in reading.notes] == [(2, "range_m")]


def test_levels_take_the_events_spelling(read, mortar):
    event = mortar('gain = { levels = ["1", "2.5", "-5 dB", "None"] }')
    reading = read("gain;miss_m\n1.0;3\n2,50;3\n−5 DB;3\nnone;3\n", event=event)
    assert reading.trials["gain"].tolist() == ["1", "2.5", "-5 dB", "None"]


def test_a_number_that_two_levels_share_is_not_guessed(read, mortar, xlsx):
    event = mortar('build = { levels = ["1.1", "1.10"] }')
    assert read("build,miss_m\n1.10,3\n1.1,3\n", event=event).trials["build"].tolist() == ["1.10", "1.1"]
    assert not read(xlsx(Log=[["build", "miss_m"], [1.1, 3]]), event=event).ready


def test_every_bad_cell_is_named(read):
    problems = read(TOP + "HEAT;200;3\n;;3\n").problems
    assert [(problem.row, problem.column) for problem in problems] == [(2, "shell"), (3, "shell"), (3, "range_m")]
    assert problems[0].remedy == "Choose from: HE, Smoke."


def test_blank_outcomes_are_left_out_only_on_request(read):
    text = TOP + "HE;200;\nHE;300;3\nHE;;\n"
    asked = read(text)
    assert not asked.ready
    assert "rows 2 and 4" in asked.questions[0].text
    skipped = read(text, {"blank-outcomes": "skip"})
    assert skipped.trials["range_m"].to_dict() == {3: 300}
    assert "rows 2 and 4" in skipped.notes[0].fault
