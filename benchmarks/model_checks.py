"""How often the model checks fire: on events that follow their model, and on events with one planted fault.

Run with `python -m benchmarks.model_checks [EVENTS]`. Each event's true parameters are drawn from its prior, by
`tests/diagnostics/simulated.py`, which uses none of the product's models.
"""

import sys
from collections import Counter

from tests.diagnostics.simulated import FAULTS, KINDS, conflicts, simulated

SIZES = ((2, 10, 1), (4, 15, 1), (10, 30, 2))  # days, trials a day, and how many times fewer events
COLUMNS = " | ".join(f"{days * per_day} trials" for days, per_day, _ in SIZES)


def found(kind: str, events: int, fault: str | None = None) -> list[list[set]]:
    """For each size and event, the kinds of warning."""
    return [
        [{one.kind for one in conflicts(*simulated(kind, days, per_day, seed, fault))} for seed in range(events // few)]
        for days, per_day, few in SIZES
    ]


def false_alarms(events: int) -> None:
    print(f"| Model | {COLUMNS} | Commonest |\n|---|--:|--:|--:|---|")
    for kind in KINDS:
        sizes = found(kind, events)
        shares = " | ".join(f"{sum(map(bool, size)) / len(size):.1%}" for size in sizes)
        causes = Counter(cause.name.lower() for size in sizes for some in size for cause in some)
        print(f"| {kind} | {shares} | {', '.join(f'{name} {n}' for name, n in causes.most_common(2))} |", flush=True)


def detections(events: int) -> None:
    print(f"\n| Fault, named | {COLUMNS} |\n|---|--:|--:|--:|")
    for fault, expected in FAULTS.items():
        shares = (sum(expected in some for some in size) / len(size) for size in found("normal", events, fault))
        print(f"| {fault} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


def main(events: int = 20) -> None:
    false_alarms(events)
    detections(events // 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
