"""A plan with one of everything that a lead asks about, and a board to show it."""

from contextlib import contextmanager

from tests.ops.exchange.test_report import HOSTILE
from tests.runner import reviewing
from tests.sandbox import BORROW, LIST, PRD, RATE, REMINDERS, SIGN_IN

FOLLOW_UP, BUG = "P2.M1.T1.S1", "002/bugfix/001/P1.M1.T1.S1"
LONG_OUTPUT = "The tests failed\n" + "test_rating passed\n" * 90 + "KeyError: 'rating'"
NIGHT_PRD = """\
# Shed

## Features

- **FR-001**: Lend a tool for 7 days.
- **FR-002**: Remind the borrower by mail.
- **FR-003**: Charge a fine for each late day.
- **FR-004**: Show the shed on a map.
- **FR-005**: Print a label for each tool.

## Constraints

- **NFR-001**: All dates are in UTC.
"""
LEND, REMIND, FINE, MAP, LABEL = (f"P1.M1.T1.S{number}" for number in range(1, 6))
_CHECK = """\
if test -e fines.txt; then seq 200; echo 'The fine is <b>negative'; exit 1; fi
{ echo '<testsuite>'; for file in *.txt; do echo "<testcase classname='shed' name='${file%.txt}'/>"; done
  echo '</testsuite>'; } > report.xml
"""
_BUILDER = f"""\
case $PLANNER_ITEM in
{LEND}) echo 7 > loans.txt; echo 'Loans last a week.';;
{REMIND}) echo mail > reminders.txt; echo 'Mail is sent.';;
{FINE}) {{ echo '<script>alert(9)</script>'; seq 300; }} > fines.txt; echo 'I could not get the sign right.';;
{MAP}) planner mark $PLANNER_ITEM blocked --note 'Which map may we use?';;
esac
"""


def night(project):
    """After a run: one requirement proved, one that a later review found not met, one failed, and one question."""
    reviewing.shed(project, "answer", 'checks = ["sh check"]\njunit = "report.xml"\n', NIGHT_PRD)
    project.write("check", _CHECK)
    project.json("edit", LABEL, "--manual")
    project.commit()
    project.json("run", "--attempts", 2, "--command", _BUILDER, code=1)
    project.write("../verdict.json", reviewing.answer(FR_002=False, NFR_001=None))
    assert "error" not in project.json("review", REMIND, "--answer", "../verdict.json", code=1)
    return project


def busy(project):
    project.write(
        "PRD.md",
        PRD
        + "\n## 5. Directions\n\nMembers can see the shed on a map.\n\n## 6. Fines\n\nLate members must pay a fine.\n",
    )
    project.write("planner.toml", 'checks = ["exit 0"]\n')
    project.commit()
    project.json("start")
    project.commit()
    project.json("mark", BORROW, "implementing")
    project.write("loans.py", "DAYS = 7\n")
    project.commit("Lend for a week")
    project.json("verify", BORROW)
    project.json("mark", BORROW, "done", "--note", f"Dates are kept as in {LIST}.")
    project.commit()
    project.revise("7 days", "14 days")
    project.json("edit", LIST, "--title", f"<img src=x onerror=alert(8)>{'wide' * 40}", "--manual")
    project.json("edit", RATE, "--depends-on", SIGN_IN)
    project.json("next", "--claim", "--scope", SIGN_IN, "--as", "ada")
    project.json("mark", REMINDERS, "failed", "--error", "The mail server said 550.")
    project.json("mark", project.titled("Directions").id, "blocked", "--note", "No map key yet")
    project.json("mark", project.titled("Fines").id, "obsolete")
    project.write("bugs.md", "# Bugs\n\n## Issue 1: Photos are upside down\n\nSee FR-001.\n")
    project.json("bugfix", "bugs.md")
    project.edit("gets a message.\n", f"gets a message.\n{HOSTILE}")
    return project


@contextmanager
def serving(project):
    """The address of a board in a process of its own."""
    with project.spawn("board", "--port", 0) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
