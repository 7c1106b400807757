"""Which copy a lost tasks.json is rebuilt from, and what is recorded of one that was edited outside."""

import pytest

from planner.core.backlog.changes import FieldChange, is_roll_up
from planner.core.recovery.sources import Copy
from planner.core.recovery.versions import Versions, is_linear
from tests.core.recovery.branches import KEY, Branch, ids, shown


def versions(branch, *groups):
    return Versions(KEY, branch.records, lambda key: groups)


def copy_of(branch, source, records):
    data = branch.tasks.data
    return Copy(source, frozenset(ids(records)), lambda: data)


def told(record):
    changes = [change for change in record.changes if not is_roll_up(change)]
    return [
        (own.item.title, own.field if isinstance(own, FieldChange) else own.node["story_points"]) for own in changes
    ]


def test_every_copy_catches_up_to_the_same_file():
    branch = Branch()
    branch.add("c").save("add")
    branch.mark("c")
    branch.set("a", title="A").save()
    rebuilt = list(versions(branch, branch.copies).rebuilt())
    assert [(own.tasks.data, own.is_explained) for own in rebuilt] == [(branch.tasks.data, True)] * 4


def test_the_copy_with_most_of_the_records_and_no_others_comes_first():
    branch = Branch()
    first, mark = branch.records[0], branch.mark("a")
    other = branch.fork()
    elsewhere = other.mark("b")
    rebuilt = list(versions(branch, [other.copy_after(elsewhere), *branch.copies]).rebuilt())
    assert [(own.source, own.is_explained) for own in rebuilt] == [
        (mark.id, True),
        (first.id, True),
        (elsewhere.id, False),
    ]


def test_a_copy_beside_another_branchs_records_is_not_explained():
    branch = Branch()
    other = branch.fork()
    other.save("note")
    assert not next(versions(branch, other.copies[1:]).rebuilt()).is_explained


def test_damaged_copies_are_passed_over_and_costly_ones_are_read_only_if_need_be():
    branch = Branch()
    damaged = [Copy("damaged", frozenset(), lambda data=data: data) for data in (None, b"", b"{", b'{"backlog": 1}')]
    costly = Copy("costly", frozenset(ids(branch.records)), lambda: pytest.fail("It was read."))
    found = versions(branch, damaged, branch.copies, [costly])
    assert next(found.rebuilt()).source == found.sealed([branch.tasks.seal]).source == branch.records[0].id


def test_a_copy_that_is_behind_its_own_journal_catches_up():
    branch = Branch()
    earlier = branch.fork()
    branch.mark("a")
    (version,) = versions(branch, [copy_of(earlier, "stale", branch.records)]).rebuilt()
    assert version.tasks.data == branch.tasks.data


def test_a_copy_that_was_edited_by_hand_keeps_that_edit_and_is_not_explained():
    branch = Branch()
    branch.mark("a")
    edited = copy_of(branch.fork().set("a", status="Planned").by_hand(indent=4), "edited", branch.records)
    branch.mark("b")
    (version,) = versions(branch, [edited]).rebuilt()
    assert (shown(version.tasks.backlog), version.is_explained) == ("a b:Complete", False)


def test_a_copy_from_a_merge_is_not_given_the_other_sides_changes_twice():
    branch = Branch()
    other = branch.fork()
    other.mark("a")
    branch.mark("b")
    branch.records = branch.with_records_of(other)
    (version,) = versions(branch, [copy_of(branch, "merged", branch.records)]).rebuilt()
    assert version.tasks.data == branch.tasks.data


def test_a_working_file_that_planner_wrote_is_the_best_copy_and_is_left_as_it_is():
    branch = Branch()
    earlier = branch.fork().tasks
    branch.mark("a")
    version = next(versions(branch, branch.copies).rebuilt(earlier))
    assert (version.source, version.tasks.data, shown(earlier.backlog)) == ("the journal", branch.tasks.data, "a b")
    assert list(versions(branch).rebuilt(branch.fork().remove("a").by_hand().tasks)) == []


def test_a_sealed_version_is_found_as_it_is_or_made_from_an_earlier_copy():
    branch = Branch()
    first, mark = branch.records[0], branch.mark("a")
    found = versions(branch, branch.copies[:1])
    sealed = [found.sealed([seal]) for seal in (first.after, mark.after)]
    assert [(own.tasks.seal, own.is_explained) for own in sealed] == [(first.after, True), (mark.after, True)]
    assert found.sealed(["another"]) is None


def test_a_hand_edit_is_recorded_field_by_field_after_the_last_record():
    branch = Branch("a b c")
    branch.mark("c")
    last = branch.set("b", story_points=5).save()
    edited = branch.fork().set("a", story_points=2, status="Failed").remove("b").by_hand().tasks
    edit = versions(branch, branch.copies).outside_edit(edited)
    assert (edit.op, edit.tick, edit.before, edit.after) == ("outside", last.tick + 1, last.after, edited.seal)
    assert told(edit) == [("b", 5), ("a", "status"), ("a", "story_points")]


def test_a_copy_that_already_has_the_edit_does_not_hide_it():
    branch = Branch()
    edited = branch.fork().set("a", story_points=2).by_hand()
    found = versions(branch, [copy_of(edited, "committed", branch.records)], branch.copies)
    assert told(found.outside_edit(edited.tasks)) == [("a", "story_points")]


def test_of_a_merge_only_what_the_records_do_not_tell_is_recorded():
    branch = Branch("a b c")
    other = branch.fork()
    other.mark("a")
    branch.mark("b")
    branch.records = branch.with_records_of(other)
    merged = branch.fork().set("a", status="Complete", story_points=2).remove("c").by_hand().tasks
    edit = versions(branch, branch.copies).outside_edit(merged)
    assert (edit.op, told(edit)) == ("merge", [("c", 1)])


def test_a_journal_is_linear_until_branches_meet_and_again_once_that_is_recorded():
    branch, twin = Branch(), Branch()
    assert is_linear([]) and is_linear(branch.records)
    branch.records = branch.with_records_of(twin)
    assert not is_linear(branch.records)
    branch.save("merge")
    other = branch.fork()
    other.mark("a")
    branch.mark("b")
    assert is_linear(branch.records) and not is_linear(branch.with_records_of(other))
