"""The oldest commit of a shallow clone seems to add every file, and no subtask is credited with that."""

import pytest

from tests.runner.scripted import posix_only
from tests.sandbox import BORROW, LIST, RATE, REMINDERS, SIGN_IN, Sandbox
from tests.system.depth import exhaustive_only

pytestmark = posix_only
AGENT = 'echo made > "$PLANNER_ITEM.txt"'


@pytest.fixture
def origin(shed):
    shed.write("older-than-the-plan.txt", "Nobody's work.\n")
    shed.commit()
    return shed


def clone(origin, depth):
    target = origin.root.parent / f"depth-{depth}"
    origin.git("clone", "--depth", depth, origin.root.as_uri(), target)
    return Sandbox(target)


def files_by_subtask(project):
    files = {name: project.json("show", name)["proof"]["files"] for name in project.statuses()}
    return {name: own for name, own in files.items() if own}


@exhaustive_only
@pytest.mark.parametrize(("depth", "known"), [(1, []), (3, [RATE, SIGN_IN])])
def test_work_that_a_run_landed_has_its_own_files_or_none(origin, depth, known):
    assert origin.json("run", "--command", AGENT, "--max", 4)["completed"] == [LIST, BORROW, RATE, SIGN_IN]
    shallow = clone(origin, depth)
    assert files_by_subtask(shallow) == {name: [f"{name}.txt"] for name in known}

    shallow.edit("7 days", "14 days")
    shallow.edit("works once", "works twice")
    said = [shallow.run(*command, "--json").out for command in (["show", "P1"], ["trace", "FR-002"], ["diff"])]
    said.append(shallow.read(shallow.json("report")["path"]))
    assert not any("older-than-the-plan" in text or f"{BORROW}.txt" in text for text in said)
    assert shallow.codes() == []


def test_work_that_a_person_marked_has_its_own_files_or_none(origin):
    for name in (LIST, BORROW, RATE):
        origin.write(f"{name}.txt", "made")
        origin.json("mark", name, "done")
        origin.commit()
    assert files_by_subtask(clone(origin, 2)) == {RATE: [f"{RATE}.txt"]}


def test_new_work_is_known_and_so_is_the_old_once_it_is_fetched(origin):
    origin.json("run", "--command", AGENT, "--max", 4)
    shallow = clone(origin, 1)
    shallow.json("run", "--command", AGENT)
    assert files_by_subtask(shallow) == {REMINDERS: [f"{REMINDERS}.txt"]}
    shallow.git("fetch", "--unshallow")
    assert files_by_subtask(shallow) == {name: [f"{name}.txt"] for name in shallow.statuses()}
