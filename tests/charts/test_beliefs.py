"""Terminal beliefs against closed forms and SciPy's adaptive quadrature."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, special, stats

from dynamo_core.decision.charts import intrinsic_belief, rate_belief, solve, solve_rate, terminal_belief
from dynamo_core.decision.charts.window import Window
from dynamo_core.decision.today.merit import Merit
from tests.charts.problems import SHAPES, event_of

CASES = [{"probability": 0.8, "weight": 2}, {"probability": 0.6}]
RATE_CASES = [{"at_most": 10, "probability": 0.8, "weight": 2}, {"at_least": 2, "probability": 0.9}]
STATES = [(0.02, 0.05), (0.5, 3), (10, 2.5), (8000, 2010), (3, 1e5)]


def over_quantiles(function, distribution, bends):
    """Integrating over the quantile leaves no peak to miss."""
    edges = np.unique([0, 1e-8, 1e-4, 0.01, 0.99, 1 - 1e-4, 1 - 1e-8, 1, *distribution.cdf(bends)])
    low, high = np.array([pair for pair in pairwise(edges) if pair[1] - pair[0] > 1e-14]).T

    def integrand(share):
        return function(distribution.ppf(share).ravel()).reshape(share.shape)

    return integrate.tanhsinh(integrand, low, high, atol=1e-14, minlevel=4, maxlevel=7).integral.sum()


def over_logits(function, a, b, bends):
    def integrand(x):
        density = np.exp(a * special.log_expit(x) + b * special.log_expit(-x) - special.betaln(a, b))
        return function(special.expit(x).ravel()).reshape(x.shape) * density

    around = np.log(a / b) + np.sqrt(1 / a + 1 / b) * np.array([-500, -30, -8, -2, 2, 8, 30, 500])
    edges = np.union1d(around, [0, *special.logit(bends)])
    return integrate.tanhsinh(integrand, edges[:-1], edges[1:], atol=1e-14, minlevel=5, maxlevel=8).integral.sum()


def rate_oe(rate):
    return np.array([1 - np.exp(-100 * rate), np.exp(-4 * rate)])


@pytest.mark.parametrize("roll_up", ["mean", "all"])
@pytest.mark.parametrize(("shape", "softness"), [*((shape, None) for shape in SHAPES), ("soft", 1e-4)])
def test_intrinsic_merit(shape, softness, roll_up):
    event = event_of(CASES, shape, utility={"roll_up": roll_up, "softness": softness})
    merit = Merit(event)
    exact = [over_logits(lambda p: merit.of(np.array([p, p]))[0], *ab, [0.6, 0.8]) for ab in STATES]
    belief = terminal_belief(event, *np.transpose(STATES))
    assert belief.merit[0] == pytest.approx(exact, abs=1e-10)
    assert belief.variance == pytest.approx(stats.beta.var(*np.transpose(STATES)))


@pytest.mark.parametrize("shape", SHAPES)
def test_mid_term_merit_lies_after_so_many_uses(shape):
    hits, now = np.arange(8), event_of(CASES, shape, "instantaneous")
    exact = stats.betabinom.pmf(hits, 7, 10, 2.5) @ terminal_belief(now, 10 + hits, 9.5 - hits).merit[0]
    assert terminal_belief(event_of(CASES, shape, "mid-term"), 10, 2.5).merit[0] == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize("uses", [1, 100, 1000, 1100])
@pytest.mark.parametrize(("a", "b"), [(0.02, 0.05), (10, 2.5), (8000, 8000), (3, 1e5)])
def test_a_window_looks_so_many_uses_ahead_from_each_of_its_states(a, b, uses):
    def quantities(mean):
        return np.stack([special.expit(50 * (mean - 0.5)), mean > 0.4321])

    found, more = Window(a, b, 2, 5, np.array([9, 10, 14])).expected_after(uses, quantities), np.arange(uses + 1)
    for row, count in enumerate([9, 10, 14]):
        for hits in range(2, count - 3):
            chances = stats.betabinom.pmf(more, uses, a + hits, b + count - hits)
            exact = quantities((a + hits + more) / (a + b + count + uses)) @ chances
            assert found[:, row, hits - 2] == pytest.approx(exact, abs=1e-9)


def test_the_intrinsic_part_of_compliance_is_the_chance_of_being_met():
    belief = intrinsic_belief(event_of(CASES[:1], "soft", "compliance"), 10, 2.5)
    assert belief.merit[0] == pytest.approx(stats.beta.sf(0.8, 10, 2.5), abs=1e-14)


def test_perfect_information():
    linear = solve(event_of(CASES[:1], "linear"), 6, 4, []).perfect_information
    assert linear == pytest.approx(1.2 * stats.beta.sf(0.5, 7, 4) - stats.beta.sf(0.5, 6, 4), abs=1e-12)
    step = solve_rate(event_of(RATE_CASES[:1], "step", model="rayleigh"), 3, 200, []).perfect_information
    assert step == pytest.approx(stats.gamma.sf(np.log(5) / 100, 3, scale=1 / 200), abs=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("weight", "rate"), [(0.3, 20), (4, 250), (900, 55_000)])
def test_rate_beliefs(shape, weight, rate):
    events = {
        construction: event_of(RATE_CASES, shape, construction, model="rayleigh", utility={"roll_up": "all"})
        for construction in ("intrinsic", "instantaneous", "mid-term")
    }
    merit, gamma = Merit(events["intrinsic"]), stats.gamma(weight, scale=1 / rate)
    bends = [np.log(5) / 100, -np.log(0.9) / 4]
    belief = rate_belief(events["intrinsic"], weight, rate)
    assert belief.merit[0] == pytest.approx(over_quantiles(lambda x: merit.of(rate_oe(x))[0], gamma, bends), abs=1e-9)

    mean = over_quantiles(lambda x: merit.event_oe(rate_oe(x)), gamma, bends)
    variance = over_quantiles(lambda x: (merit.event_oe(rate_oe(x)) - mean) ** 2, gamma, bends)
    assert belief.variance == pytest.approx(variance, rel=1e-7)

    later = rate / stats.beta.ppf((np.arange(10_000) + 0.5) / 10_000, weight, 7)
    instantaneous = rate_belief(events["instantaneous"], weight + 7, later).merit.mean()
    assert rate_belief(events["mid-term"], weight, rate).merit[0] == pytest.approx(instantaneous, abs=1e-4)


def test_compliance_of_a_rate():
    """A step's merit is the chance of being met, which compliance compares with its confidence."""
    case, chance = [{"at_least": 72, "probability": 0.8}], stats.gamma.cdf(-np.log(0.8) / 72, 10.5, scale=1 / 4000)
    assert rate_belief(event_of(case, "step", model="exponential"), 10.5, 4000).merit[0] == pytest.approx(chance)
    for confidence, complies in [(chance - 1e-6, 1), (chance + 1e-6, 0)]:
        event = event_of(case, "step", "compliance", model="exponential", utility={"confidence": confidence})
        assert rate_belief(event, 10.5, 4000).merit[0] == complies
