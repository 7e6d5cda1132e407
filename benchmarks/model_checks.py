"""How often the model checks fire: on events that follow their model, and on events with one planted fault.

Run with `python -m benchmarks.model_checks [EVENTS]`. Each event's true parameters are drawn from its prior, by
`tests/diagnostics/simulated.py`, which uses none of the product's models.
"""

import sys
from collections import Counter

from tests.diagnostics.simulated import FAULTS, KINDS, conflicts, simulated

SIZES = ((2, 10), (4, 15), (10, 30))


def false_alarms(events: int) -> None:
    for kind in KINDS:
        for days, per_day in SIZES:
            found = [conflicts(*simulated(kind, days, per_day, seed)) for seed in range(events)]
            causes = Counter(conflict.kind.name.lower() for some in found for conflict in some)
            print(f"{kind}, {days * per_day} trials: {sum(map(bool, found)) / events:.1%} {dict(causes)}", flush=True)


def detections(events: int) -> None:
    for fault, expected in FAULTS.items():
        for days, per_day in SIZES[1:]:
            found = [conflicts(*simulated("normal", days, per_day, seed, fault)) for seed in range(events)]
            named = sum(any(conflict.kind is expected for conflict in some) for some in found) / events
            print(f"{fault}, {days * per_day} trials: named {named:.0%}, any {sum(map(bool, found)) / events:.0%}")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    false_alarms(count)
    detections(count // 4)
