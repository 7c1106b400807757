"""What `whole_plan` finds missing, in words."""

from collections.abc import Iterator, Mapping, Sequence

from planner.core.findings import Finding
from planner.core.first_few import listing
from planner.core.journal.records import START, Record
from planner.core.protection import HISTORY, PLAN, TASKS
from planner.core.recovery.whole_plan import WholeSession
from planner.services.recovery.repairs import Repairs
from planner.services.recovery.survey import Survey

_ACCEPT = "If that was meant, run `planner restore --accept`."
_RESTORE_OR_KEEP = "`planner restore` takes that edit back; `planner restore --accept` keeps it."
_NO_SOUND_COPY = (
    "No sound copy is here, though the clone that made it may have one. `planner restore --accept` keeps it as it is."
)


def check_losses(sessions: Mapping[str, WholeSession]) -> Iterator[Finding]:
    for key, whole in reversed(list(sessions.items())):
        if whole.is_gone:
            yield session_missing(key, can_accept=bool(whole.can_let_go))
            continue
        if missing := [record for record in whole.missing if record.id in whole.can_let_go]:
            yield changes_missing(key, missing)
        if whole.dropped:
            yield items_lost(key, whole.dropped)
        if whole.set_back:
            yield _work_set_back(key, whole.set_back)


def session_missing(key: str, *, can_accept: bool = True) -> Finding:
    otherwise = _ACCEPT if can_accept else "A later session builds on it."
    hint = f"`planner restore` brings it back. {otherwise}"
    return Finding("session-missing", "error", f"{PLAN}/{key} has been deleted.", hint, key, f"{PLAN}/{key}")


def items_lost(key: str, ids: Sequence[str]) -> Finding:
    path = f"{PLAN}/{key}/{TASKS}"
    message = f"An edit outside planner dropped {listing(ids)} from {path}."
    return Finding("items-lost", "error", message, _RESTORE_OR_KEEP, key, path)


def _work_set_back(key: str, ids: Sequence[str]) -> Finding:
    path = f"{PLAN}/{key}/{TASKS}"
    message = f"An edit outside planner set work back in {path}: {listing(ids)}."
    return Finding("work-set-back", "warning", message, _RESTORE_OR_KEEP, key, path)


def changes_missing(key: str, records: list[Record]) -> Finding:
    path = f"{PLAN}/{key}/{HISTORY}"
    message = f"{path} has lost what was recorded in it: {listing(list(dict.fromkeys(map(_in_words, records))), 12)}."
    return Finding("changes-missing", "error", message, f"`planner restore` brings that back. {_ACCEPT}", key, path)


def _in_words(record: Record) -> str:
    if record.is_from_outside:
        return "an edit outside planner"
    if record.items:
        return f"{record.op} {record.items[0].id} by {record.actor}"
    if record.op == "add" and record.changes:
        return f"add {record.changes[-1].item.id} by {record.actor}"
    return f"{record.op} by {record.actor}"


def fit_hints(survey: Survey, findings: list[Finding]) -> None:
    """Corrects the hints of a session's own checks, which cannot know what the log and git have of it."""
    altered = []
    for finding in findings:
        if _takes_session_for_foreign(survey, finding):
            if any(record.op == START for record in survey.sessions[str(finding.session)].records):
                finding.severity, finding.hint = "error", "Run `planner restore`."
        elif finding.code in ("snapshot-mismatch", "file-altered"):
            altered.append(finding)
    if not altered:
        return
    without_copy = Repairs(survey).without_copy()
    for finding in altered:
        if finding.path in without_copy:
            finding.hint = _NO_SOUND_COPY


def _takes_session_for_foreign(survey: Survey, finding: Finding) -> bool:
    """Whether it is a fault that other tools leave, in a session that has no session.json."""
    session = survey.working.get(finding.session or "")
    if not session or session.metadata:
        return False
    if finding.code == "missing-file":
        return finding.severity == "warning"
    return finding.code == "snapshot-mismatch"
