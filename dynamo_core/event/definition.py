"""The parts of an event, one class for each table of the event file. `checks` holds the rules that span them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, StringConstraints, model_validator

from .names import fold, hint

if TYPE_CHECKING:
    from .plan import Plan

LARGEST = 1e30
MAX_FACTORS = 100
MAX_LEVELS = 200
MAX_CASES = 400
MAX_DECISIONS = 12
MAX_PLANS = 12

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-LARGEST, le=LARGEST)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Probability = Annotated[Number, Field(gt=0, lt=1)]
Count = Annotated[int, Field(strict=True, gt=0)]
Flag = Annotated[bool, Field(strict=True)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Level = Annotated[Name, BeforeValidator(lambda level: str(level) if type(level) in (int, float) else level)]


class Table(BaseModel):
    """A table of the event file: immutable, and strict about its keys."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, table: Any) -> Any:
        if isinstance(table, dict) and (unknown := [key for key in table if key not in cls.model_fields]):
            raise ValueError(" ".join(f"Unknown key '{key}'. {hint(key, cls.model_fields)}" for key in unknown))
        return table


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


class RegressionPrior(Table):
    """σ² ~ InvGamma(w/2, w·sigma²/2) with w the `sigma_weight`; given σ, c ~ Normal(mean, σ²·diag(sd²)/sigma²)."""

    mean: dict[str, Number] = {}
    sd: dict[str, Annotated[Positive, Field(ge=1 / LARGEST)]]
    sigma: Annotated[Positive, Field(ge=1 / LARGEST)]
    sigma_weight: Annotated[Positive, Field(ge=1 / LARGEST)]


class Outcome(Table):
    """What a trial measures, and how it depends on the factors."""

    model: Literal["normal", "lognormal"]
    terms: tuple[Name, ...] | None = None
    prior: RegressionPrior

    @property
    def positive(self) -> bool:
        """Whether only values above zero are possible."""
        return self.model == "lognormal"


class Requirement(Table):
    """One case: in these conditions, this share of trials must meet the threshold."""

    name: Name
    probability: Probability
    at_most: Number | None = None
    at_least: Number | None = None
    where: dict[str, str | Number] = {}
    weight: NonNegative = 1.0
    mandatory: Flag = False
    outcome: Name | None = None

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        if (self.at_most is None) == (self.at_least is None):
            raise ValueError("Give either 'at_most' or 'at_least'.")
        return self

    @property
    def threshold(self) -> float:
        return next(bound for bound in (self.at_most, self.at_least) if bound is not None)


class Utility(Table):
    """How the cases' OE turns into merit."""

    shape: Literal["linear", "quadratic", "cubic", "step", "soft"] = "soft"
    softness: Positive | None = None
    roll_up: Literal["mean", "all"] | None = None
    construction: Literal["intrinsic"] = "intrinsic"


class Decision(Table):
    """A terminal decision, and what it is worth when the system proves good or bad."""

    if_meets: Number
    if_fails: Number
    imprecision: NonNegative = 0.0


class Costs(Table):
    per_day: NonNegative = 0.0
    per_trial: NonNegative = 0.0
    per_level: dict[str, dict[str, NonNegative]] = {}


class PlanFile(Table):
    file: Annotated[str, StringConstraints(min_length=1)]


class Limits(Table):
    max_trials: Count | None = None
    trials_per_day: Count | None = None


class Event(Table):
    """A test event's whole definition."""

    name: Name
    currency: Annotated[Name, StringConstraints(max_length=12)] = "USD"
    marking: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] = ""
    factors: Annotated[dict[Name, Factor], Field(max_length=MAX_FACTORS)] = {}
    outcomes: Annotated[dict[Name, Outcome], Field(min_length=1, max_length=1)]
    requirements: Annotated[tuple[Requirement, ...], Field(min_length=1, max_length=MAX_CASES)]
    utility: Utility = Utility()
    decisions: Annotated[dict[Name, Decision], Field(min_length=2, max_length=MAX_DECISIONS)]
    costs: Costs = Costs()
    plans: Annotated[dict[Name, PlanFile], Field(max_length=MAX_PLANS)] = {}
    limits: Limits = Limits()

    _plan_rows: Mapping[str, "Plan"] = PrivateAttr(default_factory=dict)

    @property
    def plan_rows(self) -> Mapping[str, "Plan"]:
        """Each plan's table. `plans` only names the files; `with_plan_rows` attaches what they hold."""
        return self._plan_rows

    def with_plan_rows(self, rows: Mapping[str, "Plan"]) -> Self:
        event = self.model_copy()
        event._plan_rows = {name: rows[name] for name in self.plans}
        return event

    @property
    def stake(self) -> float:
        """The most money that rides on whether the system is good: the scale of every tolerance."""
        gains = [decision.if_meets - decision.if_fails for decision in self.decisions.values()]
        return max(gains) if max(gains) > 0 else -min(gains)

    def outcome_of(self, case: Requirement) -> str:
        return case.outcome or next(iter(self.outcomes))

    def conditions(self, case: Requirement) -> dict[str, str | float]:
        """The factors that a case fixes, with each level in the factor's own spelling."""
        return {name: self.factors[name].level(value) or value for name, value in case.where.items()}
