import re
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from sqlalchemy import event

from dynamo_core.roles import Role
from dynamo_core.service.accounts import POLL_LAG, Accounts
from dynamo_core.service.ledger import Ledger
from dynamo_core.web import create_app
from dynamo_core.web.guard import CALLBACKS
from tests.web.people import PASSWORD, browser_of, program_with, routing, sign_in, submit

NEW = "some other plain words"


def at(number):
    return {"environ_overrides": {"REMOTE_ADDR": f"192.0.2.{number}"}}


def test_the_first_account_shuts_the_door_of_a_running_server(client, workspace):
    assert client.get("/api/events").status_code == 200
    Accounts(workspace.ledger).add("admin", Role.ADMIN, PASSWORD)
    refused = client.get("/api/events")
    assert (refused.status_code, refused.headers["WWW-Authenticate"].strip()) == (401, "Bearer")
    assert client.get("/assets/live.js").status_code == 401
    form = client.get("/events/e/why?a=1").location
    assets = re.findall(r'"(/assets/.*?)"', client.get(form).text)
    assert {client.get(asset).status_code for asset in assets} == {200}
    assert sign_in(client, " Admin ", path=form).location == "/events/e/why?a=1"


def test_signing_in_leads_to_no_other_site(app, accounts):
    for wanted in ("https://other.example", "//other.example", "/%5Cother.example", "/%09/other.example", "/%0A"):
        assert sign_in(app.server.test_client(), "viewer", path=f"/sign-in?next={wanted}").location == "/"


def test_a_failure_does_not_say_which_part_was_wrong(client, accounts):
    accounts.disable("viewer")
    tries = [("admin", "wrong"), ("<b>nobody\0", PASSWORD), ("viewer", PASSWORD)]
    pages = [sign_in(client, *given).text for given in tries]
    assert len({re.search(r'role="alert">(.*?)<', page)[1] for page in pages}) == 1
    assert "<b>" not in pages[1]
    assert client.get("/api/events").status_code == 401


def test_every_post_by_cookie_needs_its_own_csrf_token(app, client, accounts):
    assert client.post("/sign-in", data={"name": "admin", "password": PASSWORD}).status_code == 403
    admin, other = browser_of(app.server, "admin"), browser_of(app.server, "viewer")
    for token in ("", other.environ_base["HTTP_X_CSRFTOKEN"]):
        admin.environ_base["HTTP_X_CSRFTOKEN"] = token
        for path in (CALLBACKS, "/api/staged", "/api/events/e/trials", "/sign-out", "/password"):
            response = admin.post(path, json=routing("/"))
            assert (response.status_code, "Reload" in response.json["error"]) == (403, True), path


def test_a_session_holds_in_another_process_until_it_is_signed_out(app, workspace, accounts):
    here, name = browser_of(app.server, "viewer"), app.server.config["SESSION_COOKIE_NAME"]
    there = create_app(workspace).server.test_client()
    there.set_cookie(name, here.get_cookie(name).value)
    assert there.post(CALLBACKS, json=routing("/"), environ_overrides=here.environ_base).status_code == 200
    assert here.post("/sign-out").location == "/sign-in"
    assert there.get("/api/events").status_code == 401


def test_a_display_stays_signed_in_while_it_polls_and_no_longer(app, accounts, monkeypatch):
    display, start = browser_of(app.server, "viewer"), time.time()

    def on(day):
        monkeypatch.setattr("time.time", lambda: start + day * 86400)
        monkeypatch.setattr("dynamo_core.service.accounts._now", lambda: datetime.now(UTC) + timedelta(days=day))
        monkeypatch.setattr("dynamo_core.store.accounts._now", lambda: datetime.now(UTC) + timedelta(days=day))
        return display.post(CALLBACKS, json=routing("/")).status_code

    assert {on(day) for day in range(0, 61, 2)} == {200}
    assert on(64) == 401


def test_the_guard_costs_one_query(app, client, workspace, accounts):
    viewer, queries = browser_of(app.server, "viewer"), []
    event.listen(workspace.ledger.store.database.engine, "before_cursor_execute", lambda *call: queries.append(call))
    assert viewer.get("/_dash-layout").status_code == 200
    assert len(queries) == 1


def test_changing_ones_password_ends_all_but_this_session(app, accounts):
    here, there = browser_of(app.server, "analyst"), browser_of(app.server, "analyst")
    program = program_with(app.server, accounts.add_token("range", Role.ANALYST, "analyst"))
    assert "revokes your tokens: range" in here.get("/password").text
    for current, new, again in (("wrong", NEW, NEW), (PASSWORD, NEW, "other"), (PASSWORD, "short", "short")):
        assert "Nothing was changed" in submit(here, "/password", {"current": current, "new": new, "again": again}).text
    assert submit(here, "/password", {"current": PASSWORD, "new": NEW, "again": NEW}).status_code == 303
    assert [client.get("/api/events").status_code for client in (here, there, program)] == [200, 401, 401]
    assert [sign_in(there, "analyst", password).status_code for password in (PASSWORD, NEW)] == [403, 303]


def test_guessing_is_throttled_without_locking_others_out(app, client, accounts):
    def status(name, address, password=PASSWORD):
        return sign_in(app.server.test_client(), name, password, **at(address)).status_code

    assert status("admin", 1) == 303
    assert [status("ADMIN", 2, "wrong") for _ in range(6)] == [403] * 5 + [429]
    assert [status("admin", 2), status("viewer", 2), status("admin", 3)] == [429, 303, 303]
    assert [status(f"name-{n}", 4) for n in range(21)] == [403] * 20 + [429]
    assert [status("admin", 10 + n, "wrong") for n in range(26)] == [403] * 25 + [429]
    assert [status("admin", 1), status("director", 5)] == [303, 303]


def test_a_poll_lags_another_process_briefly_and_its_own_not_at_all(workspace, monkeypatch):
    here, password, clock = Accounts(workspace.ledger), "several plain words", [0.0]
    monkeypatch.setattr("dynamo_core.service.accounts.time", SimpleNamespace(monotonic=lambda: clock[0]))
    here.add("admin", Role.ADMIN, password)
    first, second = (here.sign_in("admin", password) for _ in range(2))
    assert here.of_polling_session(first)
    here.sign_out(first)
    assert here.of_polling_session(first) is None
    assert here.of_polling_session(second)
    with closing(Ledger(workspace.ledger.store.database.place)) as other:
        Accounts(other).sign_out(second)
    assert here.of_session(second) is None
    clock[0] += POLL_LAG
    assert here.of_polling_session(second) is None
