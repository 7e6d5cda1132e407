"""The commands that report on an event, and archive it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated

import typer

from dynamo_core.errors import DynamoError

from .options import Database, EventId, opened

commands = typer.Typer()


@commands.command()
def report(
    event_id: EventId,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")],
    db: Database = None,
) -> None:
    """Write the daily brief or final report, as one HTML file."""
    from dynamo_core.service.report import reported

    with opened(db) as workspace, _replacing(output) as file:
        written = reported(workspace, workspace.ledger.snapshot(event_id)).wait()
        file.write(written.html.encode(errors="replace"))
    print(f"Wrote the {written.report.title.lower()} of revision {written.report.revision} to {output}.")


@commands.command()
def archive(
    event_id: EventId,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The file to write.")],
    db: Database = None,
) -> None:
    """Write an event, with its history and files, as one zip."""
    from dynamo_core.service import archive as archives

    with opened(db) as workspace, _replacing(output) as file:
        revision = archives.archive(workspace.ledger, event_id, file)
    print(f"Archived '{event_id}' up to revision {revision}. Restore it with: dynamo unarchive {output}")


@commands.command()
def unarchive(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="An archive.")],
    event_id: Annotated[str | None, typer.Option("--id", help="Default: the id that the event had.")] = None,
    db: Database = None,
) -> None:
    """Restore an archived event, as a new event of this database."""
    from dynamo_core.service import archive as archives

    try:
        source = file.open("rb")
    except OSError as error:
        raise DynamoError(f"{file} cannot be read ({error.strerror}). Nothing was restored.") from None
    with source, opened(db) as workspace:
        print(archives.restored_summary(archives.unarchive(workspace.ledger, file.name, source, event_id)))


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole, so that a failure never costs the last backup."""
    if path.suffix.lower() not in (".html", ".htm", ".zip") and path.exists():
        raise DynamoError(f"{path} exists, and is not a report or an archive. Give another name. Nothing was written.")
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise DynamoError(f"{path} cannot be written ({error.strerror}). Close it, or give another.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
