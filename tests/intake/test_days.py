from datetime import date

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.intake import parse_day

MARCH_4 = [
    *("2026-03-04", "2026/3/4", "20260304", "2026-03-04T23:10:00-05:00", "2026-03-04 00:00:00", "4 Mar 2026"),
    *("04-MAR-26", "04MAR2026", "March 4th, 2026", "Wednesday, March 4, 2026 2:05 PM", "4. March 2026"),
]
UNDATED = "munition,mode,range_km,elevation_mil,wind_mps,poo_error_m\nType 1,A,8,300,1,15\n"


def with_days(*days):
    return "day;shell;range_m;miss_m\n" + "".join(f"{day};HE;200;3\n" for day in days)


@pytest.mark.parametrize("text", MARCH_4)
def test_date_spellings(text):
    assert parse_day(text) == date(2026, 3, 4)


@pytest.mark.parametrize("text", ["3", " Day 3", "D03", "3.0", "3.00E+00"])
def test_number_spellings(text):
    assert parse_day(text) == 3


@pytest.mark.parametrize("text", ["", "-3", "3.5", "1,000", "4 Mar", "3/4", "31/02/2026", "46085", "1900-01-03"])
def test_what_is_not_a_day(text):
    with pytest.raises(DynamoError, match="not a day"):
        parse_day(text)


def test_a_typed_date_with_two_meanings():
    with pytest.raises(DynamoError, match="3 Apr 2026 or 4 Mar 2026"):
        parse_day("03/04/2026")
    assert parse_day("03/04/2026", "mdy") == date(2026, 3, 4)


def test_a_date_with_two_meanings_is_asked_about(read):
    text = with_days("03/03/2026", "03/04/2026")
    assert "row 3, column 'day', '03/04/2026'" in read(text).questions[0].text
    assert not read(text).ready
    assert read(text, {"dates": "dmy"}).trials.loc[3, "day"] == date(2026, 4, 3)
    assert read(text, {"dates": "mdy"}).trials.loc[3, "day"] == date(2026, 3, 4)


def test_another_date_settles_the_order(read):
    assert read(with_days("03/04/2026", "25/03/2026")).trials.loc[2, "day"] == date(2026, 4, 3)
    assert read(with_days("03/04/2026", "3/25/2026")).trials.loc[2, "day"] == date(2026, 3, 4)
    assert read(with_days("03/04/2026", "3/25/2026"), {"dates": "dmy"}).problems


def test_a_short_year_is_read_aloud(read):
    assert "26 Mar 2004" in read(with_days("26-03-04")).notes[0].fault


def test_conventions_cannot_be_mixed(read):
    assert "day first" in read(with_days("25/03/2026", "03/26/2026")).problems[0].fault
    assert [problem.row for problem in read(with_days(1, 1, "2026-03-04")).problems] == [4]


def test_the_day_given_fills_blanks_and_must_agree(read):
    assert read(with_days(3, ""), {"day": "Day 3"}).trials["day"].tolist() == [3, 3]
    assert [problem.row for problem in read(with_days(3, 2), {"day": "3"}).problems] == [3]
    assert "not a day" in read(with_days(""), {"day": "soon"}).problems[0].fault
    assert read(with_days(""), {"day": "3/4/2026"}).questions[0].key == "dates:day"
    assert read(with_days(""), {"day": "3/4/2026", "dates": "dmy"}).trials.loc[2, "day"] == date(2026, 4, 3)


def test_only_an_event_with_a_plan_needs_days(read, radar_event):
    refused, dated = (read(UNDATED, answers, radar_event) for answers in ({}, {"day": "4"}))
    assert (refused.ready, refused.needs_day, dated.ready, dated.needs_day) == (False, True, True, True)
    assert dated.trials["day"].tolist() == [4]
    free = read(with_days(1, ""))
    assert (free.trials["day"].tolist(), free.needs_day) == ([1, None], False)
