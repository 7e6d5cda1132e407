import base64
import re
from pathlib import Path

from playwright.sync_api import expect

from dynamo_core.intake import Upload
from tests.reports.events import DAYS, HEADER, MARKING, TOML

INK = [20, 32, 46, 255]
CORNERS = """async (data) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return [0, image.height / 2, image.height - 1].map((y) => [...pen.getImageData(0, y, 1, 1).data]);
}"""


def saved(page, act):
    with page.expect_download() as download:
        act()
    return Path(download.value.path())


def test_charts_and_the_report_leave_the_dashboard_marked(site, tmp_path):
    event = site.event((Upload("event.toml", TOML.encode()), []), Upload("days.csv", (HEADER + "".join(DAYS)).encode()))
    page = site.open(f"/events/{event}")
    expect(page.locator("#gauge")).to_contain_text("80% sure")
    image = saved(page, lambda: page.get_by_role("button", name="Save image").first.press("Enter")).read_bytes()
    assert page.evaluate(CORNERS, base64.b64encode(image).decode()) == [INK, [255] * 4, INK]

    page.get_by_role("link", name="Report").click()
    expect(page.frame_locator("iframe").locator(".marking")).to_have_text([MARKING] * 2)
    report = saved(page, page.get_by_role("link", name="Download the report").click).rename(tmp_path / "report.html")

    with site.context.new_page() as offline:
        offline.goto(report.as_uri())
        offline.emulate_media(media="print")
        for marking in offline.locator(".marking").all():
            expect(marking).to_have_css("position", "fixed")  # so it is on every page
        offline.evaluate("document.querySelectorAll('section:not(.brief)').forEach((later) => later.remove())")
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", offline.pdf(format=paper))) == 1
