"""The classical tests that a rehearsal compares: Wald's sequential test, and a demonstration of fixed size.

Both follow the conventions of reliability demonstration. A *bad* system only just meets the strictest requirement. A
*good* one is better by a discrimination ratio of 2: half the misses, half the failure rate, or half the mean squared
distance. The risks of passing the one and of failing the other are each 20%, that is 80% confidence and 80% power.
Neither test uses the prior, past trials or money. A pass takes the boldest decision, and a fail the safest.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import bdtr, gammainc, gammaincinv

from dynamo_core.decision.charts.gamma import GammaValuation
from dynamo_core.event import Event
from dynamo_core.knowledge import Array

DISCRIMINATION = 2.0
RISK = 0.2
WALD_BOUND = float(np.log((1 - RISK) / RISK))
"""Stop when the log likelihood ratio is this far from zero. At the horizon, pass if it is above zero."""


class FixedSize(NamedTuple):
    step: int
    """The first step at which both risks are held, or else the last."""
    limit: float
    """On misses, failures or exposure."""
    label: str


@dataclass(frozen=True)
class HitHypotheses:
    bad: float
    good: float

    @classmethod
    def of(cls, event: Event) -> Self:
        bad = max(case.probability for case in event.requirements)
        return cls(bad, 1 - (1 - bad) / DISCRIMINATION)

    @property
    def words(self) -> str:
        return f"{100 * self.bad:.6g}% against {100 * self.good:.6g}%"

    def evidence(self, hits: Array, misses: Array) -> Array:
        """The log likelihood ratio of good to bad."""
        # A good system has half the misses. Computing that ratio would round it to zero for a requirement near 1.
        return np.asarray(hits * np.log(self.good / self.bad) - misses * np.log(DISCRIMINATION))

    def fixed_size(self, counts: Array, words: str = "", flaws: str = "misses") -> FixedSize:
        """Pass with at most `limit` misses. `counts` is the trials after 1, 2… steps."""
        low, high = np.zeros_like(counts), counts
        while (low < high).any():
            middle = (low + high + 1) // 2
            held = bdtr(middle, counts, 1 - self.bad) <= RISK
            low, high = np.where(held, middle, low), np.where(held, high, middle - 1)
        risks = np.array([bdtr(low, counts, 1 - self.bad), 1 - bdtr(low, counts, 1 - self.good)])
        at = _first_held(risks)
        label = _fixed_label(f"{counts[at]:,}, {flaws} at most {low[at]:,}", words or self.words, risks[:, at])
        return FixedSize(at + 1, low[at], label)


@dataclass(frozen=True)
class RateHypotheses:
    bad: float
    good: float
    words: str
    run_length: float | None

    @classmethod
    def of(cls, event: Event) -> Self | None:
        """None where some cases want long trials and others short ones."""
        valuation, lasting = GammaValuation(event), {case.at_most is None for case in event.requirements}
        if len(lasting) > 1:
            return None
        rates, outcome = valuation.required_rates, valuation.outcome
        bad = float(rates.min() if True in lasting else rates.max())
        good = bad / DISCRIMINATION if True in lasting else bad * DISCRIMINATION
        words = f"{outcome.reading_label} {outcome.reading_at(bad):.4g} against {outcome.reading_at(good):.4g}"
        return cls(bad, good, words, event.limits.run_length)

    def evidence(self, failures: Array, exposure: Array) -> Array:
        return np.asarray(failures * np.log(self.good / self.bad) - exposure * (self.good - self.bad))

    def fixed_size(self, counts: Array) -> FixedSize:
        """Runs that are cut off are scored as lasting or failing. Complete ones get the chi-square test."""
        if self.run_length:
            lasts = np.exp(-self.run_length * np.array([self.bad, self.good]))
            if self._lasting:
                return HitHypotheses(*lasts).fixed_size(counts, self.words, "failures")
            return HitHypotheses(*(1 - lasts)).fixed_size(counts, self.words, "survivors")
        limits = gammaincinv(counts, 1 - RISK if self._lasting else RISK) / self.bad
        below = gammainc(counts, self.good * limits)
        risks = np.array([np.full(len(counts), RISK), below if self._lasting else 1 - below])
        at = _first_held(risks)
        return FixedSize(at + 1, limits[at], _fixed_label(f"{counts[at]:,}", self.words, risks[:, at]))

    def passes(self, limit: float, trials: int, failures: Array, exposure: Array) -> Array:
        if self.run_length:
            return np.asarray((failures if self._lasting else trials - failures) <= limit)
        return np.asarray(exposure >= limit if self._lasting else exposure <= limit)

    @property
    def _lasting(self) -> bool:
        return self.good < self.bad


def wald_label(words: str) -> str:
    return f"Wald's test ({words}; nominal risks {RISK:.0%})"


def _first_held(risks: Array) -> int:
    held = (risks <= RISK).all(axis=0)
    return int(held.argmax()) if held.any() else risks.shape[1] - 1


def _fixed_label(size: str, words: str, risks: Array) -> str:
    return f"Fixed size {size} ({words}; risks {risks[0]:.0%} and {risks[1]:.0%})"
