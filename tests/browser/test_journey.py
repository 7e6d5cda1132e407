"""From nothing to a final report, as a team would go. Every text that a person types is hostile, and must stay text."""

import re

from playwright.sync_api import expect

from dynamo_core.intake import Upload
from tests.browser.screens import PASSWORD, choose, downloaded, enter, sign_in, step, tab

IMAGE, LINK, FORMULA, TEMPLATE = "<img src=x onerror=alert(1)>", "<a href=/y>y</a>", "=1+1", "%{y}"
NAME, MARKING, LEVEL = f"Simulated {IMAGE}", f"SIMULATED {LINK}", f"{FORMULA}{LINK}"
MADE = "img[src=x], a[href='/y'], svg a"


def day(number, *minutes):
    rows = [f"T{number}{at},{number},{(LEVEL, TEMPLATE)[at % 2]},{5 * at},{run}\n" for at, run in enumerate(minutes)]
    return Upload(f"{LINK[:3]}{number}.csv", "".join(["trial,day,load,temperature_c,endurance_min\n", *rows]).encode())


def shows(page, place, text):
    expect(page.locator(place)).to_contain_text(text)
    assert page.locator(MADE).count() == 0


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def make_accounts(page):
    tab(page, "Accounts")
    for label, text in (("Name", "admin"), ("Password", PASSWORD), ("Password again", PASSWORD)):
        enter(page, label, text)
    press(page, "Make the admin account")
    sign_in(page, "admin")
    for role in ("director", "analyst", "viewer"):
        page.locator("#account-name").fill(role)
        enter(page, "First password", PASSWORD)
        page.locator("#account-role").get_by_role("radio", name=role).check()
        press(page, "Add account")
        shows(page, "#account-list", f"{role} · last sign-in")
        expect(page.locator("#account-name")).to_have_value("")


def set_up(page):
    page.get_by_role("link", name="Set up an event").click()
    page.get_by_role("button", name="A measurement").click()
    enter(page, "Name", NAME)
    enter(page, "Marking", MARKING)
    enter(page, "Levels, with commas between", f"{LEVEL}, {TEMPLATE}")
    expect(page.locator("#frame > .marking")).to_have_text([MARKING] * 2)
    step(page, "Costs and plan")
    enter(page, "Test days", "3")
    enter(page, re.compile("^Trials a day"), "4")
    step(page, "Review")
    shows(page, "#setup-preview", "12 trials over 3 days")
    enter(page, "Short id", "endurance")
    press(page, "Create event")
    shows(page, "#verdict", "No trials yet")
    expect(page.locator(".marking")).to_have_text([MARKING] * 2)


def upload(page, sheet):
    choose(page, sheet)
    shows(page, "#upload-effect", "once saved")
    press(page, "Save 4 new trials")
    shows(page, "#uploads", sheet.name)


def score_and_correct(page):
    dialog = page.get_by_role("dialog")
    tab(page, "Trials")
    page.get_by_role("gridcell", name="T10").click()
    press(page, "Score…")
    dialog.get_by_role("radio", name="No-test").check()
    dialog.get_by_label("Reason").fill(FORMULA + IMAGE)
    press(page, "Save")
    shows(page, "#trials-count", "7 valid, 1 no-test")
    page.get_by_role("gridcell", name="T11").click()
    press(page, "Correct…")
    dialog.get_by_label("endurance_min").fill("52")
    dialog.get_by_label("Reason").fill(LINK)
    shows(page, "#scoring-title", "Correct T11")
    press(page, "Save")
    shows(page, "#trials-receipt", "endurance_min 25 to 52")

    marking, _, first, *_ = downloaded(page, page.get_by_role("link", name="Export all")).splitlines()
    assert (marking, first) == (f"# {MARKING}", f"T10,1,'{LEVEL},0,3,no-test,'{FORMULA}{IMAGE}")
    tab(page, "Plans")
    shows(page, "#plan-actions", "7 valid, 1 no-test. Only valid ones complete a plan")


def change(page, title, label, text):
    step(page, title)
    enter(page, label, text)
    step(page, "Review")
    shows(page, "#setup-preview", "Effect on the verdict")


def save_version(page, reason):
    enter(page, "Reason", reason)
    press(page, "Save this version")
    page.wait_for_url("**/events/endurance")


def revise_at_once(director, admin):
    tab(admin, "Events")
    admin.get_by_role("link", name=NAME).click()
    for page in (director, admin):
        tab(page, "Record", "Definition")
        press(page, "Revise")
    change(admin, "Requirements", "In this share", "85")
    change(director, "Costs and plan", "Each trial", "300")
    save_version(director, IMAGE)

    shows(admin, "#setup-preview", "director has revised the definition")
    expect(admin.get_by_role("button", name="Save this version")).to_be_disabled()
    press(admin, "Start from the current one")
    shows(admin, "#setup-form", "in 90% of trials → endurance_min at least 40 in 85% of trials")
    change(admin, "Requirements", "In this share", "85")
    save_version(admin, "The sponsor lowered it")
    admin.go_back()
    expect(admin.locator("#definition-versions")).to_be_visible()
    shows(admin, "#definition-versions", "The sponsor lowered it")
    admin.close()


def test_a_team_goes_from_nothing_to_a_final_report(team, tmp_path):
    admin = team.visit("/")
    shows(admin, "#events", "No events yet")
    make_accounts(admin)
    director = sign_in(team.visit("/"), "director")
    set_up(director)

    analyst = sign_in(team.visit("/events/endurance/upload"), "analyst")
    upload(analyst, day(1, 3, 25, 49, 55))
    shows(director, "#verdict", "As of day 1, 4 trials")
    upload(analyst, day(2, 51, 47, 56, 50))
    shows(director, "#verdict", "As of day 2, 8 trials")
    before_scoring = team.ledger.revision("endurance")
    briefed = director.locator("#verdict .reason").inner_text()
    score_and_correct(analyst)
    shows(director, "#verdict", "7 trials")
    tab(director, "Model")
    shows(director, "main", LEVEL)
    shows(director, "main", TEMPLATE)

    tab(analyst, "Record", "Definition")
    revise_at_once(director, admin)
    shows(analyst, "#definition-words", "85% of trials")
    shows(analyst, "#definition-words", "Each trial$300")

    tab(analyst, "History")
    shows(analyst, "#history", f"Reason: {IMAGE}")
    analyst.get_by_role("link", name=f"View revision {before_scoring}").click()
    shows(analyst, ".standing", "You are looking at the past")
    shows(analyst, "#verdict", briefed)
    assert analyst.locator("main").evaluate("(main) => main.scrollHeight <= main.clientHeight")
    expect(analyst.get_by_role("link", name="Upload", exact=True)).to_have_count(0)
    analyst.get_by_role("link", name="Back to the present").click()
    tab(analyst, "Live")

    tab(director, "Record")
    director.get_by_role("radio", name="Reject").check()
    shows(director, "#decision-compared", "advice")
    press(director, "Record and close the event")
    shows(director, "#decision-refusal", "reason")
    enter(director, "Reason", LINK + TEMPLATE)
    press(director, "Record and close the event")
    shows(director, "#decision-verdict", "Decided: reject")
    shows(analyst, "#verdict", f"Reason: {LINK}{TEMPLATE}")
    shows(analyst, ".standing", "This event is closed")
    analyst.get_by_role("link", name="Dynamo").click()
    shows(analyst, "#events", "Decided: reject")
    expect(analyst.locator("#frame > .marking")).to_have_text([MARKING] * 2)

    director.get_by_role("link", name="The final report").click()
    report = tmp_path / "report.html"
    report.write_text(downloaded(director, director.get_by_role("link", name="Download the report")), encoding="utf-8")
    with director.context.new_page() as paper:
        paper.goto(report.as_uri())
        for text in (NAME, MARKING, "Decided: reject", "Recorded by director", LINK + TEMPLATE, FORMULA + IMAGE):
            shows(paper, "body", text)
    with director.expect_download() as archive:
        director.get_by_role("link", name="Download the archive").click()

    analyst.goto(analyst.url + "events/endurance/upload")
    shows(analyst, "main", "The event is closed")
    tab(director, "Record")
    enter(director, "Reason", "One more day was funded")
    press(director, "Reopen")
    shows(director, "main", "Record the decision")
    shows(analyst, "main", "Drop a day's trials here")
    analyst.get_by_role("link", name="Dynamo").click()
    shows(analyst, "#events", "7 trials")
    expect(analyst.locator("#events")).not_to_contain_text("Decided")

    director.get_by_role("link", name="Dynamo").click()
    director.locator("summary", has_text="Restore an archive").click()
    choose(director, Upload("endurance.zip", archive.value.path().read_bytes()))
    enter(director, "Id", "restored")
    press(director, "Restore")
    shows(director, "#events", "Decided: reject")
    director.get_by_role("link", name="Open it").click()
    shows(director, "#verdict", "Decided: reject")
    assert team.ledger.snapshot("restored").all_trials.equals(team.ledger.snapshot("endurance").all_trials)
