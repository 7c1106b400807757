import pytest

from planner.core.merge.markers import sides_of, with_markers


@pytest.mark.parametrize(
    ("ours", "theirs", "marked"),
    [
        ("a\nb\nc", "a\nB\nc", "a\n<<<<<<< ours\nb\n=======\nB\n>>>>>>> theirs\nc"),
        ("a\n", "a\nb\n", "a\n<<<<<<< ours\n=======\nb\n>>>>>>> theirs\n"),
        (
            "a\nb\nc\n",
            "b\n",
            "<<<<<<< ours\na\n=======\n>>>>>>> theirs\nb\n<<<<<<< ours\nc\n=======\n>>>>>>> theirs\n",
        ),
    ],
)
def test_only_differences_are_marked_and_both_sides_can_be_had_back(ours, theirs, marked):
    assert with_markers(ours, theirs) == marked
    assert sides_of(marked.encode()) == (ours.encode(), theirs.encode())


@pytest.mark.parametrize(
    ("data", "sides"),
    [
        (b"<<<<<<< HEAD\na\n||||||| base\nold\n=======\nb\n>>>>>>> topic", (b"a\n", b"b\n")),
        (b"<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>> topic\r\n", (b"a\r\n", b"b\r\n")),
        (b"Title\n=======\n", None),
        (b"<<<<<<< HEAD\na\n", None),
        (b"say <<<<<<< HEAD\n=======\n>>>>>>> topic\n", None),
    ],
)
def test_the_markers_that_git_writes(data, sides):
    assert sides_of(data) == sides
