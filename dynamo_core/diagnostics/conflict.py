"""What a check reports."""

from dataclasses import dataclass
from enum import Enum, auto

ALARM = 0.006
"""Each test's chance of a false alarm. Together they stay under 5%: `benchmarks/model_checks.py` measures it."""


class Kind(Enum):
    RIGHT_SKEW = auto()
    LEFT_SKEW = auto()
    OUTLIERS = auto()
    SPREAD = auto()
    DAY_SHIFTS = auto()
    MISSING_TERM = auto()
    UNEQUAL_SCATTER = auto()
    POOR_COVERAGE = auto()
    PRIOR_LEVEL = auto()
    PRIOR_EFFECT = auto()
    PRIOR_SCATTER = auto()
    CONFOUNDED_WITH_DAY = auto()
    CONFOUNDED = auto()


@dataclass(frozen=True)
class Conflict:
    kind: Kind
    about: tuple[str, ...] = ()
    """The factors concerned."""
    size: float = 0.0
    """For coverage, the share inside. Otherwise positive where the trials are higher or wider than expected."""
