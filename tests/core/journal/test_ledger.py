import json
from pathlib import Path

import pytest

from planner.core.backlog.tree import Backlog
from planner.core.journal.ledger import Ledger
from planner.core.journal.lines import decode_journal
from planner.core.journal.links import NO_LINK, ItemState, PrdLink
from planner.core.journal.notes import read_notes
from tests.core.backlog.outlines import S1, S2, named
from tests.core.journal.stories import Story

OLD_PLAN = Path(__file__).parents[2] / "promises/v0_1_0/committed/plan"


@pytest.mark.parametrize(
    ("statuses", "attempts", "started", "finished"),
    [
        ("Ready", 0, None, None),
        ("Researching Implementing", 1, 0, None),
        ("Complete", 1, None, 0),
        ("wip done", 1, 0, 1),
        ("Implementing Failed Implementing Complete", 2, 0, 3),
        ("Failed Complete Planned", 2, None, None),
        ("Obsolete", 0, None, None),
    ],
)
def test_attempts_and_times(statuses, attempts, started, finished):
    story = Story()
    times = {at: story.set("a", "status", status).time for at, status in enumerate(statuses.split())}
    history = story.history("a")
    assert (history.attempts, history.started, history.finished) == (attempts, times.get(started), times.get(finished))
    assert history.touched and not story.history("b").touched


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (lambda story: story.note("a"), (5, "save", "No", 1)),
        (lambda story: story.begin("002"), (5, "save", "No", 1)),
        (lambda story: story.undo(story.records[-1]), (2, "plan", None, 1)),
        (lambda story: story.set("a", "status", "Planned", "reset", source=None), (0, None, None, 0)),
        (lambda story: story.undo(story.set("a", "status", "Planned", "reset", source=None)), (5, "save", "No", 1)),
    ],
    ids=["note", "delta", "undo", "reset", "undone reset"],
)
def test_remarks_add_up_until_they_are_undone_or_reset(then, expected):
    story = Story()
    story.set("a", "status", "Implementing", tokens=2, step="plan")
    story.set("a", "status", "Failed", tokens=3, step="save", error="No")
    then(story)
    history = story.history("a")
    assert (history.tokens, history.step, history.error, history.attempts) == expected


@pytest.mark.parametrize(
    ("happen", "touched"),
    [
        (lambda story: story.note("a"), True),
        (lambda story: story.set("a", "story_points", 3), True),
        (lambda story: story.undo(story.set("a", "status", "Complete")), False),
        (lambda story: [story.backlog.set(story.backlog.items[S1], "story_points", 3), story.begin("002")], False),
    ],
    ids=["note", "edit", "undone", "by a delta"],
)
def test_what_touches_an_item(happen, touched):
    story = Story()
    happen(story)
    assert story.history("a").touched == touched


@pytest.mark.parametrize(
    ("before", "after", "op", "is_set_back"),
    [
        ("Complete", "Planned", "outside", True),
        ("done", "Failed", "merge", True),
        ("Complete", "Planned", "mark", False),
        ("Complete", "Obsolete", "outside", False),
        ("Failed", "Planned", "outside", False),
    ],
)
def test_only_an_outside_edit_of_finished_work_is_a_setback(before, after, op, is_set_back):
    story = Story(f"a:{before}")
    record = story.set("a", "status", after, op)
    assert story.history("a").set_back == (record if is_set_back else None)


@pytest.mark.parametrize(
    ("then", "lost", "set_back"),
    [
        (lambda story: story.note("a"), ["b"], ["a"]),
        (lambda story: story.set("a", "status", "Complete"), ["b"], []),
        (lambda story: story.begin("002"), ["b"], []),
        (lambda story: story.add("b", op="restore"), [], ["a"]),
        (lambda story: story.save("restore", accepts_edits=True), [], []),
        (lambda story: story.undo(story.save("restore", accepts_edits=True)), ["b"], ["a"]),
    ],
    ids=["note", "mark", "delta", "restore", "accept", "undone accept"],
)
def test_a_loss_is_remembered_until_it_is_restored_or_accepted(then, lost, set_back):
    story = Story("a:Complete b c")
    story.remove("c", "import")
    story.by_hand("a")
    story.catch_up()
    then(story)
    histories = story.ledger.histories
    assert [history.title for history in histories if history.lost] == lost
    assert [history.title for history in histories if history.set_back] == set_back


def test_tallies_count_live_subtasks_after_each_change():
    story = Story("a:Complete b c")
    story.note("a")
    story.undo(story.set("b", "status", "done"))
    story.set("c", "status", "Obsolete")
    story.add("d")
    story.remove("a")
    story.begin("002")
    assert [tally[:2] for tally in story.ledger.tallies] == [(1, 3), (2, 3), (1, 3), (1, 2), (1, 3), (0, 2), (0, 2)]


def test_a_link_holds_until_it_is_undone():
    story, link = Story(), PrdLink(lines=[3])
    record = story.save("edit", links=[ItemState(named(story.backlog, "a").as_mention(), link)])
    assert story.history("a").link == link
    story.undo(record)
    assert story.history("a").link == NO_LINK


def test_an_item_remembers_its_earlier_titles():
    story = Story()
    story.set("a", "title", "x")
    story.set("x", "id", "P1.M1.T1.S9")
    assert story.history("x").earlier_titles == ("a",)


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (lambda story, note: None, [([S2], False)]),
        (lambda story, note: story.undo(note), []),
        (lambda story, note: story.save("note", retires=[note.id]), [([S2], True)]),
        (lambda story, note: story.undo(story.save("note", retires=[note.id])), [([S2], False)]),
        (lambda story, note: setattr(story.backlog, "session_label", "001"), [([f"001/{S2}"], False)]),
    ],
    ids=["kept", "undone", "retired", "retiring undone", "in an earlier session"],
)
def test_notes(then, expected):
    story = Story()
    then(story, story.note("b"))
    assert [(note.items, note.retired) for note in read_notes(story.ledger, story.backlog)] == expected


@pytest.mark.parametrize("sessions", ["001", "001 002", "001 002 003_8", "001 002 003_9", "001 002 003 004"])
def test_journals_of_0_1_0_account_for_every_item_and_keep_its_identity(sessions):
    folders = [folder for start in sessions.split() for folder in sorted(OLD_PLAN.glob(f"{start}*"))]
    journals = {folder.name: decode_journal((folder / "history.jsonl").read_bytes()).records for folder in folders}
    backlog, first = (Backlog(json.loads((folders[at] / "tasks.json").read_bytes())) for at in (-1, 0))
    ledger, first_ledger = Ledger(journals, backlog), Ledger({folders[0].name: journals[folders[0].name]}, first)
    found = [ledger.of(item) for item in backlog.walk()]
    assert [(history.id, history.title, history.status, history.present) for history in found] == [
        (item.id, item.title, item.node["status"], True) for item in backlog.walk()
    ]
    assert len({history.identity for history in found}) == len(found)
    assert all(ledger.of(backlog.items[item.id]).identity == first_ledger.of(item).identity for item in first.walk())
