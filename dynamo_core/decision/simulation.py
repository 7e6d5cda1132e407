"""From trials to a verdict: simulate until the answer is sharp, and price."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from dynamo_core.errors import DynamoError
from dynamo_core.event import CHOOSING, Day, Event, PlanDay, Trials

from .assessment import Assessment, Status
from .lookahead.courses import Course
from .lookahead.exact import ExactOutlook
from .lookahead.outlook import Outlook
from .lookahead.pricing import Terminal, price_plan
from .position import MOST_SIMULATED, Position
from .sampling import PRECISION, REPLICATES, standard_error
from .today.payoffs import Payoffs
from .today.present import Present
from .today.unknown import OneUnknown
from .verdict import Verdict

# Standard errors to reach at the usual `PRECISION`, as shares of the stake.
TERMINAL_ERROR = 1e-4
PLAN_ERROR = 2.9e-4
SAMPLED_SLACK = 6.7  # times these, where the model is not conjugate and the promise is 2e-3
# Shares of the caps on effort: precision is promised, while a close call may stay close.
FOR_PRECISION, FOR_CLOSE_CALL = 4.0, 0.25

AnyOutlook: TypeAlias = Outlook | ExactOutlook
"""Either can be `priced` for other money, and gives a `preview` of its rule."""

Progress = Callable[[str, Status | None], None]
"""Told each step in words, and given the status as soon as there is one."""


def unwatched(_step: str, _status: Status | None) -> None:
    """The `Progress` of work that nobody is watching."""


def assess(
    event: Event,
    trials: Trials | None = None,
    *,
    seed: int = 0,
    closed: Collection[Day] = (),
    precision: float = PRECISION,
) -> Assessment:
    """What the trials say of the system, and whether to continue. `closed` lists days that ended early."""
    return Simulation.run(event, trials, seed=seed, closed=closed, precision=precision).assessment


@dataclass(frozen=True)
class Simulation:
    """A verdict with the futures behind it, which other money can be priced on."""

    position: Position
    verdict: Verdict
    outlooks: Mapping[str, AnyOutlook]

    @classmethod
    def run(
        cls,
        event: Event,
        trials: Trials | None = None,
        *,
        seed: int = 0,
        closed: Collection[Day] = (),
        precision: float = PRECISION,
        progress: Progress = unwatched,
    ) -> Self:
        progress("Updating knowledge", None)
        position = Position.of(event, trials, seed=seed, closed=closed, precision=precision)
        options = {name: [days] for name, days in position.plans.items()}
        if len(options) > 1:
            options[CHOOSING] = list(position.plans.values())
        return cls.over(position, options, progress)

    @classmethod
    def over(
        cls,
        position: Position,
        options: Mapping[str, Sequence[Sequence[PlanDay]]],
        progress: Progress = unwatched,
        error: float = PLAN_ERROR,
    ) -> Self:
        """Each option is one plan's days, or several plans' to choose among each evening."""
        outlooks = {}
        for name, plans in options.items():
            progress(f"Looking ahead with “{name}”", position.status)
            outlooks[name] = outlook_of(position, *plans)
        return cls(
            position, *_sharpened(position.event, position.present, outlooks, error, lambda step: progress(step, None))
        )

    @property
    def present(self) -> Present:
        return self.verdict.terminal.present

    @cached_property
    def assessment(self) -> Assessment:
        return self._written(self.position.event, self.verdict)

    def nimble(self, progress: Callable[[str], None]) -> Self:
        """Quick enough for sliders: simulated futures stand in for any chart that takes seconds to solve again."""
        position, slow = self.position, [n for n, o in self.outlooks.items() if isinstance(o, ExactOutlook) and o.slow]
        if not (slow := [name for name in slow if len(position.plans[name]) <= MOST_SIMULATED]):
            return self
        outlooks = {**self.outlooks, **{name: Outlook.begun(position.simulator(position.plans[name])) for name in slow}}
        return type(self)(position, *_sharpened(position.event, self.present, outlooks, PLAN_ERROR, progress))

    def thinned(self) -> Self:
        """With few enough futures to be priced hundreds of times, in a search for where the advice flips."""
        return replace(
            self, outlooks={n: o.thinned() if isinstance(o, Outlook) else o for n, o in self.outlooks.items()}
        )

    def repriced(self, event: Event) -> Assessment:
        """The assessment under another event's costs and decisions' money, on the same futures."""
        return self._written(event, self.weighed(event))

    def weighed(self, event: Event) -> Verdict:
        terminal = Terminal(Payoffs.of(event), self.present)
        return Verdict.of(terminal, {name: outlook.priced(event, terminal) for name, outlook in self.outlooks.items()})

    def _written(self, event: Event, verdict: Verdict) -> Assessment:
        intrinsic = None
        if any(decision.imprecision for decision in event.decisions.values()):
            decisions = {name: d.model_copy(update={"imprecision": 0.0}) for name, d in event.decisions.items()}
            intrinsic = self.weighed(event.model_copy(update={"decisions": decisions}))
        return verdict.assessment(self.position.status, self.position.seed, intrinsic)


def outlook_of(position: Position, *plans: Sequence[PlanDay]) -> AnyOutlook:
    """Exact for one plan and one unknown, within the solvers' limits. Otherwise simulated."""
    if len(plans) == 1 and isinstance(position.knowledge, OneUnknown):
        try:
            return ExactOutlook.of(position.event, position.knowledge, plans[0], position.seed)
        except DynamoError:
            if len(plans[0]) > MOST_SIMULATED:
                raise
    return Outlook.begun(position.simulator(*plans), position.present.precision)


def slack(present: Present) -> float:
    return max(present.precision / PRECISION, 1.0 if present.draws.knowledge.conjugate else SAMPLED_SLACK)


def precise_terminal(event: Event, present: Present) -> Terminal:
    terminal = Terminal(Payoffs.of(event), present)
    error = TERMINAL_ERROR * event.money_scale * slack(present)
    while _terminal_error(terminal) > error and terminal.present.can_double(FOR_PRECISION):
        terminal = Terminal(terminal.payoffs, terminal.present.doubled())
    return terminal


def _sharpened(
    event: Event, present: Present, outlooks: dict[str, AnyOutlook], error: float, progress: Callable[[str], None]
) -> tuple[Verdict, dict[str, AnyOutlook]]:
    """Add draws and futures until every value is precise and the margin is clear, or the caps on effort are reached."""
    terminal, error = precise_terminal(event, present), error * slack(present)
    simulated = {name: outlook for name, outlook in outlooks.items() if isinstance(outlook, Outlook)}
    rules, due = {name: outlook.rule(event) for name, outlook in simulated.items()}, list(simulated)
    while True:
        for name in due:
            futures = 2 * len(simulated[name].replicate) or simulated[name].first * REPLICATES
            progress(f"Pricing “{name}” on {futures:,} futures")
            simulated[name] = simulated[name].doubled(rules[name])
        plans = {
            name: price_plan(event, terminal, simulated[name], rules[name])
            if name in rules
            else o.priced(event, terminal)
            for name, o in outlooks.items()
        }
        own = Verdict(terminal, plans)
        due = [name for name in simulated if _wants_futures(error * event.money_scale, own, name, simulated[name])]
        if own.close_call and _wants_draws(terminal):
            terminal = Terminal(terminal.payoffs, terminal.present.doubled())
        elif not due:
            return Verdict.of(terminal, plans), {**outlooks, **simulated}


def _terminal_error(terminal: Terminal) -> float:
    """Of what more draws of the truth would sharpen. Constructed merit has had draws of its own."""
    belief = terminal.present.belief
    utilities = terminal.payoffs.utilities(belief._replace(merit=terminal.payoffs.underlying(belief.merit)))
    return float(max(standard_error(utilities).max(), standard_error(terminal.perfect_information)))


def _wants_draws(terminal: Terminal) -> bool:
    """For a close call. Drawing from a posterior that is itself a sample cannot make it sharper than that sample."""
    floor = terminal.sample_error(terminal.payoffs.slopes)
    return terminal.present.can_double(FOR_CLOSE_CALL) and _terminal_error(terminal) >= floor / 2


def within_reach(error: float, lasting: float) -> float:
    """Where no number of futures could bring the error near its target, they need only match what lasts."""
    return error if lasting < 0.85 * error else float(np.sqrt(2) * lasting)


def _wants_futures(error: float, verdict: Verdict, plan: str, outlook: Outlook) -> bool:
    today = verdict.terminal.utilities[verdict.terminal.best]
    if any(course.error(today) > within_reach(error, course.lasting_error) for course in verdict.plans[plan].courses):
        return outlook.can_double(FOR_PRECISION)
    course = verdict.plans[plan].sequential
    assert isinstance(course, Course)
    reducible = outlook.simulator.knowledge.conjugate or course.margin_error > np.sqrt(2) * course.lasting_margin_error
    return verdict.close_call and plan == verdict.best_plan and reducible and outlook.can_double(FOR_CLOSE_CALL)
