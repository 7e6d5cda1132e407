"""From a template to an event, and on to a revision that another overtakes."""

import re

from playwright.sync_api import expect

from dynamo_core.intake import Upload
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.revisions import revise
from dynamo_core.service.setup.files import draft_of


def step(page, title):
    page.locator(".step", has_text=title).click()
    expect(page.locator(".step[aria-current]")).to_contain_text(title)


def enter(page, label, text):
    page.get_by_label(label).first.fill(text)
    page.keyboard.press("Tab")


def test_an_event_is_set_up_in_forms_and_a_stale_revision_is_refused(site):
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

    import_uploads(site.ledger, "shots", [Upload("day.csv", b"result\nhit\nhit\nmiss\n")], {}, "analyst")
    page.get_by_role("link", name="Record").click()
    page.get_by_role("link", name="Definition").click()
    page.get_by_role("button", name="Revise").click()
    enter(page, "Share of hits", "80")
    step(page, "Review")
    expect(preview).to_contain_text("Effect on the verdict")
    theirs = draft_of(now := site.ledger.snapshot("shots"))
    theirs.put("costs", "per_trial", value=100_000)
    revise(site.ledger, "shots", theirs, "deputy", "Cheaper targets", now.revision)
    expect(preview).to_contain_text("deputy has revised the definition")
    expect(page.get_by_role("button", name="Save this version")).to_be_disabled()
    page.get_by_role("button", name="Start from the current one").click()
    expect(page.locator("#setup-form")).to_contain_text("a hit in 75% of trials → a hit in 80% of trials")
    enter(page, "Share of hits", "80")
    step(page, "Review")
    expect(preview).to_contain_text("Effect on the verdict")
    page.get_by_label("Reason").fill("The sponsor raised it")
    page.get_by_role("button", name="Save this version").click()
    page.wait_for_url(re.compile("/events/shots$"))
    event = site.ledger.snapshot("shots").event
    assert (event.name, event.requirements[0].probability, event.costs.per_trial) == (
        "Shots <b>simulated</b>",
        0.8,
        1e5,
    )
    page.go_back()
    expect(page.locator("#definition-versions")).to_be_visible()
    expect(page.locator("#definition-versions")).to_contain_text("The sponsor raised it")
