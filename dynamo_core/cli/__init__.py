"""The `dynamo` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import io
import os
import sys

import typer

from dynamo_core import __version__
from dynamo_core.errors import DynamoError

from . import accounts, analysis, dashboard, events, record, reports, scoring, setup

app = typer.Typer(
    help="Run a live test event: daily trials in; continue, accept or reject out, in money.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _group in (dashboard, analysis, setup, events, scoring, record, reports, accounts):
    app.add_typer(_group.commands)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version and exit.")) -> None:
    if version:
        print(f"dynamo {__version__}")
        raise typer.Exit


def main() -> None:
    # The matrices are small, so BLAS threads would only spin and compete with the web server's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or Python's last collection spends a fifth of a second on pandas and SciPy
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # a Windows pipe would be Windows-1252
    try:
        app(prog_name="dynamo")
    except DynamoError as error:
        print(error, file=sys.stderr)
        raise SystemExit(1) from None
