import pytest

from planner.core.backlog.dependencies import Dependencies, find_loops, loop_errors
from tests.core.backlog.outlines import S1, S2, named, outline, titles


@pytest.mark.parametrize(
    ("needs", "needed", "blockers"),
    [
        ({}, "", ""),
        ({"d": "a b c"}, "a b c", "c"),
        ({"d": "T1"}, "T1", "T1"),
        ({"d": "c", "T2": "a c"}, "c a", "c"),
        ({"d": "1.1.1.3"}, "c", "c"),
        ({"d": "d P9"}, "", ""),
        ({"T2": "T2 d"}, "", ""),
    ],
)
def test_an_item_waits_for_its_own_and_its_parents_open_dependencies(needs, needed, blockers):
    backlog = outline("a:Complete b:Obsolete c:Failed | d", **needs)
    dependencies, item = Dependencies(backlog), named(backlog, "d")
    assert (titles(dependencies.of(item)), titles(dependencies.blockers(item))) == (needed, blockers)


@pytest.mark.parametrize(
    ("needs", "loops"),
    [
        ({"a": "a"}, []),
        ({"a": "b c", "b": "d", "c": "d"}, []),
        ({"a": "b", "b": "a"}, ["a b a"]),
        ({"a": "b", "b": "c", "c": "b"}, ["b c b"]),
        ({"a": "b", "b": "a", "c": "d", "d": "c"}, ["a b a", "c d c"]),
        ({"a": "b", "b": "a c", "c": "b"}, ["a b a"]),
        ({"a": "b", "b": "c", "c": "b a"}, ["b c b"]),
        ({"a": "T1"}, ["a T1 a"]),
        ({"a": "T2", "d": "a"}, ["a T2 d a"]),
        ({"T1": "c", "c": "b"}, ["c b c"]),
    ],
)
def test_each_loop_is_found_once(needs, loops):
    backlog = outline("a b | c d", **needs)
    assert [titles(map(backlog.find, loop)) for loop in find_loops(backlog)] == loops


def test_a_loop_is_named_with_ids_that_commands_take():
    backlog = outline("a b", a="b", b="a")
    backlog.session_label = "002"
    (error,) = loop_errors(backlog)
    assert f"002/{S1} -> 002/{S2} -> 002/{S1}" in error.message
