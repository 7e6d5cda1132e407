"""The value of one more day, beside the regression method of Strong et al. with R's `mgcv::bam`.

The event is the radar with 12 coefficients, before any trial, with its money set to break even. The day has 30 trials.
Dynamo's time is a whole assessment, at its usual precision and at one that is 1% of the value. The baseline simulates
truths and days in NumPy, and regresses each truth's gain on summaries of its day. The plain form has a smooth for each
case's margin. The tuned form has one for their average, an index that suits this event, and is told today's mean gain.
Each doubles its truths until its root-mean-square error over repeats is 1%, and is not charged for starting R or moving
data. It needs `Rscript`, with mgcv.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.timing import print_table, timed
from dynamo_core import assess
from tests.events import example
from tests.oracles import regression
from tests.oracles.utility import Judge, Today, bound, utilities

REPEATS, TRIALS, NODES, WANTED = 20, 30, 3, 0.01
TRUTHS = (2_500, 5_000, 10_000, 20_000, 40_000, 80_000)
TERMS = ["munition", "mode", "range_km", "elevation_mil", "wind_mps", "range_km:range_km", "range_km:elevation_mil"]
FIT = """
library(mgcv)
for (file in commandArgs(TRUE)) {
  d <- read.csv(file, header = FALSE)
  model <- reformulate(sprintf('s(%s, bs = "cr")', names(d)[-1]), names(d)[1])
  spent <- system.time(g <- fitted(bam(model, data = d, discrete = TRUE)))
  if (ncol(d) == 3) g <- g - mean(g)
  cat(mean(pmax(g, 0)) - max(mean(g), 0), spent[1] + spent[2], "\\n")
}
"""


def at_break_even():
    radar = example("radar")
    name, outcome = regression.outcome(radar.tables)
    radar = radar.but(outcomes={name: outcome | {"terms": TERMS}}, costs={}).with_trials(radar.trials.iloc[:0])
    merit, stake = Today(radar.tables, radar.trials).merit, radar.stake
    accept = {"if_meets": stake * (1 - merit), "if_fails": -stake * merit}
    return radar.but(decisions=radar.tables["decisions"] | {"accept": accept}).planned(1, TRIALS, ["wind_mps"])


def simulated_days(scenario, truths, tuned, rng):
    """Each truth's gain from accepting, and its day's posterior margins and scatter."""
    tables, (day,) = scenario.tables, scenario.days()
    judge, known = Judge(tables, NODES), regression.prior(tables)
    truth = regression.random_parameters(known, (truths,), rng)
    gain = utilities(tables, judge.merit(judge.oe(*truth)), 0)[0]
    winds = np.random.default_rng(0).permutation(np.linspace(0, 12, TRIALS))
    after = regression.run_day(tables, known, truth, day.assign(wind_mps=winds), rng)
    centres, scatter = np.array([weights @ x for x, weights in judge.grids]), np.sqrt(after.beta / after.alpha)
    margins = ([bound(tables, case)[0] for case in judge.cases] - after.mean @ centres.T) / scatter[:, None]
    return np.column_stack([gain, margins.mean(axis=1) if tuned else margins, scatter])


def baseline(scenario, truths, tuned):
    with tempfile.TemporaryDirectory() as folder:
        files, simulating = [Path(folder) / f"{seed}.csv" for seed in range(REPEATS)], []
        for seed, file in enumerate(files):
            seconds, days = timed(partial(simulated_days, scenario, truths, tuned, np.random.default_rng(seed)))
            np.savetxt(file, days, delimiter=",")
            simulating.append(seconds)
        (script := Path(folder) / "fit.R").write_text(FIT)
        printed = subprocess.run(["Rscript", script, *files], check=True, capture_output=True, text=True).stdout
    values, fitting = np.array(printed.split(), dtype=float).reshape(-1, 2).T
    return median(simulating) + median(fitting), values


def dynamo(scenario, **options):
    runs = [timed(partial(assess, scenario.event, scenario.trials, seed=seed, **options)) for seed in range(REPEATS)]
    values = [found.plans["baseline"].one_day.value - max(found.decisions.values()) for _, found in runs]
    return median(seconds for seconds, _ in runs), np.array(values)


def rows():
    scenario = at_break_even()
    usual, fine = dynamo(scenario)
    ours, coarse = dynamo(scenario, precision=WANTED * fine.mean() / scenario.stake)

    def error(values):
        return np.sqrt(np.mean(np.square(values / fine.mean() - 1)))

    def row(name, seconds, values):
        return name, f"{values.mean():,.0f}", f"{error(values):.2%}", f"{seconds:.3f}", f"{seconds / ours:.1f}"

    yield row("Dynamo, to 1%", ours, coarse)
    yield row("Dynamo, as usual", usual, fine)
    for form, tuned in {"plain": False, "tuned": True}.items():
        for truths in TRUTHS:
            theirs, values = baseline(scenario, truths, tuned)
            if error(values) <= WANTED:
                break
        yield row(f"`bam`, {form}, {truths:,} truths", theirs, values)


def main():
    print_table(("Method", "Mean value", "Relative error", "CPU-s", "Times Dynamo's"), rows())


if __name__ == "__main__":
    main()
