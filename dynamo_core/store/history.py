"""From what each batch asserts to the trials that stand: the latest word on each, among batches not withdrawn."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from dynamo_core.event import Day

from .cells import completed
from .records import Entry, Kind


class Standing(NamedTuple):
    """A trial as it stands, and the earliest batch that gave it these cells."""

    cells: str
    batch: int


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

    @property
    def withdrawn(self) -> frozenset[int]:
        return withdrawn_batches(self.entries)

    @property
    def closed(self) -> frozenset[Day]:
        return closed_days(self.entries)

    def state(self, without: Collection[int]) -> State:
        """The trials that stand if just these batches are withdrawn."""
        state: State = {}
        for batch in sorted(self.asserted):
            if batch not in without:
                self._apply(batch, state)
        return dict(sorted(state.items()))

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
