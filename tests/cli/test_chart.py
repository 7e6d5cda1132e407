import csv
import shutil
from pathlib import Path

import pytest

from dynamo_core.paths import EXAMPLES

PAPER = """
name = "Hit or miss"
requirements = [{ name = "Hit probability", probability = 0.5 }]
outcomes.result = { model = "bernoulli", prior = { a = 6, b = 4 } }
utility = { shape = "linear" }
decisions = { accept = { if_meets = 1, if_fails = -1 }, reject = { if_meets = 0, if_fails = 0 } }
costs = { per_trial = 1e-5 }
"""


def files(name):
    return EXAMPLES / name / "event.toml", EXAMPLES / name / "trials.csv"


def test_the_csv_has_every_state_and_counts_on_from_the_trials(dynamo):
    Path("event.toml").write_text(PAPER + "limits = { max_trials = 20_000 }")
    header, *rows = csv.reader(dynamo("chart", "event.toml", "--depth", 26, "--csv").out.splitlines())
    states = {(int(hits), int(misses)): (decision, float(utility)) for hits, misses, decision, utility in rows}
    assert (header, len(states)) == (["hits", "misses", "decision", "utility"], 27 * 28 // 2)
    assert states[0, 0] == ("continue", pytest.approx(0.245562542749, abs=1e-11))
    assert (states[19, 6][0], states[20, 6][0]) == ("continue", "accept")

    Path("trials.csv").write_text("result\n" + "hit\n" * 19 + "miss\n" * 6)
    later = dynamo("chart", "event.toml", "trials.csv", "--depth", 1, "--csv").out.splitlines()
    assert [line.rpartition(",")[0] for line in later[1:]] == ["0,0,continue", "0,1,continue", "1,0,accept"]


def test_the_terminal_draws_the_chart_under_its_sentence(dynamo):
    out = dynamo("chart", *files("interceptor"), "--depth", 11).out
    assert "11 more hits in a row mean accept; 3 misses in a row mean reject." in out
    assert f"   0 {'  ·' * 11}  A\n" in out


def test_a_reliability_event_gets_its_boundary_under_its_marking(dynamo):
    event, trials = files("generator")
    shutil.copy(event.with_name("plan.csv"), ".")
    Path("event.toml").write_text(f'marking = "OURS"\n{event.read_text()}\nmax_trials = 72\n')
    banner, *lines = dynamo("chart", "event.toml", trials, "--depth", 16, "--csv").out.splitlines()
    clean = [
        (row["trials"], row["time_from"], row["decision"]) for row in csv.DictReader(lines) if row["failures"] == "0"
    ]
    assert (banner, clean) == ("# OURS", [("0", "0", "continue"), ("8", "160", "continue"), ("16", "320", "accept")])
    assert "4 failures in a running time of 760.3 (hours)" in dynamo("chart", "event.toml", trials).out
    assert "MTBF 194 (hours); 80% sure it is 119 to 349." in dynamo("assess", "event.toml", trials).out


def test_an_event_with_no_chart_is_told_why(dynamo):
    assert "`dynamo assess` says whether to continue" in dynamo("chart", *files("radar"), code=1).err
    Path("event.toml").write_text(PAPER)
    assert "Add a plan, or 'limits.max_trials'" in dynamo("chart", "event.toml", code=1).err
