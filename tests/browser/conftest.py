"""Real Chromium against a real server. Every page is watched for console errors and for requests that leave it."""

import os
import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from dynamo_core.service.ledger import Ledger
from tests.browser.screens import Site
from tests.servers import DYNAMO, Served

PATIENCE_MS = 60_000  # only a failing test waits this long
SETTING = "DYNAMO_TEST_BROWSER"
# The shell is Chromium without its windows, and takes a quarter less time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


@pytest.fixture(scope="session")
def browser():
    names = [os.environ[SETTING]] if os.environ.get(SETTING) else BROWSERS
    if (program := next(filter(None, map(shutil.which, names)), None)) is None:
        reason = f"Chromium is not installed. Put it on the PATH, or name it in {SETTING}."
        (pytest.fail if "CI" in os.environ else pytest.skip)(reason)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def new_context(browser):
    opened = browser.new_context(viewport={"width": 1440, "height": 900}, color_scheme="light", reduced_motion="reduce")
    opened.set_default_timeout(PATIENCE_MS)
    return opened


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that the scripts are fetched and compiled once."""
    with new_context(browser) as opened:
        yield opened


@pytest.fixture
def team(browser, tmp_path):
    """A server of its own, since an account changes a server for good. Each `visit` is another person's browser."""
    with ExitStack() as stack:
        served = stack.enter_context(Served(tmp_path, *DYNAMO, "serve"))
        browsers = stack.enter_context(ExitStack())
        opened = stack.enter_context(Site(None, served, stack.enter_context(closing(Ledger(str(served.db))))))
        opened.visit = lambda path: opened.open(path, browsers.enter_context(new_context(browser)))
        yield opened


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Served(tmp_path_factory.mktemp("serve"), *DYNAMO, "serve") as served:
        yield served


@pytest.fixture
def site(context, server):
    ledger = Ledger(str(server.db))
    with Site(context, server, ledger) as opened:
        yield opened
    ledger.close()


@pytest.fixture
def demo(context, tmp_path):
    with Served(tmp_path, *DYNAMO, "demo", "--no-browser") as served, Site(context, served) as opened:
        yield opened
