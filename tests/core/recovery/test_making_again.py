"""What `restore` does with lost changes, in a backlog that has gone its own way since."""

import copy
from typing import NamedTuple

import pytest

from planner.core.backlog.nodes import parent_node
from planner.core.backlog.tree import Backlog
from planner.core.recovery.replay import Replay
from planner.core.recovery.versions import reread
from tests.core.backlog.outlines import S1, S2, S3, S4, named, titles
from tests.core.recovery.branches import KEY, Branch, ids, needed_by, numbers, shown


class Restored(NamedTuple):
    backlog: Backlog
    waiting: set[str]


def parted(text="a b", **needs):
    """The branch that is here, and the one whose later records were lost."""
    here = Branch(text, **needs)
    return here, here.fork()


def restore(here, lost, *, written_here=(), unknown=()):
    """The `unknown` records are only on another branch."""
    records = [own for own in here.with_records_of(lost) if own not in unknown]
    backlog, untouched = reread(here.tasks).backlog, copy.deepcopy(records)
    lacking = set(ids(records)) - set(ids(here.records))
    waiting = Replay(KEY, records, backlog).make_again(lacking, set(ids(written_here)))
    assert records == untouched
    return Restored(backlog, waiting)


def restored(here, lost, **options):
    backlog, waiting = restore(here, lost, **options)
    assert not waiting
    shown(backlog)
    return backlog


def test_every_kind_of_change_comes_back_as_it_was_made():
    here, lost = parted("a b c | d")
    lost.mark("a")
    lost.set("b", title="B", story_points=3, owner="Ann").needs("B", "d a").save()
    lost.set("B", owner=None).set("T1", description="New.").save()
    lost.remove("c").save("import")
    lost.add_task("T3").add("e", to="T3", dependencies=[S2]).save("add")
    lost.add("f", position=0).save("import")
    lost.set("d", id="P1.M1.T2.S7").set("B", dependencies=["P1.M1.T2.S7"]).save()
    lost.backlog.add(None, parent_node(0, "Q", "", []) | {"id": "P2"})
    lost.save("add")
    assert restored(here, lost).document == lost.backlog.document


def test_changes_that_the_backlog_already_has_are_not_made_twice():
    here, lost = parted("a b c")
    lost.mark("a")
    lost.add("d").needs("b", "a").save("add")
    lost.remove("c").save("import")
    here.tasks = lost.tasks
    assert restored(here, lost).unsaved == []


def test_changes_come_back_though_the_first_record_was_lost_too():
    here, lost = parted()
    lost.mark("a")
    here.records = []
    assert shown(restored(here, lost)) == "a:Complete b"


def test_what_a_session_changed_as_it_began_is_not_made_again():
    here, lost = parted()
    lost.set("a", status="Obsolete").save("start", baseline=[])
    assert shown(restored(here, lost)) == "a b"


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [("Failed", "Complete", "Complete"), ("Complete", "Failed", "Complete")],
)
def test_of_two_marks_the_further_wins(ours, theirs, result):
    here, lost = parted()
    lost.mark("a", theirs)
    here.mark("a", ours)
    assert shown(restored(here, lost)) == f"a:{result} b"


@pytest.mark.parametrize("is_later", [False, True])
def test_a_mark_that_loses_leaves_the_parents_as_they_were(is_later):
    here, lost = parted()
    lost.mark("a", "Implementing")
    mark = here.mark("a", "Obsolete")
    backlog = restored(here, lost, written_here=[mark] if is_later else [])
    assert backlog.document == here.backlog.document


def test_a_lost_reopening_comes_back():
    here, lost = parted("a:Complete b")
    lost.mark("a", "Planned")
    assert shown(restored(here, lost)) == "a b"


def test_a_parent_goes_by_its_children_and_not_by_the_lost_record():
    here, lost = parted()
    lost.set("a", status="Complete").mark("b")
    here.add("c", status="Failed").save("add")
    assert shown(restored(here, lost)) == "a:Complete b:Complete c:Failed"


def test_an_empty_parent_keeps_the_status_that_it_was_given_here():
    here, lost = parted("a |")
    lost.mark("T2", "Obsolete")
    here.mark("T2", "Failed")
    assert named(restored(here, lost), "T2").status == "Failed"


def test_an_edit_never_overwrites_another():
    here, lost = parted()
    lost.set("a", story_points=3, owner="Ann").save()
    here.set("a", story_points=5).save()
    item = named(restored(here, lost), "a")
    assert (item.points, item.node["owner"]) == (5, "Ann")


def test_a_mark_that_was_undone_does_not_undo_the_same_mark_here():
    here, lost = parted()
    here.mark("a")
    lost.undo(lost.set("a", story_points=2).mark("a"))
    assert shown(restored(here, lost)) == "a:Complete b"


def test_only_the_last_of_a_run_of_marks_counts():
    here, lost = parted()
    for status in ("Ready", "Complete", "Researching"):
        lost.mark("a", status)
    here.mark("a", "Implementing")
    assert shown(restored(here, lost)) == "a:Implementing b"


def test_marks_that_were_lost_on_two_branches_are_no_run():
    here, lost = parted()
    other = lost.fork()
    lost.mark("a")
    other.mark("a", "Failed")
    lost.records = lost.with_records_of(other)
    assert shown(restored(here, lost)) == "a:Complete b"


def test_what_was_set_here_later_stays():
    here, lost = parted()
    lost.set("a", status="Complete", story_points=3).save()
    lost.mark("b")
    later = here.mark("a", "Failed")
    backlog = restored(here, lost, written_here=[later])
    assert (shown(backlog), named(backlog, "a").points) == ("a:Failed b:Complete", 3)


@pytest.mark.parametrize("why", ["earlier", "at once", "undone", "by hand"])
def test_a_lost_mark_wins_over_one_that_was_not_a_later_choice(why):
    here, lost = parted()
    if why == "earlier":
        here.mark("a", "Failed")
    mark = lost.mark("a")
    if why == "at once":
        here.set("a", status="Failed").save(tick=mark.tick)
    if why == "undone":
        here.undo(here.mark("a", "Failed"))
    if why == "by hand":
        here.set("a", status="Failed").catch_up()
    assert shown(restored(here, lost, written_here=here.records)) == "a:Complete b"


def test_a_later_choice_counts_though_others_before_it_do_not():
    here, lost = parted()
    lost.mark("a")
    here.undo(here.mark("b"))
    here.mark("a", "Failed")
    assert shown(restored(here, lost, written_here=here.records)) == "a:Failed b"


def test_lost_records_do_not_overrule_each_other():
    here, lost = parted()
    edits = [lost.set("a", story_points=points).save() for points in (2, 3)]
    assert named(restored(here, lost, written_here=edits), "a").points == 3


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("b c", "b c", "c b", "c b"),
        ("", "b", "c", "b c"),
        ("b", "b c", "", "c"),
        ("b", "b c", "b d", "b c d"),
        ("b", "c", "b d", "c b d"),
    ],
)
def test_two_edits_of_dependencies_are_joined(base, ours, theirs, result):
    here, lost = parted("a b c d", a=base)
    lost.needs("a", theirs).save()
    later = here.needs("a", ours).save()
    assert needed_by(restored(here, lost, written_here=[later]), "a") == result


@pytest.mark.parametrize(("base", "theirs"), [(None, [S2]), ([S2], None)])
def test_dependencies_may_be_absent_from_the_file(base, theirs):
    here = Branch()
    here.set("a", dependencies=base).save()
    lost = here.fork()
    lost.set("a", dependencies=theirs).save()
    assert named(restored(here, lost), "a").dependencies == (theirs or [])


def test_dependencies_never_come_back_as_a_loop():
    here, lost = parted("a b c d", a="c d")
    lost.needs("a", "b d").save()
    here.needs("b", "a").save()
    backlog = restored(here, lost)
    assert (needed_by(backlog, "a"), needed_by(backlog, "b")) == ("d", "a")


def test_a_loop_that_was_there_already_stops_nothing():
    here, lost = parted("a b c", a="b", b="a")
    lost.needs("c", "a").save()
    assert needed_by(restored(here, lost), "c") == "a"


def test_an_item_whose_id_was_reused_gets_the_next_and_takes_its_changes_along():
    here, lost = parted()
    lost.add("x").save("add")
    lost.add("y", dependencies=[S3]).save("add")
    lost.needs("a", "y").save()
    lost.mark("x")
    here.add("c").needs("b", "c").save("add")
    lost.set("b", story_points=2).save()
    backlog = restored(here, lost)
    assert (shown(backlog), numbers(backlog)) == ("a b c x:Complete y", "a1 b2 c3 x4 y5")
    assert [needed_by(backlog, title) for title in "aby"] == ["y", "c", "x"]


def test_children_follow_a_parent_whose_id_was_reused():
    here, lost = parted()
    lost.add_task("Theirs").add("x", to="Theirs").save("add")
    lost.add("y", to="Theirs").save("add")
    here.add_task("Ours").save("add")
    backlog = restored(here, lost)
    assert (shown(backlog), titles(named(backlog, "M").children)) == ("a b |  | x y", "T1 Ours Theirs")


def test_an_item_finds_a_parent_that_has_another_id_now():
    here, lost = parted("a |")
    lost.add("x", to="T2").save("add")
    here.set("T2", id="P1.M1.T5").add_task("Other").set("Other", id="P1.M1.T2").save()
    assert named(restored(here, lost), "x").id == "P1.M1.T5.S1"


@pytest.mark.parametrize(("op", "result"), [("add", "a1 b2 y3"), ("import", "a1 b2 y4")])
def test_an_added_item_leaves_no_gap_for_one_that_is_on_another_branch(op, result):
    here, lost = parted()
    elsewhere = lost.add("x").save("add")
    lost.add("y").save(op)
    assert numbers(restored(here, lost, unknown=[elsewhere])) == result


def test_an_added_item_may_fill_a_gap():
    here = Branch("a b c")
    here.remove("b").save("import")
    lost = here.fork()
    lost.add("x", id=S2, position=1).save("add")
    assert numbers(restored(here, lost)) == "a1 x2 c3"


@pytest.mark.parametrize("how", ["added", "typed", "typed under another id", "retitled", "rewritten"])
def test_an_item_that_is_there_again_is_not_doubled(how):
    here, lost = parted()
    lost.add("x").save("add")
    lost.mark("x")
    if how == "added":
        here.add("x").save("add")
    else:
        here.add("x", id=S4 if how == "typed under another id" else S3)
        here.set("x", **{"retitled": {"title": "X"}, "rewritten": {"context_scope": "Other."}}.get(how, {})).by_hand()
    assert shown(restored(here, lost)).lower() == "a b x:complete"


def test_an_item_that_was_retitled_and_rewritten_on_record_is_not_doubled():
    here, lost = parted()
    lost.add("x").save("add")
    lost.set("x", title="X", context_scope="Other.").save()
    here.tasks = lost.tasks
    assert shown(restored(here, lost)) == "a b X"


def test_another_item_that_was_typed_under_the_same_id_gets_none_of_the_changes():
    here, lost = parted()
    lost.add("x").save("add")
    lost.mark("x")
    here.add("c").by_hand()
    assert shown(restored(here, lost)) == "a b c x:Complete"


def test_items_that_were_added_twice_on_purpose_come_back_twice():
    here, lost = parted()
    for title in "axx":
        lost.add(title).save("add")
    assert shown(restored(here, lost)) == "a b a x x"


def test_a_renumbering_never_takes_another_items_id():
    here, lost = parted()
    lost.set("a", id=S3).needs("b", "a").save()
    here.add("c").save("add")
    backlog = restored(here, lost)
    assert (numbers(backlog), needed_by(backlog, "b")) == ("a1 b2 c3", "a")


def test_an_item_that_was_renumbered_here_too_keeps_that_id():
    here, lost = parted()
    lost.set("a", id=S3).save()
    here.set("a", id=S4).save()
    assert numbers(restored(here, lost)) == "a4 b2"


def test_nothing_is_left_waiting_for_a_removed_item():
    here, lost = parted("a b:Complete c:Complete")
    lost.remove("a").save("import")
    here.needs("b", "a c").set("c", dependencies=None).save()
    backlog = restored(here, lost)
    assert (shown(backlog), needed_by(backlog, "b")) == ("b:Complete c:Complete", "c")
    assert "dependencies" not in named(backlog, "c").node


def test_a_dependency_that_was_broken_before_is_left_for_audit_to_name():
    here, lost = parted(b="P9")
    lost.mark("a")
    assert named(restored(here, lost), "b").dependencies == ["P9"]


@pytest.mark.parametrize(
    ("title", "edit", "result"),
    [
        ("b", {"status": "Complete"}, "a | b:Complete c"),
        ("b", {"owner": "Ann"}, "a | b c"),
        ("T2", {"description": "New."}, "a | b c"),
        ("b", {"dependencies": [S1]}, "a"),
        ("b", {"id": "P1.M1.T2.S7"}, "a"),
    ],
)
def test_a_removal_is_not_made_at_all_if_one_of_its_items_was_worked_on(title, edit, result):
    here, lost = parted("a | b c")
    lost.remove("T2").set("a", story_points=2).save("import")
    here.set(title, **edit).save()
    backlog = restored(here, lost)
    assert (shown(backlog), named(backlog, "a").points) == (result, 2)


@pytest.mark.parametrize("edit", [{"id": "P1.M1.T7"}, {"status": "Failed"}])
def test_a_parents_id_and_status_are_not_work(edit):
    here, lost = parted("a |")
    lost.remove("T2").save("import")
    here.set("T2", **edit).save()
    assert titles(named(restored(here, lost), "M").children) == "T1"


def test_a_parent_stays_for_a_child_that_was_added_here():
    here, lost = parted("a | b")
    lost.remove("T2").save("import")
    here.add("c", to="T2").save("add")
    assert shown(restored(here, lost)) == "a | c"


def test_an_item_that_was_removed_and_put_back_is_there():
    here, lost = parted()
    lost.undo(lost.remove("a").save("import"))
    assert numbers(restored(here, lost)) == "a1 b2"


def test_an_item_that_two_branches_added_stays_if_only_one_removes_it_for_good():
    here, other = parted()
    here.add("x").save("add")
    other.add("x", id=S4).save("add")
    lost = here.fork()
    here.records = here.with_records_of(other)
    other.undo(other.remove("x").save("import"))
    lost.remove("x").save("import")
    lost.records = lost.with_records_of(other)
    assert numbers(restored(here, lost)) == "a1 b2 x4"


def test_lost_work_brings_back_all_that_a_record_here_took_out_with_its_item():
    here, lost = parted("a | b c", c="b")
    lost.set("a", story_points=2).mark("b")
    here.remove("T2").add_task("New").add("n", to="New").save("import")
    backlog = restored(here, lost)
    assert (shown(backlog), needed_by(backlog, "c")) == ("a | n | b:Complete c", "b")


def test_the_ids_of_items_that_were_brought_back_do_not_mislead_later_changes():
    here = Branch("a b c")
    lost = here.fork()
    here.remove("c").add("n").save("import")
    later = here.fork()
    lost.mark("c")
    later.needs("a", "n").save()
    lost.records = lost.with_records_of(later)
    backlog = restored(here, lost)
    assert (shown(backlog), needed_by(backlog, "a")) == ("a b n c:Complete", "n")


@pytest.mark.parametrize("change", ["undone", "only rolled up", "the same removal", "edited and removed"])
def test_a_removed_item_stays_out_if_no_work_on_it_was_lost(change):
    here, lost = parted("a | b")
    if change == "undone":
        lost.undo(lost.mark("b"))
    elif change == "only rolled up":
        lost.mark("T2", "Failed")
    here.remove("T2").save("import")
    if change == "the same removal":
        lost.remove("T2").save("import")
    elif change == "edited and removed":
        lost.set("b", story_points=2).remove("T2").save("import")
    assert restored(here, lost).unsaved == []


def test_an_item_that_was_dropped_by_hand_is_left_to_the_check_of_hand_edits():
    here, lost = parted("c d a b")
    lost.set("a", status="Complete").set("b", status="Complete").mark("c")
    here.remove("c").save("import")
    here.remove("b").catch_up()
    here.remove("a").by_hand()
    assert shown(restored(here, lost)) == "c:Complete d"


def test_of_a_lost_hand_edit_only_the_harmless_part_comes_back():
    here, lost = parted("a:Complete b c")
    lost.set("a", status="Planned").remove("b").set("c", story_points=2).catch_up()
    backlog = restored(here, lost)
    assert (shown(backlog), named(backlog, "c").points) == ("a:Complete b c", 2)


@pytest.mark.parametrize("change", ["mark", "note", "child"])
def test_a_change_waits_for_an_item_that_only_another_branch_has(change):
    here, lost = parted()
    elsewhere = lost.add_task("T2").add("x", to="T2").save("add")
    if change == "mark":
        waits = lost.mark("x")
    elif change == "note":
        waits = lost.save("note", items=[named(lost.backlog, "x").as_mention()])
    else:
        waits = lost.add("y", to="T2").save("add")
    lost.mark("a")
    backlog, waiting = restore(here, lost, unknown=[elsewhere])
    assert (shown(backlog), waiting) == ("a:Complete b", {waits.id})


def test_an_item_goes_under_a_parent_that_was_typed_in_by_hand():
    here = Branch()
    here.add_task("T2").by_hand()
    lost = here.fork()
    lost.add("x", to="T2").save("add")
    assert shown(restored(here, lost)) == "a b | x"


def test_an_item_goes_under_a_typed_parent_that_has_been_retitled_since():
    here = Branch()
    here.add_task("T2").by_hand()
    lost = here.fork()
    lost.set("T2", description="New.").save()
    lost.add("x", to="T2").save("add")
    here.set("T2", title="Renamed").by_hand()
    assert shown(restore(here, lost).backlog) == "a b | x"


@pytest.mark.parametrize(
    ("title", "item_id", "text", "result"),
    [
        ("x", S3, "Other.", "a b X"),
        ("x", S4, "Do x.", "a b X"),
        ("x", S4, "Other.", "a b x X"),
        ("y", S4, "Do x.", "a b y X"),
    ],
)
def test_an_item_that_was_typed_in_again_is_known_by_its_first_wording(title, item_id, text, result):
    here, lost = parted()
    lost.add("x").save("add")
    lost.set("x", title="X").save()
    here.add(title, id=item_id, text=text).by_hand()
    assert sorted(shown(restored(here, lost)).split()) == sorted(result.split())


def test_an_added_item_does_not_wait_for_one_that_only_another_branch_has():
    here, lost = parted()
    elsewhere = lost.add("x").save("add")
    lost.add("y", dependencies=[S3, S1]).save("import")
    assert needed_by(restored(here, lost, unknown=[elsewhere]), "y") == "a"


def test_an_item_that_came_back_shares_nothing_with_its_record():
    here, lost = parted()
    added = lost.add("x").save("add")
    named(restored(here, lost), "x").node["prd_selectors"].append("h2.1")
    assert added.changes[0].node["prd_selectors"] == []


def test_an_accepted_hand_edit_comes_back_though_the_dropped_items_text_is_not_known():
    here, lost = parted()
    lost.copies = []
    lost.remove("b").catch_up()
    lost.save("accept", accepts_edits=True)
    assert shown(restored(here, lost)) == "a"


def test_a_run_of_edits_goes_on_from_the_one_that_is_here():
    here, lost = parted()
    for points in (2, 3):
        lost.set("a", story_points=points).save()
    here.set("a", story_points=2).save()
    assert named(restored(here, lost), "a").points == 3


def test_a_replacement_is_made_though_its_new_item_is_here_already_and_begun():
    here, lost = parted()
    lost.remove("a").add("x").save("import")
    here.add("x", status="Failed").by_hand()
    assert shown(restored(here, lost)) == "b x:Failed"


@pytest.mark.parametrize(("marked", "result"), [("b", "a B:Complete"), ("c", "a B c:Complete")])
def test_an_item_that_was_removed_and_has_returned_is_not_brought_back_again(marked, result):
    here, lost = parted("a b c")
    lost.mark(marked)
    here.remove("b c").save("import")
    here.add("b").catch_up()
    here.set("b", title="B", context_scope="Other.").by_hand()
    assert sorted(shown(restored(here, lost)).split()) == sorted(result.split())


def test_what_was_removed_a_second_time_does_not_come_back_with_the_first_removal():
    here, lost = parted("a b c")
    lost.mark("c")
    here.remove("b c").save("import")
    here.add("b").catch_up()
    here.remove("b").save("import")
    assert shown(restored(here, lost)) == "a c:Complete"


def test_an_edit_that_came_with_a_removal_is_not_taken_back_when_the_item_returns():
    here, lost = parted()
    lost.mark("b")
    here.set("a", story_points=2).set("b", story_points=3).remove("b").save("import")
    assert [item.points for item in restored(here, lost).subtasks()] == [2, 3]


def test_a_lost_addition_is_no_work_that_would_bring_other_items_back():
    lost = Branch()
    added = lost.add("x").save("add")
    here = lost.fork()
    here.remove("x b").save("import")
    here.records.remove(added)
    assert "b" not in shown(restored(here, lost))


def test_the_records_of_a_planner_that_wrote_no_ticks_come_back():
    here, lost = parted()
    here.records = [here.records[0]._replace(tick=0)]
    lost.records = [lost.mark("a")._replace(tick=0, time="2026-01-02T00:00:00Z")]
    assert shown(restored(here, lost)) == "a:Complete b"
