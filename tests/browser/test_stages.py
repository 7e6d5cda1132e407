from playwright.sync_api import expect

from dynamo_core.intake import open_definition, open_upload
from dynamo_core.paths import EXAMPLES

INTERCEPTOR = EXAMPLES / "interceptor"


def test_the_why_page_shows_where_the_misses_come_from(site):
    event_id = site.event(open_definition(INTERCEPTOR / "event.toml"), open_upload(INTERCEPTOR / "trials.csv"))
    page = site.open(f"/events/{event_id}/why")
    expect(page.locator("#misses")).to_contain_text("guidance (2 misses)")
    page.locator(".misses summary").click()
    expect(page.locator("#misses-table")).to_contain_text("25% to 75%")
