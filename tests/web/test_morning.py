"""What the page says of a night's run, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.runner import reviewing
from tests.runner.scripted import posix_only
from tests.sandbox import BORROW
from tests.system.depth import exhaustive_only
from tests.web.browsing import CUT_OFF, needs_a_browser, says, show, shown
from tests.web.scenery import FINE, LEND, MAP, REMIND, night

pytestmark = [needs_a_browser, posix_only]


@pytest.fixture
def project(scene):
    return scene(night)


def rows(page):
    return [re.search(r"N?FR-\d+", text)[0] for text in page.locator("[data-requirement]:visible").all_inner_texts()]


def test_the_overview_begins_with_the_digest(visit, project):
    page, digest = visit(project), project.json("log", "--run")["run"]
    first = shown(page).locator("> div").first
    expect(first).to_have_id("run")
    says(first, "stopped", digest["reason"].replace("`", ""), "2 landed", "The fine is <b>negative")
    says(first, "Which map may we use?", "I could not get the sign right.", "it brought 1 test")
    says(first, *(need["command"] for need in digest["needs"]), *(own["commit"][:10] for own in digest["landed"]))
    expect(shown(page).get_by_text("The fine is")).to_have_count(1)


def test_a_failed_subtask_has_its_attempts_its_kept_work_and_the_next_command(visit, project):
    page = visit(project, f"#item-{FINE}")
    attempts = shown(page).locator(".attempts > ul > li")
    expect(attempts).to_have_count(2)
    for attempt in attempts.all():
        says(attempt, "failed", "by the builder", "The fine is <b>negative", "I could not get the sign right.")
    says(shown(page).locator(".diff"), "+++ b/fines.txt", "+<script>alert(9)</script>")
    says(shown(page).locator(".diff + .cut"), "lines cut here")
    says(shown(page), f"git show refs/planner/kept/{FINE}-1", f"Next: planner mark {FINE} planned --note")


def test_a_landed_subtask_has_its_evidence_and_a_question_its_answer(visit, project):
    page = visit(project, f"#item-{LEND}")
    says(shown(page), "landed", "Loans last a week.", "a reviewer found it met", "shed::loans", "about FR-001")
    says(shown(page), f"Next: planner trace {LEND}")
    page.goto(page.url.replace(LEND, MAP))
    says(shown(page), "Which map may we use?", f"Next: planner mark {MAP} planned --note")


def test_the_table_answers_whether_the_prd_is_built(visit, project):
    page = visit(project)
    show(page, "Requirements")
    states = ["proved", "not met", "failing", "open", "open", "met"]
    expect(shown(page).locator("[data-label=State] .chip")).to_have_text(states)
    says(shown(page), "2 of 6 requirements")
    says(shown(page).locator("tr", has_text="on a map"), "on hold")
    says(shown(page).locator("tr", has_text="Lend a tool"), LEND, "shed::loans", "met about FR-001")
    shown(page).get_by_text("unproved or unmet").click()
    assert rows(page) == ["FR-002", "FR-003", "FR-004", "FR-005"]
    shown(page).get_by_text("1 unmet").click()
    page.reload()
    assert rows(page) == ["FR-002"]


@exhaustive_only
def test_work_on_an_earlier_text_proves_nothing_once_its_follow_up_is_dropped(visit, shed):
    shed.write("planner.toml", 'checks = ["exit 0"]\n')
    shed.json("verify", BORROW)
    shed.json("mark", BORROW, "done")
    (follow_up,) = shed.revise("7 days", "14 days")["new_work"]
    for status, state in (("obsolete", "done, unproved"), ("planned", "open"), ("done", "proved")):
        shed.json("verify", follow_up)
        shed.json("mark", follow_up, status)
        row = shown(visit(shed, "#requirements")).locator("tr", has_text="14 days")
        expect(row.locator("[data-label=State] .chip")).to_have_text(state)
        says(row, "for an earlier text")


@exhaustive_only
def test_a_requirement_counts_as_built_only_if_nobody_is_left_in_doubt(visit, empty):
    project = reviewing.shed(empty)
    project.json("verify", LEND)
    project.json("mark", LEND, "done")
    project.json("mark", REMIND, "done", "--existing", "seed.txt")
    keys = project.json("review", "--print")["keys"]
    verdicts = dict.fromkeys(keys, True) | {"FR-001": None}
    project.json("review", "--answer", project.write("../answer.json", reviewing.answer(**verdicts)))
    page = visit(project)
    says(page.locator("#attention"), "Requirements for a person to judge: 1")
    show(page, "Requirements")
    expect(shown(page).locator("[data-label=State] .chip")).to_have_text(["unclear", "met", "met"])
    shown(page).get_by_text("unproved or unmet").click()
    assert rows(page) == ["FR-001"]


@exhaustive_only
def test_none_of_it_is_cut_off_on_a_phone(visit, project):
    page = visit(project, viewport={"width": 390, "height": 700})
    for place in ("overview", "requirements", f"item-{FINE}", f"item-{LEND}"):
        page.goto(f"{page.url.partition('#')[0]}#{place}")
        expect(shown(page)).to_have_id(place)
        assert page.evaluate(CUT_OFF) == [], place
