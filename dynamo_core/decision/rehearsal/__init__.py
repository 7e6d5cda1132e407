"""Rehearse a plan: how following the advice would go, beside the usual rules for stopping."""

from .results import Rehearsal, RuleResult
from .simulated import rehearse

__all__ = ["Rehearsal", "RuleResult", "rehearse"]
