"""Each limit refuses, within a cap on memory and time, and docs/limits.md gives its figure."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from dynamo_core.decision import assess, position
from dynamo_core.decision.charts import beta, chart, gamma, rate, steps
from dynamo_core.decision.planning import search
from dynamo_core.decision.today import mid_term
from dynamo_core.errors import DynamoError
from dynamo_core.event import checks, definition, outcomes, plan, table, toml
from dynamo_core.intake import limits
from dynamo_core.knowledge import averaging
from dynamo_core.knowledge.sampled import futures
from dynamo_core.store.archive import container
from tests.properties import sizes

ROOT, MB = Path(__file__).parents[2], 10**6
STATED = {
    "File size": limits.MAX_BYTES / MB,
    "JSON rows": limits.MAX_JSON_BYTES / MB,
    "Rows": limits.MAX_ROWS,
    "Columns": limits.MAX_COLUMNS,
    "Cells": limits.MAX_CELLS,
    "Rows down to the header": limits.HEADER_WITHIN,
    "Workbook, unpacked": limits.MAX_EXPANDED_BYTES / MB,
    "Sheets": limits.MAX_SHEETS,
    "Archive, unpacked": container.MAX_EXPANDED_BYTES / MB,
    "Files in an archive": container.MAX_MEMBERS,
    "One file or row of an archive": container.MAX_PIECE_BYTES / MB,
    "Problems listed for a table": limits.MAX_FINDINGS,
    "Event file": toml.MAX_CHARACTERS,
    "Parts of a dotted key": toml.MAX_NESTING,
    "Faults listed for an event file": toml.MAX_FAULTS,
    "Size of a number": table.LARGEST,
    "Factors": definition.MAX_FACTORS,
    "Levels of a factor": definition.MAX_LEVELS,
    "Coefficients of an outcome": checks.MAX_COEFFICIENTS,
    "Outcomes": definition.MAX_OUTCOMES,
    "Stages of an outcome": outcomes.MAX_STAGES,
    "Cases": definition.MAX_CASES,
    "Decisions": definition.MAX_DECISIONS,
    "Plans": definition.MAX_PLANS,
    "Earlier tests": definition.MAX_PLANS,
    "Days of a plan": plan.MAX_PLAN_DAYS,
    "Rows of a plan": plan.MAX_PLAN_ROWS,
    "`max_trials`": definition.MAX_TRIALS,
    "Trials ahead: hit/miss": steps.MAX_HORIZON,
    "Trials ahead: miss distance or time to failure": rate.MAX_RATE_HORIZON,
    "Trials ahead: with `run_length`": rate.MAX_CENSORED_HORIZON,
    "Simulated steps": position.MOST_SIMULATED,
    "Simulated steps, with `repairs_stage`": position.MOST_WITH_STAGE_REPAIR,
    "Coefficients in a sampled look-ahead": futures.MOST_COEFFICIENTS,
    "Numbers to average an outcome's cases": averaging.MAX_NUMBERS,
    "`--depth`": chart.MAX_DEPTH,
    "`--days`": search.MAX_DAYS,
    "`uses`: hit/miss": beta.MAX_USES,
    "`uses`: other closed forms": mid_term.MAX_OUTCOMES,
    "`uses`: sampled models": mid_term.MAX_SAMPLED_OUTCOMES,
    "Weight of a hit/miss prior": beta.MAX_WEIGHT,
    "Weight of a rate's prior": gamma.MAX_SHAPE,
}


def test_the_page_gives_each_limit_as_it_is_enforced():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8").partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")][1:]
    assert {name: float(figure.split()[0].replace(",", "")) for name, figure, *_ in rows} == STATED


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
def test_past_each_limit_the_refusal_is_short_and_names_it():
    command = [sys.executable, "-m", "tests.properties.past_limits"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    refusals = [json.loads(line) for line in run.stdout.splitlines()]
    assert len(refusals) > 40
    assert [(name, said[:200]) for name, expected, said in refusals if expected not in said or len(said) > 50_000] == []


def test_a_sampled_model_with_too_many_coefficients_cannot_look_ahead(monkeypatch):
    monkeypatch.setattr(futures, "MOST_COEFFICIENTS", 2)  # a posterior of 61 takes seconds to sample
    with pytest.raises(DynamoError, match="2 coefficients, not 3"):
        assess(sizes.event(model="logistic", plans=1))
