"""The charts of hit/miss, miss-distance and reliability events, and how the other figures read for those events."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from dynamo_core import assess, load_event, read_trials
from dynamo_core.decision import Position
from dynamo_core.decision.charts import chart_for
from dynamo_core.event import DAY, checked_trials, no_trials, parse_event
from dynamo_core.figures import chart_words, words
from dynamo_core.figures.case import case_detail
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.frontier import bands_of, frontier_view
from dynamo_core.figures.gauge import gauge
from dynamo_core.figures.hinton import hinton
from dynamo_core.figures.intervals import estimates
from dynamo_core.figures.lattice import lattice_view, view_names
from dynamo_core.figures.regions import letters_of
from dynamo_core.figures.standing import Lattice, intrinsic_twin
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.charts import costed, standing
from dynamo_core.service.explorer import EXHIBITS
from dynamo_core.service.situation import Situation

PAPER = EXHIBITS["example"].presets[0].event()
ROUND = parse_event("""
name = "Round"
requirements = [{ name = "CEP", cep = 6 }]
outcomes.miss_m = { model = "rayleigh", prior = { sigma = 5, sigma_weight = 2 } }
utility = { shape = "step" }
decisions = { accept = { if_meets = 1000, if_fails = -1000 }, reject = { if_meets = 0, if_fails = 0 } }
costs = { per_trial = 30 }
limits = { max_trials = 12 }
""")


def example(name):
    event = load_event(EXAMPLES / name / "event.toml")
    return Situation(event, read_trials(event, EXAMPLES / name / "trials.csv"))


def after(event, values, days=None):
    table = pd.DataFrame({next(iter(event.outcomes)): values, **({DAY: days} if days else {})})
    return Situation(event, checked_trials(event, table))


def trace(chart, name):
    return next(found for found in chart.figure["data"] if found.get("name") == name)


def notes(chart):
    return [note["text"] for note in chart.figure["layout"]["annotations"]]


def test_the_papers_example_is_one_hit_from_accepting():
    found = standing(after(PAPER, [0] * 6 + [1] * 19), ahead=5)
    assert chart_words.outlook(found).startswith("1 more hit means accept; ")
    assert found.chart.utility[0] == pytest.approx(0.245562542749, abs=1e-11)
    chart = lattice_view(found, "decision", Theme())
    cells = chart.figure["data"][0]["text"]
    assert (cells[6][19], cells[6][20]) == ("continue", "accept")
    assert (trace(chart, "Now")["x"], trace(chart, "Now")["y"]) == ([19], [6])
    assert chart.table.rows[26][2] == "20 to 26"
    assert chart_words.headline(standing(after(PAPER, [0] * 6 + [1] * 20))) == "Stop testing: accept"


@pytest.mark.parametrize("trials", [0, 12, 250])
def test_today_on_the_chart_is_the_start_of_the_chart_from_today(trials):
    situation = after(PAPER, [1, 0] * (trials // 2))
    found = standing(situation, ahead=3)
    assert found.chart.continuing[found.here] == pytest.approx(chart_for(PAPER, situation.trials).worth.sequential)
    assert found.origin.tolist() == ([125, 125] if trials == 250 else [0, 0])
    assert all(lattice_view(found, view, Theme()).table.rows for view in view_names())


def test_the_path_follows_the_days_and_a_short_day_leaves_its_rest_as_the_next_step(tmp_path):
    text = (EXAMPLES / "interceptor" / "event.toml").read_text() + '[plans]\nbase = { file = "plan.csv" }\n'
    (tmp_path / "event.toml").write_text(text)
    (tmp_path / "plan.csv").write_text("day\n" + "1\n2\n3\n" * 3)
    found = standing(after(load_event(tmp_path / "event.toml"), [0, 1, 1], [2, 1, 1]), ahead=9)
    assert found.path.tolist() == [[0, 1, 2, 2], [0, 0, 0, 1]]
    assert found.chart.rule.steps.trials.tolist() == [2, 1, 2, 3]
    assert found.next_cost == 1_800_000


def test_with_no_trial_left_the_chart_gives_no_advice_to_stop():
    found = standing(after(example("interceptor").event, [1] * 60))
    assert (chart_words.headline(found), chart_words.next_cost(found)) == ("Accept", "")
    assert "not priced" in chart_words.lead_in(found)


def test_dearer_trials_end_the_test():
    stated = example("interceptor")
    assert chart_words.outlook(standing(stated)) == "11 more hits in a row mean accept; 3 misses in a row mean reject."
    dear = standing(Situation(costed(stated.event, 100), stated.trials))
    assert (dear.choice, dear.next_cost) == ("reject", 90_000_000)


def test_a_utility_that_punishes_learning_is_marked_and_its_intrinsic_twin_is_not():
    (problem,) = EXHIBITS["6"].problems({"horizon": 40, "depth": 20, "a": 3, "b": 1})
    found = Lattice.untested(problem.event(), problem.chart())
    # Under Beta(3, 1), E[−4p³ + 6p² − 1] = −2 + 3.6 − 1, and at the mean, 0.75, it is 0.6875.
    assert found.split["accept"] == pytest.approx((0.6875, -0.0875))
    assert chart_words.split_table(found).rows[0] == ["Accept", "$0.6", "−$0.0875", "$0.688"]
    below = lattice_view(found, "imprecision", Theme()).figure["data"][1]["z"]
    assert (below[0][0], below[10][0]) == (pytest.approx(-0.0875), None)
    twin = intrinsic_twin(found.event)
    assert not standing(Situation(twin, no_trials(twin)), ahead=20).alethophobic
    assert "it rates accepting $0.0875 above" in words.advice(found.event, assess(found.event)).cautions[-1]
    assert not any("alethophobia" in caution for caution in words.advice(twin, assess(twin)).cautions)


def test_the_slides_series_takes_one_cost_for_all_four_utilities():
    problems = EXHIBITS["slides"].problems({"cost": 0.1, "construction": None})
    assert [(p.construction, p.cost, p.a, p.b) for p in problems] == [
        (construction, 0.1, 10, 2.5) for construction in ("intrinsic", "instantaneous", "mid-term", "compliance")
    ]


def test_decisions_with_one_initial_are_numbered():
    assert letters_of(["reject", "accept", "continue"]) == ["R", "A", "·"]
    assert letters_of(["reject", "rework", "accept", "continue"]) == ["1", "2", "3", "·"]


def test_the_reliability_chart_has_the_path_and_the_soonest_ends():
    stated = example("generator")
    limits = stated.event.limits.model_copy(update={"max_trials": 72})
    situation = Situation(stated.event.model_copy(update={"limits": limits}), stated.trials)
    found = standing(situation)
    assert chart_words.outlook(found) == (
        "2 more days with no failure mean accept; 5 failures in the next day mean reject."
    )
    now = trace(frontier_view(found, "time", Theme()), "Now")
    assert (now["x"], now["y"]) == ([pytest.approx(760.3)], [4])
    assert [band.low for band in bands_of(found) if band[:2] == (0, "accept")] == [2 * 8 * 20]
    assert found.gain == pytest.approx(assess(situation.event, situation.trials).margin.value, rel=1e-6)


def test_the_miss_distance_chart_agrees_with_the_chart_one_shot_later():
    situation = after(ROUND, [4.0, 7.0, 5.0, 6.0, 8.0, 9.0])
    found = standing(situation)
    bands = [band for band in bands_of(found) if band.failures == 1]
    assert [band.decision for band in bands] == ["accept", "continue", "reject"]
    for below, above in pairwise(bands):
        for share, band in ((0.97, below), (1.03, above)):
            distances = [*situation.trials["miss_m"], math.sqrt(share * below.high)]
            assert standing(after(ROUND, distances)).choice == band.decision
    median = words.reading(ROUND, Position.of(ROUND, situation.trials).status).median
    assert trace(frontier_view(found, "reading", Theme()), "Now")["y"] == [pytest.approx(median)]


def test_classical_intervals_stand_beside_the_bayesian_one():
    hits = {e.method: e[1:] for e in estimates(PAPER, after(PAPER, [1] * 6).trials)}
    assert hits["Clopper-Pearson"] == pytest.approx((0.1 ** (1 / 6), 1))
    assert hits["Wald, which misleads"] == (1, 1)
    situation = example("generator")
    # 2T / χ²(0.9; 10) and 2T / χ²(0.1; 8), for a test that ends by the clock.
    assert estimates(situation.event, situation.trials)[1][1:] == pytest.approx(
        (1520.6 / 15.987, 1520.6 / 3.4895), 1e-4
    )


def test_requirements_read_as_they_were_stated():
    events = [example("interceptor").event, example("generator").event, ROUND]
    assert [words.requirement(event, event.requirements[0]) for event in events] == [
        "a hit in 75% of trials",
        "MTBF at least 150 (hours)",
        "CEP at most 6 (miss_m)",
    ]


def test_a_reliability_event_leads_with_its_mtbf_and_keeps_stopped_runs_apart():
    situation = example("generator")
    event, status = situation.event, Position.of(situation.event, situation.trials).status
    assert {"MTBF 194", "80% sure it is 119 to 349", "Required<br>150"} <= set(notes(gauge(event, status, Theme())))
    assert "MTBF<br>194" in notes(hinton(event, status, Theme()))
    chart = case_detail(event, 0, situation.trials, np.arange(1.0, 9), Theme())
    assert (len(trace(chart, "Failed")["y"]), trace(chart, "Stopped with no failure")["y"]) == (4, [20] * 36)
    assert chart.table.rows[0][-1] == ">20"


def test_a_hit_miss_case_shows_hits_and_misses():
    situation = example("interceptor")
    chart = case_detail(situation.event, 0, situation.trials, np.array([0.0, 1, 1, 1]), Theme())
    assert (len(trace(chart, "Hit")["y"]), len(trace(chart, "Miss")["y"])) == (9, 3)
    assert [row[-1] for row in chart.table.rows[:2]] == ["hit", "miss"]
