import os
import random
import re

import pytest

from tests.sandbox import (
    BORROW,
    LIST,
    PRD,
    RATE,
    REMINDERS,
    SIGN_IN,
    GuardedSandbox,
    Sandbox,
    assert_strict,
    flat_backlog,
)
from tests.system.depth import EXHAUSTIVE, exhaustive_only, sample

SIMULATED_SEEDS = int(os.environ.get("SIMULATED_SEEDS", 1 if EXHAUSTIVE else 0))
SIMULATED_STEPS = 28 if "SIMULATED_SEEDS" in os.environ else 14


def clones(origin, tmp_path, count, *, driver=True):
    origin.commit()
    if driver:
        origin.json("install", "git")
        origin = GuardedSandbox(origin.root)
    origin.commit()
    origin.git("clone", "--bare", ".", tmp_path / "remote.git")
    made = []
    for number in range(count):
        origin.git("clone", tmp_path / "remote.git", tmp_path / f"clone{number}")
        clone = Sandbox(tmp_path / f"clone{number}")
        if driver:
            clone.json("install", "git")
            clone = GuardedSandbox(clone.root)
        made.append(clone)
    return made


def bring(one, other, *how, check=True):
    """Commit both, push `other`, and take its work into `one`."""
    one.commit("One")
    other.commit("Other")
    other.git("push", "--force", "origin", "HEAD:other")
    one.git("fetch", "origin")
    return one.git(*(how or ["merge"]), "origin/other", check=check)


def finished(project):
    return {item.title for item in project.backlog().subtasks() if item.status == "Complete"}


@pytest.mark.parametrize(
    "how", sample([["merge"], ["rebase"], ["cherry-pick"], ["merge", "--squash"], None], every=4), ids=str
)
def test_marks_additions_and_notes_from_both_sides(shed, tmp_path, how):
    one, other = clones(shed, tmp_path, 2, driver=bool(how))
    for project, name, done in ((one, "Alpha", LIST), (other, "Beta", BORROW)):
        first = project.json("add", name, "--to", "P1.M1.T1")["item"]["id"]
        project.json("add", f"After {name}", "--to", "P1.M2.T1", "--depends-on", first)
        project.json("mark", first, done, "done", "--note", f"On {name}")
        project.json("mark", RATE, "done" if name == "Alpha" else "failed")
    bring(one, other, *(how or ()), check=bool(how))
    if not how:
        assert one.error("status")["code"] == "merge-conflict"
        assert len(one.json("reconcile")["mended"]) == 2
    one.commit()
    assert_strict(one.backlog())
    assert one.backlog().items["P1.M1"].status == "Complete" and one.codes() == []
    for _ in range(2):
        for name in ("Alpha", "Beta"):
            (needed,) = one.titled(f"After {name}").dependencies
            shown = one.json("show", needed)
            assert (shown["item"]["title"], [note["text"] for note in shown["notes"]]) == (name, [f"On {name}"])
        one.revise("works", "still works")
    assert one.codes() == []


def test_two_edits_of_one_field_conflict_and_nothing_is_dropped(shed, tmp_path):
    one, other = clones(shed, tmp_path, 2)
    one.json("edit", LIST, "--title", "Ours")
    other.json("edit", LIST, "--title", "Theirs", "--points", "5")
    assert LIST in bring(one, other, check=False).stderr
    assert re.search(
        '<<<<<<< ours\n +"title": "Ours",\n=======\n +"title": "Theirs",\n>>>>>>>',
        one.read(one.session() / "tasks.json"),
    )
    assert LIST in one.error("reconcile")["message"]
    one.json("reconcile", "--prefer", "ours")
    one.commit()
    assert (one.titled("Ours").points, one.codes()) == (5, [])


def test_a_deleted_backlog_comes_back_with_both_sides_of_a_merge(shed, tmp_path):
    one, other = clones(shed, tmp_path, 2)
    one.json("mark", LIST, "done")
    other.json("mark", RATE, "done")
    bring(one, other)
    before = one.statuses()
    assert one.json("restore")["restored"] == []
    (one.session() / "tasks.json").unlink()
    one.json("restore")
    assert one.statuses() == before and one.codes() == []


@exhaustive_only
@pytest.mark.parametrize("do_both_revise", [True, False])
def test_reconcile_names_an_edit_that_it_leaves_out(shed, tmp_path, do_both_revise):
    one, other = clones(shed, tmp_path, 2)
    one.revise("7 days", "14 days")
    if do_both_revise:
        other.revise("day before", "week before")
    titles = {"First title", "Second title"}
    for clone, title in zip((one, other), sorted(titles), strict=True):
        clone.json("edit", LIST, "--title", title)
    bring(one, other)
    (warning,) = one.json("reconcile")["warnings"]
    (left_out,) = titles - {one.json("show", LIST)["item"]["title"]}
    assert f"Both sides changed the title of {LIST}, so “{left_out}” was left out" in warning


def test_a_fork_is_joined_with_both_sides_progress_and_one_follow_up_for_each_change(shed, tmp_path):
    shed.json("mark", BORROW, REMINDERS, "done")
    one, other = clones(shed, tmp_path, 2)
    one.revise("7 days", "14 days")
    one.json("mark", LIST, "done")
    other.edit("## 4.", "## Search\n\nFind a tool.\n\n## 4.")
    other.revise("day before", "week before")
    other.json("mark", other.titled("Search").id, SIGN_IN, "done", "--note", "Indexed")
    expected = finished(one) | finished(other)
    bring(one, other)
    assert one.codes() == ["fork"]
    before = one.files()
    assert one.json("reconcile", "--dry-run")["session"].startswith("003_") and one.files() == before
    assert set(one.json("reconcile")["renumbered"].values()) <= set(one.statuses())
    assert before.items() <= one.files().items() and one.codes() == [] and finished(one) == expected
    assert sorted(item.title[:14] for item in one.backlog().subtasks() if item.title.startswith("Update")) == [
        "Update: FR-002",
        "Update: Remind",
    ]
    assert [note["text"] for note in one.json("show", one.titled("Search").id)["notes"]] == ["Indexed"]
    assert one.json("start")["action"] == "resumed" and "├─╯" in one.run("lineage").out
    assert_strict(one.backlog())


def test_two_first_sessions_are_joined(empty, tmp_path):
    empty.write("PRD.md", PRD)
    one, other = clones(empty, tmp_path, 2)
    for project, edit, done in ((one, ("7 days", "8 days"), LIST), (other, ("day before", "week before"), RATE)):
        project.revise(*edit)
        project.json("mark", done, "done")
    bring(one, other)
    one.json("reconcile")
    assert (
        list(one.statuses().values()) == ["Complete", "Planned", "Complete", "Planned", "Planned"] and one.codes() == []
    )


@exhaustive_only
def test_sessions_of_the_same_name_merge_without_help(shed, tmp_path):
    one, other = clones(shed, tmp_path, 2)
    for project, before, after in ((one, BORROW, LIST), (other, RATE, SIGN_IN)):
        project.json("mark", before, "done")
        project.revise("7 days", "14 days")
        project.json("mark", after, "done")
    bring(one, other)
    assert list(one.statuses().values()) == ["Complete"] * 4 + ["Planned"] * 2 and one.codes() == []


def test_work_in_an_earlier_session_is_found_and_carried_forward(shed, tmp_path):
    one, other = clones(shed, tmp_path, 2)
    one.revise("7 days", "14 days")
    one.revise("## 2. Features", "## Search\n\nFind a tool.\n\n## 2. Features")
    other.json("add", "Extra", "--link", "Sign-in")
    other.json("mark", LIST, BORROW, other.titled("Extra").id, "done", "--note", "Elsewhere")
    bring(one, other)
    assert one.codes() == ["seal-mismatch"] and one.json("restore")["restored"] == []
    one.json("reconcile")
    extra = one.json("show", one.titled("Extra").id)
    assert (extra["item"]["status"], extra["prd"][0]["title"], extra["notes"][0]["text"]) == (
        "Complete",
        "3. Sign-in",
        "Elsewhere",
    )
    assert one.statuses()[BORROW] == "Complete" and "[-7-]{+14+}" in one.titled("Update").text
    assert one.codes() == [] and one.json("reconcile")["carried_from"] == []


@pytest.mark.parametrize("seed", range(SIMULATED_SEEDS))
def test_four_clones_at_random_end_with_one_plan(empty, tmp_path, seed):
    dice, done = random.Random(seed), set()
    empty.write(
        "PRD.md",
        "# App\n" + "".join(f"\n## Part {name}\n\nIt has 1 {name} thing.\n\nEnd of {name}.\n" for name in "ABCD"),
    )
    empty.json("start")
    team = clones(empty, tmp_path, 4)

    def synchronise(project):
        project.commit()
        project.git("pull", "--no-rebase", "--no-edit", "origin", "main")
        project.json("reconcile")
        project.json("start")
        project.commit()
        project.git("push", "origin", "main")

    for step in range(SIMULATED_STEPS):
        at = dice.randrange(4)
        project, name, action = (
            team[at],
            "ABCD"[at],
            dice.choice(["mark", "mark", "add", "edit", "grow", "merge", "merge"]),
        )
        open_items = [item for item in project.backlog().subtasks() if item.status == "Planned"]
        if action == "mark" and open_items:
            item = dice.choice(open_items)
            project.json("mark", item.id, "done", "--note", f"Step {step}")
            done.add((f"Step {step}", item.title))
        elif action == "add":
            project.json("add", f"Added {step}", *dice.choice([[], ["--to", "P1.M1.T1"]]))
        elif action == "edit":
            project.revise(re.search(rf"\d+ {name} thing", project.read("PRD.md"))[0], f"{step + 2} {name} thing")
        elif action == "grow":
            project.revise(f"End of {name}.", f"End of {name}.\n\n## Extra {name}{step}x\n\nBuild number {step}.")
        elif action == "merge":
            synchronise(project)
    for project in team * 2:
        synchronise(project)
    assert all(project.files() == team[0].files() for project in team)
    assert team[0].json("audit")["findings"] == []
    assert_strict(team[0].backlog())
    notes = {note["text"]: note["items"][0] for note in team[0].json("note")["notes"]}
    items = team[0].backlog().items
    assert {(note, items[notes[note]].title, items[notes[note]].status) for note, _ in done} == {
        (*entry, "Complete") for entry in done
    }
    added = [item.title for item in items.values() if item.is_subtask and item.title.startswith(("Added", "Extra"))]
    assert len(added) == len(set(added))


def test_8_clones_racing_for_3_subtasks_claim_each_once(empty, tmp_path):
    empty.start_with(flat_backlog(3))
    team = clones(empty, tmp_path, 8, driver=False)
    children = [
        project.spawn("next", "--claim", "--remote", "origin", "--as", f"agent-{at}") for at, project in enumerate(team)
    ]
    outputs = [(child.communicate()[0].partition(" ")[0], child.returncode) for child in children]
    assert sorted(outputs) == [("Blocked:", 3)] * 5 + [(name, 0) for name in (LIST, BORROW, RATE)]


def test_remote_claims_finish_release_and_expire(empty, tmp_path):
    empty.start_with(flat_backlog(2))
    one, other = clones(empty, tmp_path, 2, driver=False)
    other.write("planner.toml", 'remote = "origin"')
    one.json("next", "--claim", "--remote", "origin", "--as", "ada")
    one.json("mark", LIST, "done", "--remote", "origin", "--as", "ada")
    one.json("next", "--claim", "--remote", "origin", "--as", "ada")
    assert other.json("next", "--claim", "--as", "bo", code=3)["state"] == "blocked"
    other.json("claims", "--release", BORROW)
    assert other.json("next", "--claim", "--as", "bo")["item"]["id"] == BORROW
    one.json("next", "--claim", "--remote", "origin", "--as", "ada", code=3)
    one.write("planner.toml", "claim_minutes = 0.0000001")
    assert one.json("next", "--claim", "--remote", "origin", "--as", "ada")["item"]["id"] == BORROW


def test_an_unreachable_remote_claims_nothing_and_is_not_needed_without_the_flag(shed, tmp_path):
    shed.commit()
    shed.git("remote", "add", "origin", tmp_path / "gone.git")
    assert shed.error("next", "--claim", "--remote", "origin", "--as", "ada")["code"] == "remote-unreachable"
    assert shed.json("claims")["claims"] == [] and shed.json("next", "--claim", "--as", "ada")["claimed_by"] == "ada"
