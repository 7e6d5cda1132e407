"""Futures that have run the same conditions share their matrices. A group is a run of neighbouring futures."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from .protocol import Array, Information


@dataclass(frozen=True)
class Groups:
    sizes: Array

    def __len__(self) -> int:
        return len(self.sizes)

    def spread(self, values: Array) -> Array:
        """Each future's copy of its group's value, along the last axis."""
        return np.repeat(values, self.sizes, axis=-1)

    def times(self, matrices: Array, vectors: Array) -> Array:
        """Each future's vectors, (futures, ..., columns), times its group's matrix, (groups, rows, columns)."""
        shape = (*vectors.shape[:-1], matrices.shape[1])
        if (self.sizes == self.sizes[0]).all():
            return np.asarray(vectors.reshape(len(self), -1, vectors.shape[-1]) @ matrices.mT).reshape(shape)
        products = np.empty(shape)
        for matrix, (start, stop) in zip(matrices.mT, pairwise([0, *np.cumsum(self.sizes).tolist()]), strict=True):
            np.matmul(vectors[start:stop], matrix, out=products[start:stop])
        return products

    def split(self, sharing: int) -> tuple[Self, Array]:
        """Groups of at most `sharing`, to draw their own conditions, and the group that each came from."""
        pieces = -(-self.sizes // sharing)
        sizes = np.full(pieces.sum(), sharing)
        sizes[np.cumsum(pieces) - 1] = self.sizes - sharing * (pieces - 1)
        return type(self)(sizes), np.repeat(np.arange(len(self)), pieces)

    def take(self, chosen: Array) -> tuple[Self, Array]:
        """The groups of the chosen futures, and the group that each came from."""
        origins, sizes = np.unique(self.spread(np.arange(len(self)))[chosen], return_counts=True)
        return type(self)(sizes), origins


def lone_information(amounts: Array) -> Information:
    """For a model with one parameter: each future's own amount, in units of what it already knows."""
    return Information(amounts[:, None, None], Groups(np.ones(len(amounts), dtype=int)))
