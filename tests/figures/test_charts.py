import json
import math
from datetime import date

import numpy as np
import plotly.graph_objects as go
import pytest

from dynamo_core.decision import Evening, Spread, assess
from dynamo_core.event.progress import plan_progress
from dynamo_core.figures.case import case_detail
from dynamo_core.figures.chart import Theme, plain
from dynamo_core.figures.gauge import gauge
from dynamo_core.figures.hinton import case_at, grid_of, hinton
from dynamo_core.figures.history import oe_history, utility_history
from dynamo_core.figures.plans import progress_chart
from dynamo_core.figures.utilities import utilities
from tests.events import case, made_up, three_cases

LIGHT = Theme()


def summary_charts(event, assessment, evenings, theme):
    return [
        gauge(event, assessment, theme, assessment.break_even_oe),
        hinton(event, assessment, theme),
        utilities(event, assessment, theme),
        oe_history(event, evenings, theme),
        utility_history(event, evenings, theme),
    ]


def check_valid(charts):
    for figure, table in charts:
        assert len(go.Figure(figure).data) == len(figure["data"]) > 0
        json.dumps(figure, allow_nan=False)
        assert all(len(row) == len(table.header) for row in table.rows)


def squares(event, status):
    """Each case's own square: the second of the two rectangles drawn in its cell."""
    shapes = hinton(event, status, LIGHT).figure["layout"]["shapes"]
    return dict(zip(status.cases, shapes[1::2], strict=False))


def with_cases(assessment, *changes):
    changed = {
        name: old.model_copy(update=new) for (name, old), new in zip(assessment.cases.items(), changes, strict=False)
    }
    return assessment.model_copy(update={"cases": assessment.cases | changed})


def belief(mean=0.8, width=0.1):
    return {"oe": Spread(mean=mean, sd=width / 2.56, low=mean - width / 2, high=mean + width / 2)}


@pytest.mark.parametrize("theme", [LIGHT, Theme(dark=True, scale=2)], ids=["light", "dark wall"])
def test_plotly_accepts_every_chart(event, trials, assessment, theme):
    evenings = [Evening(None, assessment), Evening(date(2026, 3, 25), assessment)]
    check_valid(summary_charts(event, assessment, evenings, theme))
    check_valid([case_detail(event, 0, rows, np.arange(1.0, 99), theme) for rows in (trials, trials[:0])])
    check_valid([progress_chart(plan_progress(event, event.plan_rows["baseline"], trials[2:]), theme)])


@pytest.mark.parametrize("scenario", [made_up(trials=0), three_cases("linear")], ids=["no factors", "mixed cases"])
def test_plotly_accepts_the_charts_of_an_event_with_no_plan(scenario):
    result = assess(scenario.event, scenario.trials)
    check_valid(summary_charts(scenario.event, result, [Evening(None, result)], LIGHT))


def test_a_squares_area_is_certainty_on_a_fixed_scale(event, assessment):
    def areas(*beliefs):
        drawn = squares(event, with_cases(assessment, *beliefs)).values()
        return [(box["x1"] - box["x0"]) * (box["y1"] - box["y0"]) for box in drawn][: len(beliefs)]

    certain, narrow, half, wide, vague = areas(*(belief(0.5, width) for width in (0, 0.05, 0.17, 0.3, 1)))
    assert 1 > certain > narrow > half > wide > vague > 0.1
    assert half == pytest.approx(certain / 2)
    assert areas(belief(0.8, 0.3)) == pytest.approx([wide])


def test_colour_diverges_about_each_cases_own_requirement():
    scenario = three_cases()  # they require 80%, 90% and 70%
    status = with_cases(assess(scenario.event, scenario.trials), *[belief(0.8)] * 3)
    at, below, above = (json.loads(f"[{box['fillcolor'][4:-1]}]") for box in squares(scenario.event, status).values())
    assert max(at) - min(at) < 10
    assert below[0] - below[2] > 80
    assert above[2] - above[0] > 80


def test_the_grid_follows_the_factors_and_a_click_finds_its_case(event, assessment):
    grid = grid_of(event)
    assert (grid.columns, grid.rows) == (["A", "B", "C"], ["Type 1", "Type 2", "Type 3"])
    assert [f"{grid.rows[row]} / {grid.columns[column]}" for column, row in grid.places] == list(assessment.cases)
    centres = [
        ((box["x0"] + box["x1"]) / 2, (box["y0"] + box["y1"]) / 2) for box in squares(event, assessment).values()
    ]
    assert [case_at(event, x, y) for x, y in centres] == list(range(9))
    assert case_at(event, 9, 9) is None


def test_cases_that_no_factor_tells_apart_still_get_a_square_each():
    event = made_up(cases=[case(name) for name in "ABCDE"], utility={"roll_up": "all"}).event
    assert grid_of(event).places == [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)]


def test_badges_mark_failing_untried_and_extrapolated_cases(event, assessment):
    sound = {"probability_met": 0.5}
    status = with_cases(
        assessment, {"probability_met": 0.49}, sound | {"trials": 0}, sound | {"untested": ["range_km"]}, *[sound] * 6
    )
    figure, table = hinton(event, status, LIGHT)
    badges = [note for note in figure["layout"]["annotations"] if "bgcolor" in note]
    assert [(case_at(event, note["x"], note["y"]), note["text"]) for note in badges] == [
        (0, "▼ probably fails"),
        (1, "∅ no trials"),
        (2, "↔ untested conditions"),
    ]
    assert [row[-1] for row in table.rows[:4]] == ["probably fails", "no trials", "untested conditions", ""]


def test_the_gauge_points_at_the_mean_inside_its_wedge(event, assessment):
    def readings(trace):
        return [math.atan2(y, -x) / math.pi for x, y in zip(trace["x"], trace["y"], strict=True) if x or y]

    status = assessment.model_copy(update=belief(0.6, 0.2))
    _, _, wedge, _, mark, needle, _ = gauge(event, status, LIGHT).figure["data"]
    drawn = [min(readings(wedge)), *readings(needle), max(readings(wedge)), readings(mark)[0]]
    assert drawn == pytest.approx([0.5, 0.6, 0.7, 0.8], abs=1e-3)


def test_the_bar_for_continuing_is_the_sequential_value(event, assessment):
    bars, errors = utilities(event, assessment, LIGHT).figure["data"]
    going_on = assessment.plans["baseline"].sequential
    assert bars["x"] == [going_on.value, assessment.decisions["accept"], 0]
    assert errors["error_x"]["array"] == [2 * going_on.se]


def test_a_cases_trials_are_split_at_its_threshold(event, trials):
    own = trials.query("munition == 'Type 3' and mode == 'C'")["poo_error_m"]
    within, beyond, *_ = case_detail(event, 8, trials, np.arange(1.0, 99), LIGHT).figure["data"]
    assert (within["y"], beyond["y"]) == (own[own <= 110].tolist(), own[own > 110].tolist())
    assert len(within["y"]) * len(beyond["y"]) > 0


def test_users_text_is_neither_markup_nor_a_template():
    assert plain('<b>"R&D" %{y}') == '&lt;b&gt;"R&amp;D" %&#123;y}'
