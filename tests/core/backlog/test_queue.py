import pytest

from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.queue import build_queue
from tests.core.backlog.outlines import named, outline, titles


@pytest.mark.parametrize(
    ("text", "needs", "expected"),
    [
        ("a:Complete b:Obsolete", {}, {}),
        ("a b:Ready | c", {}, {"ready": "a b c"}),
        ("a b:Researching c:Implementing", {}, {"ready": "b c a"}),
        ("a b:Researching", {"b": "a"}, {"ready": "a", "waiting": "b"}),
        ("a b:Implementing", {"b": "a"}, {"ready": "b a"}),
        ("a:Complete b", {"b": "a"}, {"ready": "b"}),
        ("a:Failed b:Parked c", {"c": "a"}, {"stuck": "a b", "waiting": "c"}),
        ("| a", {"T2": "T1"}, {"unplanned": "T1", "waiting": "a"}),
    ],
)
def test_all_open_work_is_in_one_part_of_the_queue(text, needs, expected):
    queue = build_queue(outline(text, **needs))
    assert {part: titles(items) for part, items in queue._asdict().items() if items} == expected


def test_a_scope_narrows_the_queue_but_not_what_it_waits_for():
    backlog = outline("a | b c", b="a")
    queue = build_queue(backlog, named(backlog, "T2"))
    assert (titles(queue.ready), queue.waiting) == ("c", {named(backlog, "b"): [named(backlog, "a")]})


@pytest.mark.parametrize(("stored", "unplanned"), [("Obsolete", ""), ("Complete", "T2")])
def test_an_empty_parent_is_unplanned_until_it_is_dropped(stored, unplanned):
    backlog = outline("a |")
    named(backlog, "T2").node["status"] = stored
    assert titles(build_queue(backlog).unplanned) == unplanned


@pytest.mark.parametrize(
    ("text", "progress"),
    [
        ("", Progress(0, 0, 0, 0, {})),
        ("a:Complete b:done c d:Obsolete", Progress(2, 3, 2, 3, {"Complete": 2, "Planned": 1, "Obsolete": 1})),
    ],
)
def test_progress_leaves_out_dropped_work(text, progress):
    assert measure(outline(text).subtasks()) == progress
