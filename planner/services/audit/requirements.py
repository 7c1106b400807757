"""Faults in the current PRD that would confuse its links."""

from collections.abc import Iterator

from planner.core.findings import Finding
from planner.core.prd.repeated_ids import may_repeat_an_id, repeated_ids
from planner.core.protection import SNAPSHOT
from planner.errors import SessionFileError
from planner.services.load.links import SessionLinks
from planner.services.load.plan import Plan


def check_requirement_ids(plan: Plan) -> Iterator[Finding]:
    if len(plan.lineage.heads) != 1:
        return
    try:
        links = SessionLinks(plan.open())
        repeated = repeated_ids(links.document) if may_repeat_an_id(links.session.snapshot) else {}
    except SessionFileError:
        return  # the check of the session reports that
    for label, lines in repeated.items():
        message = f"{label} names different requirements, on lines {' and '.join(map(str, lines))} of the PRD."
        path = links.session.display_path(SNAPSHOT)
        yield Finding(
            "repeated-id",
            "warning",
            message,
            "Give one of them a new id, and run `planner start`.",
            links.session.key,
            path,
        )
