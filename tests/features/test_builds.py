"""A new build in mid-test, and earlier tests as a prior: the power prior, and never pooling unasked."""

import pandas as pd
import pytest

from dynamo_core import DynamoError, assess, load_event, read_trials
from dynamo_core.decision import Position
from dynamo_core.event import parse_event
from dynamo_core.figures.intervals import estimates
from dynamo_core.figures.words import advice
from dynamo_core.intake import IntakeError, Upload, open_definition
from dynamo_core.service.builds import set_builds
from dynamo_core.service.charts import standing
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.ledger import Ledger
from dynamo_core.service.levers import adjusted
from dynamo_core.service.situation import Situation
from tests.features.test_several_outcomes import EVENT as THREE

HITS = """
name = "Hits"
outcomes.hit = { model = "bernoulli", prior = { a = 1, b = 1 } }
requirements = [{ name = "Hits", probability = 0.6 }]
decisions.accept = { if_meets = 1e6, if_fails = -1e6 }
decisions.reject = { if_meets = 0, if_fails = 0 }
costs.per_trial = 5000
limits.max_trials = 12
"""
LIFE = HITS.replace('"bernoulli", prior = { a = 1, b = 1 }', '"exponential", prior = { mean = 1, weight = 1 }').replace(
    "probability = 0.6", "mtbf = 1"
)
OLD = pd.DataFrame(
    {"day": 1, "build": "A", "mode": list("ABA"), "error": [9.0, 12.5, 10.1], "hit": [1, 0, 1], "hours": [50, 900, 20]}
)
NEW = OLD.assign(day=2, build="B", error=[10.4, 9.9, 9.7], hit=[1, 1, 0]).iloc[:2]


def with_builds(text, earlier, discount=None):
    weight = "" if discount is None else f"discount = {discount}"
    return parse_event(f'{text}\n[builds]\ncurrent = "B"\nearlier = "{earlier}"\n{weight}')


def beliefs(event, *tables):
    return pd.json_normalize(Position.of(event, pd.concat(tables)).knowledge.summary()).iloc[0].to_dict()


@pytest.mark.parametrize(
    ("choice", "copies", "like"),
    [(("drop",), 1, 0), (("discount", 0), 1, 0), (("pool",), 1, 1), (("discount", 1), 1, 1), (("discount", 0.5), 2, 1)],
)
def test_weights_are_a_power_prior_in_every_model(choice, copies, like):
    plain = beliefs(parse_event(THREE), *[OLD.assign(build="B")] * like, NEW)
    assert beliefs(with_builds(THREE, *choice), *[OLD] * copies, NEW) == pytest.approx(plain, rel=1e-9)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [(HITS, "a = 1, b = 1", "a = 1.6, b = 1.3"), (LIFE, "mean = 1, weight = 1", f"mean = {1.6 / 1.9}, weight = 1.9")],
)
def test_exact_charts_take_parts_of_trials_which_still_count_towards_the_limit(text, old, new):
    event, trials = with_builds(text, "discount", 0.3), pd.concat([OLD, NEW])
    twin = parse_event(text.replace(old, new).replace("= 12", "= 9"))
    ours, theirs = (assess(*pair).plans["trial by trial"] for pair in ((event, trials), (twin, NEW)))
    assert (ours.days_left, ours.sequential.value) == (7, pytest.approx(theirs.sequential.value))
    assert standing(Situation(event, trials)).gain == pytest.approx(standing(Situation(twin, NEW)).gain)
    assert [e.high for e in estimates(event, trials)] == pytest.approx([e.high for e in estimates(twin, NEW)])


def test_several_builds_are_never_pooled_unasked():
    with pytest.raises(DynamoError, match="several builds"):
        assess(parse_event(HITS), pd.concat([OLD, NEW]))


def test_an_upload_asks_and_stores_the_answer_and_history_keeps_each_evening(tmp_path):
    def send(day, **answers):
        upload = Upload("t.csv", f"trial,day,hit\n{day}a,{day},hit\n{day}b,{day},miss\n".encode())
        import_uploads(ledger, "e", [upload], {key.replace("_", "-"): text for key, text in answers.items()}, "me")
        return ledger.snapshot("e")

    ledger = Ledger(str(tmp_path / "ledger.sqlite"))
    ledger.create("e", Upload("event.toml", HITS.encode()), [], "me")
    evenings = [send(1)]
    with pytest.raises(IntakeError, match="--earlier-builds discount"):
        send(2, build="B")
    evenings.append(send(2, build="B", earlier_builds="discount", discount="0.4"))
    with pytest.raises(IntakeError, match="--build B"):
        send(3)
    with pytest.raises(IntakeError, match="will cover build C"):
        send(3, build="C")
    now = send(3, build="C", earlier_builds="drop")
    found = assess(now.event, now.trials)
    assert "covers build C, with 4 trials of other builds (unnamed, B) dropped" in advice(now.event, found).reason
    assert (found.trials, found.cases["Hits"].trials) == (6, 2)
    for day, then in enumerate(evenings, start=1):
        assert Situation.of(now).on_evening(day, now.build_choices).fingerprint == Situation.of(then).fingerprint
    with pytest.raises(DynamoError, match="needs a reason"):
        set_builds(ledger, now, "b", "pool", None, "me")
    set_builds(ledger, now, "b", "pool", None, "me", "The builds are alike")
    now = ledger.snapshot("e")
    assert "moved to C" in advice(now.event, assess(now.event, now.trials)).cautions[0]
    ledger.close()


def test_an_earlier_test_is_a_prior_that_is_stored_with_the_definition(tmp_path):
    (tmp_path / "event.toml").write_text(HITS + 'earlier_tests.bench = { file = "bench.csv", weight = 0.5 }')
    (tmp_path / "bench.csv").write_text("hit\nhit\nhit\nhit\nmiss\n")
    ledger = Ledger(str(tmp_path / "ledger.sqlite"))
    set_builds(ledger, ledger.create("e", *open_definition(tmp_path / "event.toml"), "me"), "B", "drop", None, "me")
    now = ledger.snapshot("e")
    ledger.close()
    found = assess(now.event)
    assert (found.trials, found.outcomes["hit"]["a"], found.outcomes["hit"]["b"]) == (0, 2.5, 1.5)
    assert assess(adjusted(now.event, {"earlier_tests.bench.weight": 1})).outcomes["hit"]["a"] == 4
    prints = set()
    for last in ("hit", "miss"):
        (tmp_path / "bench.csv").write_text(f"hit\nmiss\n{last}\n")
        event = load_event(tmp_path / "event.toml")
        prints.add(Situation(event, read_trials(event)).fingerprint)
    assert len(prints) == 2


def test_an_earlier_test_with_no_days_counts_as_one_day(tmp_path):
    normal = '"normal", day_shift = 1, prior = { sd = { default = 2 }, sigma = 1, sigma_weight = 4 }'
    text = HITS.replace('"bernoulli", prior = { a = 1, b = 1 }', normal).replace("0.6", "0.6, at_most = 2")
    (tmp_path / "event.toml").write_text(text + 'earlier_tests.old = { file = "old.csv", weight = 0.5 }')
    found = []
    for rows in ("hit\n1.5\n2.5\n", "day,hit\n7,1.5\n7,2.5\n"):
        (tmp_path / "old.csv").write_text(rows)
        found.append(Position.of(load_event(tmp_path / "event.toml")).knowledge.summary())
    assert found[0] == found[1]
