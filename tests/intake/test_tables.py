"""Finding the table in a file: encodings, separators, headers, and the rows that are not trials."""

import random

import pandas as pd
import pytest

from dynamo_core.intake import IntakeError, limits
from dynamo_core.paths import EXAMPLES

RADAR = (EXAMPLES / "radar" / "trials.csv").read_text(encoding="utf-8")
HEADER, BODY = RADAR.split("\n", 1)
TOP = "shell,range_m,miss_m\n"

SAVED = {
    "semicolons and decimal commas": RADAR.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": RADAR.replace(",", "\t").encode("utf-16"),
    "pipes": RADAR.replace(",", " | "),
    "declared separator": "sep=;\r\n" + RADAR.replace(",", ";"),
    "BOM and CRLF": RADAR.replace("\n", "\r\n").encode("utf-8-sig"),
    "bare CR": RADAR.replace("\n", "\r"),
    "cp1252 with no-break spaces": RADAR.replace("Type ", "Type\xa0").encode("cp1252"),
    "titles and a footer": f"Radar; firing log, week 1\nDay,3\n\n{RADAR}\nChecked by J. Ortiz\n",
    "blank rows and columns": "".join(f",{line},,\n,,,\n" for line in RADAR.splitlines()),
    "spare separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "header again": RADAR.replace("R-019", f"\ufeff{HEADER.upper()}\nR-019"),
    "comment": RADAR.replace("R-019", "# moved the radar\nR-019"),
    "case and spacing": HEADER.replace("range_km", "Range (km)").replace("_", " ").title() + "\n" + BODY,
    "levels in other case": RADAR.replace("Type ", " TYPE").replace(",A,", ",a,"),
    "columns reversed": "\n".join(",".join(line.split(",")[::-1]) for line in RADAR.splitlines()),
    "thousands": RADAR.replace(",1100,", ',"1,100",'),
}


def places(findings):
    return [(finding.row, finding.column) for finding in findings]


def test_a_clean_file_gives_its_values_and_nothing_else(read, radar_event):
    reading = read(RADAR, event=radar_event)
    assert (reading.ready, reading.problems, reading.notes, reading.questions) == (True, (), (), ())
    assert reading.trials.index.tolist() == list(range(2, 56))
    assert reading.trials.loc[2].tolist() == ["R-001", 1, "Type 1", "A", 12.0, 700.0, 0.4, 30.2]
    assert type(reading.trials.loc[2, "day"]) is int


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_trials(read, radar_event, form):
    clean, saved = (read(content, event=radar_event).trials for content in (RADAR, SAVED[form]))
    pd.testing.assert_frame_equal(saved.reset_index(drop=True), clean.reset_index(drop=True), check_exact=True)


def test_rows_count_as_a_spreadsheet_shows_them(read):
    reading = read('sep=,\nLog\n\nshell,range_m,miss_m,note\nHE,200,3,"two\nlines"\n\nHE,200,4,NA\n\nThe end\n')
    assert reading.trials["note"].to_dict() == {4: "two\nlines", 6: "NA"}
    assert [note.row for note in reading.notes] == [1, 8]


@pytest.mark.parametrize(
    ("content", "row", "words"),
    [
        ("", None, "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", None, "not a table"),
        ("HE,200,3\n", None, "names the columns"),
        ("shell,range,miss_m\nHE,200,3\n", 1, "If 'range' is that column"),
        ("shell,range_m,miss_m,Miss M\nHE,200,3,4\n", 1, "2 columns have this name"),
        (TOP + "HE,200,3,5\n", 2, "It has 4 cells"),
        (TOP + "HE,3\n", 2, "It has 2 cells"),
        ("shell,range_m,miss_m,note\nHE,200,3,5,\nHE,200,4,5,\n", 2, "It has 5 cells"),
        ("shell,range_m,miss_m,wind\nHE,200,3,5\nHE,3,5\n", 3, "It has 3 cells"),
        ("shell,range_m,miss_m,\nHE,200,3,\nHE,200,3,5\n", 3, "Column D has no name"),
        (TOP + 'HE,200,3\n"HE,200,3\nHE,200,3\n', 3, "quotation mark"),
        ('shell,range_m,miss_m,note\nHE,200,3,"\nHE,300,4,"\n', 2, "runs on over the rows"),
        (TOP + "HE,200,3\nTotal,,3\n", 3, "summary"),
        (TOP + "HE,200,3\n,,3\n", 3, "blank"),
        (TOP + "HE,200,3\nshell,miss_m,range_m\nHE,3,200\n", 3, "not one of"),
    ],
)
def test_a_broken_table_is_refused_at_its_row(read, content, row, words):
    reading = read(content)
    assert not reading.ready
    assert reading.trials.empty
    assert reading.problems[0].row == row
    assert words in reading.problems[0].describe("")


@pytest.mark.parametrize("text", ["trial,miss_m\n1,3\nMean,3\n", "crew,miss_m\nA,3\nDay 1 total:,3\n"])
def test_a_summary_that_could_pass_for_a_trial_is_refused(read, mortar, text):
    assert places(read(text, event=mortar("")).problems) == [(3, None)]


def test_average_can_be_the_weather(read):
    assert read(f"weather,{TOP}average,HE,200,3\n").trials["weather"].tolist() == ["average"]


def test_a_file_of_one_column(read, mortar):
    assert read("miss_m\n12,5\n3\n\nSource: range log\n", event=mortar("")).trials["miss_m"].tolist() == [12.5, 3]
    for last in ("lost", "about 30", "\n30 m"):
        assert not read(f"miss_m\n3\n{last}\n", event=mortar("")).ready
    assert read("miss_m\n3\n\n> 400\n", event=mortar("")).trials["miss_m:censored"].tolist() == [0, 1]


def test_other_columns_are_kept_as_text(read):
    reading = read("shell,range_m,miss_m,serial,serial,Date,trail\nHE,200,3,007,1.50,,x\n")
    assert reading.trials.loc[2, ["serial", "serial (2)"]].tolist() == ["007", "1.50"]
    assert {note.column for note in reading.notes} == {"serial", "Date", "trail"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("note", ["€5", "20 °C", "é", "a–b"])
def test_one_special_character_in_a_short_file(read, encoding, note):
    assert read(f"shell,range_m,miss_m,n\nHE,200,3,{note}\n".encode(encoding)).trials["n"].tolist() == [note]


def test_a_header_alone_is_no_trials(read):
    reading = read(TOP)
    assert (reading.ready, len(reading.trials)) == (True, 0)
    assert "no trials" in reading.notes[0].fault


def test_problems_past_the_cap_are_counted(read):
    problems = read(TOP + "HEAT,200,x\n" * 500).problems
    assert places(problems[:3]) == [(2, "shell"), (2, "miss_m"), (3, "shell")]
    assert (len(problems), problems[-1].count) == (201, 800)
    assert str(IntakeError("trials.csv", problems)).endswith("and 980 more.")


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 99), ("MAX_ROWS", 9), ("MAX_COLUMNS", 2), ("MAX_CELLS", 9)])
def test_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert "limit" in read(TOP + "HE,200,3\n" * 200).problems[0].fault


def test_no_damage_raises(read, radar_event):
    rng = random.Random(1)
    for _ in range(200):
        content = bytearray(RADAR[:400].encode())
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(content))
            content[at : at + rng.randint(0, 9)] = rng.choices(b",;\t\"'\n\r-.#= e0\xff", k=rng.randint(0, 3))
        reading = read(bytes(content), event=radar_event)
        assert reading.ready or reading.problems or reading.questions
