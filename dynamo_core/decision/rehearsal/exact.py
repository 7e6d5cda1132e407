"""The rehearsal of a hit/miss event. Nothing is simulated: every rule is carried through the whole lattice."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, betaincinv

from dynamo_core.decision.assessment import Estimate
from dynamo_core.decision.charts import Chart, Steps
from dynamo_core.decision.charts.beta import BetaValuation
from dynamo_core.decision.charts.walk import Ends, GoesOn, fixed_ends, walked_ends
from dynamo_core.decision.charts.window import Window, roll_back
from dynamo_core.decision.lookahead.courses import Weighted
from dynamo_core.event.plan import MAX_PLAN_DAYS
from dynamo_core.knowledge import Array

from .demonstration import WALD_BOUND, HitHypotheses, wald_label
from .results import OE_BINS, SURE, RuleResult, Tally, labels

EVERY_LENGTH, LENGTH_RATIO = 200, 1.03  # past so many steps, fixed lengths are first tried at this spacing
IMPOSSIBLE = 1e-12


@dataclass(frozen=True)
class ExactStage:
    chart: Chart

    def results(self) -> dict[str, RuleResult]:
        length, rule = self._best_length(), self.chart.rule
        ends = {
            "sequential": self._walked(lambda window, first: rule.continues(_steps(window, first), window.hits)),
            "one_day_look_ahead": self._walked(self._next_step_pays),
            "sure_95": self._walked(self._unsure),
            "best_fixed_length": self._fixed(length),
            "whole_plan": self._fixed(len(self._steps)),
            "decide_now": self._fixed(0),
        }
        named = labels(self._valuation.event, length)
        *tested, now = ((name, self._result(named[name], own)) for name, own in ends.items())
        return dict([*tested, *self._classical().items(), now])

    @cached_property
    def chance_good(self) -> float:
        return float(np.clip(1 - self._valuation.chances_wrong(*self._start)[self._boldest], 0, 1))

    @property
    def true_oe(self) -> list[float]:
        """The mean of p in each of its equally likely bins."""
        a, b = self._start
        return list((OE_BINS * a / (a + b) * np.diff(betainc(a + 1, b, self._bins))).clip(0, 1).tolist())

    def _classical(self) -> dict[str, RuleResult]:
        event, counts = self._valuation.event, self._steps.counts
        hypotheses, safest = HitHypotheses.of(event), self.chart.names.index(event.safest)
        plan = hypotheses.fixed_size(counts[1:])
        wald = self._walked(lambda w, _: np.abs(hypotheses.evidence(w.hits, w.counts[:, None] - w.hits)) < WALD_BOUND)
        fixed = self._fixed(plan.step)
        wald_passes = hypotheses.evidence(wald.hits, counts[wald.step] - wald.hits) > 0
        fixed_passes = counts[plan.step] - fixed.hits <= plan.limit
        return {
            "wald_sprt": self._result(wald_label(hypotheses.words), wald, np.where(wald_passes, self._boldest, safest)),
            "fixed_size": self._result(plan.label, fixed, np.where(fixed_passes, self._boldest, safest)),
        }

    def _next_step_pays(self, window: Window, first: int) -> Array:
        stop = self._valuation.stop_over(window)
        going = np.zeros(stop.shape, dtype=bool)
        for row, trials in enumerate(np.diff(window.counts).tolist()):
            later = roll_back(stop[row + 1], window.last_row[0], window.totals[row, 0], trials)
            going[row, :-trials] = later - stop[row, :-trials] - self._steps.costs[first + row] > self._valuation.tie
        return going

    def _unsure(self, window: Window, _first: int) -> Array:
        wrong = window.expected(self._valuation.chances_wrong(*window.last_row))
        best = self._valuation.best(self._valuation.belief_over(window))
        return np.asarray(1 - np.take_along_axis(wrong, best[None], axis=0)[0] < SURE)

    def _best_length(self) -> int:
        last = len(self._steps)
        spaced = EVERY_LENGTH * LENGTH_RATIO ** np.arange(np.log(last / EVERY_LENGTH) / np.log(LENGTH_RATIO))
        tried = np.unique([*range(min(last, EVERY_LENGTH)), *spaced.astype(int), last]).tolist()
        at = int(np.argmax([self.chart.after(step) for step in tried]))
        return max(range(tried[max(at - 1, 0)], tried[min(at + 1, len(tried) - 1)] + 1), key=self.chart.after)

    def _result(self, label: str, ends: Ends, decisions: Array | None = None) -> RuleResult:
        """Unless they are given, the decisions are the best at each end."""
        valuation, steps, chance = self._valuation, self._steps, ends.chance
        a, b = self._start[0] + ends.hits, self._start[1] + (steps.counts[ends.step] - ends.hits)
        belief, spends = valuation.belief(a, b), steps.spends[ends.step]
        decisions = valuation.best(belief) if decisions is None else decisions
        utilities = valuation.payoffs.utilities(belief)[decisions, np.arange(len(chance))]
        accepted, good = decisions == self._boldest, self.chance_good
        bad = valuation.chances_wrong(a, b)[self._boldest].clip(0, 1)
        stops_after = np.bincount(ends.step, chance, len(steps) + 1)[: MAX_PLAN_DAYS + 1]
        return RuleResult(
            label=label,
            loss=Estimate(value=chance @ (self.chart.perfect_information - utilities + spends), se=0),
            days=Tally(**dict(Weighted(ends.step, chance).range()), most=ends.step.max()),
            spend=Tally(**dict(Weighted(spends, chance).range()), most=spends.max()),
            stops_after=stops_after.tolist(),
            spend_after=(steps.spends[: len(stops_after)] * (stops_after > 0)).tolist(),
            decisions={
                name: chance @ (decisions == self.chart.names.index(name)) for name in valuation.event.decisions
            },
            accepts_bad=min(chance @ (bad * accepted) / (1 - good), 1) if 1 - good > IMPOSSIBLE else None,
            rejects_good=min(chance @ ((1 - bad) * ~accepted) / good, 1) if good > IMPOSSIBLE else None,
            accept_curve=self._by_true_oe(a[accepted], b[accepted], chance[accepted]),
        )

    def _by_true_oe(self, a: Array, b: Array, chance: Array) -> list[float]:
        """The chance of ending in one of these states, given that p is in each bin."""
        mean, edges = a / (a + b), self._bins[:, None]
        near = (np.square(edges - mean) < 100 * mean * (1 - mean) / (a + b)) | (np.minimum(a, b) < 100)
        below = betainc(a, b, edges, out=(edges > mean).astype(float), where=near)
        return list((OE_BINS * np.diff(below @ chance)).clip(0, 1).tolist())

    def _walked(self, goes_on: GoesOn) -> Ends:
        return walked_ends(*self._start, self._steps, goes_on)

    def _fixed(self, step: int) -> Ends:
        return fixed_ends(*self._start, self._steps, step)

    @cached_property
    def _bins(self) -> Array:
        return np.asarray(betaincinv(*self._start, np.linspace(0, 1, OE_BINS + 1)))

    @property
    def _start(self) -> tuple[float, float]:
        return self.chart.rule.a, self.chart.rule.b

    @property
    def _steps(self) -> Steps:
        return self.chart.rule.steps

    @property
    def _valuation(self) -> BetaValuation:
        return self.chart.rule.valuation

    @property
    def _boldest(self) -> int:
        return self.chart.names.index(self._valuation.event.boldest)


def _steps(window: Window, first: int) -> Array:
    return first + np.arange(len(window.counts))[:, None]
