"""Every route, callback and page, against nobody, every role and every token."""

import gzip
import inspect
import json
import re
from functools import wraps
from itertools import chain
from types import CodeType, SimpleNamespace

import pytest
from dash import Input, Output

from dynamo_core.roles import ACCOUNT_ROLES, TOKEN_ROLES, Role, role_of
from dynamo_core.service.accounts import Accounts
from dynamo_core.service.demo import Demo
from dynamo_core.service.edits import Edit
from dynamo_core.service.ledger import Ledger
from dynamo_core.service.workspace import Workspace
from dynamo_core.web import create_app
from dynamo_core.web.guard import CALLBACKS, DASH_ENDPOINTS
from pages import GENERAL, SECTIONS
from tests.web.people import browser_of, program_with, routing

REACHED = 299


@pytest.fixture
def app(workspace):
    """With the demo's callbacks too."""
    return create_app(workspace, SimpleNamespace(play=Demo.play))


def server_callbacks(app):
    return {output: entry["callback"] for output, entry in app.callback_map.items() if "callback" in entry}


def undeclared(app):
    guard = app.server.extensions["guard"]
    routes = [endpoint for endpoint in app.server.view_functions if guard.declared(endpoint) is None]
    return routes + [output for output, callback in server_callbacks(app).items() if role_of(callback) is None]


def visitors(app, accounts):
    """Each as (role, whether it is a token, client)."""
    yield Role.ANYONE, False, app.server.test_client()
    for role in ACCOUNT_ROLES:
        yield role, False, browser_of(app.server, str(role))
    for role in TOKEN_ROLES:
        yield role, True, program_with(app.server, accounts.add_token(f"{role}-token", role, "admin"))


def test_everything_declares_a_role_and_what_does_not_is_refused(app, accounts):
    assert undeclared(app) == []
    app.server.add_url_rule("/forgotten", "forgotten", lambda: "secret")
    app.callback(Output("forgotten", "children"), Input("url", "hash"))(lambda _: "secret")
    assert undeclared(app) == ["forgotten", "forgotten.children"]
    admin = browser_of(app.server, "admin")
    assert admin.get("/forgotten").status_code == 403
    assert admin.post(CALLBACKS, json={"output": "forgotten.children"}).status_code == 403


def test_every_route_and_callback_admits_its_role_and_no_lower(app, accounts):
    everyone, guard, views = list(visitors(app, accounts)), app.server.extensions["guard"], app.server.view_functions
    for endpoint, view in views.items():
        views[endpoint] = wraps(view)(lambda **_: ("", REACHED))
    for role, token, client in everyone:
        refused = {401, 303} if role is Role.ANYONE else {403}
        for rule in app.server.url_map.iter_rules():
            path = re.sub(r"<[^>]*>", "1", re.sub(r"<any\('(.*?)'[^>]*>", r"\1", rule.rule))
            needed, for_people = guard.declared(rule.endpoint), rule.endpoint.startswith(("/", "_dash", "sign_in."))
            allowed = needed is Role.ANYONE or (role >= needed and not (token and for_people))
            for method in rule.methods - {"OPTIONS"}:
                status = client.open(path, method=method, json=routing("/")).status_code
                assert status in ({REACHED} if allowed else refused), (role, token, method, path)
        for output, callback in server_callbacks(app).items():
            status = client.post(CALLBACKS, json={"output": output}).status_code
            assert status in ({REACHED} if role >= role_of(callback) and not token else refused), (role, token, output)


def test_what_is_open_to_anyone_and_what_a_viewer_may_post(app):
    guard, rules = app.server.extensions["guard"], list(app.server.url_map.iter_rules())
    assert {rule.rule for rule in rules if guard.declared(rule.endpoint) is Role.ANYONE} == {"/healthz", "/sign-in"}
    posts = {
        r.rule for r in rules if r.methods - {"GET", "HEAD", "OPTIONS"} and guard.declared(r.endpoint) < Role.ANALYST
    }
    assert posts == {"/sign-in", "/sign-out", "/password", CALLBACKS, "/api/<path:_unknown>"}
    assert set(DASH_ENDPOINTS) <= set(app.server.view_functions)
    assert min(map(role_of, server_callbacks(app).values())) is Role.VIEWER


def test_every_page_admits_its_role_and_no_lower(app, accounts):
    pages = {f"/{page.PATH}": page for page in GENERAL}
    pages |= {f"/events/e/{page.PATH}": page for page in chain(*SECTIONS.values())}
    for role in ACCOUNT_ROLES:
        client = browser_of(app.server, str(role))
        for path, page in pages.items():
            drawn = client.post(CALLBACKS, json=routing(path)).json["response"]["frame"]
            assert ("Not for your role" in json.dumps(drawn)) == (role < page.ROLE), (role, path)


def test_a_callback_cannot_be_smuggled_past_the_guard(app, accounts):
    viewer = browser_of(app.server, "viewer")
    restricted = next(name for name, callback in server_callbacks(app).items() if role_of(callback) is Role.ADMIN)
    packed = gzip.compress(json.dumps({"output": restricted}).encode())
    as_json = {"content_type": "application/json"}
    assert viewer.post(CALLBACKS, data=packed, headers={"Content-Encoding": "gzip"}, **as_json).status_code == 415
    twice = f'{{"output": "frame.children", "output": {json.dumps(restricted)}}}'
    assert viewer.post(CALLBACKS, data=twice, **as_json).status_code == 403
    for body in ([], {"output": [restricted]}, {"output": "theme.data"}, {"streamDownlink": {}}):
        assert viewer.post(CALLBACKS, json=body).status_code == 403


def names_in(code):
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def may_write(function, seen):
    """Whether it can reach a transaction of the ledger or the accounts, through the project's functions and methods."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function) or function in seen or not function.__module__.startswith(("dynamo", "pages")):
        return False
    seen.add(function)
    names = names_in(function.__code__)
    if "writing_register" in names or ("store" in names and names & {"writing", "creating"}):
        return True
    near = [cell.cell_contents for cell in function.__closure__ or ()] + list(map(function.__globals__.get, names))
    owners = [Ledger, Workspace, Demo, Edit, *(Accounts for thing in near if isinstance(thing, Accounts))]
    owners += [thing for thing in near if inspect.ismodule(thing) or inspect.isclass(thing)]
    methods = [vars(owner).get(name) for owner in owners for name in names]
    return any(may_write(thing, seen) for thing in (*near, *methods) if callable(thing))


def test_nothing_that_a_viewer_may_call_can_write(app):
    """Stored assessments and staged files do not count: they change no event. Nor does one's own account."""
    views = {name: view for name, view in app.server.view_functions.items() if not name.startswith(("/", "sign_in."))}
    handlers = views | server_callbacks(app)
    writers = {name: role_of(handler) for name, handler in handlers.items() if may_write(handler, set())}
    # Anyone may search for a design, and the same callback requires a director before it adopts one.
    mixed = [inspect.unwrap(handlers[name]) for name, role in writers.items() if role < Role.ANALYST]
    assert [(handler.__module__, handler.__name__) for handler in mixed] == [("pages.design", "act")]
    assert {"require", "DIRECTOR"} <= names_in(mixed[0].__code__)
    assert "api.add_trials" in writers
    assert set(writers.values()) >= {Role.ANALYST, Role.DIRECTOR, Role.ADMIN}
