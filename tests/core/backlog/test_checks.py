import pytest

from planner.core.backlog.checks import check_backlog
from planner.core.backlog.schema import shape_problems
from tests.core.backlog.outlines import S1, S2, named, outline


@pytest.mark.parametrize(
    ("title", "fields", "found"),
    [
        ("a", {}, []),
        ("a", {"status": "todo"}, []),
        ("a", {"story_points": 999_999}, []),
        ("a", {"story_points": 1e308}, [("too-many-points", "warning", "1,000,000")]),
        ("T1", {"story_points": 1e308}, []),
        ("T1", {"status": "Parked"}, [("unknown-status", "warning", "'Parked'")]),
        ("T1", {"status": "Complete"}, [("parent-status", "warning", "its children make it Planned")]),
        ("T2", {"status": "Complete"}, [("parent-status", "warning", "it is empty")]),
        ("a", {"dependencies": ["1.1.1.1"]}, [("self-dependency", "warning", S1)]),
        ("a", {"dependencies": ["P7"]}, [("missing-dependency", "error", "P7")]),
        ("a", {"dependencies": ["P1"]}, [("dependency-loop", "error", S1)]),
    ],
)
def test_findings(title, fields, found):
    backlog = outline("a |")
    named(backlog, title).node.update(fields)
    for finding, (code, severity, words) in zip(check_backlog(backlog), found, strict=True):
        assert (finding.code, finding.severity) == (code, severity) and words in finding.message


@pytest.mark.parametrize(("item_id", "codes"), [("P1.M1.T1.S9", []), ("P1.M1.T2.S1", ["misplaced-id"])])
def test_ids_may_have_gaps_but_must_match_their_parent(item_id, codes):
    backlog = outline("a")
    backlog.renumber(backlog.items[S1], item_id)
    assert [finding.code for finding in check_backlog(backlog)] == codes


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"story_points": 0, "theirs": [1]}, None),
        ({"story_points": "2", "id": "x"}, None),
        ({"id": S1}, f"the id {S1} is used 2 times"),
        ({"id": ""}, "subtasks[1].id"),
        ({"title": 3}, f"backlog[0].milestones[0].tasks[0].subtasks[1].title ({S2}): "),
        ({"dependencies": [3]}, f"dependencies[0] ({S2})"),
        ({"story_points": -0.5}, "story_points"),
        ({"story_points": float("inf")}, "story_points"),
    ],
)
def test_a_wrong_shape_is_named_with_its_place(fields, problem):
    backlog = outline("a b")
    backlog.items[S2].node.update(fields)
    assert [problem in found for found in shape_problems(backlog.document)] == ([True] if problem else [])


def test_a_backlog_must_be_an_object():
    assert shape_problems([]) == ["the top level: Input should be a JSON object"]
