"""Conditions of trials, and the regression's vector x for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from dynamo_core.event import Event, Factor, Requirement
from dynamo_core.event.terms import Term, terms_of, width_of

from .protocol import Array

Coded: TypeAlias = dict[str, Array]
"""Each factor's settings: the position of a level, or a number mapped from its range to [-1, 1]."""


def code(factor: Factor, settings: Sequence[str | float] | Array) -> Array:
    if factor.range is None:
        positions: dict[object, int] = {level: position for position, level in enumerate(factor.levels)}
        return np.fromiter(map(positions.__getitem__, settings), dtype=int, count=len(settings))
    low, high = factor.range
    return np.asarray(np.subtract(settings, (low + high) / 2, dtype=float) / ((high - low) / 2))


def coded(event: Event, table: pd.DataFrame) -> Coded:
    return {name: code(f, np.asarray(table[name].array)) for name, f in event.factors.items() if name in table}


def coded_case(event: Event, case: Requirement) -> Coded:
    return {name: code(event.factors[name], [value]) for name, value in event.conditions(case).items()}


def from_profile(factor: Factor, uniforms: Array) -> Array:
    """Settings as operation would bring them."""
    if factor.range is None:
        return np.searchsorted(np.cumsum(factor.shares)[:-1], uniforms, side="right")
    return np.asarray(2 * uniforms - 1)


def completed(event: Event, fixed: Coded, shape: tuple[int, ...], rng: np.random.Generator) -> Coded:
    """The fixed settings, and the other factors drawn from the operational profile."""
    return {
        name: fixed[name] if name in fixed else from_profile(factor, rng.random(shape))
        for name, factor in event.factors.items()
    }


def own_noise(event: Event, rng: np.random.Generator) -> np.random.Generator:
    """An event's parts get one seed, so as to meet the same conditions. All else that they draw must be independent."""
    return rng.spawn(event.part)[-1] if event.part else rng


@dataclass(frozen=True)
class Design:
    """How one outcome's regression sees the conditions."""

    event: Event
    outcome: str

    @cached_property
    def terms(self) -> list[Term]:
        return terms_of(self.event, self.outcome)

    @cached_property
    def factors(self) -> dict[str, Factor]:
        """The factors that the terms use."""
        return {name: factor for name, factor in self.event.factors.items() if any(name in t for t in self.terms)}

    @cached_property
    def width(self) -> int:
        return sum(width_of(self.event, term) for term in self.terms)

    def matrix(self, conditions: Coded, shape: tuple[int, ...]) -> Array:
        """x for an array of conditions, on a new last axis. Each factor's settings broadcast to `shape`."""
        blocks = {
            name: np.eye(len(factor.levels))[conditions[name]] if factor.levels else conditions[name][..., None]
            for name, factor in self.factors.items()
        }
        x, start = np.empty((*shape, self.width)), 0
        for term in self.terms:
            columns = blocks[term[0]] if term else np.ones(1)
            for name in term[1:]:
                products = columns[..., :, None] * blocks[name][..., None, :]
                columns = products.reshape(*products.shape[:-2], products.shape[-2] * products.shape[-1])
            x[..., start : start + columns.shape[-1]] = columns
            start += columns.shape[-1]
        return x
