"""An event with its whole history as one zip: `container` is the file's format, and `transfer` moves the rows.

An archive is stored data, so every later release must open it.
"""

from .container import ArchiveError, Manifest
from .transfer import read_archive, write_archive

__all__ = ["ArchiveError", "Manifest", "read_archive", "write_archive"]
