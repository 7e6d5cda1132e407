"""What the browser tests share: opening pages, setting up events, and reading what a chart shows."""

import itertools
import json
import re
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from dynamo_core.intake import Upload, open_definition, open_upload
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads

RADAR = EXAMPLES / "radar"
PASSWORD = "simulated range day"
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
        assert self.errors == [], self.errors

    def open(self, path, context=None):
        page = (context or self.context).new_page()
        self.pages.append(page)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.note(message))
        page.goto(self.server.url + path)
        return page

    def note(self, message):
        # A 401 is how an open page learns that it must sign in.
        if not ("401" in message.text and "/api/pulse" in message.location["url"]):
            self.errors.append(message.text)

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


def tab(page, *titles):
    for title in titles:
        page.get_by_role("navigation").get_by_role("link", name=title, exact=True).last.click()


def step(page, title):
    page.locator(".step", has_text=title).click()
    expect(page.locator(".step[aria-current]")).to_contain_text(title)


def enter(page, label, text):
    page.get_by_label(label).first.fill(text)
    page.keyboard.press("Tab")


def tab_and_type(page, text):
    page.keyboard.press("Tab")
    page.keyboard.type(text)


def sign_in(page, name):
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type(name)
    tab_and_type(page, f"{PASSWORD}\n")
    expect(page.locator(".account")).to_be_visible()
    return page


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
