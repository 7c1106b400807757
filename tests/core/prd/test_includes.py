import re
import time

import pytest
from hypothesis import given, strategies as st

from planner.core.prd.includes import Expansion
from planner.errors import PlannerError

NAMES = [f"{letter}.md" for letter in "abcde"]


def expand(files):
    return Expansion("a.md", lambda token: token if token in files else None, files.__getitem__, lambda *_: []).text


def expand_naively(files, stack):
    def replace(token):
        if token[1] in stack:
            return token[0]
        return expand_naively(files, [*stack, token[1]]).rstrip("\n")

    return re.sub(r"@(\w\.md)", replace, files[stack[-1]])


@given(st.fixed_dictionaries({name: st.lists(st.sampled_from(NAMES), max_size=4) for name in NAMES}))
def test_a_part_that_is_reused_reads_as_if_it_were_expanded_each_time(included):
    files = {name: name[0] + "".join(f" @{part}\n" for part in parts) for name, parts in included.items()}
    assert expand(files) == expand_naively(files, ["a.md"])


def layers(width, repeats, last):
    def tokens(depth):
        return "".join(f"@{depth}-{number}.md\n" for number in range(width)) * repeats

    files = {f"{depth}-{number}.md": tokens(depth + 1) for depth in range(9) for number in range(width)}
    return files | {f"9-{number}.md": last for number in range(width)} | {"a.md": tokens(0)}


@pytest.mark.parametrize(
    "files",
    [layers(1, 20, "x"), layers(20, 1, "x"), layers(6, 1, ""), layers(8, 1, "@a.md")],
    ids=["repeated", "shared", "empty", "looping"],
)
def test_includes_that_fan_out_are_refused_at_once(files):
    began = time.process_time()
    with pytest.raises(PlannerError, match="over the limit"):
        expand(files)
    assert time.process_time() - began < 2
