"""What-if levers, their flips, and adopting a design."""

import pytest

from dynamo_core import DynamoError, assess
from dynamo_core.decision.lookahead.simulator import Simulator
from dynamo_core.intake import open_definition, open_upload
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.levers import adjusted, levers_of
from dynamo_core.service.studies import WhatIf
from dynamo_core.service.workspace import Workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    opened = Workspace(str(tmp_path_factory.mktemp("studies") / "dynamo.sqlite"))
    for folder in EXAMPLES.glob("*/"):
        opened.ledger.create(folder.name, *open_definition(folder / "event.toml"), "test")
        import_uploads(opened.ledger, folder.name, [open_upload(folder / "trials.csv")], {}, "test")
    yield opened
    opened.ledger.close()


def what_if(workspace, **settings):
    return WhatIf(workspace, workspace.situation(workspace.ledger.snapshot("radar")), settings)


def test_every_lever_can_go_to_both_its_ends(workspace):
    for name, _ in workspace.ledger.events():
        event = workspace.ledger.snapshot(name).event
        for lever in levers_of(event):
            assert lever.stated in lever.stops
            for end in {lever.stops[0], lever.stops[-1]} - {lever.stated}:
                assert adjusted(event, {lever.key: end}).model_dump() != event.model_dump(), (name, lever.key)


def test_levers_change_just_what_they_name(workspace):
    settings = {
        "costs.per_level.mode.B": 7,
        "requirements.2.at_most": 50,
        "requirements.3.probability": 0.9,
        "outcomes.poo_error_m.prior.strength": 4,
    }
    event = what_if(workspace, **settings).event
    assert event.costs.per_level["mode"] == {"B": 7}
    assert [(case.at_most, case.probability) for case in event.requirements[:3]] == [(40, 0.8), (50, 0.8), (55, 0.9)]
    prior = event.outcomes["poo_error_m"].prior
    assert (prior.sd, prior.sigma, prior.sigma_weight) == ({"intercept": 0.1, "default": 0.075}, 0.55, 40)
    with pytest.raises(DynamoError, match=r"costs\.per_day: Must be at least 0"):
        _ = what_if(workspace, **{"costs.per_day": -1}).event


def test_a_moved_threshold_is_assessed_afresh(workspace):
    moved = what_if(workspace, **{"requirements.9.at_most": 160})
    assert moved.simulation.wait().assessment == assess(moved.event, moved.stated.trials)
    assert moved.simulation.wait().assessment.cases["Type 3 / C"].probability_met > 0.9


def test_marks_sit_where_the_advice_flips_and_nothing_is_simulated_for_them(workspace, monkeypatch):
    simulation = what_if(workspace).simulation.wait()
    monkeypatch.delattr(Simulator, "run")
    found = what_if(workspace, **{"costs.per_trial": 2_000}).sensitivity().wait().flips

    assert [(flip.below, flip.above) for flip in found["costs.per_day"]] == [("continue", "accept")]
    assert [flip.above for flip in found["decisions.accept.if_meets"]] == ["continue", "accept"]
    for key in ("costs.per_day", "decisions.accept.if_meets"):
        for flip in found[key]:
            sides = [what_if(workspace, **{"costs.per_trial": 2_000, key: flip.at * off}) for off in (0.93, 1.07)]
            assert [simulation.repriced(side.event).recommendation for side in sides] == [flip.below, flip.above]
