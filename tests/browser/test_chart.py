import re

from playwright.sync_api import expect

from dynamo_core.intake import Upload, open_upload
from dynamo_core.paths import EXAMPLES

INTERCEPTOR = EXAMPLES / "interceptor"
COMPLIANCE = 'shape = "step"\nconstruction = "compliance"\nconfidence = 0.8'


def test_the_chart_warns_offers_the_intrinsic_utility_follows_the_slider_and_prints_one_page(site):
    text = (INTERCEPTOR / "event.toml").read_text().replace('shape = "soft"\nsoftness = 0.05', COMPLIANCE)
    definition = Upload("event.toml", f'marking = "FOR THE RANGE"\n{text}'.encode()), []
    event_id = site.event(definition, open_upload(INTERCEPTOR / "trials.csv"))
    revision, page = site.ledger.revision(event_id), site.open(f"/events/{event_id}/chart")
    verdict = page.locator("#chart-verdict")
    expect(verdict).to_contain_text("punishes learning")
    expect(verdict).to_contain_text("9 hits and 3 misses")

    expect(page.locator("#sheet .legend")).to_contain_text("Trials so far")
    page.evaluate("() => { window.print = () => (document.body.dataset.printed = 'yes'); }")
    page.get_by_role("button", name="Print").click()
    expect(page.locator("body")).to_have_attribute("data-printed", "yes")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper, landscape=True))) == 1
    page.emulate_media(media="print")
    expect(page.get_by_text("FOR THE RANGE").filter(visible=True)).to_have_count(2)
    expect(verdict).to_be_hidden()
    page.emulate_media(media="screen")

    page.get_by_text("Show the intrinsic utility").click()
    expect(verdict).to_contain_text("What if, with the intrinsic utility")
    expect(verdict).not_to_contain_text("punishes learning")
    page.locator("#chart-cost").get_by_role("slider").press("End")
    expect(verdict).to_contain_text("The next trial costs $90M")
    expect(page.locator("#sheet")).to_contain_text("100 times the stated costs")
    assert site.ledger.revision(event_id) == revision

    page.get_by_role("link", name="Trials", exact=True).click()
    expect(page.get_by_role("gridcell", name="miss", exact=True)).to_have_count(3)


def test_the_explorer_needs_no_event_and_a_regression_has_no_chart(site):
    page = site.open(f"/events/{site.event()}/chart")
    expect(page.get_by_text("This kind of event has no chart.")).to_be_visible()
    page.get_by_role("link", name="See all events").click()
    page.get_by_role("link", name="Chart explorer").click()
    status = page.locator("#explore-status")
    expect(status).to_contain_text("9 more hits in a row mean accept")
    page.get_by_text("The paper's example").click()
    expect(status).to_contain_text("worth 0.245563 at the start")
    page.get_by_label("Most trials").fill("0")
    expect(status).to_have_text("“Most trials” must be a whole number from 1 up.")
    page.get_by_text("The slides: four").click()
    expect(page.locator("#explore-panels h2")).to_contain_text(["Long-term", "Short-term", "Mid-term", "Compliance"])
