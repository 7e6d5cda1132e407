"""Simulation-based calibration of every model, as a Markdown table.

uv run python -m benchmarks.calibration [EVENTS]
"""

import sys

import numpy as np

from tests.oracles.calibration import MODELS, p_values, ranks

DRAWS = 2048

if __name__ == "__main__":
    events, worst = int(sys.argv[1]) if sys.argv[1:] else 2000, 1.0
    print("| Model | True OE inside the 80% wedge | p, uniform ranks | p, their spread |\n|---|---|---|---|")
    for seed, kind in enumerate(MODELS, start=1):
        found = ranks(kind, events, DRAWS, seed)
        overall, spread = p_values(found)
        print(f"| {kind} | {np.mean(np.abs(found - 0.5) < 0.4):.1%} | {overall:.2f} | {spread:.2f} |", flush=True)
        worst = min(worst, overall, spread)
    sys.exit(int(worst < 0.01 / (2 * len(MODELS))))
