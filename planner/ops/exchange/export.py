"""`export`: the backlog for other programs."""

from dataclasses import dataclass
from pathlib import Path

from planner.core.exchange.exports import as_csv, as_markdown, as_mermaid, inline
from planner.core.journal.notes import Note
from planner.errors import UsageError
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.outputs import write_output
from planner.services.results.as_json import to_json
from planner.services.results.history import Entry, history_of, notes_of
from planner.store.project import Location

FORMATS = ("md", "csv", "json", "mermaid")
# By these an earlier export is known, which may be written over even if git tracks it.
_SIGNS = {"md": "# Plan ", "csv": '"story_points"', "json": '"backlog"', "mermaid": "flowchart LR"}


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
    text = _as_text(loaded, format, with_history=history)
    path = None
    if output:
        bom = "\ufeff" if format == "csv" else ""  # without it, Excel does not read a CSV file as UTF-8
        path = write_output(plan, Path(output), bom + text, sign=_SIGNS[format])
    return Exported(loaded.session.key, format, text, path)


def _as_text(loaded: LoadedSession, format: str, *, with_history: bool) -> str:
    if format == "csv":
        return as_csv(loaded.backlog)
    if format == "mermaid":
        return as_mermaid(loaded.backlog)
    if format == "json":
        document = loaded.backlog.document
        if with_history:
            document = document | {"notes": notes_of(loaded), "history": history_of(loaded)}
        return to_json(document, indent=2) + "\n"
    text = as_markdown(loaded.backlog, f"Plan {loaded.session.key}")
    if with_history:
        text += _hand_over(notes_of(loaded), history_of(loaded))
    return text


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
    return _section("Notes", said) + _section("History", done)


def _section(title: str, lines: list[str]) -> str:
    return f"\n## {title}\n\n" + "".join(f"- {inline(line)}\n" for line in lines)
