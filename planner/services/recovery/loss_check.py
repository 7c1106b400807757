"""Git can take a journal back with its backlog, which then looks whole. The quick commands ask when there is a sign."""

from planner.core.protection import HISTORY
from planner.store.cache import CacheEntry
from planner.store.local.log_position import LogPosition
from planner.store.session import Session


def losses_in_git(session: Session, *, is_done: bool) -> dict[str, str]:
    """A warning for each path that has lost changes. A plan that looks done is always checked, once for each commit."""
    project = session.project
    position = LogPosition(project)
    signs = list(position.changed_journals())
    if position.losses:
        signs.append(str(position.losses))
    is_done_in_git = is_done and project.repository
    if is_done_in_git and session.has(HISTORY):
        signs.append(str(project.commit))
    if not signs:
        return {}
    nothing_lost = CacheEntry(project, f"nothing-lost-{is_done}", *signs)
    if nothing_lost.read() is not None:
        return {}
    from planner.services.recovery.findings import check_losses
    from planner.services.recovery.survey import Survey

    losses = check_losses(Survey(project).sessions)
    findings = [finding for finding in losses if finding.code in ("changes-missing", "session-missing")]
    if not findings:
        nothing_lost.write()
    return {str(finding.path): f"{finding.message} {finding.hint}" for finding in findings}
