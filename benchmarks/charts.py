"""Time the decision charts beside a plain NumPy sweep of the linear case: `python benchmarks/charts.py`.

Times are the least CPU time of several runs. Memory is the peak that one run allocates.
"""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from dynamo_core.decision.charts import Steps, solve, solve_rate
from dynamo_core.decision.charts.presets import SLIDES, WORKED_EXAMPLE, Preset
from dynamo_core.event.toml import checked_event

SHAPES = ("linear", "quadratic", "cubic", "step", "soft")
REPEATS = 5


def plain_sweep(preset: Preset) -> float:
    """Every state of every row, for the utility 2p − 1."""
    a = preset.a + np.arange(preset.horizon + 1)
    utility = np.maximum(2 * a / (preset.a + preset.b + preset.horizon) - 1, 0)
    for trials in reversed(range(preset.horizon)):
        p = a[: trials + 1] / (preset.a + preset.b + trials)
        going = p * utility[1:] + (1 - p) * utility[:-1] - preset.cost
        utility = np.maximum(np.maximum(2 * p - 1, 0), going)
    return float(utility[0])


def chart(preset: Preset) -> float:
    """The rule over the whole horizon, the decisions and utilities within the depth, and the start's three values."""
    solved = solve(preset.event(), preset.a, preset.b, Steps.trial_by_trial(preset.horizon, preset.cost), preset.depth)
    _ = solved.decision, solved.worth
    return float(solved.utility[0])


def boundary(preset: Preset, run_length: float | None) -> float:
    """Fifty runs of a generator that must last a 72-hour mission, with the preset's utility."""
    tables = preset.tables() | {
        "outcomes": {"hours": {"model": "exponential", "prior": {"mean": 250, "weight": 1.5}}},
        "requirements": [{"name": "Mission", "at_least": 72, "probability": 0.8}],
        "costs": {"per_run_time": 2e-6},
        "limits": {"run_length": run_length},
    }
    worth = solve_rate(checked_event(tables, "benchmark"), 1.5, 375, Steps.trial_by_trial(50, 2e-4)).worth
    return worth.sequential if worth else np.nan


def measure(run: Callable[[], float]) -> tuple[float, float, float]:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    tracemalloc.start()
    utility = run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 1e6, utility


def problems() -> dict[str, Callable[[], float]]:
    example = replace(WORKED_EXAMPLE, depth=60)
    presets = {
        f"{construction}, {shape}": replace(example, construction=construction, shape=shape)
        for construction in ("intrinsic", "instantaneous", "mid-term")
        for shape in SHAPES
    }
    presets["compliance"] = replace(example, construction="compliance", shape="step")
    presets["mid-term, soft, 100 uses"] = replace(presets["mid-term, soft"], uses=100)
    presets |= {f"slides, 100 trials: {preset.title.lower()}": preset for preset in SLIDES}
    return {name: partial(chart, preset) for name, preset in presets.items()} | {
        f"rate, 50 trials, {ending}: {name}": partial(boundary, presets[name], run_length)
        for ending, run_length in (("to failure", None), ("cut off", 400))
        for name in ("intrinsic, soft", "mid-term, soft", "compliance")
    }


def main() -> None:
    print("| Problem | CPU time (ms) | Speed against the sweep | Peak memory (MB) | Utility at the start |")
    print("|---|--:|--:|--:|--:|")
    baseline = None
    for name, run in ({"plain sweep, linear": partial(plain_sweep, WORKED_EXAMPLE)} | problems()).items():
        seconds, peak, utility = measure(run)
        baseline = baseline or seconds
        speed = "" if "trials" in name else f"{baseline / seconds:.1f}×"
        print(f"| {name} | {seconds * 1000:.1f} | {speed} | {peak:.1f} | {utility:.12f} |", flush=True)


if __name__ == "__main__":
    main()
