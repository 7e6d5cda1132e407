import re

from playwright.sync_api import expect

from dynamo_core.intake import Upload, open_definition, open_upload
from dynamo_core.service.imports import import_uploads
from tests.browser.screens import RADAR, choose, click_square, percentages, radar_day, tab


def expect_to_show(page, assessment):
    cases = [f"{case['oe']['mean']:.0%}" for case in assessment["cases"].values()]
    expect(percentages(page, "hinton")).to_contain_text(cases)
    oe = assessment["oe"]
    expect(page.locator("#gauge")).to_contain_text(
        f"{oe['mean']:.0%}80% sure it is {oe['low']:.0%} to {oe['high']:.0%}"
    )
    expect(page.locator("#utilities")).to_contain_text(f"${assessment['decisions']['accept'] / 1e6:.3g}M")


def test_a_days_upload_reaches_the_directors_open_page(site):
    analyst = site.open("/new")
    analyst.get_by_label("Drop an event file").set_input_files(RADAR / "event.toml")
    expect(analyst.locator("#setup-preview")).to_contain_text("The plan file 'plan.csv' is missing")
    choose(analyst, open_upload(RADAR / "plan.csv"))
    expect(analyst.locator("#setup-preview")).to_contain_text("216 trials over 12 days")
    expect(analyst.get_by_label("Short id")).to_have_value("counter-fire-radar")
    analyst.get_by_role("button", name="Create event").click()
    analyst.get_by_role("link", name="Upload the first day's trials").click()

    director = site.open("/events/counter-fire-radar")
    expect(director.locator("#verdict")).to_contain_text("No trials yet")
    expect(director.locator("#hinton").get_by_text("∅ no trials")).to_have_count(9)
    director.evaluate("window.neverReloaded = true")

    choose(analyst, open_upload(RADAR / "trials.csv"))
    expect(analyst.locator("#upload-effect")).to_contain_text(re.compile(r"OE, once saved[\d.]+% → 82\.0%"))
    assert site.ledger.snapshot("counter-fire-radar").trials.empty
    analyst.get_by_role("button", name="Save 54 new trials").click()
    expect(analyst.locator("#upload-receipt")).to_contain_text("Imported trials.csv as upload 1: 54 new trials.")

    expect(director.locator("#verdict")).to_contain_text("As of day 3, 54 trials")
    expect(director.locator("#verdict h1")).to_have_text("Continue testing")
    expect(director.locator("#verdict")).to_contain_text("The next day costs $174k.")
    expect(director.locator("#gauge")).to_contain_text("6 of 9 cases likely met")
    expect(director.locator("#hinton").get_by_text("▼ probably fails")).to_have_count(3)
    expect_to_show(director, site.assessment("counter-fire-radar"))
    assert director.evaluate("window.neverReloaded")


def test_the_demo_fits_a_screen_opens_a_case_and_plays_a_day(demo):
    page = demo.open("/events/radar")
    expect(page.locator("#oe-history")).to_contain_text("Start")
    for chart in ("verdict", "gauge", "hinton", "utilities", "oe-history", "utility-history"):
        expect(page.locator(f"#{chart}")).to_be_in_viewport(ratio=1)
    scrolling = """[...document.querySelectorAll("html, body, main, .page, .live")]
        .filter((box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth)"""
    assert page.evaluate(f"{scrolling}.map((box) => box.tagName + box.className)") == []

    click_square(page, 5)
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("h1")).to_have_text("Type 2 / C")
    expect(dialog).to_contain_text("poo_error_m at most 75 in 80% of trials. After 6 trials")
    expect(dialog.locator(".scatterlayer .point")).to_have_count(6)
    page.get_by_role("button", name="Play day 4").dispatch_event("click")  # as if from another browser
    expect(dialog).to_contain_text("After 8 trials")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(page.locator("#verdict")).to_contain_text("As of day 4, 72 trials")
    expect(page.locator("#verdict")).to_contain_text("Since day 3")
    expect(page.get_by_role("button", name="Play day 5")).to_be_visible()
    expect_to_show(page, demo.assessment("radar"))


def test_a_lost_connection_is_shown_and_the_page_catches_up(site):
    event_id = site.event()
    page = site.open(f"/events/{event_id}")
    expect(page.locator("#oe-history")).to_contain_text("Start")
    expect(page.locator("#offline")).to_be_hidden()

    site.server.stop()
    try:
        expect(page.locator("#offline")).to_be_visible()
        expect(page.locator("#offline")).to_contain_text("Not live. The connection to Dynamo is lost.")
        import_uploads(site.ledger, event_id, [radar_day(4)], {}, "test")
    finally:
        site.server.start()
    expect(page.locator("#offline")).to_be_hidden()
    expect(page.locator("#verdict")).to_contain_text("As of day 4, 72 trials")
    site.errors[:] = [error for error in site.errors if "net::ERR_" not in error and "Callback failed" not in error]


def test_a_single_lost_request_is_made_good(site):
    page = site.open(f"/events/{site.event()}/decision")
    expect(page.locator("main")).to_contain_text("Continue testing")

    def lose(output):
        def once(route):
            if output in wanted and output in route.request.post_data_json["output"]:
                wanted.remove(output)
                route.abort()
            else:
                route.fallback()

        wanted.add(output)
        page.route("**/_dash-update-component*", once)

    wanted = set()
    lose("frame.children")
    tab(page, "Definition")
    expect(page.locator("main")).to_contain_text("In plain words")
    lose("history.children")
    tab(page, "History")
    expect(page.locator("#history")).to_contain_text("Created the event")
    assert not wanted
    site.errors[:] = [error for error in site.errors if "net::ERR_" not in error and "Callback failed" not in error]


def test_markup_in_names_stays_text(site):
    tag, link = "<i>x</i>", "<a href=/y>y</a>"
    event_file, (plan,) = open_definition(RADAR / "event.toml")

    def marked(upload, name=None):
        text = upload.content.decode().replace("Type 1", link).replace("Counter-fire", tag)
        return Upload(name or upload.name, text.replace("\nreject =", f'\n"{tag}" =').encode())

    event_id = site.event((marked(event_file), [marked(plan)]), marked(open_upload(RADAR / "trials.csv"), f"{tag}.csv"))
    page = site.open(f"/events/{event_id}")
    made = page.locator("#frame i, #frame svg a, #frame a[href='/y'], #frame tspan[style*=italic]")
    expect(page.locator(".event-name")).to_contain_text(f"{tag} radar")
    expect(page.locator("#hinton")).to_contain_text(link)
    expect(page.locator("#utilities")).to_contain_text(tag)
    expect(page.locator("#utility-history")).to_contain_text(tag)
    page.locator(".hinton summary").click()
    expect(page.locator("#hinton-table")).to_contain_text(f"{link} / A")
    assert made.count() == 0
    for at, place, text in (("Upload", "#uploads", tag), ("Trials", "#trials-grid", link), ("What if", "main", link)):
        page.get_by_role("link", name=at, exact=True).click()
        expect(page.locator(place)).to_contain_text(text)
        assert made.count() == 0
