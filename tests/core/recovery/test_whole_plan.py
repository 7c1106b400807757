"""The one decision, as a table. Each row says where a mark's record is, and whether the plan must have it."""

import json

import pytest

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.file import TasksFile
from planner.core.hashes import seal
from planner.core.journal.lines import encode_records
from planner.core.journal.records import Record, baseline_of
from planner.core.recovery.sources import Copy, InGit, Logged, LoggedSession, Period, WorkingSession
from planner.core.recovery.whole_plan import whole_plan
from tests.sandbox import BORROW, LIST, flat_backlog

KEY = "001_0123456789ab"


def tasks(first="Planned", count=3):
    document = flat_backlog(count)
    backlog = TasksFile(json.dumps(document, indent=2).encode(), "tasks.json")
    backlog.backlog.set(backlog.backlog.items[LIST], "status", first)
    backlog.backlog.roll_up(backlog.backlog.subtasks())
    backlog.store_changes()
    return backlog


def record(op, tick, **keys):
    return Record(op, id=f"{op}{tick}", time="2026-01-01T00:00:00Z", tick=tick, **keys)


START = record("start", 1, after=seal(tasks().data), baseline=baseline_of(tasks().backlog, {}))
CHANGE = FieldChange(tasks().backlog.items[LIST].as_mention(), "status", "Planned", "Complete")
MARK = record("mark", 2, before=START.after, after=seal(tasks("Complete").data), changes=[CHANGE])
ACCEPT = record("accept", 3, before=START.after, after=START.after, lets_go=[MARK.id])
UNDO = record("undo", 4, before=START.after, after=START.after, undoes=ACCEPT.id)


def lines(*records):
    return {own.id: encode_records([own]).strip() for own in records}


def decide(places, working):
    log = LoggedSession(lines(START), [Period({}, frozenset([START.id]), [])])
    in_git = {"on_branch": lines(START), "off_branch": {}, "dropped": {}}
    for place in places.split():
        (log.lines if place == "log" else in_git[place]).update(lines(MARK))
    git = InGit(**{place: {KEY: own} for place, own in in_git.items()})
    copies = [[Copy("a copy", frozenset([START.id]), lambda: tasks().data)]]
    return whole_plan({KEY: working} if working else {}, Logged({KEY: log}), git, lambda key: copies)[KEY]


@pytest.mark.parametrize("loss", ["the mark", "tasks.json too", "the session"])
@pytest.mark.parametrize(
    ("places", "is_missing"),
    [
        ("", False),
        ("log", True),
        ("on_branch", True),
        ("log on_branch", True),
        ("on_branch off_branch", True),
        ("on_branch dropped", True),
        ("off_branch", False),
        ("log off_branch", False),
        ("dropped", False),
        ("log dropped", False),
    ],
)
def test_where_a_record_is_decides_whether_it_is_missing(places, is_missing, loss):
    working = {"the mark": WorkingSession([START], tasks()), "tasks.json too": WorkingSession([START], None)}.get(loss)
    whole = decide(places, working)
    assert (MARK.id in [own.id for own in whole.missing], whole.is_gone) == (is_missing, loss == "the session")
    assert whole.tasks.data == tasks("Complete" if is_missing else "Planned").data and whole.repair is None


@pytest.mark.parametrize("places", ["log", "on_branch"])
@pytest.mark.parametrize(("later", "is_missing"), [([ACCEPT], False), ([ACCEPT, UNDO], True)])
def test_what_was_let_go_is_not_missing_unless_that_was_undone(places, later, is_missing):
    whole = decide(places, WorkingSession([START, *later], tasks()))
    assert bool(whole.missing) == is_missing == (whole.tasks.backlog.items[LIST].status == "Complete")


@pytest.mark.parametrize(
    ("found", "dropped", "set_back"),
    [
        (tasks("Complete"), [], []),
        (tasks("Complete", count=4), [], []),
        (tasks("Complete", count=1), [BORROW, "P1.M1.T1.S3"], []),
        (tasks("Planned"), [], [LIST]),
        (tasks("Failed", count=2), ["P1.M1.T1.S3"], [LIST]),
    ],
)
def test_only_the_harm_of_a_hand_edit_is_taken_back(found, dropped, set_back):
    whole = decide("log", WorkingSession([START, MARK], found))
    assert (whole.missing, whole.dropped, whole.set_back) == ([], dropped, set_back)
    assert whole.tasks.data == tasks("Complete", count=max(3, len(found.backlog.subtasks()))).data
