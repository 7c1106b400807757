import pytest

from planner.core.backlog.changes import FieldChange, Mention, Placement, inverse
from planner.core.journal.apply import apply_changes, not_included
from planner.core.journal.records import Record
from tests.core.backlog.outlines import S1, S2, S3, TASK, drawn, identified, leaf, outline


def finishing(*mention):
    return FieldChange(Mention(*mention), "status", "Planned", "Complete")


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        pytest.param("a b", finishing(S1, "a"), "a:Complete b", id="in place"),
        pytest.param("a a", finishing(S2, "a"), "a a:Complete", id="in place, beside a namesake"),
        pytest.param("b a", finishing(S1, "a"), "b a:Complete", id="renumbered"),
        pytest.param("x b", finishing(S1, "a"), "x:Complete b", id="retitled"),
        pytest.param("a x", finishing(S1, "a", "x"), "a x:Complete", id="an identity outweighs both"),
        pytest.param("x a", finishing(S1, "a", "x"), "x:Complete a", id="an identity outweighs a title"),
        pytest.param("a x", finishing(S3, "c", "x"), "a x:Complete", id="only the identity is left"),
        pytest.param("a a", finishing(S3, "a"), None, id="two namesakes"),
        pytest.param("a", finishing(S3, "T1"), None, id="a namesake at another level"),
        pytest.param("a", Placement(Mention(S2, "b"), True, leaf(S2, "b"), TASK, 0), "b a", id="added"),
        pytest.param("a", Placement(Mention(S1, "b"), True, leaf(S1, "b"), TASK), None, id="its id is taken"),
        pytest.param("a", Placement(Mention(S2, "b"), True, leaf(S2, "b"), "P9"), None, id="its parent is gone"),
        pytest.param("a", Placement(Mention(S2, "b"), True, {}, TASK), None, id="its text is not known"),
        pytest.param("a | b", Placement(Mention(TASK, "T1"), False, {}), "b", id="removed"),
        pytest.param("a", Placement(Mention(S2, "b"), False, {}), None, id="removed already"),
    ],
)
def test_a_change_finds_its_item_or_is_handed_back(before, change, after):
    backlog = identified(outline(before))
    assert apply_changes(backlog, [change]) == ([] if after else [change])
    assert drawn(backlog) == (after or before)


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("a", finishing(S1, "a"), "a:Complete"),
        ("a:Complete", finishing(S1, "a"), "a:Complete"),
        ("a:Failed", finishing(S1, "a"), None),
        ("a", FieldChange(Mention(TASK, "T1"), "description", "old", "new"), None),
        ("a", Placement(Mention(TASK, "T1"), False, {}), None),
        ("a b", Placement(Mention(S1, "a"), False, {}), "b"),
    ],
)
def test_care_spares_what_has_changed_since(before, change, after):
    backlog = outline(before)
    assert apply_changes(backlog, [change], careful=True) == ([] if after else [change])
    assert drawn(backlog) == (after or before)


def test_a_parent_that_has_moved_on_follows_its_children():
    backlog = outline("a b:Complete")
    assert apply_changes(backlog, [finishing(S1, "a"), finishing(TASK, "T1")], careful=True) == []
    assert {item.stored_status for item in backlog.walk()} == {"Complete"}


def test_a_removed_phase_returns_with_its_identities():
    backlog = identified(outline("a b | c"))
    backlog.remove(backlog.phases[0])
    assert apply_changes(backlog, inverse(backlog.unsaved)) == []
    assert backlog.document == outline("a b | c").document
    assert all(item.identity == item.title for item in backlog.walk())


@pytest.mark.parametrize(
    ("steps", "seal", "lacking"),
    [
        ("start:-a mark:ab mark:bc", "c", ""),
        ("start:-a mark:ab mark:bc", "a", "b c"),
        ("start:-a mark:ab note:bb", "a", "b"),
        ("start:-a mark:ab", "z", "a b"),
        ("start:-a mark:ab mark:ax mark:bc", "c", "x"),
        ("start:-a mark:ab mark:ax merge:xm", "m", ""),
        ("start:-a mark:ab mark:ax restore:xm", "m", ""),
        ("start:-a start:-b", "b", ""),
    ],
)
def test_the_seals_say_which_records_a_file_lacks(steps, seal, lacking):
    records = [
        Record(op, before=before, after=after, changes=["a change"] * (op not in ("note", "start")))
        for op, (before, after) in (step.split(":") for step in steps.split())
    ]
    records = [record._replace(baseline=[]) if record.op == "start" else record for record in records]
    assert " ".join(record.after for record in not_included(records, seal)) == lacking


def test_a_change_is_not_made_to_an_item_with_another_identity():
    change = FieldChange(Mention(S1, "a", "a"), "status", "Planned", "Complete")
    assert apply_changes(identified(outline("other")), [change]) == [change]
