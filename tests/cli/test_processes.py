"""What only a process of its own can show."""

import json
import os
import subprocess
import sys

from dynamo_core.paths import ROOT
from tests.servers import DYNAMO, Served


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *DYNAMO[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "assess" in done.stdout
    assert "typer" in imported
    assert not imported & {"pandas", "dash", "numpy", "scipy", "sqlalchemy"}


def test_a_mistake_prints_no_traceback(tmp_path):
    done = subprocess.run([*DYNAMO, "assess", "absent.toml"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "absent.toml: There is no such file. Check its name and folder.\n"


def test_the_demo_keeps_nothing_and_leaves_the_users_database_alone(tmp_path):
    with Served(tmp_path, *DYNAMO, "demo", "--no-browser") as demo:
        assert json.loads(demo.fetch("/api/events/radar/assessment"))["trials"] == 54
        assert list(demo.temporary.glob("*/demo.sqlite"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log", "temp"]
    if os.name != "nt":  # where ending a process gives it no time to tidy up
        assert not list(demo.temporary.iterdir())


def test_app_py_serves_the_database_of_the_environment(tmp_path):
    with Served(tmp_path, sys.executable, ROOT / "app.py") as served:
        assert json.loads(served.fetch("/healthz")) == {"status": "ok"}
        assert served.db.exists()
