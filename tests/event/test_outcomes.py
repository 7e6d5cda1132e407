import math
import re

import pandas as pd
import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.event import TRIAL_BY_TRIAL, Event, EventError, checked_trials, day_cost, remaining_plans
from tests.simple_events import DISTANCE, HIT_MISS, RELIABILITY, planned, simple_event

HALF = "probability = 0.5"
MODE = '[factors]\nmode = { levels = ["A", "B"] }'


@pytest.mark.parametrize(
    ("outcome", "case", "more", "message"),
    [
        (HIT_MISS.replace("bernoulli", "bernouli"), HALF, "", "result.model: 'bernouli' is not a model. Did you mean"),
        (HIT_MISS.replace("model", "modle"), HALF, "", "outcomes.result: Unknown key 'modle'. Did you mean 'model'?"),
        ("prior = {}", HALF, "", "outcomes.result.model: Missing."),
        (HIT_MISS.replace(", b = 4", ""), HALF, "", "outcomes.result.prior.b: Missing."),
        (RELIABILITY.replace("weight", "wieght"), "mtbf = 3", "", "result.prior: Unknown key 'wieght'. Did you mean"),
        (HIT_MISS + "\nterms = []", HALF, "", "outcomes.result: This model is the same in all conditions"),
        (HIT_MISS, f"{HALF}, at_least = 1", "", "requirements[1].at_least: 'result' is a hit or a miss"),
        (HIT_MISS, f'{HALF}, where = {{ mode = "A" }}', MODE, "requirements[1].where: The model of 'result' ignores"),
        (DISTANCE, HALF, "", "requirements[1]: Give either 'at_most' or 'at_least'."),
        (DISTANCE, f"{HALF}, at_most = 0", "", "requirements[1].at_most: Must be above zero"),
        (DISTANCE, "mtbf = 3", "", "requirements[1].mtbf: This states a time to failure"),
        (RELIABILITY, "cep = 3", "", "requirements[1].cep: This states a miss distance"),
        (RELIABILITY, "mtbf = -3", "", "requirements[1].mtbf: Must be above 0"),
        (RELIABILITY, f"mtbf = 3, {HALF}", "", "'mtbf' sets both the threshold and the probability"),
        (HIT_MISS, HALF, '[utility]\nconstruction = "compliance"', "utility.confidence: Missing."),
        (HIT_MISS, HALF, '[utility]\nconstruction = "mid-term"', "utility.uses: Missing."),
        (HIT_MISS, HALF, "[utility]\nconfidence = 0.9", 'utility.confidence: Only construction = "compliance"'),
        (HIT_MISS, HALF, "[costs]\nper_run_time = 1", "costs.per_run_time: This applies only to a time to failure"),
        (DISTANCE, "cep = 5", "[limits]\nrun_length = 1", "limits.run_length: This applies only to a time"),
        (RELIABILITY.replace("= 4", "= 1"), "mtbf = 3", "[costs]\nper_run_time = 1", "no finite expected cost"),
        (HIT_MISS, HALF, "[costs]\nper_day = 1\n[limits]\nmax_trials = 9", "costs.per_day: With no plan"),
    ],
)
def test_a_mistake_gets_one_line_that_names_its_key(outcome, case, more, message):
    with pytest.raises(EventError, match=re.escape(message)) as error:
        simple_event(outcome, case, more=more)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("outcome", "case", "meaning"),
    [
        (RELIABILITY, "mtbf = 300", (None, 300, 1 / math.e)),
        (DISTANCE, "cep = 5", (5, None, 0.5)),
        (HIT_MISS, HALF, (None, None, 0.5)),
    ],
)
def test_a_requirement_is_normalised_and_survives_a_dump(outcome, case, meaning):
    event = simple_event(outcome, case)
    (case,) = event.requirements
    assert (case.at_most, case.at_least, case.probability) == pytest.approx(meaning)
    assert Event.model_validate(event.model_dump()) == event
    assert Event.model_validate_json(event.model_dump_json()) == event


@pytest.mark.parametrize(
    ("outcome", "case", "oe", "reading"),
    [
        (RELIABILITY, "mtbf = 300", 1 / math.e, 300),
        (RELIABILITY, f"{HALF}, at_least = 72", math.exp(-72 / 500), 500),
        (RELIABILITY, f"{HALF}, at_most = 72", 1 - math.exp(-72 / 500), 500),
        (RELIABILITY, "mtbf = 300", 1.0, None),
        (RELIABILITY, "mtbf = 300", 0.0, 0),
        (DISTANCE, f"{HALF}, at_most = 10", 15 / 16, 5),
        (HIT_MISS, HALF, 0.5, None),
    ],
)
def test_an_oe_reads_as_mtbf_or_cep(outcome, case, oe, reading):
    event = simple_event(outcome, case)
    assert event.outcomes["result"].reading(event.requirements[0], oe) == pytest.approx(reading)


def steps(more, days, closed=()):
    event = simple_event(HIT_MISS, HALF, more=more)
    trials = checked_trials(event, pd.DataFrame({"day": days, "result": 1.0}))
    return event, remaining_plans(event, trials, closed)[TRIAL_BY_TRIAL]


def test_trial_by_trial_runs_to_the_limit():
    _, left = steps("[limits]\nmax_trials = 1_000_000_000", [None] * 3)
    assert (len(left), left[0].day, left[-1].day, len(left[5].settings), len(left[:7])) == (10**9 - 3, 4, 10**9, 1, 7)
    assert not steps("[limits]\nmax_trials = 2", [None] * 3)[1]


def test_a_plan_or_no_limit_rules_out_trial_by_trial():
    assert not simple_event(HIT_MISS, HALF).trial_by_trial
    assert not planned(HIT_MISS, HALF, [2], "[limits]\nmax_trials = 9").trial_by_trial


@pytest.mark.parametrize(
    ("days", "closed", "costs"),
    [
        ([None] * 4, (), [1, 1, 11, 1]),
        ([1, 1, 2, 2], (), [1, 11, 1, 1]),
        ([1, 1, 2, 2], (2,), [11, 1, 1, 11]),
        ([1, 1, 1, 1], (), [11, 1, 1, 11]),
    ],
)
def test_trial_by_trial_pays_for_each_day_that_it_opens(days, closed, costs):
    event, left = steps(
        "[costs]\nper_day = 10\nper_trial = 1\n[limits]\nmax_trials = 8\ntrials_per_day = 3", days, closed
    )
    assert [day_cost(event, step, event.costs) for step in left] == costs


@pytest.mark.parametrize(
    ("outcome", "case", "columns"),
    [
        (HIT_MISS, HALF, {"result": [0.5]}),
        (DISTANCE, "cep = 5", {"result": [-1]}),
        (DISTANCE, "cep = 5", {"result": [1], "result:censored": [1]}),
        (RELIABILITY, "mtbf = 5", {"result": [1], "result:censored": [-1]}),
        (RELIABILITY, "mtbf = 5", {"result": [1], "result:censored": [None]}),
    ],
)
def test_a_built_table_is_refused_where_no_trial_could_give_it(outcome, case, columns):
    with pytest.raises(DynamoError, match="The trials' column 'result"):
        checked_trials(simple_event(outcome, case), pd.DataFrame(columns))
