"""Claims and notes belong to an item, whatever becomes of its id and title."""

import json
import shutil

import pytest

from planner.services.load.plan import Plan
from tests.sandbox import BORROW, LIST, PRD, RATE, GuardedSandbox, Sandbox, flat_backlog
from tests.system.depth import exhaustive_only

TASK, FOURTH = "P1.M1.T1", "P1.M1.T1.S4"


def identities(project):
    loaded = Plan.at(project.root).open()
    return {item.id: found.identities[0] for item, found in loaded.identify().items()}


def held(project):
    return {claim["id"]: claim["agent"] for claim in project.json("claims")["claims"]}


def notes(project, item):
    return [note["text"] for note in project.json("show", item)["notes"]]


def test_claimed_work_is_no_untouched_draft(shed):
    shed.write("other.json", json.dumps(flat_backlog(2)))
    shed.json("next", "--claim", "--as", "ada")
    error = shed.error("import", "other.json")
    assert error["code"] == "work-in-the-way" and LIST in error["message"]


def test_an_id_that_an_import_frees_inherits_nothing_and_undo_gives_it_back(shed):
    shed.json("next", "--claim", "--as", "ada")
    shed.json("mark", LIST, "--note", "Mine", "--tokens", 5, "--as", "ada")
    shed.write("same.json", (shed.session() / "tasks.json").read_bytes())
    shed.json("import", "same.json", "--replace")
    assert (held(shed), notes(shed, LIST), shed.json("show", LIST)["tokens"]) == ({}, [], 0)
    shed.json("undo")
    assert (notes(shed, LIST), shed.json("show", LIST)["tokens"]) == (["Mine"], 5)


@pytest.mark.parametrize("title", ["Extra", "Other"])
def test_an_id_that_undo_frees_inherits_nothing(shed, title):
    shed.json("add", "Extra", "--to", TASK)
    first = identities(shed)[FOURTH]
    shed.json("next", "--claim", "--scope", FOURTH, "--as", "ada")
    shed.json("undo")
    shed.json("add", title, "--to", TASK)
    assert shed.json("show", FOURTH)["claimed_by"] is None and held(shed) == {}
    assert identities(shed)[FOURTH] != first


def test_a_checkpoint_brings_back_items_and_not_only_their_titles(shed):
    shed.json("note", "On the draft", "--item", LIST)
    shed.json("checkpoint", "create", "draft")
    shed.write("other.json", json.dumps(flat_backlog(2)))
    shed.json("import", "other.json", "--replace")
    shed.json("note", "On the import", "--item", LIST)
    shed.json("checkpoint", "restore", "draft")
    assert notes(shed, LIST) == ["On the draft"] and shed.codes() == []


def test_identity_survives_retitling_and_a_delta(shed):
    before = identities(shed)
    shed.json("next", "--claim", "--scope", BORROW, "--as", "ada")
    shed.json("edit", LIST, "--title", "Another title")
    shed.revise("7 days", "8 days")
    shed.edit_tasks(lambda backlog: backlog.set(backlog.items[BORROW], "title", "By hand"))
    assert identities(shed) == before and len(set(before.values())) == len(before)
    assert held(shed) == {BORROW: "ada"} and shed.error("mark", BORROW, "done")["code"] == "claimed"


@exhaustive_only
@pytest.mark.parametrize("titles", [("Alpha", "Beta"), ("Write tests", "Write tests")])
def test_claims_and_notes_follow_an_item_that_a_merge_renumbers(shed, titles):
    shed.commit()
    shed.json("install", "git")
    shed = GuardedSandbox(shed.root)
    shed.commit()
    shed.git("branch", "other")
    for branch, title, scope in zip(("main", "other"), titles, ("a", "b"), strict=True):
        shed.git("switch", branch)
        shed.json("add", title, "--to", TASK, "--scope", f"Do {scope}.")
        shed.json("note", f"About {scope}", "--item", FOURTH)
        shed.json("next", "--claim", "--scope", FOURTH, "--as", scope)
        shed.commit()
    shed.git("merge", "main")
    for _ in ("as git left it", "after a write"):
        for item in shed.backlog().items[TASK].children[3:]:
            scope = "a" if "Do a." in item.text else "b"
            assert (notes(shed, item.id), held(shed)[item.id]) == ([f"About {scope}"], scope)
        shed.json("note", "A write")
    assert shed.codes() == []


def test_every_clone_derives_the_same_identities_without_a_write(empty, tmp_path):
    empty.write("PRD.md", PRD)
    empty.json("start")
    for name in ("session.json", "history.jsonl"):
        (empty.session() / name).unlink()
    shutil.rmtree(empty.root / ".planner")
    clone = Sandbox(shutil.copytree(empty.root, tmp_path / "clone"))
    before, found = empty.files("."), identities(empty)
    assert empty.files(".") == before
    clone.json("edit", LIST, "--title", "Retitled at the first write")
    shutil.rmtree(clone.root / ".planner")
    assert identities(clone) == found


def test_the_kept_identities_are_those_that_the_journal_gives(shed):
    shed.write("other.json", json.dumps(flat_backlog(2)))
    shed.edit("7 days", "8 days")
    for command in (
        ["add", "Extra"],
        ["start"],
        ["import", "other.json", "--append"],
        ["undo"],
        ["mark", LIST, "done"],
    ):
        shed.json(*command)
        kept = identities(shed)
        shutil.rmtree(shed.root / ".planner/worktrees/root/cache")
        assert identities(shed) == kept, command


def test_a_deleted_item_passes_nothing_to_its_namesake_in_another_task(shed):
    kept = shed.json("add", "Write tests", "--to", "P1.M1.T1", "--scope", "For lending.")["item"]["id"]
    gone = shed.json("add", "Write tests", "--to", "P1.M2.T1", "--scope", "For sign-in.")["item"]["id"]
    shed.json("note", "About sign-in", "--item", gone)
    shed.json("next", "--claim", "--scope", gone, "--as", "ada")
    shed.edit_tasks(lambda backlog: backlog.remove(backlog.items[gone]))
    shed.json("note", "A write")
    assert (notes(shed, kept), shed.json("show", kept)["claimed_by"]) == ([], None) and shed.codes()


def test_a_delta_that_drafts_a_freed_id_and_title_makes_another_item(shed):
    shed.edit("## 4.", "## Search\n\nFind a tool.\n\n## 4.")
    shed.json("start")
    item = shed.titled("Search")
    first = identities(shed)[item.id]
    shed.json("note", "Old", "--item", item.id)
    shed.write("same.json", json.dumps({"backlog": shed.backlog().document["backlog"][:1]}))
    shed.json("import", "same.json", "--replace")
    shed.revise("## Search\n\nFind a tool.\n\n", "")
    shed.revise("## 4.", "## Search\n\nLook up members by street.\n\n## 4.")
    new = shed.titled("Search")
    assert (new.id, notes(shed, new.id)) == (item.id, []) and identities(shed)[new.id] != first


def test_a_stale_name_does_not_outweigh_the_current_one(shed):
    title = shed.backlog().items[RATE].title
    shed.json("edit", RATE, "--title", "Stars")
    shed.json("note", "On stars", "--item", RATE)

    def insert(backlog):
        item = backlog.items[RATE]
        backlog.renumber(item, FOURTH)
        backlog.add(item.parent, dict(item.node, id=RATE, title=title, context_scope="New."), 2)

    shed.edit_tasks(insert)
    assert (notes(shed, RATE), notes(shed, FOURTH)) == ([], ["On stars"])


@exhaustive_only
@pytest.mark.parametrize("merge", [("other", "main"), ("main", "other")])
def test_namesakes_whose_scopes_were_edited_keep_their_notes_in_a_merge(shed, merge):
    shed.commit()
    shed.json("install", "git")
    shed = GuardedSandbox(shed.root)
    shed.commit()
    shed.git("branch", "other")
    for branch, scope in (("main", "a"), ("other", "b")):
        shed.git("switch", branch)
        shed.json("add", "Write tests", "--to", TASK, "--scope", f"Draft {scope}.")
        shed.json("edit", FOURTH, "--scope", f"Do {scope}.")
        shed.json("note", f"About {scope}", "--item", FOURTH)
        shed.commit()
    shed.git("switch", merge[0])
    shed.git("merge", merge[1])
    for item in shed.backlog().items[TASK].children[3:]:
        assert notes(shed, item.id) == ["About a" if "Do a." in item.text else "About b"]


def test_deleting_the_first_of_two_namesakes_and_closing_the_gap(shed):
    for scope in "ab":
        added = shed.json("add", "Write tests", "--to", TASK, "--scope", f"Do {scope}.")["item"]["id"]
        shed.json("note", f"About {scope}", "--item", added)

    def drop(backlog):
        backlog.remove(backlog.items[FOURTH])
        backlog.renumber(backlog.items[added], FOURTH)

    shed.edit_tasks(drop)
    assert notes(shed, FOURTH) == ["About b"]
