"""Regressions with no conjugate prior: logistic, heavy tails, censored values and day-to-day shifts."""

from .knowledge import SampledKnowledge

__all__ = ["SampledKnowledge"]
