from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.service import jobs
from dynamo_core.service.jobs import Jobs

LONG = 60


def fail(error):
    def work(_job):
        raise error

    return work


def test_work_runs_once_however_many_ask_and_holds_nobody_up():
    pool, go, reported, runs = Jobs(keep=4), Event(), Event(), []

    def slow(job):
        runs.append(job)
        job.report("Halfway", "draft")
        reported.set()
        go.wait(LONG)
        return 42

    with ThreadPoolExecutor(8) as threads:
        (job,) = set(threads.map(lambda _: pool.ensure("slow", slow), range(8)))
    reported.wait(LONG)
    assert (job.running, job.step, job.partial, job.result) == (True, "Halfway", "draft", None)
    assert pool.ensure("quick", lambda _: 7).wait() == 7
    go.set()
    assert (job.wait(), len(runs)) == (42, 1)


def test_a_users_mistake_is_shown_and_a_fault_is_only_logged(caplog):
    pool = Jobs(keep=4)
    with pytest.raises(DynamoError, match=r"^Mend it\.$"):
        pool.ensure("mistake", fail(DynamoError("Mend it."))).wait()
    with pytest.raises(DynamoError, match="The computation failed") as refused:
        pool.ensure("fault", fail(KeyError("inner detail"))).wait()
    assert "inner detail" not in str(refused.value)
    assert "inner detail" in caplog.text


def test_a_failure_is_tried_again_but_not_at_once(monkeypatch):
    pool = Jobs(keep=4)
    monkeypatch.setattr(jobs, "RETRY_AFTER", float("inf"))
    failed = pool.ensure("key", fail(DynamoError("Busy."))).glance(LONG)
    assert pool.ensure("key", lambda _: 1) is failed
    monkeypatch.setattr(jobs, "RETRY_AFTER", -1)
    assert pool.ensure("key", lambda _: 1).wait() == 1


def test_work_that_nobody_wants_is_dropped_and_starts_afresh_when_wanted(monkeypatch):
    pool = Jobs(keep=4)

    def work(job):
        job.report("First step")
        return "done"

    with monkeypatch.context() as patch:
        patch.setattr(jobs, "PATIENCE", -1)
        dropped = pool.ensure("key", work).glance(LONG)
    assert (dropped.running, dropped.result) == (False, None)
    assert pool.ensure("key", work).wait() == "done"


def test_the_least_recently_wanted_result_goes_but_never_running_work():
    pool, go = Jobs(keep=2), Event()
    running = pool.ensure("running", lambda _: go.wait(LONG))
    for key in "abac":
        pool.ensure(key, lambda _: "first").wait()
    assert [pool.ensure(key, lambda _: "second").wait() for key in "ab"] == ["first", "second"]
    assert pool.ensure("running", lambda _: "second") is running
    go.set()
