"""Checking files against the SHA-256 that was recorded for them."""

from collections.abc import Iterator

from planner.core.findings import Finding
from planner.core.protection import SNAPSHOT, TASKS
from planner.ops.plan import Plan
from planner.store.journal import read_records
from planner.store.seals import recorded_seals, seals_of
from planner.store.session import Session


def own_seals(session: Session) -> dict[str, set[str]]:
    """What each file that never changes may hash to. Two branches that made the same session each recorded theirs."""
    seals: dict[str, set[str]] = {}
    for record in read_records(session):
        for name, seal in record.get("files", {}).items():
            seals.setdefault(name, set()).add(seal)
    return seals


def check_own_files(session: Session) -> Iterator[Finding]:
    actual = seals_of(session)
    for name, recorded in own_seals(session).items():
        if name in actual and actual[name] not in recorded and (name != SNAPSHOT or session.owner):
            message = f"{session.shown(name)} never changes, and has been changed."
            yield Finding("file-altered", "error", message, "Run `planner restore`.", path=session.shown(name))


def check_seals(plan: Plan, child: Session) -> Iterator[Finding]:
    for name, recorded in recorded_seals(child, read_records(child)).items():
        if not (parent := plan.sessions.get(name)):
            continue
        actual, own = seals_of(parent), own_seals(parent)
        for file, seal in recorded.items():
            # A file that its own session sealed is checked there.
            if file in actual and actual[file] != seal and file not in own:
                message = f"{parent.shown(file)} has changed since {child.name} was made from it."
                hint = "If a merge changed it, `planner reconcile` carries that forward. If not, run `planner restore`."
                yield Finding(
                    "seal-mismatch",
                    "error",
                    message,
                    hint if file == TASKS else "Run `planner restore`.",
                    name,
                    parent.shown(file),
                )
            elif file not in actual:
                error = parent.missing(file)
                yield Finding(error.code, "error", error.message, error.hint, name, error.path)
