"""Programs that post trials, and send a request again when they do not hear its answer."""

import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import jsonschema
import pytest

from dynamo_core.intake import open_definition
from dynamo_core.paths import EXAMPLES
from dynamo_core.roles import Role
from dynamo_core.service.ledger import Ledger
from dynamo_core.service.posting import post_trials, rows_file
from dynamo_core.store import StoreError
from tests.web.people import program_with

INTERCEPTOR = EXAMPLES / "interceptor" / "event.toml"
TRIAL = {"day": 1, "cell": "new", "temperature_c": 0, "load_kg": 10, "endurance_min": 51.234}
HIT, ALWAYS_ADD = {"day": 1, "result": True}, {"same-day": "add-all", "repeats": "add"}


@pytest.fixture
def shots(workspace, client):
    workspace.ledger.create("shots", *open_definition(INTERCEPTOR), "test")

    def post(rows, key=None, **answers):
        headers = {} if key is None else {"Idempotency-Key": key}
        return client.post("/api/events/shots/trials", json=rows, query_string=answers, headers=headers)

    return post


def test_rows_come_back_as_posted_under_the_tokens_name(app, workspace, accounts):
    program = program_with(app.server, accounts.add_token("range", Role.ANALYST, "admin"))
    notes = ['=1+1, "é"\r\n;', "#2", "-5", None]
    rows = [TRIAL | {"trial": f"T{n}", "load_kg": n + 0.1, "note": note} for n, note in enumerate(notes)]
    assert program.post("/api/events/e/trials", json=rows).json["new"] == 4
    assert program.get("/api/events/e/trials").json["trials"][1:] == rows[1:]
    assert program.get("/api/events/e/trials").json["trials"][0]["note"].startswith('=1+1, "é"')
    assert program.get("/api/events/e@1/trials").json["trials"] == []
    assert [batch.author for batch in workspace.ledger.batches("e")] == ["range"]
    assert b"\"'=1+1" in program.get("/download/e/upload/1").data


def test_one_trial_at_a_time_with_ids_needs_no_answers(client, shots):
    for number, day in enumerate([1, 2, 2, 2, 3, 3]):
        named = {"trial": number, "day": day}
        for new in (1, 0):
            assert shots(HIT | named).json.get("new") == new
            assert client.post("/api/events/e/trials", json=TRIAL | named).json.get("new") == new
    assert shots(HIT | {"trial": 0, "result": False}).json["questions"][0]["kind"] == "changed"
    assert shots(HIT | {"trial": 0, "day": 4}).status_code == 422
    assert shots(HIT | {"trial": "late", "day": 3, "result": None, "status": "pending"}).json["new"] == 1
    assert [row["status"] for row in client.get("/api/events/shots/trials").json["excluded"]] == ["pending"]
    assert b"pending" in client.get("/download/shots/trials").data


def test_with_no_key_a_request_that_would_add_its_trials_again_is_refused(workspace, shots):
    assert [shots(HIT, **ALWAYS_ADD).status_code for _ in range(2)] == [200, 409]
    assert shots(HIT | {"day": 2}, **ALWAYS_ADD).json["new"] == 1
    assert len(workspace.ledger.snapshot("shots").trials) == 2


def test_a_key_tells_a_retry_from_another_trial_with_the_same_values(workspace, shots):
    first, second, again = (shots(HIT, key, **ALWAYS_ADD).json for key in "aba")
    assert (first["batch"], second["batch"], again) == (1, 2, first | {"replayed": True})
    assert shots(HIT | {"result": False}, "a", **ALWAYS_ADD).status_code == 409
    assert shots(HIT | {"result": "perhaps"}, "c", **ALWAYS_ADD).status_code == 422
    assert shots(HIT, "c", **ALWAYS_ADD).json["batch"] == 3
    workspace.ledger.withdraw("shots", 1, "test")
    assert shots(HIT, "a", **ALWAYS_ADD).json["replayed"]
    assert len(workspace.ledger.snapshot("shots").trials) == 2


def test_retries_that_race_or_follow_a_crash_land_once(db, ledger, monkeypatch):
    ledger.create("shots", *open_definition(INTERCEPTOR), "test")
    other = Ledger(db)

    def post(through):
        return post_trials(through, "shots", rows_file([HIT]), ALWAYS_ADD, "range", "key")[1]

    with monkeypatch.context() as crashing:
        crashing.setattr("dynamo_core.service.posting.add_posting", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            post(ledger)
    assert ledger.batches("shots") == []
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(post, [ledger, other] * 2)) == [False, True, True, True]
    other.close()
    assert len(ledger.snapshot("shots").trials) == 1


def test_each_failure_has_its_status(app, client, workspace, shots, monkeypatch):
    for body in ("{", "3", "[1]", '[{"result": NaN}]', '{"result": {"a": 1}}', '{"result": "\\ud800"}', "[]", "{}"):
        response = client.post("/api/events/shots/trials", data=body, content_type="application/json")
        assert (response.status_code, bool(response.json["error"])) == (422, True), body
    assert shots(HIT, "k" * 256).status_code == 422
    assert client.put("/api/events").json["error"]
    with workspace.ledger.store.writing("shots", "test") as book:
        book.decide("accept", "{}")
    assert shots(HIT).status_code == 409
    app.server.config["MAX_CONTENT_LENGTH"] = 5
    assert (shots(HIT).status_code, "too large" in shots(HIT).json["error"]) == (413, True)

    def fail():
        raise StoreError("The database is away.")

    monkeypatch.setattr(workspace.ledger.store.database, "reading", fail)
    assert (client.get("/api/events").status_code, client.get("/api/events").json["error"]) == (
        503,
        "The database is away.",
    )


def test_the_description_covers_every_route_and_fits_its_answers(app, client, shots):
    described = client.get("/api/openapi.json").json
    served = {
        (re.sub(r"<(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in app.server.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(("/api/", "/healthz")) and rule.endpoint != "api.unknown"
    }
    assert {(path, method) for path, methods in described["paths"].items() for method in methods} == served

    statuses = set()
    for path, method in sorted(served, key=lambda route: route[1] != "post"):
        trials = (EXAMPLES / "interceptor" / "trials.csv").read_bytes()
        for event_id, content in (("shots", trials), ("shots", b"day,result\n1,perhaps\n"), ("absent", b"")):
            form = {"file": (BytesIO(content), "trials.csv")}
            response = client.open(path.format(event_id=event_id), method=method, data=form)
            answer = described["paths"][path][method]["responses"][str(response.status_code)]
            schema = answer["content"]["application/json"]["schema"] | {"components": described["components"]}
            jsonschema.Draft202012Validator(schema).validate(response.json)
            assert not jsonschema.Draft202012Validator(schema).is_valid([])
            statuses.add(response.status_code)
    assert statuses == {200, 404, 422}


def test_the_models_warnings_are_served(client):
    assert client.get("/api/events/e/warnings").json["summary"].startswith("Nothing to check yet")
    client.post("/api/events/e/trials", json=[TRIAL | {"endurance_min": 5000 + n, "load_kg": n} for n in range(12)])
    assert "endurance_min" in str(client.get("/api/events/e/warnings").json["warnings"])
