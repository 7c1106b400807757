"""Every command that writes is killed, or denied, at each of its writes, syncs and renames, on a real file system."""

import errno
import json
import os
import shutil
import signal
import time
from itertools import count, cycle
from pathlib import Path

import pytest

from planner.store import disk
from tests.sandbox import BORROW, LIST, PRD, RATE, Sandbox, flat_backlog
from tests.system.depth import EVERY_COMBINATION, EXHAUSTIVE

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

FAULTS = {"kill": "kill", "disk full": errno.ENOSPC, "denied": errno.EACCES}
NO_SUCH_STEP = 99

# A round goes through a command's steps with a stride, and takes its faults in turn.
if EVERY_COMBINATION:
    ROUNDS = {name: ([name], 1) for name in FAULTS}
elif EXHAUSTIVE:
    ROUNDS = {"kills": (["kill"], 1), "errors": (["disk full", "denied"], 7)}
else:
    ROUNDS = {"sample": (list(FAULTS), 7)}


def foreign(project):
    for name in ("session.json", "history.jsonl"):
        (project.session() / name).unlink()
    shutil.rmtree(project.root / ".planner")


def forked(project):
    other = Sandbox(shutil.copytree(project.root, project.root.with_name("other")))
    other.revise("7 days", "8 days")
    project.revise("works once", "works twice")
    shutil.copytree(other.session(), project.root / "plan" / other.session().name)


SCENES = {
    "reconcile": (forked, ["reconcile"]),
    "note": (None, ["note", "Remember"]),
    "claim": (None, ["next", "--claim", "--scope", RATE, "--as", "ada"]),
    "install": (None, ["install", "claude"]),
    "first start": (lambda project: [shutil.rmtree(project.root / name) for name in ("plan", ".planner")], ["start"]),
    "delta": (lambda project: project.edit("7 days", "8 days"), ["start"]),
    "mark": (None, ["mark", RATE, "done"]),
    "mark after a hand edit": (lambda project: project.edit_tasks(lambda backlog: None), ["mark", RATE, "done"]),
    "mark in another tool's plan": (foreign, ["mark", RATE, "done"]),
    "add": (None, ["add", "Extra"]),
    "edit": (None, ["edit", BORROW, "--title", "Other"]),
    "import": (None, ["import", "other.json", "--replace"]),
    "bugfix": (None, ["bugfix", "bugs.md"]),
    "reset": (None, ["reset"]),
    "undo": (None, ["undo"]),
    "undo a session": (lambda project: project.revise("7 days", "8 days"), ["undo"]),
    "checkpoint": (None, ["checkpoint", "create", "other"]),
    "checkpoint restore": (None, ["checkpoint", "restore", "saved"]),
    "restore": (lambda project: shutil.rmtree(project.root / "plan"), ["restore"]),
    "restore dropped items": (
        lambda project: [
            project.edit_tasks(lambda backlog: backlog.remove(backlog.items[RATE])),
            project.json("mark", BORROW, "done"),
        ],
        ["restore"],
    ),
    "migrate": (foreign, ["migrate"]),
}


def run_with_fault(project, command, fault, position):
    """The command's exit code, or NO_SUCH_STEP if it has fewer steps than `position`."""
    if fault != "kill":
        return run_until_fault(project, command, fault, position)
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        os._exit(run_until_fault(project, command, fault, position))
    finally:
        os._exit(70)


def run_until_fault(project, command, fault, position):
    steps = count()

    def faulty(real, half_done=None):
        def step(*arguments, **options):
            if (at := next(steps)) == position or (at > position and fault == errno.ENOSPC and half_done):
                if half_done:
                    half_done(*arguments)
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise OSError(fault, os.strerror(fault))
            return real(*arguments, **options)

        return step

    def write_half(path, data, mode="wb"):
        with open(path, mode) as file:
            file.write(data[: len(data) // 2])

    def make_folder(path, *arguments, real=os.mkdir):
        """Asking for a folder that is there changes nothing, so it is no step."""
        if os.path.isdir(path):
            return real(path, *arguments)
        return faulty(real)(path, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "sleep", lambda seconds: None)  # before a refused rename is tried again
        patch.setattr(disk, "write_durably", faulty(disk.write_durably, write_half))
        patch.setattr(Path, "write_bytes", faulty(Path.write_bytes, write_half))
        # A killed process loses nothing for want of a sync. fstat too needs an open file.
        patch.setattr(os, "fsync", faulty(os.fstat))
        patch.setattr(os, "replace", faulty(os.replace))
        patch.setattr(os, "mkdir", make_folder)
        code = project.run(*command).code
    return code if next(steps) > position else NO_SUCH_STEP


def state(project):
    output = project.run("status", "--json")
    status = json.loads(output.out)
    return [status.get(key) for key in ("session", "tree", "open_bugfixes")] if not output.code else None


@pytest.mark.parametrize(("faults", "stride"), ROUNDS.values(), ids=ROUNDS)
@pytest.mark.parametrize("scene", SCENES)
def test_the_plan_is_in_its_old_state_or_its_new_one(empty, tmp_path, scene, faults, stride):
    prepare, command = SCENES[scene]
    empty.write("PRD.md", PRD)
    empty.write("other.json", json.dumps(flat_backlog(2)))
    empty.write("bugs.md", "- It crashes.\n")
    for step in (["start"], ["checkpoint", "create", "saved"], ["mark", LIST, "done"]):
        empty.json(*step)
    if prepare:
        prepare(empty)
    old = state(empty)
    unharmed = Sandbox(shutil.copytree(empty.root, tmp_path / "unharmed"))
    unharmed.json(*command)
    new = state(unharmed)
    for position, fault in zip(count(0, stride), cycle(faults)):
        project = Sandbox(shutil.copytree(empty.root, tmp_path / str(position)))
        code = run_with_fault(project, command, FAULTS[fault], position)
        if code == NO_SUCH_STEP:
            break
        assert code in (0, 1, -signal.SIGKILL), (fault, position)
        found = state(project)
        assert found in ([new] if code == 0 else [old, new]), (fault, position)
        if code and (found != new or command[0] in ("migrate", "restore")):
            project.json(*command)
        assert state(project) == new and project.codes() == [], (fault, position)
        project.json("mark", LIST, "failed")
        assert project.codes() == [] and project.json("restore")["restored"] == [], (fault, position)
    assert position > 2
