"""What a trial can measure: one class for each model, with its prior.

Other layers ask an outcome about its properties, never for its model's name.
"""

import math
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from .table import LARGEST, Level, Name, Number, Positive, Table, refuse_unknown_keys

if TYPE_CHECKING:
    from .definition import Requirement

MODELS = ("normal", "lognormal", "logistic", "bernoulli", "rayleigh", "exponential")

MAX_STAGES = 12

Stages = Annotated[tuple[Level, ...], Field(max_length=MAX_STAGES)]
"""In the order in which a trial passes them."""
Scale = Annotated[Positive, Field(ge=1 / LARGEST)]


class RegressionPrior(Table):
    """σ² ~ InvGamma(w/2, w·sigma²/2) with w the `sigma_weight`; given σ, c ~ Normal(mean, σ²·diag(sd²)/sigma²)."""

    mean: dict[str, Number] = Field(default_factory=dict)
    sd: dict[str, Scale]
    sigma: Scale
    sigma_weight: Scale

    def strengthened(self, times: float) -> dict[str, Any]:
        """The keys that change if the prior is to be worth so many times as many trials."""
        return {
            "sd": {key: sd / math.sqrt(times) for key, sd in self.sd.items()},
            "sigma_weight": self.sigma_weight * times,
        }


class LogisticPrior(Table):
    """c ~ Normal(mean, diag(sd²))"""

    mean: dict[str, Number] = Field(default_factory=dict)
    sd: dict[str, Scale]

    def strengthened(self, times: float) -> dict[str, Any]:
        return {"sd": {key: sd / math.sqrt(times) for key, sd in self.sd.items()}}


class HitMissPrior(Table):
    """p ~ Beta(a, b)"""

    a: Scale
    b: Scale

    def strengthened(self, times: float) -> dict[str, Any]:
        return {"a": self.a * times, "b": self.b * times}


class MissDistancePrior(Table):
    """λ = 1/(2σ²) ~ Gamma(shape w, rate 2·w·sigma²), with w the `sigma_weight`."""

    sigma: Scale
    sigma_weight: Scale

    @property
    def shape(self) -> float:
        return self.sigma_weight

    @property
    def rate(self) -> float:
        return 2 * self.sigma_weight * self.sigma**2

    def strengthened(self, times: float) -> dict[str, Any]:
        return {"sigma_weight": self.sigma_weight * times}


class TimeToFailurePrior(Table):
    """λ ~ Gamma(shape w, rate w·mean), with w the `weight`."""

    mean: Scale
    weight: Scale

    @property
    def shape(self) -> float:
        return self.weight

    @property
    def rate(self) -> float:
        return self.weight * self.mean

    def strengthened(self, times: float) -> dict[str, Any]:
        return {"weight": self.weight * times}


class _Outcome(Table):
    hit_miss: ClassVar[bool] = False
    """A trial is 1 for a hit or 0 for a miss, and a requirement has no threshold."""
    non_negative: ClassVar[bool] = False
    """Zero is possible, and nothing below it."""
    censorable: ClassVar[bool] = False
    """A trial may be known only to exceed a value or, unless it is `timed`, to fall short of one."""
    timed: ClassVar[bool] = False
    """The value is how long the trial ran, so `per_run_time` and `run_length` apply."""
    ignores_factors: ClassVar[bool] = False
    reading_label: ClassVar[str | None] = None
    """What `reading` gives. In lower case, it is the key that states a requirement that way."""

    given: Name | None = None
    """The hit/miss outcome that must be a hit for this one to exist."""

    @property
    def positive(self) -> bool:
        """Whether only values above zero are possible."""
        return False

    @property
    def needs_days(self) -> bool:
        return False

    @property
    def stage_names(self) -> tuple[str, ...]:
        return self.stages if isinstance(self, HitMiss | Logistic) else ()

    @property
    def conjugate(self) -> bool:
        """Whether the posterior has a closed form, at least until a regression's trial is censored."""
        return True

    def reading(self, case: "Requirement", oe: float) -> float | None:
        """A case's OE as this outcome's users think of it. None where they have no such figure, or it is infinite.

        The map is monotone, so it carries quantiles to quantiles, perhaps in reverse order. It does not carry means.
        """
        return None


class _Linear(_Outcome):
    terms: tuple[Name, ...] | None = None
    day_shift: Scale | None = None
    """Each day adds a shared Normal(0, τ²) shift to x·c, with τ ~ HalfNormal(day_shift)."""

    @property
    def needs_days(self) -> bool:
        return self.day_shift is not None


class Logistic(_Linear):
    """A hit or a miss that depends on the factors."""

    hit_miss = True

    model: Literal["logistic"]
    prior: LogisticPrior
    stages: Stages = ()

    @property
    def conjugate(self) -> bool:
        return False


class Regression(_Linear):
    """A measurement that depends on the factors."""

    censorable = True

    model: Literal["normal", "lognormal"]
    prior: RegressionPrior
    tails: Annotated[Number, Field(ge=1, le=1000)] | None = None
    """The degrees of freedom of Student-t errors."""

    @property
    def conjugate(self) -> bool:
        return self.tails is None and self.day_shift is None and self.given is None

    @property
    def positive(self) -> bool:
        return self.model == "lognormal"


class _FactorFree(_Outcome):
    ignores_factors = True
    terms: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _has_no_terms(cls, table: Any) -> Any:
        if isinstance(table, dict) and "terms" in table:
            raise ValueError("This model is the same in all conditions, so it has no 'terms'. Remove them.")
        return table


class HitMiss(_FactorFree):
    hit_miss = True

    model: Literal["bernoulli"]
    prior: HitMissPrior
    stages: Stages = ()


class _Rate(_FactorFree):
    """The value, raised to `power`, is exponential with rate λ."""

    non_negative = True
    power: ClassVar[int]
    reading_hazard: ClassVar[float]
    """λ · reading^power"""

    def reading_at(self, rate: float) -> float | None:
        """The MTBF or CEP of a system whose λ is `rate`."""
        reading = (self.reading_hazard / rate) ** (1 / self.power) if rate > 0 else math.inf
        return reading if math.isfinite(reading) else None

    def reading(self, case: "Requirement", oe: float) -> float | None:
        beyond = oe if case.at_most is None else 1 - oe
        if case.threshold is None or case.two_sided:
            return None
        return self.reading_at(-math.log(beyond) / case.threshold**self.power) if beyond > 0 else 0.0


class MissDistance(_Rate):
    power = 2
    reading_label = "CEP"
    reading_hazard = math.log(2)

    model: Literal["rayleigh"]
    prior: MissDistancePrior


class TimeToFailure(_Rate):
    power = 1
    reading_label = "MTBF"
    reading_hazard = 1.0
    censorable = True
    timed = True

    model: Literal["exponential"]
    prior: TimeToFailurePrior


def _with_model_spelled_right(table: Any) -> Any:
    """Without a model no class is chosen, so none would notice that the key is only misspelled."""
    if isinstance(table, dict) and "model" not in table:
        refuse_unknown_keys(table, Regression.model_fields)
    return table


Outcome: TypeAlias = Annotated[
    Regression | Logistic | HitMiss | MissDistance | TimeToFailure,
    Field(discriminator="model"),
    BeforeValidator(_with_model_spelled_right),
]
