"""Claims and notes belong to an item, whatever becomes of its id and title."""

import json
import shutil

import pytest

from planner.services.loading.plan import Plan
from tests.sandbox import BORROW, LIST, PRD, Sandbox, flat_backlog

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


@pytest.mark.parametrize("titles", [("Alpha", "Beta"), ("Write tests", "Write tests")])
def test_claims_and_notes_follow_an_item_that_a_merge_renumbers(shed, titles):
    shed.commit()
    shed.json("install", "git")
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
