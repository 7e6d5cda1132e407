"""The simulated worth of continuing, where a decision repairs a stage, against enumeration of every outcome.

Run as `python -m benchmarks.stages`.
"""

import time

from dynamo_core.decision import assess
from tests.oracles.stages import enumerated
from tests.staged_events import COST, TRIALS, staged

PLANS = {"3 days of 3": (3,) * 3, "6 days of 8": (8,) * 6, "12 single trials": (1,) * 12, "48 single trials": (1,) * 48}


def main() -> None:
    print("Plan: sequential less the enumerated value, and its standard error, as shares of the stake; CPU seconds")
    for name, sizes in PLANS.items():
        event, start = staged(*sizes), time.process_time()
        found = assess(event, TRIALS).plans["p"].sequential
        spent, exact = time.process_time() - start, enumerated(10, 5, (1, 3, 2), sizes, COST, 13)[-1]
        print(f"{name}: {(found.value - exact) / event.stake:+.3%} ± {found.se / event.stake:.3%}; {spent:.1f}")


if __name__ == "__main__":
    main()
