"""What a user waits for, through the browser and the command line, on the radar example.

Run with `python -m benchmarks.dashboard`. It needs Chromium on the PATH. Each row is a median.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from dynamo_core.service.ledger import Ledger
from tests.browser.screens import RADAR, Site, choose, radar_day
from tests.servers import DYNAMO, Served

# From a slider's `change` to the frame after the one in which the verdict's text has changed.
SLIDE = """(position) => new Promise((done) => {
  const slider = document.querySelector('input[type=range][data-key="costs.per_day"]');
  const start = performance.now();
  const watcher = new MutationObserver(() => {
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  });
  watcher.observe(document.querySelector("#what-if-verdict"), { subtree: true, characterData: true, childList: true });
  slider.value = position;
  slider.dispatchEvent(new Event("change"));
})"""


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def command(*arguments: object) -> float:
    words = list(map(str, arguments))
    return median(milliseconds(lambda: subprocess.run(words, check=True, capture_output=True)) for _ in range(5))


def opening(page: Page) -> float:
    def reload() -> None:
        page.reload()
        page.wait_for_selector("#utility-history .point")

    return median(milliseconds(reload) for _ in range(5))


def sliding(page: Page) -> float:
    page.wait_for_selector("text=You are here")
    return median(page.evaluate(SLIDE, position) for position in range(15, 45))


def confirming(analyst: Page, director: Page) -> float:
    """The analyst waits for the preview's effect first, as one would."""
    times = []
    for day in range(4, 9):
        choose(analyst, radar_day(day))
        analyst.wait_for_selector("text=OE, once saved")
        analyst.click("#save")
        start = time.perf_counter()
        director.wait_for_selector(f"#verdict:has-text('As of day {day}'):has(.reason)")
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def main() -> None:
    rows = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Served(Path(folder), *DYNAMO, "serve") as server,
        sync_playwright() as playwright,
    ):
        browser, ledger = playwright.chromium.launch(executable_path=shutil.which("chromium")), Ledger(str(server.db))
        with Site(browser.new_context(viewport={"width": 1440, "height": 900}), server, ledger) as site:
            event = f"/events/{(event_id := site.event())}"
            rows["Money slider to repainted verdict"] = sliding(site.open(f"{event}/what-if"))
            site.pages.pop().close()
            rows["Reloading the live view"] = opening(director := site.open(event))
            rows["Confirming an upload, to a second browser's verdict"] = confirming(
                site.open(f"{event}/upload"), director
            )
            rows["`dynamo status`, already assessed"] = command(*DYNAMO, "status", event_id, "--db", server.db)
        ledger.close()
    rows["`dynamo assess`"] = command(*DYNAMO, "assess", RADAR / "event.toml", RADAR / "trials.csv")
    rows["`dynamo --help`"] = command(*DYNAMO, "--help")
    rows["For scale: `import pandas, scipy.stats, dash`"] = command(
        sys.executable, "-c", "import pandas, scipy.stats, dash"
    )
    print("| Wait | ms |\n|---|--:|", *(f"| {label} | {value:,.0f} |" for label, value in rows.items()), sep="\n")


if __name__ == "__main__":
    main()
