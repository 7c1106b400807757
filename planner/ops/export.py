"""`export`: the backlog for other programs."""

import json
from dataclasses import dataclass
from pathlib import Path

from planner.core.exchange.exports import as_csv, as_markdown, as_mermaid
from planner.errors import UsageError
from planner.ops.outputs import write_output
from planner.ops.plan import Plan, SessionName
from planner.store.project import Location

FORMATS = ("md", "csv", "json", "mermaid")


@dataclass
class Exported:
    session: str
    format: str
    text: str
    path: str | None


def export(
    project: Location | None = None, *, format: str = "md", output: Location | None = None, session: SessionName = None
) -> Exported:
    """The backlog as Markdown, CSV, JSON or Mermaid, written to `output` if that is given."""
    if format not in FORMATS:
        raise UsageError(f"'{format}' is not a format.", f"Use one of: {', '.join(FORMATS)}.")
    plan = Plan.at(project)
    opened = plan.open(session)
    if format == "json":
        text = json.dumps(opened.backlog.document, indent=2) + "\n"
    elif format == "md":
        text = as_markdown(opened.backlog, f"Plan {opened.session.key}")
    else:
        text = as_csv(opened.backlog) if format == "csv" else as_mermaid(opened.backlog)
    # Excel reads a CSV file as UTF-8 only if it has a BOM.
    path = write_output(plan, Path(output), "\ufeff" * (format == "csv") + text) if output else None
    return Exported(opened.session.key, format, text, path)
