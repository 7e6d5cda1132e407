"""From a template to an event. Revising one is part of the journey."""

import re

from playwright.sync_api import expect

from tests.browser.screens import enter, step


def test_a_prior_is_stated_in_forms_and_the_draft_outlasts_a_reload(site):
    page = site.open("/new")
    preview = page.locator("#setup-preview")
    page.get_by_role("button", name="Plain hit or miss").click()
    enter(page, "Name", "Shots <b>simulated</b>")
    step(page, "Prior")
    enter(page, "Best guess", "95%")
    page.keyboard.type("90%\n")
    expect(preview).to_contain_text("this prior is over 95% sure")
    enter(page, "One chance in ten", "60%")
    step(page, "Review")
    page.reload()
    expect(preview).to_contain_text("Before any trial")
    page.get_by_label("Short id").fill("shots")
    page.get_by_role("button", name="Create event").click()
    page.wait_for_url(re.compile("/events/shots$"))
    assert site.ledger.snapshot("shots").event.name == "Shots <b>simulated</b>"
