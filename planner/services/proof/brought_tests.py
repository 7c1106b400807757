"""The tests that an open subtask brings, from the reports that `verify` saw before its work and sees now."""

from planner.core.backlog.tree import Item
from planner.core.changed_tests import is_test_file
from planner.core.journal.evidence import Tested
from planner.core.journal.history import ItemHistory
from planner.core.journal.proof import Checked
from planner.core.journal.records import Record
from planner.core.junit import Report
from planner.services.load.plan import LoadedSession
from planner.services.proof.checks import records_with_main
from planner.store.code import read_code
from planner.store.git import Git
from planner.store.local.pending_evidence import EvidenceFiles, KeptReport
from planner.store.project import Project


def keep_report(project: Project, checked: Checked, report: Report) -> None:
    """Keep a report for later work to be compared with. Checks that fail and write none show that no test passed."""
    has_passed_unseen = report.missing and not any(checked.exits.values())
    if report.unreadable or has_passed_unseen:
        return
    files = (entry.partition("\t") for entry in read_code(project).files)
    test_files = [facts.split()[1] for facts, _, name in files if is_test_file(name)]
    EvidenceFiles(project).keep_report(checked.trees, KeptReport(report, test_files))


def tests_brought(loaded: LoadedSession, item: Item, report: Report) -> Tested | None:
    """The tests that pass now and did not before the work. None if no report shows how they went then.

    Nothing shows that they need the work's code.
    """
    own = loaded.ledger.of(item)
    histories = [history for source in loaded.with_main() for history in source.ledger.histories]
    before = _report_before(loaded.plan.project, own, histories, records_with_main(loaded))
    if before is None:
        return None
    finished = [other.tested for other in histories if other.finished and other.tested]
    others = {test for tested in finished for test in tested.tests}
    gained = [test for test in report.gained_since(before) if test not in others]
    return Tested(gained, report.lost_since(before, before.passed))


def _report_before(
    project: Project, own: ItemHistory, histories: list[ItemHistory], records: list[Record]
) -> Report | None:
    """The last report before the work was begun, unless other work ended in between.

    Work that was not marked as begun is taken to have begun when other work ended. The first report since then counts,
    if it is of checks that passed: half-done work may have broken tests that are not its own.
    """
    begun = None if own.finished_by else own.begun_by
    if begun:
        records = [record for record in records if record.position < begun.position]
    finishes = {history.finished_by.id for history in histories if history.finished_by}
    last_finish = max((place for place, record in enumerate(records) if record.id in finishes), default=0)
    records, files = records[last_finish:], EvidenceFiles(project)
    if begun:
        records.reverse()
    for record in records:
        if not record.checked or not record.checked.trees:
            continue
        kept = files.report_on(record.checked.trees[-1])
        if not kept:
            continue
        if begun:
            return kept.report if _has_the_tests_of(project, kept, record.commit, begun.commit) else None
        is_about_this_work = any(mention.identity in own.identities for mention in record.items)
        if not is_about_this_work and not any(record.checked.exits.values()):
            return kept.report
    return None


def _has_the_tests_of(project: Project, kept: KeptReport, then: str | None, begun: str | None) -> bool:
    """Whether the report was made with each test file that was committed between it and the start of the work."""
    if not then or not begun:
        return True
    if then == begun:
        return True
    output = Git(project).ask("diff-tree", "-r", "-z", "--no-renames", then, begun)
    if output is None:
        return False
    fields = output.decode(errors="replace").split("\0")[:-1]
    changes = zip(fields[::2], fields[1::2], strict=True)
    committed = {facts.split()[3] for facts, name in changes if is_test_file(name) and not facts.endswith("D")}
    return committed.issubset(kept.test_files)
