"""The parts of an event, one class for each table of the event file. `checks` holds the rules that span them."""

import math
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
    model_validator,
)

from .names import fold
from .outcomes import Outcome
from .table import LARGEST, Count, Flag, Level, Name, NonNegative, Number, Positive, Probability, Table

if TYPE_CHECKING:
    from .plan import Plan
    from .trials import Trials

MAX_FACTORS = 100
MAX_LEVELS = 200
MAX_OUTCOMES = 12
MAX_CASES = 400
MAX_DECISIONS = 12
MAX_PLANS = 12
MAX_TRIALS = 10**9

STATED_AS = {"mtbf": ("at_least", math.exp(-1)), "cep": ("at_most", 0.5)}
"""The threshold and probability that mean the same: 1/e of runs outlast the MTBF, and half of shots land in the CEP."""
_IMPLIED = ("at_most", "at_least", "probability")


class Factor(Table):
    """A condition of a trial: one of several levels, or a number in a range."""

    levels: Annotated[tuple[Level, ...], Field(max_length=MAX_LEVELS)] = ()
    profile: tuple[NonNegative, ...] | None = None
    range: tuple[Number, Number] | None = None
    controllable: Flag = True

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.levels) == (self.range is not None):
            raise ValueError("Give either 'levels' or 'range'.")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("'range' is [low, high], with low below high.")
        if len({fold(level) for level in self.levels}) < len(self.levels):
            raise ValueError("Two 'levels' are the same, or differ only in letter case or spacing.")
        if self.profile is not None and (len(self.profile) != len(self.levels) or not any(self.profile)):
            raise ValueError("'profile' needs one weight for each of the 'levels', not all zero.")
        return self

    @property
    def shares(self) -> tuple[float, ...]:
        """How often each level is met in operation."""
        weights = self.profile or (1.0,) * len(self.levels)
        return tuple(weight / sum(weights) for weight in weights)

    def level(self, setting: str | float) -> str | None:
        """The level that a setting names; `batch = 1` names the level "1"."""
        spellings = {setting} if isinstance(setting, str) else {f"{setting:.15g}", str(setting)}
        return next((level for level in self.levels if level in spellings), None)


class Requirement(Table):
    """One case: in these conditions, this share of trials must meet the threshold, or hit."""

    name: Name
    probability: Probability
    at_most: Number | None = None
    at_least: Number | None = None
    mtbf: Positive | None = None
    cep: Positive | None = None
    where: dict[str, str | Number] = Field(default_factory=dict)
    weight: NonNegative = 1.0
    mandatory: Flag = False
    outcome: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_threshold_and_probability(cls, table: Any) -> Any:
        given = [key for key, value in table.items() if value is not None] if isinstance(table, dict) else []
        if not (stated := next((key for key in given if key in STATED_AS), None)):
            return table
        if others := [key for key in given if key != stated and key in (*STATED_AS, *_IMPLIED)]:
            raise ValueError(f"'{stated}' sets both the threshold and the probability. Remove it, or '{others[0]}'.")
        bound, probability = STATED_AS[stated]
        # A faulty value is reported once, under the key that the user wrote.
        usable = isinstance(table[stated], int | float) and not isinstance(table[stated], bool)
        threshold = table[stated] if usable and 0 < table[stated] <= LARGEST else None
        return table | {bound: threshold, "probability": probability}

    @model_validator(mode="after")
    def _leaves_room_between_its_bounds(self) -> Self:
        if self.at_most is not None and self.at_least is not None and self.at_least >= self.at_most:
            raise ValueError("'at_least' must be below 'at_most': a trial has to fall between them.")
        return self

    @model_serializer(mode="wrap")
    def _as_stated(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if not (self.stated_as and key in _IMPLIED)}

    @property
    def stated_as(self) -> str | None:
        """The key, `mtbf` or `cep`, that was written in place of a threshold and a probability."""
        return next((key for key in STATED_AS if getattr(self, key) is not None), None)

    @property
    def threshold(self) -> float | None:
        """None for a hit/miss outcome, and the upper of two bounds."""
        return self.at_least if self.at_most is None else self.at_most

    @property
    def bounds(self) -> dict[str, float]:
        """By key, the lower first."""
        given = {"at_least": self.at_least, "at_most": self.at_most}
        return {key: bound for key, bound in given.items() if bound is not None}

    @property
    def two_sided(self) -> bool:
        return len(self.bounds) == 2


class Utility(Table):
    """How the cases' OE turns into merit."""

    shape: Literal["linear", "quadratic", "cubic", "step", "soft"] = "soft"
    softness: Positive | None = None
    roll_up: Literal["mean", "all"] | None = None
    construction: Literal["intrinsic", "instantaneous", "compliance", "mid-term"] = "intrinsic"
    confidence: Probability | None = None
    uses: Count | None = None


class Decision(Table):
    """A terminal decision, and what it is worth when the system proves good or bad."""

    if_meets: Number
    if_fails: Number
    imprecision: NonNegative = 0.0
    repairs: tuple[Name, ...] = ()
    """The cases that this decision sets right, if the repair works."""
    repairs_stage: Level | None = None
    """The stage that always passes, if the repair works."""
    repair_chance: Annotated[Number, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _repair_is_whole(self) -> Self:
        if bool(self.repairs or self.repairs_stage) != (self.repair_chance is not None):
            raise ValueError(
                "Give 'repairs', the names of the cases, or 'repairs_stage' together with 'repair_chance'."
            )
        return self


class Costs(Table):
    per_day: NonNegative = 0.0
    per_trial: NonNegative = 0.0
    per_level: dict[str, dict[str, NonNegative]] = Field(default_factory=dict)
    per_run_time: NonNegative = 0.0


class PlanFile(Table):
    file: Annotated[str, StringConstraints(min_length=1)]


class EarlierTest(PlanFile):
    """Results of another test event, each of which counts as `weight` of a trial in the prior."""

    weight: Annotated[Number, Field(gt=0, le=1)]


class Builds(Table):
    """The build of the system that is being judged, and how the trials of any other count."""

    current: Level
    earlier: Literal["pool", "discount", "drop"]
    discount: Annotated[Number, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _discount_is_whole(self) -> Self:
        if (self.earlier == "discount") != (self.discount is not None):
            raise ValueError("Give 'discount', a weight between 0 and 1, with earlier = \"discount\" and only then.")
        return self

    @property
    def weight(self) -> float:
        return float(self.earlier == "pool") if self.discount is None else self.discount


class Limits(Table):
    max_trials: Annotated[Count, Field(le=MAX_TRIALS)] | None = None
    trials_per_day: Count | None = None
    run_length: Positive | None = None


class Event(Table):
    """A test event's whole definition."""

    name: Name
    currency: Annotated[Name, StringConstraints(max_length=12)] = "USD"
    marking: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] = ""
    factors: Annotated[dict[Name, Factor], Field(max_length=MAX_FACTORS)] = Field(default_factory=dict)
    outcomes: Annotated[dict[Name, Outcome], Field(min_length=1, max_length=MAX_OUTCOMES)]
    requirements: Annotated[tuple[Requirement, ...], Field(min_length=1, max_length=MAX_CASES)]
    utility: Utility = Utility()
    decisions: Annotated[dict[Name, Decision], Field(min_length=2, max_length=MAX_DECISIONS)]
    costs: Costs = Costs()
    plans: Annotated[dict[Name, PlanFile], Field(max_length=MAX_PLANS)] = Field(default_factory=dict)
    limits: Limits = Limits()
    builds: Builds | None = None
    earlier_tests: Annotated[dict[Name, EarlierTest], Field(max_length=MAX_PLANS)] = Field(default_factory=dict)

    _plan_rows: Mapping[str, "Plan"] = PrivateAttr(default_factory=dict)
    _earlier_rows: Mapping[str, "Trials"] = PrivateAttr(default_factory=dict)
    _part: int = PrivateAttr(default=0)

    @property
    def plan_rows(self) -> Mapping[str, "Plan"]:
        """Each plan's table. `plans` only names the files; `with_plan_rows` attaches what they hold."""
        return self._plan_rows

    def with_plan_rows(self, rows: Mapping[str, "Plan"]) -> Self:
        event = self.model_copy()
        event._plan_rows = {name: rows[name] for name in self.plans}
        return event

    @property
    def earlier_rows(self) -> Mapping[str, "Trials"]:
        """Each earlier test's results, attached like a plan's rows."""
        return self._earlier_rows

    def with_earlier_rows(self, rows: Mapping[str, "Trials"]) -> Self:
        event = self.model_copy()
        event._earlier_rows = {name: rows[name] for name in self.earlier_tests}
        return event

    def only(self, outcomes: Collection[str]) -> Self:
        """The part of the event that has just these outcomes and their cases. It is for modelling, not for pricing."""
        kept = {name: outcome for name, outcome in self.outcomes.items() if name in outcomes}
        cases = tuple(self.requirements[index] for index in self.cases_of(outcomes))
        event = self.model_copy(update={"outcomes": kept, "requirements": cases})
        event._part = 1 + list(self.outcomes).index(next(iter(kept)))
        return event

    @property
    def part(self) -> int:
        """A number that tells an event's parts apart, and 0 for a whole event."""
        return self._part

    def given(self, detector: str) -> list[str]:
        """The outcomes that exist only when this one is a hit."""
        return [name for name, outcome in self.outcomes.items() if outcome.given == detector]

    def cases_of(self, outcomes: Collection[str]) -> list[int]:
        return [index for index, case in enumerate(self.requirements) if self.outcome_of(case) in outcomes]

    @property
    def trial_by_trial(self) -> bool:
        """Whether the event's one plan is the implicit one, which may stop after any trial up to `max_trials`."""
        simple = len(self.outcomes) == 1 and all(outcome.ignores_factors for outcome in self.outcomes.values())
        return simple and not self.plans and self.limits.max_trials is not None

    @property
    def stake(self) -> float:
        """The most money that rides on whether the system is good."""
        gains = [decision.if_meets - decision.if_fails for decision in self.decisions.values()]
        return max(gains) if max(gains) > 0 else -min(gains)

    @property
    def money_scale(self) -> float:
        """What tolerances are shares of: the stake or, where only precision is paid for, its price."""
        return self.stake or max(decision.imprecision for decision in self.decisions.values())

    @property
    def step_name(self) -> str:
        """What there is a chance to stop after."""
        return "trial" if self.trial_by_trial else "day"

    @property
    def by_boldness(self) -> list[str]:
        """The decisions, from the one that is worth most if the system is good, like accepting, to the safest."""
        return sorted(self.decisions, key=lambda name: (-self.decisions[name].if_meets, self.decisions[name].if_fails))

    @property
    def boldest(self) -> str:
        return self.by_boldness[0]

    @property
    def safest(self) -> str:
        return self.by_boldness[-1]

    def outcome_of(self, case: Requirement) -> str:
        return case.outcome or next(iter(self.outcomes))

    def conditions(self, case: Requirement) -> dict[str, str | float]:
        """The factors that a case fixes, with each level in the factor's own spelling."""
        return {name: self.factors[name].level(value) or value for name, value in case.where.items()}
