import pytest

from planner import UsageError
from planner.core.backlog.ids import canonical_id
from planner.core.backlog.status import parent_status, parse_status, read_status


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("done", "Complete"),
        ("COMPLETE", "Complete"),
        ("c", "Complete"),
        ("todo", "Planned"),
        ("in-progress", "Implementing"),
        ("In Progress", "Implementing"),
        ("Retrying", "Implementing"),
        ("res", "Researching"),
    ],
)
def test_statuses_as_typed(typed, status):
    assert parse_status(typed) == status


@pytest.mark.parametrize(
    ("typed", "words"), [("re", "Researching or Ready"), ("", "not a status"), ("x", "not a status")]
)
def test_an_unclear_status_is_refused(typed, words):
    with pytest.raises(UsageError, match=words):
        parse_status(typed)


def test_a_stored_status_is_never_taken_for_a_prefix():
    assert [read_status(word) for word in ("done", "comp", "waiting")] == ["Complete", "comp", "waiting"]


@pytest.mark.parametrize(
    ("children", "status"),
    [
        ("Obsolete Obsolete", "Obsolete"),
        ("Complete Obsolete", "Complete"),
        ("Complete Failed Planned", "Failed"),
        ("Planned Obsolete", "Planned"),
        ("Planned Complete", "Implementing"),
        ("Ready", "Implementing"),
        ("Complete waiting", "Implementing"),
    ],
)
def test_a_parent_follows_its_children(children, status):
    assert parent_status(children.split()) == status


@pytest.mark.parametrize("typed", ["P1.M2.T3.S4", "p1m2t3s4", "1.2.3.4", "p01.m2.t3.s4", " P1-M2-T3-S4 "])
def test_ids_as_typed(typed):
    assert canonical_id(typed) == "P1.M2.T3.S4"


@pytest.mark.parametrize("typed", ["M1.P2", "1.2.3.4.5", "FR-001", ""])
def test_what_is_no_id_stays_as_typed(typed):
    assert canonical_id(typed) == typed
