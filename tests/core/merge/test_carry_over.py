import pytest

from planner.core.merge.carry_over import CarryOver, aliases_for, edits_in
from tests.core.backlog.outlines import S1, S2, S3, drawn, identified, named, outline, titles
from tests.core.journal.stories import Story


def carry(ours, theirs, shared="P M T1 a b", **edits):
    """The items with the `shared` titles were there before the two sides parted."""
    pairs = {named(theirs, title): named(ours, title) for title in shared.split()}
    carried = CarryOver(ours, theirs, pairs.get)
    carried.take(list(theirs.walk()), {named(theirs, title): before for title, before in edits.items()})
    return carried


@pytest.mark.parametrize(
    ("ours", "was", "theirs", "merged"),
    [
        ("Planned", "Planned", "Complete", "Complete"),
        ("Complete", "Planned", "Failed", "Complete"),
        ("Implementing", "Planned", "Complete", "Complete"),
        ("Complete", "done", "Planned", "Planned"),
        ("Complete", None, "Planned", "Complete"),
        ("Planned", "Complete", "Complete", "Complete"),
        ("Complete", None, "Complete", "Complete"),
    ],
)
def test_a_status_is_taken_if_ours_was_left_alone_or_theirs_is_further(ours, was, theirs, merged):
    backlog = outline(f"a:{ours} b")
    carried = carry(backlog, outline(f"a:{theirs} b"), a={"status": was} if was else {})
    assert named(backlog, "a").status == merged and all(item.status == item.stored_status for item in backlog.walk())
    assert titles(carried.finished) == ("a" if merged == "Complete" != ours else "")


@pytest.mark.parametrize(
    ("field", "was", "theirs", "merged"),
    [
        ("story_points", 1, 5, 5),
        ("story_points", 2, 5, 1),
        ("story_points", 1, None, None),
        ("owner", None, "ada", "ada"),
        ("prd_selectors", [], ["h2.9"], []),
        ("id", S1, S3, S1),
    ],
)
def test_an_edit_is_taken_if_ours_was_left_alone_and_it_means_the_same_here(field, was, theirs, merged):
    backlog, other = outline("a b"), outline("a b")
    named(other, "a").node[field] = theirs
    carry(backlog, other, a={field: was})
    assert named(backlog, "a").node.get(field) == merged


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "added"),
    [
        ("a b c", "a b d:Failed", "a b c d:Failed", "d"),
        ("a b c d", "a b d:Complete", "a b c d:Complete", ""),
        ("a b", "a b | c d", "a b | c d", "T2 c d"),
        ("a b | c", "a b | d", "a b | c d", "d"),
        ("a b c", "a b | c", "a b c", ""),
        ("a b", "a b |", "a b |", "T2"),
    ],
)
def test_only_what_we_lack_is_added(ours, theirs, merged, added):
    backlog = outline(ours)
    carried = carry(backlog, identified(outline(theirs)))
    assert (drawn(backlog), titles(carried.added)) == (merged, added)
    assert all(own.identity == item.identity for item, own in carried.pairs.items())
    assert len(backlog.items) == len(list(backlog.walk()))


def test_an_edit_is_taken_beside_a_mark():
    backlog, other = outline("a b"), outline("a:Failed b")
    named(other, "a").node["story_points"] = 3
    carry(backlog, other, a={"status": "Planned", "story_points": 1})
    assert (drawn(backlog), named(backlog, "a").points) == ("a:Failed b", 3)


def test_a_parent_never_takes_the_status_of_children_that_it_does_not_have():
    backlog, other = outline("a b"), outline("a:Complete b:Complete")
    carried = CarryOver(backlog, other, lambda item: backlog.items[item.id])
    carried.take([named(other, "T1")], {})
    assert (backlog.unsaved, carried.finished) == ([], [])


def test_an_added_item_comes_as_it_was_and_under_its_own_identity():
    backlog, other = outline("a b"), identified(outline("a b c |"))
    del named(other, "c").node["dependencies"]
    named(backlog, "a").identity = "ours"
    carry(backlog, other)
    assert backlog.document == other.document
    assert [change.item.identity for change in backlog.unsaved] == ["c", "T2"]
    assert named(backlog, "a").identity == "ours"


def test_a_task_is_never_taken_for_a_subtask_with_its_wording():
    backlog, other = outline("a b c"), outline("a b |")
    named(other, "T2").node.update(title="c", description="Do c.")
    carry(backlog, other)
    assert titles(named(backlog, "M").children) == "T1 c"


def test_new_work_goes_under_the_last_parent_with_its_parents_title():
    backlog = outline("a b | c | d")
    named(backlog, "T3").node["title"] = "T2"
    carry(backlog, outline("a b | e"))
    assert drawn(backlog) == "a b | c | d e"


def test_a_namesake_with_another_text_is_other_work():
    backlog, other = outline("a b c"), outline("a b c")
    named(other, "c").node["context_scope"] = "Something else."
    carry(backlog, other)
    assert drawn(backlog) == "a b c c"


@pytest.mark.parametrize(
    ("ours", "theirs", "edits", "title", "needed"),
    [
        ({}, {"d": "e a P9"}, {}, "d", "e a"),
        ({}, {"a": "d"}, {"a": {"dependencies": []}}, "a", "d"),
        ({"a": "c"}, {"a": "d"}, {"a": {"dependencies": []}}, "a", "c d"),
        ({"a": "b c"}, {}, {"a": {"dependencies": [S2]}}, "a", "c"),
        ({"a": "b"}, {"a": "b a"}, {"a": {"dependencies": [S2]}}, "a", "b"),
        ({}, {"a": "b"}, {}, "a", ""),
    ],
)
def test_dependencies_follow_their_items_to_new_ids(ours, theirs, edits, title, needed):
    backlog = outline("a b c", **ours)
    carry(backlog, outline("a b d e", **theirs), **edits)
    assert titles(map(backlog.find, named(backlog, title).dependencies)) == needed
    assert drawn(backlog) == "a b c d e"


def test_only_a_renamed_item_gets_an_alias():
    (alias,) = aliases_for(carry(outline("a b c"), outline("a b d")).pairs)
    assert (alias.was.id, alias.item.id) == (S3, "P1.M1.T1.S4")


def test_edits_hold_what_each_field_was_before_the_first_of_these_records():
    story = Story("a b gone")
    story.set("a", "status", "Ready")
    news = [story.set("a", "status", status) for status in ("Failed", "Complete")]
    story.backlog.remove(named(story.backlog, "gone"))
    news.append(story.add("c"))
    story.backlog.set(named(story.backlog, "b"), "story_points", 3)
    news.append(story.begin("002"))
    edits = {item.title: before for item, before in edits_in(news, story.ledger).items()}
    assert edits == {"a": {"status": "Ready"}, "c": {}, "b": {}}
