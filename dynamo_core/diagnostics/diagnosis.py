"""Every check of every outcome."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dynamo_core.decision.today.coverage import Coverage
from dynamo_core.event import TRIAL, Event, Trials, checked_trials, in_case
from dynamo_core.knowledge import Knowledge, prior_knowledge

from .conflict import Conflict, Kind
from .confounding import confounding
from .effects import Effect, Learned, effects, learned
from .fit import Fit, has, judged, quick
from .foresight import Forecast, forecasts, poor_coverage
from .outliers import Outliers, outliers
from .patterns import LEAST_FREEDOM, Residuals, day_shifts, missing_term, unequal_scatter
from .prior import prior_conflict
from .shape import shape


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Of one outcome. What only the model page shows is computed when it is first asked for."""

    fit: Fit
    trials: Trials
    """All of the event's."""
    prior: Knowledge
    posterior: Knowledge
    forecasts: list[Forecast]
    findings: list[Conflict]
    checked: bool
    """Whether there are trials enough to look for patterns in them."""

    @property
    def conflicts(self) -> list[Conflict]:
        """The findings that the model does not already allow for."""
        allowed = {Kind.CONFOUNDED_WITH_DAY} if has(self.fit.outcome, "day_shift") else set()
        return [finding for finding in self.findings if finding.kind not in allowed]

    @cached_property
    def effects(self) -> list[Effect]:
        return effects(self.fit.design, self.posterior, np.random.default_rng(0))

    @cached_property
    def learned(self) -> list[Learned]:
        return learned(self.fit.design, self.prior, self.posterior, np.random.default_rng(0))

    @cached_property
    def outliers(self) -> Outliers:
        return outliers(self.fit, self.trials, self.prior)

    @cached_property
    def untested(self) -> dict[str, list[str]]:
        """Each gap in the tested conditions, with the cases that it touches."""
        event, trials, found = self.fit.event, self.trials, dict[str, list[str]]()
        coverage = Coverage(event, self.fit.name, trials)
        for index, case in enumerate(event.requirements):
            if event.outcome_of(case) == self.fit.name:
                unseen = [] if in_case(event, index, trials).any() else ["no trials yet"]
                for gap in (*unseen, *coverage.gaps(case)):
                    found.setdefault(gap, []).append(case.name)
        return found


def diagnose(event: Event, trials: Trials, progress: Callable[[str], None] = lambda _: None) -> dict[str, Diagnosis]:
    (trials, rng), prior = _shuffled(event, trials), prior_knowledge(event)
    progress("Checking each day against the evening before")
    posterior, days, found = prior.update(trials), forecasts(event, trials, prior, rng), {}
    judge = quick(prior, posterior, trials)
    for name in event.outcomes:
        progress("Checking the model against the trials")
        fit = Fit.of(event, name, judged(trials, name), judge, rng)
        residuals = Residuals(fit)
        checked = len(fit.trials) > 0 and residuals.freedom >= LEAST_FREEDOM
        findings = list(_patterns(residuals)) if checked else []
        if len(fit.trials):
            findings += prior_conflict(fit, prior, rng)
        if not fit.outcome.hit_miss:
            findings += poor_coverage(days[name])
        found[name] = Diagnosis(fit, trials, prior, posterior, days[name], findings, checked)
    return found


def _patterns(residuals: Residuals) -> Iterator[Conflict]:
    for check in (shape, day_shifts, confounding, missing_term, unequal_scatter):
        yield from check(residuals)


def _shuffled(event: Event, table: Trials) -> tuple[Trials, np.random.Generator]:
    """In an order that is random, and yet the same however the trials were uploaded.

    The trials give the seed. With one seed for all, an unlucky random rank would recur in every event of that size.
    """
    trials = checked_trials(event, table)
    hashes = pd.util.hash_pandas_object(trials, index=False).to_numpy()
    trials[TRIAL] = table[TRIAL].array if TRIAL in table else None
    rng = np.random.default_rng(int(hashes.sum()))
    return trials.take(rng.permutation(np.argsort(hashes, kind="stable"))), rng
