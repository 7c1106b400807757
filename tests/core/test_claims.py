import pytest

from planner.core.backlog.changes import Mention
from planner.core.claims import StoredClaim
from planner.core.fields import MalformedError
from tests.core.backlog.outlines import S1, S2, outline

NOON, BUGFIX = "2026-01-31T12:00:00Z", "002_b/bugfix/001_f"
STORED = {"item": S1, "title": "a", "session": "002_b", "earlier": ["001_a"], "agent": "ada", "place": "clone/"}
STORED |= {"since": NOON, "active": NOON}
CLAIM = StoredClaim.from_json(STORED)


@pytest.mark.parametrize("more", [{}, {"uid": "u", "folder": "f", "remote": "origin", "finished": "r", "later": 1}])
def test_a_claim_is_written_as_it_was_read(more):
    assert StoredClaim.from_json(STORED | more).to_json() == STORED | more


@pytest.mark.parametrize("key", ["item", "title", "session", "agent", "place", "since", "active"])
def test_a_claim_needs(key):
    with pytest.raises(MalformedError, match=key):
        StoredClaim.from_json(STORED | {key: None})


@pytest.mark.parametrize(("session", "printed"), [("002_b", S1), (BUGFIX, f"002/bugfix/001/{S1}")])
def test_only_a_bugfix_is_named_with_the_id(session, printed):
    assert str(CLAIM._replace(session=session).ref) == printed


@pytest.mark.parametrize(
    ("claimed", "more", "here", "known", "is_on_it"),
    [
        pytest.param((S2, "a"), {}, "002_b", [], False, id="another id"),
        pytest.param((S1, "a", "u"), {}, "002_b", [], False, id="in one session only the identity counts"),
        pytest.param((S1, "a", "u"), {}, "002_c", ["001_a"], True, id="drafted in both of two deltas"),
        pytest.param((S1, "b", "u"), {}, "002_c", ["001_a"], False, id="other work in another delta"),
        pytest.param((S1, "a", "u"), {}, "003_c", ["002_b"], False, id="a later session knows the identity"),
        pytest.param((S1, "a", "u"), {}, "001_a", [], False, id="so does an earlier one"),
        pytest.param((S1, "b"), {}, "002_b", [], True, id="old claim, retitled"),
        pytest.param((S1, "a"), {"finished": "r"}, "002_b", [], True, id="old claim, finished"),
        pytest.param((S1, "b"), {"finished": "r"}, "002_b", [], False, id="old claim, finished, id taken"),
        pytest.param((S1, "b"), {}, "003_c", ["002_b"], True, id="old claim, retitled by a delta"),
        pytest.param((S1, "b"), {}, "001_a", [], True, id="old claim, from a later session"),
        pytest.param((S1, "a"), {}, "002_c", [], True, id="old claim, in another delta"),
        pytest.param((S1, "b"), {}, "002_c", [], False, id="old claim, other work in another delta"),
        pytest.param((S1, "a"), {}, BUGFIX, ["002_b"], False, id="a bugfix has its own ids"),
        pytest.param((S1, "a"), {"session": BUGFIX}, "002_b", [], False, id="and keeps its claims to itself"),
    ],
)
def test_a_claim_on_a_namesake(claimed, more, here, known, is_on_it):
    claim = CLAIM._replace(item=Mention(*claimed), **more)
    assert claim.is_on_namesake(outline("a").items[S1], here, known) == is_on_it
