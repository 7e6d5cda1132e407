"""Knowledge from a large table of the radar's trials, beside statsmodels' formula OLS on the same table.

Dynamo's time includes checking every cell. Each time is a median of 3. It needs the `peers` group.
"""

import numpy as np
from statsmodels.formula.api import ols

from benchmarks.timing import peak_megabytes, print_table, timed
from dynamo_core.event import checked_trials
from dynamo_core.knowledge import prior_knowledge
from tests.events import example, settings

FORMULA = "np.log(poo_error_m) ~ munition + mode + range_km + elevation_mil + wind_mps"
HEADINGS = ("Trials", "Dynamo, CPU-s", "statsmodels, CPU-s", "Times faster", "Dynamo, MB", "statsmodels, MB")


def row(count):
    radar, rng = example("radar"), np.random.default_rng(count)
    table = settings(radar.tables, count, rng)
    table["poo_error_m"] = np.exp(3 + table["range_km"] / 30 + 0.5 * rng.standard_normal(count))

    def ours():
        return prior_knowledge(radar.event).update(checked_trials(radar.event, table)).summary()["poo_error_m"]

    def theirs():
        fit = ols(FORMULA, table).fit()
        return fit.params, fit.bse, fit.scale**0.5

    (mine, known), (peer, (slopes, _, sigma)) = timed(ours, 3), timed(theirs, 3)
    found = known["coefficients"]["range_km"]["mean"] / 8, known["sigma"]
    np.testing.assert_allclose(found, (slopes["range_km"], sigma), rtol=1e-3)
    memory = (f"{peak_megabytes(work):.0f}" for work in (ours, theirs))
    return f"{count:,}", f"{mine:.3f}", f"{peer:.3f}", f"{peer / mine:.1f}", *memory


def main():
    print_table(HEADINGS, map(row, (100_000, 1_000_000)))


if __name__ == "__main__":
    main()
