"""An event's record in plain words: the director's decision, and the changes that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from dynamo_core.decision import Assessment
from dynamo_core.event import CONTINUE, Event

from .chart import Table
from .formats import capitalised, counted, moment, money, percent
from .words import doing


@dataclass(frozen=True)
class Ruling:
    """A recorded decision, with the assessment of `revision` that it was taken on."""

    choice: str
    author: str
    time: datetime
    reason: str
    revision: int
    assessment: Assessment

    @property
    def headline(self) -> str:
        return f"Decided: {self.choice}"

    @property
    def signed(self) -> str:
        return f"Recorded by {self.author} on {moment(self.time)}, after {counted(self.assessment.trials, 'trial')}."


@dataclass(frozen=True)
class Change:
    """One entry of the ledger, and the assessment that was shown after it, if any was."""

    revision: int
    time: datetime
    author: str
    text: str
    details: Sequence[str]
    reason: str
    assessment: Assessment | None

    @property
    def outcome(self) -> str:
        if (found := self.assessment) is None:
            return ""
        advice = capitalised(found.recommendation) + ("" if found.continue_priced else " (if you stop)")
        return f"{advice}; OE {percent(found.oe.mean, 1)}, {counted(found.trials, 'trial')}"


def history_table(changes: Sequence[Change]) -> Table:
    rows = [
        [str(c.revision), moment(c.time), c.author, "\n".join([c.text, *c.details]), c.reason, c.outcome]
        for c in changes
    ]
    return Table(["Revision", "When", "Who", "What", "Reason", "Advice afterwards"], rows)


def against_advice(event: Event, assessment: Assessment, choice: str) -> str:
    """How a choice compares with the advice."""
    advised = assessment.recommendation
    if choice == advised:
        return "It follows the advice."
    best = assessment.plans[assessment.best_plan or ""].sequential.value if advised == CONTINUE else None
    forgone = (assessment.decisions[advised] if best is None else best) - assessment.decisions[choice]
    return f"It departs from the advice. {capitalised(doing(advised))} is worth {money(forgone, event.currency)} more."
