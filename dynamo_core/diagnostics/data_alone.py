"""What a case's own trials say with no prior and no help from other cases: classical two-sided 80% intervals."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import nctdtrit, ndtri

from dynamo_core.event import Event, Requirement, Trials, censoring
from dynamo_core.event.outcomes import MissDistance, Regression, TimeToFailure
from dynamo_core.event.trials import weights_of
from dynamo_core.knowledge import Array, classical
from dynamo_core.wording import counted

from .levels import Level

NO_TRIALS = "it has no trials of its own"


class Classical(NamedTuple):
    method: str
    value: float | None
    low: float
    high: float
    counts: str


class Unavailable(NamedTuple):
    because: str


@dataclass(frozen=True)
class OwnTrials:
    """Those run in a case's conditions, on the build being judged or one pooled with it."""

    event: Event
    case: Requirement
    values: Array
    """NaN for a non-detect, or a detection that was not measured."""
    sides: Array
    undetected: Array

    @classmethod
    def of(cls, event: Event, index: int, checked: Trials) -> "OwnTrials":
        case = event.requirements[index]
        name = event.outcome_of(case)
        given = event.outcomes[name].given
        own = checked[given or name].notna().to_numpy() & (weights_of(checked) == 1)
        for factor, setting in event.conditions(case).items():
            own = own & (checked[factor] == setting).to_numpy()
        rows = checked[own]
        undetected = rows[given].to_numpy() == 0 if given else np.zeros(len(rows), dtype=bool)
        return cls(event, case, rows[name].to_numpy(dtype=float), censoring(rows, name), undetected)

    def oe(self) -> Classical | Unavailable:
        """From the count of trials that met the requirement, or from the rate where the outcome has one."""
        outcome, count = self.event.outcomes[self.event.outcome_of(self.case)], len(self.values)
        if not count:
            return self._none()
        if isinstance(outcome, MissDistance | TimeToFailure) and not self.case.two_sided:
            return self._oe_from_rate(outcome)
        met, failed = self._scored()
        if not met + failed:
            return Unavailable("no trial tells which side of the threshold it fell")
        # A trial that could have gone either way counts against the lower end, and for the upper.
        low, high = classical.clopper_pearson(met, count).low, classical.clopper_pearson(count - failed, count).high
        open_ended = count - met - failed
        counts = f"{met:,} of {count:,}" + (f", {open_ended:,} undetermined" if open_ended else "")
        return Classical("Clopper-Pearson", None if open_ended else met / count, low, high, counts)

    def reading(self) -> Classical | Unavailable:
        """The MTBF or the CEP."""
        outcome = self.event.outcomes[self.event.outcome_of(self.case)]
        assert isinstance(outcome, MissDistance | TimeToFailure)
        observed, exposure = int((self.sides == 0).sum()), float((self.values**outcome.power).sum())
        if not exposure:
            return Unavailable("its values are all zero") if len(self.values) else self._none()
        if outcome.timed:
            interval = classical.mtbf_interval(observed, exposure, timed_out=observed < len(self.values))
            counts = f"{counted(observed, 'failure')} in {exposure:,.6g}"
        else:
            interval, counts = classical.cep_interval(observed, exposure), counted(observed, "shot")
        return Classical("chi-square", outcome.reading_at(observed / exposure), *interval, counts)

    def level(self, level: Level) -> Classical | Unavailable:
        """Normal-theory tolerance limits, on the logarithms if the outcome is lognormal."""
        outcome, count = self.event.outcomes[self.event.outcome_of(self.case)], len(self.values)
        assert isinstance(outcome, Regression)
        if not count:
            return self._none()
        objections = {
            "it needs two trials": count < 2,
            "some values are censored": self.sides.any(),
            "a non-detect has no value": outcome.given is not None,
            "the errors are not normal": outcome.tails is not None,
            "its values are all equal": not np.ptp(self.values),
        }
        if because := next((words for words, holds in objections.items() if holds), None):
            return Unavailable(because)
        values = np.log(self.values) if outcome.positive else self.values
        z = float(ndtri(level.share)) * (1 if level.side == "at_most" else -1)
        factors = np.array([z, tolerance_factor(count, z, 0.1), tolerance_factor(count, z, 0.9)])
        found = values.mean() + factors * values.std(ddof=1)
        value, low, high = (np.exp(found.clip(max=700)) if outcome.positive else found).tolist()
        return Classical("noncentral t" + ", day effects aside" * bool(outcome.day_shift), value, low, high, "")

    def _none(self) -> Unavailable:
        numbers = [name for name in self.case.where if self.event.factors[name].range]
        return Unavailable(f"no trial was run at exactly this {numbers[0]}" if numbers else NO_TRIALS)

    def _scored(self) -> tuple[int, int]:
        """How many trials certainly met the requirement, and how many certainly failed it."""
        values, sides, bounds = self.values, self.sides, self.case.bounds
        if not bounds:
            return int((values == 1).sum()), int((values == 0).sum())
        low, high = bounds.get("at_least", -math.inf), bounds.get("at_most", math.inf)
        least, most = np.where(sides < 0, -math.inf, values), np.where(sides > 0, math.inf, values)
        beyond = np.where(sides > 0, least >= high, least > high) | np.where(sides < 0, most <= low, most < low)
        return int(((least >= low) & (most <= high)).sum()), int((beyond | self.undetected).sum())

    def _oe_from_rate(self, outcome: MissDistance | TimeToFailure) -> Classical | Unavailable:
        if isinstance(found := self.reading(), Unavailable):
            return found

        def oe(reading: float) -> float:
            assert self.case.threshold is not None
            hazard = outcome.reading_hazard * (self.case.threshold / reading) ** outcome.power
            return math.exp(-hazard) if self.case.at_most is None else -math.expm1(-hazard)

        low, high = sorted([oe(found.low), oe(found.high)])
        return Classical(found.method, None if found.value is None else oe(found.value), low, high, "")


def tolerance_factor(count: int, z: float, confidence: float) -> float:
    """The k for which mean + k·s is above the normal quantile μ + z·σ with this confidence."""
    return float(nctdtrit(count - 1, z * math.sqrt(count), confidence)) / math.sqrt(count)
