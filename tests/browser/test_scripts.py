from playwright.sync_api import expect


def test_the_live_view_loads_no_other_pages_scripts_and_they_come_when_needed(site):
    page = site.open(f"/events/{site.event()}")
    expect(page.locator("#verdict .reason")).to_be_visible()
    others = ("dash_ag_grid", "dash_table", "levers.js", "setup.js", "scoring.js", "files.js")
    assert [address for address in site.requests if any(name in address for name in others)] == []
    assert sum("plotly" in address for address in site.requests) == 1
    page.get_by_role("link", name="Trials", exact=True).click()
    expect(page.get_by_role("gridcell", name="R-001")).to_be_visible()
