import pytest

from planner.core.backlog.nodes import (
    are_valid_points,
    as_contract,
    contract,
    own_words,
    parent_node,
    shorten,
    subtask_node,
)


@pytest.mark.parametrize(
    ("text", "short"),
    [
        (" a\n b ", "a b"),
        ("abcdefghij", "abcdefghij"),
        ("abcdefghijk", "abcdefghi…"),
        ("abcdef, hijk", "abcdef…"),
        ("abcde ghijk", "abcde ghi…"),
        ("😀" * 6, "😀" * 4 + "…"),
    ],
)
def test_a_title_is_cut_to_utf_16_units_at_a_word_if_one_is_near(text, short):
    assert shorten(text, 10) == short


@pytest.mark.parametrize(("points", "is_valid"), [(0, False), (0.5, True), (1.25, False), (21, True), (21.5, False)])
def test_points_go_by_halves(points, is_valid):
    assert are_valid_points(points) == is_valid


@pytest.mark.parametrize(("points", "written"), [(2.0, "2"), (2.5, "2.5")])
def test_whole_points_are_written_whole(points, written):
    assert repr(subtask_node("a", "", points=points)["story_points"]) == written


def test_a_scope_becomes_a_contract_once():
    assert as_contract(as_contract("Do it.")) == contract("Do it.")
    assert own_words(contract("Do it.")) == "3. LOGIC: Do it."


def test_new_items_keep_what_they_are_given_within_the_formats_limits():
    node = subtask_node("x" * 300, "", selectors=["h2.0"])
    assert (len(node["title"]), node["prd_selectors"]) == (200, ["h2.0"])
    assert [parent_node(0, "Title", text, [])["description"] for text in ("Text", " ")] == ["Text", "Title"]
