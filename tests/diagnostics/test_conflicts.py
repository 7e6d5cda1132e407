import numpy as np
import pytest

from dynamo_core import assess
from dynamo_core.cli.terminal import show_assessment
from dynamo_core.diagnostics import Conflict, Kind, diagnose
from dynamo_core.event.toml import checked_event
from dynamo_core.figures.model.conflicts import caution, cautions, headline
from tests.diagnostics.simulated import FAULTS, KINDS, conflicts, event_of, simulated


def test_a_right_model_is_rarely_accused():
    """At a true rate of 5%, more than 7 alarms in 60 would happen once in a hundred."""
    kinds = ("normal", "lognormal", "bernoulli", "rayleigh", "exponential")
    assert sum(bool(conflicts(*simulated(kind, 3, 15, seed))) for kind in kinds for seed in range(12)) <= 7


@pytest.mark.parametrize(("fault", "kind"), FAULTS.items())
def test_a_planted_fault_is_named(fault, kind):
    found = {conflict.kind: conflict for conflict in conflicts(*simulated("normal", 8, 40, 1, fault))}
    about = {"curve": ("load", "load"), "interaction": ("mode", "load"), "unequal scatter": ("mode",)}
    assert found[kind].about == about.get(fault, ())


def test_a_factor_run_on_days_of_its_own_or_with_another_is_confounded():
    event, trials = simulated("normal", 4, 15, 0)
    by_day = trials.assign(mode=np.where(trials.day == 4, "C", np.where(trials.index % 2, "A", "B")))
    assert Conflict(Kind.CONFOUNDED_WITH_DAY, ("mode",)) in conflicts(event, by_day)
    assert Conflict(Kind.CONFOUNDED, ("load", "wind")) in conflicts(event, trials.assign(wind=trials.load / 5))


def test_a_drifting_system_has_poor_coverage():
    event, trials = simulated("normal", 6, 20, 0)
    assert Kind.POOR_COVERAGE in {c.kind for c in conflicts(event, trials.assign(y=trials.y + 0.1 * 2.0**trials.day))}


def test_hits_that_depend_on_a_factor_call_for_a_logistic_model():
    event, trials = simulated("bernoulli", 4, 50, 0)
    trials = trials.assign(load=trials.index % 50.0)  # the same loads every day, so the days are alike
    (found,) = cautions(diagnose(event, trials.assign(y=1.0 * (trials.load < 35))))
    assert str(found) == 'y depends on load, which its model leaves out. Try model = "logistic" with "load" in terms.'


def test_wear_out_is_too_regular_for_an_exponential_model():
    event, trials = simulated("exponential", 4, 15, 0)
    worn = trials.assign(y=100 * np.random.default_rng(0).weibull(3, 60), **{"y:censored": 0.0})
    assert "y scatters less than its model allows" in {found.finding for found in cautions(diagnose(event, worn))}


def test_one_wild_trial_is_found_among_more_than_the_checks_sample():
    event, trials = simulated("normal", 2, 10_000, 0)
    trials.loc[123, "y"] += 500
    found = diagnose(event, trials)["y"]
    assert Kind.OUTLIERS in {conflict.kind for conflict in found.conflicts}
    assert found.fit.trials.trial.iloc[found.outliers.positions[0]] == "T123"


def test_one_outlier_does_not_hide_another():
    event, trials = simulated("normal", 4, 15, 0)
    trials.loc[[5, 40], "y"] += [-40, 4]
    found = diagnose(event, trials)["y"]
    assert list(found.fit.trials.trial.iloc[found.outliers.positions]) == ["T5", "T40"]


def test_the_order_of_rows_changes_nothing():
    event, trials = simulated("exponential", 3, 12, 0)
    first, second = (diagnose(event, table)["y"].fit.ranks for table in (trials, trials[::-1]))
    assert np.array_equal(first, second)


def test_few_trials_are_not_called_a_good_fit():
    event, trials = simulated("normal", 1, 30, 0)
    titles = [headline(diagnose(event, trials.head(count)))[0] for count in (0, 3, 30)]
    assert titles == ["Nothing to check yet", "Too early to tell", "No conflict found"]


def test_nothing_is_suggested_that_the_outcome_has_or_cannot_take():
    trials = simulated("normal", 2, 10, 0)[1]
    logs = diagnose(event_of(KINDS["lognormal"]), trials)["y"].fit
    signed = diagnose(event_of(KINDS["normal"]), trials.assign(y=trials.y - trials.y.mean()))["y"].fit
    for fit in (logs, signed):
        assert not any("lognormal" in caution(fit, Conflict(k, ("load",), 1)).remedy for k in set(Kind) - {Kind.SPREAD})


def test_the_terminal_warns_under_the_verdict(capsys):
    event, trials = simulated("normal", 8, 20, 1, "day shifts")
    show_assessment(event, trials, assess(event, trials), as_json=False)
    assert "Model check: y shifts from day to day. Try day_shift = " in capsys.readouterr().out


def test_day_shifts_are_no_conflict_once_the_model_has_them():
    trials = simulated("normal", 4, 20, 1, "day shifts")[1]
    assert Kind.DAY_SHIFTS in {conflict.kind for conflict in conflicts(event_of(KINDS["normal"]), trials)}
    assert not conflicts(event_of(KINDS["shifting"]), trials)


def test_each_outcome_is_checked_on_the_trials_that_measured_it():
    event, trials = simulated("normal", 6, 30, 1, "day shifts")
    tables = event.model_dump(exclude_unset=True)
    tables["outcomes"]["hit"] = KINDS["bernoulli"]
    tables["requirements"] = [
        {"name": "Near", "outcome": "y", "at_least": 9, "at_most": 11, "probability": 0.8},
        {"name": "Hits", "outcome": "hit", "probability": 0.8},
    ]
    hits = 1.0 * (np.random.default_rng(0).random(180) < 0.75)
    trials = trials.assign(y=trials.y.where(trials.index % 3 > 0), hit=hits)
    found = diagnose(checked_event(tables | {"utility": {"roll_up": "all"}}, "event.toml"), trials)
    assert [len(each.fit.trials) for each in found.values()] == [120, 180]
    assert Kind.DAY_SHIFTS in {conflict.kind for conflict in found["y"].conflicts}
    assert not found["hit"].conflicts


def test_a_dropped_build_is_not_held_against_the_model():
    event, trials = simulated("normal", 4, 15, 0)
    old = trials.day < 3
    trials = trials.assign(build=np.where(old, "1", "2"), y=trials.y + 3 * old)
    for earlier, shifts in (("pool", True), ("drop", False)):
        tables = event.model_dump(exclude_unset=True) | {"builds": {"current": "2", "earlier": earlier}}
        assert bool(conflicts(checked_event(tables, "event.toml"), trials)) == shifts
