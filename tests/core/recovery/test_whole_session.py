"""Which tasks.json and which journal a session gets, when records are missing or a later session has sealed it."""

import pytest

from planner.core.metadata import SessionMetadata
from planner.core.recovery.sources import InGit, Logged, LoggedSession, Period, WorkingSession
from planner.core.recovery.whole_plan import whole_plan
from tests.core.backlog.outlines import named
from tests.core.recovery.branches import KEY, Branch, ids, lines, record, shown

CHILD = "002_ba9876543210"


def decide(here, *, logged=(), committed=(), written=(), copies=None, child=None):
    working = {KEY: WorkingSession(here.records, here.tasks)}
    if child:
        working[CHILD] = child
    log = Logged({KEY: LoggedSession(lines(logged), [Period({}, frozenset(), ids(written))])})
    groups = [here.copies if copies is None else copies]
    found = here.tasks and here.tasks.data
    plan = whole_plan(working, log, InGit({KEY: lines(committed)}), lambda key: groups if key == KEY else [])
    assert (here.tasks and here.tasks.data) == found
    return plan[KEY]


def made_from(branch):
    """A later session, which sealed this one as it is now."""
    seals = {KEY: {"tasks.json": branch.tasks.seal}}
    return WorkingSession([record("start", baseline=[], seals=seals, seen={KEY: ids(branch.records)})], None)


def test_a_sound_session_is_left_as_it_is():
    here = Branch()
    here.mark("a")
    unread = here.copies[0]._replace(read=lambda: pytest.fail("A copy was read."))
    whole = decide(here, logged=here.records, committed=here.records, copies=[unread])
    assert (whole.records, whole.missing, whole.tasks, whole.repair) == (here.records, [], here.tasks, None)
    assert (whole.is_gone, whole.can_let_go, whole.dropped, whole.set_back) == (False, [], [], [])


def test_a_session_with_no_journal_is_left_as_it_is():
    here = Branch()
    here.records = []
    assert decide(here).tasks is here.tasks


def test_a_lost_change_comes_back_beside_later_ones_and_the_repair_is_recorded():
    here = Branch()
    lost = here.fork().mark("a")
    later = here.mark("b")
    whole = decide(here, logged=[lost])
    assert (ids(whole.records[1:]), whole.can_let_go) == ([lost.id, later.id], [lost.id])
    assert (shown(whole.tasks.backlog), whole.source) == ("a:Complete b:Complete", "the journal")
    assert (whole.repair.op, whole.repair.before, whole.repair.after) == ("restore", later.after, whole.tasks.seal)


def test_what_was_written_here_later_stays():
    here = Branch()
    lost = here.fork().mark("a")
    later = here.mark("a", "Failed")
    assert shown(decide(here, logged=[lost], written=[later]).tasks.backlog) == "a:Failed b"
    assert shown(decide(here, logged=[lost]).tasks.backlog) == "a:Complete b"


def test_a_hand_edit_stays_when_a_lost_change_comes_back():
    here = Branch()
    lost = here.fork().mark("a")
    whole = decide(here.add("c").by_hand(), committed=[lost])
    assert shown(whole.tasks.backlog) == "a:Complete b c"


def test_a_file_that_was_only_reformatted_keeps_that_layout():
    here = Branch()
    other = here.fork()
    whole = decide(here.by_hand(indent=4), logged=[other.mark("a")])
    assert whole.tasks.data == other.by_hand(indent=4).tasks.data


def test_a_deleted_file_is_rebuilt_from_the_best_copy_if_there_is_one():
    here = Branch()
    lost = here.fork().mark("a")
    mark = here.mark("b")
    here.tasks = None
    whole = decide(here, logged=[lost])
    assert (shown(whole.tasks.backlog), whole.source, whole.repair) == ("a:Complete b:Complete", mark.id, None)
    whole = decide(here, logged=[lost], copies=[])
    assert (whole.tasks, ids(whole.missing)) == (None, [lost.id])


def test_a_copy_that_has_the_lost_records_changes_does_not_get_them_twice():
    here = Branch()
    lost = here.set("a", story_points=2).save()
    here.set("a", story_points=1).mark("b")
    sound, here.tasks = here.tasks.data, None
    here.records.remove(lost)
    assert decide(here, logged=[lost]).tasks.data == sound


def test_if_only_the_journal_was_cut_the_file_keeps_its_bytes():
    here = Branch()
    lost = [here.needs("b", "a").save(), here.set("b", dependencies=None).save()]
    here.records = here.records[:1]
    whole = decide(here, logged=lost)
    assert (whole.tasks, ids(whole.missing), whole.repair) == (here.tasks, ids(lost), None)


def test_a_file_that_has_one_branchs_lost_change_still_gets_the_others():
    here = Branch()
    lost = [here.fork().mark("a"), here.mark("b")]
    here.records = here.records[:1]
    assert shown(decide(here, logged=lost).tasks.backlog) == "a:Complete b:Complete"


def test_a_lost_change_comes_back_though_a_later_hand_edit_is_on_record():
    here = Branch()
    lost = here.fork().mark("a")
    here.set("b", story_points=2).catch_up()
    assert shown(decide(here, logged=[lost]).tasks.backlog) == "a:Complete b"


def test_an_uncommitted_change_to_another_branchs_item_waits_and_a_committed_one_does_not():
    here = Branch()
    other = here.fork()
    other.add("x").save("add")
    waits, comes_back = other.set("b", story_points=2).mark("x"), other.mark("a")
    whole = decide(here, logged=[waits, comes_back])
    assert (ids(whole.missing), whole.can_let_go) == ([comes_back.id], [comes_back.id])
    assert (shown(whole.tasks.backlog), named(whole.tasks.backlog, "b").points) == ("a:Complete b", 1)
    assert ids(decide(here, committed=[waits]).missing) == [waits.id]


def test_a_record_that_the_plan_needs_does_not_wait():
    here = Branch()
    other = here.fork()
    other.add("x").save("add")
    mark = other.mark("x")
    working = {KEY: WorkingSession(here.records, here.tasks, malformed={mark.id})}
    plan = whole_plan(working, Logged({KEY: LoggedSession(lines([mark]))}), InGit(), lambda key: [])
    assert ids(plan[KEY].missing) == [mark.id]


@pytest.mark.parametrize(
    ("replaced", "place", "is_trusted"),
    [
        ("there", "committed", False),
        ("here", "committed", False),
        ("here, at the same tick", "committed", False),
        ("before they parted", "committed", True),
        ("there", "logged", True),
    ],
)
def test_a_file_that_git_may_have_merged_as_text_is_rebuilt_if_items_were_replaced(replaced, place, is_trusted):
    here = Branch("a b c")
    if replaced == "before they parted":
        here.remove("c").save("import")
    other = here.fork()
    lost = [other.mark("a")]
    if replaced == "there":
        lost.append(other.remove("c").save("import"))
    elif replaced == "here":
        here.remove("c").save("import")
    elif replaced == "here, at the same tick":
        here.remove("c").save("import", tick=lost[0].tick)
    lost.append(other.save("note"))
    here.set("b", context_scope="Half of another item.").by_hand()
    as_committed = here.copies[-1]._replace(source="the merge", read=lambda: here.tasks.data)
    whole = decide(here, copies=[as_committed, *here.copies], **{place: lost})
    assert shown(whole.tasks.backlog) == "a:Complete b"
    assert named(whole.tasks.backlog, "b").text == ("Half of another item." if is_trusted else "Do b.")


def test_a_file_that_planner_wrote_is_never_taken_for_merged_text():
    here = Branch()
    lost = here.fork().remove("b").save("import")
    here.mark("a")
    whole = decide(here, committed=[lost])
    assert (shown(whole.tasks.backlog), whole.source) == ("a:Complete", "the journal")


def test_a_session_that_a_later_one_sealed_loses_even_a_harmless_edit():
    here = Branch()
    here.mark("a")
    child, sealed = made_from(here), here.tasks.data
    assert decide(here, child=child).source == "the journal"
    whole = decide(here.set("b", story_points=2).by_hand(), child=child)
    assert (whole.tasks.data, whole.source, whole.repair) == (sealed, here.records[0].id, None)
    assert decide(here, child=child, copies=[]).tasks is here.tasks
    here.tasks = None
    assert decide(here, child=child, copies=[]).tasks is None


def test_session_json_can_hold_the_seal():
    here = Branch()
    sealed = here.tasks.data
    metadata = SessionMetadata(1, 2, None, None, "PRD.md", [KEY], {KEY: {"tasks.json": here.tasks.seal}})
    assert decide(here.add("c").by_hand(), child=WorkingSession([], None, metadata)).tasks.data == sealed


def test_the_repair_of_a_sealed_session_leads_to_the_sealed_file():
    here = Branch()
    child, sealed = made_from(here), here.tasks.seal
    whole = decide(here.remove("b").add("c", id="P1.M1.T1.S3").by_hand(), child=child)
    assert whole.tasks.seal == whole.repair.after == sealed


def test_work_that_another_branch_did_in_a_sealed_session_stays():
    here = Branch()
    child = made_from(here)
    here.mark("a")
    assert decide(here, child=child).tasks is here.tasks
