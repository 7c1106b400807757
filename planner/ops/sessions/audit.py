"""`audit`: every fault in the plan, in one run. It writes nothing."""

from dataclasses import dataclass

from planner.core.findings import Finding
from planner.services.audit.faults import find_faults
from planner.services.load.plan import Plan
from planner.store.project import Location


@dataclass
class Audit:
    ok: bool
    errors: int
    warnings: int
    sessions: int
    findings: list[Finding]


def audit(project: Location | None = None, *, strict: bool = False) -> Audit:
    """Check the whole lineage. `ok` is false if there is an error or, with `strict`, a warning."""
    plan = Plan.at(project)
    plan.require_sessions()
    findings = find_faults(plan)
    errors = [finding for finding in findings if finding.severity == "error"]
    return Audit(
        ok=not (findings if strict else errors),
        errors=len(errors),
        warnings=len(findings) - len(errors),
        sessions=len(plan.names),
        findings=findings,
    )
