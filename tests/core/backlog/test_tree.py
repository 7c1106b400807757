import pytest

from planner.core.backlog.tree import Backlog
from planner.errors import PlannerError
from tests.core.backlog.outlines import S1, S2, S3, S4, TASK, drawn, identified, leaf, named, outline, titles


@pytest.mark.parametrize(
    ("typed", "label", "hint"),
    [
        ("1.1.1.9", None, f"{TASK} holds {S1} to {S3}. "),
        ("P1.M1.T1.S9", "002", f"002/{TASK} holds 002/{S1} to 002/{S3}. "),
        ("nonsense", None, "The plan holds P1. "),
        ("P1.M1.T2.S1", None, "`planner status"),
    ],
)
def test_an_unknown_id_is_answered_with_the_nearest_ones(typed, label, hint):
    backlog = outline("a b c |")
    backlog.session_label = label
    with pytest.raises(PlannerError) as raised:
        backlog.find(typed)
    assert raised.value.hint.startswith(hint) and backlog.full_id("001/P1") == "001/P1"


@pytest.mark.parametrize(("stored", "points"), [(None, 0), (2.5, 2.5), ("3", 3), (10**400, 1_000_000)])
def test_points_are_read_as_other_tools_write_them(stored, points):
    item = outline("a").items[S1]
    item.node["story_points"] = stored
    assert item.points == points


@pytest.mark.parametrize(("parent", "expected"), [(None, "P2"), ("T1", S4), ("T2", "P1.M1.T2.S1"), ("P", "P1.M2")])
def test_the_next_id_fills_no_gap(parent, expected):
    backlog = outline("a b c |")
    backlog.remove(backlog.items[S2])
    assert backlog.next_id(parent and named(backlog, parent)) == expected


@pytest.mark.parametrize(("position", "after"), [(None, "a b new"), (0, "new a b"), (1, "a new b")])
def test_an_addition_reaches_the_document(position, after):
    backlog = outline("a b")
    backlog.add(backlog.items[TASK], leaf(S3, "new"), position)
    assert drawn(backlog) == drawn(Backlog(backlog.document)) == after and backlog.find("1.1.1.3").title == "new"
    assert backlog.unsaved[0].position == after.split().index("new")


def test_a_removal_takes_the_children_too():
    backlog = outline("a b | c")
    backlog.remove(backlog.items[TASK])
    assert titles(backlog.items.values()) == titles(Backlog(backlog.document).walk()) == "P M T2 c"


@pytest.mark.parametrize(
    ("field", "value", "logged"),
    [("title", "a", []), ("absent", None, []), ("title", "b", [("a", "b")]), ("story_points", None, [(1, None)])],
)
def test_only_a_real_change_is_logged(field, value, logged):
    backlog = outline("a")
    backlog.set(backlog.items[S1], field, value)
    assert [(change["from"], change["to"]) for change in backlog.changes] == logged
    assert backlog.items[S1].node.get(field, "absent") == (value or "absent")


def test_two_items_can_swap_ids():
    backlog = outline("a b")
    a, b = backlog.subtasks()
    backlog.renumber(a, S2)
    backlog.renumber(b, S1)
    assert (backlog.find(S1), backlog.find(S2)) == (b, a)
    backlog.renumber(a, S3)
    assert backlog.get(S2) is None


def test_a_copy_keeps_identities_and_changes_alone():
    backlog = identified(outline("a |"))
    backlog.items[S1].node["prd_selectors"] = ["h2.0"]
    twin = backlog.copy()
    assert twin.document == backlog.document and twin.items[S1].selectors == ["h2.0"]
    twin.set(twin.items[S1], "status", "Failed")
    twin.add(named(twin, "T2"), leaf("P1.M1.T2.S1", "b"))
    assert (drawn(Backlog(backlog.document)), twin.items[S1].identity) == ("a |", "a")
