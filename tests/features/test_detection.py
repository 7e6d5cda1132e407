"""Detect, then measure: a non-detect counts against the system."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from dynamo_core import DynamoError, assess
from dynamo_core.decision import Position
from dynamo_core.figures.case import case_detail
from dynamo_core.figures.chart import Theme
from dynamo_core.intake import Upload
from dynamo_core.intake.reading import read_upload
from dynamo_core.intake.repeats.reconcile import reconcile
from dynamo_core.knowledge import prior_knowledge
from tests.events import ACCEPT_OR_REJECT, Scenario
from tests.oracles import detection as oracle

LOGISTIC = {"model": "logistic", "prior": {"mean": {"intercept": 1.2, "range": -2}, "sd": {"default": 0.6}}}
BERNOULLI = {"model": "bernoulli", "prior": {"a": 5, "b": 2}}
PRIOR = {"mean": {"intercept": 1, "range": 0.6}, "sd": {"default": 0.25}, "sigma": 0.4, "sigma_weight": 10}
TRIALS = pd.DataFrame(
    {"day": 1, "range": [-0.8, -0.2, 0.3, 0.5, 0.9], "seen": [1, 1, 1, 1, 0], "error": [1.5, 2.6, 3.5, None, None]}
)
HEADER = "trial,day,range,seen,error\n"


def sensor(seen=LOGISTIC, bounds=None, **keys):
    case = {"name": "Locate", "outcome": "error", "probability": 0.55} | (bounds or {"at_most": 3.5})
    tables = {
        "name": "Sensor",
        "factors": {"range": {"range": [-1, 1]}},
        "outcomes": {"error": {"model": "lognormal", "given": "seen", "prior": PRIOR} | keys, "seen": seen},
        "requirements": [case],
        "utility": {"softness": 0.05},
        "decisions": ACCEPT_OR_REJECT,
    }
    return Scenario(tables, TRIALS)


def posterior(scenario, count, rng):
    systems = oracle.Systems.drawn(scenario.tables, 400_000, rng)
    return systems.resampled(systems.likelihood(scenario.trials, rng), count, rng)


def payoffs(oe):
    return 2e6 * ndtr((oe - 0.55) / 0.05) - 1e6


def everything():
    scenario = sensor(bounds={"at_least": 1.2, "at_most": 4.5}, tails=5, day_shift=0.2)
    return scenario.with_trials(TRIALS.assign(**{"error:censored": [0, 0, 1, 0, 0]}))


@pytest.mark.parametrize("scenario", [sensor(), sensor(BERNOULLI), everything()], ids=["logistic", "bernoulli", "all"])
def test_oe_and_terminal_utility_agree_with_brute_force(scenario):
    oe = posterior(scenario, 20_000, np.random.default_rng(0)).oe(scenario.tables["requirements"][0])
    found = assess(scenario.event, scenario.trials)
    assert (found.oe.mean, found.oe.sd) == pytest.approx((oe.mean(), oe.std()), abs=0.002)
    assert found.decisions["accept"] == pytest.approx(payoffs(oe).mean(), abs=15_000)
    assert found.cases["Locate"].trials == 4


def test_oe_is_the_average_of_the_product_and_predictions_agree():
    scenario, rng = sensor(), np.random.default_rng(0)
    detected, met = posterior(scenario, 5000, rng).chances(scenario.tables["requirements"][0])
    oe = oracle.average(detected * met).mean()
    assert oe > (oracle.average(detected) * oracle.average(met)).mean() + 0.04
    predicted = prior_knowledge(scenario.event).update(TRIALS).predict(0, 100_000, rng)
    assert np.mean(predicted <= 3.5) == pytest.approx(oe, abs=0.007)
    assert np.isnan(predicted).mean() == pytest.approx(1 - oracle.average(detected).mean(), abs=0.007)


def test_two_measurements_share_a_detector_over_levels_and_numbers():
    factors = {
        "range": {"range": [200, 900]},
        "mode": {"levels": ["A", "B"], "profile": [1, 3]},
        "wind": {"range": [0, 9]},
    }
    measurement = {"model": "normal", "given": "seen", "prior": PRIOR}
    outcomes = {
        "bearing": measurement | {"terms": ["range", "mode"]},
        "seen": LOGISTIC | {"day_shift": 0.8},
        "error": measurement | {"terms": ["range", "wind"]},
    }
    cases = [
        {"name": "Error", "outcome": "error", "at_most": 1.2, "where": {"mode": "A"}, "probability": 0.5},
        {"name": "Seen", "outcome": "seen", "where": {"range": 800}, "probability": 0.5},
        {"name": "Bearing", "outcome": "bearing", "at_least": 0.8, "probability": 0.5},
    ]
    event = sensor().but(factors=factors, outcomes=outcomes, requirements=cases, utility={"roll_up": "all"}).event
    position, rng = Position.of(event), np.random.default_rng(0)
    error, seen, bearing = (position.knowledge.predict(case, 200_000, rng) for case in range(3))
    simulated = [np.mean(error <= 1.2), seen.mean(), np.mean(bearing >= 0.8)]
    assert [case.oe.mean for case in position.status.cases.values()] == pytest.approx(simulated, abs=0.004)


def test_whole_plan_agrees_with_nested_simulation():
    ranges, rng = [-0.5, 0.2, 0.6, 0.9] * 2, np.random.default_rng(0)
    scenario = sensor().with_plans(baseline=pd.DataFrame({"day": np.repeat([2, 3], 4), "range": ranges}))
    systems = posterior(scenario, 4000, rng)
    worths = payoffs(systems.oe(scenario.tables["requirements"][0]))
    nested, error = oracle.whole_plan(systems, worths, ranges, 5000, rng)
    found = assess(scenario.event, TRIALS)
    # Gains are compared, so that the oracle's error in today's worth cancels.
    whole = found.plans["baseline"].whole_plan
    gain = whole.value - found.decisions["accept"] / 2
    assert gain == pytest.approx(nested - worths.mean() / 2, abs=3 * np.hypot(error, whole.se))


def test_only_detected_trials_teach_the_measurement():
    blind = {"model": "logistic", "prior": {"mean": {"range": -12}, "sd": {"default": 0.1}}}
    today = Position.of(sensor(blind).event).knowledge.futures(64)
    normals = np.random.default_rng(0).standard_normal((64, 6))
    near, far = (pd.DataFrame({"range": [x] * 5}) for x in (-1.0, 1.0))
    before = today.parts[1].belief.mean
    assert np.allclose(today.after(far, normals, 0).parts[1].belief.mean, before)
    assert not np.allclose(today.after(near, normals, 0).parts[1].belief.mean, before)
    assert np.trace(today.information(far).matrices[0]) < 1e-3 * np.trace(today.information(near).matrices[0])


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ({"error": {"model": "normal", "given": "sen", "prior": PRIOR}}, "'sen' is not an outcome.*'seen'"),
        ({"error": {"model": "normal", "given": "error", "prior": PRIOR}}, "'error' is not a hit or a miss"),
        ({"error": {"model": "rayleigh", "given": "seen", "prior": {"sigma": 1, "sigma_weight": 1}}}, "Only a"),
        ({"seen": BERNOULLI | {"given": "seen"}}, "Only a"),
    ],
)
def test_other_pairings_are_refused(outcomes, message):
    with pytest.raises(DynamoError, match=message):
        _ = sensor().but(outcomes=sensor().tables["outcomes"] | outcomes).event


def read(rows, header=HEADER):
    return read_upload(sensor().event, Upload("day.csv", (header + rows).encode()))


def test_a_measurement_needs_a_hit_beside_it():
    problems = read("1,1,0,no,2.5\n2,1,0,,2.5\n3,1,0,no,\n").problems
    assert [(problem.row, problem.column) for problem in problems] == [(2, "error"), (3, "error")]
    with pytest.raises(DynamoError, match="no hit in 'seen'"):
        assess(sensor().event, TRIALS.assign(seen=0))


def test_a_detection_with_no_measurement_is_noted():
    reading = read("1,1,0,yes,\n2,1,0,no,\n3,1,0,yes,2.5\n")
    assert reading.ready
    assert [note.fault for note in reading.notes] == ["'seen' is a hit but 'error' is blank in row 2."]


def test_a_correction_cannot_leave_a_measurement_beside_a_miss():
    def corrected(rows):
        return reconcile(sensor().event, known, read(rows).trials, {"changed": "correct"})

    known = read("1,1,0,yes,2.5\n2,1,0,yes,3.5\n").trials
    assert corrected("1,1,0,no,\n").merged["error"].isna().tolist() == [True, False]
    assert "would take the hit" in corrected("1,1,0,no,\n2,1,0,yes,\n").problems[0].fault


def test_the_case_shows_its_non_detects():
    trials = read("1,1,0,yes,2.5\n2,1,0,no,\n3,1,0,yes,\n4,1,0,yes,<0.5\n").trials
    chart = case_detail(sensor().event, 0, trials, np.array([1, 2, np.nan]), Theme())
    assert [row[-1] for row in chart.table.rows] == ["2.5", "not detected", "<0.5"]
