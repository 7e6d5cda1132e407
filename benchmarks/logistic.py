"""CPU-seconds for 2,000 effective draws of a 12-coefficient logistic posterior, beside PyMC with nutpie.

    UV_PROJECT_ENVIRONMENT=.venv-peers uv run --group peers python -m benchmarks.logistic

The peer uses its low-rank mass matrix and one chain. Compiling is not timed, and its time for draws, though not for
tuning, is scaled to 2,000 effective ones by its worst coefficient. Both run on one thread; each time is a median of 3.
"""

from dataclasses import replace

import arviz
import numpy as np
import nutpie
import pymc
from scipy.special import expit

from benchmarks.timing import timed
from dynamo_core.knowledge import prior_knowledge
from tests.oracles import regression
from tests.sampled_events import logistic

WANTED, TUNING, DRAWS, SD = 2000, 400, 2000, 2.0
FACTORS = {f"f{number}": {"range": [0, 1]} for number in range(11)}


def compare(count):
    scenario, rng = logistic(FACTORS, trials=count, sd=SD), np.random.default_rng(count)
    x = regression.design(scenario.tables, scenario.trials, (count,))
    trials = scenario.trials.assign(y=1.0 * (rng.random(count) < expit(x @ rng.normal(0, 0.7, 12))))
    prior = replace(prior_knowledge(scenario.event), draws=WANTED)
    ours, cloud = timed(lambda: prior.update(trials).cloud, 3)

    with pymc.Model() as model:
        c = pymc.Normal("c", np.eye(12)[0] * 1.5, SD, shape=12)
        pymc.Bernoulli("y", logit_p=x @ c, observed=trials["y"].to_numpy())
    compiled = nutpie.compile_pymc_model(model)

    def run(draws):
        keys = {"tune": TUNING, "chains": 1, "cores": 1, "seed": 1, "progress_bar": False}
        return nutpie.sample(compiled, draws=draws, low_rank_modified_mass_matrix=True, **keys)

    (tuning, _), (whole, trace) = timed(lambda: run(2), 3), timed(lambda: run(DRAWS), 3)
    theirs = tuning + (whole - tuning) * WANTED / float(arviz.ess(trace)["c"].min())
    draws = np.asarray(trace.posterior["c"])[0]
    apart = np.abs(cloud.parameters[:12] @ cloud.weights - draws.mean(axis=0)) / draws.std(axis=0)
    peer = f"{theirs:.2f} | {theirs / ours:.1f} | {apart.max():.2f}"
    print(f"| {count:,} | {ours:.3f} | {cloud.effective_draws:,.0f} | {peer} |")


if __name__ == "__main__":
    print("| Trials | Dynamo | Its effective draws | nutpie | Ratio | Means apart, in sd |\n|---|---|---|---|---|---|")
    for count in (300, 5000):
        compare(count)
