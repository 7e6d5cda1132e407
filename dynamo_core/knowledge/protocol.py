"""What the decision layer asks of a model. It never asks which model it has.

Randomness comes in as standard normals, so that the caller can stratify them without knowing what they drive.
Arrays over cases have the cases on their first axis.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dynamo_core.event import Trials

if TYPE_CHECKING:
    from .groups import Groups

Array: TypeAlias = NDArray[Any]

VAST = 1e9


class Margins(NamedTuple):
    """A rough normal belief about Φ⁻¹(OE), as (cases, futures). It steers the stopping rule, and prices nothing."""

    mean: Array
    sd: Array

    def single(self) -> tuple[Array, Array]:
        """The mean and variance in single precision. Where either is vast, only their ratio matters."""
        mean, sd = self
        if max(np.abs(mean).max(initial=0), sd.max(initial=0)) > VAST:
            excess = np.maximum(np.maximum(np.abs(mean), sd) / VAST, 1)
            mean, sd = mean / excess, sd / excess
        return mean.astype(np.float32), np.square(sd).astype(np.float32)


class Information(NamedTuple):
    """What trials would add to the precision of some standard normals that stand for a future's doubt."""

    matrices: Array  # (groups, normals, normals)
    groups: "Groups"


class Futures(Protocol):
    """Many states that knowledge could be in after some further days. An immutable value."""

    def __len__(self) -> int: ...

    @property
    def run_time(self) -> Array:
        """How long each future's trials ran on its last day, in all. Zero unless the outcome is a time to failure."""

    def day_width(self, settings: pd.DataFrame) -> int:
        """How many normals a future needs to run these trials."""

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        """Run the trials in every future. `normals` is (futures, day_width); `seed` draws all else.

        Trials that finish a day already begun have that day, as `Trials` name it, in a `day` column.
        """

    def margins(self) -> Margins: ...

    def information(self, settings: pd.DataFrame) -> Information:
        """Roughly, and averaged over the factors left open. With `gradient`, it says which trials are worth running."""

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        """(futures, normals): the slope of Σ sway · Φ⁻¹(OE) along the normals of `information`.

        `sway` is (cases, futures). The slope is taken at the posterior's centre, or `at` a (futures, draw_width) draw.
        """

    def draw_oe(self, normals: Array) -> Array:
        """Each case's OE for parameters drawn from each future's posterior.

        `normals` is (futures, draws, draw_width), and the result is (cases, futures, draws). Where knowledge is not
        `conjugate`, each draw is exact, but after a day a future's draws may all be the same one.
        """

    def believed_oe(self, normals: Array) -> Array:
        """As `draw_oe`, but the draws are always independent, and may be only approximate."""

    def take(self, chosen: Array) -> Self:
        """The futures at these increasing positions."""

    def joined(self, others: Sequence[Self]) -> Self:
        """These futures, followed by the others."""


class Knowledge(Protocol):
    """A posterior over the parameters of the system under test. An immutable value."""

    @property
    def conjugate(self) -> bool:
        """Whether the posterior, and that of every future, has a closed form."""

    @property
    def effective_draws(self) -> float:
        """How many independent draws the posterior is worth: infinitely many, unless it is itself a sample."""

    @property
    def draw_width(self) -> int:
        """How many normals one draw of the parameters needs."""

    @property
    def draw_cost(self) -> float:
        """Roughly how many evaluations of a normal distribution one draw's OE takes. It scales the caps on effort."""

    @property
    def expected_run_time(self) -> float:
        """The mean running time of any one planned trial. Zero unless the outcome is a time to failure."""

    def update(self, trials: Trials) -> "Knowledge": ...

    def summary(self) -> dict[str, dict[str, Any]]:
        """Each outcome's parameters, as they appear in an assessment."""

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        """Outcomes that further trials in a case could give, in real units."""

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        """(count, coefficients). A model that ignores the factors has one: logit p, or ln of its MTBF or CEP."""

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        """(rows, count) further trials, in real units. Each column is one day's run of one possible system."""

    def futures(self, count: int) -> Futures:
        """This knowledge, `count` times over."""


@runtime_checkable
class BetaBelief(Protocol):
    """Knowledge that every case's OE is one chance of a hit, p ~ Beta(a, b)."""

    @property
    def a(self) -> float: ...

    @property
    def b(self) -> float: ...


@runtime_checkable
class GammaBelief(Protocol):
    """Knowledge that each trial's exposure is exponential, with one rate λ ~ Gamma(shape, rate)."""

    @property
    def shape(self) -> float: ...

    @property
    def rate(self) -> float: ...
