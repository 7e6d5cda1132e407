"""A full disk and a database restart, under a running server: what people are told, and that it recovers by itself.

The disk is a small tmpfs, so this needs the right to mount one.
"""

import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from sqlalchemy import update

from benchmarks.timing import print_table
from dynamo_core.store import Store
from dynamo_core.store.accounts import sessions, tokens
from tests.databases import running_postgres
from tests.servers import DYNAMO

from .rig import EVENT, TRIALS, App, furnish, stored_trials, trial_file
from .viewers import signed_in

PULSE, ASSESSMENT = f"/api/pulse/{EVENT}", f"/api/events/{EVENT}/assessment"


def main():
    print_table(("Outage", "Step", "What happened"), _steps())


def _steps():
    with small_disk() as disk:
        yield from (("SQLite, full disk", *step) for step in full_disk(str(disk / "dynamo.sqlite"), disk))
    with small_disk() as disk, running_postgres(fsync="on") as server:
        db = server.new_database(f"TABLESPACE {_tablespace(server, disk)}")
        yield from (("PostgreSQL, full disk", *step) for step in full_disk(db, disk))
        yield from (("PostgreSQL, restart", *step) for step in restart(server))


class People:
    """An analyst's program and a signed-in viewer, at one server process that is never restarted."""

    def __init__(self, db):
        self.db, self.rng, self.acknowledged, self.files = db, np.random.default_rng(0), Counter(), 0
        (self.analyst,), ((self.viewer,), *_) = furnish(db), signed_in(db, 1)
        self.app = App(db)

    def ask(self, headers, path, body=None):
        with closing(HTTPConnection("127.0.0.1", self.app.port, timeout=120)) as connection:
            connection.request("POST" if body else "GET", path, body, headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply)

    def new_file(self, trials=40):
        self.files += 1
        return f"F{self.files}", *trial_file(f"F{self.files}", 4, trials, self.rng)

    def upload(self, file):
        name, body, trials = file
        status, reply = self.ask(self.analyst | {"Idempotency-Key": name}, TRIALS, body)
        self.acknowledged.update(trials if status == 200 else ())
        return status, reply

    def upload_until_refused(self):
        while (answer := self.upload(file := self.new_file()))[0] == 200:
            assert self.files < 200, "No upload was refused."
        return file, answer

    def command(self, *words):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "day.csv").write_bytes(self.new_file(400)[1])
            done = subprocess.run([*DYNAMO, *words, "--db", self.db], cwd=folder, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def verdict(self):
        status, reply = self.ask(self.viewer, ASSESSMENT)
        assert status == 200, reply
        assert reply["trials"] == 54 + self.acknowledged.total()
        return f"“{reply['recommendation']}”, on all {reply['trials']} trials"

    def recovery(self, file):
        assert self.upload(file)[0] == 200
        assert stored_trials(self.db) == self.acknowledged
        return f"The refused file went in. Every acknowledged trial is stored once. Verdict: {self.verdict()}"


def full_disk(db, disk):
    people, problem = People(db), "no room left on its disk. Nothing was saved"
    with people.app:
        assert people.upload(people.new_file())[0] == 200
        _leave_idle(db)
        with _filled(disk):
            file, answer = people.upload_until_refused()
            yield "API", _refusal(answer, problem)
            done = people.command("import", EVENT, "day.csv", "--same-day", "add", "--repeats", "add")
            yield "`dynamo import`", _failure(done, problem)
            assert people.command("status", EVENT).returncode == 0
            assert people.ask(people.viewer, PULSE)[0] == 200
            yield "A viewer, and `dynamo status`", people.verdict()
        yield "With room again", people.recovery(file)


def restart(server):
    people, problem = People(server.new_database()), "cannot be reached"
    with people.app:
        with ThreadPoolExecutor() as threads:
            uploads = threads.submit(people.upload_until_refused)
            while people.files < 3 and not uploads.done():
                time.sleep(0.01)
            server.stop()
        file, answer = uploads.result()
        yield "API, in mid-upload", _refusal(answer, problem)
        yield "`dynamo status`", _failure(people.command("status", EVENT), problem)
        yield "A page's pulse", _refusal(people.ask(people.viewer, PULSE), problem)
        server.start()
        yield "Started again", people.recovery(file)


def _refusal(answer, problem):
    status, reply = answer
    assert status == 503, answer
    assert problem in reply["error"], answer
    return f"{status}: {reply['error']}"


def _failure(done, problem):
    assert done.returncode == 1, done
    assert problem in done.stderr, done.stderr
    return f"Exit 1: {done.stderr.strip()}"


def _leave_idle(db):
    """So that the next use of each session and token is due to be written down."""
    with closing(Store(db)) as store, store.database.writing() as connection:
        for table in (sessions, tokens):
            connection.execute(update(table).values(used=datetime.now(UTC) - timedelta(hours=2)))


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory(prefix="dynamo-disk-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _filled(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))
    yield
    (disk / "ballast").unlink()


def _tablespace(server, disk):
    import psycopg

    (folder := disk / "tables").mkdir()
    if server.account:
        os.chown(folder, server.account["user"], server.account["group"])
    with psycopg.connect(server.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE small LOCATION '{folder}'")
    return "small"


if __name__ == "__main__":
    main()
