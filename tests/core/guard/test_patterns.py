import pytest

from planner.core.guard.patterns import find_selects
from planner.core.guard.programs import find_selection


@pytest.mark.parametrize(
    ("tests", "is_selected"),
    [
        ("", True),
        ("-name *.json", True),
        ("-name [*].json", True),  # a quoted wildcard is for find to expand
        ("-name *.JSON", False),
        ("-iname *.JSON", True),
        ("-name plan", False),
        ("! -name *.json", False),
        ("-not -name *.md", True),
        ("-path ./plan/*", True),
        ("-ipath ./PLAN/*", True),
        ("-wholename tasks.json", False),
        ("-name *.md -name tasks.*", False),
        ("-name *.md -o -name tasks.*", True),
        ("-name *.md -or -name *.txt", False),
        ("-mtime 1 -o -size 2", True),
        ("-type f", True),
        ("-type d", False),
        ("-type l", False),
        ("! -type f", False),
        ("! -type d", True),
        ("-maxdepth 1", False),
        ("-maxdepth 2", True),
        ("-maxdepth 3", True),
        ("-mindepth 1", True),
        ("-mindepth 2", True),
        ("-mindepth 3", False),
        ("-maxdepth $N -mindepth $N", True),
        ("-empty", False),
        ("! -empty", True),
    ],
)
def test_whether_find_selects_a_file(tests, is_selected):
    [action] = find_selection(tests.split(), "delete")
    assert find_selects(action.filters, "./plan/tasks.json", depth=2, is_folder=False) == is_selected


@pytest.mark.parametrize(("letter", "is_selected"), [("d", True), ("f", False)])
def test_whether_find_selects_a_folder(letter, is_selected):
    assert find_selects((("-type", letter),), "./plan", depth=1, is_folder=True) == is_selected
