"""The results of Ferry and Ahmed's paper and of the slides."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import ndimage, stats

from dynamo_core.decision.charts import Chart, Run, Steps, solve, utility_curves
from dynamo_core.decision.charts.presets import FIGURES, SLIDE_COSTS, SLIDES, WORKED_EXAMPLE, Preset

drawn = cache(Preset.chart)


def decision_at(chart: Chart, hits: int, misses: int) -> str:
    return chart.names[int(chart.grid(chart.decision)[hits, misses])]


def test_the_worked_example():
    chart = drawn(WORKED_EXAMPLE)
    assert chart.utility[0] == pytest.approx(0.245562542749, abs=1e-12)
    assert decision_at(chart, 25 - 6, 10 - 4) == "continue"
    assert decision_at(chart, 26 - 6, 10 - 4) == "accept"
    assert chart.rule.runs(25, 19)[0] == Run(1, "accept")
    assert (chart.grid(chart.utility)[20, 6] + 1) / 2 == pytest.approx(0.72, abs=0.005)
    assert stats.beta.cdf(0.5, 26, 10) == pytest.approx(0.003, abs=0.0005)


@pytest.mark.parametrize(
    ("preset", "hits", "misses", "sequential"),
    [(WORKED_EXAMPLE, 19, 6, 0.4285904048175286), (SLIDES[3], 31, 4, 0.725566476227429)],
)
def test_solving_in_mid_event(preset, hits, misses, sequential):
    """The values are those of the reference cases `hit-miss` and `compliance`."""
    steps = Steps.trial_by_trial(preset.horizon - hits - misses, preset.cost)
    chart = solve(preset.event(), preset.a + hits, preset.b + misses, steps)
    assert chart.worth.sequential == pytest.approx(sequential, abs=1e-11)


def test_the_compliance_chart_as_csv():
    """The values are those of the reference case `compliance`."""
    header, *lines = drawn(replace(SLIDES[3], depth=60)).csv().splitlines()
    rows = [line.split(",") for line in lines]
    assert header == "hits,misses,decision,utility"
    assert [row[:3] for row in rows[2:4]] == [["0", "2", "continue"], ["0", "3", "reject"]]
    assert [float(row[3]) for row in rows[:4]] == pytest.approx([0.309238504222, 0.0945117490561, 0.0130074996122, 0])
    assert [[row[2] for row in rows].count(name) for name in ("accept", "continue", "reject")] == [181, 275, 1435]


def test_the_four_utility_curves():
    p = np.linspace(0, 1, 10)
    formulas = [2 * p - 1, (4 * p**2 - 1) / 3, -4 * p**3 + 6 * p**2 - 1, np.sign(p - 0.5)]
    for preset, formula in zip(FIGURES[2], formulas, strict=True):
        assert utility_curves(preset.event(), p)["accept"] == pytest.approx(formula)


def test_the_instantaneous_cubic_turns_down_a_free_trial():
    chart = drawn(FIGURES[6][0])
    unwanted = chart.trial_value < 0
    assert unwanted.sum() > 1000
    assert chart.alethophobic[chart.names.index("accept"), unwanted].all()


@pytest.mark.parametrize("preset", [*FIGURES[2], replace(FIGURES[2][0], shape="soft")], ids=lambda preset: preset.shape)
def test_no_intrinsic_utility_does(preset):
    chart = drawn(preset)
    assert chart.trial_value.min() >= 0
    assert not chart.cost_of_imprecision.any()


def test_the_instantaneous_step_accepts_wherever_hits_lead():
    chart = drawn(FIGURES[5][1])
    assert (chart.decision[chart.hits > chart.misses] == chart.names.index("accept")).all()
    assert decision_at(drawn(FIGURES[4][2]), 1, 0) == "continue"


def test_the_instantaneous_quadratic_has_a_second_lobe():
    """Where the lobe joins the main band, one more miss turns continuing into accepting."""

    def misses_that_accept(chart: Chart) -> int:
        picture = chart.grid(chart.decision)
        going, accepting = (picture == chart.names.index(name) for name in ("continue", "accept"))
        return int((going[:, :-1] & accepting[:, 1:]).sum())

    assert misses_that_accept(drawn(FIGURES[5][0])) > 5
    assert misses_that_accept(drawn(FIGURES[4][0])) == 0
    assert not drawn(FIGURES[5][0]).alethophobic.any()


def test_compliance_fears_the_truth_once_the_box_is_ticked():
    chart = drawn(SLIDES[3])
    accept = chart.names.index("accept")
    chance = stats.beta.sf(0.8, 10 + chart.hits, 2.5 + chart.misses)
    assert chart.cost_of_imprecision[accept] == pytest.approx(1.3 * (chance - (chance >= 0.95)), abs=1e-11)
    assert chart.alethophobic[accept].any()


@pytest.mark.parametrize("preset", SLIDES, ids=lambda preset: preset.title)
def test_dearer_trials_shrink_the_region_to_continue(preset):
    going = np.array([replace(preset, cost=cost).chart().decision == 2 for cost in SLIDE_COSTS])
    assert (going[1:] <= going[:-1]).all()
    assert going[-1].sum() < going[0].sum()


def test_a_free_trial_draws_one_unbroken_band():
    chart = replace(FIGURES[4][2], cost=0, horizon=600, depth=600).chart()
    going = chart.grid(chart.decision) == 2
    assert ndimage.label(going)[1] == 1
    assert np.array_equal(ndimage.binary_fill_holes(going), going)
