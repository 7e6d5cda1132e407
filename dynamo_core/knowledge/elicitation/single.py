"""The priors with one unknown. The typical value is the median, and the worst is exceeded nine times in ten."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import scipy
from scipy.special import betainc, betaincinv, gammaincinv

from dynamo_core.errors import DynamoError
from dynamo_core.event.outcomes import HitMiss, MissDistance, TimeToFailure

from .linear import UPPER, Keys, rounded

WORTHS = (0.2, 1e6)


@dataclass(frozen=True)
class ChancePrior:
    outcome: HitMiss

    @property
    def worth(self) -> float:
        return self.outcome.prior.a + self.outcome.prior.b

    def quantile(self, level: float) -> float:
        """From the worst system, at 0, to the best."""
        return float(betaincinv(self.outcome.prior.a, self.outcome.prior.b, level))

    def with_typical(self, typical: float, worth: float | None = None) -> Keys:
        a, b = _with_median(typical, worth or self.worth)
        return {"prior": {"a": rounded(a), "b": rounded(b)}}

    def with_worst(self, worst: float) -> Keys:
        typical = self.quantile(0.5)
        if worst >= typical:
            raise DynamoError("It must be below the typical chance.")
        return self.with_typical(typical, _worth(lambda n: betainc(*_with_median(typical, n), worst) - (1 - UPPER)))


@dataclass(frozen=True)
class RatePrior:
    """In terms of the CEP or the MTBF."""

    outcome: MissDistance | TimeToFailure

    @property
    def worth(self) -> float:
        return self.outcome.prior.shape

    def quantile(self, level: float) -> float:
        """From the worst system, at 0, to the best."""
        rate = float(gammaincinv(self.worth, self._of_rate(level))) / self.outcome.prior.rate
        return self.outcome.reading_at(rate) or math.inf

    def with_typical(self, typical: float, worth: float | None = None) -> Keys:
        shape = worth or self.worth
        rate = float(gammaincinv(shape, 0.5)) * typical**self.outcome.power / self.outcome.reading_hazard
        if self.outcome.timed:
            return {"prior": {"mean": rounded(rate / shape), "weight": rounded(shape)}}
        return {"prior": {"sigma": rounded(math.sqrt(rate / shape / 2)), "sigma_weight": rounded(shape)}}

    def with_worst(self, worst: float) -> Keys:
        typical, level = self.quantile(0.5), self._of_rate(1 - UPPER)
        if worst >= typical if self.outcome.timed else worst <= typical:
            side = "below" if self.outcome.timed else "above"
            raise DynamoError(f"It must be {side} the typical {self.outcome.reading_label}.")
        ratio = (typical / worst) ** self.outcome.power
        return self.with_typical(typical, _worth(lambda w: gammaincinv(w, level) / gammaincinv(w, 0.5) - ratio))

    def _of_rate(self, level: float) -> float:
        """A high rate is a short life, but a tight group."""
        return 1 - level if self.outcome.timed else level


def _with_median(median: float, worth: float) -> tuple[float, float]:
    share = scipy.optimize.brentq(
        lambda m: betainc(m * worth, (1 - m) * worth, median) - 0.5, 1e-12, 1 - 1e-12, xtol=1e-14
    )
    return share * worth, (1 - share) * worth


def _worth(gap: Callable[[float], float]) -> float:
    if gap(WORTHS[0]) * gap(WORTHS[1]) > 0:
        raise DynamoError("That is too near the typical value, or too far from it, for a prior of this kind.")
    return float(scipy.optimize.brentq(gap, *WORTHS))
