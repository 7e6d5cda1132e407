"""How one evening's futures are read under a construction other than the intrinsic one."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd

from dynamo_core.decision.sampling import Stream
from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.mid_term import MAX_SAMPLED_OUTCOMES, Used, after_uses, margins_after_uses, uses_of
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.decision.today.unknown import OneUnknown, exact_belief
from dynamo_core.knowledge import Array, Futures, Margins

from .calibration import MEASURED, Calibration, Effort
from .forecast import Clues, Forecast
from .labelled import Labelled, calibrated
from .settle import Settler

EFFORT = 2**29  # the cap on calibrating all evenings: draws, times the cost of one
FEWEST_DRAWS, MOST_DRAWS = 256, 16384  # for each measured future


class Reading(Protocol):
    @property
    def error(self) -> float:
        """The standard error in mean merit that no number of futures removes."""

    @property
    def cost(self) -> int:
        """Of settling one future, in draws of the parameters."""

    def merit(self, futures: Futures, margins: Margins) -> Array:
        """(merits, futures): what the rule acts on."""

    def settled(self, futures: Futures, merit: Array, rng: np.random.Generator) -> Array:
        """What the futures are paid on, given their `merit` as read."""


def reading_of(scoring: Merit, futures: Futures, stream: Stream, cost: float, rng: np.random.Generator) -> Reading:
    """From an evening's pilot futures. `cost` is that of one draw on every evening."""
    if isinstance(futures, OneUnknown):
        return ExactReading(scoring)
    most = int(np.clip(2 ** int(np.log2(1 + EFFORT / MEASURED / cost)), 2 * FEWEST_DRAWS, MOST_DRAWS))
    effort = Effort(FEWEST_DRAWS, most)
    if scoring.event.utility.uses:
        return MidTermReading.of(Used.of(scoring, futures, stream, effort, rng), rng)
    return CalibratedReading(Calibration.fitted(scoring, futures, stream, effort))


@dataclass(frozen=True)
class ExactReading:
    scoring: Merit
    error = 0.0
    cost = 2

    def merit(self, futures: Futures, margins: Margins) -> Array:
        assert isinstance(futures, OneUnknown)
        return exact_belief(self.scoring.event, futures).merit

    def settled(self, futures: Futures, merit: Array, rng: np.random.Generator) -> Array:
        return merit


@dataclass(frozen=True)
class CalibratedReading:
    calibration: Calibration
    cost = 2

    @property
    def error(self) -> float:
        return self.calibration.error

    def merit(self, futures: Futures, margins: Margins) -> Array:
        return self.calibration.scoring.of(self.calibration.oe(margins))

    def settled(self, futures: Futures, merit: Array, rng: np.random.Generator) -> Array:
        return merit


@dataclass(frozen=True)
class MidTermReading:
    """Forecast and settled as intrinsic merit is, with draws of the uses in place of draws of the truth."""

    used: Used
    forecast: Forecast
    settler: Settler

    @classmethod
    def of(cls, used: Used, rng: np.random.Generator) -> Self:
        scoring = used.calibration.scoring
        settler = replace(Settler.aimed(scoring, used, used.width, rng), pairs=2 if len(used.uses) == 1 else 1)
        settled = replace(settler, pairs=max(16 // len(used.uses), 2)).belief(used, rng)
        return cls(used, Forecast.fitted(_clues(scoring, used.futures.margins()), settled), settler)

    @property
    def error(self) -> float:
        return self.used.calibration.error

    @property
    def cost(self) -> int:
        return 4 * self.settler.pairs * self.used.cost

    def merit(self, futures: Futures, margins: Margins) -> Array:
        return self.forecast.belief(_clues(self.settler.scoring, margins)).merit

    def settled(self, futures: Futures, merit: Array, rng: np.random.Generator) -> Array:
        return self.settler.belief(replace(self.used, futures=futures, rng=rng), rng).merit


@dataclass(frozen=True)
class TruthReading:
    """For futures that are not conjugate. Under mid-term, each is paid on one run of the uses against its truth."""

    calibration: Calibration
    uses: list[pd.DataFrame]
    forecast: Forecast | None
    """Of mid-term merit."""

    @classmethod
    def of(cls, scoring: Merit, futures: Futures, draw_width: int, rng: np.random.Generator) -> Self:
        uses = uses_of(scoring.event, MAX_SAMPLED_OUTCOMES)
        later = Labelled.of(after_uses(futures, uses, rng), draw_width, rng)
        calibration, _ = calibrated(scoring, later)
        if not uses:
            return cls(calibration, uses, None)
        paid = Belief(scoring.of(calibration.oe(later.margins)), np.zeros(len(futures)))
        return cls(calibration, uses, Forecast.fitted(_clues(scoring, futures.margins()), paid))

    def recalibrated(self, labelled: Labelled) -> Self:
        return replace(self, calibration=calibrated(self.calibration.scoring, labelled)[0])

    @property
    def error(self) -> float:
        return self.calibration.error

    @property
    def cost(self) -> int:
        return 2 + sum(map(len, self.uses))

    def merit(self, futures: Futures, margins: Margins) -> Array:
        if self.forecast:
            return self.forecast.belief(_clues(self.calibration.scoring, margins)).merit
        return self.calibration.scoring.of(self.calibration.oe(margins))

    def settled(self, futures: Futures, merit: Array, rng: np.random.Generator) -> Array:
        if not self.uses:
            return merit
        return self.calibration.scoring.of(self.calibration.oe(after_uses(futures, self.uses, rng).margins()))


def _clues(scoring: Merit, margins: Margins) -> Clues:
    return Clues.of(scoring, margins_after_uses(scoring.event, margins))
