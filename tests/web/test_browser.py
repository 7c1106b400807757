"""The page in a real browser. It needs a `chromium` on the PATH or, with TEST_BROWSER=firefox-esr, that."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.ops.exchange.test_report import PAGE, add_foreign
from tests.runner.scripted import BUILD, ONE, posix_only, prepare
from tests.sandbox import BORROW, LIST, PRD, RATE, SIGN_IN, flat_backlog
from tests.web.scenery import BUG, FOLLOW_UP, busy, serving

BROWSER = os.environ.get("TEST_BROWSER", "chromium")
pytestmark = pytest.mark.skipif(not shutil.which(BROWSER), reason=f"{BROWSER} is not installed")
emulated = pytest.mark.skipif("firefox" in BROWSER, reason="Playwright cannot set this in Firefox")

VIEWS = ("Overview", "Board", "Tree", "Dependencies", "Deltas", "PRD")
CUT_OFF = """[...document.querySelectorAll(".view:not([hidden]) *, nav, header, form")]
  .filter((part) => part.offsetParent && (part.getBoundingClientRect().right > innerWidth
    || (getComputedStyle(part).overflowX !== "visible" && part.scrollWidth > Math.max(part.clientWidth, 1) + 1)))
  .filter((part) => !part.matches("h2")).map((part) => part.outerHTML.slice(0, 100))"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as driver:
        if "firefox" in BROWSER:
            yield driver.firefox.launch(channel="moz-firefox", executable_path=shutil.which(BROWSER))
        else:
            yield driver.chromium.launch(executable_path=shutil.which(BROWSER))


@pytest.fixture
def visit(browser):
    """Opens a project's report, or an address. Any dialog, error or request for something else fails the test."""
    pages, incidents = [], []

    def visit(where, place="", **options):
        is_live = isinstance(where, str)
        address = where if is_live else (where.root / where.json("report")["path"]).as_uri()
        page = browser.new_page(**options)
        pages.append(page)
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: incidents.append(error))
        page.on("console", lambda message: "Failed to load" in message.text or incidents.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or incidents.append(request.url))
        page.goto(address + place)
        return page

    yield visit
    for page in pages:
        page.close()
    assert incidents == []


@pytest.fixture
def project(empty):
    return busy(empty)


def show(page, view):
    page.locator("nav").get_by_text(view).click()
    expect(shown(page)).to_have_id(view.lower())


def back(page):
    page.evaluate("new Promise((done) => { addEventListener('popstate', () => done()); history.back(); })")


def shown(page):
    return page.locator(".view:visible")


def says(part, *texts):
    for text in texts:
        expect(part).to_contain_text(text)


def cards(page):
    return sorted(card.get_attribute("data-item") for card in page.locator(".card:visible").all())


def test_the_overview_says_what_status_says(visit, project):
    page, status = visit(project), project.json("status")
    says(page.locator("#attention"), "The mail server said 550.", "No map key yet", "not taken in", "upside down")
    says(page.locator("#underway"), "by ada", status["next"]["item"]["id"])
    says(page.locator("header"), "was made at 20")
    lists = {"Failed": "failed", "On hold": "on_hold", "For a person": "manual", "Open bugs": "open_bugs"}
    for name, key in (lists | {"In progress": "in_progress"}).items():
        page.get_by_role("link", name=f"{name}: 1").click()
        assert cards(page) == [entry["id"] for entry in status[key]]
        back(page)


def test_every_figure_leads_to_a_list_of_that_length(visit, project):
    page = visit(project)
    for figure in page.locator(".tiles dd > a, .tiles div:not(:first-child) small a").all():
        number, address = int(figure.inner_text()), figure.get_attribute("href")
        figure.click()
        assert page.locator(".badge:visible" if "prd" in address else ".card:visible").count() == number, address
        back(page)
    show(page, "Board")
    expect(page.locator("output")).to_have_text("8 of 8 subtasks (7 for the PRD, 1 for bugs), and 1 obsolete")


def test_an_item_s_page_has_all_that_is_known_of_it(visit, project):
    page = visit(project, f"#item-{BORROW}")
    says(shown(page), "LOGIC", "up to 14 days", "Dates are kept", "Implementing → Complete", "Its checks passed")
    says(shown(page), "Lend for a week", "loans.py", "Followed up by")
    shown(page).get_by_role("link", name=LIST).click()
    says(shown(page), "For a person only")
    page.goto(page.url.replace(LIST, RATE))
    says(shown(page).locator("h4:text('Waits for') + ul"), f"{SIGN_IN} Sign-in")
    shown(page).locator("a[href^='#prd']").click()
    says(page.locator(".pointed"), "rate each loan")


@pytest.mark.parametrize("typed", ["1.1.1.2", f"001/{BORROW}", "2/p1m1t1s2"])
def test_other_spellings_of_an_id_lead_to_its_page(visit, project, typed):
    expect(shown(visit(project, f"#item-{typed}"))).to_have_id(f"item-{BORROW}")


def test_every_session_opens_with_its_work_and_its_prd(visit, empty):
    add_foreign(empty, f"001_{'a' * 12}", 4, 4)
    empty.write(f"plan/001_{'a' * 12}/prd_snapshot.md", PRD + "\nA long tail. " * 80 + "\n\nThe end.\n")
    add_foreign(empty, f"002_{'b' * 12}", 2, 1)
    page = visit(empty)
    page.locator(".lineage").get_by_role("link", name="001").click()
    shown(page).get_by_text("Its PRD").click()
    says(shown(page), "4/4", "Neighbours lend", "The end.")
    shown(page).get_by_role("link", name="001/P1.M1.T1.S4").click()
    says(shown(page), "Step 4", "Do it.")
    page.keyboard.press("/")
    page.keyboard.type("step 4")
    says(page.locator("#elsewhere"), "001/P1.M1.T1.S4")


def test_a_delta_tells_then_from_now(visit, project):
    project.json("mark", BORROW, "planned", "--force")
    page = visit(project, "#deltas")
    says(shown(page), "Then: it stayed Complete. Now: Planned", "Not taken in", "This would be new work.")


def test_the_prd_has_contents_and_filters(visit, project):
    page = visit(project, "#prd?show=uncovered")
    expect(page.locator(".prose")).to_have_text(re.compile(r"Toolshed.*Fines.*Late members", re.S), use_inner_text=True)
    expect(page.locator("#contents li:visible")).to_have_count(1)
    page.locator("[data-show=changed]").click()
    expect(page.locator(".prose li:visible")).to_have_text([re.compile("14 days")])
    page.get_by_text("Show the whole PRD").click()
    page.locator("#contents").get_by_text("Reminders").click()
    expect(page.locator(".pointed")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("BORROW tool 7", [FOLLOW_UP, BORROW]),
        ("1.2.1.1", [SIGN_IN]),
        ("p1m1", [BUG, LIST, BORROW, RATE]),
        ("link works once", [SIGN_IN]),
        ("features afterwards", [RATE]),
    ],
)
def test_search_covers_scopes_parents_and_short_ids(visit, project, words, found):
    page = visit(project, "#board")
    page.get_by_label("Search").fill(words)
    assert cards(page) == sorted(found)


def test_the_address_holds_the_filters_and_back_returns_to_the_place(visit, empty):
    empty.start_with(flat_backlog(200))
    page = visit(empty, "#board")
    page.select_option("[name=status]", "Planned")
    page.get_by_label("Search").fill("step")
    show(page, "Tree")
    assert page.url.endswith("#tree?words=step&status=Planned")
    link = shown(page).get_by_role("link", name="P1.M1.T1.S150")
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(shown(page)).to_have_id("item-P1.M1.T1.S150")
    back(page)
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == top > 0
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("step")
    page.get_by_role("button", name="Clear").click()
    assert page.url.endswith("#tree")


@pytest.mark.parametrize(
    "place",
    ["item-P9.M9", "nowhere", "%E0%A4%A", "board?status=Gone", "item-009/P1", "item-", "prd?show=odd", "tree?odd"],
)
def test_a_bad_address_says_so(visit, shed, place):
    page = visit(shed, f"#{place}")
    says(page.get_by_role("alert"), re.split("[?=]", place)[-1])
    expect(shown(page)).to_have_count(1)


def test_the_keyboard_reaches_an_item(visit, project):
    page = visit(project)
    for key in ("/", *"afterwards", *["Tab"] * 6, "Enter"):
        page.keyboard.press(key)
    expect(page.locator(f"[id='item-{RATE}']")).to_be_focused()


def test_nothing_is_cut_off_on_a_phone_and_no_user_text_runs(visit, project):
    project.json("start")
    project.edit("works once", "works twice")
    page = visit(project, viewport={"width": 390, "height": 700})
    for place in (*map(str.lower, VIEWS), f"item-{LIST}", f"item-{BUG}", f"item-{BORROW}", "session-001"):
        page.goto(f"{(project.root / PAGE).as_uri()}#{place}")
        expect(shown(page)).to_have_id(place)
        assert page.evaluate(CUT_OFF) == [] and page.evaluate("document.documentElement.scrollWidth") <= 390, place
    says(page.locator("#prd"), "<script>alert(2)</script>")


@emulated
@pytest.mark.parametrize(("scheme", "colour"), [("light", "rgb(245, 246, 248)"), ("dark", "rgb(15, 19, 26)")])
def test_it_follows_the_colour_scheme(visit, shed, scheme, colour):
    expect(visit(shed, color_scheme=scheme).locator("body")).to_have_css("background-color", colour)


@emulated
def test_without_scripts_every_view_is_shown(visit, shed):
    page = visit(shed, java_script_enabled=False)
    expect(page.locator(".view:not(.page):visible")).to_have_count(len(VIEWS))
    expect(page.locator("#filters")).to_be_hidden()


def test_two_thousand_subtasks_can_be_searched(visit, empty):
    empty.start_with(flat_backlog(2000, **{f"S{number + 1}": [f"P1.M1.T1.S{number}"] for number in range(1, 2000)}))
    page = visit(empty, "#board")
    page.locator("[name=words]").fill("step 1999")
    expect(page.locator("output")).to_have_text("1 of 2000 subtasks")


def test_the_board_shows_a_change_and_keeps_the_reader_s_place(visit, empty):
    empty.start_with(flat_backlog(200))
    with serving(empty) as address:
        page = visit(address, "#tree?status=Planned")
        page.get_by_label("Search").fill("step")
        row = page.locator(".leaf[data-item='P1.M1.T1.S150']")
        row.scroll_into_view_if_needed()
        top = row.bounding_box()["y"]
        empty.json("mark", ONE, "done")
        expect(page.locator("output")).to_have_text("199 of 200 subtasks")
        assert abs(row.bounding_box()["y"] - top) < 2
        expect(page.get_by_label("Search")).to_be_focused()
        (empty.session() / "tasks.json").write_text("{")
        says(page.get_by_role("alert"), "planner restore")
    says(page.get_by_role("alert"), "The board has stopped")
    expect(row).to_be_visible()


@posix_only
def test_the_board_shows_a_run_s_agents(visit, empty):
    project = prepare(empty, 2)
    with serving(project) as address:
        page = visit(address)
        with project.spawn(
            "run", "--jobs", 2, "--command", f"until [ -e {project.root}/../go ]; do sleep .1; done; {BUILD}"
        ):
            try:
                says(page.locator("#underway"), "run-agent-1 working", "run-agent-2 working")
            finally:
                project.write("../go", "")
            says(page.locator("#underway"), "every subtask is Complete")
