"""Pairing a file's rows with stored trials, and weighing whether equal values are a copy or a coincidence."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, partial
from itertools import compress, product, repeat
from typing import Any, TypeAlias

import numpy as np

from dynamo_core.event import DAY, TRIAL, Day, Event, Trials, censoring, censoring_column, model_columns
from dynamo_core.event.scoring import SCORE, SCORE_REASON

MOST_TWINS = 0.1
"""Where more than this share of rows equal another row, equal values are common enough to be chance."""


@dataclass(eq=False, slots=True)
class Row:
    """A trial in a file or in the store. Rows with equal cells are still different rows."""

    position: int
    id: str | None
    day: Day | None
    values: tuple[Any, ...]
    """What the model reads: the factors, then the outcomes, then their censoring."""
    others: tuple[Any, ...]
    """The file's other columns."""
    censored: bool
    """Runs that were stopped at the same length are equal by design, so their being equal shows nothing."""
    measured: frozenset[int]
    """The places in `values` of the outcomes that it has, and of their censoring."""
    status: str | None = None
    """None where a file does not say."""
    reason: str | None = None
    overruled: frozenset[str] = frozenset()
    """The statuses in which a file has no say, because a person has scored the trial since it had them."""

    @property
    def cells(self) -> tuple[Any, ...]:
        return self.id, self.day, *self.values, *self.others

    def rescores(self, trial: "Row") -> bool:
        if self.status is None or self.status in trial.overruled:
            return False
        return self.status != trial.status or self.reason not in (None, trial.reason)

    def fills_in(self, trial: "Row") -> bool:
        """Whether it gives a trial an outcome that it lacked, and contradicts nothing."""
        if not self.measured > trial.measured or self.rescores(trial):
            return False
        gained = self.measured - trial.measured
        others = zip(trial.others, self.others, strict=True)
        return self.apart_from(gained) == trial.apart_from(gained) and all(old in (None, new) for old, new in others)

    def apart_from(self, places: frozenset[int]) -> tuple[Any, ...]:
        return tuple(value for place, value in enumerate(self.values) if place not in places)


Pairs: TypeAlias = dict[Row, Row]
"""The stored trial that each row of the file stands for."""
Key: TypeAlias = Callable[[Row], Hashable]


def cells(trials: Trials, name: str) -> list[Any]:
    """A column as plain values, with None where it is blank or missing."""
    if name not in trials:
        return [None] * len(trials)
    return [None if cell == "" else cell for cell in trials[name].to_numpy(dtype=object, na_value=None).tolist()]


def rows_of(event: Event, trials: Trials, others: Sequence[str]) -> list[Row]:
    values = zip(*(cells(trials, name) for name in model_columns(event)), strict=True)
    rest = zip(*(cells(trials, name) for name in others), strict=True) if others else repeat(())
    censored = np.any([censoring(trials, name) for name in event.outcomes], axis=0).tolist()
    ids, days = cells(trials, TRIAL), cells(trials, DAY)
    scores = cells(trials, SCORE), cells(trials, SCORE_REASON)
    return list(map(Row, range(len(trials)), ids, days, values, rest, censored, _measured(event, trials), *scores))


def _measured(event: Event, trials: Trials) -> Iterable[frozenset[int]]:
    @cache
    def places(has: tuple[bool, ...]) -> frozenset[int]:
        names = {column for name in compress(event.outcomes, has) for column in (name, censoring_column(name))}
        return frozenset(place for place, name in enumerate(model_columns(event)) if name in names)

    return map(places, zip(*(trials[name].notna().tolist() for name in event.outcomes), strict=True))


def by_day(rows: Iterable[Row]) -> dict[Day | None, list[Row]]:
    days = defaultdict(list)
    for row in rows:
        days[row.day].append(row)
    return dict(days)


def pair(rows: Iterable[Row], trials: Iterable[Row], key: Key) -> Pairs:
    """Pair rows and trials of equal key, one to one. Those that also agree in the other columns go first."""
    waiting = defaultdict(list)
    for trial in trials:
        waiting[key(trial)].append(trial)
    wanted = defaultdict(list)
    for row in rows:
        if (found := key(row)) in waiting:
            wanted[found].append(row)
    pairs: Pairs = {}
    for found, group in wanted.items():
        if len(group) == len(waiting[found]) == 1:
            pairs[group[0]] = waiting[found][0]
        else:
            pairs |= _closest_first(group, waiting[found])
    return pairs


def pair_in_part(rows: Sequence[Row], trials: Sequence[Row]) -> Pairs:
    """Pair rows and trials of one day that have different outcomes measured, and agree on those that both have."""

    def key(unshared: frozenset[int], row: Row) -> Hashable:
        return row.day, row.apart_from(unshared)

    pairs: Pairs = {}
    kinds = (sorted({row.measured for row in side}, key=sorted) for side in (rows, trials))
    for ours, theirs in product(*kinds):
        if ours != theirs and ours & theirs:
            taken = set(pairs.values())
            free = [trial for trial in trials if trial.measured == theirs and trial not in taken]
            waiting = [row for row in rows if row.measured == ours and row not in pairs]
            pairs |= pair(waiting, free, partial(key, ours ^ theirs))
    return pairs


def _closest_first(rows: list[Row], trials: list[Row]) -> Pairs:
    pairs: Pairs = {}
    likenesses: list[Key] = [lambda row: (row.id, row.others), lambda row: row.id, lambda row: row.others]
    if any(row.status for row in rows):
        # Among twins, a status goes to the trial that has it. One scored by hand takes whatever row is left.
        likenesses[:0] = [
            lambda row: (row.id, row.others, row.status, row.reason, bool(row.overruled)),
            lambda row: (row.id, row.others, row.status, bool(row.overruled)),
            lambda row: (row.id, row.others, row.status),
        ]
        trials = sorted(trials, key=lambda trial: not trial.overruled)
        rows = sorted(rows, key=lambda row: row.status is None)
    for likeness in likenesses:
        waiting = defaultdict(list)
        for trial in reversed(trials):
            waiting[likeness(trial)].append(trial)
        pairs |= {row: alike.pop() for row in rows if (alike := waiting.get(likeness(row)))}
        taken = set(pairs.values())
        rows, trials = [row for row in rows if row not in pairs], [trial for trial in trials if trial not in taken]
    return _untangled(pairs | dict(zip(rows, trials, strict=False)))


def _untangled(pairs: Pairs) -> Pairs:
    """Twins change partners where that spares a trial a new status: two scored by hand may have crossed."""
    if not any(trial.overruled for trial in pairs.values()):
        return pairs
    for row in [row for row, trial in pairs.items() if row.rescores(trial)]:
        for other in (twin for twin in pairs if (twin.id, twin.others) == (row.id, row.others)):
            if not row.rescores(pairs[other]) and not other.rescores(pairs[row]):
                pairs[row], pairs[other] = pairs[other], pairs[row]
                break
    return pairs


def ids_restart(rows: Iterable[Row]) -> bool:
    """Whether some id is used on two days."""
    days: dict[str, Day | None] = {}
    return any(days.setdefault(row.id, row.day) != row.day for row in rows if row.id is not None)


def ids_conflict(row: Row, trial: Row) -> bool:
    return row.id is not None and trial.id is not None and row.id != trial.id


class Evidence(Enum):
    """How much it means that two rows are equal."""

    HIT_OR_MISS = auto()
    COARSE = auto()
    """Measurements that often coincide, such as whole numbers at a few settings."""
    FINE = auto()

    @classmethod
    def of(cls, event: Event, stored: Sequence[Row], rows: Sequence[Row]) -> "Evidence":
        first = len(event.factors)
        if all(value in (0.0, 1.0, None) for table in (stored, rows) for row in table for value in row.values[first:]):
            return cls.HIT_OR_MISS
        if not any(row.measured for row in rows):
            return cls.HIT_OR_MISS
        if any(row.censored for row in rows):
            return cls.HIT_OR_MISS if all(row.censored for row in rows) else cls.COARSE
        # Counted within days, so that a day that was copied whole does not make the event look coarse.
        twins = (len(table) - len({(row.day, row.values) for row in table}) for table in (stored, rows))
        return cls.COARSE if sum(twins) > MOST_TWINS * (len(stored) + len(rows)) else cls.FINE

    def suggests_copy(self, equal: int, rows: int, trials: int) -> bool:
        """Whether `equal` pairs, between so many rows and so many trials, are too many for chance."""
        if equal == rows == trials:
            return True
        if self is Evidence.FINE:
            return equal == min(rows, trials) or (equal > 1 and 2 * equal >= min(rows, trials))
        return self is Evidence.COARSE and equal >= 3 and equal >= 0.9 * min(rows, trials)

    def outweighs_ids(self, equal: int) -> bool:
        """Whether so many equal rows may be the same trials although their ids differ."""
        return self is not Evidence.HIT_OR_MISS and equal >= (2 if self is Evidence.FINE else 5)
