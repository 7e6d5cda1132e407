"""Empty databases for tests: an SQLite file, and a database on a real PostgreSQL server that the run starts."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from dynamo_core.service.ledger import Ledger

PASSWORD = "s3cret-word"


class Postgres:
    """A server on loopback, with its files in a folder of its own."""

    def __init__(self, programs, folder, fsync="off"):
        self.programs, self.folder, self.port, self.fsync = programs, folder, free_port(), fsync
        self.account = _account()
        self.process = None
        self._numbers = itertools.count(1)

    def initialise(self):
        (self.folder / "password").write_text(PASSWORD)
        if self.account:
            for path in (self.folder, self.folder / "password"):
                os.chown(path, self.account["user"], self.account["group"])
        options = ["-U", "dynamo", "--pwfile", "password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync"]
        command = [self.programs / "initdb", "-D", "data", *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **self.account)
        assert done.returncode == 0, done.stderr

    def start(self):
        import psycopg

        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories="]
        settings.append(f"fsync={self.fsync}")
        command = [self.programs / "postgres", "-D", "data", *(f"--{setting}" for setting in settings)]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self.account)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return psycopg.connect(self.url("postgres")).close()
            except psycopg.OperationalError:
                time.sleep(0.05)
        pytest.fail(f"PostgreSQL did not start:\n{(self.folder / 'log').read_text()}")

    def stop(self):
        if self.process is None or self.process.poll() is not None:
            return
        if os.name == "nt":
            subprocess.run([self.programs / "pg_ctl", "kill", "INT", str(self.process.pid)], check=True)
        else:
            self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def url(self, name):
        return f"postgresql://dynamo:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        import psycopg

        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _programs():
    """The folder that holds both `initdb` and `postgres`."""
    folders = [Path(found).resolve().parent] if (found := shutil.which("initdb")) else []
    if shutil.which("pg_config"):
        folders.append(Path(subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((f for f in folders if all(shutil.which(name, path=f) for name in ("initdb", "postgres"))), None)


def _account():
    """PostgreSQL refuses to run as root."""
    if os.name == "nt" or os.geteuid() != 0:
        return {}
    import pwd

    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or users["nobody"]
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


@contextmanager
def running_postgres(fsync="off"):
    # Not under pytest's own folder, which another account cannot enter.
    with tempfile.TemporaryDirectory(prefix="dynamo-postgres-") as folder:
        server = Postgres(_programs(), Path(folder), fsync)
        try:
            server.initialise()
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    if _programs() is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("PostgreSQL's initdb and postgres are not installed.")
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    """What `--db` takes, for an empty database of each kind."""
    if request.param == "sqlite":
        return str(tmp_path / "test 100%25" / "dynamo.sqlite")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def ledger(db):
    opened = Ledger(db)
    yield opened
    opened.close()
