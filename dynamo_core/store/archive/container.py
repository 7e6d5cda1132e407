"""The zip: a manifest with checksums, `tables/NAME.jsonl`, and `files/DIGEST`. Nothing is ever extracted by name."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import BaseModel, Field

from dynamo_core.errors import DynamoError

FORMAT, FORMAT_VERSION = "dynamo-event", 1
MANIFEST = "manifest.json"
MAX_EXPANDED_BYTES = 2_000_000_000
MAX_MEMBERS = 20_000
MAX_PIECE_BYTES = 250_000_000
"""Of what is held in memory at once: a file, or a row."""
MAX_MANIFEST_BYTES = 200 * MAX_MEMBERS
_UNREADABLE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)


class ArchiveError(DynamoError):
    """Its text goes on from the archive's name."""


def damaged(detail: str) -> ArchiveError:
    return ArchiveError(f"is damaged: {detail}. Copy it again, or make a new archive.")


def too_new(what: str) -> ArchiveError:
    return ArchiveError(f"was made by a newer release of Dynamo ({what}). To open it, upgrade Dynamo.")


class Manifest(BaseModel):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    marking: str
    event_id: str
    revision: int = Field(ge=1, lt=2**31)
    schema_version: str
    program_version: str
    made: datetime
    checksums: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of every other member."""


def pack(target: IO[bytes], manifest: Manifest, members: Iterable[tuple[str, Iterable[bytes]]]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        archive.comment = manifest.marking.encode()
        for name, pieces in members:
            digest = hashlib.sha256()
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    _check_piece(len(piece))
                    digest.update(piece)
                    member.write(piece)
            manifest.checksums[name] = digest.hexdigest()
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        _check_size(archive)  # a backup that could not be restored is worse than none


class Unpacked:
    """An archive whose members all match their checksums."""

    def __init__(self, source: IO[bytes]) -> None:
        try:
            self._zip = ZipFile(source)
        except _UNREADABLE:
            raise ArchiveError("is not a zip file, or is cut short. Copy it again, or make a new archive.") from None
        _check_size(self._zip)
        self.manifest = self._manifest()
        if sorted(self._zip.namelist()) != sorted([MANIFEST, *self.manifest.checksums]):
            raise damaged("its contents are not those that its manifest lists")
        for name, checksum in self.manifest.checksums.items():
            with self._open(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != checksum:
                    raise damaged(f"{name[:80]!r} does not match its checksum")

    def names(self, folder: str) -> list[str]:
        return [name for name in self.manifest.checksums if name.startswith(f"{folder}/")]

    def content(self, name: str) -> bytes:
        _check_piece(size := self._zip.getinfo(name).file_size)
        with self._open(name) as member:
            return bytes(member.read(size))

    def rows(self, name: str) -> Iterator[Any]:
        with self._open(name) as member:
            while line := member.readline(MAX_PIECE_BYTES + 1):
                _check_piece(len(line))
                yield json.loads(line)

    @contextmanager
    def _open(self, name: str) -> Iterator[Any]:
        # With these two methods, zipfile expands no more than is asked for, and stops at a member's stated size.
        if self._zip.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged(f"{name[:80]!r} has been compressed again in another way")
        try:
            with self._zip.open(name) as member:
                yield member
        except _UNREADABLE:
            raise damaged(f"{name[:80]!r} cannot be read") from None

    def _manifest(self) -> Manifest:
        foreign = ArchiveError(
            "is not a Dynamo archive. Choose a file that was made by `dynamo archive` or its button."
        )
        if MANIFEST not in self._zip.namelist() or self._zip.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
            raise foreign
        try:
            stated = json.loads(self.content(MANIFEST))
            if not isinstance(stated, dict) or stated.get("format") != FORMAT:
                raise foreign
            if isinstance(version := stated.get("format_version"), int) and version > FORMAT_VERSION:
                raise too_new(f"archive format {version}; this release knows up to {FORMAT_VERSION}")
            return Manifest.model_validate(stated)
        except (ValueError, RecursionError):
            raise damaged("its manifest cannot be read") from None


def _check_size(archive: ZipFile) -> None:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        raise _too_large(f"{MAX_MEMBERS:,} files")
    if sum(member.file_size for member in members) > MAX_EXPANDED_BYTES:
        raise _too_large(f"{MAX_EXPANDED_BYTES // 10**6:,} MB once expanded")


def _check_piece(size: int) -> None:
    if size > MAX_PIECE_BYTES:
        raise _too_large(f"{MAX_PIECE_BYTES // 10**6:,} MB for one file or row")


def _too_large(limit: str) -> ArchiveError:
    return ArchiveError(f"is over the limit of {limit}. To move so large an event, copy its whole database.")
