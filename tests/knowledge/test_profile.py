"""A case's OE for known parameters, against plain averaging over the operational profile."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

from dynamo_core.knowledge import prior_knowledge
from tests.events import case, made_up
from tests.oracles import regression, utility

X, Z, W = {"range": [4, 20]}, {"range": [-3, 1]}, {"range": [0, 1]}
MODE = {"levels": ["A", "B", "C", "D"], "profile": [6, 3, 0, 1]}
MODES = {"mode[A]": -0.5, "mode[B]": 0.4, "mode[C]": 9, "mode[D]": 1.5}
TOLERANCE = 2e-4  # a tenth of what an OE is allowed


def certain(factors, means, cases=None, terms=None):
    """An event whose prior leaves no doubt about the parameters."""
    prior = {"mean": {"intercept": 10} | means, "sd": {"default": 1e-9}, "sigma_weight": 1e13}
    return made_up(factors, cases, trials=0, terms=terms, prior=prior, utility={"roll_up": "mean"})


def engine_oe(scenario):
    knowledge = prior_knowledge(scenario.event)
    normals = np.random.default_rng(0).standard_normal((1, 64, knowledge.draw_width))
    return knowledge.futures(1).draw_oe(normals).mean(axis=(1, 2))


PROFILES = {
    "no factors": (certain({}, {}), 1),
    "weighted levels": (certain({"mode": MODE}, MODES), 1),
    "linear": (certain({"x": X, "z": Z, "w": W}, {"x": 0.8, "z": -1.3, "w": 0.01}), 12),
    "steep": (certain({"x": X, "z": Z}, {"x": 25, "z": 2}, [case(at_most=27)]), 120),
    "very steep": (certain({"x": X}, {"x": 400}, [case(at_most=250), case("Edge", at_least=-389)]), 1500),
    "far tails": (certain({"x": X}, {"x": 1}, [case(at_most=1e4), case("Never", at_least=17)]), 8),
    "square": (certain({"x": X}, {"x": 1, "x:x": -6}, [case(at_least=7)], ["x", "x:x"]), 60),
    "product of numbers": (certain({"x": X, "z": Z}, {"x": 1, "z": 0.5, "x:z": 3}, terms=["x", "z", "x:z"]), 40),
    "slope by level": (
        certain({"mode": MODE, "x": X}, MODES | {"mode[A]:x": 3, "mode[D]:x": -1}, terms=["mode", "mode:x"]),
        30,
    ),
    "cases that fix different factors": (
        certain(
            {"mode": MODE, "x": X, "z": Z},
            MODES | {"x": 1, "z": 2, "x:z": -1, "z:z": 0.7},
            [
                case("Free"),
                case("Level", where={"mode": "C"}, at_least=18),
                case("Number", where={"z": -2.5}),
                case("Point", where={"mode": "B", "x": 7, "z": 0}),
            ],
            ["mode", "x", "z", "x:z", "z:z"],
        ),
        24,
    ),
}


@pytest.mark.parametrize(("scenario", "order"), PROFILES.values(), ids=PROFILES)
def test_oe_is_the_average_over_the_profile(scenario, order):
    expected = utility.Judge(scenario.tables, order).oe(regression.prior(scenario.tables).mean[None], np.ones(1))
    assert engine_oe(scenario) == pytest.approx(expected[:, 0], abs=TOLERANCE)


def test_oe_with_too_many_combinations_to_list():
    levels = {f"k{n}": {"levels": ["a", "b", "c"], "profile": [3, 2, 1]} for n in range(8)}
    numbers = {f"x{n}": X for n in range(4)}
    means = {f"{name}[a]": 0.3 for name in levels} | {f"{name}:{name}": -0.8 for name in numbers} | {"x0": 1}
    scenario = certain(levels | numbers, means, terms=[*levels, *numbers, *(f"{name}:{name}" for name in numbers)])

    points = stats.qmc.Sobol(12, rng=5).random(2**17)
    x = 2 * points[:, 8:] - 1
    y = 10 + 0.3 * (points[:, :8] < 0.5).sum(axis=1) - 0.8 * (x**2).sum(axis=1) + x[:, 0]
    assert engine_oe(scenario) == pytest.approx([ndtr(10.85 - y).mean()], abs=TOLERANCE)
