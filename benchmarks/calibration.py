"""Simulation-based calibration of every model, as a Markdown table.

    uv run python -m benchmarks.calibration [EVENTS]

A model with several cases, or a repair, shows its furthest coverage and its least p-values.
"""

import sys

import numpy as np

from tests.model_events import MODELS
from tests.oracles.calibration import p_values, ranks

DRAWS = 2048


def main(events: int = 50) -> bool:
    """Whether all pass, at the 1% level for the tests together."""
    print("| Model | True OE inside the 80% wedge | p: uniform | p: spread | p: independent |\n|---|--:|--:|--:|--:|")
    every = []
    for seed, (name, model) in enumerate(MODELS.items(), start=1):
        found, met = ranks(model, events, DRAWS, seed)
        inside, tests = np.mean(np.abs(found - 0.5) < 0.4, axis=1), p_values(found, met)
        least = " | ".join(f"{p:.3f}" for p in tests.min(axis=1))
        print(f"| {name} | {inside[np.abs(inside - 0.8).argmax()]:.1%} | {least} |", flush=True)
        every.extend(tests.ravel())
    print(f"\nThe least of {len(every)} p-values is {min(every):.4f}.")
    return bool(min(every) > 0.01 / len(every))


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1000))
