"""`verify`: run the checks, and record how they went."""

from dataclasses import dataclass, field
from pathlib import Path

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Item
from planner.core.durations import parse_seconds
from planner.core.journal.proof import CheckChange, Checked
from planner.core.journal.records import Record
from planner.errors import PlannerError, UsageError
from planner.runner.checks import CheckResult, run_checks
from planner.runner.processes import Processes, Stopped
from planner.runner.reports import ReportReader
from planner.services.caller import Caller
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import Plan, SessionName
from planner.services.proof.brought_tests import keep_report, tests_brought
from planner.services.proof.checks import checks_in_force, commands_for, own_checks, require_a_person
from planner.services.proof.lapses import Lapses
from planner.services.proof.recorded_tests import RecordedTests, RequirementTests
from planner.services.transaction import transaction
from planner.store.junit import ReportFiles
from planner.store.local.outputs import new_output_folder
from planner.store.project import Location, Project

_NO_EARLIER_REPORT = (
    "No tests are recorded for {id}, as no report shows which passed before it. "
    "For later work, run `planner verify` before you begin."
)


@dataclass
class Verified:
    ok: bool
    item: str | None
    checks: list[CheckResult] = field(default_factory=list)
    unaccepted: list[str] = field(default_factory=list)  # not run
    tree: str | None = None  # the code that they ran on, without plan/
    is_done: bool = False
    warnings: list[str] = field(default_factory=list)
    broken: list[RequirementTests] = field(default_factory=list)  # requirements, with their recorded tests that fail
    agent: str | None = None  # the name that the caller gave, which its next command needs too


def verify(
    id: str | None = None,
    project: Location | None = None,
    *,
    accept: bool = False,
    timeout: str | float | None = None,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Verified:
    """Run the checks of the settings and, with an id, those of that item. No lock is held while they run.

    With `accept`, a person first accepts the checks that an import or an agent gave the item.
    """
    caller = Caller(agent, role)
    seconds = None if timeout is None else parse_seconds(timeout)
    if accept:
        _accept(id, project, session, caller)
    loaded, item = open_scope(Plan.at(project), id, session)
    loaded.require_writable()
    loaded.identify()
    found, result = loaded.plan.project, Verified(ok=True, item=None, agent=agent)
    commands: dict[Item, list[str]] = {}
    if item:
        result.item, result.is_done = loaded.id_of(item), item.status == COMPLETE
        for subtask in item.subtasks():
            result.unaccepted += checks_in_force(loaded, subtask, accepted=False)
            if subtask is item or subtask.status != OBSOLETE:
                commands[subtask] = commands_for(loaded, subtask)
    wanted = list(dict.fromkeys([*found.settings.checks, *(command for own in commands.values() for command in own)]))
    if not wanted:
        result.warnings.append(
            "Nothing was run. `planner init --with HOST` finds the project's tests. "
            "Or set `checks` in planner.toml, or use `planner edit ID --check CMD`."
        )
        return result
    lapses = Lapses(loaded)
    seen = [lapse.token for subtask in commands for lapse in lapses.of(subtask)]
    with transaction(project, caller):
        logs = new_output_folder(found, "verify")  # the lock makes the local state, and hides it from git
    reports = ReportReader(ReportFiles.of(found), found.settings.checks)
    seconds = seconds or 60 * found.settings.check_minutes
    result.checks, checked = _run(found, wanted, logs, seconds, reports, result.item)
    result.warnings += [f"Some tests cannot be seen, as {fault}." for fault in reports.report.faults]
    if reports.report.outcomes:
        result.broken = RecordedTests(loaded).failing_in(reports.report)
    checked = checked._replace(lapses=seen, broken=[broken.requirement for broken in result.broken])
    result.ok, result.tree = not any(checked.exits.values()), checked.trees[0]
    record = Record("verify", items=[item.as_mention()] if item else [], checked=checked.judging(commands))
    if found.settings.junit and found.settings.checks:
        has_passed_cleanly = result.ok and not reports.report.faults
        if item and has_passed_cleanly and _is_unfinished_subtask(item):
            record = record._replace(tested=tests_brought(loaded, item, reports.report))
            if record.tested is None:
                result.warnings.append(_NO_EARLIER_REPORT.format(id=result.item))
        keep_report(found, checked, reports.report)
    with transaction(project, caller) as change:
        holder = change.open_to_change(loaded.session if loaded.session.owner else None)
        change.save(holder, record)
    return result


def _is_unfinished_subtask(item: Item) -> bool:
    return item.is_subtask and item.status != COMPLETE


def _run(
    project: Project, commands: list[str], logs: Path, seconds: float, reports: ReportReader, item: str | None
) -> tuple[list[CheckResult], Checked]:
    processes = Processes()
    try:
        with processes.stopping_on_signals():
            return run_checks(project, commands, processes, logs, seconds, reports=reports, item=item)
    except Stopped:
        raise PlannerError(
            "interrupted", "The checks were stopped, and nothing was recorded.", "Run them again."
        ) from None


def _accept(id: str | None, project: Location | None, session: SessionName, caller: Caller) -> None:
    if not id:
        raise UsageError("--accept takes the id of an item.", "`planner show ID` lists the checks that wait.")
    require_a_person(caller, "accept a check")
    with transaction(project, caller) as change:
        loaded, (item,) = change.open_items([id], session)
        accepted = [
            CheckChange(subtask.as_mention(), command, is_accepted=True)
            for subtask in item.subtasks()
            for command in own_checks(loaded, subtask, accepted=False)
        ]
        if accepted:
            change.save(loaded, Record("verify", items=[item.as_mention()], checks=accepted))
