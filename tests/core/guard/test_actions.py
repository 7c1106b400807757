from fnmatch import fnmatchcase

import pytest

from planner.core.guard.actions import literal, patch_actions, unescaped


@pytest.mark.parametrize("path", ["plain.md", "a*b", "what?", "[id].tsx", "[*]"])
def test_a_literal_path_matches_only_itself(path):
    assert fnmatchcase(path, literal(path))
    assert not any(fnmatchcase(other, literal(path)) for other in ("axb", "whats", "i.tsx", "*"))
    assert unescaped(literal(path)) == path


@pytest.mark.parametrize(
    ("patch", "actions"),
    [
        ("*** Add File: a\n+one\n+two", [("write", "a", "one\ntwo\n")]),
        ("*** Update File: a\n@@\n-old\n same\n+new", [("write", "a", "new\n")]),
        ("  *** Delete File: [a] ", [("delete", "[[]a]", "")]),
        (
            "*** Add File: a\n*** Update File: b\n*** Move to: c\n+x",
            [("write", "a", ""), ("delete", "b", ""), ("write", "c", "x\n")],
        ),
        ("*** Update File: a\n*** Move to: b", [("delete", "a", ""), ("write", "b", "")]),
        ("*** Move to: a", [("write", "a", "")]),
        ("*** Begin Patch\n+stray\n*** End Patch", []),
    ],
)
def test_a_patch(patch, actions):
    assert [(action.kind, action.path, action.text) for action in patch_actions(patch)] == actions
