"""The trials that a plan could hold, with what each costs and teaches."""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dynamo_core.decision.lookahead.choosing import Stakes
from dynamo_core.decision.lookahead.pricing import expected_cost
from dynamo_core.decision.position import Position
from dynamo_core.decision.sampling import generator
from dynamo_core.decision.today.payoffs import Belief, Payoffs
from dynamo_core.event import Event, PlanDay
from dynamo_core.event.terms import terms_of
from dynamo_core.knowledge import Array, Margins

MOST = 400
FUTURES = 4096
DOUBT_LEFT = 0.5  # of today's standard deviation, by the time that the decision is taken


@dataclass(frozen=True)
class Candidates:
    settings: pd.DataFrame
    costs: Array
    information: Array  # (candidates, normals, normals)

    @classmethod
    def of(cls, position: Position) -> Self:
        event, today = position.event, position.knowledge.futures(1)
        most = int(np.clip(2**20 / position.knowledge.draw_width**2, 3 * position.knowledge.draw_width, MOST))
        settings = _settings(event, most, generator(position.seed, 8))
        trials = [settings.iloc[[row]] for row in range(len(settings))]
        costs = np.array([expected_cost(event, position.knowledge, PlanDay(0, trial, begun=True)) for trial in trials])
        return cls(settings, costs, np.array([today.information(trial).matrices[0] for trial in trials]))


def close_calls(position: Position) -> Array:
    """(futures, normals): slopes g such that Σ gᵀPg is about the loss left, with P the doubt left in today's normals.

    A decision goes wrong only where its lead is small, at a loss of half the density there times the lead's variance.
    So each row is the slope of the lead in one imagined future, weighted by how close a call that future is.
    """
    knowledge, scoring, rng = position.knowledge, position.present.draws.scoring, generator(position.seed, 9)
    today, payoffs = knowledge.futures(FUTURES), Payoffs.of(position.event)
    normals = rng.standard_normal((FUTURES, knowledge.draw_width))
    truths = ndtri(today.draw_oe(normals[:, None])[..., 0].clip(1e-6, 1 - 1e-6))
    centre = truths.mean(axis=1, keepdims=True)
    sd = np.broadcast_to(DOUBT_LEFT * truths.std(axis=1, keepdims=True) + 1e-3, truths.shape)
    margins = Margins(centre + np.sqrt(1 - DOUBT_LEFT**2) * (truths - centre), sd)

    belief = Belief(scoring.roll_up(scoring.expected_scores(margins)), np.zeros(FUTURES))
    stakes = Stakes.of(scoring, payoffs, margins, belief)
    width = np.quantile(stakes.lead, 0.15) + 1e-30
    density = np.exp(-0.5 * np.square(stakes.lead / width)) / (width * np.sqrt(2 * np.pi))
    slopes = today.gradient(stakes.sway, normals) * np.sqrt(density / 2)[:, None]

    # The event's OE counts too: fully where imprecision has a price, and faintly to settle what nothing else does.
    oe_slopes = today.gradient(scoring.weights[:, None] * np.exp(-np.square(margins.mean) / 2) / np.sqrt(2 * np.pi))
    faint = 1e-3 * np.square(slopes).sum() / (np.square(oe_slopes).sum() + 1e-300) + 1e-30
    price = payoffs.penalties[payoffs.utilities(belief).argmax(axis=0)] + faint
    return np.asarray(np.vstack([slopes, oe_slopes * np.sqrt(price)[:, None]]) / np.sqrt(FUTURES))


def _settings(event: Event, most: int, rng: np.random.Generator) -> pd.DataFrame:
    """Every combination of levels and of telling numbers or, if that is too many, a balanced sample of them."""
    axes = {name: _values(event, name) for name, factor in event.factors.items() if factor.controllable}
    if prod(map(len, axes.values())) <= most:
        rows = list(product(*axes.values()))
        return pd.DataFrame(rows, columns=list(axes), index=range(len(rows)))
    table = pd.DataFrame({name: rng.permutation(np.resize(values, most)) for name, values in axes.items()})
    # Half of them sit exactly on a case, which a random combination would seldom hit.
    for row in range(0, most, 2):
        for name, value in event.conditions(event.requirements[row // 2 % len(event.requirements)]).items():
            if name in axes:
                table.loc[row, name] = value
    return table.drop_duplicates(ignore_index=True)


def _values(event: Event, name: str) -> list[str] | list[float]:
    factor = event.factors[name]
    if factor.range is None:
        return list(factor.levels)
    power = max(term.count(name) for outcome in event.outcomes for term in terms_of(event, outcome))
    fixed = [float(case.where[name]) for case in event.requirements if name in case.where]
    # A straight line is learned best from its ends, and a parabola from its ends and middle.
    spread = (float(f"{value:.12g}") for value in np.linspace(*factor.range, power + 1 if power else 3))
    return sorted({*spread, *fixed})
