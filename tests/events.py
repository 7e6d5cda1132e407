"""Small made-up events, and the simulated examples, in the forms that the engine and the oracles each read."""

import tomllib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import dynamo_core
from dynamo_core.event.toml import checked_event
from tests.oracles import regression

EXAMPLES = Path(dynamo_core.__file__).parent / "examples"

ACCEPT_OR_REJECT = {
    "accept": {"if_meets": 1_000_000, "if_fails": -1_000_000},
    "reject": {"if_meets": 0, "if_fails": 0},
}
WITH_REWORK = ACCEPT_OR_REJECT | {"rework": {"if_meets": 500_000, "if_fails": -250_000}}
WITH_IMPRECISION = ACCEPT_OR_REJECT | {"accept": ACCEPT_OR_REJECT["accept"] | {"imprecision": 120_000}}


@dataclass(frozen=True, eq=False)
class Scenario:
    """An event file's tables, with its trials and its plans' rows."""

    tables: dict
    trials: pd.DataFrame
    plans: dict = field(default_factory=dict)

    @cached_property
    def event(self):
        files = {name: {"file": f"{name}.csv"} for name in self.plans}
        return checked_event(self.tables | {"plans": files}, "event.toml").with_plan_rows(self.plans)

    @property
    def stake(self):
        return max(decision["if_meets"] - decision["if_fails"] for decision in self.tables["decisions"].values())

    def days(self, plan="baseline"):
        """The plan's days after the last one tested."""
        last = self.trials["day"].max() if len(self.trials) else 0
        return [rows.drop(columns="day") for day, rows in self.plans[plan].groupby("day") if day > last]

    def but(self, **tables):
        return replace(self, tables=self.tables | tables)

    def with_prior(self, **keys):
        name, outcome = regression.outcome(self.tables)
        return self.but(outcomes={name: outcome | {"prior": outcome["prior"] | keys}})

    def with_trials(self, trials):
        return replace(self, trials=trials)

    def with_plans(self, **plans):
        return replace(self, plans=plans)

    def planned(self, days, trials_a_day, leave_open=()):
        """With a baseline plan that starts on day 2."""
        return self.with_plans(baseline=plan(self.tables, days, trials_a_day, leave_open))


@cache
def example(name):
    """A simulated event of `dynamo demo`, read without the product's readers."""
    folder = EXAMPLES / name
    tables = tomllib.loads((folder / "event.toml").read_text(encoding="utf-8"))
    plans = {name: pd.read_csv(folder / entry["file"]) for name, entry in tables.pop("plans").items()}
    return Scenario(tables, pd.read_csv(folder / "trials.csv"), plans)


def settings(tables, count, rng):
    return pd.DataFrame(
        {
            name: rng.choice(factor["levels"], count) if "levels" in factor else rng.uniform(*factor["range"], count)
            for name, factor in tables["factors"].items()
        },
        index=range(count),
    )


def plan(tables, days, trials_a_day, leave_open=(), seed=1):
    rows = settings(tables, days * trials_a_day, np.random.default_rng(seed)).drop(columns=list(leave_open))
    return rows.assign(day=np.repeat(np.arange(2, days + 2), trials_a_day))


def case(name="Case", **keys):
    """By default one whose OE, 0.80 at the prior's centre, is just what is required."""
    return {"name": name, "probability": 0.8} | ({} if "at_least" in keys else {"at_most": 10.85}) | keys


def made_up(factors=None, cases=None, *, trials=6, terms=None, model="normal", prior=None, seed=0, **tables):
    """An event with the outcome `y`, whose trials, all on day 1, scatter about the prior's mean."""
    prior = {"mean": {"intercept": 10}, "sd": {"default": 0.4}, "sigma": 1, "sigma_weight": 6} | (prior or {})
    tables = {
        "name": "Made up",
        "factors": factors or {},
        "outcomes": {"y": {"model": model, "prior": prior} | ({} if terms is None else {"terms": terms})},
        "requirements": cases or [case()],
        "decisions": ACCEPT_OR_REJECT,
        "costs": {"per_day": 4_000, "per_trial": 500},
    } | tables
    rng = np.random.default_rng(seed)
    rows = settings(tables, trials, rng)
    y = regression.design(tables, rows, (trials,)) @ regression.prior(tables).mean
    y += prior["sigma"] * rng.standard_normal(trials)
    return Scenario(tables, rows.assign(day=1, y=np.exp(y) if model == "lognormal" else y))


def three_cases(shape="soft", roll_up="mean", *, mandatory=(), **keys):
    """One case for each of three modes, with unequal weights and requirements, and a free number."""
    factors = {"mode": {"levels": ["A", "B", "C"]}, "load": {"range": [0, 50]}}
    slack = 0.5 if roll_up == "all" or mandatory else 0
    cases = [
        case("A", where={"mode": "A"}, at_most=11.0 + slack, weight=3),
        case("B", where={"mode": "B"}, at_most=11.6 + slack, probability=0.9),
        case("C", where={"mode": "C", "load": 40}, at_least=9.3 - slack, probability=0.7, weight=2),
    ]
    cases = [entry | {"mandatory": entry["name"] in mandatory} for entry in cases]
    return made_up(factors, cases, **{"trials": 12, "utility": {"shape": shape, "roll_up": roll_up}} | keys)
