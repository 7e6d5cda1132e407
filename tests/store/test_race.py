"""Real processes that open an empty database, create one event and upload the same files, all at once."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing

from dynamo_core.service.ledger import Ledger

WORKER = """
import json, sys
import alembic.command
from dynamo_core.errors import DynamoError
from dynamo_core.intake import open_definition, open_upload
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import Ledger

def together():
    print("ready", flush=True)
    input()

together()
ledger = Ledger(sys.argv[1])
together()
try:
    created = bool(ledger.create("radar", *open_definition(EXAMPLES / "radar" / "event.toml"), "ann"))
except DynamoError as error:
    assert "already an event" in str(error), error
    created = False
receipts = []
for name in ("trials.csv", "later-trials.csv"):
    together()
    receipts += import_uploads(ledger, "radar", [open_upload(EXAMPLES / "radar" / name)], {}, "ann")
print(json.dumps({"created": created, "new": [receipt.new for receipt in receipts]}))
"""


def test_simultaneous_processes_store_everything_once(db):
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        workers = [stack.enter_context(subprocess.Popen([sys.executable, "-c", WORKER, db], **pipes)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        for _ in range(4):
            assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * 2
            for worker in workers:
                worker.stdin.write("\n")
        results = [json.loads(worker.communicate(timeout=120)[0]) for worker in workers]

    with closing(Ledger(db)) as ledger:
        snapshot, batches = ledger.snapshot("radar"), ledger.batches("radar")
    assert sorted(result["created"] for result in results) == [False, True]
    assert sorted(result["new"][0] for result in results) == [0, 54]
    assert sorted(result["new"][1] for result in results) == [0, len(snapshot.trials) - 54]
    assert (snapshot.revision, len(batches), snapshot.trials.trial.is_unique) == (3, 2, True)
