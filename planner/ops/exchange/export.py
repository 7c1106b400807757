"""`export`: the backlog for other programs."""

from dataclasses import dataclass
from pathlib import Path

from planner.core.exchange.exports import as_csv, as_markdown, as_mermaid, inline
from planner.core.journal.notes import Note
from planner.errors import UsageError
from planner.services.load.plan import Plan, SessionName
from planner.services.outputs import write_output
from planner.services.results.as_json import to_json
from planner.services.results.history import Entry, history_of, notes_of
from planner.store.project import Location

FORMATS = ("md", "csv", "json", "mermaid")


@dataclass
class Exported:
    session: str
    format: str
    text: str
    path: str | None


def export(
    project: Location | None = None,
    *,
    format: str = "md",
    output: Location | None = None,
    history: bool = False,
    session: SessionName = None,
) -> Exported:
    """The backlog as Markdown, CSV, JSON or Mermaid, written to `output` if that is given."""
    if format not in FORMATS:
        raise UsageError(f"'{format}' is not a format.", f"Use one of: {', '.join(FORMATS)}.")
    if history and format not in ("md", "json"):
        raise UsageError(f"The format {format} has no place for history.", "Use --history with md or json.")
    plan = Plan.at(project)
    loaded = plan.open(session)
    notes, entries = (notes_of(loaded), history_of(loaded)) if history else ([], [])
    if format == "json":
        text = (
            to_json(loaded.backlog.document | ({"notes": notes, "history": entries} if history else {}), indent=2)
            + "\n"
        )
    elif format == "md":
        text = as_markdown(loaded.backlog, f"Plan {loaded.session.key}") + (
            _hand_over(notes, entries) if history else ""
        )
    else:
        text = as_csv(loaded.backlog) if format == "csv" else as_mermaid(loaded.backlog)
    # Excel reads a CSV file as UTF-8 only if it has a BOM.
    saved = f"\ufeff{text}" if format == "csv" else text
    path = write_output(plan, Path(output), saved) if output else None
    return Exported(loaded.session.key, format, text, path)


def _hand_over(notes: list[Note], entries: list[Entry]) -> str:
    said = [
        f"{note.text} ({', '.join([note.priority, note.kind, *note.items, note.actor])})"
        for note in notes
        if not note.retired
    ]
    done = []
    for entry in entries:
        statuses = [f"{change.id} {change.new}" for change in entry.changes if change.field == "status"]
        done.append(
            f"{entry.time[:19]}Z {entry.actor}: {entry.op} {', '.join(statuses or entry.items)} {entry.error or ''}"
        )
    return "".join(
        f"\n## {title}\n\n" + "".join(f"- {inline(line)}\n" for line in lines)
        for title, lines in (("Notes", said), ("History", done))
    )
