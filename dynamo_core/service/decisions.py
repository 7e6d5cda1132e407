"""Recording the director's decision, which closes the event, and reopening it."""

from dynamo_core.decision import Assessment
from dynamo_core.errors import DynamoError
from dynamo_core.event.names import hint
from dynamo_core.figures.record import Ruling
from dynamo_core.figures.words import doing

from .ledger import Decision, Ledger, Snapshot, StaleError
from .workspace import Workspace


def ruling_of(decision: Decision) -> Ruling:
    entry, assessment = decision.entry, Assessment.model_validate_json(decision.assessment)
    return Ruling(decision.choice, entry.author, entry.time, entry.reason, entry.revision - 1, assessment)


def decide(workspace: Workspace, seen: Snapshot, choice: str, reason: str, author: str) -> Ruling:
    """Record a decision against the assessment of `seen`, which must still be the event's present state."""
    if choice not in seen.event.decisions:
        raise DynamoError(f"The event has no decision '{choice}'. {hint(choice, seen.event.decisions)}")
    assessment = workspace.assessment(seen).wait()
    if choice != assessment.recommendation and not reason.strip():
        raise DynamoError(
            f"The advice favours {doing(assessment.recommendation)}, so {doing(choice)} needs a reason. "
            "Nothing was recorded."
        )
    with workspace.ledger.store.writing(seen.address, author, reason.strip()) as book:
        if book.revision != seen.revision and not book.decided:
            raise StaleError(
                "The event has changed since you saw this advice. Nothing was recorded. Check it, then decide again."
            )
        book.decide(choice, assessment.model_dump_json())
        return ruling_of(book.decisions()[-1])


def reopen(ledger: Ledger, event_id: str, reason: str, author: str) -> None:
    """The decision stays in the history."""
    with ledger.store.writing(event_id, author, reason.strip()) as book:
        if not book.decided:
            raise DynamoError(f"The event '{event_id}' is open already.")
        if not reason.strip():
            raise DynamoError("Reopening an event needs a reason. Nothing was changed.")
        book.reopen()
