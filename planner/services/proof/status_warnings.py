"""Warnings of proof that no longer holds. They start git only when HEAD or the plan has changed."""

import json
from contextlib import suppress

from planner.core.backlog.status import COMPLETE
from planner.core.hashes import fingerprint
from planner.errors import PlannerError
from planner.services.load.plan import LoadedSession
from planner.store.cache import CacheEntry
from planner.store.disk import file_signature


def proof_warnings(loaded: LoadedSession) -> list[str]:
    """Warn for a session and its bugfixes. Work that is read-only has no cure, and so no warning."""
    sources = loaded.with_bugfixes() if loaded.is_current else [loaded]
    sources = [source for source in sources if source.has_check_results]
    if not sources:
        return []
    warnings = []
    for source in sources:
        with suppress(PlannerError):
            source.require_writable()
            warnings += _cached_warnings(source)
    with suppress(PlannerError):  # `status` goes on with settings that cannot be read
        warnings += failed_verify_warnings(loaded)
    return warnings


def failed_verify_warnings(loaded: LoadedSession) -> list[str]:
    """For any view that calls work of the current session proved."""
    if not loaded.is_current:
        return []
    sources = [source for source in loaded.with_bugfixes() if source.has_check_results]
    if not sources:
        return []
    journals = [session.journal.fingerprint() for source in sources for session in source.carried_sessions]
    entry = CacheEntry(loaded.plan.project, "failed-verify", repr(loaded.plan.project.settings.checks), *journals)
    if kept := entry.read():
        return list(json.loads(kept))
    from planner.services.proof.failed_verify import last_failed_verify

    warnings = []
    if failed := last_failed_verify(loaded):
        warnings.append(f"The last `planner verify` failed. {failed.in_words()} Mend that, and run it again.")
    if loaded.remembers:
        entry.write(json.dumps(warnings).encode())
    return warnings


def _cached_warnings(loaded: LoadedSession) -> list[str]:
    project = loaded.plan.project
    head = project.commit
    if not project.repository or not head:
        return []
    name = f"lapses-{fingerprint(loaded.session.key)}"
    journals = [session.journal.fingerprint() for session in loaded.carried_sessions]
    shallow = file_signature(project.repository.common / "shallow")
    settings = project.settings.inherit, bool(project.settings.checks)
    entry = CacheEntry(project, name, head, shallow, loaded.label, loaded.tasks.seal, repr([journals, settings]))
    if kept := entry.read():
        return list(json.loads(kept))
    warnings, is_certain = _find_warnings(loaded)
    is_reliable = is_certain and project.commit == head  # HEAD may have moved meanwhile
    if is_reliable and loaded.remembers:
        entry.write(json.dumps(warnings).encode())
    return warnings


def _find_warnings(loaded: LoadedSession) -> tuple[list[str], bool]:
    """The warnings, and whether git answered all that it was asked."""
    from planner.core.journal.proof import DISPROVED, PROVED
    from planner.services.proof.checks import commands_for, is_retired
    from planner.services.proof.lapses import Lapses

    lapses, warnings = Lapses(loaded), []
    for item in loaded.backlog.subtasks():
        name, proof = loaded.id_of(item), loaded.ledger.of(item).proof
        if proof == DISPROVED and item.status == COMPLETE and commands_for(loaded, item):
            warnings.append(f"{name} is Complete, but its checks fail. Mend that, and run `planner verify {name}`.")
        if proof != PROVED or is_retired(loaded, item):
            continue
        lapse = lapses.uncured(item)
        if not lapse or lapse.is_planned:
            continue
        prove = f"`planner verify {name}`"
        if not commands_for(loaded, item):
            prove = f"`planner edit {name} --check CMD` and {prove}"
        cures = f"Prove it again with {prove}, or reopen it with `planner mark {name} planned`."
        warnings.append(f"{name} is no longer proved: {lapse.in_words}. {cures}")
    return warnings, not lapses.has_git_failed
