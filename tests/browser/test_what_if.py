import re

from playwright.sync_api import expect


def test_a_cost_flips_the_advice_in_a_sandbox_that_its_address_reproduces(site):
    event_id = site.event()
    stated, revision = site.assessment(event_id), site.ledger.revision(event_id)
    page = site.open(f"/events/{event_id}/what-if")
    headline = page.locator(".verdict h1")
    expect(headline).to_have_text("Continue testing")

    box = page.locator('input[type=text][data-key="costs.per_day"]')
    box.fill("2M")
    page.evaluate("navigator.clipboard.writeText = async (text) => { window.copied = text }; 0")
    page.get_by_role("button", name="Copy link").click()
    assert page.evaluate("copied").endswith("?costs.per_day=2000000")
    expect(headline).to_have_text("Stop testing: accept")
    expect(page).to_have_url(re.compile(r"/what-if\?costs\.per_day=2000000$"))

    page.reload()
    expect(headline).to_have_text("Stop testing: accept")
    assert (site.assessment(event_id), site.ledger.revision(event_id)) == (stated, revision)

    page.locator('input[type=range][data-key="costs.per_day"]').press("Home")
    expect(headline).to_have_text("Continue testing")
    expect(page.locator(".verdict")).to_contain_text("The next day costs $84k.")


def test_marks_the_map_and_a_lever_that_needs_new_futures(site):
    page = site.open(f"/events/{site.event()}/what-if")
    marks = page.locator(".lever", has_text="Each day").locator(".marks > span")
    expect(marks).to_have_attribute("title", re.compile(r"Below \$[23]\d0k: continue\. Above: accept\."))
    expect(page.locator("#verdict-map")).to_contain_text("You are here")

    page.get_by_text("Required probabilities").click()
    box = page.locator('input[type=text][data-key="requirements.9.probability"]')
    box.fill("50%")
    box.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("7 of 9 cases likely met")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".verdict")).to_contain_text("6 of 9 cases likely met")


def test_work_that_takes_a_while_is_shown_over_a_slow_link(site):
    page = site.open(f"/events/{site.event()}/what-if?costs.per_day=70000")
    expect(page.locator("#levers .lever").first).to_be_visible()
    slow = {"offline": False, "latency": 500, "downloadThroughput": -1, "uploadThroughput": -1}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    expect(page.locator("#verdict-map")).to_contain_text("You are here")
