"""Files on disk, and bytes to text."""

import os
from pathlib import Path
from typing import TypeAlias

import charset_normalizer

from .findings import IntakeError, Problem, Upload
from .limits import MAX_BYTES, UnreadableError, check_bytes

FilePath: TypeAlias = str | os.PathLike[str]


def open_upload(path: FilePath) -> Upload:
    """A file from disk, under its base name."""
    file = Path(path)
    try:
        if file.is_dir():
            raise UnreadableError("This is a folder.", "Name a file in it.")
        check_bytes(file.stat().st_size)
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        check_bytes(len(content))
    except UnreadableError as error:
        problem = error.problem
    except (FileNotFoundError, ValueError):
        problem = Problem("There is no such file.", "Check its name and folder.")
    except OSError as error:
        problem = Problem(f"It cannot be opened: {error.strerror}.", "If another program has it open, close it there.")
    else:
        return Upload(file.name, content)
    raise IntakeError(str(file), [problem])


def decode(content: bytes) -> str | None:
    """The text that bytes hold, or None if they are not text."""
    matches = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # Not best(), which takes a short UTF-8 file with one '−' or '€' for cp1252.
    match = max(matches, key=lambda match: match.multi_byte_usage, default=None)
    text = None if match is None else str(match).lstrip("\ufeff")
    return None if text is None or "\0" in text else text
