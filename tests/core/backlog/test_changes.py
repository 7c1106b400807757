import pytest

from planner.core.backlog.changes import FieldChange, Mention, change_from_json, changes_to, inverse
from planner.core.fields import MalformedError

ITEM, NODE = {"item": "P2", "title": "New"}, {"id": "P2", "title": "New", "status": "Planned"}


@pytest.mark.parametrize(
    "stored",
    [
        {"field": "status", "from": "Planned", "to": "Complete"},
        {"field": "story_points", "from": None, "to": 3, "uid": "u", "later": [1]},
        {"parent": None, "added": NODE},
        {"parent": "P1", "removed": NODE, "position": 0, "later": 1},
        {"parent": None, "removed": {}},
    ],
)
def test_a_change_is_written_as_it_was_read_and_inverts_twice(stored):
    change = change_from_json(ITEM | stored)
    assert change.to_json() == ITEM | stored
    assert change.inverted() != change == change.inverted().inverted()


@pytest.mark.parametrize(
    ("stored", "problem"),
    [
        ({}, "'removed' is missing"),
        ({"field": "status", "to": "Complete"}, "'from' is missing"),
        ({"field": "id", "from": "P1", "to": 2}, "'to' must be text"),
        ({"added": NODE | {"status": 1}}, "must have an id, a title and a status"),
        ({"added": NODE, "position": "1"}, "'position' must be a whole number"),
        ({"added": NODE, "uid": 1}, "'uid' must be text"),
    ],
)
def test_a_malformed_change_is_refused(stored, problem):
    with pytest.raises(MalformedError, match=problem):
        change_from_json(ITEM | stored)


@pytest.mark.parametrize(
    ("field", "before"), [("id", ("old", "New")), ("title", ("P2", "old")), ("status", ("P2", "New"))]
)
def test_a_change_knows_what_its_item_was_called(field, before):
    assert FieldChange(Mention("P2", "New", "u"), field, "old", "new").item_before == Mention(*before, "u")


def test_changes_are_taken_back_last_first():
    status, added = FieldChange(Mention("P2", "New"), "status", "a", "b"), change_from_json(ITEM | {"added": NODE})
    assert inverse([added, status]) == [status.inverted(), added.inverted()]
    assert (changes_to("status", [added, status]), changes_to("title", [status])) == ([status], [])
