from io import BytesIO

import pytest

from dynamo_core import assess, read_trials
from dynamo_core.intake import open_definition
from dynamo_core.paths import EXAMPLES

RADAR = EXAMPLES / "radar"
TRIALS = (EXAMPLES / "battery" / "trials.csv").read_bytes()
HEADER = b"day,cell,temperature_c,load_kg,endurance_min\n"


def test_posted_trials_are_assessed_as_their_file_is(client, workspace):
    event = workspace.ledger.create("r", *open_definition(RADAR / "event.toml"), "test").event
    content = (RADAR / "trials.csv").read_bytes()
    receipt = client.post("/api/events/r/trials", data={"file": (BytesIO(content), "mon.csv")}).json
    assert receipt["summary"] == "Imported mon.csv as upload 1: 54 new trials."
    again = client.post("/api/events/r/trials", data=content).json
    assert (again["batch"], again["new"], again["repeated"]) == (None, 0, 54)

    response = client.get("/api/events/r/assessment")
    assert response.json == assess(event, read_trials(event, RADAR / "trials.csv")).model_dump(mode="json")
    assert response.cache_control.no_store
    assert client.get("/download/r/upload/1").data == content


def test_a_problem_names_its_row_and_column(client, workspace):
    response = client.post("/api/events/e/trials", data=HEADER + b"1,new,0,10,51\n1,nwe,0,10,52\n")
    assert response.status_code == 422
    assert [(problem["row"], problem["column"]) for problem in response.json["problems"]] == [(3, "cell")]
    assert workspace.ledger.snapshot("e").trials.empty


def test_the_query_answers_a_question(client):
    body = HEADER + b"1,new,0,10,51\n1,new,0,10,\n"
    response = client.post("/api/events/e/trials", data=body)
    assert (response.status_code, response.json["questions"][0]["kind"]) == (422, "blank-outcomes")
    assert client.post("/api/events/e/trials?blank-outcomes=skip", data=body).json["new"] == 1


def test_the_template_holds_the_next_day_and_opens_in_excel(client):
    client.post("/api/events/e/trials", data=TRIALS)
    template = client.get("/download/e/template").data
    assert template.startswith(b"\xef\xbb\xbf")
    header, *rows = (line.split(",") for line in template.decode("utf-8-sig").splitlines())
    assert {row[header.index("day")] for row in rows} == {"4"}
    assert {row[header.index("endurance_min")] for row in rows} == {""}


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/events/nope/assessment", 404),
        ("POST", "/api/events/nope/trials", 404),
        ("GET", "/api/nope", 404),
        ("GET", "/download/nope/trials", 404),
        ("GET", "/download/e/upload/9", 422),
        ("GET", "/download/e/plan?name=nope", 422),
        ("POST", "/api/events/e/trials", 422),
    ],
)
def test_a_mistake_is_answered_in_json(client, method, path, status):
    response = client.open(path, method=method)
    assert response.status_code == status
    assert response.json["error"]


def test_a_form_without_its_file_says_what_is_missing(client):
    response = client.post("/api/events/e/trials", data={"trials": (BytesIO(TRIALS), "mon.csv")})
    assert response.status_code == 422
    assert "'file'" in response.json["error"]
