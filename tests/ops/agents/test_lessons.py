"""What a brief passes on from earlier agents and from people."""

import pytest

from tests.runner.scripted import BUILD, ONE, TWO, each_mode, posix_only, prepare, run
from tests.sandbox import BORROW, LIST, RATE, REMINDERS, SIGN_IN
from tests.system.depth import exhaustive_only


def brief(project, item, *flags):
    return project.json("brief", item, *flags)["text"]


def are_in_order(text, *wanted):
    positions = [text.index(words) for words in wanted]
    return positions == sorted(positions) and all(text.count(words) == 1 for words in wanted)


def test_notes_come_by_nearness_and_then_newest_first_and_each_once(shed):
    shed.json("edit", BORROW, "--depends-on", LIST)
    shed.json("mark", LIST, "done", "--note", "Tools are rows")
    for text, item in (("Older lesson", RATE), ("Newer lesson", SIGN_IN), ("Newer lesson", SIGN_IN), ("Mine", BORROW)):
        shed.json("note", text, "--item", item)
    assert are_in_order(brief(shed, BORROW), "Mine", "Tools are rows", "Newer lesson", "Older lesson")


def test_a_short_budget_drops_whole_notes_and_the_oldest_first(shed):
    shed.json("edit", BORROW, "--depends-on", LIST)
    shed.json("note", "Tools are rows", "--item", LIST)
    for number in range(12):
        shed.json("note", f"Lesson {number}:\n{'and so on ' * 15}\nend", "--item", RATE)
    shed.json("note", "Too long " * 500, "--item", RATE)
    text = brief(shed, BORROW, "--budget", 1600)
    assert "Tools are rows" in text and "Lesson 11:" in text and "Lesson 0:" not in text and "Too long" not in text
    assert text.count("- Lesson") == text.count("\nend")


def test_bookkeeping_and_open_questions_are_no_lessons(shed):
    shed.json("note", "Half done", "--kind", "checkpoint", "--item", LIST)
    shed.json("mark", RATE, "blocked", "--note", "Stars or words?")
    shed.json("mark", SIGN_IN, "deferred", "--note", "Not this month")
    shed.json("edit", BORROW, "--depends-on", LIST)
    assert not any(words in brief(shed, BORROW) for words in ("Half done", "Stars", "this month"))
    assert "Half done" in brief(shed, LIST) and "Not this month" in brief(shed, SIGN_IN)
    assert are_in_order(brief(shed, RATE), "Question: Stars or words?", f"planner mark {RATE} planned --note")


def test_rounds_of_questions_lead_the_brief_and_reach_others_as_pairs(shed):
    for question, reply in (("Stars or words?", "Stars"), ("How many?", "Five")):
        shed.json("mark", RATE, "blocked", "--note", question)
        shed.json("mark", RATE, "planned", "--note", reply)
    shed.revise("a photo", "two photos")
    rounds = "Question: Stars or words?\nAnswer: Stars\nQuestion: How many?\nAnswer: Five"
    assert are_in_order(brief(shed, RATE), rounds, "## Contract") and brief(shed, RATE).count("Five") == 1
    assert rounds in brief(shed, RATE, "--budget", 700)
    assert "- Question: How many?\n  Answer: Five" in brief(shed, REMINDERS)


def test_notes_pass_between_a_bugfix_and_the_plan(shed):
    shed.json("mark", BORROW, "done", "--note", "Loans are rows")
    shed.json("bugfix", shed.write("bugs.md", "# Bugs\n\n## Issue 1: FR-002 lends for ever\n\nIt never ends.\n"))
    bug = shed.json("next")["item"]["id"]
    assert "## Notes on the work that it follows\n- Loans are rows" in brief(shed, bug)
    shed.json("mark", bug, "done", "--note", "Dates are UTC")
    assert "Dates are UTC" in brief(shed, RATE)


def test_whoever_judges_is_not_given_the_builders_words(shed):
    shed.json("mark", LIST, "done", "--note", "Trust me")
    assert "Trust me" not in brief(shed, LIST, "--role", "validator")


@exhaustive_only
@posix_only
@each_mode
def test_a_question_from_a_run_is_given_once_with_its_answer(empty, jobs):
    project = prepare(empty, 2)
    run(project, 'planner mark $PLANNER_ITEM blocked --note "Which port?"', "--scope", ONE, "--jobs", jobs, code=1)
    assert "Which port?" not in brief(project, TWO)
    project.json("mark", ONE, "planned", "--note", "Port 8080")
    run(project, f'{BUILD}; planner note "It listens" --item $PLANNER_ITEM', "--scope", ONE, "--jobs", jobs)
    assert are_in_order(project.read("../brief"), "Question: Which port?", "Answer: Port 8080")
    assert are_in_order(brief(project, TWO), "It listens", "Which port?", "Port 8080")


@pytest.mark.parametrize("opening", ["", "This is a draft.\n\n"])
def test_a_brief_says_what_the_product_is_and_nothing_idle(empty, opening):
    background = "## Background\n\nNeighbours share tools.\n\n## Goals\n\n- Fewer drills\n\n"
    empty.write("PRD.md", f"# Shed\n\n{opening}{background}## Features\n\n- **FR-001**: Lend a tool.\n")
    empty.json("start")
    text = brief(empty, LIST, "--role", "builder")
    assert are_in_order(text, "Build this:\n> - **FR-001**", "Neighbours share tools.", "Fewer drills")
    assert not any(words in text for words in ("last changed", "may only", "Last actions", "INPUT", "The project."))


def test_a_nested_item_names_the_one_above_it(empty):
    empty.write("PRD.md", "# Shed\n\n## Desk\n\n- [ ] Take a tool back\n  - [ ] note any damage\n- [ ] Print a label\n")
    empty.json("start")
    assert "> Take a tool back\n" in brief(empty, BORROW)


def test_a_follow_up_does_not_repeat_its_rule_among_the_rules(empty):
    rules = "## Constraints\n\n- Pages load in 2 seconds.\n\n## Decisions\n\n- Use SQLite.\n- Which font?\n"
    empty.write("PRD.md", f"# Shed\n\n## Features\n\n- FR-1: Lend a tool.\n\n{rules}")
    empty.json("start")
    empty.json("mark", LIST, "done")
    empty.revise("2 seconds", "3 seconds")
    assert "## Rules for all the work\nDecisions:\n- Use SQLite.\n\n" in empty.json("brief")["text"]
