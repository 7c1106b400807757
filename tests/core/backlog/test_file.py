from hypothesis import given, settings, strategies as st

from planner.core.backlog.file import is_plainly_valid
from planner.core.backlog.schema import shape_problems
from planner.core.backlog.tree import Backlog
from tests.sandbox import flat_backlog

KEYS = "id title status description dependencies prd_selectors story_points context_scope milestones tasks subtasks"
VALUES = [None, "", "P1", "3", 2, -1, 1.5, float("nan"), True, [], ["a"], [1], [{}], {}]


@settings(max_examples=600)
@given(st.integers(0, 4), st.sampled_from(KEYS.split()), st.sampled_from(VALUES), st.booleans())
def test_the_quick_check_passes_nothing_that_the_schema_refuses(position, key, value, removes):
    document = flat_backlog(2)
    assert is_plainly_valid(document)
    node = list(Backlog(document).walk())[position].node
    node[key] = value
    if removes:
        del node[key]
    assert not (is_plainly_valid(document) and shape_problems(document))
