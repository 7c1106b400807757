"""A project that copied a release's templates to change them can still use its copies.

They render with StrictUndefined, so a name that is gone fails the command, if the scene reaches the line that reads it.
"""

import re

from tests.promises.old_project import SECOND, lay_out
from tests.promises.scenes import RENT
from tests.sandbox import PRD
from tests.system.depth import exhaustive_only


def report_parts(release):
    return [name for name in release.templates if name.startswith("report.")]


def override(project, release, *names):
    """Each copy signs its output, since a template that is no longer looked for would fail nothing."""
    templates, end = release.templates, "{% endmacro %}"
    for name in names or templates:
        text = templates[name]
        if name in ("report.parts.html.j2", "report.links.html.j2"):  # these hold only macros
            signed = text.replace(end, signature(name) + end)
        else:
            signed = f"{text}{signature(name)}\n"
        project.write(f"plan/templates/{name}", signed)


def signature(name):
    return f"(our {name})"


def holds(text, *parts):
    assert [part for part in parts if part not in text] == []


def report(project, *flags):
    return project.read(project.json("report", *flags)["path"])


def delta_document(project):
    return (project.session() / "delta_prd.md").read_text("utf-8")


def test_init_and_a_first_breakdown(empty, release):
    override(empty, release)
    empty.json("init", "--name", "Pantry")
    holds(empty.read("PRD.md"), signature("PRD.md.j2"), "# Pantry")
    empty.json("start")
    holds(empty.json("breakdown")["prompt"], signature("breakdown.md.j2"), "The first phase is P1", "[h2.1]")


def test_a_brief_that_leaves_something_out(old, release):
    override(old, release)
    old.json("note", "A long note. " * 200)
    holds(old.json("brief", "--budget", 1500)["text"], signature("brief.md.j2"), "Rents are kept", "## Left out")


def test_a_delta_with_each_kind_of_change_then_its_breakdown_and_report(old, release):
    override(old, release)
    old.json("add", "Work with no link", "--to", "P1.M5.T1", "--depends-on", "P1.M4.T1.S1")
    old.edit("apply for a plot", "apply for half a plot")
    old.edit("- A board for swapping seeds\n", "")
    old.edit("share a field", "share a large field")
    old.edit("## Gate", "## Entrance")
    old.revise("## Non-goals", "## Paths\n\nPaths are mown in May.\n\n## Non-goals")

    document = delta_document(old)
    holds(document, signature("delta_prd.md.j2"), "It said:", "It now says:", "of the old snapshot", "No work follows.")
    holds(document, "Renamed:", "Work with no link")
    prompt = old.json("breakdown")["prompt"]
    holds(prompt, signature("breakdown.md.j2"), "removed from", "] added: Paths", "{+half+}", "- P1.M4.T1.S1 Watering")
    holds(
        report(old),
        *map(signature, report_parts(release)),
        "may also have been affected",
        "<del>",
        "<ins>",
        "Needs ",
        "Bugfix",
    )


def test_a_join(empty, release):
    override(empty, release)
    empty.write("PRD.md", PRD)
    empty.json("start")
    empty.commit()
    for branch, place in (("one", "## 3."), ("other", "## 4.")):
        empty.git("switch", "-c", branch, "main")
        empty.revise(place, f"## The {branch} feature\n\nIt is {branch} {branch} {branch}.\n\n{place}")
        empty.commit()
    empty.git("merge", "one")
    empty.json("reconcile")
    holds(delta_document(empty), signature("delta_prd.md.j2"), "also holds the work", " is now P3")


def test_a_report_of_a_large_or_damaged_plan(empty, release):
    override(empty, release)
    empty.write("PRD.md", PRD)
    empty.json("start")
    empty.revise("## 4.", "## More features\n\n" + "".join(f"- Feature {n}\n" for n in range(30)) + "\n## 4.")
    assert re.search(r"And \d+ more", report(empty))
    (empty.session(0) / "prd_snapshot.md").unlink()
    for position in (0, 1):
        (empty.session(position) / "history.jsonl").unlink()
    holds(report(empty), "Warning:", "cannot be compared")


@exhaustive_only
def test_one_old_part_of_the_report_fits_the_present_others(old, release):
    for name in report_parts(release):
        override(old, release, name)
        holds(report(old), signature(name))
        (old.root / "plan/templates" / name).unlink()


def test_what_an_agent_is_told_when_it_must_try_again(tmp_path):
    old = lay_out(tmp_path / "allotment", SECOND)
    override(old, SECOND)
    prompt = tmp_path / "prompt"
    old.json("run", "--scope", RENT, "--attempts", 2, "--command", f'cat > "{prompt}"; echo more >> broken', code=1)
    holds(prompt.read_text("utf-8"), signature("run.md.j2"), "Its changes are still here.", "runs the checks")
    old.json("breakdown", "--command", f'cat > "{prompt}"; echo Nonsense', code=1)
    holds(prompt.read_text("utf-8"), signature("breakdown_again.md.j2"), "Nonsense")


def test_the_plain_files_can_still_be_overridden(shed):
    for name in ("report.css", "report.js", "instructions.md"):
        shed.write(f"plan/templates/{name}", f"/* {signature(name)} */\n")
    holds(report(shed), signature("report.css"), signature("report.js"))
    shed.json("install", "claude")
    holds(shed.read("CLAUDE.md"), signature("instructions.md"))
