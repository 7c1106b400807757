"""What ordinary git does to a plan, and that each hint then works."""

import json
import re
import shutil

import pytest

from tests.sandbox import BORROW, LIST, PRD, RATE, SIGN_IN, GuardedSandbox, Sandbox
from tests.system.depth import exhaustive_only

pytestmark = exhaustive_only


@pytest.fixture
def kept(shed):
    shed.commit()
    return shed


def install_git(project):
    project.json("install", "git")
    return GuardedSandbox(project.root)


def finished(project):
    return [name for name, status in project.statuses().items() if status == "Complete"]


def notes(project):
    return sorted(note["text"] for note in project.json("note")["notes"])


def titles(project):
    return [item.title for item in project.backlog().items["P1.M1.T1"].children]


def clone(project, name="other"):
    project.git("clone", ".", project.root.with_name(name))
    return Sandbox(project.root.with_name(name))


def pull(project, other, *flags):
    project.git("pull", "--no-rebase", "--no-edit", *flags, other.root, "main", check=False)


def delete_plan(project):
    shutil.rmtree(project.root / "plan")


def reset(project):
    project.git("reset", "--hard")


@pytest.mark.parametrize("lose", [delete_plan, reset])
@pytest.mark.parametrize("writes_later", [False, True])
def test_uncommitted_changes_survive_a_new_branch_and_a_commit_of_code(kept, lose, writes_later):
    kept.json("mark", LIST, "done", "--note", "Use UTC")
    kept.git("switch", "-c", "feature")
    kept.git("add", kept.write("app.py", ""))
    kept.git("commit", "-m", "Code")
    lose(kept)
    if writes_later:
        kept.git("checkout", "--", ".")
        kept.json("mark", BORROW, "done")
        assert kept.codes() == ["changes-missing"]
    kept.json("restore")
    assert (finished(kept), notes(kept), kept.codes()) == ([LIST, BORROW][: 1 + writes_later], ["Use UTC"], [])


def test_a_lost_mark_comes_forward_into_a_later_session(kept):
    kept.json("mark", BORROW, "done")
    reset(kept)
    kept.revise("7 days", "8 days")
    kept.json("restore")
    assert finished(kept) == [BORROW] and "Update" in kept.backlog().subtasks()[-1].title and kept.codes() == []


def test_a_later_mark_here_outranks_a_lost_one(kept):
    kept.json("mark", LIST, BORROW, "done")
    reset(kept)
    kept.json("mark", LIST, "failed")
    kept.json("restore")
    assert (kept.statuses()[LIST], finished(kept), kept.codes()) == ("Failed", [BORROW], [])


def test_a_stash_is_no_loss_until_it_is_popped_and_deleted(kept):
    kept.git("branch", "feature")
    kept.json("mark", LIST, "done")
    kept.revise("7 days", "8 days")
    kept.git("stash", "-u")
    assert kept.codes() == [] and kept.json("restore")["restored"] == []
    kept.git("switch", "feature")
    kept.json("mark", RATE, "done")
    kept.commit()
    kept.git("switch", "main")
    kept.git("stash", "pop")
    delete_plan(kept)
    kept.json("restore")
    assert finished(kept) == [LIST] and kept.session().name.startswith("002")


@pytest.mark.parametrize("drop", [["reset", "--hard", "HEAD~1"], ["checkout", "-B", "main", "HEAD~1"]])
def test_a_dropped_commit_is_no_loss_even_once_git_has_forgotten_it(kept, drop):
    kept.json("mark", LIST, "done")
    kept.revise("7 days", "8 days")
    kept.commit()
    kept.git(*drop)
    assert kept.codes() == []
    kept.git("reflog", "expire", "--expire=now", "--all")
    kept.json("gc", "--days", 0)
    assert kept.codes() == [] and kept.json("restore")["restored"] == []
    assert b"Complete" in next(kept.root.glob(".git/planner/*/worktrees/*/log")).read_bytes()


@pytest.mark.parametrize("how", ["--soft", "--mixed"])
def test_a_commit_that_was_only_opened_again_is_uncommitted_work(kept, how):
    kept.json("mark", LIST, "done")
    kept.commit()
    kept.git("reset", how, "HEAD~1")
    kept.json("mark", BORROW, "done")
    reset(kept)
    kept.json("restore")
    assert finished(kept) == [LIST, BORROW]


def test_a_change_to_another_branchs_item_waits_for_that_branch(kept):
    kept.git("switch", "-c", "feature")
    added = kept.json("add", "Extra")["item"]["id"]
    kept.commit()
    kept.json("mark", added, "done")
    kept.git("switch", "--force", "main")
    assert kept.codes() == []
    kept.git("merge", "feature")
    kept.json("restore")
    assert finished(kept) == [added]


def test_what_two_merges_committed_comes_back_as_it_was(kept):
    kept = install_git(kept)
    kept.commit()
    other = install_git(clone(kept))
    for own, theirs in ((LIST, BORROW), (RATE, SIGN_IN)):
        pull(other, kept)
        for project, item in ((kept, own), (other, theirs)):
            project.json("mark", item, "done")
            project.commit()
        pull(kept, other)
    before = kept.files()
    delete_plan(kept)
    kept.json("restore")
    assert kept.files() == before and len(finished(kept)) == 4


@pytest.mark.parametrize("command", ["restore", "reconcile"])
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_merge_that_drops_one_side_is_found_in_any_clone_and_mended(kept, side, command):
    other = clone(kept)
    for project, name, item in ((kept, "One", LIST), (other, "Other", BORROW)):
        added = project.json("add", name, "--to", "P1.M1.T1")["item"]["id"]
        project.json("add", f"After {name}", "--to", "P1.M2.T1", "--depends-on", added)
        project.json("mark", item, "done", "--note", name)
        project.commit()
    pull(kept, other, "-X", side)
    fresh = clone(kept, "fresh")
    assert "changes-missing" in fresh.codes() and not fresh.json("guard", "--since", "HEAD~1", code=1)["ok"]
    fresh.json(command)
    assert (finished(fresh), notes(fresh), fresh.codes()) == ([LIST, BORROW], ["One", "Other"], [])
    assert all(
        fresh.titled(f"After {item.title}").dependencies == [item.id] for item in fresh.backlog().subtasks()[3:5]
    )
    fresh.commit()
    assert fresh.json("guard", "--since", "HEAD~2")["ok"]


def test_reconcile_mends_a_backlog_that_git_merged_as_text_into_one_id_twice(kept):
    other = clone(kept)
    for project, name in ((kept, "Alpha"), (other, "Beta")):
        project.json("add", name, "--to", "P1.M1.T1")
        project.commit()
    pull(kept, other)
    kept.json("reconcile")
    kept.commit()
    other.json("add", "Gamma", "--to", "P1.M1.T1")
    other.commit()
    pull(other, kept)
    other.json("reconcile")
    assert sorted(titles(other)[3:]) == ["Alpha", "Beta", "Gamma"] and other.codes() == []


@pytest.mark.parametrize("has_driver", [False, True])
@pytest.mark.parametrize("is_last", [False, True])
def test_a_reverted_mark_is_gone_for_good(kept, has_driver, is_last):
    if has_driver:
        kept = install_git(kept)
        kept.commit()
    for item in (LIST, SIGN_IN)[: 2 - is_last]:
        kept.json("mark", item, "done", "--note", item)
        kept.commit()
    if kept.git("revert", "--no-edit", "HEAD" if is_last else "HEAD~1", check=False).returncode:
        kept.json("reconcile")
        kept.git("revert", "--continue")
    assert finished(kept) == notes(kept) == ([] if is_last else [SIGN_IN]) and kept.codes() == []
    assert kept.json("guard", "--since", "HEAD~1")["ok"] and kept.json("restore")["restored"] == []


@pytest.mark.parametrize("commits_at_once", [False, True])
def test_a_session_can_be_reverted(kept, commits_at_once):
    kept = install_git(kept)
    kept.commit()
    kept.revise("7 days", "8 days")
    kept.commit()
    assert "git revert" in kept.error("undo")["hint"]
    kept.git("revert", "--no-edit" if commits_at_once else "--no-commit", "HEAD")
    kept.git("commit", "--no-edit", check=not commits_at_once)
    assert kept.codes() == [] and kept.json("guard", "--since", "HEAD~1")["ok"]


def test_an_accepted_deletion_can_be_committed_and_taken_back(kept):
    kept = install_git(kept)
    kept.commit()
    kept.revise("7 days", "8 days")
    kept.commit()
    kept.git("rm", "-r", kept.session())
    assert "--accept" in kept.git("commit", "-m", "Refused", check=False).stderr
    kept.json("restore", "--accept")
    kept.commit()
    assert clone(kept).codes() == [] and kept.json("guard", "--since", "HEAD~1")["ok"]
    kept.json("undo")
    assert kept.codes() == ["session-missing"]
    kept.json("restore")
    assert kept.session().name.startswith("002")


def test_all_of_a_plan_can_be_let_go(kept):
    delete_plan(kept)
    kept.json("restore", "--accept")
    kept.git("add", "-A")
    assert kept.json("guard", "--staged")["ok"] and kept.json("start")["warnings"] == [] and kept.codes() == []


def test_a_deletion_that_was_committed_is_still_a_loss(kept):
    kept.revise("7 days", "8 days")
    kept.commit()
    shutil.rmtree(kept.session())
    kept.commit()
    fresh = clone(kept)
    assert fresh.codes() == ["session-missing"]
    fresh.json("restore")
    assert fresh.json("start")["action"] == "resumed" and fresh.codes() == []


@pytest.mark.parametrize("renumbers", [False, True])
def test_a_dropped_item_comes_back_though_its_id_was_taken(shed, renumbers):
    def drop(backlog):
        backlog.remove(backlog.items[BORROW if renumbers else RATE])
        for number, item in enumerate(backlog.items["P1.M1.T1"].children, 1):
            item.node["id"] = f"P1.M1.T1.S{number}"

    shed.json("mark", BORROW, RATE, "done", "--note", "Made")
    before = titles(shed)
    shed.edit_tasks(drop)
    shed.json("add", "Extra", "--to", "P1.M1.T1")
    shed.json("restore")
    assert sorted(titles(shed)) == sorted([*before, "Extra"]) and shed.codes() == []
    assert shed.titled("Extra").status == "Planned" and len(finished(shed)) == 2
    assert sorted(shed.json("note")["notes"][0]["items"]) == finished(shed)


def test_restore_keeps_the_harmless_part_of_an_edit(shed):
    def edit(backlog):
        backlog.remove(backlog.items[RATE])
        backlog.items[LIST].node["story_points"] = 8
        backlog.add(backlog.items["P1.M2.T1"], backlog.items[SIGN_IN].node | {"id": "P1.M2.T1.S2", "title": "Mine"})

    shed.edit_tasks(edit)
    shed.json("restore")
    assert RATE in shed.statuses() and shed.titled("Mine") and shed.backlog().items[LIST].points == 8


@pytest.mark.parametrize("writes_later", [False, True])
def test_checking_out_an_earlier_backlog_alone_is_a_setback(kept, writes_later):
    kept.json("mark", LIST, "implementing")
    kept.json("edit", BORROW, "--points", 5)
    kept.git("checkout", "--", kept.session() / "tasks.json")
    if writes_later:
        kept.json("mark", RATE, "done")
    assert kept.codes() == ["work-set-back"]
    kept.json("restore")
    assert (kept.statuses()[LIST], kept.backlog().items[BORROW].points, kept.codes()) == ("Implementing", 5, [])


def test_undo_does_not_reach_past_a_change_that_is_missing(kept):
    kept.json("mark", LIST, "done")
    kept.commit()
    kept.json("mark", BORROW, "done")
    reset(kept)
    assert kept.error("undo")["code"] == "changes-missing"


def test_next_is_never_done_while_items_have_vanished(shed):
    shed.edit_tasks(lambda backlog: [backlog.remove(backlog.items[name]) for name in ("P1.M2", "P1.M3")])
    for command in ("next", "status"):
        assert "vanished" in shed.json(command)["warnings"][0]
    shed.json("mark", "P1", "done")
    assert shed.json("next", code=3)["state"] == "blocked" and "vanished" in shed.run("next").out + shed.run("next").err
    shed.json("restore", "--accept")
    assert json.loads(shed.run("next", "--json").out)["state"] == "done"


@pytest.mark.parametrize("is_finished", [False, True])
def test_next_warns_when_git_took_an_item_with_its_record(kept, is_finished):
    kept.json("mark", "P1" if is_finished else LIST, "done")
    kept.commit()
    kept.json("add", "Extra")
    reset(kept)
    for _ in range(2):
        for command in ("next", "status"):
            assert "planner restore" in kept.run(command).out and "Done" not in kept.run(command).out
        kept.json("note", "A later write")
    kept.json("restore", "--accept")
    assert "warning" not in kept.run("next").out


def test_a_clone_is_not_done_while_a_commit_has_lost_work(kept):
    kept.json("mark", "P1", "done")
    kept.commit()
    kept.json("add", "Extra")
    kept.commit()
    kept.git("checkout", "HEAD~1", "--", "plan")
    kept.commit()
    assert clone(kept).json("next", code=3)["state"] == "blocked"


@pytest.mark.parametrize("how", ["reset", "ours", "theirs"])
def test_a_lost_import_takes_away_no_work_that_was_done_meanwhile(kept, how):
    kept.git("switch", "-c", "feature")
    kept.json("import", kept.write("../tasks.md", "- [ ] T001 Alpha\n- [ ] T002 Beta\n"))
    if how != "reset":
        kept.commit()
    kept.git("switch", "--force", "main")
    kept.json("mark", BORROW, SIGN_IN, "done", "--note", "Made")
    kept.commit()
    kept.git("merge", "feature", *([] if how == "reset" else ["-X", how]))
    kept.json("restore")
    assert len(kept.statuses()) == 7 and len(finished(kept)) == 2 and kept.codes() == []
    assert kept.titled("Alpha").status == "Planned" and kept.json("show", kept.titled("FR-002").id)["notes"]


def test_a_lost_undo_takes_away_no_item_that_was_finished_since(kept):
    added = kept.json("add", "Extra", "--to", "P1.M1.T1")["item"]["id"]
    kept.commit()
    kept.json("undo")
    reset(kept)
    kept.json("mark", added, "done")
    assert kept.json("restore")["changes"] == [] and finished(kept) == [added] and kept.codes() == []


def test_lost_dependencies_merge_but_make_no_loop(kept):
    kept.json("edit", BORROW, "--depends-on", RATE)
    kept.json("edit", SIGN_IN, "--depends-on", LIST)
    reset(kept)
    kept.json("edit", RATE, "--depends-on", BORROW)
    kept.json("edit", SIGN_IN, "--depends-on", RATE)
    kept.json("restore")
    assert [kept.backlog().items[name].dependencies for name in (BORROW, SIGN_IN)] == [[], [RATE, LIST]]


def test_a_prd_that_moved_on_purpose(kept):
    kept = install_git(kept)
    kept.commit()
    kept.git("mv", "PRD.md", "product.md")
    assert "planner start --prd" in kept.git("commit", "-m", "Refused", check=False).stderr
    assert kept.json("start", "--prd", "product.md")["action"] == "resumed"
    kept.commit()
    fresh = clone(kept)
    assert fresh.json("status")["warnings"] == [] and fresh.json("restore")["restored"] == [] and fresh.codes() == []
    assert fresh.json("guard", "--since", "HEAD~1")["ok"]


def test_a_snapshot_that_was_reformatted_before_its_first_commit(kept):
    kept.revise("## 4.", "* A starred line must work.\n\n## 4.")
    for name in ("PRD.md", kept.session() / "prd_snapshot.md"):
        kept.edit("* A", "- A", name)
    kept.commit()
    for project in (clone(kept), kept):
        project.json("gc", "--days", 0)
        (finding,) = project.json("audit", code=1)["findings"]
        project.json(*re.findall("`planner ([^`]+)`", finding["hint"])[0].split())
        assert project.json("start")["new_work"] == [] and project.codes() == []
    assert "* A" in kept.read(kept.session(1) / "prd_snapshot.md")


def test_formatters_are_kept_off_the_plan(empty):
    empty.write("PRD.md", PRD)
    empty.write("package.json", '{"devDependencies": {"prettier": "3"}}')
    empty.write(".prettierignore", "dist\n")
    empty.write("dprint.json", "{}")
    assert [warning.count("plan/") for warning in empty.json("start")["warnings"]] == [1, 1]
    assert empty.read(".prettierignore").splitlines()[::3] == ["dist", "/plan/"]
    assert empty.revise("7 days", "8 days")["warnings"] == [] and not (empty.root / ".markdownlintignore").exists()


def test_gc_removes_only_what_git_holds_or_was_let_go(kept):
    kept.json("mark", LIST, "done", "--note", "Committed")
    kept.commit()
    for text in ("Let go", "Only here"):
        kept.json("note", text)
        reset(kept)
        if text == "Let go":
            kept.json("restore", "--accept")
            kept.commit()
    assert kept.json("gc")["bytes"] == 0 < kept.json("gc", "--days", 0)["bytes"]
    delete_plan(kept)
    kept.json("restore")
    assert notes(kept) == ["Committed", "Only here"]
    kept.commit()
    kept.json("gc", "--days", 0)
    assert b"Only here" not in next(kept.root.glob(".git/planner/*/worktrees/*/log")).read_bytes()
