"""Browsers and programs as Flask test clients. They open no socket: addresses are only text in a request."""

import re

PASSWORD = "several plain words"


def submit(client, path, fields, **request):
    """Fetch a form and send it back, as a browser would."""
    token = re.search(r'name="csrf_token" value="(.*?)"', client.get(path, **request).text)[1]
    return client.post(path, data={"csrf_token": token, **fields}, **request)


def sign_in(client, name, password=PASSWORD, path="/sign-in", **request):
    return submit(client, path, {"name": name, "password": password}, **request)


def browser_of(server, name, password=PASSWORD):
    """Signed in, and sending its CSRF token as Dash does."""
    client = server.test_client()
    assert sign_in(client, name, password).status_code == 303
    client.environ_base["HTTP_X_CSRFTOKEN"] = client.get_cookie(server.config["CSRF_COOKIE_NAME"]).value
    return client


def program_with(server, token):
    client = server.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def routing(path):
    """The body of the callback that draws a page."""
    return {
        "output": "frame.children",
        "outputs": {"id": "frame", "property": "children"},
        "inputs": [{"id": "path", "property": "data", "value": path}, {"id": "redraw", "property": "data"}],
        "state": [{"id": "theme", "property": "data"}],
    }
