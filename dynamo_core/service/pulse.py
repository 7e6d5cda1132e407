"""Whether there is anything new to show. Every open page keeps asking, and repaints when the answer changes."""

import time
from collections import deque
from functools import lru_cache
from hashlib import sha256
from threading import Lock
from typing import NamedTuple

from .ledger import Snapshot
from .studies import diagnosed
from .workspace import Briefing, Workspace

SHARED_FOR = 0.1  # seconds for which one look at the database serves every page, unless this process writes
HELD_FOR = 4.0  # seconds for which news of unfinished work may wait
CROWD, THRONG = 40, 80  # polls in a second: twenty pages, and forty
PAUSE, THRONG_PAUSE = 0.5, 1.0  # seconds between a page's polls
EVENTS_KEPT = 32


class Pulse(NamedTuple):
    revision: int | str
    token: str
    footing: str = ""
    pause: float = PAUSE


def footing(now: Snapshot) -> str:
    """What a page's layout rests on. When it changes, every open page is laid out afresh."""
    return sha256(f"{bool(now.decision)} {now.event.model_dump_json(exclude={'plans', 'builds'})}".encode()).hexdigest()


class _Watch:
    """What was last seen, and last told, of one event.

    Repaints slow the computation that they wait for. So mere progress is told seldom, and a crowd is spared even the
    news that a computation has begun, if it ends soon.
    """

    def __init__(self, workspace: Workspace, event_id: str) -> None:
        self._workspace, self._event_id, self._lock = workspace, event_id, Lock()
        self._polls: deque[float] = deque(maxlen=THRONG)
        self._seen: tuple[Snapshot, float, int] | None = None
        self._told: Briefing | None = None
        self._footing = ""
        self._outdated_at: float | None = None

    def pulse(self) -> Pulse:
        with self._lock:
            self._polls.append(now := time.monotonic())
            briefing = self._workspace.briefing_on(self._snapshot(now))
            if self._told and briefing.token == self._told.token:
                self._outdated_at = None
            elif self._told is None or self._due(self._told, briefing, now):
                self._told, self._footing, self._outdated_at = briefing, footing(briefing.snapshot), None
            pause = THRONG_PAUSE if self._polled(THRONG, now) else PAUSE
            return Pulse(self._told.snapshot.revision, self._told.token, self._footing, pause)

    def _polled(self, times: int, now: float) -> bool:
        """In the last second."""
        return len(self._polls) >= times and now - self._polls[-times] < 1

    def _snapshot(self, now: float) -> Snapshot:
        ledger = self._workspace.ledger
        commits = ledger.store.database.commits
        if self._seen is None or now - self._seen[1] >= SHARED_FOR or commits != self._seen[2]:
            self._seen = ledger.snapshot(self._event_id), now, commits
        return self._seen[0]

    def _due(self, told: Briefing, briefing: Briefing, now: float) -> bool:
        if self._outdated_at is None:
            self._outdated_at = now
        if now - self._outdated_at >= HELD_FOR:
            return True
        if self._polled(CROWD, now):
            # The model checks too, for which each live view would otherwise keep asking.
            return briefing.step is None and not diagnosed(self._workspace, briefing.snapshot).running
        return _stage(briefing) != _stage(told)


def _stage(briefing: Briefing) -> object:
    known = briefing.status, briefing.assessment, briefing.step
    return briefing.snapshot.revision, [part is None for part in known], briefing.error


class Pulses:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._watch = lru_cache(maxsize=EVENTS_KEPT)(lambda event_id: _Watch(workspace, event_id))
        self._assessed: dict[str, int] = {}

    def of(self, event_id: str) -> Pulse:
        return self._watch(event_id).pulse()

    def of_all(self) -> Pulse:
        events = self._workspace.ledger.events()
        return Pulse(str(events), str([events, [self._assessing(*event) for event in events]]))

    def _assessing(self, event_id: str, revision: int) -> bool:
        if self._assessed.get(event_id) == revision:
            return False
        job = self._workspace.assessment(self._workspace.ledger.snapshot(event_id, revision))
        if job.result:
            self._assessed[event_id] = revision
        return job.running
