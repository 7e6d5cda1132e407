"""200 signed-in viewers and 8 uploaders, on two app processes that share a database.

In each round every uploader sends one file: all at the same instant in even rounds, and at random moments in odd ones.
"""

import argparse
import asyncio
import json
import os
import time
from collections import Counter
from contextlib import closing

import numpy as np

from benchmarks.timing import print_table
from dynamo_core.decision import Simulation
from dynamo_core.service.workspace import Workspace
from tests.events import example

from .rig import EVENT, FORK, KINDS, TRIALS, App, databases, furnish, stored_trials, trial_file
from .viewers import POLL, Client, Record, Viewer, signed_in

VIEWERS, UPLOADERS = 200, 8
ROUND, ROUNDS_A_DAY, TRIALS_A_FILE = 60, 2, 3
ARRIVING, STAYING = 5, 10  # seconds over which the viewers come, and for which they stay after the last round
THEMES = [{"dark": dark, "scale": scale} for dark in (False, True) for scale in (1, 1.25)]


def main(seconds=600, kinds=KINDS):
    results = []
    for kind in kinds:
        with databases(kind) as new:
            results.append(soak(new(), seconds))
    print_table(("", *kinds), ((name, *(result[name] for result in results)) for name in results[0]))
    if any(result[name] != "0" for result in results for name in FAULTS):
        raise SystemExit("The load run failed.")


FAULTS = (
    "Errors",
    "Trials lost or stored twice",
    "Viewers left without the last verdict",
    "Assessments repeated in a process",
    "Earlier days assessed again",
)


def soak(db, seconds):
    tokens, record, assessed = furnish(db, UPLOADERS), Record(), FORK.Queue()
    _assess_so_far(db)
    sessions, page, callbacks = signed_in(db, VIEWERS)
    with App(db, lambda: _count(assessed)) as one, App(db, lambda: _count(assessed)) as two:
        apps = (one, two)
        viewers = [
            Viewer(Client(apps[at % 2].port, headers, record), page, callbacks, THEMES[at // 2 % len(THEMES)])
            for at, headers in enumerate(sessions)
        ]
        uploaders = [Client(apps[at % 2].port, headers, record) for at, headers in enumerate(tokens)]
        receipts, samples = asyncio.run(_run(apps, viewers, uploaders, seconds))
        busy = sum(app.cpu_seconds() for app in apps) / (ARRIVING + seconds + STAYING)
        runs = Counter(assessed.get() for _ in range(assessed.qsize()))
    for error, count in record.errors.items():
        print(count, "×", error)
    sent, stored = Counter(trial for *_, trials in receipts for trial in trials), stored_trials(db)
    last = max(revision for _, revision, _ in receipts)
    faults = (
        record.errors.total(),
        (sent - stored).total() + (stored - sent).total(),
        sum(not viewer.verdicts or viewer.verdicts[-1][1] != last for viewer in viewers),
        runs.total() - len(runs),
        sum(trials <= len(example(EVENT).trials) for _, trials in runs.elements()),
    )
    memory, load = np.array(samples).T
    return {
        "Requests": f"{sum(map(len, record.seconds.values())):,}",
        "Uploads, and their trials": f"{len(receipts)}, {sent.total()}",
        **dict(zip(FAULTS, map(str, faults), strict=True)),
        "Assessments in each process": ", ".join(map(str, Counter(pid for pid, _ in runs.elements()).values())),
        **{f"{kind.title()}, median and p95": _spread(record.seconds[kind]) for kind in ("pulse", "repaint", "upload")},
        "Upload to verdict at a viewer, median and p95": _spread(_delays(viewers, receipts)),
        "Larger process's peak MB in each fifth": ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 5)),
        "Cores used by both processes": f"{busy:.2f}",
        "Load average, mean and highest": f"{load.mean():.1f}, {load.max():.1f}",
    }


def _assess_so_far(db):
    workspace = Workspace(db)
    with closing(workspace.ledger):
        assert workspace.briefing(EVENT, patience=600).step is None


def _count(assessed):
    """Every revision, and every evening, has a number of trials of its own."""
    run = Simulation.run

    def counted(event, trials, **options):
        simulation = run(event, trials, **options)
        assessed.put((os.getpid(), len(trials)))
        return simulation

    Simulation.run = counted


async def _run(apps, viewers, uploaders, seconds):
    rng, receipts, samples = np.random.default_rng(0), [], []
    start = time.monotonic() + ARRIVING

    async def view(viewer, delay):
        await asyncio.sleep(delay)
        await viewer.watch(start + seconds + STAYING)

    async def upload(client, name, day, moment):
        body, trials = trial_file(name, day, TRIALS_A_FILE, rng)
        await asyncio.sleep(moment - time.monotonic())
        if reply := await client.ask("upload", TRIALS, body):
            receipts.append((time.monotonic(), json.loads(reply)["revision"], trials))

    async with asyncio.TaskGroup() as tasks:
        for turn in range(int(seconds // ROUND)):
            for at, client in enumerate(uploaders):
                moment = start + ROUND * (turn + turn % 2 * rng.uniform(0, 3 / 4))
                tasks.create_task(upload(client, f"U{at}-{turn}", 4 + turn // ROUNDS_A_DAY, moment))
        for viewer in viewers:
            tasks.create_task(view(viewer, rng.uniform(0, ARRIVING - POLL)))
        while time.monotonic() < start + seconds:
            samples.append((max(app.megabytes() for app in apps), os.getloadavg()[0]))
            await asyncio.sleep(1)
    for client in uploaders:
        client.close()
    return receipts, samples


def _delays(viewers, receipts):
    """From each acknowledgement until each viewer has a verdict that includes it."""
    return [
        next((shown for shown, at in viewer.verdicts if at >= revision), time.monotonic()) - acknowledged
        for viewer in viewers
        for acknowledged, revision, _ in receipts
    ]


def _spread(seconds):
    return "{:,.0f}, {:,.0f} ms".format(*1000 * np.quantile(seconds, [0.5, 0.95]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    main(**vars(parser.parse_args()))
