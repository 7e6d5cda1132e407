import sys
from dataclasses import dataclass

import pytest

from dynamo_core.cli import main


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def dynamo(monkeypatch, capsys, tmp_path):
    """Runs the real entry point in this process. An exception that would print a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DYNAMO_DB", str(tmp_path / "mine.sqlite"))

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["dynamo", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        done = Run(ended.value.code, *capsys.readouterr())
        assert done.code == code, done.err
        return done

    return run
