"""`report`: the plan as one HTML file that needs nothing else."""

from dataclasses import dataclass
from pathlib import Path

from planner.core.protection import REPORT
from planner.services.load.plan import Plan, SessionName
from planner.services.outputs import write_output
from planner.store.project import Location
from planner.web.page import render_page

_END_OF_THE_TITLE = "plan report</title>"


@dataclass
class Report:
    session: str
    path: str
    bytes: int
    warnings: list[str]


def report(project: Location | None = None, *, output: Location | None = None, session: SessionName = None) -> Report:
    """Write where the plan stands, each item, the deltas and the PRD as one HTML file that works offline."""
    plan = Plan.at(project)
    loaded = plan.open(session)
    page, warnings = render_page(loaded)
    if output:
        path = write_output(plan, Path(output), page, sign=_END_OF_THE_TITLE)
    else:
        path = write_output(plan, plan.project.root / REPORT, page, sign="")  # that name is planner's own
    return Report(loaded.session.key, path, len(page.encode(errors="replace")), warnings)
