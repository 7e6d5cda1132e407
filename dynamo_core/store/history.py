"""From the entries to the trials that stand: the latest word on each, among batches not withdrawn.

Only a batch brings a trial in. A score or a correction holds for as long as some batch does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from dynamo_core.event import Day, censoring_column
from dynamo_core.event.scoring import VALID, Overruled, Score

from .cells import completed, corrected, decode_cells
from .records import Correction, Entry, Kind


class Standing(NamedTuple):
    """A trial as it stands, and the earliest batch that gave it these cells."""

    cells: str
    batch: int
    score: Score = Score()


State: TypeAlias = dict[int, Standing]
"""The standing trials by key. Keys rise in the order in which trials first arrived."""


def withdrawn_batches(entries: Sequence[Entry]) -> frozenset[int]:
    latest = {entry.batch: entry.kind for entry in entries if entry.batch is not None}
    return frozenset(batch for batch, kind in latest.items() if kind is Kind.WITHDRAWAL)


def closed_days(entries: Sequence[Entry]) -> frozenset[Day]:
    latest = {entry.day: entry.kind for entry in entries if entry.day is not None}
    return frozenset(day for day, kind in latest.items() if kind is Kind.DAY_CLOSED)


@dataclass(frozen=True)
class History:
    """An event's past, up to some revision."""

    entries: Sequence[Entry]
    asserted: Mapping[int, Mapping[int, str | None]]
    """For each batch, the cells that it gives each trial; None removes the trial."""
    scored: Mapping[int, Mapping[int, Score]] = field(default_factory=dict)
    """For each revision, the scores that its file or its author gave."""
    corrected: Mapping[int, Mapping[int, Correction]] = field(default_factory=dict)
    """For each revision, likewise."""

    @property
    def of_uploads(self) -> "History":
        """Without scores and corrections."""
        return History(self.entries, self.asserted)

    @property
    def withdrawn(self) -> frozenset[int]:
        return withdrawn_batches(self.entries)

    @property
    def closed(self) -> frozenset[Day]:
        return closed_days(self.entries)

    @property
    def handled(self) -> set[int]:
        """The trials that were ever scored or corrected by hand."""
        scored = (self.scored[entry.revision] for entry in self.entries if entry.kind is Kind.SCORING)
        return set[int]().union(*scored, *self.corrected.values())

    def until(self, revision: int) -> "History":
        corrected = {made: said for made, said in self.corrected.items() if made <= revision}
        return replace(self, entries=self.entries[:revision], corrected=corrected)

    def state(self, without: Collection[int]) -> State:
        """The trials that stand if just these batches are withdrawn."""
        state: State = {}
        scores: dict[int, Score] = {}
        for entry in self._standing(without):
            self._follow(entry, state)
            scores |= self.scored.get(entry.revision, {})
        state |= {key: state[key]._replace(score=score) for key, score in scores.items() if key in state}
        return dict(sorted(state.items()))

    def overruled(self, state: State) -> dict[int, Overruled]:
        """What people have set aside in these trials, as long as no upload has since overruled them in turn."""
        cells, statuses = self._former_cells(state), self._former_statuses(state)
        return {key: Overruled(cells.get(key, ()), statuses.get(key, frozenset())) for key in {*cells, *statuses}}

    def life_of(self, key: int) -> Iterator[tuple[Entry, Standing | None]]:
        """Each entry that changed a trial, and the trial after it: None while it was out of the event."""
        own = {number: {key: said[key]} if key in said else {} for number, said in self.asserted.items()}
        scored = {revision: {key: said[key]} for revision, said in self.scored.items() if key in said}
        fixed = {revision: {key: said[key]} for revision, said in self.corrected.items() if key in said}
        last = None
        for entry in self.entries:
            if entry.revision in scored or entry.revision in fixed or (entry.batch and own[entry.batch]):
                then = History(self.entries[: entry.revision], own, scored, fixed)
                now = then.state(then.withdrawn).get(key)
                if (said := now and (now.cells, now.score)) != last:
                    yield entry, now
                last = said

    def strangers(self, before: State, after: State) -> Iterator[tuple[State, State]]:
        """Trials that come back in `after`, each group with the trials of `after` that it has never stood beside.

        Trials that have stood together were judged distinct when the later one came. Strangers never were, so they
        may be one trial under two keys.
        """
        moments = dict.fromkeys(after, 0)
        for moment, state in enumerate(self._past_states()):
            for key, trial in state.items():
                if key in after and after[key].cells == trial.cells:
                    moments[key] |= 1 << moment
        returning: dict[int, State] = defaultdict(dict)
        for key, trial in after.items():
            if key not in before or before[key].cells != trial.cells:
                returning[moments[key]][key] = trial
        for shared, group in returning.items():
            if others := {key: trial for key, trial in after.items() if not moments[key] & shared and key not in group}:
                yield group, others

    def rivals(self, group: State, others: State) -> State:
        """Those of `others` that a replace put in place of some of `group`, or the other way round."""
        found: State = {}
        for said in self.asserted.values():
            ours = {said[key] is None for key in group.keys() & said.keys()}
            found |= {key: others[key] for key in others.keys() & said.keys() if (said[key] is not None) in ours}
        return found

    def _standing(self, without: Collection[int]) -> Iterator[Entry]:
        kinds = (Kind.BATCH, Kind.SCORING, Kind.CORRECTION)
        return (entry for entry in self.entries if entry.kind in kinds and entry.batch not in without)

    def _follow(self, entry: Entry, state: State) -> None:
        if entry.batch is not None:
            self._apply(entry.batch, state)
        for key, correction in self.corrected.get(entry.revision, {}).items():
            if key in state:
                state[key] = state[key]._replace(cells=corrected(state[key].cells, correction.after))

    def _former_statuses(self, state: State) -> dict[int, frozenset[str]]:
        """Each includes the status that the person gave, whose reason a file does not replace either."""
        had: dict[int, frozenset[str]] = {}
        found = {}
        for entry in self.entries:
            for key, score in self.scored.get(entry.revision, {}).items():
                had[key] = had.get(key, frozenset({VALID})) | {score.status}
                if entry.kind is Kind.SCORING:
                    found[key] = score.status, had[key]
        return {key: old for key, (status, old) in found.items() if key in state and state[key].score.status == status}

    def _former_cells(self, state: State) -> dict[int, tuple[dict[str, Any], ...]]:
        by_trial: dict[int, list[Correction]] = defaultdict(list)
        for corrections in self.corrected.values():
            for key in corrections.keys() & state.keys():
                by_trial[key].append(corrections[key])
        return {key: old for key, made in by_trial.items() if (old := tuple(_former(state[key].cells, made)))}

    def _past_states(self) -> Iterator[State]:
        state: State = {}
        absent = set(self.asserted)
        for entry in self.entries:
            if entry.batch is None:
                continue
            absent ^= {entry.batch}
            if entry.kind is Kind.BATCH:
                self._apply(entry.batch, state)
            else:
                state = self.state(absent)
            yield state

    def _apply(self, batch: int, state: State) -> None:
        for key, cells in self.asserted[batch].items():
            if cells is None:
                state.pop(key, None)
                continue
            before = state[key].cells if key in state else None
            if (after := completed(cells, before)) != before:
                state[key] = Standing(after, batch)


def _former(cells: str, corrections: Sequence[Correction]) -> Iterator[dict[str, Any]]:
    now, latest = decode_cells(cells), dict[str, Any]()
    for correction in corrections:
        latest |= decode_cells(correction.after)
    for correction in corrections:
        before = decode_cells(correction.before)
        for name in sorted(before.keys() - set(map(censoring_column, before))):
            group = [column for column in (name, censoring_column(name)) if column in before]
            if all(now.get(column) == latest[column] for column in group):
                yield {column: before[column] for column in group}
