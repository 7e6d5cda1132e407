"""Events for the chart tests, and the plain recursion that the solver must agree with."""

from typing import Any

import numpy as np

from dynamo_core.decision.charts import Steps, terminal_belief
from dynamo_core.decision.today.payoffs import Payoffs
from dynamo_core.event import Event
from dynamo_core.event.toml import checked_event

SHAPES = ("linear", "quadratic", "cubic", "step", "soft")
CONSTRUCTIONS = {
    "intrinsic": {},
    "instantaneous": {},
    "mid-term": {"uses": 7},
    "compliance": {"confidence": 0.9},
}
TWO_WAYS = {"accept": {"if_meets": 1, "if_fails": -1}, "reject": {"if_meets": 0, "if_fails": 0}}
PRIORS = {
    "bernoulli": {"a": 1, "b": 1},
    "rayleigh": {"sigma": 6, "sigma_weight": 2},
    "exponential": {"mean": 250, "weight": 2},
}


def event_of(cases: list[dict], shape: str, construction: str = "intrinsic", **changes: Any) -> Event:
    model = changes.pop("model", "bernoulli")
    utility = {"shape": shape, "construction": construction, "roll_up": "mean", **CONSTRUCTIONS[construction]}
    tables = {
        "name": "Test",
        "outcomes": {"result": {"model": model, "prior": PRIORS[model]}},
        "requirements": [{"name": f"Case {number}", **case} for number, case in enumerate(cases)],
        "utility": utility | changes.pop("utility", {}),
        "decisions": TWO_WAYS,
    }
    return checked_event(tables | changes, "test")


def random_decisions(rng: np.random.Generator) -> dict[str, dict[str, float]]:
    decisions = {
        "accept": {"if_meets": 1.0, "if_fails": -rng.uniform(0.2, 2)},
        "reject": {"if_meets": 0.0, "if_fails": 0.0},
    }
    if rng.random() < 0.5:
        decisions["rework"] = {"if_meets": rng.uniform(0.4, 0.9), "if_fails": -rng.uniform(0, 0.3)}
    if rng.random() < 0.4:
        for decision in decisions.values():
            decision["imprecision"] = rng.choice([0, 0.02, 0.3])
    return decisions


def random_problem(seed: int, horizon: int) -> tuple[Event, float, float, Steps]:
    """The seeds run through every shape under every construction."""
    rng = np.random.default_rng(seed)
    cases = [
        {"probability": rng.choice([0.5, 0.99, *rng.uniform(0.05, 0.95, 4)]), "weight": rng.uniform(0.5, 2)}
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    cases[0]["mandatory"] = bool(rng.random() < 0.2)
    shape, construction = SHAPES[seed % 5], list(CONSTRUCTIONS)[seed // 5 % 4]
    utility = {"roll_up": str(rng.choice(["mean", "all"]))}
    if shape == "soft" and rng.random() < 0.5:
        utility["softness"] = 10 ** rng.uniform(-4, 0)
    event = event_of(cases, shape, construction, utility=utility, decisions=random_decisions(rng))

    trials = rng.choice([[1] * 3, [1] * 3, [1, 2, 9], [20, 45, 150]])[rng.integers(3, size=horizon)]
    trials = trials[np.cumsum(trials) <= horizon]
    costs = rng.choice([0, 1e-6, 1e-5, 1e-4, 1e-3]) * trials
    if rng.random() < 0.3:
        costs *= rng.choice([0, 1, 3], len(trials))
    return event, 10 ** rng.uniform(-1.5, 1.5), 10 ** rng.uniform(-1.5, 1.5), Steps(trials, costs)


def plain_sweep(event: Event, a: float, b: float, steps: Steps) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each step, by hits: the terminal utilities, and that of continuing. Every state is visited."""
    payoffs, rows, merit, utility = Payoffs.of(event), [], None, None
    for step, count in reversed(list(enumerate(steps.counts))):
        hits = np.arange(count + 1)
        going = np.full(count + 1, -np.inf)
        if utility is not None:
            for trials in range(steps.counts[step + 1] - 1, count - 1, -1):
                p = (a + np.arange(trials + 1)) / (a + b + trials)
                utility, merit = (p * values[..., 1:] + (1 - p) * values[..., :-1] for values in (utility, merit))
            going = utility - steps.costs[step]
        if merit is None or event.utility.construction != "intrinsic":
            merit = terminal_belief(event, a + hits, b + (count - hits)).merit
        p = (a + hits) / (a + b + count)
        terminal = payoffs.intrinsic(merit) - np.outer(payoffs.penalties, p * (1 - p) / (a + b + count + 1))
        utility = np.maximum(terminal.max(axis=0), going)
        rows.append((terminal, going))
    return rows[::-1]
