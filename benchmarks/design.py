"""Expected loss of designed plans on the radar example, from the prior, within 8 days of 36 trials.

Run with `python -m benchmarks.design`. Every plan is judged with a seed that had no part in designing it.
"""

import time
from collections.abc import Sequence

import numpy as np

from dynamo_core import load_event
from dynamo_core.decision import Position
from dynamo_core.decision.lookahead.outlook import Outlook
from dynamo_core.decision.lookahead.pricing import price_plan
from dynamo_core.decision.planning import design
from dynamo_core.decision.planning.candidates import Candidates, close_calls
from dynamo_core.decision.planning.exchange import Exchange
from dynamo_core.decision.simulation import precise_terminal
from dynamo_core.event import PlanDay, remaining_days
from dynamo_core.paths import EXAMPLES

DAYS, TRIALS = 8, 36
JUDGING_SEED, FUTURES = 1000, 2**17


def dozen_a_day(position: Position) -> list[list[PlanDay]]:
    """Twelve designed days for each evening to choose among: a cheap stand-in for designing afresh each evening."""
    candidates = Candidates.of(position)
    exchange = Exchange.of(candidates, close_calls(position))
    overheads = position.event.costs.per_day * np.geomspace(0.15, 60, 12)
    known, plans = np.zeros_like(exchange.importance), [list[PlanDay]() for _ in overheads]
    for day in range(1, DAYS + 1):
        options = [exchange.day(known, TRIALS, overhead) for overhead in overheads]
        for plan, picks in zip(plans, options, strict=True):
            plan.append(PlanDay(day, candidates.settings.iloc[picks]))
        known += candidates.information[options[7]].sum(axis=0)
    return plans


def report(label: str, position: Position, plans: Sequence[Sequence[PlanDay]], seconds: str = "") -> None:
    event, terminal = position.event, precise_terminal(position.event, position.present)
    outlook = Outlook.begun(position.simulator(*plans))
    rule = outlook.rule(event)
    while len(outlook.replicate) < FUTURES:
        outlook = outlook.doubled(rule)
    course = price_plan(event, terminal, outlook, rule).sequential
    loss = terminal.ceiling - course.gain
    print(
        f"| {label} | {loss / 1e3:,.0f} ± {course.error() / 1e3:.0f} | {course.stops.mean() + 1:.1f} | {seconds} |",
        flush=True,
    )


def main() -> None:
    event = load_event(EXAMPLES / "radar" / "event.toml")
    judge = Position.of(event, seed=JUDGING_SEED)
    print("| Plan | Expected loss, $k | Days run | CPU-s to find |\n|---|--:|--:|--:|")
    report("baseline", judge, [judge.plans["baseline"]])
    for seed in range(3):
        start = time.process_time()
        found = design(Position.of(event, seed=seed), DAYS, TRIALS)
        seconds = f"{time.process_time() - start:.0f}"
        report(f"designed, seed {seed}", judge, [remaining_days(event, found.plan, judge.trials)], seconds)
    report("chosen each evening from a dozen designed days", judge, dozen_a_day(Position.of(event)))


if __name__ == "__main__":
    main()
