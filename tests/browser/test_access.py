"""Everyone can use it: by keyboard alone, with a screen reader, and in any role."""

from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dynamo_core.intake import Upload
from dynamo_core.roles import Role
from dynamo_core.service.accounts import Accounts
from dynamo_core.service.decisions import decide
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.workspace import Workspace
from pages import GENERAL, SECTIONS, chart, decision, definition, events, plan, trials, upload
from tests.browser.screens import PASSWORD, sign_in, tab_and_type

EVENT = b"""
name = "Simulated endurance"
marking = "SIMULATED"
requirements = [{ name = "Endurance", at_least = 40, probability = 0.8 }]
factors.load = { levels = ["light", "heavy"] }
decisions.accept = { if_meets = 100_000, if_fails = -100_000 }
decisions.reject = { if_meets = 0, if_fails = 0 }
costs.per_trial = 100
plans.baseline = { file = "plan.csv" }
[outcomes.minutes]
model = "normal"
prior = { mean = { intercept = 50 }, sd = { intercept = 6, default = 2.5 }, sigma = 5, sigma_weight = 4 }
"""
SHOTS = b"""
name = "Simulated shots"
requirements = [{ name = "Hit", probability = 0.75 }]
outcomes.result = { model = "bernoulli", prior = { a = 3, b = 1 } }
decisions.accept = { if_meets = 1000, if_fails = -1000 }
decisions.reject = { if_meets = 0, if_fails = 0 }
costs.per_trial = 20
limits.max_trials = 6
"""
PLAN = Upload("plan.csv", b"day,load\n1,light\n1,heavy\n1,heavy\n2,light\n2,heavy\n")
DAY = Upload("day.csv", b"trial,day,load,minutes\nT1,1,light,48\nT2,1,heavy,44\n")
EVENT_PAGES = [page for pages in SECTIONS.values() for page in pages]
ACTED_ON = (events, upload, trials, plan, definition, decision)
ARCHIVE = "Download the archive"
LOOKING = {
    *("Reset", "Copy link", "Print", "History…", "Design the test", "Export these rows", "Export all", "Download"),
    *("Download the report", "Print, or save as PDF"),
}
MOST_TABS = 80
SETTLED = """async () => {
    const start = Date.now();
    for (let quiet = 0; quiet < 4; await new Promise(requestAnimationFrame)) {
        quiet = document.querySelector("._dash-loading-callback, main .progress") ? 0 : quiet + 1;
        if (Date.now() - start > 60_000) throw new Error("The page did not settle");
    }
}"""


@pytest.fixture
def event(team):
    team.ledger.create("endurance", Upload("event.toml", EVENT), [PLAN], "test")
    for role in (Role.ADMIN, Role.DIRECTOR, Role.ANALYST, Role.VIEWER):
        Accounts(team.ledger).add(str(role), role, PASSWORD)
    team.ledger.create("shots", Upload("event.toml", SHOTS), [], "test")
    return "/events/endurance"


def reach(page, control):
    """Tab to it. Its focus must show, on itself or on the label or cell that stands for it."""
    expect(control).to_be_enabled()
    for _ in range(MOST_TABS):
        if control.evaluate("(control) => control === document.activeElement"):
            expect(control).not_to_have_css("outline-style", "none")
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {control}")


def use(page, role, name, key="Enter"):
    reach(page, control := page.get_by_role(role, name=name).first)
    page.keyboard.press(key)
    return control


def expect_focus_held(page):
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(":focus")).to_have_count(1)
    for _ in range(8):
        page.keyboard.press("Tab")
        assert dialog.evaluate(
            "(box) => box.contains(document.activeElement) || document.activeElement === document.body"
        )
    assert findings(page) == []


def findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((results) => results.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]]


def test_the_keyboard_alone_leads_from_signing_in_to_the_decision(team, event):
    page = sign_in(team.visit("/"), "director")
    use(page, "link", "Skip to the page")
    page.keyboard.press("Tab")
    expect(page.locator("main :focus")).to_have_count(1)
    use(page, "link", "Simulated endurance")

    use(page, "link", "Upload")
    reach(page, page.locator("input[type=file]"))
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files({"name": DAY.name, "mimeType": "text/plain", "buffer": DAY.content})
    use(page, "button", "Save 2 new trials")
    use(page, "link", "See the verdict")

    expect(page.locator("#hinton")).to_contain_text("Needs minutes")
    reach(page, page.locator(".hinton summary"))
    page.keyboard.press("Enter")
    case = use(page, "button", "Endurance")
    expect(page.get_by_role("dialog")).to_contain_text("After 2 trials")
    expect_focus_held(page)
    page.keyboard.press("Escape")
    expect(case).to_be_focused()

    use(page, "link", "Model")
    level = use(page, "combobox", "load")
    expect(page.get_by_role("option", name="heavy")).to_be_visible()
    page.keyboard.type("heavy")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(level).to_contain_text("heavy")

    use(page, "link", "What if")
    use(page, "slider", "Each trial", "End")
    expect(page.locator("#what-if-verdict h1")).to_have_text("Stop testing: accept")

    use(page, "link", "Trials")
    expect(page.get_by_role("gridcell", name="T1")).to_be_visible()
    use(page, "link", "Export all", "Tab")
    for key in ("ArrowDown", "ArrowDown", "Space"):
        page.keyboard.press(key, delay=50)
    score = use(page, "button", "Score…")
    expect(page.get_by_role("radio", name="Valid")).to_be_focused()
    expect_focus_held(page)
    page.keyboard.press("Escape")
    expect(score).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="Valid")).to_be_focused()
    page.keyboard.press("ArrowUp")
    tab_and_type(page, "Rig failed\n")
    expect(page.locator("#trials-count")).to_contain_text("1 valid, 1 no-test")

    use(page, "link", "Record")
    use(page, "radio", "Accept", "Space")
    tab_and_type(page, "The range has closed")
    use(page, "button", "Record and close")
    expect(page.locator("#decision-verdict")).to_contain_text("Decided: accept")
    assert team.ledger.snapshot("endurance").decision.choice == "accept"


def walk(page, event, role, pages=(*GENERAL, *EVENT_PAGES)):
    """Open each page that the role may. An error in the console, such as a refused callback, fails the test."""
    for each in pages:
        if role >= each.ROLE:
            parent = "" if each in GENERAL else "/events/shots" if each is chart else event
            page.evaluate("(pathname) => dash_clientside.set_props('url', { pathname })", f"{parent}/{each.PATH}")
            page.wait_for_selector(f'header[data-title^="{each.TITLE} ·"]')
            page.evaluate(SETTLED)
            yield each.TITLE


def offered(page):
    return set(page.locator("main :is(.button, .drop-zone strong):visible").all_inner_texts())


def become(page, role):
    page.locator(".account summary").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in*")
    assert findings(page) == []
    sign_in(page, str(role))


def test_no_page_has_a_serious_fault_of_access_or_offers_what_it_would_refuse(team, event):
    import_uploads(team.ledger, "endurance", [DAY], {}, "test")
    page = sign_in(team.visit("/"), "admin")
    for title in walk(page, event, Role.ADMIN):
        assert findings(page) == [], title
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [rule for rule, *_ in findings(page)] == ["button-name"]

    become(page, Role.ANALYST)
    theirs = {text for _ in walk(page, event, Role.ANALYST, ACTED_ON) for text in offered(page)}
    assert theirs - LOOKING == {"Score…", "Correct…", "Close day 1", "Withdraw", "Drop a day's trials here"}

    page.emulate_media(color_scheme="dark")
    become(page, Role.VIEWER)
    for title in walk(page, event, Role.VIEWER):
        assert (findings(page), offered(page) - LOOKING) == ([], set()), title
    become(page, Role.ADMIN)
    for title in walk(page, event, Role.ADMIN, [each for each in (*GENERAL, *EVENT_PAGES) if each.ROLE > Role.VIEWER]):
        assert findings(page) == [], title
        if title == "Accounts":
            change = use(page, "button", "Change viewer")
            expect_focus_held(page)
            page.keyboard.press("Escape")
            expect(change).to_be_focused()

    with closing((workspace := Workspace(str(team.server.db))).ledger):
        decide(workspace, team.ledger.snapshot("endurance"), "reject", "The range has closed", "director")
    for address, more in ((event, {"Reopen"}), (f"{event}@2", set())):
        for title in walk(page, address, Role.VIEWER, [each for each in ACTED_ON if each not in GENERAL]):
            assert offered(page) - LOOKING <= {"Copy as a new event", ARCHIVE, *more}, title
        assert findings(page) == []

    report = team.server.folder / "report.html"
    report.write_text(page.request.get(f"{team.server.url}/download/endurance/report").text(), encoding="utf-8")
    page.goto(report.as_uri())
    team.requests.remove(report.as_uri())
    expect(page.get_by_text("Decided: reject")).to_be_visible()
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert findings(page) == []
