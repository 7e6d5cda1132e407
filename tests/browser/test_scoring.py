"""Scoring and correcting on the trials page."""

from playwright.sync_api import expect

from dynamo_core.intake import Upload
from dynamo_core.service.imports import import_uploads
from tests.simple_events import DISTANCE

EVENT = f"""
name = "Scored"
requirements = [{{ name = "All", at_most = 9, probability = 0.8 }}]
decisions.accept = {{ if_meets = 1000, if_fails = -1000 }}
decisions.reject = {{ if_meets = 0, if_fails = 0 }}
costs.per_trial = 10
[outcomes.miss_m]
{DISTANCE}
"""


def test_trials_are_scored_and_corrected_while_others_upload(site):
    sheet = Upload("a.csv", b"trial,miss_m\nT1,41\nT2,5\nT3,6\n")
    event_id = site.event((Upload("event.toml", EVENT.encode()), []), sheet)
    page = site.open(f"/events/{event_id}/trials")
    dialog, count = page.get_by_role("dialog"), page.locator("#trials-count")

    page.get_by_role("gridcell", name="T2").click()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    page.get_by_role("button", name="Score…").click()
    expect(dialog.get_by_role("heading")).to_have_text("Score T2 and T3")
    dialog.get_by_text("No-test:").click()
    dialog.get_by_label("Reason").fill("drone lost")
    import_uploads(site.ledger, event_id, [Upload("b.csv", b"trial,miss_m\nT4,7\n")], {}, "test")
    expect(count).to_contain_text("4 trials")
    expect(page.locator(".ag-row-selected [col-id=c0]")).to_have_text(["T2", "T3"])
    page.keyboard.press("Enter")
    expect(count).to_have_text("4 trials: 2 valid, 2 no-test. Spent $40, $20 of it on trials that do not count.")
    expect(page.locator(".ag-row.excluded [col-id=reason]")).to_have_text(["drone lost"] * 2)
    expect(dialog).to_be_hidden()
    expect(page.get_by_text("Click trials to select them")).to_be_visible()

    page.get_by_role("gridcell", name="T1").click()
    page.get_by_role("button", name="Correct…").click()
    dialog.get_by_label("miss_m").fill("14 m")
    dialog.get_by_label("Reason").fill("transposed")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("'14 m' is not a number")
    dialog.get_by_label("miss_m").fill("14")
    page.keyboard.press("Enter")
    expect(page.locator("#trials-receipt")).to_have_text("Corrected T1: miss_m 41 to 14.")
    assert site.ledger.snapshot(event_id).trials.miss_m.tolist() == [14, 7]
