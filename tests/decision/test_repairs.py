"""A decision to fix one subsystem, against the definition worked out by brute force."""

import numpy as np
import pytest

from dynamo_core.decision.today.merit import Merit
from dynamo_core.event import EventError
from tests.decision.checks import MONEY, assert_worth, assessed
from tests.events import ACCEPT_OR_REJECT, three_cases
from tests.oracles.utility import Today, score

FIX = {"if_meets": 850_000, "if_fails": -1_150_000, "repairs": ["B", "C"], "repair_chance": 0.7}


def fixable(roll_up, mandatory=(), **fix):
    return three_cases("soft", roll_up, mandatory=mandatory, decisions=ACCEPT_OR_REJECT | {"fix": FIX | fix})


@pytest.mark.parametrize(
    ("roll_up", "mandatory", "rolled"),
    [
        ("mean", (), lambda a, b, c: (3 * a + b + 2 * c) / 6),
        ("mean", ("B",), lambda a, b, c: b * (3 * a + 2 * c) / 5),
        ("all", (), lambda a, b, c: a * b * c),
    ],
)
def test_a_repair_is_priced_on_the_joint_posterior(roll_up, mandatory, rolled):
    scenario = fixable(roll_up, mandatory)
    today = Today(scenario.tables, scenario.trials)
    a, b, c = (score(scenario.tables, case, p) for case, p in zip(today.judge.cases, today.oe, strict=True))
    fixed = -1_150_000 + 2_000_000 * (0.7 * rolled(a, 1, 1) + 0.3 * rolled(a, b, c))
    accepted = -1_000_000 + 2_000_000 * rolled(a, b, c)

    result, tolerance = assessed(scenario), MONEY * scenario.stake
    assert result.decisions["fix"] == pytest.approx(fixed.mean(), abs=tolerance)
    assert result.decisions["accept"] == pytest.approx(accepted.mean(), abs=tolerance)
    assert result.perfect_information == pytest.approx(np.maximum(fixed, accepted).clip(0).mean(), abs=tolerance)


def test_a_sure_free_repair_of_a_case_is_like_a_requirement_that_cannot_fail():
    sure = FIX | ACCEPT_OR_REJECT["accept"] | {"repairs": ["B"], "repair_chance": 1}
    scenario = three_cases().planned(3, 6)
    repaired = assessed(scenario.but(decisions=ACCEPT_OR_REJECT | {"accept": sure})).plans["baseline"]
    cases = [case | {"at_most": 1e3} if case["name"] == "B" else case for case in scenario.tables["requirements"]]
    waived = assessed(scenario.but(requirements=cases)).plans["baseline"].sequential
    assert_worth(repaired.sequential, waived.value, scenario.stake, waived.se)


@pytest.mark.parametrize("roll_up", ["mean", "all"])
def test_leverage_is_the_slope_of_merit(roll_up):
    scoring = Merit(fixable(roll_up, ("A",)).event)
    scores = np.random.default_rng(0).uniform(0.1, 0.9, (3, 5))
    for case, step in enumerate(1e-6 * np.eye(3)[..., None]):
        slope = (scoring.roll_up(scores + step) - scoring.roll_up(scores)) / 1e-6
        assert scoring.leverage(scores)[:, case] == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize(
    ("fix", "message"),
    [({"repairs": ["b"]}, "decisions.fix.repairs: 'b' is not a case. Did you mean 'B'"), ({"repairs": []}, "together")],
)
def test_a_repair_must_name_real_cases(fix, message):
    with pytest.raises(EventError, match=message):
        _ = fixable("mean", **fix).event
