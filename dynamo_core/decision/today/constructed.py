"""Today's merit under a construction other than the intrinsic one, by replicate, for a model that needs draws."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from dynamo_core.decision.lookahead import labelled
from dynamo_core.decision.lookahead.calibration import Effort
from dynamo_core.decision.sampling import REPLICATES, Stream, generator, gradient, principal_axes, standard_error
from dynamo_core.knowledge import Array, Knowledge

from .merit import Merit
from .mid_term import MAX_SAMPLED_OUTCOMES, Used, after_uses, uses_of

ERROR = 1e-4  # in merit
EFFORT = 2**28  # the cap on draws, times the cost of one
PIECE = 512  # draws a replicate
PILOT, CALIBRATING = 1024, Effort(2048, 16384)
_EVEN = ndtri((np.arange(REPLICATES) + 0.5) / REPLICATES)
SPREAD = _EVEN / standard_error(_EVEN)  # replicates whose standard error is 1


def constructed_merit(knowledge: Knowledge, scoring: Merit, stream: Stream, seed: int) -> Array:
    """(merits, replicates). `stream` drives draws of the parameters."""
    if scoring.event.utility.uses:
        return (
            _mid_term(knowledge, scoring, stream, seed) if knowledge.conjugate else _sampled(knowledge, scoring, seed)
        )
    today, confidence = knowledge.futures(1), scoring.event.utility.confidence

    def figures(start: int, stop: int) -> Array:
        oe = today.draw_oe(stream.normals(start, stop)[None])[:, 0]
        return scoring.met(oe) if confidence else oe

    def merit(means: Array) -> Array:
        return scoring.roll_up((means >= confidence).astype(float)) if confidence else scoring.of(means)

    # A posterior that is itself a sample has an error that no number of draws removes. The replicates must show it.
    noise = figures(0, PIECE).std(axis=1, dtype=float)[:, None] * SPREAD / np.sqrt(knowledge.effective_draws)
    means = _sharpened(figures, lambda means: _pooled(merit, means), knowledge.draw_cost, standard_error(noise) / 2)
    return _pooled(merit, means + noise)


def _mid_term(knowledge: Knowledge, scoring: Merit, parameters: Stream, seed: int) -> Array:
    rng = generator(seed, 13)
    pilot = Used.of(scoring, knowledge.futures(PILOT), parameters, CALIBRATING, rng)
    normals = rng.standard_normal((PILOT, pilot.width))
    directions = gradient(normals, scoring.of(pilot.draw_oe(normals[:, None])[..., 0]))
    stream, today = Stream(principal_axes(directions), (seed, 14)), pilot.take(np.arange(1))

    def merits(start: int, stop: int) -> Array:
        return scoring.of(today.draw_oe(stream.normals(start, stop)[None])[:, 0])

    return _sharpened(merits, lambda means: means, knowledge.draw_cost * pilot.cost, np.zeros(1))


def _sampled(knowledge: Knowledge, scoring: Merit, seed: int) -> Array:
    """Mid-term merit. The same futures calibrate the mean OE after the uses, and are averaged over."""
    rng, uses, pieces = generator(seed, 13), uses_of(scoring.event, MAX_SAMPLED_OUTCOMES), list[labelled.Labelled]()
    most = labelled.most_labelled(knowledge, scoring, 1, sum(map(len, uses))) // labelled.PIECE
    while True:
        for _ in range(min(max(len(pieces), 2), most - len(pieces))):
            later = after_uses(knowledge.futures(REPLICATES * labelled.PIECE), uses, rng)
            pieces.append(labelled.Labelled.of(later, knowledge.draw_width, rng))
        futures = labelled.Labelled.joined(pieces)
        calibration, moves = labelled.calibrated(scoring, futures)
        merit = scoring.of(calibration.oe(futures.margins).reshape(futures.oe.shape)).mean(axis=-1) + moves
        if standard_error(merit).max() <= labelled.ERROR or len(pieces) == most:
            return np.asarray(merit)


def _sharpened(
    draw: Callable[[int, int], Array], merit_of: Callable[[Array], Array], cost: float, least: Array
) -> Array:
    """Means by replicate. Double the draws until their merit is precise, or their own errors are the `least`."""
    sums: list[Array] = []
    while True:
        for at in range(PIECE * len(sums), PIECE * max(2 * len(sums), 2), PIECE):
            sums.append(draw(at, at + PIECE).reshape(-1, REPLICATES, PIECE).mean(axis=-1, dtype=float))
        means = np.mean(sums, axis=0)
        precise = standard_error(merit_of(means)).max() <= ERROR or (standard_error(means) < least).all()
        if precise or 2 * len(sums) * PIECE * REPLICATES * cost > EFFORT:
            return np.asarray(means)


def _pooled(merit: Callable[[Array], Array], means: Array) -> Array:
    """Replicates about the merit of the pooled means, since the mean of their own merits would blur a step.

    Their spread gives a smooth merit its standard error, and a step a large one within about four of its edge.
    """
    pooled, shrink = means.mean(axis=1, keepdims=True), 2 / np.sqrt(REPLICATES)
    nearby = merit(pooled + shrink * (means - pooled))
    return np.asarray(merit(pooled) + (nearby - nearby.mean(axis=1, keepdims=True)) / shrink)
