"""A prior as judgements in real units, in both directions: what it implies, and the prior that an answer asks for.

Every interval is an 80% one, like the gauge's wedge. An answer changes only the keys that it speaks of.
"""

from .linear import LinearPrior
from .single import ChancePrior, RatePrior

__all__ = ["ChancePrior", "LinearPrior", "RatePrior"]
