"""How NNIG knowledge could change over further days, without simulating a single trial.

With V = SSᵀ, let Q be the orthogonal factor of [I; XS]. Its first rows split as [Q₁ Q₂], and a day of n trials gives

    S⁺ = SQ₁,    μ⁺ = μ + SQ₂ρ,    α⁺ = α + n,    β⁺ = β + |ρ|²,

where ρ, the day's standardised surprises, points in a uniformly random direction, and β/β⁺ ~ Beta(α/2, n/2).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri, stdtrit

from .design import Design, coded, completed, own_noise
from .groups import Groups
from .profile import Nodes, Profile, blurred_normal
from .protocol import Array, Information, Margins

_GRID = np.linspace(-6, 6, 240)
_FEW_NODES = 256  # past this, following each node in every future costs too much,
_UNSURE = 1.0  # unless the variance of the free factors' effects, in σ², is still above this
_GENTLE = 0.25  # the free factors' variance, in σ², under which OE is within 0.001 of its normal approximation
_OPEN_DRAWS = 64
_TINY = 1e-40  # a prior worth almost no trials has quantiles past what a float holds


class Posterior(NamedTuple):
    """The paper's κ: μ, a square root of V, α and β."""

    mean: Array
    root: Array
    dof: float
    scatter: float


@dataclass(frozen=True)
class NormalFutures:
    design: Design
    profile: Profile
    groups: Groups
    root: Array  # (groups, coefficients, coefficients)
    mean: Array  # (futures, coefficients)
    dof: Array  # (futures,)
    scatter: Array  # (futures,)

    @classmethod
    def copies(cls, design: Design, profile: Profile, posterior: Posterior, count: int) -> Self:
        mean, root, dof, scatter = posterior
        means = np.broadcast_to(mean, (count, len(mean)))
        return cls(
            design, profile, Groups(np.array([count])), root[None], means, *np.full((count, 2), [dof, scatter]).T
        )

    def __len__(self) -> int:
        return len(self.mean)

    @property
    def run_time(self) -> Array:
        return np.zeros(len(self))

    def day_width(self, settings: pd.DataFrame) -> int:
        # Past a few trials a coefficient, it pays to reduce the day to one row a coefficient.
        return 1 + (len(settings) if len(settings) <= 3 * self.design.width else self.design.width)

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        rng, trials, width = np.random.default_rng(seed), len(settings), self.design.width
        groups, root, shape = self.groups, self.root, (1, trials)
        if any(name not in settings for name in self.design.factors):
            # Where a short day's conditions fall matters most, and its matrices are cheap, so fewer futures share them.
            groups, origins = groups.split(8 if trials + width <= 24 else 64)
            root, shape = root[origins], (len(groups), trials)
        x = self.design.matrix(completed(self.design.event, coded(self.design.event, settings), shape, rng), shape)
        if normals.shape[1] <= trials:
            x = _symmetric_root(x)

        stacked = np.concatenate([np.broadcast_to(np.eye(width), root.shape), x @ root], axis=1)
        rotation = np.linalg.qr(stacked, mode="complete").Q[:, :width]
        rotation[..., :width] *= np.where(rotation.diagonal(axis1=1, axis2=2) < 0, -1, 1)[:, None]
        root, gain = np.split(root @ rotation, [width], axis=-1)
        gain = gain * np.sign(root[:, :1, :1])  # QR cancels the root's sign, which a mirrored event's futures rely on

        focus = self.profile.moments[0][:, 1:].mean(axis=0) @ gain
        focus[~focus.any(axis=1), 0] = 1
        focus /= np.linalg.norm(focus, axis=1, keepdims=True)
        rng = own_noise(self.design.event, rng)
        surprises, scatter = self._surprises(trials, groups.spread(focus.T).T, normals, rng)
        mean = self.mean + groups.times(gain, surprises)
        return replace(self, groups=groups, root=root, mean=mean, dof=self.dof + trials, scatter=scatter)

    def _surprises(self, trials: int, focus: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """ρ and β⁺. The part of ρ along `focus`, which moves the average case, and the length of the rest each get a
        normal of their own: then what matters is nearly linear in the normals, and stratifying them pays."""
        along = np.einsum("ij,ij->i", normals[:, 1:], focus)
        across, scatter = normals[:, 1:] - along[:, None] * focus, self.scatter
        if trials > 1:
            length = np.einsum("ij,ij->i", across, across)
            if unseen := trials - across.shape[1]:
                length += rng.chisquare(unseen, len(self))
            growth = scatter * _quantiles(lambda dof: _log_growth(dof, trials - 1), self.dof, normals[:, 0])
            across *= np.sqrt(growth / length)[:, None]
            scatter = scatter + growth
        along *= np.sqrt(scatter) * _quantiles(_log_t_stretch, self.dof + (trials - 1), along)
        return across + along[:, None] * focus, scatter + np.square(along)

    def draw_oe(self, normals: Array) -> Array:
        precision = np.sqrt(_quantiles(_log_chi_square, self.dof, normals[..., 0]) / self.scatter[:, None])
        parameters = np.empty((normals.shape[-1], *precision.shape))
        parameters[0] = precision
        np.multiply(self.mean.T[..., None], precision, out=parameters[1:])
        parameters[1:] += np.moveaxis(self.groups.times(self.root, normals[..., 1:].astype(float)), -1, 0)
        return self.profile.oe(parameters.reshape(len(parameters), -1)).reshape(-1, *precision.shape)

    believed_oe = draw_oe

    def margins(self) -> Margins:
        """The OE at the posterior's centre, and its spread by the delta method."""
        rows, roots, root_of = self.profile.moments
        centre = np.vstack([np.ones(len(self)), self.mean.T]) * np.sqrt(self.dof / self.scatter)
        nodes, free_doubt = self.profile.rules[0], np.square(roots[:, None] @ self.root).sum(axis=(-1, -2))
        if len(rows) < len(nodes.rows) and (len(nodes.rows) <= _FEW_NODES or free_doubt.max(initial=0) > _UNSURE):
            pieces = np.array_split(np.arange(len(self)), min(len(self) * len(nodes.rows) // 2**20 + 1, len(self)))
            return Margins(*np.concatenate([self.take(at)._margins_by_node(nodes, centre[:, at]) for at in pieces], -1))
        doubt = self.groups.spread(np.square(rows[:, 1:] @ self.root).sum(axis=-1).T)
        margin = rows @ centre
        if not roots.size:
            return Margins(margin, np.sqrt(doubt + np.square(margin) / (2 * self.dof)))

        # The free factors add to a trial's variance: by their slopes, and by the doubt about those slopes.
        slopes = np.square(roots @ centre[1:]).sum(axis=1)
        slope_doubt = self.groups.spread(free_doubt)
        variance = 1 + slopes + slope_doubt
        wobble = (0.5 / self.dof + (slopes + slope_doubt / 2) * slope_doubt / roots.shape[1]) / np.square(variance)

        # Gentle slopes leave a trial all but normal. Only otherwise is the OE itself worth computing.
        if len(rough := np.flatnonzero((slopes.max(axis=0) > _GENTLE) | (len(nodes.rows) > len(rows)))):
            widening, plain = np.sqrt(1 + slopes[:, rough])[root_of], margin[:, rough]
            exact = ndtri(self.profile.oe(centre[:, rough]).clip(1e-5, 1 - 1e-5)) * widening
            margin[:, rough] = np.where(
                (np.abs(exact) > 4.2 * widening) & (np.abs(plain) > np.abs(exact)), plain, exact
            )
        mean = margin / np.sqrt(variance)[root_of]
        return Margins(mean, np.sqrt(doubt / variance[root_of] + np.square(mean) * wobble[root_of]))

    def _margins_by_node(self, nodes: Nodes, centre: Array) -> Margins:
        """For cases that average over levels, of which a future may know some well and others hardly at all.

        Mean OE is the average of the nodes' predictive chances. If Φ⁻¹(OE) has mean m and variance s², that mean is
        Φ(q) with q = m / √(1 + s²), and the delta method gives OE the variance φ(q)² · s² / (1 + s²).
        """
        slope_doubt = np.square(nodes.slopes[:, None, :, 1:] @ self.root).sum(axis=(-1, -2))[nodes.slopes_of]
        noise = self.groups.spread(1 + np.square(nodes.rows[:, 1:] @ self.root).sum(axis=-1).T + slope_doubt / 3)
        margin, slopes = nodes.rows @ centre, (nodes.slopes @ centre)[nodes.slopes_of]
        widening = np.square(slopes).sum(axis=1) / 3
        scale = np.sqrt(noise + widening)
        z = (margin / scale).clip(-7, 7)
        if (rough := widening > _GENTLE * noise).any():
            spread, plain = np.sqrt(noise[rough]), z[rough]
            steep = np.moveaxis(slopes, 1, 0)[:, rough] / spread
            chance = blurred_normal((margin[rough] / spread)[None], steep[None], np.zeros(1, dtype=int))[0]
            exact = ndtri(chance.clip(1e-5, 1 - 1e-5))
            z[rough] = np.where((np.abs(exact) > 4.2) & (np.abs(plain) > 4.2), plain, exact)

        weights = nodes.weights[:, None]
        q = ndtri(np.add.reduceat(weights * ndtr(z), nodes.starts).clip(1e-13, 1 - 1e-13))
        pull, steepness = weights * np.exp(-np.square(z) / 2) / scale, np.exp(np.square(q))
        rows = [pull[at].T @ nodes.rows[at, 1:] for at in np.split(np.arange(len(z)), nodes.starts[1:])]
        doubt = np.square(self.groups.times(self.root.mT, np.stack(rows, axis=1))).sum(axis=-1).T
        known = (1 - doubt * steepness).clip(1e-6)  # 1 / (1 + s²), before the doubt about σ
        sigma_doubt = np.square(np.add.reduceat(pull * margin, nodes.starts)) * steepness / (2 * self.dof)
        return Margins(q / np.sqrt(known), np.sqrt((1 - known + sigma_doubt) / known))

    def information(self, settings: pd.DataFrame) -> Information:
        event, width = self.design.event, self.design.width
        shape = (1 if all(name in settings for name in self.design.factors) else _OPEN_DRAWS, len(settings))
        conditions = completed(event, coded(event, settings), shape, np.random.default_rng(0))
        x = self.design.matrix(conditions, shape).reshape(-1, width)
        matrices = np.zeros((len(self.groups), 1 + width, 1 + width))
        matrices[:, 0, 0] = len(settings) / np.maximum(self.dof[np.cumsum(self.groups.sizes) - 1], 1)
        matrices[:, 1:, 1:] = self.root.mT @ (x.T @ x / shape[0]) @ self.root
        return Information(matrices, self.groups)

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        rows, roots, root_of = self.profile.moments
        centre = np.vstack([np.ones(len(self)), self.mean.T]) * np.sqrt(self.dof / self.scatter)
        if at is not None:
            centre[1:] += self.groups.times(self.root, at[:, 1:]).T
        slopes = roots @ centre[1:]
        variance = (1 + np.square(slopes).sum(axis=1))[root_of]
        # A wider scatter, from σ or from steeper slopes, pulls Φ⁻¹(OE) towards zero.
        pull = sway * (rows @ centre) / variance**1.5
        coefficients = (sway / np.sqrt(variance)).T @ rows[:, 1:]
        for which, root in enumerate(roots):
            coefficients -= (slopes[which] * pull[root_of == which].sum(axis=0)).T @ root
        sigma = pull.sum(axis=0) / np.sqrt(2 * np.maximum(self.dof, 1))
        return np.column_stack([sigma, self.groups.times(self.root.mT, coefficients)])

    def take(self, chosen: Array) -> Self:
        groups, origins = self.groups.take(chosen)
        kept = {name: getattr(self, name)[chosen] for name in ("mean", "dof", "scatter")}
        return replace(self, groups=groups, root=self.root[origins], **kept)

    def joined(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        groups = Groups(np.concatenate([part.groups.sizes for part in parts]))
        arrays = {n: np.concatenate([getattr(part, n) for part in parts]) for n in ("root", "mean", "dof", "scatter")}
        return type(self)(self.design, self.profile, groups, **arrays)


def parameter_draws(posterior: Posterior, normals: Array) -> Array:
    """Columns (1/σ, c/σ), one for each row of normals."""
    mean, root, dof, scatter = posterior
    precision = np.sqrt(np.exp(np.interp(normals[:, 0], _GRID, _log_chi_square(dof))) / scatter)
    return np.vstack([precision, np.outer(mean, precision) + root @ normals[:, 1:].T])


def _symmetric_root(x: Array) -> Array:
    """(XᵀX)^½, which unlike a triangular factor moves smoothly with X, so a normal means the same in every group."""
    _, values, vectors = np.linalg.svd(np.linalg.qr(x, mode="r"))
    return np.asarray((vectors.mT * values[:, None]) @ vectors)


def _quantiles(table: Callable[[float], Array], dof: Array, normals: Array) -> Array:
    """Turn each future's normals into a positive variable, by a table of its log quantiles: inverting is slow."""
    values, which = (dof[:1], 0) if dof.min() == dof.max() else np.unique(dof, return_inverse=True)
    logs = np.concatenate([table(value) for value in values.tolist()])
    place = ((normals - _GRID[0]) / (_GRID[1] - _GRID[0])).clip(0, len(_GRID) - 1.001)
    cell = place.astype(np.intp)
    place -= cell
    cell += np.reshape(which * len(_GRID), (-1, *[1] * (normals.ndim - 1)))
    return np.asarray(np.exp(logs[cell] + place * np.diff(logs)[cell]))


@lru_cache(maxsize=1024)
def _log_chi_square(dof: float) -> Array:
    return np.asarray(np.log(np.maximum(2 * gammaincinv(dof / 2, ndtr(_GRID)), _TINY)))


@lru_cache(maxsize=1024)
def _log_growth(dof: float, trials: int) -> Array:
    """ln((β⁺ − β) / β)"""
    kept = betaincinv(dof / 2, trials / 2, ndtr(-_GRID))
    return np.asarray(np.log(np.maximum(1 - kept, _TINY) / np.maximum(kept, _TINY)))


@lru_cache(maxsize=1024)
def _log_t_stretch(dof: float) -> Array:
    """ln(t / (z√dof)), for Student's t and the normal z at the same quantile."""
    z = -np.abs(_GRID)
    return np.asarray(np.log(np.fmin(np.abs(stdtrit(dof, ndtr(z)) / z) / np.sqrt(dof), 1 / np.sqrt(_TINY))))
