"""The view of `trace`."""

from typing import TYPE_CHECKING

from planner.cli.screen import Lines, block, count, diff_block, fitted, heading, line, then, warnings, wrapped
from planner.cli.styled_text import Text
from planner.cli.views.review import verdict_in_brief, verdict_lines
from planner.core.first_few import listing

if TYPE_CHECKING:
    from planner.ops.work.trace import Trace
    from planner.services.trace.coverage import Requirement
    from planner.services.trace.sections import BlockReading, SectionReading
    from planner.services.trace.story import Chapter

_NAMED = 3
_READING_STYLES = {"work": "green", "detail": "green", "rule": "blue", "excluded": "red"}
_FATE_STYLES = {"subtask": "green", "brief": "blue", "deferred": "yellow", "uncovered": "red"}


def view_trace(result: "Trace") -> Lines:
    if result.sections:
        yield from _sections(result.sections)
    elif result.subject:
        yield line((result.subject, "bold"))
        yield from _story(result)
    else:
        yield from _coverage(result)


def _story(result: "Trace") -> Lines:
    for chapter in result.story:
        yield from _chapter(chapter)
    if result.commits:
        yield from heading("Built in")
        yield from wrapped("  Commits: ", " ".join(commit[:10] for commit in result.commits), indent=4)
        yield from wrapped("  Files: ", listing(result.files, 40), indent=4)
    if result.tests:
        yield from heading("Tests")
        yield from wrapped("  ", listing(result.tests, 40), indent=2)
    if result.verdicts:
        yield from heading("Last verdict")
        for verdict in result.verdicts:
            yield from verdict_lines(verdict)
    yield from warnings(result.warnings)


def _requirement(requirement: "Requirement") -> Lines:
    if requirement.items:
        mark, work = ("● ", "green"), line((listing(requirement.items, _NAMED), "cyan"))
    else:
        mark, work = ("○ ", "red"), line(("no work", "red"))
    if requirement.guessed_items:
        work += line(f"; guessed: {listing(requirement.guessed_items, _NAMED)}")
    if requirement.verdict:
        work += line(verdict_in_brief(requirement.verdict))
    yield fitted(mark, (f"{requirement.selector} ", "dim"), requirement.title)
    yield fitted("    ", work)


def _coverage(result: "Trace") -> Lines:
    for requirement in result.requirements:
        yield from _requirement(requirement)
    if guessed := [link for link in result.links if link.guessed]:
        yield from heading("Guessed links")
        for link in guessed:
            yield fitted((link.item, "cyan"), f" {', '.join(link.selectors) or 'no guess'}  ", link.title)
    yield ""
    yield from warnings(result.warnings)
    yield f"{len(result.uncovered)} of {count(len(result.requirements), 'requirement')} without work."
    if result.uncovered:
        yield then(f'planner add "TITLE" --link {result.uncovered[0].selector}')


def _sections(sections: list["SectionReading"]) -> Lines:
    for section in sections:
        indent = "  " * section.depth
        style = _READING_STYLES.get(section.reading, "dim")
        doubt = ("  unsure" if section.unsure else "", "yellow")
        yield fitted((f"{section.reading:<9}", style), indent, section.title, tail=line(doubt))
        others = [f"{count(number, 'passage')} read as {reading}." for reading, number in section.exceptions.items()]
        yield line(" " * 11, indent, (" ".join([section.reason, *others]), "dim"))
        yield from (_block(reading, indent) for reading in section.blocks)
    yield ""
    yield "To correct a reading, name the heading under `work`, `rules` or `ignore` in the `[sections]` setting."


def _block(reading: "BlockReading", indent: str) -> Text:
    fate = (f"{reading.fate:<9}", _FATE_STYLES.get(reading.fate, "dim"))
    items = (f"  {listing(reading.items, 1)}" if reading.items else "", "cyan")
    return fitted(" " * 11, indent, fate, f" {reading.opening}", tail=items)


def _chapter(chapter: "Chapter") -> Lines:
    yield from heading(f"{chapter.session}: {chapter.event}")
    if chapter.event == "came":
        yield from block(chapter.text)
    for change in chapter.changes:
        notes = [f"{change.kind}: {change.requirement or change.title}", *change.details]
        yield line("  ", ("; ".join(notes), "yellow"))
        yield from diff_block(change.segments, "    ")
        needs_explaining = change.decision or not change.makes_work
        if change.reason and needs_explaining:
            yield line("    ", (change.reason, "dim"))
    yield from (fitted("  → ", (work.id, "cyan"), f" {work.outcome}: ", work.title) for work in chapter.work)
