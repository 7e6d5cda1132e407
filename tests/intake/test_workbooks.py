import io
from datetime import date, datetime, timedelta

import openpyxl

from dynamo_core.intake.tables import workbook

TOP = ["shell", "range_m", "miss_m"]


def test_stored_numbers_and_dates_need_no_questions(read, xlsx, mortar):
    noon = datetime.fromisoformat("2026-03-05 12:00")
    rows = [
        ["Firing log"],
        [],
        [None, "Trial", "Day", "Lot", "Armed", "Miss m"],
        [None, 1.0, date(2026, 3, 4), 1.0, True, 1.234],
        [None, "007", noon, "2", False, "12,5"],
    ]
    event = mortar('lot = { levels = ["1", "2"] }\narmed = { levels = ["true", "false"] }')
    trials = read(xlsx(Log=rows), event=event).trials
    assert trials.loc[4].tolist() == ["1", date(2026, 3, 4), "1", "true", 1.234]
    assert trials.loc[5].tolist() == ["007", date(2026, 3, 5), "2", "false", 12.5]


def test_cells_that_are_not_measurements(read, xlsx):
    cells = ["#DIV/0!", date(2026, 5, 12), True, timedelta(minutes=3)]
    reading = read(xlsx(Log=[TOP, *(["HE", 200, cell] for cell in cells)]))
    assert [problem.row for problem in reading.problems] == [2, 3, 4, 5]


def test_dates_that_excel_half_converted(read, xlsx):
    rows = [["day", *TOP], [date(2026, 12, 3), "HE", 200, 3], ["13/03/2026", "HE", 200, 3]]
    assert "swapped" in read(xlsx(Log=rows)).problems[0].fault


def test_the_sheet_with_the_columns_is_read(read, xlsx):
    reading = read(xlsx(Cover=[["Mortar trials"]], Empty=[], Log=[TOP, ["HE", 200, 3]]))
    assert reading.trials["miss_m"].tolist() == [3]
    assert reading.notes[0].fault == "Only the sheet 'Log' is read, not 'Cover'."


def test_several_such_sheets_are_asked_about(read, xlsx):
    content = xlsx(Mon=[TOP, ["HE", 200, 3]], Tue=[TOP, ["HE", 200, 4]])
    assert list(read(content).questions[0].choices) == ["Mon", "Tue"]
    assert not read(content).ready
    assert read(content, {"sheet": "Tue"}).trials["miss_m"].tolist() == [4]
    assert "No sheet named 'Tue'" in read(xlsx(Mon=[TOP, ["HE", 200, 3]]), {"sheet": "Tue"}).problems[0].fault


def test_a_damaged_workbook(read, xlsx):
    assert "damaged" in read(xlsx(Log=[TOP])[:900]).problems[0].fault


def test_a_stray_cell_in_the_far_corner(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(TOP)
    book.active["XFD1048576"] = "x"
    book.save(content)
    assert "stray cells" in read(content.getvalue()).problems[0].remedy


def test_the_limit_on_unpacked_size(read, xlsx, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_EXPANDED_BYTES", 1000)
    assert "Unpacked" in read(xlsx(Log=[TOP])).problems[0].fault
