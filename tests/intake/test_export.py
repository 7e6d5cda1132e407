import csv
import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

from dynamo_core.intake import Upload, load_event, read_upload, template_csv, trials_csv
from dynamo_core.paths import EXAMPLES

LEVELS = ["-5 dB", "=A", "'=A", "+1", "@home", "NA", 'a,"b";c', "1.10"]
TEXTS = ["=1+1", "''-x", "'quoted", "007", "1.0", "# 4", "two\nlines", "cr\rhere", "é;|\t,ü", None]


@pytest.fixture
def event(mortar):
    levels = ", ".join(f'"""{level}"""' for level in LEVELS)
    return mortar(f'"-gain" = {{ levels = [{levels}] }}', model="normal")


def awkward(days):
    rng = np.random.default_rng(3)
    columns = {
        "trial": pd.array(TEXTS * 4, dtype="str"),
        "day": pd.Series(days * 20, dtype=object),
        "-gain": LEVELS * 5,
        "miss_m": [1.234, -608.781, 1e22, 300.0, *(rng.normal(size=36) * 10.0 ** rng.integers(-20, 20, 36))],
        "=note": pd.array(TEXTS[::-1] * 4, dtype="str"),
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize("days", [[1, 2], [3, None], [date(2026, 3, 4), date(2026, 4, 3)], [None, None]])
def test_an_export_reads_back_exactly(read, event, days):
    trials = awkward(days)
    reading = read(trials_csv(event, trials), event=event)
    assert (reading.problems, reading.questions) == ((), ())
    pd.testing.assert_frame_equal(reading.trials.reset_index(drop=True), trials, check_exact=True)


def test_no_text_becomes_a_formula(event):
    rows = list(csv.reader(io.StringIO(trials_csv(event, awkward([1, 2])), newline="")))
    assert not [cell for row in rows for cell in (*row[:3], row[4]) if cell.startswith(tuple("=+-@"))]
    assert rows[2][3] == "-608.781"


def test_the_template(radar_event):
    header = "trial,day,munition,mode,range_km,elevation_mil,wind_mps,poo_error_m\n"
    assert template_csv(radar_event) == header
    assert template_csv(radar_event, radar_event.plan_rows["baseline"].head(1)) == header + ",1,Type 1,A,12,700,,\n"


def test_a_marked_event_s_export_starts_with_the_marking_and_reads_back():
    event = load_event(EXAMPLES / "radar" / "event.toml")
    original = Upload("trials.csv", (EXAMPLES / "radar" / "trials.csv").read_bytes())
    trials = read_upload(event, original).trials.reset_index(drop=True)
    marked = event.model_copy(update={"marking": 'EXERCISE, "NOT REAL"'})
    text = trials_csv(marked, trials)
    assert next(csv.reader(text.splitlines())) == ['# EXERCISE, "NOT REAL"']
    assert read_upload(marked, Upload("export.csv", text.encode())).trials.reset_index(drop=True).equals(trials)
