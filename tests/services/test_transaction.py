import errno
import json
import os

import pytest

import planner
from planner.services.caller import Caller
from planner.services.transaction import transaction
from tests.sandbox import BORROW, LIST, flat_backlog


def claim_and_start(project):
    item = planner.next(project.root, claim=True, agent="ada").item
    planner.mark(item.id, "implementing", project.root, agent="ada")


def test_steps_share_one_transaction_and_nothing_shows_until_it_ends(shed):
    before = shed.files()
    with transaction(shed.root, Caller()):
        claim_and_start(shed)
        planner.note("Begun", shed.root, item=LIST, agent="bob")
        planner.mark(BORROW, "done", shed.root)
        assert shed.files() == before and shed.json("claims")["claims"] == []
    shown = shed.json("show", LIST)
    assert (shown["item"]["status"], shown["claimed_by"]) == ("Implementing", "ada")
    assert [(note["text"], note["actor"]) for note in shown["notes"]] == [("Begun", "bob")]
    assert [entry["op"] for entry in shed.json("log")["entries"]] == ["mark", "note", "mark", "start"]
    assert shed.codes() == [] and not list(shed.session().glob(".*"))


def test_a_step_that_fails_leaves_no_earlier_step_made(shed):
    before = shed.files()
    with pytest.raises(planner.PlannerError, match="none of it"), transaction(shed.root, Caller()):
        claim_and_start(shed)
        with pytest.raises(planner.PlannerError):
            planner.mark("P9", "done", shed.root)
    assert shed.files() == before and shed.json("claims")["claims"] == []


def test_a_claim_is_taken_back_if_its_start_cannot_be_written(shed, monkeypatch):
    replace, before = os.replace, shed.files()

    def full_disk(source, target):
        if str(target).endswith("tasks.json"):
            raise OSError(errno.ENOSPC, "No space left")
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(planner.SessionFileError), transaction(shed.root, Caller()):
        claim_and_start(shed)
    assert shed.files() == before and shed.json("claims")["claims"] == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_before_the_rename_voids_every_step(shed):
    if not (child := os.fork()):
        os.replace = lambda source, target: os._exit(0)
        with transaction(shed.root, Caller()):
            planner.mark(LIST, "done", shed.root, note="First")
            planner.mark(BORROW, "done", shed.root)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert set(shed.statuses().values()) == {"Planned"}
    assert shed.json("note", "--list")["notes"] == [] and shed.codes() == []
    shed.json("mark", BORROW, "failed")
    assert len(shed.json("log")["entries"]) == 2 and shed.codes() == []


@pytest.mark.parametrize(
    "command",
    [
        ["start"],
        ["import", "other.json", "--replace"],
        ["undo"],
        ["checkpoint", "restore", "saved"],
        ["restore"],
        ["restore", "--accept"],
        ["reconcile"],
        ["migrate"],
        ["gc", "--days", "0"],
    ],
    ids=" ".join,
)
def test_any_role_may_make_a_dry_run_and_it_writes_nothing(shed, command):
    shed.write("other.json", json.dumps(flat_backlog(2)))
    shed.json("checkpoint", "create", "saved")
    shed.json("mark", LIST, BORROW, "done")
    shed.edit("7 days", "8 days")
    before = shed.files(".")
    assert shed.json(*command, "--dry-run", "--as", "ada", "--role", "builder")["dry_run"]
    assert shed.files(".") == before
