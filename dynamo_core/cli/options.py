"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from dynamo_core.service.workspace import Workspace

EventFile = Annotated[Path, typer.Argument(metavar="EVENT.toml", help="The event file.")]
TrialFiles = Annotated[list[Path] | None, typer.Argument(metavar="[TRIALS]...", help="Trial files, CSV or xlsx.")]
EventId = Annotated[str, typer.Argument(metavar="ID", help="The event's id.")]
Database = Annotated[
    str | None,
    typer.Option(metavar="URL", envvar="DYNAMO_DB", help="An SQLite file or a PostgreSQL URL. Default: your own file."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of the simulation.")]

_ANSWERS: dict[str, tuple[Any, str]] = {
    "decimal": (Literal["point", "comma"], "The decimal mark, where 1,234 can be read two ways."),
    "dates": (Literal["dmy", "mdy"], "The order in dates, where 03/04/2026 can be read two ways."),
    "day": (str, "The day, a number or a date, of trials that have none."),
    "build": (str, "The build of the system, for new trials that name none."),
    "earlier-builds": (Literal["pool", "discount", "drop"], "How earlier builds' trials count, when a new one comes."),
    "discount": (str, "With --earlier-builds discount: the weight of each such trial, from 0 to 1."),
    "current-build": (str, "The build being judged, where the days do not tell."),
    "sheet": (str, "The sheet to read, where several hold trials."),
    "blank-outcomes": (Literal["skip"], "Leave out rows that have no outcome."),
    "same-day": (Literal["add", "add-all", "replace"], "For trials without ids on a day that already has some."),
    "changed": (Literal["correct", "keep", "add"], "For known ids with other values."),
    "repeats": (Literal["skip", "add", "move"], "For rows equal to known trials under another day or id."),
}


def answering(*kinds: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command an option for each kind of question (by default, all), gathered into its `answers`."""
    names = {kind.replace("-", "_"): kind for kind in kinds or _ANSWERS}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def answered(**arguments: Any) -> None:
            answers = {kind: value for name, kind in names.items() if (value := arguments.pop(name)) is not None}
            command(answers=answers, **arguments)

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "answers"]
        added = [_answer_option(name, *_ANSWERS[kind]) for name, kind in names.items()]
        answered.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        answered.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return answered

    return decorate


def _answer_option(name: str, choices: Any, words: str) -> inspect.Parameter:
    annotation = Annotated[choices | None, typer.Option(help=words)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@contextmanager
def opened(db: str | None) -> Iterator["Workspace"]:
    from dynamo_core.service.workspace import Workspace

    workspace = Workspace(db or None)
    try:
        yield workspace
    finally:
        workspace.ledger.close()
