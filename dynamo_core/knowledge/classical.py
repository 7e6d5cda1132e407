"""The frequentist figures that testers are used to, to show beside the Bayesian ones. None uses a prior.

Intervals are two-sided, with (1 − confidence) / 2 in each tail.
"""

import math
from typing import NamedTuple

from scipy.special import betaincinv, gammaincinv, ndtri

from dynamo_core.errors import DynamoError


class Interval(NamedTuple):
    low: float
    high: float


def wilson(hits: int, trials: int, confidence: float = 0.8) -> Interval:
    """The chances of a hit that a score test does not reject."""
    z = _checked_z(hits, trials, confidence)
    if not trials:
        return Interval(0.0, 1.0)
    centre, half = hits + z * z / 2, z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    low, high = (centre - half) / (trials + z * z), (centre + half) / (trials + z * z)
    return Interval(low if hits else 0.0, high if hits < trials else 1.0)


def clopper_pearson(hits: int, trials: int, confidence: float = 0.8) -> Interval:
    """The exact interval: it covers at least as often as stated, whatever the chance of a hit."""
    _checked_z(hits, trials, confidence)
    tail, misses = _tail(confidence), trials - hits
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    return Interval(low, float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0)


def wald(hits: int, trials: int, confidence: float = 0.8) -> Interval:
    """Only to show how it fails: it can leave [0, 1], and has no width when every trial hits."""
    z = _checked_z(hits, trials, confidence)
    if not trials:
        return Interval(0.0, 1.0)
    share = hits / trials
    half = z * math.sqrt(share * (1 - share) / trials)
    return Interval(share - half, share + half)


def rate_interval(observed: int, exposure: float, confidence: float = 0.8, *, timed_out: bool = False) -> Interval:
    """The chi-square interval for an exponential rate: χ²(2r) / 2T for r values that total T.

    Where testing ended by the clock (`timed_out`), and so with no failure, the upper limit takes 2r + 2.
    """
    tail = _tail(confidence)
    if observed < 0 or exposure < 0:
        raise DynamoError("A count of failures and a total time cannot be below zero.")
    if not exposure:
        return Interval(0.0, math.inf)
    low = float(gammaincinv(observed, tail)) if observed else 0.0
    return Interval(low / exposure, float(gammaincinv(observed + (timed_out or not observed), 1 - tail)) / exposure)


def mtbf_interval(failures: int, time: float, confidence: float = 0.8, *, timed_out: bool) -> Interval:
    """With no failure there is no upper limit, and `high` is infinite."""
    return _inverted(rate_interval(failures, time, confidence, timed_out=timed_out))


def cep_interval(shots: int, sum_of_squares: float, confidence: float = 0.8) -> Interval:
    """CEP = √(ln 2 / λ)"""
    low, high = _inverted(rate_interval(shots, sum_of_squares, confidence))
    return Interval(math.sqrt(math.log(2) * low), math.sqrt(math.log(2) * high))


def distance_ratio(p: float) -> float:
    """How many hit/miss trials tell as much about the chance of a hit, p, as one miss distance does.

    It is the ratio of their Fisher information, p / ((1 − p) ln²(1 − p)): at least 1.544, at p = 0.797.
    """
    if not 0 <= p <= 1:
        raise DynamoError(f"A chance of a hit is from 0 to 1, not {p:g}.")
    return p / math.log1p(-p) / math.log1p(-p) / (1 - p) if 0 < p < 1 else math.inf


def _inverted(rates: Interval) -> Interval:
    return Interval(1 / rates.high, 1 / rates.low if rates.low else math.inf)


def _tail(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise DynamoError(f"A confidence is between 0 and 1, not {confidence:g}.")
    return (1 - confidence) / 2


def _checked_z(hits: int, trials: int, confidence: float) -> float:
    if not 0 <= hits <= trials:
        raise DynamoError(f"There cannot be {hits} hits in {trials} trials.")
    return float(-ndtri(_tail(confidence)))
