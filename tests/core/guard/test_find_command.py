import pytest

from planner.core.guard.find_command import ACT, Found, find_acts
from planner.core.guard.programs import find_selection

WAY = [Found(".", True), Found("./plan", True), Found("./plan/tasks.json", False, 900)]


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
        ("-mtime 1 -o -size 3", None),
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
        ("-path ./plan -prune -o -name *.json -print", False),
        ("-path ./src -prune -o -name *.json -print", True),
        ("-newer x -prune -o -print", None),
        ("( -name *.md -o -name *.json ) -type d", False),
        ("-name *.json -o -name *.md -print", False),
        ("-regex .*\\.pyc", False),
        ("-regex .*\\.\\(json\\|md\\)", True),
        ("-regex ([", None),
        ("-size +100M", False),
        ("-size -2k", True),
        ("-xtype l", False),
        ("-name *.md -mtime +3", False),
        ("-exec test -s {} ; -print", None),
        ("( ! ", False),
    ],
)
def test_whether_find_selects_a_file(tests, is_selected):
    [action] = find_selection(tests.split(), "delete")
    assert find_acts(action.expression, WAY) == ({True, False} if is_selected is None else {is_selected})


@pytest.mark.parametrize(("letter", "is_selected"), [("d", True), ("f", False)])
def test_whether_find_selects_a_folder(letter, is_selected):
    assert find_acts(["-type", letter, ACT], WAY[:2]) == {is_selected}
