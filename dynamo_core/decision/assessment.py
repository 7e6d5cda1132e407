"""An assessment as plain data: what `--json` prints, the store keeps and the figures draw."""

from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from dynamo_core.event import Day
from dynamo_core.knowledge import Array

from .basis import Basis


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Spread(Result):
    """A belief about an OE. `low` and `high` are its 10% and 90% quantiles."""

    mean: float
    sd: float
    low: float
    high: float


class CaseResult(Result):
    oe: Spread
    probability_met: float
    trials: int
    """How many were run at the case's levels."""
    untested: list[str]
    """The case's conditions that lie outside all those tested, in words."""

    @property
    def probably_fails(self) -> bool:
        return self.probability_met < 0.5


class Estimate(Result):
    value: float
    se: float


class Range(Result):
    """What is expected, and the 10% and 90% quantiles."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Array) -> Self:
        low, high = np.quantile(values, [0.1, 0.9], method="inverted_cdf")
        return cls(mean=values.mean(), low=low, high=high)


class PlanResult(Result):
    next_day_cost: float
    days_left: int
    one_day: Estimate
    whole_plan: Estimate
    sequential: Estimate
    next_day_plan: str
    """Whose day is run next: the plan itself, unless this is the option of choosing among plans."""
    next_day_worth: float
    """The most that the next day is worth paying, given what it opens up."""
    further_days: Range
    further_spend: Range
    from_imprecision: float
    """How much of the gain over deciding now would go if no decision had a cost of imprecision."""


class Status(Result):
    """The part of an assessment that needs no look-ahead."""

    trials: int
    outcomes: dict[str, Any]
    cases: dict[str, CaseResult]
    oe: Spread
    build: Basis | None = None

    @property
    def failing_cases(self) -> list[str]:
        return [name for name, case in self.cases.items() if case.probably_fails]


class Assessment(Status):
    decisions: dict[str, float]
    intrinsic: dict[str, float] = Field(default_factory=dict)
    """Each decision's utility with the truth known, averaged over what the truth may be (equation 12)."""
    cost_of_imprecision: dict[str, float] = Field(default_factory=dict)
    """The intrinsic utility less the utility (equation 13). Where negative, the utility punishes learning."""
    best_decision: str
    """The best terminal decision, whatever the recommendation."""
    break_even_oe: float | None
    """The OE, if every case had it for certain, at which the decision best for a good system starts to pay."""
    perfect_information: float
    chance_wrong: float
    """That with the truth known, another decision would prove better than `best_decision`."""
    doubt: dict[str, float]
    """Each case's share of the doubt about which terminal decision is right."""
    plans: dict[str, PlanResult]
    recommendation: str
    runner_up: str
    margin: Estimate
    close_call: bool
    continue_priced: bool
    seed: int

    @property
    def best_plan(self) -> str | None:
        return max(self.plans, key=lambda name: self.plans[name].sequential.value, default=None)

    @property
    def next_day_plan(self) -> str | None:
        """The plan whose day to run, if the test goes on."""
        return self.plans[self.best_plan].next_day_plan if self.best_plan else None


class Evening(NamedTuple):
    """An assessment as it stood after a day or, with no day, before the first."""

    day: Day | None
    assessment: Assessment
