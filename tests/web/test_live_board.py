"""The live board in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.runner.scripted import BUILD, ONE, posix_only, prepare
from tests.sandbox import RATE, flat_backlog
from tests.system.depth import exhaustive_only
from tests.web.browsing import needs_a_browser, says, shown
from tests.web.scenery import serving

pytestmark = needs_a_browser
SELECT = "(part) => getSelection().selectAllChildren(part)"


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


@exhaustive_only
def test_a_long_board_does_not_drift(visit, empty):
    backlog = flat_backlog(300)
    for number, node in enumerate(backlog["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"]):
        node["title"] += " with a long title" * (number % 7)
    empty.start_with(backlog)
    with serving(empty) as address:
        page = visit(address, "#board")
        card = page.locator(".card[data-item='P1.M1.T1.S200']")
        card.scroll_into_view_if_needed()
        top = card.bounding_box()["y"]
        for count, name in enumerate([ONE, "P1.M1.T1.S150", "P1.M1.T1.S290"], 1):
            empty.json("mark", name, "done")
            expect(page.locator(".card[data-status=Complete]")).to_have_count(count)
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            assert abs(card.bounding_box()["y"] - top) < 2


@exhaustive_only
@pytest.mark.parametrize("place", ["overview", "board", "requirements", "prd", f"item-{RATE}"])
def test_an_update_keeps_the_focus_and_the_selection(visit, shed, place):
    shed.json("mark", RATE, "failed", "--error", "It broke.")
    with serving(shed) as address:
        page = visit(address, f"#{place}")
        text = shown(page).get_by_text("rate each loan").last
        link = shown(page).locator("a:visible").last.element_handle()
        link.focus()
        text.evaluate(SELECT)
        selected = page.evaluate("String(getSelection())")
        shed.json("note", "Stars, not words", "--item", RATE)
        shed.json("mark", ONE, "failed", "--error", "So did this.")
        says(page.locator("#attention"), "So did this.")
        assert link.evaluate("(link) => link === document.activeElement")
        assert page.evaluate("String(getSelection())") == selected and "rate each loan" in selected


@exhaustive_only
def test_an_updated_page_is_the_same_as_a_new_one(visit, shed):
    changes = {
        "by ada": lambda: shed.json("next", "--claim", "--as", "ada"),
        "It broke": lambda: shed.json("mark", RATE, "failed", "--error", "It broke"),
        "A new one": lambda: shed.json("add", "A new one", "--to", "P1.M1.T1"),
        "not taken in": lambda: shed.edit("7 days", "9 days"),
        "001 → 002": lambda: shed.json("start"),
        "Afterwards": lambda: shed.json("edit", RATE, "--title", "Afterwards"),
    }
    with serving(shed) as address:
        page = visit(address, "#board")
        for words, change in changes.items():
            change()
            says(page.locator("main"), words)
        updated, new = (own.locator("main").text_content().split() for own in (page, visit(address, "#board")))
        assert updated == new


def test_a_page_whose_server_has_stopped_says_that_it_is_out_of_date(visit, shed):
    with serving(shed) as address:
        page = visit(address)
        says(page.locator("header"), "is live")
    says(page.locator("header"), "is out of date")
    expect(page.locator("header")).not_to_contain_text("live")


def test_a_preview_that_is_taken_in_becomes_its_delta(visit, shed):
    shed.revise("works once", "works twice")
    shed.edit("7 days", "9 days")
    with serving(shed) as address:
        page = visit(address, "#preview")
        shed.json("start")
        page.wait_for_url(f"**/#delta-{shed.session().name}")
        expect(shown(page).locator("ins:visible")).to_have_text("9")
        expect(page.get_by_role("alert")).to_have_count(0)


@exhaustive_only
@posix_only
def test_the_board_shows_what_a_run_s_agents_are_doing(visit, empty):
    project = prepare(empty, 2)
    wait = f"until [ -e {project.root}/../{{}} ]; do sleep .1; done"
    agent = f'echo "<b>Reading $PLANNER_ITEM"; {wait.format("write")}; echo Writing; {wait.format("go")}; {BUILD}'
    with serving(project) as address:
        page = visit(address)
        with project.spawn("run", "--jobs", 2, "--command", agent):
            try:
                says(page.locator("#run"), "is at work", "run-agent-1 working", "run-agent-2 working")
                says(page.locator("#agents"), f"<b>Reading {ONE}")
                project.write("../write", "")
                expect(page.locator(".doing")).to_have_text(["Writing", "Writing"])
            finally:
                project.write("../write", "")
                project.write("../go", "")
            says(page.locator("#run"), "stopped (done)", "2 landed")
            says(page.locator("#underway"), "every subtask is Complete")


@exhaustive_only
@posix_only
def test_a_run_that_waits_and_then_dies_is_shown_as_that(visit, empty):
    project = prepare(empty, 1)
    with serving(project) as address:
        page = visit(address)
        with project.spawn("run", "--wait", "1h", "--command", "echo 'Over quota' >&2; exit 75") as run:
            try:
                says(page.locator("#run"), "is waiting for a host", "Over quota", "It is tried again at")
            finally:
                run.kill()
        says(page.locator("#run"), "died", "was killed, or its machine went down", "planner run")
        expect(page.locator("#agents")).to_have_count(0)
