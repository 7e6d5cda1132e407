"""What the benchmarks share: clocks, memory, and Markdown tables."""

import time
import tracemalloc
from statistics import median


def timed(work, repeats=1, clock=time.process_time):
    """The median seconds, of CPU by default, and the last result."""
    seconds = []
    for _ in range(repeats):
        start, result = clock(), work()
        seconds.append(clock() - start)
    return median(seconds), result


def peak_megabytes(work):
    """The most that the work holds at once, NumPy's arrays included."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def print_table(headings, rows):
    """Row by row, since some take minutes."""
    print(f"| {' | '.join(headings)} |\n|---{'|--:' * (len(headings) - 1)}|", flush=True)
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)
