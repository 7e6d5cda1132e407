"""From trials to a verdict: update knowledge, simulate until the answer is sharp, and price."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError
from dynamo_core.event import Day, Event, PlanDay, Trials, checked_trials, in_case, no_trials, remaining_days
from dynamo_core.knowledge import prior_knowledge
from dynamo_core.knowledge.design import coded

from .assessment import Assessment, CaseResult, Spread, Status
from .coverage import Coverage
from .merit import Merit
from .outlook import Outlook, Simulator
from .payoffs import Payoffs
from .present import Present
from .pricing import Terminal, learn_rule, price_plan
from .sampling import standard_error
from .verdict import Verdict

# Standard errors to reach, as shares of the stake. The promise to users is 3e-4.
TERMINAL_ERROR = 1e-4
PLAN_ERROR = 2.6e-4
# Shares of the caps on effort: precision is promised, while a close call may stay close.
FOR_PRECISION, FOR_CLOSE_CALL = 4.0, 0.25

Progress = Callable[[str, Status | None], None]
"""Told each step in words, and given the status as soon as there is one."""


def assess(event: Event, trials: Trials | None = None, *, seed: int = 0, closed: Collection[Day] = ()) -> Assessment:
    """What the trials say of the system, and whether to continue. `closed` lists days that ended early."""
    return Simulation.run(event, trials, seed=seed, closed=closed).assessment


@dataclass(frozen=True)
class Simulation:
    """An assessment with the futures behind it, which other money can be priced on."""

    assessment: Assessment
    status: Status
    present: Present
    outlooks: dict[str, Outlook]

    @classmethod
    def run(
        cls,
        event: Event,
        trials: Trials | None = None,
        *,
        seed: int = 0,
        closed: Collection[Day] = (),
        progress: Progress = lambda step, status: None,
    ) -> Self:
        if seed < 0:
            raise DynamoError("The seed must be zero or more.")
        trials = _in_order(checked_trials(event, no_trials(event) if trials is None else trials), event)
        plans = {name: remaining_days(event, plan, trials, closed) for name, plan in event.plan_rows.items()}

        progress("Updating knowledge", None)
        knowledge, scoring = prior_knowledge(event).update(trials), Merit(event)
        present = Present.of(knowledge, scoring, seed)
        status = _status(event, trials, present)

        outlooks = {}
        for name, days in plans.items():
            if days:
                progress(f"Simulating futures of the plan '{name}'", status)
                days = [PlanDay(day.day, _in_order(day.settings, event), day.begun) for day in days]
                outlooks[name] = Outlook.begun(Simulator.piloted(knowledge, scoring, days, seed))
        verdict, outlooks = _sharpened(event, present, outlooks, lambda step: progress(step, status))
        return cls(verdict.assessment(status, seed), status, verdict.terminal.present, outlooks)

    def repriced(self, event: Event) -> Assessment:
        """The assessment under another event's costs and decisions' money, on the same futures."""
        terminal = Terminal(Payoffs.of(event), self.present)
        plans = {name: price_plan(terminal, o, learn_rule(event, o)) for name, o in self.outlooks.items()}
        return Verdict(terminal, plans).assessment(self.status, self.assessment.seed)


def _sharpened(
    event: Event, present: Present, outlooks: dict[str, Outlook], progress: Callable[[str], None]
) -> tuple[Verdict, dict[str, Outlook]]:
    """Add draws and futures until every value is precise and the margin is clear, or the caps on effort are reached."""
    terminal = Terminal(Payoffs.of(event), present)
    while _terminal_error(terminal) > TERMINAL_ERROR * event.stake and terminal.present.can_double(FOR_PRECISION):
        terminal = Terminal(terminal.payoffs, terminal.present.doubled())

    rules = {name: learn_rule(event, outlook) for name, outlook in outlooks.items()}
    outlooks, due = dict(outlooks), list(outlooks)
    while True:
        for name in due:
            progress(f"Pricing the plan '{name}' on {max(2 * len(outlooks[name].replicate), 4096):,} futures")
            outlooks[name] = outlooks[name].doubled(rules[name])
        verdict = Verdict(terminal, {name: price_plan(terminal, outlooks[name], rules[name]) for name in outlooks})
        due = [name for name in outlooks if _wants_futures(event, verdict, name, outlooks[name])]
        if verdict.close_call and terminal.present.can_double(FOR_CLOSE_CALL):
            terminal = Terminal(terminal.payoffs, terminal.present.doubled())
        elif not due:
            return verdict, outlooks


def _terminal_error(terminal: Terminal) -> float:
    return float(max(standard_error(terminal.utilities).max(), standard_error(terminal.perfect_information)))


def _wants_futures(event: Event, verdict: Verdict, plan: str, outlook: Outlook) -> bool:
    today = verdict.terminal.utilities[verdict.terminal.best]
    if max(course.error(today) for course in verdict.plans[plan].courses) > PLAN_ERROR * event.stake:
        return outlook.can_double(FOR_PRECISION)
    return verdict.close_call and plan == verdict.best_plan and outlook.can_double(FOR_CLOSE_CALL)


def _in_order(table: pd.DataFrame, event: Event) -> pd.DataFrame:
    """Rows in an order that depends only on their values, so that not even rounding depends on the order of upload."""
    keys = [*coded(event, table).values(), *(table[name].to_numpy() for name in event.outcomes if name in table)]
    return table.take(np.lexsort(keys)) if keys else table


def _status(event: Event, trials: Trials, present: Present) -> Status:
    def spread(index: int) -> Spread:
        return Spread(**{name: present.oe[name][index] for name in Spread.model_fields})

    coverage = Coverage(event, trials)
    cases = {
        case.name: CaseResult(
            oe=spread(index),
            probability_met=present.oe["met"][index],
            trials=int(in_case(event, index, trials).sum()),
            untested=list(coverage.gaps(case)),
        )
        for index, case in enumerate(event.requirements)
    }
    return Status(trials=len(trials), outcomes=present.draws.knowledge.summary(), cases=cases, oe=spread(-1))
