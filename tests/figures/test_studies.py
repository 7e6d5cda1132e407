"""What a design and a rehearsal say."""

import math

import pytest

from dynamo_core.decision import Position
from dynamo_core.decision.planning import design
from dynamo_core.decision.rehearsal import rehearse
from dynamo_core.event.definition import Limits
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.plans import plans_table
from dynamo_core.figures.rehearsal import accept_curve
from dynamo_core.figures.words import required_text
from dynamo_core.intake import read_trials
from tests.simple_events import HIT_MISS, RELIABILITY, planned, simple_event


def untested(event):
    return Position.of(event, read_trials(event))


def test_a_design_beside_single_trials_counts_its_days_as_days():
    event = simple_event(HIT_MISS, "probability = 0.6").model_copy(update={"limits": Limits(max_trials=6)})
    found = design(untested(event), 1, 3)
    header, rows = plans_table(event, found.assessment)
    assert [row[header.index("Left")] for row in rows] == ["1 day", "6 trials"]
    assert header[-1] == "Next day or trial costs"


def test_a_requirement_stated_as_an_mtbf_is_rehearsed_as_one():
    event = planned(RELIABILITY, "mtbf = 200", [2, 2])
    rehearsal = rehearse(untested(event), None)
    figure, table = accept_curve(event, rehearsal, Theme())
    assert figure["data"][0]["x"] == pytest.approx([-200 / math.log(oe) for oe in rehearsal.true_oe])
    assert (table.header[0], figure["layout"]["shapes"][0]["x0"]) == ("True MTBF", 200)


def test_the_axis_of_oe_ends_at_certainty():
    event = planned(HIT_MISS, "probability = 0.8", [2, 2])
    low, high = accept_curve(event, rehearse(untested(event), None), Theme()).figure["layout"]["xaxis"]["range"]
    assert 0 <= low < high == 1


@pytest.mark.parametrize(("other", "text"), [(0.6, "60%"), (0.8, "avg. 70%")])
def test_a_mean_of_different_requirements_is_called_one(other, text):
    more = '[utility]\nroll_up = "all"'
    assert required_text(simple_event(HIT_MISS, "probability = 0.6", f"probability = {other}", more=more)) == text
