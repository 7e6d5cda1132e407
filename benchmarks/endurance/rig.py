"""What the endurance runs share: databases, servers forked from this process, and simulated trials to upload."""

import importlib
import itertools
import multiprocessing
import re
import tempfile
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

from argon2 import PasswordHasher, profiles

from dynamo_core.intake import open_definition, open_upload
from dynamo_core.paths import EXAMPLES, PAGES_PACKAGE
from dynamo_core.roles import Role
from dynamo_core.service import accounts
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import Ledger
from dynamo_core.service.workspace import Workspace
from dynamo_core.web import Server, create_app
from tests.databases import running_postgres
from tests.events import example
from tests.web.people import PASSWORD

KINDS = ("SQLite", "PostgreSQL")
EVENT = "radar"
TRIALS = f"/api/events/{EVENT}/trials?same-day=add&repeats=add"
FORK = multiprocessing.get_context("fork")


@contextmanager
def databases(kind):
    """Gives a function that makes empty databases, which write through to the disk."""
    if kind == "PostgreSQL":
        with running_postgres(fsync="on") as server:
            yield server.new_database
    else:
        with tempfile.TemporaryDirectory(prefix="dynamo-endurance-") as folder:
            numbers = itertools.count()
            yield lambda: str(Path(folder) / f"{next(numbers)}.sqlite")


def furnish(db, uploaders=1):
    """The radar after three days, an account for each role, and the headers of each uploader's token."""
    accounts.HASHER = PasswordHasher.from_parameters(profiles.CHEAPEST)  # signing in is not what is measured
    with closing(Ledger(db)) as ledger:
        ledger.create(EVENT, *open_definition(EXAMPLES / EVENT / "event.toml"), "director")
        import_uploads(ledger, EVENT, [open_upload(EXAMPLES / EVENT / "trials.csv")], {}, "analyst")
        register = accounts.Accounts(ledger)
        for role in (Role.ADMIN, Role.ANALYST, Role.VIEWER):
            register.add(str(role), role, PASSWORD)
        tokens = [register.add_token(f"uploader-{number}", Role.ANALYST, "analyst") for number in range(uploaders)]
    return [{"Authorization": f"Bearer {token}", "Content-Type": "text/csv"} for token in tokens]


def trial_file(name, day, count, rng):
    """Simulated trials under new ids: the file, and each id's outcome."""
    rows = example(EVENT).trials.sample(count, replace=True, random_state=rng)
    outcomes = rows["poo_error_m"] * rng.lognormal(0, 0.05, count)
    rows = rows.assign(trial=[f"{name}-{row}" for row in range(count)], day=day, poo_error_m=outcomes.round(6))
    return rows.to_csv(index=False).encode(), list(zip(rows["trial"], rows["poo_error_m"], strict=True))


def stored_trials(db):
    """How often each id and outcome is stored, apart from those that `furnish` put there."""
    with closing(Ledger(db)) as ledger:
        trials = ledger.snapshot(EVENT).trials.iloc[len(example(EVENT).trials) :]
    return Counter(zip(trials["trial"], trials["poo_error_m"], strict=True))


class App:
    """What `dynamo serve` runs, in a child process. Forking spares each start the imports."""

    def __init__(self, db, instrument=lambda: None):
        importlib.import_module(PAGES_PACKAGE)
        ours, theirs = FORK.Pipe()

        def serve():
            instrument()
            server = Server(create_app(Workspace(db)), "127.0.0.1", 0)
            theirs.send(server.url)
            server.run()

        self.process = FORK.Process(target=serve, daemon=True)
        self.process.start()
        theirs.close()
        self.url = ours.recv()
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()

    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / 100
