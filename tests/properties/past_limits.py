"""Run as a program: give Dynamo one input past each limit, with memory and time capped, and print each refusal."""

import io
import json
import resource
import sys
import time

from dynamo_core.decision import Position, assess
from dynamo_core.decision.charts import chart_for
from dynamo_core.decision.planning import design
from dynamo_core.errors import DynamoError
from dynamo_core.event import no_trials, parse_event
from dynamo_core.intake import IntakeError, Upload, read_upload
from dynamo_core.service.setup.balanced import balanced_plan
from dynamo_core.service.setup.draft import Draft
from dynamo_core.service.setup.outcomes import split_requirement
from dynamo_core.service.setup.sample import suggestions
from dynamo_core.store.archive.container import Unpacked
from dynamo_core.web.rows import posted_rows
from tests.properties.sizes import event, toml, workbook, zipped

MEMORY, CPU_SECONDS = 1_500_000_000, 40


def read(content):
    raise IntakeError("trials", read_upload(event(), Upload("trials", content)).problems)


def uses(model, count):
    return parse_event(toml(model).replace("[costs]", f'construction = "mid-term"\nuses = {count}\n[costs]'))


def horizon(model, trials, more=""):
    return parse_event(toml(model, more=f"limits = {{ max_trials = {trials}{more} }}"))


def many(pattern, count=40_000):
    return ", ".join(pattern.format(at) for at in range(count))


REFUSALS = {
    "file size": (lambda: read(bytes(100_000_001)), "100 MB"),
    "rows": (lambda: read(b"f0,y0\n" + b"1,1\n" * 1_002_000), "1,000,000 rows"),
    "columns": (lambda: read(b"f0,y0" + b"," * 499), "500 columns"),
    "one endless row": (lambda: read(b"f0,y0\n" + b"," * 99_000_000), "30,000,000 cells"),
    "sample file": (lambda: suggestions(Upload("sample", b"a,b" + b",c" * 499), {}), "500 columns"),
    "workbook unpacked": (lambda: read(zipped(500_000_001)), "500 MB"),
    "workbook's far corner": (lambda: read(workbook("XFD1048576")), "1,000,000 rows"),
    "workbook's last row": (lambda: read(workbook("Z1048576")), "1,000,000 rows"),
    "sheets": (lambda: read(workbook(sheets=501)), "500 sheets"),
    "archive unpacked": (lambda: Unpacked(io.BytesIO(zipped(2_000_000_001))), "2,000 MB"),
    "JSON size": (lambda: posted_rows(b"[" + b"{}," * 30_000_000 + b"{}]"), "10 MB"),
    "JSON that is not rows": (lambda: posted_rows(b"[" + b"0," * 4_900_000 + b"0]"), "JSON object"),
    "JSON nesting": (lambda: posted_rows(b"[" * 1_000_000), "JSON object"),
    "JSON columns": (lambda: posted_rows(("[" + many('{{"{}": 1}}') + "]").encode()), "500 columns"),
    "event file": (lambda: parse_event("#" * 1_000_001), "1,000,000 characters"),
    "nested lists": (lambda: parse_event("a = " + "[" * 400_000), "nested"),
    "nested keys": (lambda: parse_event("a." * 400_000 + "a = 1"), "nested"),
    "unknown keys": (lambda: parse_event(toml(more=f"limits = {{ {many('k{} = 1')} }}")), "more"),
    "unknown terms": (lambda: event(factors=100, terms=[f"g{at}" for at in range(40_000)]), "more"),
    "a long key": (lambda: parse_event(toml(more="k" * 900_000 + " = 1")), "Unknown key"),
    "factors": (lambda: event(factors=101), "at most 100"),
    "levels": (lambda: event(levels=201), "at most 200"),
    "coefficients": (lambda: event(factors=2, levels=200), "limit is 400"),
    "a vast product": (lambda: event(factors=9, levels=200, terms=["f0:f1:f2:f3:f4:f5:f6:f7:f8"]), "limit is 400"),
    "outcomes": (lambda: event(outcomes=13), "at most 12"),
    "cases": (lambda: event(cases=401), "at most 400"),
    "combinations": (lambda: split_requirement(Draft(toml(factors=4, levels=99)), 0, ["f0", "f1", "f2", "f3"]), "400"),
    "cases, conditions and coefficients": (lambda: assess(event(factors=100, levels=3, cases=400)), "500,000,000"),
    "decisions": (lambda: event(decisions=13), "at most 12"),
    "plans": (lambda: event(plans=13), "at most 12"),
    "plan days": (lambda: event(plans=1, days=401, rows=401), "400 days"),
    "plan rows": (lambda: event(plans=1, rows=100_001), "100,000 trials"),
    "generated plan": (lambda: balanced_plan(event(), 400, 10**12), "100,000 trials"),
    "max_trials": (lambda: horizon("bernoulli", 10**9 + 1), "at most 1e+09"),
    "hit/miss horizon": (lambda: assess(horizon("bernoulli", 10**9)), "100,000 trials"),
    "rate horizon": (lambda: assess(horizon("exponential", 1001)), "1,000 trials"),
    "censored horizon": (lambda: assess(horizon("exponential", 1001, ", run_length = 1")), "300 trials"),
    "depth": (lambda: chart_for(hit := horizon("bernoulli", 5000), no_trials(hit), depth=10**12), "1,000 trials"),
    "design": (lambda: design(Position.of(event()), 101, 1), "100 days"),
    "hit/miss uses": (lambda: assess(uses("bernoulli", 10**12)), "100,000"),
    "uses": (lambda: assess(uses("normal", 10**12)), "10,000"),
    "sampled uses": (lambda: assess(uses("logistic", 241)), "240"),
}


def main():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    for name, (attempt, expected) in REFUSALS.items():
        start = time.process_time()
        try:
            attempt()
            said = "accepted"
        except DynamoError as error:
            said = str(error)
        print(json.dumps([name, expected, said]))
        print(f"{name}: {time.process_time() - start:.2f} CPU s", file=sys.stderr)


if __name__ == "__main__":
    main()
