"""The event as two other people would have begun it: one who knew less, and one who expected the system to fail."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import scipy
from scipy.special import expit

from dynamo_core.event import Event, Outcome
from dynamo_core.event.names import INTERCEPT
from dynamo_core.event.outcomes import HitMiss, Logistic, MissDistance, Regression, TimeToFailure
from dynamo_core.knowledge import prior_knowledge

from .levels import oe_draws

WEAK = 0.25
"""What the weak prior is worth, as a share of the stated prior's trials."""
SCEPTICAL = 0.1
"""The chance that the sceptical prior gives a requirement of being met."""
STEPS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
Move = Callable[[float], dict[str, Any]]
"""The keys of a prior that change when it is moved so far."""


def weak(event: Event) -> Event:
    """The same centre, worth a quarter as many trials. So are the results of earlier tests."""
    outcomes = {name: _with_prior(one, one.prior.strengthened(WEAK)) for name, one in event.outcomes.items()}
    tests = {name: test.model_copy(update={"weight": WEAK * test.weight}) for name, test in event.earlier_tests.items()}
    return event.model_copy(update={"outcomes": outcomes, "earlier_tests": tests})


def sceptical(event: Event) -> Event:
    """As strong as the stated prior, but moved towards failure, and borrowing nothing from earlier tests."""
    event = event.model_copy(update={"earlier_tests": {}}).with_earlier_rows({})
    return event.model_copy(update={"outcomes": {name: _doubted(event, name) for name in event.outcomes}})


def prior_chance(event: Event, name: str, outcome: Outcome) -> float:
    """That a requirement on this outcome is met, on average over them, before any trial. Detection is left aside."""
    alone = event.only([name]).model_copy(update={"outcomes": {name: outcome.model_copy(update={"given": None})}})
    oe = oe_draws(prior_knowledge(alone))
    return float((oe >= np.array([[case.probability] for case in alone.requirements])).mean())


def _doubted(event: Event, name: str) -> Outcome:
    outcome = event.outcomes[name]
    if not event.cases_of([name]) or prior_chance(event, name, outcome) <= SCEPTICAL:
        return outcome
    sides = {side for index in event.cases_of([name]) for side in event.requirements[index].bounds}
    moved = [_moved_enough(event, name, move) for move in _moves(outcome, sides)]
    return min(moved, key=lambda found: round(prior_chance(event, name, found), 2))


def _moved_enough(event: Event, name: str, move: Move) -> Outcome:
    """The least move that brings the chance down to the sceptic's or, if none does, the one that comes nearest."""

    @cache
    def excess(distance: float) -> float:
        return prior_chance(event, name, _with_prior(event.outcomes[name], move(distance))) - SCEPTICAL

    far = next((step for step in STEPS if excess(step) <= 0), None)
    distance = min((0, *STEPS), key=excess) if far is None else scipy.optimize.brentq(excess, 0, far, xtol=2e-3)
    return _with_prior(event.outcomes[name], move(distance))


def _moves(outcome: Outcome, sides: set[str]) -> list[Move]:
    """The ways to make a system worse. Where both sides are bounded, a measurement gets worse by scattering more."""
    signs = [sign for side, sign in (("at_most", 1), ("at_least", -1)) if side in sides]

    def shifted(mean: dict[str, float], by: float) -> dict[str, Any]:
        return {"mean": mean | {INTERCEPT: mean.get(INTERCEPT, 0.0) + by}}

    def scaled(key: str, sign: int) -> Move:
        return lambda far: {key: getattr(outcome.prior, key) * math.exp(sign * far / 4)}

    match outcome:
        case Regression(prior=prior) if len(signs) == 1:
            unit = prior.sigma + max(prior.sd.values())
            return [lambda far: shifted(prior.mean, signs[0] * far * unit / 2)]
        case Regression():
            return [scaled("sigma", 1)]
        case Logistic(prior=odds):
            return [lambda far: shifted(odds.mean, -far * (1 + max(odds.sd.values())) / 2)]
        case HitMiss(prior=beta):
            trials, logit = beta.a + beta.b, math.log(beta.a / beta.b)
            return [lambda far: {"a": trials * expit(logit - far / 2), "b": trials * expit(far / 2 - logit)}]
        case MissDistance():
            return [scaled("sigma", sign) for sign in signs]
        case TimeToFailure():
            return [scaled("mean", sign) for sign in signs]


def _with_prior(outcome: Outcome, keys: dict[str, Any]) -> Outcome:
    keys = {key: value if isinstance(value, dict) else float(value) for key, value in keys.items()}
    return outcome.model_copy(update={"prior": outcome.prior.model_copy(update=keys)})
