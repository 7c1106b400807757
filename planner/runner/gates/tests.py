"""The work's tests are recorded. With `require_tests`, one of them needs it, and no other requirement loses any."""

from functools import cached_property

from planner.core.changed_tests import is_test_file
from planner.core.file_kinds import is_inert
from planner.core.first_few import listing
from planner.core.journal.evidence import Tested
from planner.core.journal.links import RETIRE
from planner.core.junit import Outcome, Report
from planner.runner.attempt import Attempt
from planner.runner.checks_without_work import ChecksOutcome, check_without
from planner.runner.marks import find_item
from planner.runner.outcomes import AttemptFailed
from planner.services.proof.checks import own_checks
from planner.services.proof.recorded_tests import RecordedTests
from planner.store.working_tree import is_within

_LACKS_A_TEST = (
    "No test needs this work: the checks still pass when its changes to {files} are taken away.\n"
    "Build what the subtask asks, and add a test that fails without that. planner knows a test file by its name or "
    "folder, as in test_*, *_test.*, *.test.* and tests/."
)


def tests_need_the_code(attempt: Attempt) -> None:
    if not _has_tests_to_judge(attempt):
        return
    settings, gate = attempt.job.run.settings, _TestGate(attempt)
    if settings.junit:
        gate.record_tests()
    gate.require_others_tests_kept()
    if settings.require_tests and not gate.is_exempt():
        gate.require_a_test()


def others_keep_their_tests(attempt: Attempt) -> None:
    """Applies that part of the gate again, for tests that have landed since the work passed it."""
    if _has_tests_to_judge(attempt):
        _TestGate(attempt).require_others_tests_kept()


def _has_tests_to_judge(attempt: Attempt) -> bool:
    return bool(attempt.job.run.settings.checks and attempt.candidate.files)


class _TestGate:
    def __init__(self, attempt: Attempt) -> None:
        assert attempt.test_run and attempt.checked_in
        self._attempt, self._job, self._run = attempt, attempt.job, attempt.job.run
        self._tree, self._report = attempt.checked_in, attempt.test_run.report
        self._files = attempt.candidate.files
        self._test_files = [name for name in self._files if is_test_file(self._from_code(name))]
        self._other_files = [name for name in self._files if not is_test_file(self._from_code(name))]

    def _from_code(self, name: str) -> str:
        return name.removeprefix(self._run.project.code.prefix)

    def record_tests(self) -> None:
        report, run, item_id = self._report, self._run, self._job.task.id
        if others := [name for name, is_new in self._tree.changed_reports().items() if is_new]:
            run.warn_once(f"{listing(others, 5)} is no test report, but matches `junit`. No commit takes it.")
        if report.faults:
            run.warn_once(f"No tests are recorded for {item_id}, as {listing(report.faults, 3)}.")
        elif not self._before:
            run.warn_once(f"No tests are recorded for {item_id}, as no report shows which passed without it.")
        else:
            lost = report.lost_since(self._before, self._before.passed)
            self._attempt.tested = Tested(report.gained_since(self._before), lost)

    @cached_property
    def _before(self) -> Report | None:
        """How the tests go without the work, if that can be known."""
        if known := self._known_before():
            return known
        have_passed, report = self._without_any_work
        if report.unreadable:
            return None
        if report.missing and have_passed:
            return None  # checks that fail with no report, as in a new project, show that no test passed
        return report

    def _known_before(self) -> Report | None:
        test_run = self._run.last_test_run
        if not test_run or test_run.report.faults:
            return None
        changed = self._tree.trees.differing(test_run.commit, self._attempt.candidate.base)
        if all(is_within(name, self._tree.not_code) for name in changed):
            return test_run.report
        return None

    @cached_property
    def _without_any_work(self) -> ChecksOutcome:
        return check_without(self._attempt, self._files, "checks without the work")

    def require_others_tests_kept(self) -> None:
        settings, faults = self._run.settings, self._report.faults
        if not settings.junit or not settings.require_tests:
            return
        if not faults and not self._before:
            return
        with self._run.lock:
            loaded, item = find_item(self._run.plan.current(), self._job.task)
            found = RecordedTests(loaded).of_others(loaded, item, self._no_longer_passing)
        if not found:
            return
        lines = [tests.in_words() for tests in found[:10]]
        if faults:
            said = f"Tests that prove other requirements cannot be seen to pass, as {listing(faults, 3)}."
            raise AttemptFailed("\n".join([said, *lines]))
        requirements = listing([tests.requirement for tests in found], 5)
        said = f"The work removes, skips or breaks tests that prove {requirements}."
        raise AttemptFailed("\n".join([said, *lines, "Put them back under the same names, and make them pass."]))

    def _no_longer_passing(self, tests: list[str]) -> list[str]:
        report = self._report
        if report.faults or not self._before:
            return [test for test in tests if report.outcome_of(test) is not Outcome.PASSED]
        lost = report.lost_since(self._before, tests)
        broken = [test for test in tests if report.fails(test) and not self._before.fails(test)]
        return [test for test in tests if test in lost or test in broken]

    def is_exempt(self) -> bool:
        """Whether the work needs no test: it changes no code, has a check of its own, or retires a requirement."""
        if all(map(is_inert, self._files)):
            return True
        with self._run.lock:
            loaded, item = find_item(self._run.plan.current(), self._job.task)
            if own_checks(loaded, item, accepted=True):
                return True
            return loaded.own_ledger.of(item).link.kind == RETIRE

    def require_a_test(self) -> None:
        attempt = self._attempt
        if self._is_needed():
            recorded = attempt.tested or Tested()
            attempt.tested = recorded._replace(need_the_code=True)
            return
        kept_tests = [self._from_code(name) for name in self._test_files if self._files[name] != "D"]
        if kept_tests and not self._changes_code:
            attempt.existing = kept_tests
            return
        words = _LACKS_A_TEST.format(files=listing(self._other_files or self._test_files, 5))
        if not self._run.reviewer:
            raise AttemptFailed(words)
        attempt.lacks_a_test = words

    @property
    def _changes_code(self) -> bool:
        return not all(map(is_inert, self._other_files))

    def _is_needed(self) -> bool:
        """Whether some test fails, or is gone, once the work's changes to all but test files are taken away."""
        if not self._other_files:
            return False
        if self._test_files:
            outcome = check_without(self._attempt, self._other_files, "checks without the code")
        else:
            outcome = self._without_any_work
        if not outcome.have_passed:
            return True
        return self._changes_code and self._has_lost_a_new_test(outcome.report)

    def _has_lost_a_new_test(self, without_the_code: Report) -> bool:
        """Whether a test went away with the code, as those inside a source file do in Rust."""
        tested = self._attempt.tested
        if not tested or without_the_code.faults:
            return False
        return any(test not in without_the_code.outcomes for test in tested.tests)
