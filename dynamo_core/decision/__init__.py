"""What to do: OE, the utilities of the terminal decisions, and the value of testing on."""

from .assessment import Assessment, CaseResult, Estimate, Evening, PlanResult, Range, Spread, Status
from .position import Position
from .simulation import Simulation, assess

__all__ = [
    "Assessment",
    "CaseResult",
    "Estimate",
    "Evening",
    "PlanResult",
    "Position",
    "Range",
    "Simulation",
    "Spread",
    "Status",
    "assess",
]
