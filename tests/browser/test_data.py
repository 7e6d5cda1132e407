"""The analyst's pages: upload, trials and plans."""

import csv
import io

from playwright.sync_api import expect

from dynamo_core.intake import Upload
from dynamo_core.service.imports import import_uploads
from tests.browser.screens import choose, downloaded, radar_day, slow_answer


def test_a_file_is_mended_saved_withdrawn_and_restored(site):
    event_id = site.event()
    page, good = site.open(f"/events/{event_id}/upload"), radar_day(4)
    preview, save = page.locator("#upload-preview"), page.locator("#save")

    def stored():
        return len(site.ledger.snapshot(event_id).trials)

    blank = good.content.replace(b",15.3\n", b",\n")
    choose(page, Upload(good.name, blank.replace(b"R-056,4,Type 1", b"R-056,4,Tpye 1")))
    expect(preview).to_contain_text("1 problem to mend")
    expect(preview.locator("tbody td")).to_contain_text(["3", "munition", "Tpye 1", "Type 1"])
    expect(save).to_be_disabled()

    choose(page, Upload(good.name, blank))
    expect(preview).not_to_contain_text("to mend")
    expect(preview.locator(".question.open")).to_contain_text("'poo_error_m' is blank in row 2")
    expect(save).to_be_disabled()
    preview.get_by_text("Leave that row out").click()
    page.get_by_role("button", name="Save 17 new trials").click()
    expect(page.locator("#upload-receipt")).to_contain_text("upload 2: 17 new trials.")
    assert stored() == 71

    upload = page.locator("#uploads .item", has_text="2. day-4.csv")
    with slow_answer(page, "uploads-receipt"):
        upload.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#uploads-receipt")).to_contain_text("withdrawn: 17 trials taken out")
    assert stored() == 54
    upload.get_by_role("button", name="Restore").click()
    expect(page.locator("#uploads-receipt")).to_contain_text("restored: 17 trials brought back")
    assert stored() == 71

    choose(page, good)
    expect(preview.locator(".tile")).to_have_text(["New1", "Changed0", "Repeated, and skipped17"])


def test_trials_are_filtered_sorted_and_exported(site):
    page = site.open(f"/events/{site.event()}/trials")
    expect(page.locator("#trials-count")).to_have_text("As of day 3, 54 trials: 54 valid. Spent $522k.")
    everything = list(csv.DictReader(io.StringIO(downloaded(page, page.get_by_role("link", name="Export all")))))
    wanted = sorted((row for row in everything if row["munition"] == "Type 3"), key=lambda r: float(r["poo_error_m"]))
    assert (len(everything), len(wanted)) == (54, 18)

    page.get_by_label("munition Filter Input").fill("Type 3")
    expect(page.locator(".ag-cell[col-id=c2]")).to_have_text(["Type 3"] * 18)
    page.get_by_text("poo_error_m", exact=True).click()
    expect(page.locator("[row-index='0'] [col-id=c0]")).to_have_text(wanted[0]["trial"])
    shown = downloaded(page, page.get_by_role("button", name="Export these rows"))
    assert list(csv.DictReader(io.StringIO(shown))) == wanted


def test_missed_trials_are_carried_over_and_a_plan_is_added(site):
    event_id = site.event()
    short = b"".join(radar_day(4).content.splitlines(keepends=True)[:16])
    import_uploads(site.ledger, event_id, [Upload("short.csv", short)], {}, "test")
    page = site.open(f"/events/{event_id}/plan")

    def planned(name):
        return site.ledger.snapshot(event_id).event.plan_rows[name]["day"].value_counts()

    expect(page.locator("#plan-actions")).to_contain_text("15 of the 18 trials of day 4 are in")
    page.get_by_role("button", name="Close day 4").click()
    expect(page.locator("#plan-actions")).to_contain_text("Not run: 3 planned trials of day 4")
    page.get_by_role("button", name="Carry over to the next day").click()
    page.get_by_role("button", name="Save the change").click()
    expect(page.locator("#plan-actions")).not_to_contain_text("Not run")
    assert planned("baseline")[[4, 5, 6]].tolist() == [15, 21, 18]

    page.get_by_role("button", name="Remove this plan").click()
    expect(page.locator("#change-card")).to_be_visible()
    choose(page, Upload("cheap.csv", b"day,munition\n5,Type 1\n5,Type 1\n6,Type 2\n"))
    expect(page.locator("#change-card")).to_be_hidden()
    expect(page.locator("#plan-name")).to_have_value("cheap")
    page.locator("#plan-name").fill("baseline")
    page.get_by_role("button", name="Show the effect").click()
    expect(page.locator("#change-card")).to_be_visible()
    page.locator("#plan-name").fill("cheap")
    expect(page.locator("#change-card")).to_be_hidden()
    page.get_by_role("button", name="Show the effect").click()
    expect(page.locator("#change-effect")).to_contain_text("Continue is worth")
    page.get_by_role("button", name="Save the change").click()
    expect(page.locator("#change-receipt")).to_contain_text("needs a reason")
    assert list(site.ledger.snapshot(event_id).event.plans) == ["baseline"]
    page.get_by_label("Reason for the change").fill("Type 3 is scarce")
    page.get_by_role("button", name="Save the change").click()
    expect(page.locator("#change-receipt")).to_contain_text("Uploaded the plan 'cheap'")
    expect(page.locator("#plans-worth tr", has_text="cheap")).to_contain_text("$93k")
    assert planned("cheap").to_dict() == {5: 2, 6: 1}


def test_the_builds_form_saves_what_it_says_and_outlasts_an_upload(site):
    event_id = site.event()
    import_uploads(site.ledger, event_id, [radar_day(4)], {"build": "B", "earlier-builds": "pool"}, "test")
    page = site.open(f"/events/{event_id}/upload")
    expect(page.locator("#builds-current")).to_have_value("B")
    page.get_by_text("Drop them").click()
    page.get_by_role("button", name="Show the effect").click()
    expect(page.locator("#change-card")).to_be_visible()
    page.get_by_text("Discount them").click()
    expect(page.locator("#change-card")).to_be_hidden()

    page.locator("#builds-discount").fill("0.3")
    import_uploads(site.ledger, event_id, [radar_day(5)], {"build": "B"}, "test")
    expect(page.locator("#builds-tested")).to_contain_text("36 trials")
    page.get_by_role("button", name="Show the effect").click()
    page.get_by_label("Reason for the change").fill("A new seeker")
    page.get_by_role("button", name="Save the change").click()
    expect(page.locator("#change-receipt")).to_contain_text("discount earlier builds to 0.3")
