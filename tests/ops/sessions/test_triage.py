import pytest

import planner
from tests.sandbox import BORROW, LIST, PRD, RATE, REMINDERS, SIGN_IN


def open_titles(project):
    return [item.title for item in project.backlog().subtasks() if item.status == "Planned"]


def built_and_edited(project):
    project.json("mark", "P1", "done")
    project.write(
        "PRD.md", PRD.replace("7 days", "9 days").replace("photo", "Photo") + "\n## Maps\n\nIt must draw a map.\n"
    )


def test_diff_numbers_its_changes_and_says_which_make_work(shed):
    built_and_edited(shed)
    changes = shed.json("diff")["changes"]
    assert [(change["number"], change["makes_work"]) for change in changes] == [(1, False), (2, True), (3, True)]
    assert all(change["reason"] for change in changes)
    shed.write("old.md", PRD)
    assert [change["makes_work"] for change in shed.json("diff", "old.md", "PRD.md")["changes"]] == [False, True, True]


def test_a_decision_overrules_the_rules_and_is_on_record(shed):
    built_and_edited(shed)
    started = shed.json("start", "--skip", "2,3", "--work", "1")
    assert [title[:14] for title in open_titles(shed)] == ["Update: FR-001"]
    assert "It was skipped" in (shed.root / started["path"] / "delta_prd.md").read_text()
    assert shed.json("trace", "FR-002")["story"][-1]["changes"][0]["decision"] == "skipped"
    assert shed.json("trace", "--check")["uncovered"] == []


def test_skipping_or_dropping_does_not_silence_a_later_edit(shed):
    built_and_edited(shed)
    assert planner.start(shed.root, skip="all").new_work == []
    (follow_up,) = shed.revise("9 days", "10 days")["new_work"]
    shed.json("edit", follow_up, "--drop")
    shed.revise("10 days", "11 days")
    shed.revise("a map", "2 maps")
    assert [title.rpartition(" (")[2] for title in open_titles(shed)] == ["10 → 11)", "a map → 2 maps)"]


def test_a_number_that_no_change_has_is_refused(shed):
    assert "there are none" in shed.error("start", "--skip", "1", code=2)["message"]
    built_and_edited(shed)
    for arguments in (["--skip", "4"], ["--skip", "x"], ["--skip", "1", "--work", "1"], ["--work", "all"]):
        assert shed.error("start", *arguments, code=2)["hint"]


def test_a_follow_up_takes_the_place_of_the_work_that_it_follows(shed):
    shed.json("mark", BORROW, "done")
    (follow_up,) = shed.revise("7 days", "9 days")["new_work"]
    assert [item["id"] for item in shed.json("next", "--all")["items"]][:3] == [LIST, follow_up, RATE]


def test_open_work_follows_the_prds_status_priority_and_dependencies(empty):
    text = (
        "# S\n## Stories\n### US-1: Book\nAcceptance criteria:\n- [ ] Held\n"
        "### US-2: Weigh\nIt.\n### US-3: Glaze\nDip.\n### US-4: Sell\nCash.\n"
    )
    empty.write("PRD.md", text)
    empty.json("start")
    empty.write("PRD.md", text.replace("[ ]", "[x]").replace("Glaze", "Glaze (P0)").replace("Sell", "Sell (deferred)"))
    assert empty.json("start")["new_work"] == []
    assert [item.status for item in empty.backlog().subtasks()] == ["Complete", "Planned", "Planned", "Obsolete"]
    assert empty.json("next")["item"]["title"] == "US-3: Glaze"
    empty.revise("Dip.", "Dip. Depends on US-2.")
    assert empty.json("next")["item"]["title"] == "US-2: Weigh"
    empty.revise(" (deferred)", "")
    assert [item.status for item in empty.backlog().subtasks()] == ["Complete", "Planned", "Planned", "Planned"]


def test_a_new_demand_where_the_work_was_dropped_is_new_work(shed):
    shed.json("edit", REMINDERS, "--drop")
    assert len(shed.revise("## 4. Reminders\n", "## 4. Reminders\n\nIt must ring a bell.\n")["new_work"]) == 1


def test_nothing_is_retired_after_a_mass_loss_until_a_person_has_reviewed_it(shed):
    shed.json("mark", "P1", "done")
    shed.write("PRD.md", PRD.partition("- **FR-002")[0])
    assert "planner undo" in shed.json("start")["warnings"][0]
    assert planner.next(shed.root, agent="ada").state == "blocked"
    (review,) = shed.json("next", "--all")["items"]
    shed.json("mark", review["id"], "done")
    assert shed.json("next", "--as", "ada")["item"]["title"].startswith("Retire")


def test_an_unclosed_fence_is_named_and_drops_nothing(shed):
    before = shed.statuses()
    line = PRD.partition("## 3.")[0].count("\n") + 1
    assert f"line {line}" in shed.revise("## 3.", "```\n## 3.")["warnings"][0]
    assert before.items() <= shed.statuses().items()
    assert shed.revise("```\n", "")["new_work"] == [] and shed.backlog().items[SIGN_IN].selectors == ["h2.2"]


def test_audit_names_an_id_that_two_requirements_have(shed):
    started = shed.revise("- **FR-003", "- **FR-002**: Print a label for each shelf.\n- **FR-003")
    assert len(started["new_work"]) == 1 and shed.codes() == ["repeated-id"]


def test_putting_a_gutted_prd_back_leaves_no_work(shed):
    whole = f"{PRD}\n## Conventions\n\nDates are UTC.\n"
    shed.revise(PRD, whole)
    shed.json("mark", "P1", "done")
    shed.revise(whole, "# Toolshed\n\n## 1. Overview\n\nNeighbours lend each other tools.\n")
    assert shed.revise("lend each other tools.\n", whole.partition("Neighbours ")[2])["new_work"] == []
    assert open_titles(shed) == []


def test_dropping_a_rules_follow_up_does_not_silence_the_rule(shed):
    shed.revise(PRD, f"{PRD}\n## Conventions\n\nDates are UTC.\n")
    shed.json("mark", "P1", "done")
    (follow_up,) = shed.revise("UTC", "local")["new_work"]
    shed.json("edit", follow_up, "--drop")
    assert len(shed.revise("local", "Julian")["new_work"]) == 1


@pytest.mark.parametrize("away", [PRD.replace("7 days.", "7 days. (deferred)"), PRD.replace(PRD.split("\n")[9], "")])
def test_a_hold_outlasts_its_requirement_being_put_off_or_removed(shed, away):
    shed.json("mark", BORROW, "blocked", "--note", "Legal")
    shed.revise(PRD, away)
    assert shed.statuses()[BORROW] == "Obsolete" and shed.revise(away, PRD)["new_work"] == []
    assert (shed.statuses()[BORROW], shed.json("show", BORROW)["hold_reason"]) == ("Planned", "Legal")


@pytest.mark.parametrize(("days", "expected"), [("7", []), ("9", ["7 → 9)"])])
def test_built_work_that_was_put_off_is_compared_with_the_text_it_was_built_on(shed, days, expected):
    shed.json("mark", "P1", "done")
    shed.revise("7 days.", f"{days} days. (deferred)")
    shed.revise(" (deferred)", "")
    assert [title.rpartition(" (")[2] for title in open_titles(shed)] == expected


def test_a_follow_up_to_manual_work_is_manual(shed):
    shed.json("edit", BORROW, "--manual")
    shed.json("mark", "P1", "done")
    shed.revise("7 days", "9 days")
    assert planner.next(shed.root, agent="ada").state == "blocked"


@pytest.mark.parametrize(
    ("old", "new"), [(("potter", "potters"), ("maker", "makers")), (("entry", "entries"), ("batch", "batches"))]
)
def test_a_term_and_its_plural_are_replaced_as_one(empty, old, new):
    text = (
        "# S\n\n## A\n\nName each {0}.\n\n## B\n\nShow one {0}.\n\n## C\n\nList all {1}.\n\n## D\n\nCount {1} daily.\n"
    )
    empty.write("PRD.md", text.format(*old))
    empty.json("start")
    empty.json("mark", "P1.M1", "P1.M2", "P1.M3", "done")
    empty.write("PRD.md", text.format(*new))
    (follow_up,) = empty.json("start")["new_work"]
    assert empty.backlog().items[follow_up].title == f"Replace “{old[0]}” with “{new[0]}”"
    assert f"Count {new[1]} daily" in empty.titled("D").text


@pytest.mark.parametrize("number", ["{}.", "{})", "- 2.{}"])
def test_a_new_number_in_a_list_is_not_given_as_the_change(empty, number):
    def listed(*lines):
        return "# S\n\n## Features\n\n" + "".join(f"{number.format(at)} {line}\n" for at, line in enumerate(lines, 9))

    empty.write("PRD.md", listed("Book a kiln.", "Print a paper slip for each firing."))
    empty.json("start")
    empty.json("mark", "P1", "done")
    empty.write("PRD.md", listed("Book a kiln.", "Count the visitors.", "Print a waterproof slip for each firing."))
    empty.json("start")
    assert empty.titled("Update").title.endswith("(paper → waterproof)")
