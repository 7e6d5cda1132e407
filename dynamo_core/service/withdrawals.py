"""Withdrawing an upload and restoring it, without letting any trial count twice."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, Trials, parse_event
from dynamo_core.event.builds import builds_in, named, tracks_builds
from dynamo_core.event.names import fold
from dynamo_core.event.scoring import valid_trials
from dynamo_core.intake import has_restarting_ids, reconcile
from dynamo_core.store import Batch, Book, BookWriter, History, State, decode_trials
from dynamo_core.wording import counted

from .builds import adopt_builds
from .snapshots import Roll, check_days, contradictions, table_of


@dataclass(frozen=True)
class Reversal:
    """What withdrawing or restoring an upload did to the trials."""

    revision: int
    added: int
    removed: int
    changed: int
    held: int
    """The upload's trials that stay as they are, because another upload speaks for them too."""
    summary: str


def reverse(book: BookWriter, number: int, withdraw: bool) -> Reversal:
    batch, history, (_, event) = batch_numbered(book, number), book.history(), book.definition()
    if batch.withdrawn == withdraw:
        raise DynamoError(f"{_name(batch)} is {'already' if withdraw else 'not'} withdrawn.")
    withdrawn = history.withdrawn ^ {number}
    before, after = history.state(history.withdrawn), history.state(withdrawn)
    if rival := _clash(event, history, withdrawn, before, after):
        raise DynamoError(_refusal(batch, *(batch_numbered(book, other) for other in rival)))
    trials = table_of(event, after)
    check_days(event, trials, history.closed)
    for position, fault in contradictions(event, trials):
        raise DynamoError(
            f"{_cannot(batch)}: trial {Roll(trials, tuple(after), ()).names[position]} would {fault}. "
            "Nothing was changed. Score or correct that trial first."
        )
    book.set_withdrawn(number, withdraw)
    said = _follow_builds(book, table_of(event, before), trials) if tracks_builds(event) else ""
    builds = [build.name for build in builds_in(event, valid_trials(trials))]
    if len(builds) > 1 and book.definition()[1].builds is None:
        raise DynamoError(
            f"{_cannot(batch)}: the trials would be of several builds ({named(builds)}). Nothing was changed. "
            "First say which is being judged, on the Upload page or with `dynamo builds`."
        )
    found = _reversal(book.revision, batch, history, before, after)
    return replace(found, summary=found.summary + said)


def _follow_builds(book: BookWriter, before: Trials, after: Trials) -> str:
    """The choice of build that came with an upload leaves with its last trial, and returns with it."""
    event, choices = book.definition()[1], [parse_event(text).builds for text in book.versions()]
    was, now = ({fold(build.name) for build in builds_in(event, valid_trials(trials))} for trials in (before, after))
    first = choices.index(event.builds)
    if event.builds and fold(event.builds.current) in was - now:
        fitting = [one for one in choices[:first] if (fold(one.current) in now if one else len(now) < 2)]
    else:
        fitting = [one for one in choices[first:] if one and fold(one.current) in now - was]
    if not fitting or fitting[-1] == event.builds:
        return ""
    return f" {adopt_builds(book, fitting[-1])}."


def batch_numbered(book: Book, number: int) -> Batch:
    batches = book.batches()
    if not 1 <= number <= len(batches):
        raise DynamoError(
            f"The event '{book.event_id}' has no upload {number}. It has {counted(len(batches), 'upload')}."
        )
    return batches[number - 1]


def _name(batch: Batch) -> str:
    return f"Upload {batch.number} ({batch.file_name})"


def _cannot(batch: Batch) -> str:
    return f"{_name(batch)} cannot be {'restored' if batch.withdrawn else 'withdrawn'}"


def _clash(
    event: Event, history: History, withdrawn: frozenset[int], before: State, after: State
) -> tuple[int, int] | None:
    """Two uploads that may hold the same trial in `after`, the earlier first.

    Trials that come back are safe beside strangers only if, uploaded now, they would all be new with nothing to ask:
    both as their files gave them, and as they have been corrected.
    """
    restarting, uploads = has_restarting_ids(event, table_of(event, before)), history.of_uploads
    as_uploaded = uploads.state(withdrawn)
    versions = [as_uploaded, after] if history.corrected else [as_uploaded]

    def overlap(group: State, others: State) -> bool:
        for state in versions:
            known, incoming = (decode_trials(event, (state[key].cells for key in side)) for side in (others, group))
            outcome = reconcile(event, known, incoming, {}, restarting=restarting)
            if not outcome.ready or len(outcome.new) < len(group):
                return True
        return bool(history.rivals(group, others))

    def suspect(among: State, rest: State) -> int:
        batches: dict[int, State] = defaultdict(dict)
        for key, trial in among.items():
            batches[trial.batch][key] = trial
        return next((n for n in sorted(batches, reverse=True) if overlap(rest, batches[n])), max(batches))

    for group, others in uploads.strangers(uploads.state(history.withdrawn), as_uploaded):
        if overlap(group, others):
            first, second = sorted((suspect(group, others), suspect(others, group)))
            return first, second
    return None


def _refusal(batch: Batch, earlier: Batch, later: Batch) -> str:
    blocking = earlier if later == batch else later
    return (
        f"{_cannot(batch)}: trials could then be counted "
        f"twice, once from {_name(earlier).replace('U', 'u', 1)} and once from {_name(later).replace('U', 'u', 1)}. "
        f"Nothing was changed. Withdraw upload {blocking.number} first, or upload the file that is right, "
        "and say how it relates to the stored trials."
    )


def _reversal(revision: int, batch: Batch, history: History, before: State, after: State) -> Reversal:
    added, removed = after.keys() - before.keys(), before.keys() - after.keys()
    both = before.keys() & after.keys()
    rescored = {key for key in both if before[key].score.status != after[key].score.status}
    changed = rescored | {key for key in both if before[key].cells != after[key].cells}
    held = len((both - changed) & history.asserted[batch.number].keys())
    effects = {
        "brought back": len(added),
        "taken out": len(removed),
        "changed": len(changed - rescored),
        **Counter(f"now {after[key].score.status}" for key in sorted(rescored)),
        "left in place by another upload": held,
    }
    told = ", ".join(f"{counted(number, 'trial')} {effect}" for effect, number in effects.items() if number)
    summary = f"{_name(batch)} is {'restored' if batch.withdrawn else 'withdrawn'}: {told or 'no trial is affected'}."
    if by_hand := len(removed & history.overruled(before).keys()):
        summary += (
            f" Scores and corrections made by hand leave with their {counted(by_hand, 'trial')}: "
            "restoring the upload, or uploading those trials again, brings them back."
        )
    return Reversal(revision, len(added), len(removed), len(changed), held, summary)
