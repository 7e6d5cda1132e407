"""Exact stop-or-continue charts for events with one unknown: a hit probability, or a rate.

Hit/miss: `chart` calls `sweep`, which solves `window`s of the lattice where `screening` says it must; `beta` gives the
terminal beliefs, `rule` holds the answer, and `walk` follows any other rule. Rates: `rate` recurses over `rate_grid`;
`gamma` gives the beliefs, and `boundary` holds the answer. `events` picks the solver for an event as it stands.
"""

from .beta import intrinsic_belief, terminal_belief, utility_curves
from .boundary import Boundary, Regions
from .chart import MAX_DEPTH, Chart, Worth, solve
from .events import chart_for, has_chart, steps_of
from .gamma import intrinsic_rate_belief, rate_belief
from .rate import MAX_CENSORED_HORIZON, MAX_RATE_HORIZON, RateChart, solve_rate
from .rule import Rule, Run, Stopping
from .steps import MAX_HORIZON, Steps

__all__ = [
    "MAX_CENSORED_HORIZON",
    "MAX_DEPTH",
    "MAX_HORIZON",
    "MAX_RATE_HORIZON",
    "Boundary",
    "Chart",
    "RateChart",
    "Regions",
    "Rule",
    "Run",
    "Steps",
    "Stopping",
    "Worth",
    "chart_for",
    "has_chart",
    "intrinsic_belief",
    "intrinsic_rate_belief",
    "rate_belief",
    "solve",
    "solve_rate",
    "steps_of",
    "terminal_belief",
    "utility_curves",
]
