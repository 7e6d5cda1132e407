"""Failure stages and their repair, against brute force and enumeration."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from dynamo_core.decision import assess
from dynamo_core.decision.charts import chart_for, has_chart
from dynamo_core.decision.position import Position
from dynamo_core.decision.rehearsal import rehearse
from dynamo_core.decision.today.merit import Merit
from dynamo_core.errors import DynamoError
from dynamo_core.event import EventError
from tests.decision.checks import COURSES, MONEY, OE, assert_worth
from tests.oracles.stages import enumerated, repaired, utilities
from tests.staged_events import BERNOULLI, CASE, COST, FIX, STAGES, TRIALS, staged

LOGISTIC = 'model = "logistic"\nprior = { mean = { intercept = 1 }, sd = { default = 1 } }'
OTHER = {
    "cases": f'{{ name = "Starts", probability = 0.5, outcome = "start" }}, {CASE}',
    "more": '[outcomes.start]\nmodel = "bernoulli"\nprior = { a = 9000, b = 1 }',
}
DETECTED = {
    "cases": f'{CASE}, {{ name = "Near", at_most = 1, probability = 0.5, outcome = "error" }}',
    "more": '[outcomes.error]\nmodel = "normal"\ngiven = "result"\n'
    "prior = { sd = { default = 1 }, sigma = 1, sigma_weight = 4 }",
}


@pytest.fixture(scope="module")
def truths():
    rng = np.random.default_rng(0)
    return rng.beta(10, 5, 2**20), rng.dirichlet([1, 3, 2], 2**20).T


def test_shares_and_the_oe_if_fixed_agree_with_brute_force(truths):
    misses = assess(staged(fix=""), TRIALS).misses["result"]
    assert ([stage.misses for stage in misses.stages.values()], misses.unstaged) == ([0, 2, 1], 1)
    for place, stage in enumerate(misses.stages.values()):
        for spread, draws in ((stage.share, truths[1][place]), (stage.oe_if_fixed, repaired(*truths, place))):
            expected = [draws.mean(), draws.std(), *np.quantile(draws, [0.1, 0.9])]
            assert list(dict(spread).values()) == pytest.approx(expected, abs=OE)


@pytest.mark.parametrize("parts", [{}, OTHER], ids=["alone", "beside an outcome that cannot fail"])
def test_a_repair_is_priced_on_the_joint_posterior(truths, parts):
    known, result = utilities(*truths), assess(staged(**parts), TRIALS.assign(start=1.0))
    assert list(result.decisions.values()) == pytest.approx(known.mean(axis=1), abs=2.5 * MONEY + 2e-3)
    assert result.perfect_information == pytest.approx(known.max(axis=0).mean(), abs=2.5 * MONEY + 1e-3)
    assert result.oe.sd < 0.12
    assert sum(result.doubt.values()) == pytest.approx(result.doubt["Hit"]) == pytest.approx(1)


def test_a_short_plan_is_worth_what_enumeration_says():
    event = staged(3, 3, 3)
    plan = assess(event, TRIALS).plans["p"]
    for course, value in zip(COURSES, enumerated(10, 5, (1, 3, 2), (3, 3, 3), COST), strict=True):
        assert_worth(getattr(plan, course), value, event.stake)


def test_a_rehearsal_loses_what_enumeration_says(monkeypatch):
    monkeypatch.setattr("dynamo_core.decision.rehearsal.simulated.MOST_BATCHES", 1)
    event = staged(3, 3)
    rehearsal, value = rehearse(Position.of(event, TRIALS)), enumerated(10, 5, (1, 3, 2), (3, 3), COST)[-1]
    loss = rehearsal.rules["sequential"].loss
    assert loss.value == pytest.approx(rehearsal.perfect_information - value, abs=MONEY * event.stake + 3 * loss.se)


def test_a_logistic_future_shares_out_the_misses_of_its_own_truth():
    knowledge, rng = Position.of(staged(outcome=LOGISTIC), TRIALS).knowledge, np.random.default_rng(0)
    futures, day = knowledge.futures(2**14), pd.DataFrame(index=range(10))
    for seed in range(2):
        futures = futures.after(day, rng.standard_normal((len(futures), futures.day_width(day))), seed)
    p = expit(1 + rng.standard_normal(2**18))
    p = rng.choice(p, 2**18, p=p**6 * (1 - p) ** 4 / (p**6 * (1 - p) ** 4).sum())
    shares = rng.dirichlet([1, 3, 2], len(p))
    expected = rng.multinomial(rng.binomial(20, 1 - p), shares)
    found = futures.counts["result"].T - [1, 3, 2]
    assert found.mean(axis=0) == pytest.approx(expected.mean(axis=0), abs=0.06)
    assert np.cov(found.T) == pytest.approx(np.cov(expected.T), abs=0.25)
    oe = futures.draw_oe(rng.standard_normal((len(futures), 1, knowledge.draw_width)))
    assert oe.mean(axis=(1, 2)) == pytest.approx([p.mean(), repaired(p, shares.T, 1).mean()], abs=0.004)


def test_a_detector_shows_its_misses_against_its_own_cases(truths):
    trials = TRIALS.assign(error=np.where(TRIALS.result == 1, 0.5, np.nan))
    stage = Position.of(staged(fix="", **DETECTED), trials).status.misses["result"].stages["guidance"]
    assert stage.oe_if_fixed.mean == pytest.approx(repaired(*truths, 1).mean(), abs=OE)


def test_an_earlier_build_counts_at_its_discount():
    event = staged(more='[builds]\ncurrent = "B"\nearlier = "discount"\ndiscount = 0.5')
    position = Position.of(event, TRIALS.assign(build="A"))
    assert position.knowledge.counts["result"].tolist() == [1, 2, 1.5]
    assert position.status.misses["result"].stages["guidance"].share.mean == pytest.approx(2 / 4.5)


def test_leverage_is_the_slope_of_merit_in_every_row():
    both = 'both = { if_meets = 1, if_fails = -2, repairs = ["Starts"], repairs_stage = "fuze", repair_chance = 0.5 }'
    scoring = Merit(staged(fix=f"{FIX}\n{both}", **OTHER))
    start, hit, guidance, fuze = scores = np.random.default_rng(0).uniform(0.1, 0.9, (4, 5))
    merits = [start * hit, start * (0.8 * guidance + 0.2 * hit), 0.5 * fuze + 0.5 * start * hit]
    assert scoring.roll_up(scores) == pytest.approx(np.array(merits))
    for row, step in enumerate(1e-6 * np.eye(4)[..., None]):
        slope = (scoring.roll_up(scores + step) - scoring.roll_up(scores)) / 1e-6
        assert scoring.leverage(scores)[:, row] == pytest.approx(slope, abs=1e-6)


def test_only_a_repair_costs_the_exact_chart():
    limit = "[limits]\nmax_trials = 20"
    with_stages, plain = (assess(staged(fix="", stages=stages, more=limit), TRIALS) for stages in (STAGES, ""))
    assert with_stages.plans == plain.plans
    assert not has_chart(staged(more=limit))
    with pytest.raises(DynamoError, match="repairs a stage has no decision chart"):
        chart_for(staged(more=limit))
    with pytest.raises(DynamoError, match="up to 100 trials ahead, not 101"):
        assess(staged(more="[limits]\nmax_trials = 111"), TRIALS)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"stages": ""}, "No outcome has stages"),
        ({"stages": 'stages = ["guidance"]'}, "at least two"),
        ({"stages": 'stages = ["guidance", "Guidance"]'}, "Two stages are the same"),
        ({"fix": FIX.replace("guidance", "guidence")}, "repairs_stage: .* Did you mean 'guidance'"),
        ({"fix": FIX.replace(", repair_chance = 0.8", "")}, "together with 'repair_chance'"),
        ({"utility": 'construction = "instantaneous"'}, "priced only with"),
        ({"more": '[factors]\nStage = { levels = ["1", "2"] }'}, "needs the column 'stage'"),
        ({"outcome": 'model = "rayleigh"\nprior = { sigma = 1, sigma_weight = 1 }'}, "stages"),
        (OTHER | {"more": f"[outcomes.start]\n{BERNOULLI}\n{STAGES}"}, "Several outcomes have a stage"),
        (DETECTED, "cannot be repaired, as 'error' is given it"),
    ],
)
def test_what_cannot_be_priced_is_refused(parts, message):
    with pytest.raises(EventError, match=message):
        staged(**parts)


@pytest.mark.parametrize(("stage", "message"), [("fuze", "did not miss"), ("boost", "not a stage")])
def test_a_program_cannot_pass_a_stage_that_no_file_could(stage, message):
    with pytest.raises(DynamoError, match=message):
        assess(staged(), TRIALS.assign(stage=stage))
