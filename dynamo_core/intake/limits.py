"""How large a file may be. Each limit is far above a real event, and keeps a stray file from stalling a laptop."""

from .findings import Problem

MAX_BYTES = 100_000_000
MAX_EXPANDED_BYTES = 500_000_000
MAX_JSON_BYTES = 10_000_000  # parsed, JSON takes up to 50 times its size
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 30_000_000
MAX_SHEETS = 500
HEADER_WITHIN = 100
MAX_FINDINGS = 200


class UnreadableError(Exception):
    """A problem after which the rest of a file cannot be read."""

    def __init__(self, fault: str, remedy: str, row: int | None = None) -> None:
        super().__init__(fault, remedy)
        self.problem = Problem(fault, remedy, row)


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableError(
            f"It is larger than the limit of {MAX_BYTES // 10**6} MB.", "Split it into smaller files."
        )


def check_extent(rows: int, columns: int) -> None:
    """Refuse a sheet too large to hold, leaving room for the header and the titles above it."""
    _check(rows, MAX_ROWS + HEADER_WITHIN, f"{MAX_ROWS:,} rows")
    _check(columns, MAX_COLUMNS, f"{MAX_COLUMNS:,} columns")
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    _check(cells, MAX_CELLS, f"{MAX_CELLS:,} cells")


def _check(size: int, most: int, limit: str) -> None:
    if size > most:
        raise UnreadableError(
            f"It has more than the limit of {limit}.", "Delete any stray cells far from the table, or split it."
        )
