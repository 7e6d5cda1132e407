"""A hit/miss event with three stages, and a decision that repairs the second."""

import pandas as pd

from dynamo_core.event import parse_event

BERNOULLI = 'model = "bernoulli"\nprior = { a = 4, b = 1 }'
STAGES = 'stages = ["launch", "guidance", "fuze"]'
FIX = 'fix = { if_meets = 0.8, if_fails = -1.7, repairs_stage = "guidance", repair_chance = 0.8 }'
CASE = '{ name = "Hit", probability = 0.75, outcome = "result" }'
COST = 0.002
TRIALS = pd.DataFrame(
    {"day": 0, "result": [1.0] * 6 + [0.0] * 4, "stage": [None] * 7 + ["guidance", "guidance", "fuze"]}
)
"""They leave p ~ Beta(10, 5) and the shares Dirichlet(1, 3, 2)."""


def staged_toml(outcome=BERNOULLI, stages=STAGES, fix=FIX, cases=CASE, utility="", more=""):
    return f"""
name = "Staged"
requirements = [{cases}]
[outcomes.result]
{outcome}
{stages}
[utility]
softness = 0.05
roll_up = "all"
{utility}
[decisions]
accept = {{ if_meets = 1, if_fails = -1.5 }}
reject = {{ if_meets = 0, if_fails = 0 }}
{fix}
[costs]
per_trial = {COST}
{more}
"""


def staged(*sizes, more="", **parts):
    """With a plan, `p`, whose days have these sizes."""
    event = parse_event(staged_toml(more=more + ('\n[plans]\np = { file = "p.csv" }' if sizes else ""), **parts))
    days = [day for day, size in enumerate(sizes, start=1) for _ in range(size)]
    return event.with_plan_rows({"p": pd.DataFrame({"day": pd.Series(days, dtype=object)})})
