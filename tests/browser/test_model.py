from playwright.sync_api import expect

from dynamo_core.intake import Upload, open_definition, open_upload
from tests.browser.screens import RADAR

WILD = "trial,day,munition,mode,range_km,elevation_mil,wind_mps,poo_error_m\nWILD-1,3,Type 1,A,10,700,5,90000\n"


def test_a_wild_trial_is_reported_beside_the_verdict_and_named_on_the_model_page(site):
    uploads = open_upload(RADAR / "trials.csv"), Upload("wild.csv", WILD.encode())
    page = site.open(f"/events/{site.event(open_definition(RADAR / 'event.toml'), *uploads)}")
    expect(page.locator(".cautions")).to_contain_text("Try tails = 4")
    for part in ("main", "header"):
        assert page.locator(part).evaluate("e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth")

    page.locator(".cautions a").click()
    expect(page.locator(".outliers")).to_contain_text("WILD-1")
    expect(page.locator("#effects")).to_contain_text("range_km: 4 → 20")
    page.locator(".field", has_text="range_km").locator("input").fill("40")
    expect(page.locator("#model-prediction")).to_contain_text("Partly extrapolated: range_km was tested from")
    page.locator(".field", has_text="range_km").locator("input").fill("far")
    expect(page.locator("#model-prediction")).to_contain_text("Give a number")
