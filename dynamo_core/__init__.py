"""Dynamo: Bayesian decisions for a live test event.

from dynamo_core import assess, load_event, read_trials

event = load_event("event.toml")
print(assess(event, read_trials(event, "trials.csv")).recommendation)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import DynamoError

if TYPE_CHECKING:
    from .decision import Assessment
    from .intake import load_event, read_trials
    from .python_api import assess

__all__ = ["Assessment", "DynamoError", "assess", "load_event", "read_trials"]
__version__ = "0.2.0"

_HOMES = {"Assessment": "decision", "assess": "python_api", "load_event": "intake", "read_trials": "intake"}


def __getattr__(name: str) -> Any:
    # Importing on first use keeps `dynamo --help` from waiting for pandas and SciPy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
