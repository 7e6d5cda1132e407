"""The contract's tolerances, and ways to read an assessment."""

from math import hypot

from dynamo_core.decision import Simulation, assess
from dynamo_core.decision.lookahead.pricing import Terminal, price_plan
from dynamo_core.decision.today.payoffs import Payoffs

COURSES = ("one_day", "whole_plan", "sequential")
OE = 0.002  # twice this for a quantile, and three times for a probability
MONEY = 5e-4  # of the stake, plus three standard errors where simulated
LARGEST_SE = 3e-4  # of the stake


def assessed(scenario, **options):
    return assess(scenario.event, scenario.trials, **options)


def simulated(scenario):
    return Simulation.run(scenario.event, scenario.trials)


def assert_worth(estimate, value, stake, se=0.0):
    assert 0 <= estimate.se <= LARGEST_SE * stake
    assert abs(estimate.value - value) <= MONEY * stake + 3 * hypot(estimate.se, se), (estimate, value)


def raw_courses(simulation, event, plan="baseline"):
    """Each course before the verdict clips it to what is possible."""
    outlook = simulation.outlooks[plan]
    priced = price_plan(event, Terminal(Payoffs.of(event), simulation.present), outlook, outlook.rule(event))
    return dict(zip(COURSES, priced.courses, strict=True))


def figures(tree):
    """Every number of an assessment, in order."""
    if isinstance(tree, dict):
        return [number for branch in tree.values() for number in figures(branch)]
    return [tree] if isinstance(tree, int | float) else []
