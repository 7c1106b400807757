"""A backlog for other programs. Whatever a title holds, it stays text there."""

import csv
import io
import re

from planner.core.backlog.status import COMPLETE, FAILED, IN_PROGRESS, OBSOLETE, PLANNED
from planner.core.backlog.tree import TYPES, Backlog, Item

_MERMAID_CLASSES = {COMPLETE: "complete", FAILED: "failed", OBSOLETE: "obsolete"}
_MERMAID_CLASSES |= dict.fromkeys(IN_PROGRESS, "started")
_MERMAID_FILLS = {"complete": "#c8e6c9", "failed": "#ffcdd2", "obsolete": "#e0e0e0", "started": "#fff3c4"}


def inline(text: str) -> str:
    """Returns one line of Markdown that renders as the text itself."""
    return re.sub(r"[\\`*\[\]<>|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)", r"\\\g<0>", " ".join(text.split()))


def as_markdown(backlog: Backlog, title: str) -> str:
    lines = [f"# {inline(title)}"]
    for item in backlog.walk():
        if item.is_subtask:
            if lines[-1].startswith("#"):
                lines.append("")
            lines.append(_checkbox(item))
        else:
            lines += ["", f"{'#' * (item.level + 2)} {inline(item.id)} {inline(item.title)}"]
    return "\n".join(lines) + "\n"


def _checkbox(item: Item) -> str:
    facts = ["1 point" if item.points == 1 else f"{item.points:g} points"]
    if item.status not in (PLANNED, COMPLETE):
        facts.append(item.status)
    if item.dependencies:
        facts.append(f"after {', '.join(item.dependencies)}")
    box = "[x]" if item.status == COMPLETE else "[ ]"
    return f"- {box} {inline(item.id)} {inline(item.title)} ({inline('; '.join(facts))})"


def as_csv(backlog: Backlog) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(
        ["id", "type", "title", "status", "story_points", "dependencies", "prd_selectors", "parent", "text"]
    )
    for item in backlog.walk():
        points = item.points if item.is_subtask else ""
        parent = item.parent.id if item.parent else ""
        before = [item.id, TYPES[item.level], item.title, item.status]
        after = [" ".join(item.dependencies), " ".join(item.selectors), parent, item.text]
        writer.writerow([*map(_cell, before), points, *map(_cell, after)])
    return output.getvalue()


def _cell(text: str) -> str:
    """Puts a quote before what a spreadsheet would take for a formula, so that it is taken for text."""
    if re.match(r"[\t\r]|\s*[=+\-@＝＋－＠]", text):
        return f"'{text}"
    return text


def as_mermaid(backlog: Backlog) -> str:
    names = {item: f"n{position}" for position, item in enumerate(backlog.walk())}
    lines = ["flowchart LR"]
    for item, name in names.items():
        style = f":::{_MERMAID_CLASSES[item.status]}" if item.status in _MERMAID_CLASSES else ""
        lines.append(f'  {name}["{_label(item)}"]{style}')
    for item, name in names.items():
        lines += [f"  {name} --- {names[child]}" for child in item.children]
        lines += [f"  {names[needed]} -.-> {name}" for needed in map(backlog.get, item.dependencies) if needed]
    lines += [f"  classDef {style} fill:{fill},color:#111" for style, fill in _MERMAID_FILLS.items()]
    return "\n".join(lines) + "\n"


def _label(item: Item) -> str:
    text = " ".join(f"{item.id} {item.title}".split())
    return re.sub(r"[^\w .,'/?-]|_", lambda found: f"#{ord(found[0])};", text)
