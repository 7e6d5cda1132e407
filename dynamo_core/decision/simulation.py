"""From trials to a verdict: simulate until the answer is sharp, and price."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from dynamo_core.event import CHOOSING, Day, Event, PlanDay, Trials

from .assessment import Assessment, Status
from .outlook import FIRST, Outlook
from .payoffs import Payoffs
from .position import Position
from .present import Present
from .pricing import Terminal, price_plan
from .sampling import REPLICATES, standard_error
from .verdict import Verdict

# Standard errors to reach, as shares of the stake. The promise to users is 3e-4.
TERMINAL_ERROR = 1e-4
PLAN_ERROR = 2.6e-4
# Shares of the caps on effort: precision is promised, while a close call may stay close.
FOR_PRECISION, FOR_CLOSE_CALL = 4.0, 0.25

Progress = Callable[[str, Status | None], None]
"""Told each step in words, and given the status as soon as there is one."""


def unwatched(_step: str, _status: Status | None) -> None:
    """The `Progress` of work that nobody is watching."""


def assess(event: Event, trials: Trials | None = None, *, seed: int = 0, closed: Collection[Day] = ()) -> Assessment:
    """What the trials say of the system, and whether to continue. `closed` lists days that ended early."""
    return Simulation.run(event, trials, seed=seed, closed=closed).assessment


@dataclass(frozen=True)
class Simulation:
    """A verdict with the futures behind it, which other money can be priced on."""

    position: Position
    verdict: Verdict
    outlooks: Mapping[str, Outlook]

    @classmethod
    def run(
        cls,
        event: Event,
        trials: Trials | None = None,
        *,
        seed: int = 0,
        closed: Collection[Day] = (),
        progress: Progress = unwatched,
    ) -> Self:
        progress("Updating knowledge", None)
        position = Position.of(event, trials, seed=seed, closed=closed)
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
            progress(f"Simulating futures of “{name}”", position.status)
            outlooks[name] = Outlook.begun(position.simulator(*plans))
        return cls(
            position, *_sharpened(position.event, position.present, outlooks, error, lambda step: progress(step, None))
        )

    @property
    def present(self) -> Present:
        return self.verdict.terminal.present

    @cached_property
    def assessment(self) -> Assessment:
        return self._written(self.position.event, self.verdict)

    def repriced(self, event: Event) -> Assessment:
        """The assessment under another event's costs and decisions' money, on the same futures."""
        return self._written(event, self.weighed(event))

    def weighed(self, event: Event) -> Verdict:
        terminal = Terminal(Payoffs.of(event), self.present)
        return Verdict.of(
            terminal, {n: price_plan(event, terminal, o, o.rule(event)) for n, o in self.outlooks.items()}
        )

    def _written(self, event: Event, verdict: Verdict) -> Assessment:
        intrinsic = None
        if any(decision.imprecision for decision in event.decisions.values()):
            decisions = {name: d.model_copy(update={"imprecision": 0.0}) for name, d in event.decisions.items()}
            intrinsic = self.weighed(event.model_copy(update={"decisions": decisions}))
        return verdict.assessment(self.position.status, self.position.seed, intrinsic)


def precise_terminal(event: Event, present: Present) -> Terminal:
    terminal = Terminal(Payoffs.of(event), present)
    while _terminal_error(terminal) > TERMINAL_ERROR * event.stake and terminal.present.can_double(FOR_PRECISION):
        terminal = Terminal(terminal.payoffs, terminal.present.doubled())
    return terminal


def _sharpened(
    event: Event, present: Present, outlooks: dict[str, Outlook], error: float, progress: Callable[[str], None]
) -> tuple[Verdict, dict[str, Outlook]]:
    """Add draws and futures until every value is precise and the margin is clear, or the caps on effort are reached."""
    terminal, rules = (
        precise_terminal(event, present),
        {name: outlook.rule(event) for name, outlook in outlooks.items()},
    )
    outlooks, due = dict(outlooks), list(outlooks)
    while True:
        for name in due:
            progress(f"Pricing “{name}” on {2 * len(outlooks[name].replicate) or FIRST * REPLICATES:,} futures")
            outlooks[name] = outlooks[name].doubled(rules[name])
        own = Verdict(terminal, {name: price_plan(event, terminal, outlooks[name], rules[name]) for name in outlooks})
        due = [name for name in outlooks if _wants_futures(error * event.stake, own, name, outlooks[name])]
        if own.close_call and terminal.present.can_double(FOR_CLOSE_CALL):
            terminal = Terminal(terminal.payoffs, terminal.present.doubled())
        elif not due:
            return Verdict.of(terminal, own.plans), outlooks


def _terminal_error(terminal: Terminal) -> float:
    return float(max(standard_error(terminal.utilities).max(), standard_error(terminal.perfect_information)))


def _wants_futures(error: float, verdict: Verdict, plan: str, outlook: Outlook) -> bool:
    today = verdict.terminal.utilities[verdict.terminal.best]
    if max(course.error(today) for course in verdict.plans[plan].courses) > error:
        return outlook.can_double(FOR_PRECISION)
    return verdict.close_call and plan == verdict.best_plan and outlook.can_double(FOR_CLOSE_CALL)
