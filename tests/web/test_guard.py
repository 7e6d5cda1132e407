import runpy

import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.paths import EXAMPLES, ROOT
from dynamo_core.roles import Role
from dynamo_core.service.accounts import Accounts
from dynamo_core.web import Server, Site, create_app
from tests.web.people import PASSWORD, sign_in

TRIALS = (EXAMPLES / "battery" / "trials.csv").read_bytes()
PATHS = ("/", "/healthz", "/assets/live.js", "/_dash-layout", "/api/events/e/assessment", "/download/e/trials")

STRANGERS = {
    "host": {"headers": {"Host": "other.example"}},
    "host that starts like ours": {"headers": {"Host": "localhost.other.example"}},
    "host that ends like ours": {"headers": {"Host": "other.example@localhost"}},
    "origin": {"headers": {"Origin": "https://other.example"}},
    "origin on another port": {"headers": {"Origin": "http://localhost:1"}},
    "hidden origin": {"headers": {"Origin": "null"}},
    "embedded in another site": {"headers": {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}},
    "address": {"environ_overrides": {"REMOTE_ADDR": "192.0.2.7"}},
    "mapped address": {"environ_overrides": {"REMOTE_ADDR": "::ffff:192.0.2.7"}},
    "forwarded": {"headers": {"Forwarded": "for=192.0.2.7"}},
    "x-forwarded-for": {"headers": {"X-Forwarded-For": "127.0.0.1"}},
    "x-forwarded-host": {"headers": {"X-Forwarded-Host": "other.example"}},
    "x-real-ip": {"headers": {"X-Real-IP": "192.0.2.7"}},
    "nginx with no settings": {"environ_overrides": {"SERVER_PROTOCOL": "HTTP/1.0"}},
}


@pytest.mark.parametrize("stranger", STRANGERS.values(), ids=STRANGERS)
def test_a_stranger_can_neither_read_nor_write(client, workspace, stranger):
    assert {path: client.get(path, **stranger).status_code for path in PATHS} == dict.fromkeys(PATHS, 403)
    assert client.post("/_dash-update-component", json={}, **stranger).status_code == 403
    assert client.post("/api/events/e/trials", data=TRIALS, **stranger).status_code == 403
    assert workspace.ledger.snapshot("e").trials.empty


@pytest.mark.parametrize(
    ("host", "address"), [("localhost:8050", "127.0.0.1"), ("127.0.0.1:9", "::ffff:127.0.0.1"), ("[::1]:8050", "::1")]
)
def test_this_machine_is_served(client, host, address):
    own = {"headers": {"Host": host, "Origin": f"http://{host}"}, "environ_overrides": {"REMOTE_ADDR": address}}
    assert client.post("/api/events/e/trials", data=TRIALS, **own).json["new"] == 12


def test_another_site_may_link_to_a_page_but_not_post_a_form(client):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert client.get("/events/e", headers=headers).status_code == 200
    assert client.post("/api/events/e/trials", data=TRIALS, headers=headers).status_code == 403


def test_pages_may_load_nothing_from_elsewhere(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "http" not in policy
    assert "unsafe-eval" not in policy


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "other.example"])
def test_with_no_accounts_the_server_listens_only_on_loopback(workspace, monkeypatch, host):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It opened a socket."))
    with pytest.raises(DynamoError, match="dynamo accounts add"):
        Server(create_app(workspace), host, 0)


def test_a_wsgi_server_takes_its_site_from_the_environment_and_needs_accounts_for_it(workspace, monkeypatch):
    monkeypatch.setenv("DYNAMO_DB", workspace.ledger.store.database.place)
    monkeypatch.setenv("DYNAMO_PUBLIC_URL", "https://dynamo.example")
    monkeypatch.setenv("DYNAMO_TRUSTED_PROXY", "192.0.2.1")
    with pytest.raises(DynamoError, match="dynamo accounts add"):
        runpy.run_path(str(ROOT / "app.py"))
    Accounts(workspace.ledger).add("admin", Role.ADMIN, PASSWORD)
    assert runpy.run_path(str(ROOT / "app.py"))["server"].test_client().get("/sign-in", **proxied()).status_code == 200


@pytest.mark.parametrize(
    ("url", "proxy"),
    [("dynamo.example", None), ("https://a.example/x", None), ("https://a.example", "proxy"), (None, "192.0.2.1")],
)
def test_a_mistaken_site_is_refused(url, proxy):
    with pytest.raises(DynamoError, match="must be"):
        Site.of(url, proxy)


def proxied(proxy="192.0.2.1", **headers):
    usual = {"Origin": "https://dynamo.example", "X-Forwarded-For": "198.51.100.1"}
    headers = usual | {name.replace("_", "-"): value for name, value in headers.items()}
    return {"base_url": "http://dynamo.example", "headers": headers, "environ_overrides": {"REMOTE_ADDR": proxy}}


def test_behind_a_proxy_host_origin_and_address_are_still_checked(workspace, accounts):
    client = create_app(workspace, site=Site.of("https://Dynamo.example:443/", "192.0.2.1")).server.test_client()
    cookies = sign_in(client, "viewer", **proxied()).headers.getlist("Set-Cookie")
    assert [("Secure" in cookie, "SameSite=Lax" in cookie) for cookie in cookies] == [(True, True)] * 2
    assert ["HttpOnly" in cookie for cookie in cookies if "-csrf=" not in cookie] == [True]
    assert client.get("/api/events", **proxied()).status_code == 200
    for stranger in (
        proxied(Host="other.example"),
        proxied(Host="127.0.0.1:8050"),
        proxied(Origin="http://dynamo.example"),
        proxied(Origin="https://other.example"),
        proxied("192.0.2.2"),
    ):
        assert client.get("/api/events", **stranger).status_code == 403, stranger
    assert client.get("/healthz", **proxied(Host="other.example")).status_code == 200


def test_a_client_cannot_choose_the_address_that_is_throttled(workspace, accounts):
    client = create_app(workspace, site=Site.of("https://dynamo.example", "192.0.2.1")).server.test_client()
    claims = [proxied(X_Forwarded_For=f"203.0.113.{n}, 198.51.100.9") for n in range(6)]
    assert [sign_in(client, "admin", "wrong", **claim).status_code for claim in claims] == [403] * 5 + [429]
    assert sign_in(client, "admin", **proxied()).status_code == 303


def test_with_accounts_another_machine_is_served_by_address_but_not_by_any_name(client, accounts):
    remote = {"environ_overrides": {"REMOTE_ADDR": "192.0.2.7"}}
    assert sign_in(client, "viewer", base_url="http://192.0.2.1:8050", **remote).status_code == 303
    assert "--public-url" in client.get("/sign-in", base_url="http://other.example", **remote).json["error"]
