"""Scoring trials and correcting their values. Each act is one entry in the ledger, with its reason."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, TRIAL, Event, Trials, censoring_column, day_label
from dynamo_core.event.names import nearest
from dynamo_core.event.scoring import STATUSES, Score, valid_trials
from dynamo_core.event.stages import stage_columns
from dynamo_core.intake import Answers, IntakeError, Problem, has_restarting_ids
from dynamo_core.intake.builds import choose_builds
from dynamo_core.intake.corrections import correctable, read_correction
from dynamo_core.intake.findings import NO_ANSWERS
from dynamo_core.intake.reading import why_days
from dynamo_core.intake.statuses import status_meant
from dynamo_core.store import BookWriter, Correction, State, decode_cells, encode_cells

from .builds import adopt_builds
from .chronicle import correction_words, scoring_words
from .ledger import Ledger
from .snapshots import NUMBERED, Snapshot, StaleError, check_days, contradictions, read_snapshot, table_of

LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Amendment:
    """What a score or a correction did."""

    revision: int
    summary: str
    notes: tuple[Problem, ...] = ()


def keys_named(now: Snapshot, names: Sequence[str]) -> list[int]:
    """The ledger's keys for trials named by their ids, or as in `no.14`."""
    holders: dict[str, list[int]] = {}
    for name, key in zip(now.roll.trials[TRIAL].fillna("").tolist(), now.roll.keys, strict=True):
        holders.setdefault(name, []).append(key)
    holders.pop("", None)
    named = {f"{NUMBERED}{key}": [key] for key in now.roll.keys} | holders
    for name in names:
        if name not in named:
            close = nearest(name, holders)
            offer = f" Did you mean '{close}'?" if close else ""
            raise DynamoError(f"The event has no trial '{name}'.{offer} `dynamo trials {now.id}` lists their names.")
        if len(named[name]) > 1:
            numbers = ", ".join(f"{NUMBERED}{key}" for key in named[name][:20])
            raise DynamoError(f"Several trials have the id '{name}'. Name one by its number: {numbers}.")
    return [named[name][0] for name in names]


def score_trials(
    ledger: Ledger,
    seen: Snapshot,
    keys: Sequence[int],
    status: str,
    author: str,
    reason: str,
    answers: Answers = NO_ANSWERS,
) -> Amendment:
    """Give trials a status. Refused if any of them is no longer as it was in `seen`."""
    if (meant := status_meant(status)) is None:
        raise DynamoError(f"'{status}' is not a status. Choose from: {', '.join(STATUSES)}. Nothing was changed.")
    with _amending(ledger, seen, keys, author, reason, answers) as (book, now, chosen):
        if not (keys := [key for key, trial in chosen.items() if trial.score != Score(meant, book.reason)]):
            raise DynamoError(f"That is already the score: {meant}, for that reason. Nothing was changed.")
        book.score(keys, meant)
    return Amendment(book.revision, f"{scoring_words(_names(now, keys), meant)}.")


def correct_trials(
    ledger: Ledger,
    seen: Snapshot,
    keys: Sequence[int],
    typed: Mapping[str, str],
    author: str,
    reason: str,
    answers: Answers = NO_ANSWERS,
) -> Amendment:
    """Give trials new values, typed as in a file. Refused if any of them is no longer as it was in `seen`."""
    if not typed:
        raise DynamoError("No value was changed. Change at least one.")
    if any(len(text) > LONGEST_TEXT for text in typed.values()):
        raise DynamoError(f"A corrected value can have at most {LONGEST_TEXT:,} characters. Nothing was changed.")
    values, notes = read_correction(seen.event, correctable(seen.event, seen.all_trials), typed, answers)
    with _amending(ledger, seen, keys, author, reason, answers) as (book, now, chosen):
        each = {key: _correction(now.event, decode_cells(trial.cells), values) for key, trial in chosen.items()}
        if not (made := {key: correction for key, correction in each.items() if correction}):
            raise DynamoError("Those are already the stored values. Nothing was changed.")
        book.correct(made)
    return Amendment(book.revision, f"{correction_words(now.event, _names(now, list(made)), made.values())}.", notes)


@contextmanager
def _amending(
    ledger: Ledger, seen: Snapshot, keys: Sequence[int], author: str, reason: str, answers: Answers
) -> Iterator[tuple[BookWriter, Snapshot, State]]:
    """The event under its lock, with the chosen trials. What the block writes is checked, and undone if it is wrong."""
    if not keys:
        raise DynamoError("No trial was chosen. Choose at least one.")
    if not reason.strip():
        raise DynamoError("Give a reason: it goes on the record. Nothing was changed.")
    if len(reason) > LONGEST_TEXT:
        raise DynamoError(f"A reason can have at most {LONGEST_TEXT:,} characters. Nothing was changed.")
    with ledger.store.writing(seen.address, author, reason.strip()) as book:
        now, history = read_snapshot(book), book.history()
        state, then = history.state(history.withdrawn), history.until(seen.revision)
        shown = then.state(then.withdrawn)
        for key in keys:
            if key not in shown or key not in state or shown[key]._replace(batch=0) != state[key]._replace(batch=0):
                name = _names(seen, [key])[0]
                raise StaleError(f"Trial {name} has changed since you saw it. Nothing was saved. Look at it again.")
        yield book, now, {key: state[key] for key in keys}
        _check(book, now, answers)


def _check(book: BookWriter, before: Snapshot, answers: Answers) -> None:
    event, history = before.event, book.history()
    trials = table_of(event, history.state(history.withdrawn))
    for position, fault in contradictions(event, trials):
        raise DynamoError(
            f"Trial {before.roll.names[position]} would {fault}. Nothing was changed. Correct that first."
        )
    if why_days(event) and trials[DAY].isna().sum() > before.all_trials[DAY].isna().sum():
        raise DynamoError(f"This event has {why_days(event)}, so every trial needs a day. Nothing was changed.")
    check_days(event, trials, history.closed)
    _check_ids(before.all_trials, trials, has_restarting_ids(event, before.all_trials))
    choice = choose_builds(event, before.trials, valid_trials(trials), answers)
    if unanswered := [question for question in choice.questions if question.answer(answers) is None]:
        raise IntakeError("A new build would count", questions=unanswered)
    if choice.builds and choice.builds != event.builds:
        adopt_builds(book, choice.builds)


def _check_ids(before: Trials, after: Trials, restarting: bool) -> None:
    def held(trials: Trials) -> Counter[tuple[str, Any]]:
        named = trials[trials[TRIAL].notna()]
        return Counter(zip(named[TRIAL].tolist(), named[DAY] if restarting else [None] * len(named), strict=True))

    now = held(after)
    for name, day in now - held(before):
        if now[name, day] > 1:
            where = "" if day is None else f" on {day_label(day)}"
            raise DynamoError(f"Two trials{where} would have the id '{name}'. Nothing was changed.")


def _correction(event: Event, stored: Mapping[str, Any], values: Mapping[str, Any]) -> Correction | None:
    marks = set(map(censoring_column, event.outcomes))
    new = {name: cell or None if name in marks else cell for name, cell in values.items()}
    for outcome, stage in stage_columns(event).items():
        if new.get(outcome, 0) != 0:  # as in a file, a trial that no longer misses loses its stage
            new.setdefault(stage, None)
    altered = {name for name, cell in new.items() if stored.get(name) != cell}
    for name in event.outcomes:
        if altered & (both := {name, censoring_column(name)} & new.keys()):
            altered |= both
    if not altered:
        return None
    return Correction(*(encode_cells({name: side.get(name) for name in altered}) for side in (stored, new)))


def _names(now: Snapshot, keys: Sequence[int]) -> list[str]:
    names = dict(zip(now.roll.keys, now.roll.names, strict=True))
    return [names.get(key, f"{NUMBERED}{key}") for key in keys]
