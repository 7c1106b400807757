"""The report in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.ops.exchange.test_report import PAGE, add_foreign
from tests.sandbox import BORROW, LIST, PRD, RATE, REMINDERS, SIGN_IN, flat_backlog
from tests.system.depth import exhaustive_only
from tests.web.browsing import CUT_OFF, VIEWS, back, cards, emulated, needs_a_browser, says, show, shown
from tests.web.scenery import BUG, FOLLOW_UP, LONG_OUTPUT, busy

pytestmark = needs_a_browser
UNPRINTED = """[...document.querySelectorAll(".view:not(.page) :is(.name, pre, td, h2), .page:not([hidden]) pre")]
  .filter((part) => !part.checkVisibility({ contentVisibilityAuto: true })
    || (getComputedStyle(part).overflowY !== "visible" && part.scrollHeight > part.clientHeight + 1))
  .map((part) => part.outerHTML.slice(0, 100))"""


@pytest.fixture
def project(scene):
    return scene(busy)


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


@exhaustive_only
def test_every_figure_leads_to_a_list_of_that_length(visit, project):
    page = visit(project)
    for figure in page.locator(".tiles dd > a, .tiles div:not(:first-child) small a").all():
        number, address = int(figure.inner_text()), figure.get_attribute("href")
        figure.click()
        assert shown(page).locator(":is(.badge, .card, [data-requirement]):visible").count() == number, address
        back(page)
    show(page, "Board")
    expect(page.locator("output")).to_have_text("8 of 8 subtasks (7 for the PRD, 1 for bugs), and 1 obsolete")


def test_an_item_s_page_has_all_that_is_known_of_it(visit, project):
    page = visit(project, f"#item-{BORROW}")
    says(shown(page), "LOGIC", "up to 7 days", "Dates are kept", "Implementing → Complete", "Its checks passed")
    says(shown(page), "Lend for a week", "loans.py", "Followed up by")
    shown(page).get_by_role("link", name=LIST).click()
    says(shown(page), "For a person only")
    page.goto(page.url.replace(LIST, RATE))
    says(shown(page).locator("h4:text('Waits for') + ul"), f"{SIGN_IN} Sign-in")
    shown(page).locator("a[href^='#prd']").click()
    says(page.locator(".pointed"), "rate each loan")


@exhaustive_only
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


def test_a_delta_tells_then_from_now(visit, empty):
    project = busy(empty)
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


def test_search_covers_scopes_parents_and_short_ids(visit, project):
    searches = {
        "BORROW tool 7": [FOLLOW_UP, BORROW],
        "1.2.1.1": [SIGN_IN],
        "p1m1": [BUG, LIST, BORROW, RATE],
        "link works once": [SIGN_IN],
        "features afterwards": [RATE],
    }
    page = visit(project, "#board")
    for words, found in searches.items():
        page.get_by_label("Search").fill(words)
        assert cards(page) == sorted(found), words


@exhaustive_only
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


@exhaustive_only
def test_a_bad_address_says_so(visit, shed):
    places = [
        "item-P9.M9",
        "nowhere",
        "%E0%A4%A",
        "board?status=Gone",
        "item-009/P1",
        "item-",
        "prd?show=odd",
        "tree?odd",
    ]
    page = visit(shed)
    address = page.url
    for place in places:
        page.goto(f"{address}#{place}")
        page.reload()
        says(page.get_by_role("alert"), re.split("[?=]", place)[-1])
        expect(shown(page)).to_have_count(1)


def test_the_keyboard_reaches_an_item(visit, project):
    page = visit(project)
    for key in ("/", *"afterwards", *["Tab"] * 6, "Enter"):
        page.keyboard.press(key)
    expect(page.locator(f"[id='item-{RATE}']")).to_be_focused()


def test_nothing_is_cut_off_on_a_phone_and_no_user_text_runs(visit, empty):
    project = busy(empty)
    project.json("start")
    project.edit("works once", "works twice")
    page = visit(project, viewport={"width": 390, "height": 700})
    for place in (*map(str.lower, VIEWS), f"item-{LIST}", f"item-{BUG}", f"item-{BORROW}", "session-001"):
        page.goto(f"{(project.root / PAGE).as_uri()}#{place}")
        expect(shown(page)).to_have_id(place)
        assert page.evaluate(CUT_OFF) == [] and page.evaluate("document.documentElement.scrollWidth") <= 390, place
    says(page.locator("#prd"), "<script>alert(2)</script>")


@exhaustive_only
@emulated
@pytest.mark.parametrize(("scheme", "colour"), [("light", "rgb(245, 246, 248)"), ("dark", "rgb(15, 19, 26)")])
def test_it_follows_the_colour_scheme(visit, shed, scheme, colour):
    expect(visit(shed, color_scheme=scheme).locator("body")).to_have_css("background-color", colour)


@emulated
def test_without_scripts_every_view_is_shown(visit, shed):
    page = visit(shed, java_script_enabled=False)
    expect(page.locator(".view:not(.page):visible")).to_have_count(len(VIEWS))
    expect(page.locator("#filters")).to_be_hidden()


@exhaustive_only
def test_two_thousand_subtasks_can_be_searched(visit, empty):
    empty.start_with(flat_backlog(2000, **{f"S{number + 1}": [f"P1.M1.T1.S{number}"] for number in range(1, 2000)}))
    page = visit(empty, "#board")
    page.locator("[name=words]").fill("step 1999")
    expect(page.locator("output")).to_have_text("1 of 2000 subtasks")


def found_by(page, words):
    page.get_by_label("Search").fill(words)
    return cards(page)


def test_search_finds_an_id_with_its_session_a_commit_and_words_of_the_prd(visit, project):
    page, (commit,) = visit(project, "#board"), project.json("show", BORROW)["proof"]["commits"]
    assert found_by(page, "001/P1.M1") == found_by(page, "2/1.1") == [LIST, BORROW, RATE]
    assert found_by(page, "002/bugfix/001/P1") == [BUG]
    assert found_by(page, commit) == found_by(page, commit[:7]) == [BORROW]
    assert found_by(page, "neighbours lend") == []
    page.locator("#elsewhere").get_by_role("link").click()
    says(page.locator(".pointed"), "Neighbours lend each other tools.")


def test_search_finds_work_by_its_text_in_the_prd_however_long(visit, empty):
    backlog = flat_backlog(2)
    backlog["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"][1]["prd_selectors"] = ["h2.3"]
    empty.start_with(backlog, PRD + "\n" + "Long words. " * 100 + "A postscript.\n")
    assert found_by(visit(empty, "#board"), "postscript") == [BORROW]


def test_filters_hold_for_what_is_found_in_other_sessions(visit, empty):
    add_foreign(empty, f"001_{'a' * 12}", 3, 2)
    add_foreign(empty, f"002_{'b' * 12}", 1, 0)
    page = visit(empty, "#board?words=step")
    results = page.locator("#elsewhere:visible .id")
    expect(results).to_have_count(3)
    page.select_option("[name=status]", "Planned")
    expect(results).to_have_text([f"001/{RATE}"])
    page.select_option("[name=only]", "bugs")
    expect(results).to_have_count(0)


def test_long_output_shows_its_end_and_says_that_it_is_cut(visit, shed):
    shed.json("mark", RATE, "failed", "--error", LONG_OUTPUT)
    page = visit(shed)
    for place in ("overview", f"item-{RATE}"):
        page.goto(f"{page.url.partition('#')[0]}#{place}")
        output = shown(page).locator(".output").first
        says(output, "The tests failed", "lines cut here", "KeyError: 'rating'")
        assert output.inner_text().endswith("KeyError: 'rating'") and output.bounding_box()["height"] < 500


def test_the_overview_lists_finished_work_whose_checks_fail(visit, shed):
    shed.write("planner.toml", 'checks = ["test ! -e broken"]\n')
    shed.json("mark", BORROW, "done")
    shed.write("broken", "")
    shed.json("verify", BORROW, code=1)
    page = visit(shed)
    expect(page.locator("#attention")).not_to_contain_text("Nothing has failed")
    page.get_by_role("link", name="Complete, but its checks fail: 1").click()
    assert cards(page) == [BORROW]
    shed.json("verify", code=1)
    says(visit(shed).locator("#attention"), "The last planner verify failed", "test ! -e broken exited with 1")
    (shed.root / "broken").unlink()
    shed.json("verify", BORROW)
    says(visit(shed).locator("#attention"), "Nothing has failed")


def test_a_commit_that_two_subtasks_may_have_made_is_unsure(visit, shed):
    shed.commit()
    shed.json("mark", LIST, "implementing")
    shed.write("list.py", "")
    shed.commit("List tools")
    shed.json("mark", RATE, "implementing")
    shed.write("rate.py", "")
    shed.commit("Rate loans")
    shed.json("mark", LIST, RATE, "done")
    page = visit(shed, f"#item-{LIST}")
    expect(shown(page).locator("h4:text-is('Commits') + ul li")).to_have_text([re.compile("List tools")])
    expect(shown(page).locator("h4:has-text('unsure') + p + ul li")).to_have_text([re.compile("Rate loans")])


def test_finished_work_shows_the_text_that_it_was_built_for(visit, empty):
    project = busy(empty)
    project.json("mark", FOLLOW_UP, REMINDERS, "done")
    project.revise("14 days", "21 days")
    page = visit(project, f"#item-{BORROW}")
    says(shown(page).locator(".passage"), "up to 7 days")
    says(shown(page), "Built for, in session 001", "proved for the earlier text")
    expect(shown(page).locator("ins")).to_have_text("21")
    page.goto(page.url.replace(BORROW, FOLLOW_UP))
    says(shown(page).locator(".passage"), "up to 14 days")
    project.json("mark", LIST, "done")
    project.revise("21 days", "28 days")
    expect(shown(visit(project, f"#item-{LIST}"))).not_to_contain_text("Built for")


def test_the_overview_leads_to_every_change_that_is_not_taken_in(visit, shed):
    shed.edit("afterwards.\n", "afterwards.\n" + "".join(f"- Feature {number}\n" for number in range(12)))
    page = visit(shed)
    page.locator("#attention").get_by_role("link", name="And 4 more").click()
    expect(page.locator("#preview .edit:visible")).to_have_count(12)


def test_a_rule_shows_its_work(visit, empty):
    empty.write(
        "PRD.md", PRD + "\n## Constraints\n\n- **NFR-001**: All dates are in UTC.\n- **NFR-002**: No cookies.\n"
    )
    empty.json("start")
    empty.json("add", "Convert the old dates", "--link", "NFR-001")
    name = empty.titled("Convert").id
    page = visit(empty, "#prd")
    says(page.locator(".prose li", has_text="in UTC"), name)
    expect(page.locator(".prose li", has_text="No cookies").locator("a")).to_have_count(0)
    show(page, "Requirements")
    says(shown(page).locator("tr", has_text="in UTC"), name, "rule", "open")
    says(shown(page).locator("tr", has_text="No cookies"), "not judged")


@pytest.mark.parametrize("view", ["board", "tree", "dependencies"])
def test_a_title_opens_its_item(visit, project, view):
    page = visit(project, f"#{view}")
    shown(page).get_by_text("Borrowers rate each loan").click()
    expect(shown(page)).to_have_id(f"item-{RATE}")


@emulated
def test_it_all_prints(visit, empty):
    empty.start_with(flat_backlog(70))
    empty.json("mark", "P1", "done")
    empty.json("mark", LIST, "failed", "--error", LONG_OUTPUT, "--force")
    empty.revise("7 days", "9 days")
    empty.edit("9 days", "10 days")
    page = visit(empty, f"#item-{LIST}")
    page.emulate_media(media="print")
    assert page.evaluate(UNPRINTED) == []


def test_a_wide_table_can_be_read_on_a_phone(visit, empty):
    columns = ["Requirement", "Description", "Responsibility", "Dependencies", "Verification", "Justification"]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (columns, ["---"] * 6, ["Understandable"] * 6))
    empty.write("PRD.md", f"{PRD}\n## Glossary\n\n{table}")
    empty.json("start")
    page = visit(empty, "#prd", viewport={"width": 390, "height": 700})
    heights = [cell.bounding_box()["height"] for cell in page.locator(".prose td").all()]
    assert max(heights) < 30 and page.evaluate(CUT_OFF) == []  # no word is broken
    labels = page.locator(".prose td").evaluate_all("cells => cells.map((cell) => cell.dataset.label)")
    assert labels == columns
