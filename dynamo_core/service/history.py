"""Who changed an event, when and why, and what the advice was afterwards."""

from dynamo_core.decision import Assessment
from dynamo_core.event import Event
from dynamo_core.figures.record import Change
from dynamo_core.figures.setup.definition import event_changes

from .chronicle import describe_entries
from .ledger import TODAY, Entry, Kind, Ledger


def changes_of(ledger: Ledger, event_id: str, most: int | None = None) -> list[Change]:
    """Newest first. Nothing is assessed for this: a revision has its advice only if someone was shown it."""
    with ledger.store.reading(event_id) as book:
        name, entries = book.event_id, book.entries()[::-1][:most]
    texts = describe_entries(ledger, event_id)

    def definition(revision: int) -> Event:
        with ledger.store.reading(name, revision) as book:
            return book.definition()[1]

    def details(entry: Entry) -> list[str]:
        revised = entry.kind is Kind.DEFINITION and entry.revision > 1
        return event_changes(definition(entry.revision - 1), definition(entry.revision)) if revised else []

    def shown(revision: int) -> Assessment | None:
        found = (ledger.find_assessment(name, key) for key in ledger.store.find_briefing(name, revision, TODAY))
        return next((Assessment.model_validate_json(stored.text) for stored in found if stored), None)

    return [
        Change(e.revision, e.time, e.author, texts[e.revision], details(e), e.reason, shown(e.revision))
        for e in entries
    ]
