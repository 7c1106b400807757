import pytest

from planner.core.guard.actions import UNKNOWN
from planner.core.guard.shell import shell_actions


def expanded(word):
    variables = {"PWD": ["/p"], "HOME": ["/h"], "TWO": ["a", "b"]}
    return [action.path for action in shell_actions(f"rm {word}", variables)]


@pytest.mark.parametrize(
    ("word", "patterns"),
    [
        ("*.md", ["*.md"]),
        ("'*.md'", ["[*].md"]),
        ('"*.md"', ["[*].md"]),
        (r"\*a\ b", ["[*]a b"]),
        ("$'a'", ["a"]),
        (r'"a\"b"', ['a"b']),
        ('"a\nb"', ["a\nb"]),
        ("a'b'\"c\"", ["abc"]),
        ("~/a", ["/h/a"]),
        ("~/'a'", ["/h/a"]),
        ('"~/a"', ["~/a"]),
        ("~other", ["~other"]),
        ('"${HOME}/a"', ["/h/a"]),
        ("$TWO/c", ["a/c", "b/c"]),
        ("$OTHER", [UNKNOWN]),
        ("$(pwd)/a", ["/p/a"]),
        ("$(git rev-parse --show-toplevel)", ["/p"]),
        ("`ls -d a b`", ["a", "b"]),
        ("$(echo a b)", ["a", "b"]),
        ('"\na"', ["\na"]),
        ("$(cat list)", [UNKNOWN]),
        ("x{a,b}{1,2}", ["xa1", "xa2", "xb1", "xb2"]),
        ("'{a,b}'", ["{a,b}"]),
    ],
)
def test_a_word_becomes_glob_patterns(word, patterns):
    assert expanded(word) == patterns


@pytest.mark.parametrize("piece", ["{a,b}", "${TWO}"])
def test_a_word_cannot_expand_without_end(piece):
    assert len(expanded("x" + piece * 12)) == 64
