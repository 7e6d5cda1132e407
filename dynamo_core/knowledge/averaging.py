"""The limit on cases times conditions times coefficients, which can exhaust memory with each inside its own limit."""

from math import prod

from dynamo_core.errors import DynamoError
from dynamo_core.event import Requirement

from .design import Design
from .profile import MAX_NODES, SOBOL_NODES, SOBOL_SETS

MAX_NUMBERS = 500_000_000


def check_averaging(design: Design) -> None:
    numbers = design.width * sum(_rows(design, case) for case in design.event.requirements)
    if numbers > MAX_NUMBERS:
        raise DynamoError(
            f"Averaging the cases of '{design.outcome}' over their conditions would take {numbers:,} numbers, and the "
            f"limit is {MAX_NUMBERS:,}. Use fewer cases or terms, or fix more factors in each case's 'where'."
        )


def _rows(design: Design, case: Requirement) -> int:
    """About how many a `Profile` keeps for the case: for each node, its own and one for each free number."""
    free = [factor for name, factor in design.factors.items() if name not in case.where]
    nodes = prod(len(factor.levels) or 1 for factor in free)
    return (nodes if nodes <= MAX_NODES else SOBOL_NODES * SOBOL_SETS) * (1 + sum(not f.levels for f in free))
