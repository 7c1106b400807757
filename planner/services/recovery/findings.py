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


def check_losses(sessions: Mapping[str, WholeSession]) -> Iterator[Finding]:
    for key, whole in reversed(list(sessions.items())):
        path = f"{PLAN}/{key}/{TASKS}"
        hint = "`planner restore` takes that edit back; `planner restore --accept` keeps it."
        if whole.is_gone:
            yield session_missing(key, can_accept=bool(whole.can_let_go))
            continue
        if missing := [record for record in whole.missing if record.id in whole.can_let_go]:
            yield changes_missing(key, missing)
        if whole.dropped:
            yield items_lost(key, whole.dropped)
        if whole.set_back:
            message = f"An edit outside planner set work back in {path}: {listing(whole.set_back)}."
            yield Finding("work-set-back", "warning", message, hint, key, path)


def session_missing(key: str, *, can_accept: bool = True) -> Finding:
    hint = f"`planner restore` brings it back. {_ACCEPT if can_accept else 'A later session builds on it.'}"
    return Finding("session-missing", "error", f"{PLAN}/{key} has been deleted.", hint, key, f"{PLAN}/{key}")


def items_lost(key: str, ids: Sequence[str]) -> Finding:
    path = f"{PLAN}/{key}/{TASKS}"
    hint = "`planner restore` takes that edit back; `planner restore --accept` keeps it."
    return Finding(
        "items-lost", "error", f"An edit outside planner dropped {listing(ids)} from {path}.", hint, key, path
    )


def changes_missing(key: str, records: list[Record]) -> Finding:
    path = f"{PLAN}/{key}/{HISTORY}"
    message = f"{path} has lost what was recorded in it: {listing(list(dict.fromkeys(map(_in_words, records))), 12)}."
    return Finding("changes-missing", "error", message, f"`planner restore` brings that back. {_ACCEPT}", key, path)


def _in_words(record: Record) -> str:
    if record.is_from_outside:
        return "an edit outside planner"
    items = record.items or [change.item for change in record.changes if record.op == "add"][-1:]
    return " ".join([record.op, *(item.id for item in items[:1]), "by", record.actor])


def fit_hints(survey: Survey, findings: list[Finding]) -> None:
    """The checks of one session cannot know what the log and git have of it."""
    altered = [finding for finding in findings if finding.code in ("snapshot-mismatch", "file-altered")]
    without_copy = {repair.path for repair in Repairs(survey).files if repair.data is None} if altered else set()
    for finding in findings:
        whole = survey.sessions.get(finding.session or "")
        is_foreign = "planner migrate" in finding.hint
        if is_foreign and whole and any(record.op == START for record in whole.records):
            finding.severity, finding.hint = "error", "Run `planner restore`."
        elif finding in altered and finding.path in without_copy and not is_foreign:
            finding.hint = (
                "No sound copy is here, though the clone that made it may have one. `planner restore --accept` keeps "
                "it as it is."
            )
