"""What `restore` does with an edit from outside: it takes back the harm, and keeps the rest."""

import pytest

from planner.core.backlog.nodes import parent_node
from planner.core.recovery.sources import InGit, Logged, WorkingSession
from planner.core.recovery.versions import reread
from planner.core.recovery.whole_plan import whole_plan
from tests.core.backlog.outlines import S1, S2, S3, S4, named
from tests.core.recovery.branches import KEY, Branch, needed_by, numbers, shown


def mend(branch, copies=None):
    """The whole session. Once its repair is on record, nothing more may be found."""

    def decide(records, tasks):
        working = {KEY: WorkingSession(records, reread(tasks))}
        return whole_plan(working, Logged(), InGit(), lambda key: [branch.copies if copies is None else copies])[KEY]

    whole = decide(branch.records, branch.tasks)
    if whole.tasks:
        shown(reread(whole.tasks).backlog)
        repair = [whole.repair._replace(id="repair")] if whole.repair else []
        again = decide(branch.records + repair, whole.tasks)
        assert (again.dropped, again.set_back, again.repair, again.tasks.data) == ([], [], None, whole.tasks.data)
    return whole


def write(branch, when):
    """An edit is found in the file, or planner has since made a record of it."""
    if when == "on record":
        branch.catch_up()
    else:
        branch.by_hand()


@pytest.mark.parametrize("when", ["just made", "on record"])
def test_harmless_edits_stay(when):
    branch = Branch("a b:Complete")
    write(branch.set("a", status="Complete", title="A").set("b", status="Obsolete", id=S4).add("c"), when)
    whole = mend(branch)
    assert (whole.dropped, whole.set_back, whole.repair, whole.tasks.data) == ([], [], None, branch.tasks.data)


@pytest.mark.parametrize("when", ["just made", "on record"])
def test_the_harm_is_taken_back_and_the_rest_of_the_edit_stays(when):
    branch = Branch("a:Complete b c d")
    branch.set("a", status="Planned").remove("b").set("c", status="Failed", title="C").set("d", context_scope="New.")
    write(branch.add("e"), when)
    whole = mend(branch)
    assert (whole.dropped, whole.set_back) == ([S2], [S1])
    assert (shown(whole.tasks.backlog), named(whole.tasks.backlog, "d").text) == ("a:Complete b C:Failed d e", "New.")
    assert (whole.repair.op, whole.repair.after) == ("restore", whole.tasks.seal)


def test_an_edit_that_only_did_harm_leaves_no_trace_even_in_the_layout():
    branch = Branch("a | b c")
    sound = branch.tasks.data
    whole = mend(branch.remove("T2").by_hand(indent=4))
    assert (whole.tasks.data, whole.repair) == (sound, None)


def test_harm_that_is_on_record_is_taken_back_on_record():
    branch = Branch("a:Complete b")
    branch.set("a", status="Planned").catch_up()
    branch.set("a", status="Complete").by_hand()
    assert mend(branch).set_back == []
    branch.set("a", status="Planned").by_hand()
    assert [change.new for change in mend(branch).repair.changes if change.item.id == S1] == ["Complete"]


def test_a_dropped_item_comes_back_with_its_latest_work():
    branch = Branch()
    branch.set("b", story_points=5).mark("b")
    whole = mend(branch.remove("b").by_hand(), copies=branch.copies[:1])
    assert (shown(whole.tasks.backlog), named(whole.tasks.backlog, "b").points) == ("a b:Complete", 5)


def test_a_dropped_phase_comes_back():
    branch = Branch()
    branch.backlog.add(None, parent_node(0, "Q", "", []) | {"id": "P2"})
    branch.save("add")
    sound = branch.tasks.data
    assert mend(branch.remove("P").by_hand()).tasks.data == sound


def test_with_no_copy_of_a_dropped_item_there_is_no_sound_file():
    whole = mend(Branch().remove("b").by_hand(), copies=[])
    assert (whole.dropped, whole.tasks, whole.repair) == ([S2], None, None)


def test_finished_work_is_set_right_without_any_copy():
    whole = mend(Branch("a:Complete b").set("a", status="Planned").by_hand(), copies=[])
    assert shown(whole.tasks.backlog) == "a:Complete b"


def test_a_dependency_that_went_with_the_item_comes_back():
    branch = Branch("a b c", c="b a")
    branch.remove("b").needs("c", "a").by_hand()
    assert needed_by(mend(branch).tasks.backlog, "c") == "b a"


def test_renumbering_that_closed_the_gap_is_taken_back():
    branch = Branch("a b c")
    branch.remove("a").set("b", id=S1).set("c", id=S2).by_hand()
    assert numbers(mend(branch).tasks.backlog) == "a1 b2 c3"


def test_a_dropped_item_whose_id_was_reused_gets_the_next_and_is_still_waited_for():
    branch = Branch("a b c", a="c")
    branch.remove("c").catch_up()
    branch.add("n").save("add")
    branch.needs("b", "n").save()
    backlog = mend(branch).tasks.backlog
    assert (numbers(backlog), needed_by(backlog, "a"), needed_by(backlog, "b")) == ("a1 b2 n3 c4", "c", "n")


def test_a_dependency_that_was_set_before_the_edit_follows_the_dropped_item():
    branch = Branch("a b c")
    branch.needs("a", "c").save()
    branch.remove("c").catch_up()
    branch.add("n").save("add")
    assert needed_by(mend(branch).tasks.backlog, "a") == "c"


def test_several_edits_are_taken_back_from_the_last_to_the_first():
    branch = Branch("a | b c")
    sound = branch.tasks.data
    branch.remove("b").catch_up()
    branch.remove("T2").catch_up()
    assert mend(branch).tasks.data == sound


def test_an_item_that_was_set_back_and_then_dropped_comes_back_finished():
    branch = Branch("a b:Complete")
    branch.set("b", status="Planned").catch_up()
    branch.remove("b").catch_up()
    whole = mend(branch)
    assert (whole.dropped, whole.set_back, shown(whole.tasks.backlog)) == ([S2], [], "a b:Complete")


def test_a_dropped_item_that_was_typed_in_again_is_not_missed():
    branch = Branch()
    branch.remove("b").catch_up()
    assert mend(branch.add("b", id=S3).by_hand()).dropped == []


def test_work_that_was_marked_again_since_it_was_set_back_stays():
    branch = Branch("a:Complete b")
    branch.set("a", status="Planned").remove("b").catch_up()
    branch.mark("a", "Implementing")
    assert shown(mend(branch).tasks.backlog) == "a:Implementing b"


def test_a_harmless_edit_stays_beside_a_harmful_one():
    branch = Branch("a b c")
    branch.needs("a", "b").catch_up()
    assert needed_by(mend(branch.remove("c").by_hand()).tasks.backlog, "a") == "b"


def test_accepted_edits_stay():
    branch = Branch("a:Complete b")
    branch.set("a", status="Planned").remove("b").catch_up()
    branch.save("accept", accepts_edits=True)
    assert shown(mend(branch).tasks.backlog) == "a"


def test_an_item_that_was_overwritten_by_another_comes_back():
    branch = Branch("a:Failed b")
    sound = branch.tasks.data
    branch.set("a", title="x", context_scope="Do x.", status="Planned", story_points=3).remove("b")
    whole = mend(branch.set("T1", title="Other", description="Other work.").by_hand())
    assert whole.tasks.data == sound


def test_putting_back_an_earlier_file_is_taken_back_whole():
    branch = Branch("a b c")
    branch.set("a", story_points=3, title="A").mark("A", "Failed")
    branch.add("d").save("add")
    branch.remove("b").save("import")
    sound = branch.tasks.data
    whole = mend(branch.roll_back(to=branch.records[0]))
    assert (whole.dropped, whole.set_back, whole.tasks.data) == ([S4], [S1, S2], sound)


def test_an_earlier_file_in_which_work_is_finished_keeps_that():
    branch = Branch("a:Complete b")
    branch.mark("a", "Planned")
    branch.mark("b", "Failed")
    assert shown(mend(branch.roll_back(to=branch.records[0])).tasks.backlog) == "a:Complete b:Failed"


def test_an_item_that_an_earlier_file_brought_back_stays_once_it_has_been_worked_on():
    branch = Branch()
    branch.remove("b").mark("a", "Failed")
    branch.roll_back(to=branch.records[0]).catch_up()
    branch.mark("b")
    assert shown(mend(branch).tasks.backlog) == "a:Failed b:Complete"


def test_harm_that_a_later_edit_has_overwritten_is_settled_on_record():
    branch = Branch()
    branch.set("a", story_points=3).save()
    branch.roll_back(to=branch.records[0]).catch_up()
    branch.set("a", story_points=5).save()
    whole = mend(branch)
    assert (whole.set_back, whole.tasks.data, whole.repair.changes) == ([S1], branch.tasks.data, [])


def test_an_item_that_was_dropped_on_one_branch_and_outlived_the_merge_is_not_missed():
    branch = Branch()
    other = branch.fork()
    other.remove("b").catch_up()
    branch.mark("b")
    branch.records = branch.with_records_of(other)
    assert mend(branch).dropped == []
