"""Browsers on the live view, light enough to run in hundreds: the requests of a real one, with nothing drawn."""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from contextlib import closing

from dynamo_core.service.workspace import Workspace
from dynamo_core.web import create_app
from tests.web.people import browser_of, routing

from .rig import EVENT, FORK

POLL, POLL_TIMEOUT = 0.5, 4  # as in assets/live.js
MOST_CONNECTIONS = 6  # a browser's, to one host
CALLBACK = "/_dash-update-component"
TICKS = "cautions-ticker.n_intervals"


class Record:
    def __init__(self):
        self.seconds, self.errors = defaultdict(list), Counter()


class Client:
    """HTTP/1.1 over kept connections. Like a browser, it tries another if the server has closed an idle one."""

    def __init__(self, port, headers, record):
        self.port, self.headers, self.record = port, {"Host": f"127.0.0.1:{port}", **headers}, record
        self._idle, self._slots = [], asyncio.Semaphore(MOST_CONNECTIONS)

    async def ask(self, kind, path, body=None, timeout=60):
        """The reply's body, or None after an error."""
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", f"Content-Length: {len(body or b'')}"]
        head = "\r\n".join([*lines, *(f"{name}: {value}" for name, value in self.headers.items()), "", ""])
        start = time.monotonic()
        try:
            async with asyncio.timeout(timeout), self._slots:
                status, reply = await self._exchange(head.encode() + (body or b""))
        except (OSError, EOFError) as error:
            status, reply = type(error).__name__, b""
        self.record.seconds[kind].append(time.monotonic() - start)
        if status in (200, 204) and b'"alert-text"' not in reply:  # a callback that fails answers 200, with an alert
            return reply
        self.record.errors[f"{kind}: {status} {reply[:200]}"] += 1
        return None

    async def _exchange(self, request):
        reused = bool(self._idle)
        reader, writer = self._idle.pop() if reused else await asyncio.open_connection("127.0.0.1", self.port)
        try:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
        except (ConnectionError, EOFError):
            writer.close()
            if reused:
                return await self._exchange(request)
            raise
        length = re.search(rb"Content-Length: (\d+)", head)
        reply = await reader.readexactly(int(length[1]) if length else 0)
        if b"Connection: close" in head:
            writer.close()
        else:
            self._idle.append((reader, writer))
        return int(head[9:12]), reply

    def close(self):
        for _, writer in self._idle:
            writer.close()


def signed_in(db, count):
    """The headers of `count` sessions, the live view's properties, and the server's callbacks that it uses."""
    with FORK.Pool(1) as elsewhere:  # opening a page starts threads, and a process with threads must not fork
        return elsewhere.apply(_sign_in, (db, count))


def _sign_in(db, count):
    workspace = Workspace(db)
    with closing(workspace.ledger):
        server, sessions = create_app(workspace).server, []
        for _ in range(count):
            browser = browser_of(server, "viewer")
            name, token = server.config["SESSION_COOKIE_NAME"], browser.environ_base["HTTP_X_CSRFTOKEN"]
            cookie = f"{name}={browser.get_cookie(name).value}; {server.config['CSRF_COOKIE_NAME']}={token}"
            sessions.append({"Cookie": cookie, "X-CSRFToken": token, "Content-Type": "application/json"})
        page = dict(_properties([browser.get("/_dash-layout").json, _page(browser)]))
        declared = browser.get("/_dash-dependencies").json
    served = [callback for callback in declared if not callback["clientside_function"]]
    return sessions, page, [c for c in served if all(f"{part['id']}.id" in page for part in c["inputs"] + _outputs(c))]


def _page(browser):
    return browser.post(CALLBACK, json=routing(f"/events/{EVENT}")).json


def _properties(node):
    if isinstance(node, dict) and isinstance(name := node.get("props", {}).get("id"), str):
        yield from ((f"{name}.{key}", value) for key, value in node["props"].items())
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _properties(child)


def _outputs(callback):
    names = callback["output"].strip(".").split("...")
    return [{"id": part, "property": key} for part, _, key in (name.rpartition(".") for name in names)]


def _name(part):
    return f"{part['id']}.{part['property']}"


class Viewer:
    def __init__(self, client, page, callbacks, theme):
        self.client, self.callbacks = client, callbacks
        self.values = page | {"theme.data": theme, TICKS: 0}
        self.verdicts = []
        """When each repaint that had a verdict arrived, and its revision."""
        self._ticking, self._latest = False, {}

    async def watch(self, until):
        async with asyncio.TaskGroup() as self._tasks:
            self._tasks.create_task(self._tick(until))
            pause = POLL
            while time.monotonic() < until:
                if reply := await self.client.ask("pulse", f"/api/pulse/{EVENT}", timeout=POLL_TIMEOUT):
                    pulse = json.loads(reply)
                    self._set("revision.data", pulse["revision"])
                    self._set("pulse.data", pulse["token"])
                    pause = pulse["pause"]
                await asyncio.sleep(pause)
        self.client.close()

    async def _tick(self, until):
        while time.monotonic() < until:
            await asyncio.sleep(self.values["cautions-ticker.interval"] / 1000)
            if self._ticking:
                self._ticking = False
                self._set(TICKS, self.values[TICKS] + 1)

    def _set(self, name, value):
        if self.values.get(name) != value:
            self.values[name] = value
            for callback in self.callbacks:
                if name in map(_name, callback["inputs"]):
                    self._tasks.create_task(self._call(callback, name))

    async def _call(self, callback, changed):
        output, outputs = callback["output"], _outputs(callback)
        body = {"output": output, "outputs": outputs if outputs[1:] else outputs[0], "changedPropIds": [changed]}
        for key in ("inputs", "state"):
            body[key] = [part | {"value": self.values.get(_name(part))} for part in callback[key]]
        self._latest[output] = body
        painting = "verdict.children" in output
        reply = await self.client.ask("repaint" if painting else "other", CALLBACK, json.dumps(body).encode())
        if not reply or self._latest[output] is not body:  # Dash drops the answer to a call that it has since repeated
            return
        if painting:  # parsing the figures too would take this process longer than the server took
            self._ticking = b'"cautions-ticker":{"disabled":false}' in reply
            if painted := re.search(rb'"painted":{"data":(".*?")}', reply):
                self.values["painted.data"] = json.loads(painted[1])
            if b'"utilities":{"figure":{"data":[{' in reply:
                self.verdicts.append((time.monotonic(), int(self.values["painted.data"].partition("/")[0])))
