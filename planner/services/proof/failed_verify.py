"""A failed `verify` of the whole project. It changes no subtask's state, yet none can be trusted until it is mended."""

from typing import NamedTuple

from planner.core.first_few import listing
from planner.core.journal.proof import Checked
from planner.core.journal.records import Record
from planner.services.load.plan import LoadedSession


class FailedVerify(NamedTuple):
    time: str
    checked: Checked

    def in_words(self) -> str:
        if self.checked.broken:
            return f"Tests of {listing(self.checked.broken, 8)} fail."
        failures = [f"`{command}` exited with {code}" for command, code in self.checked.exits.items() if code]
        return f"{listing(failures, 3)}."


def last_failed_verify(loaded: LoadedSession) -> FailedVerify | None:
    """The last one, unless the checks have passed since, for any work, or the project has none any more."""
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
            return FailedVerify(record.time, record.checked) if loaded.plan.project.settings.checks else None
    return None
