"""OE and the terminal decisions, against plain averaging over the posterior."""

import pytest
from scipy import stats

from tests.decision.checks import MONEY, OE, assessed
from tests.events import WITH_IMPRECISION, WITH_REWORK, case, example, made_up, three_cases
from tests.oracles import regression, utility

SHAPES = ("linear", "quadratic", "cubic", "step", "soft")
SCENARIOS = {f"{shape}, {roll_up}": three_cases(shape, roll_up) for shape in SHAPES for roll_up in ("mean", "all")} | {
    "stated softness": three_cases(utility={"softness": 0.2, "roll_up": "mean"}),
    "default softness below one half": made_up(cases=[case(at_most=9.2, probability=0.2)]),
    "one mandatory": three_cases(mandatory="B"),
    "two mandatory": three_cases("step", mandatory="AB"),
    "every case mandatory": three_cases(mandatory="ABC"),
    "imprecision": three_cases(decisions=WITH_IMPRECISION),
    "three decisions": three_cases(decisions=WITH_REWORK),
    "weak prior, one trial": three_cases(trials=1, prior={"sd": {"default": 1}, "sigma_weight": 0.5}),
    "battery": example("battery").with_plans(),
}


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_today_agrees_with_brute_force(scenario):
    assessment, today = assessed(scenario), utility.Today(scenario.tables, scenario.trials, order=6, draws=2**18)
    spreads = [result.oe for result in assessment.cases.values()]
    for spread, oe in zip([*spreads, assessment.oe], [*today.oe, today.event_oe], strict=True):
        for name, value in utility.spread(oe).items():
            assert getattr(spread, name) == pytest.approx(value, abs=OE * (2 if name in ("low", "high") else 1))
    assert [c.probability_met for c in assessment.cases.values()] == pytest.approx(today.probability_met, abs=3 * OE)
    assert assessment.decisions == pytest.approx(today.decisions, abs=MONEY * scenario.stake)
    assert assessment.perfect_information == pytest.approx(today.perfect_information, abs=MONEY * scenario.stake)
    assert assessment.recommendation == max(today.decisions, key=today.decisions.get)


def test_one_point_has_closed_forms():
    """Mean OE is the predictive's Student t, and the chance of being met is a noncentral t."""
    scenario = made_up(utility={"shape": "step"})
    (mean,), ((v,),), alpha, beta = regression.posterior(scenario.tables, scenario.trials)
    margin = (10.85 - mean) / (beta / alpha) ** 0.5
    met = stats.nct.cdf(margin / v**0.5, alpha, stats.norm.ppf(0.8) / v**0.5)

    assessment, money = assessed(scenario), MONEY * scenario.stake
    assert assessment.oe.mean == pytest.approx(stats.t.cdf(margin / (1 + v) ** 0.5, alpha), abs=OE)
    assert assessment.cases["Case"].probability_met == pytest.approx(met, abs=3 * OE)
    assert assessment.decisions["accept"] == pytest.approx(1e6 * met - 1e6 * (1 - met), abs=money)
    assert assessment.perfect_information == pytest.approx(1e6 * met, abs=money)


@pytest.mark.parametrize(("shape", "oe"), [("linear", 0.5), ("quadratic", 0.5**0.5), ("cubic", 0.5), ("soft", 0.8)])
def test_even_money_breaks_even_where_the_score_is_one_half(shape, oe):
    assert assessed(made_up(utility={"shape": shape})).break_even_oe == pytest.approx(oe, abs=1e-3)
