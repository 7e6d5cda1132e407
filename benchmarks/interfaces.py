"""The same work through Python, the command line and the API, on a small and a large file of simulated radar trials.

Times are of the wall clock, so a command's includes starting Python. Each is a median of 3.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.timing import print_table, timed
from dynamo_core import assess, load_event, read_trials
from dynamo_core.intake import open_definition
from dynamo_core.service.ledger import Ledger
from tests.events import EXAMPLES, example, settings
from tests.servers import DYNAMO, Served

EVENT, SIZES, REPEATS = EXAMPLES / "radar" / "event.toml", (60, 100_000), 3
_numbers = count()


def wall(work, repeats=1):
    return timed(work, repeats, time.perf_counter)[0]


def command(*words):
    return partial(subprocess.run, list(map(str, words)), check=True, capture_output=True)


def trial_file(folder, size, seed):
    rng = np.random.default_rng([size, seed])
    rows = settings(example("radar").tables, size, rng).assign(day=1 + np.arange(size) * 3 // size)
    rows["poo_error_m"] = np.exp(3.6 + 0.5 * rng.standard_normal(size))
    rows.round(2).to_csv(file := folder / f"{size}.csv", index_label="trial")
    return file


def once_through(server, ledger, file):
    """On new events and new trials, so that nothing is found ready that should not be."""
    by_command, by_api = (f"e{next(_numbers)}" for _ in range(2))
    for name in (by_command, by_api):
        ledger.create(name, *open_definition(EVENT), "benchmark")
    event, db, api = load_event(EVENT), ("--db", server.db), f"/api/events/{by_api}"
    steps = {
        "Python: read and assess": lambda: assess(event, read_trials(event, file)),
        "`dynamo assess --json`": command(*DYNAMO, "assess", EVENT, file, "--json"),
        "`dynamo import`": command(*DYNAMO, "import", by_command, file, *db),
        "`dynamo status --json`, the first time": command(*DYNAMO, "status", by_command, "--json", *db),
        "`dynamo status --json`, again": command(*DYNAMO, "status", by_command, "--json", *db),
        "`dynamo report`": command(*DYNAMO, "report", by_command, "-o", file.with_suffix(".html"), *db),
        "API: post the file": lambda: server.fetch(f"{api}/trials", file.read_bytes()),
        "API: the assessment, the first time": lambda: server.fetch(f"{api}/assessment"),
        "API: the assessment, again": lambda: server.fetch(f"{api}/assessment"),
    }
    return {name: wall(step) for name, step in steps.items()}


def main():
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder), *DYNAMO, "serve") as server:
        ledger, new_file = Ledger(str(server.db)), partial(trial_file, Path(folder))
        runs = [[once_through(server, ledger, new_file(size, seed)) for seed in range(REPEATS)] for size in SIZES]
        ledger.close()
    rows = [(name, *(f"{median(run[name] for run in sized):.3f}" for sized in runs)) for name in runs[0][0]]
    print_table(("Seconds", *(f"{size:,} trials" for size in SIZES)), rows)

    helping = wall(command(shutil.which("dynamo"), "--help"), 7)
    importing = wall(command(sys.executable, "-c", "import pandas, scipy.stats, dash"), 7)
    print(f"\n`dynamo --help`: {helping:.3f} s. `import pandas, scipy.stats, dash`: {importing:.3f} s.")


if __name__ == "__main__":
    main()
