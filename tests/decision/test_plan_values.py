"""The value of testing on, against the exact recursion where there is one and nested Monte Carlo elsewhere."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from dynamo_core import DynamoError
from dynamo_core.decision import Simulation
from tests.decision.checks import COURSES, LARGEST_SE, MONEY, assert_worth, assessed, raw_courses, simulated
from tests.events import WITH_IMPRECISION, WITH_REWORK, case, example, made_up, plan, three_cases
from tests.oracles import bellman, nested, utility

FACTORS = {"cell": {"levels": ["old", "new"]}, "load": {"range": [0, 10]}}
POINT = [case(where={"cell": "old", "load": 8})]
CHEAP = {"per_day": 300, "per_trial": 100}
COSTLY_FAILURE = {"accept": {"if_meets": 1e6, "if_fails": -3e6}, "reject": {"if_meets": -1e5, "if_fails": 0}}

ONE_POINT = {
    "soft": made_up(FACTORS, POINT).planned(8, 4),
    "step": made_up(FACTORS, POINT, utility={"shape": "step"}).planned(8, 4),
    "three decisions": made_up(FACTORS, POINT, decisions=WITH_REWORK).planned(8, 3),
    "imprecision": made_up(FACTORS, POINT, decisions=WITH_IMPRECISION).planned(8, 3),
    "trial by trial": made_up(costs={"per_trial": 2000}).planned(15, 1),
}
SEVERAL_CASES = {
    "all must meet": three_cases(roll_up="all", costs=CHEAP).planned(4, 10),
    "mandatory, three decisions": three_cases(mandatory="B", decisions=WITH_REWORK, costs=CHEAP).planned(4, 10),
    "imprecision, a level left open": three_cases(decisions=WITH_IMPRECISION).planned(4, 6, ["mode"]),
}
WEAK_LEVELS = made_up(
    {"mode": {"levels": ["A", "B", "C", "D"], "profile": [5, 3, 1, 1]}},
    [case(at_most=12)],
    trials=2,
    prior={"sd": {"default": 4}, "sigma_weight": 1},
)
INTRINSIC = [ONE_POINT["step"], SEVERAL_CASES["all must meet"], SEVERAL_CASES["mandatory, three decisions"]]

simulation_of = cache(simulated)


@cache
def exact(scenario):
    return bellman.plan_values(scenario.tables, scenario.trials, scenario.days())


def assert_exact(result, scenario):
    for name, value in exact(scenario).items():
        assert_worth(getattr(result, name), value, scenario.stake)


def test_the_oracle_finds_the_batterys_known_values():
    """The reference values come with the example, from a separate recursion on a grid."""
    values = exact(example("battery"))
    assert values["one_day"] == pytest.approx(-10_000, abs=1)
    assert values["sequential"] == pytest.approx(175_200, abs=MONEY / 10 * 5e6)


def test_the_battery_is_worth_continuing_though_one_day_is_not():
    assessment = assessed(example("battery"))
    assert_exact(assessment.plans["baseline"], example("battery"))
    assert assessment.plans["baseline"].one_day.value < max(assessment.decisions.values())
    assert (assessment.recommendation, assessment.close_call, assessment.continue_priced) == ("continue", False, True)


def test_the_radar_agrees_with_its_reference_values():
    """They come with the example, from a separate brute-force simulation, and have these standard errors."""
    assessment, stake = assessed(example("radar")), 80e6
    assert assessment.decisions == pytest.approx({"accept": 8_813_448, "reject": 0}, abs=MONEY * stake)
    assert assessment.perfect_information == pytest.approx(10_446_080, abs=MONEY * stake)
    result = assessment.plans["baseline"]
    assert (result.next_day_cost, result.days_left, assessment.recommendation) == (174_000, 9, "continue")
    assert_worth(result.one_day, 8_875_325, stake, se=3_873)
    assert_worth(result.whole_plan, 8_365_941, stake, se=9_231)
    assert_worth(result.sequential, 9_257_529, stake, se=6_419)


@pytest.mark.parametrize("scenario", ONE_POINT.values(), ids=ONE_POINT)
def test_one_point_agrees_with_the_exact_recursion(scenario):
    assert_exact(simulation_of(scenario).assessment.plans["baseline"], scenario)


@pytest.mark.parametrize("scenario", SEVERAL_CASES.values(), ids=SEVERAL_CASES)
def test_several_cases_agree_with_nested_monte_carlo(scenario):
    today = utility.Today(scenario.tables, scenario.trials, order=3)
    result = simulation_of(scenario).assessment.plans["baseline"]
    for name, (value, se) in nested.plan_values(today, scenario.days(), futures=12_288, training=4096).items():
        assert_worth(getattr(result, name), value, scenario.stake, se)


def test_each_plan_is_priced_on_its_own_and_the_best_decides():
    good = ONE_POINT["soft"]
    dear = good.with_plans(baseline=plan(good.tables, 2, 600))
    assessment = assessed(good.with_plans(dear=dear.plans["baseline"], good=good.plans["baseline"]))
    assert_exact(assessment.plans["dear"], dear)
    assert_exact(assessment.plans["good"], good)
    assert exact(dear)["sequential"] < max(assessment.decisions.values())
    assert (assessment.best_plan, assessment.recommendation) == ("good", "continue")


def test_a_day_that_has_begun_is_worth_its_sunk_cost_more():
    scenario = made_up(trials=2).planned(3, 4)
    fresh = scenario.plans["baseline"]
    begun = fresh.iloc[[0, 0, *range(len(fresh))]].assign(day=lambda rows: rows["day"] - 1).reset_index(drop=True)
    result = assessed(scenario.with_plans(baseline=begun)).plans["baseline"]
    assert (result.next_day_cost, result.days_left) == (4 * 500, 3)
    for name, value in exact(scenario).items():
        assert_worth(getattr(result, name), value + 4_000, scenario.stake)


@pytest.mark.parametrize(
    "money",
    [{"costs": {"per_day": 20_000}}, {"costs": {}}, {"decisions": COSTLY_FAILURE}, {"decisions": WITH_IMPRECISION}],
    ids=["dear", "free", "costly failure", "imprecision"],
)
def test_repricing_finds_a_fresh_assessments_values_without_simulating(money, monkeypatch):
    simulation, changed = simulation_of(ONE_POINT["soft"]), ONE_POINT["soft"].but(**money)
    fresh = assessed(changed)
    futures = type(simulation.present.draws.knowledge.futures(1))
    for method in ("after", "draw_oe"):
        monkeypatch.setattr(futures, method, lambda *_: pytest.fail("Repricing simulated."))
    repriced = simulation.repriced(changed.event)

    assert repriced.recommendation == fresh.recommendation
    assert repriced.decisions == pytest.approx(fresh.decisions, abs=MONEY * changed.stake)
    assert repriced.plans["baseline"].next_day_cost == fresh.plans["baseline"].next_day_cost
    for name in COURSES:
        ours, theirs = (getattr(assessment.plans["baseline"], name) for assessment in (repriced, fresh))
        assert ours.value == pytest.approx(theirs.value, abs=MONEY * changed.stake + 3 * np.hypot(ours.se, theirs.se))


def test_repricing_at_the_same_money_changes_nothing():
    simulation = simulation_of(ONE_POINT["soft"])
    assert simulation.repriced(ONE_POINT["soft"].event) == simulation.assessment


@pytest.mark.parametrize("scenario", INTRINSIC)
def test_expected_merit_is_a_martingale(scenario):
    """Equation (14). The control variate relies on it, and would hide a drift."""
    outlook = simulation_of(scenario).outlooks["baseline"]
    today = utility.Today(scenario.tables, scenario.trials, order=3, draws=2**18).merit
    for merit in outlook.settled.merit[0]:
        means = np.bincount(outlook.replicate, merit) / np.bincount(outlook.replicate)
        assert means.mean() == pytest.approx(today, abs=4 * stats.sem(means))


@pytest.mark.parametrize(
    "scenario",
    [
        *INTRINSIC,
        pytest.param(made_up(trials=400).planned(2, 1), id="almost nothing to learn"),
        pytest.param(made_up().planned(2, 20_000), id="almost everything learned"),
    ],
)
def test_information_is_worth_between_nothing_and_perfect_information(scenario):
    simulation = simulation_of(scenario)
    most = simulation.assessment.perfect_information - max(simulation.assessment.decisions.values())
    for course in raw_courses(simulation, scenario.event).values():
        assert -3 * course.error() <= course.gain + course.spends.mean() <= most + 3 * course.error()


@pytest.mark.parametrize("per_day", [0, 4_000, 1e6])
@pytest.mark.parametrize("scenario", [ONE_POINT["imprecision"], *INTRINSIC])
def test_sequential_is_at_least_one_day_and_whole_plan(scenario, per_day):
    result = simulation_of(scenario).repriced(scenario.but(costs={"per_day": per_day}).event).plans["baseline"]
    assert result.sequential.value >= max(result.one_day.value, result.whole_plan.value)


@pytest.mark.parametrize("precision", [LARGEST_SE, 2e-3])
def test_over_many_seeds_the_spread_is_the_stated_error(precision):
    scenario, seeds = three_cases(costs={"per_day": 8_000}).planned(3, 10), 30
    results = [assessed(scenario, seed=seed, precision=precision).plans["baseline"] for seed in range(seeds)]
    low, high = np.sqrt(stats.chi2.ppf([0.001, 0.999], seeds - 1) / (seeds - 1))
    for name in COURSES:
        values, errors = np.array([[getattr(result, name).value, getattr(result, name).se] for result in results]).T
        assert low < values.std(ddof=1) / np.sqrt(np.mean(errors**2)) < high, name
        assert errors.max() <= precision * scenario.stake


def test_a_coarse_assessment_takes_fewer_futures_to_the_same_values():
    radar = example("radar")
    fine, coarse = (Simulation.run(radar.event, radar.trials, precision=share) for share in (LARGEST_SE, 2e-3))
    assert 8 * len(coarse.outlooks["baseline"].replicate) <= len(fine.outlooks["baseline"].replicate)
    for name in COURSES:
        exact, rough = (getattr(found.assessment.plans["baseline"], name) for found in (fine, coarse))
        assert abs(rough.value - exact.value) <= 3 * np.hypot(rough.se, exact.se), name
    with pytest.raises(DynamoError, match="share of the stake"):
        assessed(radar, precision=1)


def test_a_short_day_with_open_levels_is_priced_precisely():
    """Under a weak prior, which levels two trials happen to meet decides what they teach."""
    result = assessed(WEAK_LEVELS.planned(1, 2, ["mode"])).plans["baseline"]
    assert max(getattr(result, name).se for name in COURSES) <= LARGEST_SE * WEAK_LEVELS.stake


def test_a_case_over_levels_that_are_known_unevenly():
    """A future that has not met a level must not decide as if that level were at its prior mean."""
    scenario = WEAK_LEVELS.with_prior(sd={"default": 10}).planned(1, 2)
    today = utility.Today(scenario.tables, scenario.trials)
    value, se = nested.plan_values(today, scenario.days(), futures=8192, training=1)["one_day"]
    assert_worth(assessed(scenario).plans["baseline"].one_day, value, scenario.stake, se)


def test_factors_with_no_effect_change_nothing_however_many_levels_they_add():
    """They take the profile past the size at which levels are always followed one by one."""
    plain = WEAK_LEVELS.with_prior(sd={"default": 10}).planned(1, 2)
    idle = {name: {"levels": list("abcde")} for name in ("lot", "crew", "site")}
    settings = dict.fromkeys(idle, "a")
    wide = plain.but(factors=plain.tables["factors"] | idle).with_prior(sd={"default": 10} | dict.fromkeys(idle, 1e-6))
    wide = wide.with_trials(plain.trials.assign(**settings)).with_plans(
        baseline=plain.plans["baseline"].assign(**settings)
    )
    expected, found = (assessed(scenario).plans["baseline"].one_day for scenario in (plain, wide))
    # So large a profile reaches the cap on effort before the usual standard error.
    assert max(expected.se, found.se) <= 5e-4 * plain.stake
    assert found.value == pytest.approx(expected.value, abs=3 * np.hypot(expected.se, found.se))
