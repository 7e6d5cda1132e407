"""Whether a model fits its trials, and what it has learned. Models are asked only for draws, never for their names."""

from .conflict import Conflict, Kind
from .diagnosis import Diagnosis, diagnose

__all__ = ["Conflict", "Diagnosis", "Kind", "diagnose"]
