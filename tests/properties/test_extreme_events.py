"""Valid events at the edges give sound numbers, and nothing that reads as a NaN."""

import math

import numpy as np
import pytest

from dynamo_core.decision import assess
from dynamo_core.decision.lookahead.guided import GuidedGain
from dynamo_core.decision.rehearsal.demonstration import HitHypotheses
from dynamo_core.service.workspace import Workspace
from tests.properties import screens, targets
from tests.properties.extremes import Files

QUICK = (screens.live, screens.model, screens.chart)


def files(model, values=(), unit=1.0, coin=1.0, bound=2.0, **changes):
    prior = {
        "normal": {"mean": {"intercept": unit}, "sd": {"default": unit}, "sigma": unit, "sigma_weight": 4},
        "lognormal": {"mean": {"intercept": math.log(unit)}, "sd": {"default": 1}, "sigma": 1, "sigma_weight": 4},
        "logistic": {"sd": {"default": 1}},
        "bernoulli": {"a": 2, "b": 1},
        "rayleigh": {"sigma": unit, "sigma_weight": 2},
        "exponential": {"mean": unit, "weight": 2},
    }[model] | changes.pop("prior", {})
    threshold = {} if model in ("logistic", "bernoulli") else {"at_most": bound * unit}
    tables = {
        "name": "Edge",
        "requirements": [{"name": "All", "probability": changes.pop("probability", 0.7), **threshold}],
        "outcomes": {"y": {"model": model, "prior": prior}},
        "decisions": {"accept": {"if_meets": coin, "if_fails": -coin}, "reject": {"if_meets": 0, "if_fails": 0}},
        "costs": {"per_trial": coin / 100},
        "plans": {"main": {"file": "plan.csv"}},
    }
    rows = "".join(f"1,{value * unit}\n" for value in values)
    return Files(tables | changes, "day\n2\n2\n3\n3\n", f"day,y\n{rows}")


NOTHING = {"if_meets": 0, "if_fails": 0}
EDGES = {
    "no trials": files("normal"),
    "one trial": files("lognormal", [1]),
    "constant outcomes": files("normal", [1] * 9),
    "all hits, at no cost": files("bernoulli", [1] * 30, costs={}),
    "no money": files("normal", [1, 2], decisions={"accept": NOTHING, "reject": NOTHING}),
    "a threshold far away": files("normal", [1, 2], bound=1e30),
    "huge": files("exponential", [1, 2], unit=1e29, coin=1e30),
    "tiny": files("rayleigh", [1, 2], unit=1e-30, coin=1e-30),
    "a vague prior and no trials": files("exponential", prior={"weight": 1e-30}),
    "a prior worth nothing": files("rayleigh", [1, 2], prior={"sigma_weight": 1e-30}),
}


@pytest.mark.parametrize("edge", EDGES)
def test_every_screen_of_an_edge_is_sound(edge):
    targets.show(EDGES[edge], QUICK)


def test_a_certain_verdict_leaves_the_guided_rule_finite():
    gain, noise = GuidedGain.fitted(np.ones((3, 50)), np.ones(50), np.zeros((1, 50), dtype=np.float32))
    assert gain(np.ones((3, 1))) == pytest.approx(1, abs=1e-3)
    assert not noise.any()


def test_a_requirement_next_to_certainty_can_be_rehearsed():
    event, _ = files("bernoulli", probability=1 - 1e-16).read()
    assert HitHypotheses.of(event).evidence(np.array(9), np.array(1)) == pytest.approx(-math.log(2))


def test_the_search_for_blemishes_finds_them():
    shown = ["$infT", "nan%", {"layout": {"range": [0, math.nan]}}, "information on finance", {"y": [math.nan]}]
    assert len(list(screens.blemishes(shown))) == 3


def test_the_report_of_an_extreme_event_is_sound(tmp_path):
    workspace = Workspace(str(tmp_path / "report.sqlite"))
    targets.extreme_report(workspace, 10)
    assert len(workspace.ledger.snapshot("extreme-10").trials)
    workspace.ledger.close()


@pytest.mark.parametrize("model", ["normal", "rayleigh", "exponential"])
def test_other_units_and_money_only_rescale_the_answer(model):
    def figures(unit, coin):
        found = assess(*files(model, [0.5, 2.5, 1], unit, coin).read())
        money = found.decisions["accept"], found.perfect_information, found.plans["main"].sequential.value
        return [found.oe.mean, found.oe.low, *(amount / coin for amount in money)]

    usual = figures(1.0, 1.0)
    assert figures(1e-30, 1e30) == pytest.approx(usual, abs=2e-3)
    assert figures(1e29, 1e-30) == pytest.approx(usual, abs=2e-3)
