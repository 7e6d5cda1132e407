"""What the browser tests share: opening pages, setting up events, and reading what a chart shows."""

import itertools
import json
import re
from contextlib import contextmanager
from pathlib import Path

from dynamo_core.intake import Upload, open_definition, open_upload
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads

RADAR = EXAMPLES / "radar"
_numbers = itertools.count(1)


class Site:
    def __init__(self, context, server, ledger=None):
        self.context, self.server, self.ledger = context, server, ledger
        self.pages, self.requests, self.errors = [], [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for page in self.pages:
            page.close()
        own = (f"{self.server.url}/", f"blob:{self.server.url}/", "data:")
        assert [address for address in self.requests if not address.startswith(own)] == []
        assert self.errors == []

    def open(self, path):
        page = self.context.new_page()
        self.pages.append(page)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.goto(self.server.url + path)
        return page

    def event(self, definition=None, *uploads):
        """A new event's id. By default it is the radar at day 3."""
        event_id = f"event-{next(_numbers)}"
        if definition is None:
            definition, uploads = open_definition(RADAR / "event.toml"), [open_upload(RADAR / "trials.csv")]
        self.ledger.create(event_id, *definition, "test")
        import_uploads(self.ledger, event_id, uploads, {}, "test")
        return event_id

    def assessment(self, event_id):
        return json.loads(self.server.fetch(f"/api/events/{event_id}/assessment"))


def radar_day(day):
    header, *rows = (RADAR / "later-trials.csv").read_text().splitlines(keepends=True)
    return Upload(f"day-{day}.csv", "".join([header, *(row for row in rows if row.split(",")[1] == str(day))]).encode())


def choose(page, *uploads):
    files = [{"name": upload.name, "mimeType": "text/plain", "buffer": upload.content} for upload in uploads]
    page.locator("input[type=file]").set_input_files(files)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_text(encoding="utf-8-sig")


@contextmanager
def slow_answer(page, output):
    """Hold the server's next answer for `output` until the page has heard, by its polling, that the event changed."""
    held = []

    def hold(route):
        if not held and output in route.request.post_data_json["output"]:
            held.append((route, route.fetch()))
        else:
            route.continue_()

    page.route("**/_dash-update-component*", hold)
    yield
    for _ in range(3):
        page.wait_for_event("response", lambda response: "/api/pulse" in response.url)
    page.wait_for_event("response", lambda _: bool(held))
    ((route, response),) = held
    route.fulfill(response=response)


def percentages(page, chart):
    """The labels that are a bare percentage, as the chart has drawn them."""
    return page.locator(f"#{chart} .annotation-text").get_by_text(re.compile(r"^\d+%$"))


def click_square(page, index):
    box = percentages(page, "hinton").nth(index).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
