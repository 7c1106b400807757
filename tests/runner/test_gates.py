"""Each gate by itself, on an attempt that no agent made."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from planner.core.journal import evidence
from planner.core.journal.evidence import Review, Verdict
from planner.core.journal.proof import Checked
from planner.core.junit import Outcome, Report
from planner.errors import PlannerError
from planner.hosts.replies import Reply, Trouble
from planner.runner import reports
from planner.runner.agent import Turn
from planner.runner.attempt import Attempt
from planner.runner.checkout.base import Candidate
from planner.runner.checkout.folder import ProjectFolder
from planner.runner.checks_without_work import ChecksOutcome, check_without
from planner.runner.gates import tests as test_gate
from planner.runner.gates.checks import checks_pass
from planner.runner.gates.contents import contents_may_be_committed
from planner.runner.gates.plan import plan_is_unharmed
from planner.runner.gates.review import reviewer_agrees
from planner.runner.gates.turn import turn_has_finished
from planner.runner.job import Job
from planner.runner.launcher import Launcher
from planner.runner.outcomes import Aborted, AttemptFailed, TryAgain
from planner.runner.selection import claim_next
from planner.runner.state import Limits, RunState
from planner.store.hidden_files import HiddenFile
from planner.store.local.run_file import run_file_path
from planner.store.local.ticks import latest_tick
from planner.store.project import find_project
from planner.store.settings import BUILDER, FALLBACK
from tests.runner.scripted import ONE, TWO, build_once, posix_only, run, saved_texts
from tests.runner.test_tests import build, shed

pytestmark = posix_only
AGENT = "run-agent-1"
CODE, TEST, DOCS = {"mail.sh": "A"}, {"test_mail.sh": "A"}, {"README.md": "A"}
IGNORED = HiddenFile("lib/a.py", "ignored by git")
MET = Verdict("FR-002", True)
MISSING, UNREADABLE = Report(missing=["report.xml"]), Report(unreadable={"report.xml": "is cut short"})


@pytest.fixture
def project(empty):
    """It requires tests. FR-001 has landed with the test s::loans, and FR-002 is next."""
    return build_once(empty, "one has landed", lambda: run(shed(empty), build("loans"), "--scope", ONE))


@pytest.fixture
def attempt(project):
    """An attempt at FR-002, whose turn has ended well with one new source file."""
    limits = Limits(scope=None, jobs=1, attempts=3, seconds=60, subtasks=None, tokens=None, cost=None, wait=0)
    state = RunState(find_project(project.root), {BUILDER: Launcher(None, "true", ())}, limits, lambda event: None)
    job = Job(state, claim_next(state.plan, AGENT, None, []))
    checkout = ProjectFolder(job)
    checkout.prepare()
    job.begin_turn(BUILDER)
    candidate = Candidate(state.root.head, state.root.head, CODE, {}, [])
    return Attempt(job, checkout, job.task.tick, Turn("My last words", None, Reply()), candidate, checked_in=state.root)


def change_candidate(attempt, **fields):
    attempt.candidate = attempt.candidate._replace(**fields)


def change_settings(attempt, **fields):
    attempt.job.run.settings = attempt.job.run.settings._replace(**fields)


def failure(gate, attempt):
    """The words with which the gate fails the attempt, or nothing if it passes."""
    try:
        gate(attempt)
    except AttemptFailed as failed:
        return failed.error
    return ""


def warnings(attempt):
    return "\n".join(attempt.job.run.result.warnings)


# The plan


@pytest.mark.parametrize(("item", "files", "existing"), [(TWO, {}, ["loans.sh"]), (TWO, CODE, []), (ONE, {}, [])])
def test_only_a_subtask_with_no_changes_can_be_said_to_exist(project, attempt, monkeypatch, item, files, existing):
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    project.json("mark", item, "implementing", "--force")
    project.json("mark", item, "done", "--existing", "loans.sh")
    change_candidate(attempt, files=files)
    plan_is_unharmed(attempt)
    assert list(attempt.existing) == existing


@pytest.mark.parametrize(("marks", "taken_back"), [(["planned"], True), (["planned", "done"], False), ([], False)])
def test_an_agents_mark_on_other_work_is_taken_back_if_it_changed_anything(
    project, attempt, monkeypatch, marks, taken_back
):
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    for status in marks:
        project.json("mark", ONE, status, "--force")
    project.edit_tasks(lambda backlog: backlog.items[ONE].node.update(title="Another title"))
    assert attempt.job.run.recorder.take_back_marks(attempt.job.task) == ([ONE] if taken_back else [])
    assert project.statuses()[ONE] == "Complete"


def test_an_agents_mark_on_its_own_subtask_is_none_on_its_parents(project, attempt, monkeypatch):
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    project.json("mark", TWO, "done")
    assert attempt.job.run.recorder.take_back_marks(attempt.job.task) == []


def test_a_persons_mark_stands_though_the_agent_marked_that_work_before(project, attempt, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PLANNER_AGENT", AGENT)
        project.json("mark", ONE, "planned", "--force")
    project.json("mark", ONE, "obsolete", "--force")
    assert attempt.job.run.recorder.take_back_marks(attempt.job.task) == []


@pytest.mark.parametrize("how", ["before its turn", "with a plan of its own", "before it began"])
def test_a_mark_is_not_the_agents_if_it_was_made(project, attempt, monkeypatch, how):
    job = attempt.job
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    project.json("mark", ONE, "failed", "--force")
    if how == "before its turn":
        job.begin_turn(BUILDER)
        project.json("note", "Begun")
    elif how == "with a plan of its own":
        job.update(folder="elsewhere")
    else:
        job.update(tick=0)
    assert job.run.recorder.take_back_marks(job.task) == []


def test_a_status_that_the_agent_sets_by_hand_is_taken_back(project, attempt):
    project.edit_tasks(lambda backlog: backlog.items[ONE].node.update(status="Planned"))
    assert attempt.job.run.recorder.take_back_marks(attempt.job.task) == [ONE]


def test_damage_stops_the_run_before_any_other_gate(project, attempt):
    project.write("PRD.md", "")
    with pytest.raises(Aborted):
        plan_is_unharmed(attempt)
    assert attempt.job.run.result.stopped == "damaged" and attempt.job.is_damaged


def test_the_run_warns_of_marks_that_it_takes_back(project, attempt, monkeypatch):
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    project.json("mark", ONE, "planned", "--force")
    plan_is_unharmed(attempt)
    assert project.statuses()[ONE] == "Complete" and f"marks on {ONE} prove nothing" in warnings(attempt)


def test_a_hold_ends_the_attempt_only_if_it_was_put_on_this_subtask_during_the_turn(project, attempt, monkeypatch):
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    project.json("mark", TWO, "blocked", "--note", "Which server?")
    with pytest.raises(Aborted) as aborted:
        plan_is_unharmed(attempt)
    assert aborted.value.hold.hold_reason == "Which server?"
    attempt.tick = latest_tick(attempt.job.run.project)
    project.json("edit", TWO, "--manual")
    project.json("add", "Keys", "--proposed", "--to", "P1.M1.T1")
    plan_is_unharmed(attempt)


def test_a_later_note_does_not_take_back_a_claim_that_the_work_exists(project, attempt, monkeypatch):
    monkeypatch.setenv("PLANNER_AGENT", AGENT)
    project.json("mark", TWO, "done", "--existing", "loans.sh")
    project.json("note", "It was there", "--item", TWO)
    change_candidate(attempt, files={})
    plan_is_unharmed(attempt)
    assert attempt.existing == ["loans.sh"]


def test_a_change_to_another_plan_is_named(attempt, monkeypatch):
    monkeypatch.setattr(attempt.job.run.protected.other_plans, "touched", lambda: [attempt.job.run.project])
    plan_is_unharmed(attempt)
    assert "The plan in ./ changed during this run" in warnings(attempt)


# The turn


@pytest.mark.parametrize(
    ("unfinished", "files", "denied", "error", "has_worked"),
    [
        (None, CODE, (), "", True),
        (None, CODE, ("Write",), "", True),
        (None, {}, (), "The agent changed no code.", True),
        (None, {}, ("Write",), "The agent changed no code. It was denied: Write.", True),
        ("it fell", CODE, (), "The agent did not finish: it fell.", True),
        ("it fell", {}, (), "The agent did not finish: it fell. The agent changed no code.", False),
    ],
)
def test_a_turn_must_finish_and_change_something(attempt, unfinished, files, denied, error, has_worked):
    attempt.turn = Turn("", unfinished, Reply(denied=denied))
    change_candidate(attempt, files=files)
    assert (failure(turn_has_finished, attempt), attempt.job.agent_has_worked) == (error, has_worked)
    assert ("was denied" in warnings(attempt)) == bool(denied and not error)


def test_a_turn_that_the_runs_limit_cut_short_gets_no_verdict_and_one_that_finished_goes_on(attempt):
    attempt.job.run.stop("limit", "It has spent $1.")
    turn_has_finished(attempt)
    attempt.turn = Turn("", "the budget is spent", Reply())
    with pytest.raises(Aborted):
        turn_has_finished(attempt)


@pytest.mark.parametrize("only", [{"refused": {".env": "looks secret"}}, {"hidden": [IGNORED]}])
def test_what_no_commit_takes_is_still_a_change(attempt, only):
    change_candidate(attempt, files={}, **only)
    assert not failure(turn_has_finished, attempt)


def test_the_next_turn_is_told_who_goes_on_after_trouble(attempt, monkeypatch):
    def reason():
        with pytest.raises(TryAgain) as again:
            turn_has_finished(attempt)
        return again.value.reason

    attempt.turn = Turn("", None, Reply(trouble=Trouble("busy", is_temporary=True)))
    monkeypatch.setattr("planner.runner.retry_schedule.FIRST_PAUSE", 0)
    assert reason() == "it goes on after the wait"
    monkeypatch.setattr("planner.runner.retry_schedule.FIRST_PAUSE", 60)
    attempt.job.run.outages.note_good_turn(BUILDER, float("inf"))
    attempt.job.run.agents[FALLBACK] = Launcher(None, "true", ())
    assert reason().startswith("the fallback takes over")


# The contents


@pytest.mark.parametrize(
    ("files", "requires_proof", "error"),
    [(CODE, False, ""), (CODE, True, "The settings require proof"), ({}, False, "The agent changed no code but lib/")],
)
def test_an_agent_is_told_once_of_what_no_commit_can_hold(attempt, files, requires_proof, error):
    change_settings(attempt, require_proof=requires_proof)
    contents_may_be_committed(attempt)
    change_candidate(attempt, files=files, hidden=[IGNORED])
    with pytest.raises(TryAgain):
        contents_may_be_committed(attempt)
    said = failure(contents_may_be_committed, attempt)
    assert said.startswith(error) and bool(said) == bool(error)


def test_a_refused_file_fails_the_attempt_before_any_check_runs(attempt):
    change_candidate(attempt, refused={".env": "looks secret"})
    assert failure(contents_may_be_committed, attempt).startswith("This cannot be committed: .env looks secret")


# The checks


def with_work(project, attempt, files):
    for name, text in files.items():
        project.write(name, text)
    attempt.candidate = attempt.checkout.candidate()


@pytest.mark.parametrize(
    ("check", "rounds", "trees"),
    [("true", 1, 1), ("touch new", 1, 2), ("echo >> mail.sh", 2, 3), ("echo >> mail.sh; false", 1, 2)],
)
def test_checks_run_again_only_if_they_passed_while_a_file_changed(project, attempt, check, rounds, trees):
    with_work(project, attempt, {"mail.sh": "true\n"})
    attempt.job.checks = [f"echo round >> ../rounds; {check}"]
    assert bool(failure(checks_pass, attempt)) == check.endswith("false")
    assert (project.read("../rounds").count("round"), len(attempt.checked.trees)) == (rounds, trees)
    assert ("The checks write files" in warnings(attempt)) == (check == "touch new")
    assert attempt.job.task.step == "checks"


@pytest.mark.parametrize(
    ("check", "error"),
    [("rm -f mail.sh", "The checks took back all"), ("touch .env", "This cannot be committed: .env")],
)
def test_the_work_is_judged_as_the_checks_leave_it(project, attempt, check, error):
    with_work(project, attempt, {"mail.sh": "true\n"})
    attempt.job.checks = [check]
    assert failure(checks_pass, attempt).startswith(error)


@pytest.mark.parametrize("gate", [checks_pass, lambda attempt: check_without(attempt, CODE, "checks without it")])
def test_a_switch_of_branch_during_any_run_of_the_checks_gets_no_verdict(project, attempt, gate):
    with_work(project, attempt, {"mail.sh": "true\n"})
    attempt.job.checks = ["git switch -qc idea; false"]
    change_settings(attempt, checks=attempt.job.checks)
    with pytest.raises(Aborted):
        gate(attempt)


def test_checks_without_the_work_keep_its_gitignore_and_leave_no_trace(project, attempt):
    with_work(project, attempt, {"mail.sh": "true\n", ".gitignore": "report.xml\n"})
    change_settings(attempt, checks=["sh runner; rm loans.sh; test ! -e mail.sh && grep -q report .gitignore"])
    outcome = check_without(attempt, attempt.candidate.files, "checks without it")
    assert outcome.have_passed and "s::loans" in outcome.report.passed
    assert attempt.checkout.candidate().files == attempt.candidate.files and not attempt.job.task.pending
    assert not (project.root / "report.xml").exists() and not warnings(attempt) and not saved_texts(project, "loans.sh")


def test_while_the_work_is_away_the_run_file_names_it_and_a_new_file_is_saved(project, attempt):
    with_work(project, attempt, {"mail.sh": "true\n", "test_mail.sh": "t mail true\n"})
    change_settings(attempt, checks=[f"echo mine > notes.md; cp {run_file_path(attempt.job.run.project)} ../meanwhile"])
    check_without(attempt, CODE, "checks without it")
    (task,) = json.loads(project.read("../meanwhile"))["tasks"]
    assert (task["step"], task["pending"]) == ("checks without it", attempt.candidate.commit)
    assert saved_texts(project, "notes.md") == ["mine\n"] and "test_mail.sh" not in warnings(attempt)


# The tests


def report(passed="", failed=""):
    cases = [(f"s::{name}", Outcome.PASSED) for name in passed.split()]
    return Report(cases + [(f"s::{name}", Outcome.FAILED) for name in failed.split()])


@pytest.fixture
def judge(attempt, monkeypatch):
    """Gives the gate made-up reports. Returns its failure, and lists in `runs` what it had taken away."""

    def judge(files, now, before=None, without=None, gate=test_gate.tests_need_the_code):
        def check_without(attempt, names, step):
            judge.runs.append(list(names))
            return without

        judge.runs = []
        monkeypatch.setattr(test_gate, "check_without", check_without)
        change_candidate(attempt, files=files)
        attempt.test_run = reports.TestRun(attempt.candidate.commit, now)
        if before:
            attempt.job.run.last_test_run = reports.TestRun(attempt.candidate.base, before)
        return failure(gate, attempt)

    return judge


@pytest.mark.parametrize(
    ("files", "without", "is_needed"),
    [
        (CODE | TEST, ChecksOutcome(False, report("loans", "mail")), True),
        (CODE | TEST, ChecksOutcome(True, report("loans mail")), False),
        (CODE, ChecksOutcome(True, report("loans")), True),
        (CODE, ChecksOutcome(True, MISSING), False),
        (CODE | {"test_old.sh": "D"}, ChecksOutcome(True, report("loans mail")), False),
        (DOCS | {"test_old.sh": "D"}, ChecksOutcome(True, report("loans")), False),
    ],
)
def test_a_test_needs_the_code_if_it_fails_or_goes_without_it(attempt, judge, files, without, is_needed):
    error = judge(files, report("loans mail"), report("loans"), without)
    assert (attempt.tested.need_the_code, "No test needs" in error) == (is_needed, not is_needed)
    assert judge.runs == [[name for name in files if not name.startswith("test_")]] and not attempt.existing


def test_a_test_alone_is_a_claim_and_takes_no_run_without_it(attempt, judge):
    assert not judge(TEST, report("loans mail"), report("loans"))
    assert (attempt.existing, judge.runs) == (["test_mail.sh"], [])


def test_work_with_no_test_file_takes_one_run_without_it(attempt, judge):
    assert "No test needs" in judge(CODE, report("loans"), None, ChecksOutcome(True, report("loans")))
    assert judge.runs == [["mail.sh"]]


def test_with_no_junit_only_a_failure_shows_that_the_code_is_needed(attempt, judge):
    change_settings(attempt, junit=())
    assert "No test needs" in judge(CODE | TEST, Report(), without=ChecksOutcome(True, Report()))
    assert attempt.tested is None and judge.runs == [["mail.sh"]]


def test_with_a_reviewer_the_lack_of_a_test_is_left_to_that(attempt, judge):
    attempt.job.run.reviewer = object()
    assert not judge(CODE, report("loans"), report("loans"), ChecksOutcome(True, report("loans")))
    assert attempt.lacks_a_test.startswith("No test needs")


@pytest.mark.parametrize(
    ("before", "without", "tests"),
    [
        (report("loans"), None, ["s::mail"]),
        (UNREADABLE, ChecksOutcome(True, report("loans")), ["s::mail"]),
        (None, ChecksOutcome(True, report("loans")), ["s::mail"]),
        (None, ChecksOutcome(False, MISSING), ["s::loans", "s::mail"]),
        (None, ChecksOutcome(True, MISSING), None),
        (None, ChecksOutcome(False, UNREADABLE), None),
    ],
)
def test_tests_are_recorded_only_if_a_report_shows_which_passed_before(attempt, judge, before, without, tests):
    assert not judge(DOCS, report("loans mail"), before, without)
    assert attempt.tested == (tests and evidence.Tested(tests, []))
    assert ("no report shows which passed" in warnings(attempt)) == (tests is None)


@pytest.mark.parametrize(
    ("before", "now", "error"),
    [
        (report("loans"), report("other"), "The work removes, skips or breaks"),
        (report("loans"), report(failed="loans"), "The work removes, skips or breaks"),
        (report(failed="loans"), report(failed="loans"), ""),
        (report("other"), report("other"), ""),
        (None, report("other"), ""),
        (report("loans"), MISSING, "Tests that prove other requirements cannot be seen"),
        (report("other"), MISSING, "Tests that prove other requirements cannot be seen"),
        (None, MISSING, "Tests that prove other requirements cannot be seen"),
        (report("loans"), Report(report("loans").outcomes.items(), missing=["more.xml"]), ""),
    ],
)
def test_another_requirements_test_must_not_be_lost_by_this_work(judge, before, now, error):
    for gate in (test_gate.tests_need_the_code, test_gate.others_keep_their_tests):
        said = judge(DOCS, now, before, ChecksOutcome(True, MISSING), gate)
        assert said.startswith(error) and ("s::loans" in said) == bool(error)


@pytest.mark.parametrize(("files", "settings"), [({}, {}), (CODE, {"checks": ()}), (DOCS, {"junit": ()})])
def test_tests_are_not_judged_without_changes_checks_or_reports(attempt, judge, files, settings):
    change_settings(attempt, **settings)
    for gate in (test_gate.tests_need_the_code, test_gate.others_keep_their_tests):
        assert not judge(files, MISSING, gate=gate)
    assert attempt.tested is None and not warnings(attempt)


def test_without_the_rule_work_needs_no_test_and_may_lose_anothers(attempt, judge):
    change_settings(attempt, require_tests=False)
    assert not judge(CODE, report("other"), report("loans"))
    assert (attempt.tested.lost, judge.runs) == (["s::loans"], [])


def test_a_file_that_only_has_a_reports_name_is_pointed_out(project, attempt, judge):
    judge(DOCS, report("loans"), report("loans"))
    assert not warnings(attempt)
    project.write("report.xml", "The annual report")
    judge(DOCS, report("loans"), report("loans"))
    assert "report.xml is no test report" in warnings(attempt)


# The review


def with_reviewer(attempt, *answers):
    """Each answer is a review, or an error to raise. Returns the list of its prompts."""
    prompts = []

    def judge(question, *others):
        answer = answers[len(prompts)]
        prompts.append(question.prompt)
        if isinstance(answer, Exception):
            raise answer
        return answer

    attempt.job.run.reviewer = SimpleNamespace(judge=judge)
    return prompts


def test_each_unmet_verdict_reaches_the_builder_with_its_evidence(attempt):
    unmet = [Verdict("FR-002", False, ["mail.sh:1"], "No mail goes."), Verdict("NFR-1", False, [], "It is slow.")]
    with_reviewer(attempt, Review("reviewer", [*unmet, Verdict("NFR-2", None)]))
    first, *reasons = failure(reviewer_agrees, attempt).splitlines()
    assert "FR-002" in first and "NFR-1" in first and "NFR-2" not in first
    assert reasons == ["FR-002: No mail goes. See mail.sh:1.", "NFR-1: It is slow."]


@pytest.mark.parametrize(("is_waived", "error"), [(True, ""), (False, "No test needs this")])
def test_work_that_lacks_a_test_lands_only_if_the_reviewer_waives_that(attempt, is_waived, error):
    attempt.lacks_a_test = "No test needs this"
    attempt.tested = evidence.Tested(lost=["s::gone"])
    prompts = with_reviewer(attempt, Review("reviewer", [MET], needs_no_test=is_waived))
    assert failure(reviewer_agrees, attempt) == error and "s::gone" in prompts[0]


def test_where_proof_is_required_only_a_claim_needs_a_reviewer(attempt):
    change_settings(attempt, require_proof=True)
    reviewer_agrees(attempt)
    attempt.existing = ["loans.sh"]
    with pytest.raises(Aborted):
        reviewer_agrees(attempt)


def test_only_two_unanswered_reviews_in_a_row_stop_the_run(attempt):
    silence, result = PlannerError("bad-answer", "It said nothing.", "Look."), attempt.job.run.result
    with_reviewer(attempt, silence, Review("reviewer", [MET]), silence, silence)
    with pytest.raises(Aborted):
        reviewer_agrees(attempt)
    reviewer_agrees(attempt)
    for stopped in (None, "host"):
        with pytest.raises(Aborted) as aborted:
            reviewer_agrees(attempt)
        assert (aborted.value.hold.hold_reason, result.stopped) == ("It said nothing. Look.", stopped)


def test_a_review_that_the_runs_limit_cut_short_puts_nothing_on_hold(attempt):
    with_reviewer(attempt, PlannerError("bad-answer", "The budget is spent.", "Look."))
    attempt.job.run.stop("limit", "It has spent $1.")
    with pytest.raises(Aborted) as aborted:
        reviewer_agrees(attempt)
    assert not aborted.value.hold


@pytest.mark.parametrize("meanwhile", ["dropped it", "switched branch"])
def test_no_review_is_paid_for_once_a_person_has(project, attempt, meanwhile):
    prompts = with_reviewer(attempt, Review("reviewer", [MET]))
    if meanwhile == "dropped it":
        project.json("mark", TWO, "obsolete", "--force")
    else:
        project.git("switch", "-c", "idea")
    with pytest.raises(Aborted):
        reviewer_agrees(attempt)
    assert not prompts


@pytest.mark.parametrize(
    ("fields", "is_proved"),
    [
        ({}, True),
        ({"checked": None}, False),
        ({"existing": ["loans.sh"]}, False),
        ({"existing": ["loans.sh"], "review": Review("reviewer", [Verdict("FR-002", None)])}, False),
        ({"existing": ["loans.sh"], "review": Review("reviewer", [MET])}, True),
    ],
)
def test_work_is_proved_by_checks_and_a_claim_only_with_a_review_as_well(attempt, fields, is_proved):
    assert replace(attempt, **{"checked": Checked(["tree"], {"true": 0}), **fields}).is_proved == is_proved
