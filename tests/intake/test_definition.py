"""Event files with their plans, and trial files from disk."""

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.event.plan import MAX_PLAN_DAYS, MAX_PLAN_ROWS
from dynamo_core.intake import IntakeError, Upload, load_event, open_upload, read_definition, read_files, read_trials
from dynamo_core.paths import EXAMPLES

RADAR = EXAMPLES / "radar"
TOML = (RADAR / "event.toml").read_text(encoding="utf-8")
TWO_PLANS = TOML.replace('"plan.csv" }', "\"a/plan.csv\" }\nshort = { file = 'b\\plan.csv' }")


def plan(text, answers=None):
    event = read_definition(Upload("event.toml", TOML.encode()), [Upload("plan.csv", text.encode())], answers or {})
    return event.plan_rows["baseline"]


def test_the_example_loads_with_its_plan(radar_event):
    rows = radar_event.plan_rows["baseline"]
    assert len(rows) == 216
    assert rows.iloc[0].to_dict() == {"day": 1, "munition": "Type 1", "mode": "A", "range_km": 12, "elevation_mil": 700}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_event_file_as_windows_saves_it(encoding):
    content = TOML.replace("(simulated)", "– Météo").replace("\n", "\r\n").encode(encoding)
    event = read_definition(Upload("event.toml", content), [Upload("C:\\plans\\PLAN.CSV", b"day\n1\n")])
    assert event.name == "Counter-fire radar – Météo"


def test_a_missing_plan_is_named(tmp_path):
    with pytest.raises(DynamoError, match=r"plans\.baseline\.file: The plan file 'plan\.csv' is missing"):
        read_definition(Upload("event.toml", TOML.encode()), [Upload("other.csv", b"day\n1\n")])
    (tmp_path / "event.toml").write_text(TOML)
    with pytest.raises(DynamoError, match=r"plans\.baseline\.file: .*plan\.csv: There is no such file"):
        load_event(tmp_path / "event.toml")


def test_plans_may_share_a_base_name_only_with_their_folders(tmp_path):
    (tmp_path / "event.toml").write_text(TWO_PLANS)
    for folder, day in (("a", 1), ("b", 2)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "plan.csv").write_text(f"day\n{day}\n")
    plans = load_event(tmp_path / "event.toml").plan_rows
    assert {name: rows["day"].tolist() for name, rows in plans.items()} == {"baseline": [1], "short": [2]}
    with pytest.raises(DynamoError, match="name of its own"):
        read_definition(Upload("event.toml", TWO_PLANS.encode()), [Upload("plan.csv", b"day\n1\n")])


def test_a_plan_sets_any_of_the_factors():
    rows = plan("Mode;crew;Day;poo_error_m\nb;Ortiz;Day 2;\n")
    assert rows.to_dict("list") == {"day": [2], "mode": ["B"]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mode\nA\n", "no column named 'day'"),
        ("day,mode\n", "no trials"),
        ("day,mode\n1,A\n,A\n", "row 3, column 'day': The cell is blank"),
        ("day,mode\n1,A\nDay 2,\n", "row 3, column 'mode': The cell is blank"),
        ("day,wind_mps\n1,3\n", "not controllable"),
        ("day,munitoin\n1,x\n", "looks like the factor 'munition'"),
        ("day,Elev\n1,300\n", "looks like the factor 'elevation_mil'"),
        ("day,ammo\n1,Type 1\n", "looks like the factor 'munition'"),
        pytest.param("day\n" + "\n".join(map(str, range(MAX_PLAN_DAYS + 1))), "limit of 400 days", id="days"),
        pytest.param("day\n" + "1\n" * (MAX_PLAN_ROWS + 1), "limit of 100,000 trials", id="rows"),
    ],
)
def test_a_plan_that_cannot_be_used(text, words):
    with pytest.raises(IntakeError, match=words):
        plan(text)


def test_a_question_on_a_plan_carries_its_name():
    text = "day;elevation_mil\n1;1.100\n"
    with pytest.raises(IntakeError) as refusal:
        plan(text)
    assert [question.key for question in refusal.value.questions] == ["decimal:baseline"]
    assert plan(text, {"decimal:baseline": "comma"})["elevation_mil"].tolist() == [1100]


def test_what_cannot_be_opened(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(100_000_001)
    for name, words in (("absent.csv", "no such file"), ("", "folder"), ("huge.csv", "limit of 100 MB")):
        with pytest.raises(DynamoError, match=words):
            open_upload(tmp_path / name)


def test_several_files_count_each_trial_once(radar_event):
    first, later = RADAR / "trials.csv", RADAR / "later-trials.csv"
    assert read_trials(radar_event).empty
    assert sorted(read_trials(radar_event, first, later, first)["trial"]) == [f"R-{n:03}" for n in range(1, 217)]


def test_keywords_answer_questions(mortar, tmp_path):
    path = tmp_path / "day.csv"
    path.write_text("shell;range_m;miss_m\nHE;50;1,234\nHE;200;\n")
    with pytest.raises(IntakeError, match="--decimal comma") as refusal:
        read_trials(mortar(), path, blank_outcomes="skip", decimal=None)
    assert len(refusal.value.questions) == 1
    trials = read_trials(mortar(), path, day=2, decimal="comma", blank_outcomes="skip")
    assert trials[["day", "miss_m"]].to_numpy().tolist() == [[2, 1.234]]
    _, notes = read_files(mortar(), [path], {"decimal": "comma", "blank-outcomes": "skip"})
    assert notes[1].startswith("day.csv, row 2, column 'range_m': '50' is outside")
