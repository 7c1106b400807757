"""A failed `verify` of the whole project. It changes no subtask's state, yet none can be trusted until it is mended."""

from planner.core.first_few import listing
from planner.core.journal.proof import Checked
from planner.core.journal.records import Record
from planner.services.load.plan import LoadedSession


def last_failed_verify(loaded: LoadedSession) -> Record | None:
    """The last such record, unless the checks have passed since, for any work, or the project has none any more."""
    sources = loaded.with_bugfixes() if loaded.is_current else [loaded]
    records: list[Record] = []
    for source in sources:
        if source.has_check_results:
            records += [entry.record for entry in source.ledger.replayed]
    for record in sorted(records, key=lambda record: record.position, reverse=True):
        if not record.checked or not record.checked.exits or record.op == "mark":  # a mark repeats earlier results
            continue
        if not any(record.checked.exits.values()):
            return None
        if not record.items:
            return record if loaded.plan.project.settings.checks else None
    return None


def failure_in_words(checked: Checked) -> str:
    if checked.broken:
        return f"Tests of {listing(checked.broken, 8)} fail."
    failures = [f"`{command}` exited with {code}" for command, code in checked.exits.items() if code]
    return f"{listing(failures, 3)}."
