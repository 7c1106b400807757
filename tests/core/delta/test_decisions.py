import pytest

from planner.core.draft.decisions import work_concerned
from planner.core.prd.decisions import decisions_in
from planner.core.prd.parse import parse
from tests.sandbox import BORROW, LIST, PRD, REMINDERS

ASKED = "- Should reminders go out on Sundays?"
DECIDED = f"{ASKED} **Decided:** never; they wait until Monday."


def decided(heading, text):
    return [decision.text for decision in decisions_in(parse(f"{PRD}\n## {heading}\n\n{text}\n"))]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Open questions", DECIDED),
        ("Open questions", "- ~~On Sundays?~~ **RESOLVED 2026-04-14** (partly). Only by mail."),
        ("Open questions", "- [x] On Sundays? Only by mail."),
        ("Open questions", "- On Sundays?\n  - Answer: only by mail."),
        ("Open questions", "- On Sundays? — No, they wait."),
        ("Open questions", "- On Sundays? -> only by mail"),
        ("Open questions", "- **Sunday mail** — Decision: it stays open all day."),
        ("Open questions", "**Q:** On Sundays?\n\n**A:** Only by mail."),
        ("Clarifications\n\n### Session 2025-12-15", "- Q: On Sundays? → A: Only by mail."),
        ("Clarifications", "- Q: 周日发送吗？ → A: 不发送"),
        ("Resolved questions", "- **Sundays**: reminders should wait until Monday."),
        ("Decisions", "- On Sundays? Only by mail."),
        ("Decisions", "- How do mails go? Decided: through an open relay."),
        ("Offene Fragen", "- Auch sonntags? **Entschieden:** nie."),
    ],
)
def test_forms_of_a_decision(heading, text):
    assert decided(heading, text) == [text]


def test_a_decision_in_a_table_or_under_its_own_heading():
    rows = "| Question | Answer |\n|---|---|\n| Sundays? | Never |\n| Holidays? | TBD |\n| Nights? | |"
    assert decided("Open questions", rows) == ["| Sundays? | Never |"]
    text = "### On Sundays?\n\nIt costs more.\n\n**Decision:** never.\n\n### At night?\n\nIt wakes people."
    assert decided("Open questions", text) == ["On Sundays?\n\nIt costs more.\n\n**Decision:** never."]


@pytest.mark.parametrize(
    "text",
    [
        ASKED,
        f"{ASKED} It would cost more.",
        f"{ASKED} No one has asked yet.",
        f"{ASKED} Decision: TBD",
        f"{ASKED} Decision needed: by Friday.",
        f"{ASKED} Not decided yet.",
        f"{ASKED} To be decided: by the board.",
        f"{ASKED} A: always, B: never",
        f"{ASKED} → Or only by mail?",
        "- Decision: should reminders go out on Sundays?",
        "- Who answers: the lender or the borrower?",
        "- Sunday reminders",
    ],
)
def test_forms_of_an_open_question(text):
    assert decided("Open questions", text) == []


@pytest.fixture
def asked(empty):
    empty.write("PRD.md", f"{PRD}\n## Open questions\n\n{ASKED}\n- Which licence do we choose?\n")
    empty.json("start")
    return empty


def open_work(project):
    return [name for name, status in project.statuses().items() if status == "Planned" and ".S" in name]


def test_open_work_gets_the_decisions_that_bear_on_it_or_on_nothing(asked):
    asked.json("mark", LIST, "done")
    before = open_work(asked)
    asked.revise(ASKED, DECIDED)
    assert open_work(asked) == before
    assert "until Monday" in asked.json("brief", REMINDERS)["text"]
    assert "until Monday" not in asked.json("brief", BORROW)["text"]
    asked.revise("choose?", "choose? Answer: MIT.")
    assert "Answer: MIT." in asked.json("brief", BORROW)["text"]


def test_finished_work_gets_one_follow_up_and_tidying_makes_no_more(asked):
    asked.json("mark", "P1", "done")
    asked.revise(ASKED, DECIDED)
    (follow_up,) = open_work(asked)
    assert asked.json("show", follow_up)["follows"] == [REMINDERS]
    assert "until Monday" in asked.json("show", follow_up)["item"]["context_scope"]
    asked.revise("Monday", "Tuesday")
    assert open_work(asked) == [follow_up] and "Tuesday" in asked.json("brief", follow_up)["text"]
    asked.json("mark", follow_up, "done")
    asked.revise("- Which licence", "- Must FR-002 allow renewals? TBD\n- Which licence")
    asked.write("PRD.md", f"{PRD}\n## Resolved questions\n\n{DECIDED.replace('Monday', 'Tuesday')}\n")
    asked.json("start")
    asked.write("PRD.md", PRD)
    asked.json("start")
    assert open_work(asked) == []


def test_a_decision_that_is_taken_back_needs_no_follow_up(asked):
    asked.json("mark", "P1", "done")
    asked.revise(ASKED, DECIDED)
    asked.revise(DECIDED, ASKED)
    assert open_work(asked) == []


def test_a_decision_that_names_no_work_is_not_lost(asked):
    asked.json("mark", "P1", "done")
    asked.revise("choose?", "choose? Answer: MIT.")
    (follow_up,) = open_work(asked)
    assert "MIT" in asked.json("brief", follow_up)["text"]


def test_a_decision_joins_the_follow_up_to_the_requirement_that_states_it(asked):
    asked.json("mark", "P1", "done")
    asked.edit(ASKED, DECIDED)
    asked.revise("gets a message", "gets a message, on weekdays only")
    assert len(open_work(asked)) == 1


def test_a_follow_up_outlasts_the_deleting_of_its_decision(asked):
    asked.json("mark", "P1", "done")
    asked.revise(ASKED, DECIDED)
    asked.revise(f"{DECIDED}\n", "")
    (follow_up,) = open_work(asked)
    assert "until Monday" in asked.json("brief", follow_up)["text"]


def test_a_long_answer_does_not_hide_what_the_question_is_about():
    works = [("Lend a tool", "Lend a tool for 7 days."), ("Remind the borrower", "Remind the borrower by mail.")]
    (reached,) = work_concerned(
        [f"{ASKED} Decided: never on Sundays, as people rest then; they wait until Monday."], works
    )
    assert list(reached) == [1]
