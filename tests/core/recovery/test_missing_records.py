"""Which deleted sessions come back, which records are missed, and what may be accepted as gone."""

import pytest

from planner.core.metadata import SessionMetadata
from planner.core.recovery.missing_records import MissingRecords
from planner.core.recovery.sources import InGit, Logged, LoggedSession, Period, WorkingSession
from planner.core.recovery.whole_plan import whole_plan
from tests.core.recovery.branches import ids, lines, record

ONE, TWO, THREE = "001_a", "002_b", "003_c"
BUGFIX = f"{ONE}/bugfix/001_d"


def start(op="start", **parents):
    """`start(one=records)` begins a session that was made from ONE, when that had those records."""
    seen = {{"one": ONE, "two": TWO}[name]: ids(records) for name, records in parents.items()}
    return record(op, baseline=[], seen=seen, seals={parent: {"tasks.json": "seal"} for parent in seen})


def metadata(*parents):
    return SessionMetadata(1, None, None, None, "PRD.md", list(parents), {})


def there(*records, **keys):
    return WorkingSession(list(records), None, **keys)


def logged(sessions, periods=(), let_go=()):
    return Logged({key: LoggedSession(lines(own), list(periods)) for key, own in sessions.items()}, set(let_go))


def period(found, written):
    return Period({}, frozenset(ids(found)), ids(written))


def git(on_branch=None, off_branch=None, dropped=None, **keys):
    places = (on_branch or {}, off_branch or {}, dropped or {})
    return InGit(*({key: lines(records) for key, records in place.items()} for place in places), **keys)


def missing(working, log=None, in_git=None):
    found = MissingRecords(working, log or Logged(), in_git or InGit())
    return {key: ids(records) for key, records in found.missing.items()}


def can_let_go(working, log=None, in_git=None):
    plan = whole_plan(working, log or Logged(), in_git or InGit(), lambda key: [])
    return {key: whole.can_let_go for key, whole in plan.items() if whole.can_let_go}


FIRST, MARK, NOTE = start(), record("mark"), record("note")
SECOND = start(one=[FIRST, MARK])
THIRD = start(two=[SECOND])
ADOPTION = start("adopt")


def test_deleted_sessions_come_back_with_their_records_in_order():
    marks = [record("mark") for _ in range(8)]
    sessions = {THREE: [THIRD], TWO: [SECOND], ONE: [FIRST, *marks], BUGFIX: [start()]}
    expected = {key: ids(records) for key, records in sessions.items()}
    assert missing({}, logged(sessions)) == missing({}, in_git=git(sessions)) == expected
    assert can_let_go({}, logged(sessions)) == expected


def test_a_session_that_is_there_belongs_whatever_else_is_known():
    assert missing({ONE: there()}) == {ONE: []}


@pytest.mark.parametrize("place", ["off_branch", "dropped"])
def test_another_branchs_session_does_not_come_back_for_a_change_that_was_never_committed(place):
    in_git = git(**{place: {ONE: [FIRST]}})
    assert missing({}, logged({ONE: [FIRST, MARK]}), in_git) == missing({}, logged({ONE: [MARK]}), in_git) == {}


def test_a_session_waits_for_the_branch_that_has_its_parent():
    log = logged({ONE: [FIRST], TWO: [SECOND], BUGFIX: [start()]})
    assert missing({}, log, git(off_branch={ONE: [FIRST]})) == {}


def test_a_committed_session_comes_back_even_without_its_parent():
    assert missing({}, in_git=git({TWO: [ADOPTION._replace(id="other"), SECOND]}))[TWO] == [SECOND.id, "other"]
    assert missing({}, logged({TWO: [ADOPTION]}), git({TWO: [SECOND]}))[TWO] == ids([SECOND, ADOPTION])


def test_a_committed_change_does_not_bring_back_a_session_that_was_reverted():
    assert missing({}, in_git=git({ONE: [MARK]}, {ONE: [FIRST]})) == {}


def test_a_session_that_was_started_twice_comes_back_if_either_start_has_its_parents():
    assert list(missing({}, logged({TWO: [SECOND, start()]}))) == [TWO]


@pytest.mark.parametrize(
    ("is_logged", "in_git", "comes_back"),
    [
        (True, InGit(), True),
        (False, InGit(at_head={ONE}, ever_had=lambda key: True), True),
        (True, InGit(ever_had=lambda key: True), False),
        (False, InGit(on_branch={ONE: {}}), False),
    ],
)
def test_another_tools_session_comes_back_unless_a_commit_removed_it(is_logged, in_git, comes_back):
    log = logged({ONE: []} if is_logged else {})
    assert can_let_go({}, log, in_git) == ({ONE: [ONE]} if comes_back else {})


def test_an_adopted_session_is_still_another_tools():
    log = logged({ONE: [ADOPTION]})
    assert can_let_go({}, log) == {ONE: [ADOPTION.id, ONE]}
    assert missing({}, log, InGit(ever_had=lambda key: True)) == {}


@pytest.mark.parametrize("names", [[ONE], [FIRST.id]])
def test_a_session_that_was_accepted_as_gone_stays_gone(names):
    assert missing({}, logged({ONE: [FIRST]}, let_go=names)) == {}


def test_an_acceptance_counts_even_if_it_was_lost_itself():
    accept = record("accept", lets_go=[MARK.id])
    assert missing({ONE: there(FIRST)}, logged({ONE: [MARK, NOTE, accept]})) == {ONE: [NOTE.id, accept.id]}


def test_undoing_an_acceptance_takes_back_the_logs_note_of_it_too():
    accept = record("accept", lets_go=[MARK.id])
    log = logged({ONE: [MARK, NOTE]}, let_go=[MARK.id, NOTE.id])
    assert missing({ONE: there(FIRST, accept, record("undo", undoes=accept.id))}, log) == {ONE: [MARK.id]}


@pytest.mark.parametrize("sound_in", ["on_branch", "nowhere"])
def test_a_damaged_copy_of_a_record_is_passed_over(sound_in):
    log = Logged({ONE: LoggedSession({MARK.id: b'{"id": "cut'})})
    in_git = git({ONE: [MARK] if sound_in == "on_branch" else []})
    assert missing({ONE: there(FIRST)}, log, in_git) == {ONE: [MARK.id] if sound_in == "on_branch" else []}


LATER = record("note", commit="before-the-mark")


@pytest.mark.parametrize(
    ("periods", "in_git", "is_kept"),
    [
        pytest.param([period([FIRST, MARK], [LATER])], {}, True, id="written on top of it"),
        pytest.param([period([FIRST], [MARK, LATER])], {}, True, id="in one period"),
        pytest.param([period([FIRST], []), period([MARK], []), period([MARK], [LATER])], {}, True, id="at last"),
        pytest.param([period([FIRST], [MARK]), period([FIRST], [LATER])], {}, False, id="a hard reset"),
        pytest.param([period([MARK], [record("note")])], {}, False, id="the write is not in the log"),
        pytest.param([period([MARK], [NOTE])], {}, False, id="the write names no commit"),
        pytest.param([period([MARK], [LATER])], {"records_at": lambda commit, key: {MARK.id}}, False, id="not reset"),
        pytest.param([period([MARK], [LATER])], {"off_branch": {ONE: [LATER]}}, False, id="the write was committed"),
        pytest.param([period([MARK], [LATER])], {"off_branch": {ONE: [MARK]}}, False, id="another branch has it"),
    ],
)
def test_a_dropped_commits_change_is_missed_only_after_a_soft_reset(periods, in_git, is_kept):
    log = logged({ONE: [FIRST, MARK, NOTE, LATER]}, periods)
    assert (MARK.id in missing({ONE: there(FIRST)}, log, git(dropped={ONE: [MARK]}, **in_git))[ONE]) == is_kept


@pytest.mark.parametrize("op", ["merge", "reconcile", "restore"])
def test_a_record_of_a_merge_is_missed_only_with_what_it_merged(op):
    merge = record(op)
    periods = [period([FIRST], []), period([FIRST, MARK], [merge, NOTE])]
    log, working = logged({ONE: [MARK, merge, NOTE]}, periods), {ONE: there(FIRST)}
    assert set(missing(working, log)[ONE]) == {MARK.id, NOTE.id, merge.id}
    assert missing(working, log, git(off_branch={ONE: [MARK]})) == {ONE: [NOTE.id]}
    assert missing(working, log, git({ONE: [merge]}, {ONE: [MARK]})) == {ONE: [NOTE.id, merge.id]}


def test_a_record_of_carrying_forward_is_missed_only_with_what_it_carried():
    carried = record("reconcile", seen={ONE: [FIRST.id, MARK.id]})
    log = logged({TWO: [carried]})
    assert missing({ONE: there(FIRST, MARK), TWO: there(SECOND)}, log)[TWO] == [carried.id]
    assert missing({ONE: there(FIRST), TWO: there(SECOND)}, log)[TWO] == []


@pytest.mark.parametrize("place", ["off_branch", "dropped", "let go"])
def test_a_session_needs_its_parents_as_it_saw_them_wherever_they_are(place):
    parents = {ONE: [FIRST, MARK, NOTE], TWO: [SECOND]}
    log, in_git = Logged(), InGit()
    if place == "let go":
        log = logged(parents, let_go=ids([FIRST, MARK, NOTE, SECOND]))
    else:
        in_git = git(**{place: parents})
    working = {THREE: there(THIRD)}
    assert missing(working, log, in_git) == {ONE: [FIRST.id, MARK.id], TWO: [SECOND.id], THREE: []}


def test_a_parent_cannot_be_accepted_as_gone():
    assert can_let_go({TWO: there(SECOND)}, logged({ONE: [FIRST, MARK, NOTE]})) == {}


def test_a_parent_is_known_from_session_json_alone():
    working = {TWO: there(ADOPTION, metadata=metadata(ONE))}
    assert missing(working, in_git=git(off_branch={ONE: [FIRST, MARK]})) == {ONE: [FIRST.id], TWO: []}


def test_only_a_start_names_parents_and_only_earlier_ones():
    working = {TWO: there(start(), record("reconcile", seen={ONE: []}), metadata=metadata("002_z", THREE))}
    assert missing(working) == {TWO: []}


def test_a_parent_that_is_there_needs_nothing_for_its_childs_sake():
    working = {TWO: there(SECOND), ONE: there(metadata=metadata())}
    assert missing(working, in_git=git(off_branch={ONE: [FIRST, MARK]})) == {ONE: [FIRST.id], TWO: []}


def test_a_journal_needs_its_first_record_but_can_let_the_others_go():
    working, log = {ONE: there(NOTE)}, logged({ONE: [FIRST, MARK]})
    assert (missing(working, log), can_let_go(working, log)) == ({ONE: [FIRST.id, MARK.id]}, {ONE: [MARK.id]})


def test_a_journal_takes_the_latest_first_record_unless_it_misses_its_own():
    again, last = start(), start()
    assert missing({ONE: there(NOTE)}, in_git=git(dropped={ONE: [FIRST, again, last, record("mark")]})) == {
        ONE: [last.id]
    }
    assert missing({ONE: there(NOTE)}, logged({ONE: [FIRST]}), git(dropped={ONE: [last]})) == {ONE: [FIRST.id]}
    assert missing({ONE: there(FIRST)}, in_git=git(dropped={ONE: [last]})) == {ONE: []}


@pytest.mark.parametrize(
    ("session", "first", "is_needed"),
    [
        (there(), FIRST, True),
        (there(), ADOPTION, False),
        (there(NOTE), ADOPTION, True),
        (there(metadata=metadata()), ADOPTION, True),
    ],
)
def test_only_another_tools_untouched_session_can_do_without_a_journal(session, first, is_needed):
    assert missing({ONE: session}, in_git=git(off_branch={ONE: [first]})) == {ONE: [first.id] if is_needed else []}
    assert can_let_go({ONE: session}, logged({ONE: [first]})) == ({} if is_needed else {ONE: [first.id]})


def test_a_deleted_parent_gets_its_adoption_back():
    working = {TWO: there(start(), metadata=metadata(ONE))}
    assert missing(working, in_git=git(off_branch={ONE: [ADOPTION]}))[ONE] == [ADOPTION.id]


def test_a_record_that_cannot_be_read_is_replaced_from_anywhere_and_cannot_be_let_go():
    working, log = {ONE: there(FIRST, malformed={MARK.id})}, logged({ONE: [NOTE]})
    in_git = git(dropped={ONE: [MARK]})
    assert (missing(working, log, in_git), can_let_go(working, log, in_git)) == (
        {ONE: ids([MARK, NOTE])},
        {ONE: [NOTE.id]},
    )


def test_a_session_that_is_there_misses_its_records_though_it_would_not_come_back():
    assert missing({ONE: there(FIRST)}, logged({ONE: [NOTE]}), InGit(ever_had=lambda key: True)) == {ONE: [NOTE.id]}


def test_a_soft_reset_keeps_only_what_was_dropped():
    log = logged({ONE: [MARK, NOTE, LATER]}, [period([MARK, NOTE], [LATER])])
    in_git = git(off_branch={ONE: [NOTE]}, dropped={ONE: [MARK]})
    assert missing({ONE: there(FIRST)}, log, in_git) == {ONE: [MARK.id, LATER.id]}


def test_git_is_not_asked_about_writes_that_built_on_nothing_dropped():
    log = logged({ONE: [LATER]}, [period([FIRST], [LATER])])
    in_git = git(dropped={ONE: [MARK]}, records_at=lambda commit, key: pytest.fail("Git was asked."))
    assert missing({ONE: there(FIRST)}, log, in_git) == {ONE: [LATER.id]}


def test_a_record_of_a_merge_that_planner_only_saw_is_missed():
    merge = record("merge")
    assert missing({ONE: there(FIRST)}, logged({ONE: [merge]}, [period([FIRST, merge], [])])) == {ONE: [merge.id]}


def test_a_long_line_of_forks_and_joins_comes_back_at_once():
    sessions, parents = {}, []
    for number in range(1, 41):
        keys = [f"{number:03}_a", f"{number:03}_b"]
        sessions |= {key: [record("start", baseline=[], seen=dict.fromkeys(parents, ()))] for key in keys}
        parents = keys
    working = {"041_a": there(start(), metadata=metadata(*parents))}
    assert missing(working, in_git=git(off_branch=sessions)).keys() == {*sessions, *working}
