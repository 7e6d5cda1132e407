"""One small simulated event for each model, and for models combined, in the form that `oracles.systems` reads."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dynamo_core.event.toml import checked_event
from tests.events import ACCEPT_OR_REJECT, Scenario
from tests.oracles.systems import Systems

SPREAD = {"sd": {"default": 0.4}, "sigma": 1, "sigma_weight": 6}
NORMAL = {"model": "normal", "prior": {"mean": {"intercept": 10, "load": 0.5}} | SPREAD}
LOGNORMAL = NORMAL | {"model": "lognormal"}
LOGISTIC = {"model": "logistic", "prior": {"mean": {"intercept": 1.2, "load": -0.8}, "sd": {"default": 0.9}}}
BERNOULLI = {"model": "bernoulli", "prior": {"a": 4, "b": 2}}
RAYLEIGH = {"model": "rayleigh", "prior": {"sigma": 2, "sigma_weight": 3}}
EXPONENTIAL = {"model": "exponential", "prior": {"mean": 100, "weight": 3}}

TAILS, SHIFT, GIVEN = {"tails": 4}, {"day_shift": 0.4}, {"given": "seen"}
STAGES = {"stages": ["launch", "guidance", "fuze"]}
FIX = {"if_meets": 600_000, "if_fails": -1_400_000, "repairs_stage": "guidance", "repair_chance": 0.9}
BELOW, BETWEEN, LASTS = {"at_most": 11}, {"at_least": 8.6, "at_most": 11.2}, {"at_least": 25}
LIMITS = {"y": (8.5, 10.8)}
DISCOUNT = 0.4


@dataclass(frozen=True, eq=False)
class Model(Scenario):
    limits: dict = field(default_factory=dict)
    """By outcome: the values beyond which its instrument censors."""
    earlier: pd.DataFrame | None = None
    """The trials of an earlier test."""

    @cached_property
    def event(self):
        files = {name: {"file": f"{name}.csv"} for name in self.plans}
        event = checked_event(self.tables | {"plans": files}, "event.toml").with_plan_rows(self.plans)
        return event.with_earlier_rows({"before": self.earlier})

    @property
    def past(self):
        """Each day's trials, and their discount."""
        earlier = [] if self.earlier is None else [(rows, DISCOUNT) for _, rows in self.earlier.groupby("day")]
        own = [rows for _, rows in self.trials.groupby("day")]
        return earlier + [(rows, DISCOUNT if "old" in set(rows.get("build", ())) else 1) for rows in own]

    def run(self, system, days, per_day, rng):
        """Trials of one system, from day 1."""
        shifts = np.repeat(rng.standard_normal((len(system.parts), days)), per_day, axis=1)
        copies = system.take(np.zeros(days * per_day, dtype=int))
        columns = copies.trial(rng.uniform(0, 50, days * per_day), shifts, self.limits, rng)
        return pd.DataFrame(columns).assign(day=np.repeat(np.arange(1, days + 1), per_day))

    def begun(self, per_day=4, seed=0):
        """After day 1, and any discounted days before it. Each case asks for the OE that it is believed to have."""
        rng = np.random.default_rng(seed)
        systems = Systems.from_prior(self.tables, 4096, rng)
        trials, earlier = self.run(systems.take([0]), 1, per_day, rng), None
        for name, bounds in self.limits.items():
            # The product learns an instrument's limits from the trials that it censored.
            trials.loc[trials[name].dropna().index[:2], [name, f"{name}:censored"]] = np.transpose([bounds, (-1, 1)])
        if "earlier_tests" in self.tables:
            earlier = self.run(systems.take([0]), 3, per_day, rng)
        if "builds" in self.tables:
            old = self.run(systems.take([0]), 2, per_day, rng)
            trials = pd.concat([old.assign(day=old["day"] - 2, build="old"), trials.assign(build="new")])
        begun = replace(self, trials=trials, earlier=earlier)
        believed = (systems.oe() @ systems.posterior(begun.past)).round(2).tolist()
        cases = zip(self.tables["requirements"], believed, strict=True)
        return begun.but(requirements=[case | {"probability": oe} for case, oe in cases])


def model(limits=None, tables=None, **outcomes):
    """Each outcome is a table, and then the bounds of its case if it has one."""
    judged = {name: entry[1] for name, entry in outcomes.items() if entry[1:]}
    tables = {
        "name": "Simulated",
        "factors": {"load": {"range": [0, 50]}},
        "outcomes": {name: entry[0] for name, entry in outcomes.items()},
        "requirements": [{"name": name, "outcome": name, "probability": 0.7} | b for name, b in judged.items()],
        "utility": {"roll_up": "mean", "softness": 0.04},
        "decisions": ACCEPT_OR_REJECT,
    } | (tables or {})
    return Model(tables, pd.DataFrame({"day": []}), limits=limits or {})


REPAIR = {"decisions": ACCEPT_OR_REJECT | {"fix": FIX}}
EARLIER = {"earlier_tests": {"before": {"file": "before.csv", "weight": DISCOUNT}}}
BUILDS = {"builds": {"current": "new", "earlier": "discount", "discount": DISCOUNT}}

MODELS = {
    "bernoulli": model(y=(BERNOULLI, {})),
    "rayleigh": model(y=(RAYLEIGH, {"at_most": 3.5})),
    "exponential": model(y=(EXPONENTIAL, LASTS)),
    "normal": model(y=(NORMAL, BELOW)),
    "lognormal": model(y=(LOGNORMAL, {"at_most": 60_000})),
    "logistic": model(y=(LOGISTIC, {})),
    "tails": model(y=(NORMAL | TAILS, BELOW)),
    "censored": model(LIMITS, y=(NORMAL, BELOW)),
    "day shift": model(y=(NORMAL | SHIFT, BELOW)),
    "logistic, day shift": model(y=(LOGISTIC | {"day_shift": 0.7}, {})),
    "tails, censored, day shift": model(LIMITS, y=(NORMAL | TAILS | SHIFT, BELOW)),
    "two-sided": model(y=(NORMAL, BETWEEN)),
    "two-sided, day shift": model(y=(NORMAL | SHIFT, BETWEEN)),
    "several outcomes": model(y=(NORMAL, BELOW), hit=(BERNOULLI, {}), life=(EXPONENTIAL, LASTS)),
    "detect, then measure": model(seen=(LOGISTIC,), y=(NORMAL | GIVEN, BELOW)),
    "detect by one chance, then measure": model(seen=(BERNOULLI, {}), y=(NORMAL | GIVEN, BELOW)),
    "stage repair": model(tables=REPAIR, y=(BERNOULLI | STAGES, {})),
    "stage repair, logistic": model(tables=REPAIR, y=(LOGISTIC | STAGES, {})),
    "detection, tails, day shift, two-sided, stage repair": model(
        tables=REPAIR, seen=(LOGISTIC,), y=(NORMAL | GIVEN | TAILS | SHIFT, BETWEEN), hit=(BERNOULLI | STAGES, {})
    ),
}
"""Those in which the posterior follows from a joint distribution, so that it can be calibrated."""

DISCOUNTED = {
    "discounted build and earlier test": model(tables=BUILDS | EARLIER, y=(NORMAL, BELOW)),
    "discounted build and earlier test, day shift": model(tables=BUILDS | EARLIER, y=(NORMAL | SHIFT, BELOW)),
}
