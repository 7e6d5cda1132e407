import csv

from playwright.sync_api import expect

from dynamo_core.figures.formats import money, percent
from dynamo_core.intake import Upload, open_definition, open_upload
from dynamo_core.paths import EXAMPLES
from tests.browser.screens import downloaded


def test_why_shows_the_assessment_s_own_figures_and_the_stopping_rule(site):
    event_id = site.event()
    page, assessment = site.open(f"/events/{event_id}/why"), site.assessment(event_id)
    worth = money(assessment["plans"]["baseline"]["next_day_worth"], "USD")
    expect(page.locator(".tile", has_text="Most worth paying")).to_contain_text(worth)
    expect(page.locator(".tile", has_text="deciding today is wrong")).to_contain_text(
        percent(assessment["chance_wrong"])
    )
    expect(page.locator("#stopping .legendtext")).to_contain_text(["Continue", "Stop: accept", "Stop: reject"])


def test_a_design_gives_a_run_list_and_can_be_adopted(site):
    event_id = site.event()
    page = site.open(f"/events/{event_id}/design")
    page.locator("#design-days").fill("2")
    page.locator("#design-trials").fill("5")
    page.get_by_role("button", name="Design the test").click()
    expect(page.locator("#design-worth")).to_contain_text("baseline")
    runs = list(csv.DictReader(downloaded(page, page.locator("#design-next")).splitlines()))
    assert {(run["day"], run["wind_mps"], run["poo_error_m"]) for run in runs} == {("4", "", "")}

    page.get_by_label("Reason for adopting").fill("It is worth more")
    page.get_by_role("button", name="Adopt this plan").dblclick(delay=60)
    expect(page.locator("#design-receipt")).to_contain_text("Adopted")
    plans = site.ledger.snapshot(event_id).event.plan_rows
    assert list(plans) == ["designed from day 4"]
    assert plans["designed from day 4"].query("day < 4").shape[0] == 54
    assert plans["designed from day 4"].query("day == 4")["munition"].tolist() == [run["munition"] for run in runs]


def test_a_rehearsal_sets_the_advice_beside_the_other_rules(site):
    battery = EXAMPLES / "battery"
    event_file, (plan,) = open_definition(battery / "event.toml")
    short = Upload(plan.name, b"\n".join(plan.content.splitlines()[:25]))
    page = site.open(f"/events/{site.event((event_file, [short]), open_upload(battery / 'trials.csv'))}/rehearse")
    whole = page.locator("#rehearse-rules tr", has_text="Run the whole plan")
    expect(whole).to_contain_text("$60k")
    page.get_by_text("From today").click()
    expect(whole).to_contain_text("$30k")
