"""Many viewers, quick uploads and a full disk. The long runs are in benchmarks/endurance/."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from threading import Event
from types import SimpleNamespace

import pytest

from dynamo_core.decision import Simulation
from dynamo_core.intake import Upload
from dynamo_core.roles import Role
from dynamo_core.service import accounts, jobs, pulse
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.jobs import Jobs
from dynamo_core.service.ledger import Ledger
from dynamo_core.service.pulse import Pulses
from dynamo_core.service.studies import diagnosed
from dynamo_core.service.workspace import Workspace
from dynamo_core.store import StoreError

LONG = 60
EVENT = b"""name = "Flights"
requirements = [{ name = "Hit", probability = 0.7 }]
outcomes.result = { model = "bernoulli", prior = { a = 4, b = 1 } }
decisions = { accept = { if_meets = 1, if_fails = -1 }, reject = { if_meets = 0, if_fails = 0 } }
"""


@pytest.fixture
def workspace(tmp_path):
    with closing((opened := Workspace(str(tmp_path / "e.sqlite"))).ledger) as ledger:
        ledger.create("e", Upload("event.toml", EVENT), [], "test")
        yield opened


@pytest.fixture
def gate(monkeypatch):
    """While it is shut, simulations keep reporting a step. It lists the trials of those that began and that ended."""
    state, run = SimpleNamespace(open=Event(), began=[], ended=[]), Simulation.run

    def gated(event, trials, progress=lambda *_: None, **options):
        state.began.append(len(trials))
        while not state.open.wait(0.005):
            progress("Held", None)
        state.ended.append(len(trials))
        return run(event, trials, **options)

    monkeypatch.setattr(Simulation, "run", gated)
    state.open.set()
    yield state
    state.open.set()


@pytest.fixture
def clock(monkeypatch):
    stopped = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pulse, "time", SimpleNamespace(monotonic=lambda: stopped.now))
    return stopped


def add(ledger, day):
    upload = Upload("day.csv", f"day,result\n{day},hit\n".encode())
    import_uploads(ledger, "e", [upload], {"repeats": "add"}, "test")
    return ledger.snapshot("e")


def until(condition):
    deadline = time.monotonic() + LONG
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_each_day_is_assessed_once_however_many_watch(workspace, gate):
    for day in (1, 2, 3):
        add(workspace.ledger, day)
        with ThreadPoolExecutor(8) as threads:
            briefings = list(threads.map(lambda _: workspace.briefing("e", LONG), range(8)))
        assert {len(briefing.evenings) for briefing in briefings} == {day + 1}
    assert sorted(gate.began) == [0, 1, 2, 3]


def test_a_superseded_revision_is_dropped_unless_someone_waits_for_it(workspace, gate):
    gate.open.clear()
    with ThreadPoolExecutor() as threads:
        awaited = workspace.assessment(add(workspace.ledger, 1))
        answer = threads.submit(awaited.wait)
        until(lambda: awaited._waiters)
        outdated = add(workspace.ledger, 2)
        simulation = workspace.simulation(workspace.situation(outdated))
        workspace.assessment(outdated)
        until(lambda: simulation._waiters)
        latest = workspace.assessment(add(workspace.ledger, 3))
        dropped = simulation._ended.wait(LONG)  # a glance would count as interest
        gate.open.set()
    assert dropped
    assert (answer.result().trials, latest.wait().trials, sorted(gate.ended)) == (1, 3, [1, 3])
    assert workspace.assessment(outdated).wait().trials == 2


def test_the_model_checks_of_a_superseded_revision_are_not_kept(workspace):
    first = add(workspace.ledger, 1)
    (checked := diagnosed(workspace, first)).wait()
    assert diagnosed(workspace, first) is checked
    workspace.assessment(add(workspace.ledger, 2)).wait()
    assert diagnosed(workspace, first) is not checked


def test_a_crowd_does_not_wait_for_a_slow_job(monkeypatch):
    go = Event()
    job = Jobs(keep=1).ensure("slow", lambda _: go.wait(LONG))
    monkeypatch.setattr(job, "_started_at", -float("inf"))
    with ThreadPoolExecutor() as threads:
        first = [threads.submit(job.glance, LONG) for _ in range(jobs.CROWD)]
        until(lambda: len(job._waiters) == jobs.CROWD)
        assert job.glance(2 * LONG).running
        assert not any(glance.done() for glance in first)
        go.set()


def test_the_pulse_hears_its_own_process_at_once_and_another_soon(workspace, tmp_path, clock):
    pulses = Pulses(workspace)
    assert pulses.of("e").revision == 1
    add(workspace.ledger, 1)
    assert pulses.of("e").revision == 2
    with closing(Ledger(str(tmp_path / "e.sqlite"))) as other:
        add(other, 2)
    clock.now += pulse.SHARED_FOR
    assert pulses.of("e").revision == 3
    settled = workspace.briefing("e", LONG)
    assert pulses.of("e")[:2] == (3, settled.token)


def test_a_crowd_hears_of_finished_work_at_once_and_of_unfinished_work_soon(workspace, gate, clock):
    pulses = Pulses(workspace)
    workspace.briefing("e", LONG)

    def crowd():
        return [pulses.of("e") for _ in range(pulse.CROWD)][-1][:2]

    before = crowd()
    gate.open.clear()
    now = add(workspace.ledger, 1)
    assert crowd() == before
    clock.now += pulse.HELD_FOR
    assert crowd()[0] == 2
    gate.open.set()
    settled = workspace.briefing("e", LONG)
    diagnosed(workspace, now).wait()
    assert crowd() == (2, settled.token)


def test_a_throng_is_told_to_ask_less_often_until_it_leaves(workspace, clock):
    pulses = Pulses(workspace)
    *_, last_but_one, last = (pulses.of("e").pause for _ in range(pulse.THRONG))
    clock.now += 1
    assert (last_but_one, last, pulses.of("e").pause) == (0.5, 1.0, 0.5)


def test_a_verdict_is_shown_even_if_it_cannot_be_kept(workspace, monkeypatch, caplog):
    def full(*_):
        raise StoreError("No room.")

    add(workspace.ledger, 1)
    monkeypatch.setattr(workspace.ledger.store.database, "writing", full)
    briefing = workspace.briefing("e", LONG)
    assert (briefing.assessment.trials, len(briefing.evenings), briefing.error) == (1, 2, None)
    assert "No room." in caplog.text


def test_a_past_state_with_an_evening_that_was_not_kept_is_assessed_again(workspace, tmp_path, monkeypatch):
    add(workspace.ledger, 1)
    now, save = add(workspace.ledger, 2), workspace.ledger.save_assessment

    def all_but_the_first_evening(event_id, fingerprint, text, **made):
        if text.startswith('{"trials":0'):
            raise StoreError("No room.")
        save(event_id, fingerprint, text, **made)

    monkeypatch.setattr(workspace.ledger, "save_assessment", all_but_the_first_evening)
    shown = workspace.briefing("e", LONG).evenings
    with closing((restarted := Workspace(str(tmp_path / "e.sqlite"))).ledger):
        assert restarted.briefing(f"e@{now.revision}", LONG).evenings == shown


def test_a_session_and_a_token_work_even_if_their_use_cannot_be_noted(workspace, monkeypatch):
    def full():
        raise StoreError("No room.")

    known = accounts.Accounts(workspace.ledger)
    known.add("admin", Role.ADMIN, "several plain words")
    key, token = known.sign_in("admin", "several plain words"), known.add_token("range", Role.VIEWER, "admin")
    monkeypatch.setattr(accounts, "SESSION_USE_NOTED", timedelta(0))
    monkeypatch.setattr(workspace.ledger.store.database, "writing", full)
    assert (known.of_session(key).name, known.of_token(token).name) == ("admin", "range")
