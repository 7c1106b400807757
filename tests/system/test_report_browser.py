"""The report in a real browser. It needs a `chromium` on the PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.ops.exchange.test_report import HOSTILE, PAGE
from tests.sandbox import BORROW, LIST, RATE, SIGN_IN, flat_backlog

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")

VIEWS = ("Overview", "Board", "Tree", "Dependencies", "Deltas", "PRD")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a project's report. Any dialog, error or request for something else fails the test."""
    pages, incidents = [], []

    def visit(project, **options):
        project.json("report")
        address = (project.root / PAGE).as_uri()
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: incidents.append(error))
        page.on("console", lambda message: incidents.append(message.text))
        page.on("request", lambda request: request.url == address or incidents.append(request.url))
        page.goto(address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert incidents == []


@pytest.fixture
def project(shed):
    shed.json("mark", LIST, BORROW, "done")
    shed.json("edit", RATE, "--depends-on", SIGN_IN)
    shed.json("edit", LIST, "--title", f"<img src=x onerror=alert(8)>{'wide' * 40}")
    shed.revise("gets a message.\n", f"gets a message.\n{HOSTILE}")
    return shed


def show(page, view):
    page.locator("nav").get_by_text(view).click()
    expect(page.locator(".view:visible")).to_have_id(view.lower())


def test_filters_narrow_the_board_and_the_tree(visit, project):
    page = visit(project)
    show(page, "Board")
    page.select_option("[name=status]", "Complete")
    expect(page.locator(".card:visible")).to_have_count(2)
    page.get_by_label("Search").fill("BORROW tool")
    expect(page.locator("output")).to_have_text("1 of 6 subtasks")
    show(page, "Tree")
    expect(page.locator(".leaf:visible")).to_have_attribute("data-item", BORROW)
    expect(page.locator(".branch:visible")).to_have_count(3)
    page.get_by_role("button", name="Clear").click()
    page.select_option("[name=phase]", "P2")
    expect(page.locator(".leaf:visible")).to_have_count(1)
    page.select_option("[name=phase]", "")
    page.get_by_label("Blocked only").check()
    expect(page.locator(".leaf:visible")).to_have_attribute("data-item", RATE)
    show(page, "Dependencies")
    page.locator("#dependencies").get_by_role("link", name=SIGN_IN).first.click()
    expect(page.locator(f"[id='item-{SIGN_IN}'] pre")).to_be_visible()


def test_the_keyboard_reaches_an_item_and_comes_back(visit, project):
    page = visit(project)
    for key in ("Tab", "Tab", "Enter", "/", *"rate"):
        page.keyboard.press(key)
    expect(page.locator(".card:visible")).to_have_count(1)
    for key in (*["Tab"] * 5, "Enter"):
        page.keyboard.press(key)
    expect(page.locator(f"[id='item-{RATE}'] > summary")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(f"[id='item-{RATE}'] pre")).to_be_hidden()
    page.go_back()
    expect(page.locator("#board")).to_be_visible()


def test_every_view_fits_a_phone_and_runs_no_user_text(visit, project):
    page = visit(project, viewport={"width": 375, "height": 700})
    for view in VIEWS:
        show(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, view
    expect(page.locator("#prd")).to_contain_text("<script>alert(2)</script>")


@pytest.mark.parametrize(("scheme", "colour"), [("light", "rgb(245, 246, 248)"), ("dark", "rgb(15, 19, 26)")])
def test_it_follows_the_colour_scheme(visit, project, scheme, colour):
    expect(visit(project, color_scheme=scheme).locator("body")).to_have_css("background-color", colour)


def test_without_scripts_every_view_is_shown(visit, project):
    page = visit(project, java_script_enabled=False)
    expect(page.locator(".view:visible")).to_have_count(len(VIEWS))
    expect(page.locator("#filters")).to_be_hidden()


def test_two_thousand_subtasks_can_be_searched(visit, empty):
    empty.start_with(flat_backlog(2000, **{f"S{number + 1}": [f"P1.M1.T1.S{number}"] for number in range(1, 2000)}))
    page = visit(empty)
    show(page, "Board")
    page.locator("[name=words]").fill("step 1999")
    expect(page.locator("output")).to_have_text("1 of 2000 subtasks")
