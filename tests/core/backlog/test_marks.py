import pytest

from planner.core.backlog.marks import leaves_to_mark, set_statuses
from planner.errors import PlannerError
from tests.core.backlog.outlines import S1, S2, drawn, named, outline, titles


def mark(backlog, names, status, **options):
    leaves = leaves_to_mark(backlog, [named(backlog, name) for name in names.split()], status)
    return set_statuses(backlog, leaves, status, **options)


@pytest.mark.parametrize(
    ("before", "names", "status", "after"),
    [
        ("a b", "a", "Complete", "a:Complete b"),
        ("a b | c", "T1", "Complete", "a:Complete b:Complete | c"),
        ("a:Complete b c:Failed", "T1", "Obsolete", "a:Complete b:Obsolete c:Obsolete"),
        ("a:Complete | b", "P", "Obsolete", "a:Complete | b:Obsolete"),
        ("a:Complete b", "a", "Obsolete", "a:Obsolete b"),
        ("a:Complete b", "T1 a", "Obsolete", "a:Obsolete b:Obsolete"),
        ("a:Obsolete b", "T1", "Complete", "a:Obsolete b:Complete"),
        ("a:Obsolete b:Complete", "T1", "Planned", "a:Obsolete b"),
        ("a:Obsolete b:Obsolete", "T1", "Planned", "a b"),
        ("a:Obsolete b", "a", "Planned", "a b"),
    ],
)
def test_through_a_parent_no_finished_work_is_dropped_and_no_dropped_work_revived(before, names, status, after):
    backlog = outline(before)
    mark(backlog, names, status)
    assert drawn(backlog) == after
    assert all(item.stored_status == item.status for item in backlog.walk())


@pytest.mark.parametrize(
    ("names", "status", "leaves"),
    [("M", "Complete", "a"), ("M", "Obsolete", "a T2"), ("T2", "Planned", "T2"), ("a T1 M", "Failed", "a")],
)
def test_an_empty_parent_is_marked_only_by_name_or_to_drop_it(names, status, leaves):
    backlog = outline("a |")
    assert titles(leaves_to_mark(backlog, [named(backlog, name) for name in names.split()], status)) == leaves


def test_an_empty_parent_cannot_be_complete():
    with pytest.raises(PlannerError, match="has no subtasks"):
        mark(outline("a |"), "T2", "Complete")


def test_another_spelling_of_the_same_status_is_left_alone():
    backlog = outline("a:done b")
    mark(backlog, "a", "Complete")
    assert named(backlog, "a").node["status"] == "done"


@pytest.mark.parametrize(("names", "status"), [("b", "Complete"), ("b", "Implementing"), ("a b", "Implementing")])
def test_blocked_work_needs_force(names, status):
    backlog = outline("a b", b="a")
    with pytest.raises(PlannerError, match=f"{S2} waits for {S1}"):
        mark(backlog, names, status)
    assert backlog.unsaved == []
    mark(backlog, names, status, force=True)
    assert named(backlog, "b").status == status


@pytest.mark.parametrize(
    ("before", "names", "status"),
    [
        ("a | b", "b", "Failed"),
        ("a | b", "b", "Obsolete"),
        ("a | b", "b a", "Complete"),
        ("a c:Complete | b", "b a", "Complete"),
        ("a:Obsolete | b", "b", "Complete"),
        ("a | b:Implementing", "b", "Implementing"),
    ],
)
def test_what_a_dependency_does_not_stop(before, names, status):
    backlog = outline(before, b="T1")
    mark(backlog, names, status)
    assert named(backlog, "b").status == status


@pytest.mark.parametrize(
    ("names", "status", "unblocked"),
    [("a", "Complete", "b"), ("a", "Obsolete", "b"), ("a", "Failed", ""), ("a b", "Complete", "c")],
)
def test_it_says_what_was_unblocked(names, status, unblocked):
    backlog = outline("a b c d:Complete e", b="a", c="a b", d="a")
    assert titles(mark(backlog, names, status)) == unblocked
