"""Time and memory just inside the limits, each in a process of its own. It needs Linux.

Usage: python -m benchmarks.limits [WORDS OF THE ROWS TO RUN]
"""

import json
import multiprocessing
import resource
import sys
from functools import partial

from benchmarks.timing import print_table, timed
from dynamo_core.decision import assess
from dynamo_core.errors import DynamoError
from dynamo_core.event import parse_event, remaining_plans
from dynamo_core.intake import Upload, read_upload
from dynamo_core.service.setup.balanced import balanced_plan
from dynamo_core.service.setup.draft import Draft
from dynamo_core.service.setup.outcomes import split_requirement
from dynamo_core.service.setup.sample import suggestions
from dynamo_core.web.rows import posted_rows
from tests.properties.sizes import event, table, toml

MEMORY, CPU_SECONDS = 6 * 10**9, 200


def reading(rows, factors):
    upload = Upload("trials.csv", table(factors, rows, outcomes=1))
    return partial(read_upload, event(factors=factors), upload)


def posting():
    body = json.dumps([{"f0": at % 2, "y0": at} for at in range(400_000)]).encode()
    return lambda: read_upload(event(), posted_rows(body))


def half_run():
    planned = event(levels=0, plans=1, days=1, rows=100_000)
    done = read_upload(planned, Upload("trials.csv", table(1, 50_000, levels=0, outcomes=1, seed=1))).trials
    return partial(remaining_plans, planned, done.assign(f0=done["f0"] + 0.001))


def assessing(**sizes):
    return lambda: partial(assess, event(**{"plans": 1} | sizes))


def horizon(model, limits):
    return lambda: partial(assess, parse_event(toml(model, more=f"limits = {{ {limits} }}")))


ROWS = {
    "Read 1,000,000 rows of 30 columns": partial(reading, 999_999, 28),
    "Read 10 MB of JSON rows": posting,
    "Set-up: a sample of 100,000 rows of 30 columns": lambda: partial(
        suggestions, Upload("sample.csv", table(28, 100_000, outcomes=1)), {}
    ),
    "Set-up: generate 100,000 trials of 100 factors": lambda: partial(balanced_plan, event(factors=100), 400, 250),
    "Set-up: 400 combinations": lambda: partial(split_requirement, Draft(toml(factors=2, levels=20)), 0, ["f0", "f1"]),
    "Find what is left of a half-run day of 100,000 trials": half_run,
    "Assess 100 numeric factors": assessing(factors=100, levels=0),
    "Assess 100 factors of 3 levels": assessing(factors=100, levels=3),
    "Assess 399 coefficients": assessing(factors=2, levels=199),
    "Assess 400 cases": assessing(factors=2, levels=20, cases=400),
    "Assess 12 outcomes, 12 decisions and 12 plans": assessing(outcomes=12, decisions=12, plans=12),
    "Assess 400 days of 250 trials": assessing(days=400, rows=100_000),
    "Assess 400 cases, 399 coefficients and 400 days": assessing(factors=2, levels=199, cases=400, days=400, rows=4000),
    "Assess 60 logistic coefficients": assessing(model="logistic", levels=59),
    "Assess a logistic plan of 2,000 trials": assessing(model="logistic", rows=2000),
    "Assess 100,000 hit/miss trials ahead": horizon("bernoulli", "max_trials = 100_000"),
    "Assess 1,000 runs to failure ahead": horizon("exponential", "max_trials = 1000"),
    "Assess 300 stopped runs ahead": horizon("exponential", "max_trials = 300, run_length = 1"),
}


def _measure(name, results):
    work = ROWS[name]()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    try:
        seconds = f"{timed(work)[0]:.1f}"
    except DynamoError as error:
        seconds = f"refused: {error}"
    results.put((seconds, f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:,.0f}"))


def _row(name):
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    process = context.Process(target=_measure, args=(name, results))
    process.start()
    process.join()
    return name, *(("over a cap", "") if results.empty() else results.get())


def main(*words):
    chosen = [name for name in ROWS if not words or any(word in name for word in words)]
    print_table(["Work", "CPU s", "Peak MB"], map(_row, chosen))


if __name__ == "__main__":
    main(*sys.argv[1:])
