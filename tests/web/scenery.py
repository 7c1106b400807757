"""A plan with one of everything that a lead asks about, and a board to show it."""

from contextlib import contextmanager

from tests.ops.exchange.test_report import HOSTILE
from tests.sandbox import BORROW, LIST, PRD, RATE, REMINDERS, SIGN_IN

FOLLOW_UP, BUG = "P2.M1.T1.S1", "002/bugfix/001/P1.M1.T1.S1"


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
