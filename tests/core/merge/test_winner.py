"""The rules by which the merge driver, `reconcile` and `restore` choose between two changes."""

from itertools import combinations

import pytest

from planner.core.merge.winner import Winner, edited_names, merged_names, winner

RISING = ["Planned", "Waiting on legal", "Researching", "Ready", "Implementing", "Failed", "Obsolete", "Complete"]


@pytest.mark.parametrize(
    ("behind", "further"),
    [*combinations(RISING, 2), ("Obsolete", "done"), ("Planned", "Ask Ann"), ("Ask Ann", "Ask Bo"), ("Ready", "ready")],
)
def test_if_both_changed_a_status_the_further_wins_from_either_side(behind, further):
    assert winner("status", base="Before", ours=behind, theirs=further) is Winner.THEIRS
    assert winner("status", base="Before", ours=further, theirs=behind) is Winner.OURS


@pytest.mark.parametrize(
    ("field", "base", "changed"),
    [("title", "old", "new"), ("owner", None, "Ann"), ("owner", "Ann", None), ("status", "Complete", "Planned")],
)
def test_the_side_that_changed_a_field_wins(field, base, changed):
    assert winner(field, base=base, ours=base, theirs=changed) is Winner.THEIRS
    assert winner(field, base=base, ours=changed, theirs=base) is Winner.OURS
    assert winner(field, base=base, ours=changed, theirs=changed) is Winner.OURS


@pytest.mark.parametrize(
    ("field", "one", "other"), [("title", "Failed", "Complete"), ("owner", None, "Ann"), ("status", {"a": 1}, "Draft")]
)
def test_neither_of_two_other_edits_wins(field, one, other):
    assert winner(field, base="Before", ours=one, theirs=other) is Winner.NEITHER
    assert winner(field, base="Before", ours=other, theirs=one) is Winner.NEITHER


@pytest.mark.parametrize(
    ("base", "one", "other", "merged"),
    [("za", "zac", "zab", "zabc"), ("abc", "bc", "ab", "b"), ("", "hgfe", "dcba", "abcdefgh")],
)
def test_in_a_merge_each_sides_additions_and_removals_hold(base, one, other, merged):
    assert merged_names(base=list(base), ours=list(one), theirs=list(other)) == list(merged)
    assert merged_names(base=list(base), ours=list(other), theirs=list(one)) == list(merged)


@pytest.mark.parametrize(
    ("ours", "dropped", "theirs", "edited"), [("za", "", "ba", "zab"), ("ab", "a", "", "b"), ("", "", "ab", "ab")]
)
def test_an_edit_takes_out_what_it_dropped_and_brings_all_that_it_has(ours, dropped, theirs, edited):
    assert edited_names(ours=list(ours), dropped=list(dropped), theirs=list(theirs)) == list(edited)
