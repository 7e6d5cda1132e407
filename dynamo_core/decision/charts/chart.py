"""The decision chart of a hit/miss event (Ferry and Ahmed, section II).

    u_D(a, b) = the best terminal utility                                       (7)
    u_C(a, b) = a/(a + b) · u(a + 1, b) + b/(a + b) · u(a, b + 1) − cost        (8)
    u(a, b)   = max(u_D, u_C), and u_D at the horizon                           (9)

A step of several trials applies the average in (8) once for each, with no chance to stop between.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.knowledge import Array

from .beta import BetaValuation, hit_chances
from .rule import Rule
from .steps import Steps
from .sweep import sweep
from .window import Window

MAX_DEPTH = 1000


@dataclass(frozen=True)
class Worth:
    """The utilities of testing on from the start, net of its costs, as an assessment defines them."""

    one_day: float
    whole_plan: float
    sequential: float


def solve(event: Event, a: float, b: float, steps: Steps | Iterable[tuple[int, float]], depth: int = 0) -> "Chart":
    """Solve from Beta(a, b) to the end of `steps`, and keep in full the states within `depth` trials of the start."""
    if not 0 <= depth <= MAX_DEPTH:
        raise DynamoError(f"A decision chart can show 0 to {MAX_DEPTH:,} trials, not {depth:,}. Change the depth.")
    valuation, steps = BetaValuation(event), Steps.of(steps)
    valuation.belief(a, b)  # refuses an impossible state
    bands, gains = sweep(valuation, a, b, steps, depth)
    if steps.horizon <= depth:
        gains.append(np.full(steps.horizon + 1, np.nan))
    step = np.repeat(np.arange(len(gains)), [len(row) for row in gains])
    hits = np.concatenate([np.arange(len(row)) for row in gains])
    return Chart(Rule(valuation, a, b, steps, bands), step, hits, np.concatenate(gains))


@dataclass(frozen=True, eq=False)
class Chart:
    """Arrays run over the states in which a decision is due, in order of step and then hits, from the start."""

    rule: Rule
    step: Array
    hits: Array
    gain: Array
    """The utility of continuing less that of stopping. NaN at the horizon, as is all that follows from it."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.rule.names

    @cached_property
    def misses(self) -> Array:
        return np.asarray(self.rule.steps.counts[self.step] - self.hits)

    @cached_property
    def decision(self) -> Array:
        """An index into `names`."""
        return np.where(self.gain > self._valuation.tie, len(self.names) - 1, self._valuation.best(self._belief))

    @cached_property
    def terminal(self) -> Array:
        """(terminal decisions, states): their utilities."""
        return self._valuation.payoffs.utilities(self._belief)

    @cached_property
    def utility(self) -> Array:
        return np.asarray(self.terminal.max(axis=0) + np.where(self.gain > self._valuation.tie, self.gain, 0))

    @cached_property
    def continuing(self) -> Array:
        return np.asarray(self.terminal.max(axis=0) + self.gain)

    @cached_property
    def trial_value(self) -> Array:
        """The most that the next step is worth paying, with later steps at their own cost."""
        return self._rounded(self.gain + np.append(self.rule.steps.costs, np.nan)[self.step])

    @cached_property
    def cost_of_imprecision(self) -> Array:
        """(terminal decisions, states): the intrinsic utility less the utility (equation 13)."""
        intrinsic = BetaValuation(self._valuation.intrinsic.event).merit_over(self._window)[:, self.step, self.hits]
        margins = self._valuation.margins
        return self._rounded(margins.intrinsic(intrinsic) - margins.utilities(self._belief))

    @property
    def alethophobic(self) -> Array:
        """(terminal decisions, states): where knowing the truth would lower the utility, on average."""
        return self.cost_of_imprecision < 0

    @cached_property
    def worth(self) -> Worth | None:
        """None when no step is left."""
        steps = self.rule.steps
        return Worth(self.after(1), self.after(len(steps)), float(self.continuing[0])) if len(steps) else None

    @cached_property
    def perfect_information(self) -> float:
        return self._valuation.perfect_information(self.rule.a, self.rule.b)

    def after(self, step: int) -> float:
        """The utility of running so many steps, and then deciding."""
        a, b, steps = self.rule.a, self.rule.b, self.rule.steps
        trials = int(steps.counts[step])
        stop = self._valuation.stop_over(Window(a, b, 0, trials, np.array([trials])))[0]
        return float(self._valuation.payoffs.floors.max() + hit_chances(a, b, trials) @ stop - steps.spends[step])

    def grid(self, values: Array) -> Array:
        """Values over the states as a (hits, misses) picture, with NaN where there is no state."""
        size = self._window.counts[-1] + 1
        picture = np.full((size, size), np.nan)
        picture[self.hits, self.misses] = values
        return picture

    def rows(self) -> Iterator[tuple[int, int, str, float]]:
        """hits, misses, decision and utility, in order of hits and then misses."""
        order = np.lexsort((self.misses, self.hits))
        decisions = [self.names[index] for index in self.decision[order]]
        utilities = self._rounded(self.utility[order]).tolist()
        return zip(self.hits[order].tolist(), self.misses[order].tolist(), decisions, utilities, strict=True)

    def csv(self) -> str:
        cells = {name: '"{}"'.format(name.replace('"', '""')) for name in self.names if set(name) & set(',"\r\n')}
        lines = (f"{hits},{misses},{cells.get(name, name)},{value:.15g}\n" for hits, misses, name, value in self.rows())
        return "hits,misses,decision,utility\n" + "".join(lines)

    @property
    def _valuation(self) -> BetaValuation:
        return self.rule.valuation

    @cached_property
    def _window(self) -> Window:
        return Window(self.rule.a, self.rule.b, 0, 0, self.rule.steps.counts[: self.step[-1] + 1])

    @cached_property
    def _belief(self) -> Belief:
        return self._valuation.belief_over(self._window).at(self.step, self.hits)

    def _rounded(self, money: Array) -> Array:
        return np.where(np.abs(money) <= self._valuation.tie, 0.0, money)
