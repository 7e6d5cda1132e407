"""Where `pages/`, `assets/` and `migrations/` are: beside the package in a checkout, inside it once installed."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_bundled"

ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parent
PAGES_PACKAGE = "dynamo_core._bundled.pages" if ROOT == _BUNDLED else "pages"
EXAMPLES = _PACKAGE / "examples"
