import pytest

from dynamo_core.errors import DynamoError
from dynamo_core.paths import EXAMPLES
from dynamo_core.web import Server, create_app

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
def test_the_server_listens_only_on_loopback(workspace, monkeypatch, host):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It opened a socket."))
    with pytest.raises(DynamoError, match="no sign-in"):
        Server(create_app(workspace), host, 0)
