"""Detect, then measure: a hit/miss outcome, and the measurements that exist only when it is a hit."""

from .knowledge import DetectionKnowledge

__all__ = ["DetectionKnowledge"]
