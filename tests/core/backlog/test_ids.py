import pytest

from planner.core.backlog.ids import ItemRef, canonical_id, own_number


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("p1m2t3s4", "P1.M2.T3.S4"), ("1.2.3.4", "P1.M2.T3.S4"), (" p01-m2 ", "P1.M2"), ("P1_M2", "P1.M2"), ("7", "P7")],
)
def test_ids_may_be_typed_loosely(typed, meant):
    assert canonical_id(typed) == meant


@pytest.mark.parametrize("typed", ["", "p", "m1", "p1t2", "1.2.3.4.5", "p1m2t3s4s5", "1-2", "fr-001", "1" * 5000])
def test_anything_else_stays_as_typed(typed):
    assert canonical_id(typed) == typed


@pytest.mark.parametrize(
    ("typed", "ref", "printed"),
    [
        (" P1 ", ItemRef("P1"), "P1"),
        ("003/P1.M2", ItemRef("P1.M2", "003"), "003/P1.M2"),
        ("003\\bugfix\\001\\P1", ItemRef("P1", "003/bugfix/001"), "003/bugfix/001/P1"),
    ],
)
def test_an_id_may_name_its_session(typed, ref, printed):
    assert (ItemRef.parse(typed), str(ref)) == (ref, printed)


@pytest.mark.parametrize(
    ("outer", "inner", "contains"),
    [("P1", "P1", True), ("P1", "P1.M2", True), ("P1", "P10", False), ("P1.M2", "P1", False), ("P1", "002/P1", False)],
)
def test_containment(outer, inner, contains):
    assert ItemRef.parse(outer).contains(ItemRef.parse(inner)) == contains


@pytest.mark.parametrize(
    ("item_id", "level", "number"), [("P4", 0, 4), ("P1.M2.T13", 2, 13), ("P1.M2.T3.S5", 3, 5), ("intro", 0, 0)]
)
def test_levels_and_numbers(item_id, level, number):
    ref = ItemRef(item_id)
    assert (ref.level, ref.is_subtask, own_number(item_id)) == (level, level == 3, number)
