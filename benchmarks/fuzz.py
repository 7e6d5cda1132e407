"""Spoilt files and extreme events, each from a seed: every one must end in a result or a clear refusal.

Usage: python -m benchmarks.fuzz [FIRST_SEED [SECONDS_FOR_EACH_TARGET]]
"""

import sys
import tempfile
import time
import traceback
import warnings
from functools import partial
from pathlib import Path

from benchmarks.timing import print_table
from dynamo_core.service.workspace import Workspace
from dynamo_core.web import create_app
from tests.properties import targets

MOST_TRIES = 5000


def main(first=0, seconds=20):
    """The number of faults. Each is printed with the seed that repeats it."""
    faults = []
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="error", category=RuntimeWarning):
        workspace = Workspace(str(Path(folder) / "fuzz.sqlite"))
        tries = {
            "Trial files": targets.trial_file,
            "Sample files": targets.sample_file,
            "Event and plan files": targets.event_file,
            "API": partial(targets.posting, workspace, create_app(workspace).server.test_client()),
            "Extreme events": targets.extreme_event,
            "Their reports": partial(targets.extreme_report, workspace),
        }
        rows = (_row(name, attempt, first, seconds, faults) for name, attempt in tries.items())
        print_table(["Target", "Tries", "Faults", "Slowest, CPU s"], rows)
        workspace.ledger.close()
    print(*faults, sep="\n")
    return len(faults)


def _row(name, attempt, first, seconds, faults):
    spent, before = [], len(faults)
    while sum(spent) < seconds and len(spent) < MOST_TRIES:
        seed, start = first + len(spent), time.process_time()
        try:
            attempt(seed)
        except Exception:  # noqa: BLE001
            faults.append(f"{name}, seed {seed}:\n{traceback.format_exc(limit=-2)}")
        spent.append(time.process_time() - start)
    return name, f"{len(spent):,}", str(len(faults) - before), f"{max(spent):.2f}"


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
