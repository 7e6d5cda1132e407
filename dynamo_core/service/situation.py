"""Everything that an assessment depends on, and a fingerprint of it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

import dynamo_core
from dynamo_core.event import DAY, Day, Event, Trials, day_order, model_columns, trials_until
from dynamo_core.event.builds import as_it_was, build_names
from dynamo_core.event.days import paid_day
from dynamo_core.event.definition import Builds
from dynamo_core.event.stages import failed_stages

from .ledger import Snapshot


@dataclass(frozen=True, eq=False)
class Situation:
    event: Event
    trials: Trials
    closed: frozenset[Day] = frozenset()

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        return cls(snapshot.event, snapshot.trials, snapshot.closed)

    def untested(self) -> Self:
        return type(self)(self.event, self.trials.iloc[:0])

    def on_evening(self, day: Day | None, build_choices: Sequence[Builds] = ()) -> Self:
        """As it was after a day or, for None, before the first."""
        trials = self.trials[self.trials[DAY].isna()] if day is None else trials_until(self.trials, day)
        closed = frozenset(other for other in self.closed if day is not None and day_order(other) <= day_order(day))
        return type(self)(as_it_was(self.event, trials, build_choices), trials, closed)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal assessments, whatever the order of the trials, their ids or their other columns."""
        event = self.event
        digest = hashlib.sha256(_engine())
        digest.update(repr((event.model_dump_json(), sorted(map(str, self.closed)), paid_day(self.closed))).encode())
        for plan in (*event.plan_rows.values(), *event.earlier_rows.values()):
            digest.update(repr(list(plan)).encode() + _row_hashes(plan).tobytes())
        read = pd.concat([self.trials[[DAY, *model_columns(event)]], build_names(event, self.trials)], axis="columns")
        digest.update(np.sort(_row_hashes(read.assign(**failed_stages(event, self.trials)))).tobytes())
        return digest.hexdigest()


def _row_hashes(table: pd.DataFrame) -> np.ndarray:
    return np.asarray(pd.util.hash_pandas_object(table, index=False))


@cache
def _engine() -> bytes:
    """Any change to the mathematics makes new fingerprints, so that a stored answer is never taken for today's."""
    package, digest = Path(dynamo_core.__file__).parent, hashlib.sha256(dynamo_core.__version__.encode())
    for layer in ("event", "knowledge", "decision"):
        for source in sorted((package / layer).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()
