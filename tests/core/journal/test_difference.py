import pytest

from planner.core.backlog.changes import FieldChange, inverse
from planner.core.journal.apply import apply_changes
from planner.core.journal.difference import between, since_journal
from tests.core.backlog.outlines import S1, TASK, drawn, identified, outline
from tests.core.journal.stories import Story


def told(changes):
    return [
        f"{change.item.title}.{change.field}"
        if isinstance(change, FieldChange)
        else f"{'+' if change.is_added else '-'}{change.item.title}"
        for change in changes
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a b", "a b", []),
        ("a:Failed b", "a:Failed b:Ready", ["b.status"]),
        ("a", "x", ["x.title", "x.context_scope"]),
        ("a", "a b | c", ["+b", "+T2", "+c"]),
        ("a b c | d", "a", ["-d", "-T2", "-c", "-b"]),
    ],
)
def test_a_difference_can_be_made_and_taken_back(old, new, expected):
    backlog, changes = outline(old), between(outline(old), outline(new))
    assert told(changes) == expected
    assert apply_changes(backlog, changes) == [] and backlog.document == outline(new).document
    assert apply_changes(backlog, inverse(changes)) == [] and backlog.document == outline(old).document


@pytest.mark.parametrize(
    ("item_id", "identity", "expected"),
    [(S1, "a", []), (S1, None, []), (S1, "other", ["-a", "+a"]), (TASK, "other", ["-a", "-T1", "+T1", "+a"])],
)
def test_another_identity_under_the_same_id_is_another_item(item_id, identity, expected):
    old, new = identified(outline("a")), identified(outline("a"))
    new.items[item_id].identity = identity
    assert told(between(old, new)) == told(between(new, old)) == expected


@pytest.mark.parametrize("fields", [{"__theirs": 1}, {"theirs": {"deep": [1]}}, dict.fromkeys("klmnopqrstuvwxyz", 1)])
def test_other_tools_fields_count(fields):
    new = outline("a")
    new.items[S1].node.update(fields)
    assert {change.field: change.new for change in between(outline("a"), new)} == fields


@pytest.mark.parametrize(
    ("edited", "without_file", "with_file"),
    [
        ("a b | c", [], []),
        ("a:Ready b | c", ["a.status"], ["a.status"]),
        ("a x | c", ["x.title"], ["x.title", "x.context_scope"]),
        ("b | c", ["-a", "b.id"], ["-a", "b.id"]),
        ("new a b | c", ["+new", "a.id", "b.id"], ["+new", "a.id", "b.id"]),
        ("a b", ["-c", "-T2"], ["-c", "-T2"]),
        ("| c", ["-b", "-a"], ["-b", "-a"]),
    ],
)
def test_a_hand_edit_is_told_in_full_only_with_the_last_written_file(edited, without_file, with_file):
    story = Story("a b | c")
    written, known = story.backlog, {history.identity for history in story.ledger.histories}
    story.by_hand(edited)
    for last, expected in ((None, without_file), (written, with_file)):
        changes = [
            change
            for change in since_journal(story.ledger, story.backlog, last)
            if change.item.is_subtask or not isinstance(change, FieldChange)
        ]
        assert told(changes) == expected
        assert all(change.item.identity in known for change in changes if change.item.title != "new")
    assert apply_changes(story.backlog, inverse(changes)) == [] and drawn(story.backlog) == "a b | c"


def test_a_change_deep_in_a_field_is_a_change_to_that_field():
    assert told(between(outline("a b c", a="b"), outline("a b c", a="c"))) == ["a.dependencies"]
