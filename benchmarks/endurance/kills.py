"""Kill the server with SIGKILL at random moments of imports and of migrations, and check what it leaves."""

import argparse
import asyncio
import itertools
import json
import time
from collections import Counter
from contextlib import closing

import numpy as np
from sqlalchemy import Engine, event

from benchmarks.timing import print_table
from dynamo_core.service.ledger import Ledger
from dynamo_core.store import Store, schema
from tests.store import releases

from .rig import EVENT, FORK, KINDS, TRIALS, App, databases, furnish, stored_trials, trial_file
from .viewers import Client, Record

UPLOADERS, TRIALS_A_FILE, KILLS_A_DATABASE = 2, 20, 10
MIGRATIONS = 0.3  # their share of the kills
WRITES = ("INSERT", "UPDATE", "CREATE", "ALTER")


class Writes:
    """Follows a child's transactions through shared memory, which outlives it."""

    def __init__(self):
        self._open, self._first, self._last = FORK.RawValue("i"), FORK.RawValue("d"), FORK.RawValue("d")

    def follow(self):
        @event.listens_for(Engine, "after_cursor_execute")
        def wrote(connection, _cursor, statement, *_):
            if statement.lstrip().startswith(WRITES) and not connection.info.get("wrote"):
                connection.info["wrote"], self._first.value = True, time.monotonic()
                self._open.value += 1

        def ending(connection):
            if connection.info.pop("wrote", False):
                self._last.value = time.monotonic() - self._first.value
                self._open.value -= 1

        event.listen(Engine, "commit", ending)
        event.listen(Engine, "rollback", ending)

    @property
    def uncommitted(self):
        """Whether a transaction has written, and has not yet asked to commit."""
        return self._open.value > 0

    @property
    def seconds(self):
        """From the last transaction's first write to its commit."""
        return self._last.value


def main(kills=200, kinds=KINDS):
    rng, results, migrations = np.random.default_rng(0), [], round(kills * MIGRATIONS)
    for kind in kinds:
        with databases(kind) as new:
            results.append(_imports(new, kills - migrations, rng) | _migrations(new, migrations, rng))
    print_table(("", *kinds), ((name, *(f"{result[name]:,}" for result in results)) for name in results[0]))


def _imports(new, kills, rng):
    names = ("Kills during imports", "… between a first write and its commit", "Files acknowledged", "Files cut off")
    tally = dict.fromkeys((*names, "… of which stored whole"), 0)
    for kill in range(kills):
        if kill % KILLS_A_DATABASE == 0:
            db, expected, unanswered = new(), Counter(), []
            tokens = furnish(db) * UPLOADERS  # one token, since a key belongs to its sender
        writes = Writes()
        with App(db, writes.follow) as app:
            acknowledged, unanswered = asyncio.run(_upload_and_kill(app, writes, tokens, kill, unanswered, rng))
        stored = stored_trials(db)
        whole = [file for file in unanswered if file.trials[0] in stored]
        expected |= Counter(trial for file in (*acknowledged, *whole) for trial in file.trials)
        if stored != expected:
            raise SystemExit(f"After kill {kill}: lost {expected - stored}, and stray {stored - expected}.")
        _check_ledger(db, len(stored) // TRIALS_A_FILE)
        for name, count in zip(
            tally, (1, writes.uncommitted, *map(len, (acknowledged, unanswered, whole))), strict=True
        ):
            tally[name] += count
    return tally


class File:
    def __init__(self, name, rng):
        self.name = name
        self.body, self.trials = trial_file(name, 4, TRIALS_A_FILE, rng)


async def _upload_and_kill(app, writes, tokens, kill, again, rng):
    """Files that the last kill cut off are sent again first, under the same key, as a program would."""
    files = itertools.chain(again, (File(f"K{kill}-{number}", rng) for number in itertools.count()))
    record, acknowledged, unanswered = Record(), [], []

    async def upload(headers):
        with closing(Client(app.port, headers, record)) as client:
            for file in files:
                client.headers["Idempotency-Key"] = file.name
                if (reply := await client.ask("upload", TRIALS, file.body)) is None:
                    unanswered.append(file)
                    return
                assert json.loads(reply)["new"] == TRIALS_A_FILE, reply
                acknowledged.append(file)

    uploads = asyncio.gather(*map(upload, tokens))
    while not (acknowledged or uploads.done()):
        await asyncio.sleep(0.002)
    if kill % 2:  # any moment of an import
        await asyncio.sleep(rng.uniform(0, record.seconds["upload"][0]))
    else:  # or, since most of that is reading and checking, any moment around its writes and their commit
        while not (writes.uncommitted or uploads.done()):
            await asyncio.sleep(0.0002)
        time.sleep(rng.uniform(0, 1.5 * writes.seconds))
    refusals = dict(record.errors)
    app.process.kill()
    await uploads
    if refusals:
        raise SystemExit(f"Before kill {kill}: {refusals}")
    return acknowledged, unanswered


def _check_ledger(db, files):
    """A half-written import might leave an entry or a batch, and no trials."""
    with closing(Ledger(db)) as ledger:
        found = ledger.revision(EVENT) - 2, len(ledger.entries(EVENT)) - 2, len(ledger.batches(EVENT)) - 1
        with ledger.store.database.reading() as connection:
            sound = not ledger.store.database.is_sqlite or connection.exec_driver_sql("PRAGMA integrity_check").scalar()
    if found != (files,) * 3 or sound not in (True, "ok"):
        raise SystemExit(f"With {files} files stored, the revision, entries and batches count {found}: {sound}.")


def _migrations(new, kills, rng):
    """By turns, the first release's database being upgraded and an empty one being set up."""
    schema.known_versions()  # imports Alembic once for all
    tally = {"Kills during migrations": kills, "… between a first change and its commit": 0}
    seconds = [_migrate(_to_migrate(new(), old), None).seconds for old in (False, True)]
    for kill in range(kills):
        old = kill % 2
        db = _to_migrate(new(), old)
        before = releases.rows_of(db)
        writes = _migrate(db, rng.uniform(0, 1.2 * seconds[old]))
        tally["… between a first change and its commit"] += writes.uncommitted
        left = releases.rows_of(db)
        Store(db).close()
        after = releases.rows_of(db)
        kept = all(after[table] == rows for table, rows in before.items() if table != schema.VERSION_TABLE)
        if left not in (before, after) or not kept:
            raise SystemExit(f"Kill {kill} left a migration half done.")
    return tally


def _to_migrate(db, old):
    if old:
        releases.load("0001", db)
    return db


def _migrate(db, delay):
    """Open the database, as a starting server does, and be killed so long after the first change."""
    writes = Writes()

    def start():
        writes.follow()
        Store(db)

    child = FORK.Process(target=start)
    child.start()
    if delay is not None:
        while child.is_alive() and not (writes.uncommitted or writes.seconds):
            time.sleep(0.0002)
        time.sleep(delay)
        child.kill()
    child.join()
    return writes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    main(**vars(parser.parse_args()))
