"""What a user waits for in Chromium on the radar example, beside bare Dash pages that draw the same figures.

It needs Chromium on the PATH. Each row is a median, and Dynamo's samples alternate with the baseline's.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.timing import print_table, timed
from dynamo_core import assess
from dynamo_core.service.ledger import Ledger
from tests.browser.screens import Site, choose, radar_day
from tests.servers import DYNAMO, Served

WINDOW = {"width": 1440, "height": 900}
FIGURES = """() => Object.fromEntries([...document.querySelectorAll(".graph .js-plotly-plot")]
  .filter((plot) => plot.offsetWidth).map((plot) => [plot.closest(".graph").id,
    { data: plot.data, layout: plot.layout, size: { width: plot.offsetWidth, height: plot.offsetHeight } }]))"""
# From a slider's `change` to the frame after the one in which the verdict and its chart have both changed.
SLIDE = """(position) => new Promise((done) => {
  const slider = document.querySelector('input[type=range][data-key="costs.per_day"]');
  const start = performance.now();
  const changed = (id) => new Promise((seen) => {
    const watcher = new MutationObserver(() => (watcher.disconnect(), seen()));
    watcher.observe(document.getElementById(id), { subtree: true, characterData: true, childList: true });
  });
  Promise.all(["what-if-verdict", "what-if-utilities"].map(changed))
    .then(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
  slider.value = position;
  slider.dispatchEvent(new Event("change"));
})"""
BARE_SLIDER = """() => {
  const slider = Object.assign(document.createElement("input"), { type: "range" });
  slider.dataset.key = "costs.per_day";
  slider.onchange = () => dash_clientside.set_props("position", { data: Number(slider.value) });
  document.body.append(slider);
}"""
# From the start of navigation to the frame after the last chart is drawn.
WATCH_OPENING = """window.opened = new Promise((done) => {
  const look = () => document.querySelector("#utility-history .point")
    ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  look();
})"""


def alternately(pages, sample, positions):
    """One page is in front at a time, as for a user."""
    times = [[] for _ in pages]
    for position in positions:
        for page, found in zip(pages, times, strict=True):
            page.bring_to_front()
            found.append(sample(page, position))
    return [median(found) for found in times]


def bare(folder, page, kind):
    """A bare Dash app with the figures that a page of Dynamo now shows."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    (folder / "figures.json").write_text(json.dumps(page.evaluate(FIGURES)))
    return Served(folder, sys.executable, str(Path(__file__).with_name("bare_dash.py")), kind)


def sliding(site, event, folder, rest=0.0):
    """After a `rest`, in seconds, Dynamo is searching for the marks when the next move comes."""

    def slid(page, position):
        time.sleep(rest if page is ours else 0)
        return page.evaluate(SLIDE, position)

    ours = site.open(f"{event}/what-if")
    ours.wait_for_selector("text=You are here")
    with bare(folder, ours, "slider") as server, Site(site.context, server) as baseline:
        theirs = baseline.open("/")
        theirs.wait_for_selector("#what-if-utilities .point")
        theirs.evaluate(BARE_SLIDER)
        found = alternately([ours, theirs], slid, range(15, 15 + (20 if rest else 60)))
    site.pages.pop().close()
    return found


def opening(site, event, folder):
    ours = site.open(event)
    ours.wait_for_selector("#verdict .footer:not(:has(.progress)):has-text('Since day')")
    ours.wait_for_selector("#utility-history .point")

    def reopened(page, _):
        page.goto(page.url)
        return page.evaluate("opened")

    with bare(folder, ours, "page") as server, Site(site.context, server) as baseline:
        pages = [ours, baseline.open("/")]
        for page in pages:
            page.add_init_script(WATCH_OPENING)
        found = alternately(pages, reopened, range(25))
    site.pages.pop().close()
    return found


def confirming(site, event, event_id):
    """The analyst saves as soon as the button allows. The baseline is one assessment of the same trials, plus 1 s."""
    director, analyst, times, budgets = site.open(event), site.open(f"{event}/upload"), [], []
    for day in range(4, 9):
        choose(analyst, radar_day(day))
        analyst.click("#save")
        start = time.perf_counter()
        director.wait_for_selector(f"#verdict:has-text('As of day {day}'):has(.reason)")
        times.append(1000 * (time.perf_counter() - start))
        now = site.ledger.snapshot(event_id)
        budgets.append(1000 * (1 + timed(lambda now=now: assess(now.event, now.trials))[0]))
    return median(times), median(budgets)


def rows(site, folder):
    event = f"/events/{(event_id := site.event())}"
    waits = {
        "Money slider to repainted verdict": lambda: sliding(site, event, folder),
        "The same, after a rest": lambda: sliding(site, event, folder, rest=0.6),
        "Opening the live view": lambda: opening(site, event, folder),
        "Confirming an upload, to a second browser's verdict": lambda: confirming(site, event, event_id),
    }
    for name, wait in waits.items():
        ours, theirs = wait()
        yield name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}"


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Served(Path(folder), *DYNAMO, "serve") as server,
        sync_playwright() as playwright,
    ):
        browser, ledger = playwright.chromium.launch(executable_path=shutil.which("chromium")), Ledger(str(server.db))
        with Site(browser.new_context(viewport=WINDOW), server, ledger) as site:
            print_table(("Wait", "Dynamo, ms", "Baseline, ms", "Ratio"), rows(site, Path(folder)))
        ledger.close()


if __name__ == "__main__":
    main()
