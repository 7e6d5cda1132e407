"""Long computations, each run once in its own thread however many people wait for it."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, Generic, TypeVar

from dynamo_core.errors import DynamoError

T = TypeVar("T")

PATIENCE = 90.0  # seconds that a job runs on after the last sign of interest; a hidden tab asks once a minute
RETRY_AFTER = 10.0
CROWD, BLINK = 2, 0.002  # once so many wait for a job, a glance lasts so many seconds: the server has few threads

log = logging.getLogger(__name__)


class _AbandonedError(Exception):
    pass


class Job(Generic[T]):
    """`step` and `partial` show how far it has come. It ends with a `result` or an `error`."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self.step = "Starting"
        self.partial: Any = None
        self.result: T | None = None
        self.error: str | None = None
        self._started_at = self._wanted_at = self._ended_at = time.monotonic()
        self._ended = threading.Event()
        self._abandoned = self._released = False
        self._waiters: set[int] = set()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    def report(self, step: str, partial: Any = None) -> None:
        """Called by the work between its steps. It is also where work that nobody waits for any more is dropped."""
        self.step = step
        if partial is not None:
            self.partial = partial
        if not self._waiters and (self._released or time.monotonic() - self._wanted_at > self._patience):
            self._abandoned = True
            raise _AbandonedError

    def release(self) -> None:
        """Its answer is out of date: drop it at its next step, unless someone waits for it or asks for it again."""
        self._released = True

    def glance(self, seconds: float) -> "Job[T]":
        """Wait a moment, so that quick work never shows as a flash of progress."""
        if seconds and self.running:
            if len(self._waiters) >= CROWD:
                seconds = max(BLINK, self._started_at + seconds - time.monotonic())
            with self._waiting():
                self._ended.wait(seconds)
        return self

    def wait(self, outer: "Job[Any] | None" = None) -> T:
        """The result. A job that waits for this one passes itself as `outer`, and shows this one's progress."""
        try:
            with self._waiting():
                while not self._ended.wait(0.05):
                    if outer:
                        outer.report(self.step, self.partial)
        except _AbandonedError:
            if outer and outer._released:
                self.release()
            raise
        if self.result is None:
            raise _AbandonedError if outer and self._abandoned else DynamoError(self.error)
        return self.result

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._waiters.add(threading.get_ident())
        try:
            yield
        finally:
            self._wanted_at = time.monotonic()
            self._waiters.discard(threading.get_ident())

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            self.result = work(self)
        except _AbandonedError:
            self.error, self._abandoned = "The computation was interrupted. Try again.", True
        except DynamoError as error:
            self.error = str(error)
        except Exception:
            log.exception("A computation failed")
            self.error = "The computation failed, so there are no numbers to show. The server's log has the details."
        finally:
            self._ended_at = time.monotonic()
            self._ended.set()

    def _spent(self) -> bool:
        failed = not self.running and self.result is None
        return self._abandoned or (failed and time.monotonic() - self._ended_at > RETRY_AFTER)


class Jobs:
    """Jobs by key. The results most recently asked for are kept."""

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._jobs: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        self._lock = threading.Lock()

    def ensure(self, key: Hashable, work: Callable[[Job[T]], T], patience: float | None = None) -> Job[T]:
        with self._lock:
            job = self._jobs.get(key)
            if job is None or job._spent():
                job = self._jobs[key] = Job(patience or PATIENCE)
                threading.Thread(target=job._run, args=(work,), daemon=True).start()
            job._wanted_at, job._released = time.monotonic(), False
            self._jobs.move_to_end(key)
            for old in list(islice(self._jobs, max(0, len(self._jobs) - self._keep))):
                if not self._jobs[old].running:
                    del self._jobs[old]
            return job

    def drop(self, key: Hashable) -> None:
        """Release this job if it is running. A result is kept."""
        if job := self._jobs.get(key):
            job.release()

    def release(self, outdated: Callable[[Any], bool]) -> None:
        """Release the running jobs with such keys, and forget the others."""
        with self._lock:
            for key in list(filter(outdated, self._jobs)):
                if self._jobs[key].running:
                    self._jobs[key].release()
                else:
                    del self._jobs[key]
