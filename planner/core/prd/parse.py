"""Markdown to sections."""

import re
from bisect import bisect_right

from planner.core.fences import fenced_lines
from planner.core.prd.blocks import PlacedBlock, read_blocks
from planner.core.prd.dialects import as_markdown
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.headings import Heading, without_fences
from planner.core.prd.layout import with_implied_headings
from planner.core.prd.memo import Memo
from planner.core.prd.outline import split_front_matter
from planner.core.prd.overrides import NO_OVERRIDES, Overrides
from planner.core.prd.requirements import read_units
from planner.core.prd.section_roles import read_sections
from planner.core.prd.units import BareUnit

_TAG_LINE = re.compile(r"\n(</?[A-Za-z][\w-]*>)[ \t]*(?=\n(?:</?[\w-]+>[ \t]*\n){0,5}#{1,6} )")
_ODD_SPACE = re.compile(r"^([ \xa0]*(?:#{1,6}|[-*+]|[0-9]{1,9}[.)]))[\xa0\u202f\u3000]", re.M)
_INDENTED_HEADING = re.compile(r"\n {2,}#{1,6} ")


def parse(text: str, overrides: Overrides = NO_OVERRIDES, memo: Memo | None = None) -> Document:
    """Reads a PRD. One `memo` may serve many revisions with the same overrides, and never changes the result."""
    if memo is None:
        memo = {}
    meant = as_markdown(text)
    sections = _unread_sections(meant, memo)
    if meant != text:
        _place_in(read_blocks(text, text.split("\n"), memo), sections)
    # A document remembers what it has worked out, so the one that is being read is not the one that is given out.
    unfinished = Document(sections)
    read_sections(unfinished, overrides, memo)
    read_units(unfinished, overrides, memo)
    return Document(sections)


def _unread_sections(text: str, memo: Memo) -> list[Section]:
    lines = text.split("\n")
    front_matter, text = split_front_matter(text)
    opening = Section(level=0, line=0)
    if front_matter:
        opening.units.append(Unit(opening, "meta", 1, front_matter, " ".join(front_matter.split()), "meta.0"))
    # A tag alone on its line would open an HTML block that swallows the heading after it. A comment ends with its line.
    text = _TAG_LINE.sub(r"\n<!-- \1 -->", f"\n{text}")[1:]
    # Text pasted from a word processor has no-break spaces, and Markdown takes no mark that one follows.
    if any(space in text for space in "\xa0\u202f\u3000"):
        text = _ODD_SPACE.sub(lambda mark: mark[1].replace("\xa0", " ") + " ", text)
    sections = _sections(text, lines, opening, memo)
    for section, end in zip(sections, [*(later.line - 1 for later in sections[1:]), len(lines)], strict=True):
        section.text = "\n".join(lines[max(section.line - 1, 0) : end]).strip("\n")
    return sections


def _sections(text: str, lines: list[str], opening: Section, memo: Memo) -> list[Section]:
    """Sorts the blocks into sections. Selectors count what Markdown sees, because other tools resolve them too."""
    as_written = read_blocks(text, lines, memo)
    rewritten = _with_implied_headings(text, as_written)
    blocks = read_blocks(rewritten, lines, memo) if rewritten else as_written
    sections = [opening]
    for block, selector, offset in blocks:
        if block.heading:
            sections.append(_section(block.heading, offset + block.starts[0], selector, sections[-1]))
        section = sections[-1]
        section.units += [_unit(bare, section, selector, offset) for bare in block.units]
    if rewritten:
        _place_in(as_written, sections)
    return sections


def _unit(bare: BareUnit, section: Section, block: str, offset: int) -> Unit:
    unit = Unit(section, bare.kind, offset + bare.line, bare.text, bare.key, block, bare.label, bare.checked)
    unit.origin = offset + bare.origin
    if bare.under:
        unit.under = offset + bare.under
    return unit


def _has_heading_in_a_list(text: str) -> bool:
    """Whether a heading is indented. A comment in a fenced block looks the same, and is far commoner."""
    return bool(_INDENTED_HEADING.search(text) and _INDENTED_HEADING.search(without_fences(text)))


def _with_implied_headings(text: str, blocks: list[PlacedBlock]) -> str | None:
    has_headings = len([placed for placed in blocks if placed.block.heading]) > 1
    if has_headings and not _has_heading_in_a_list(text):
        return None
    lines = text.split("\n")
    replacements = with_implied_headings(lines, has_headings=has_headings, fenced=set(fenced_lines(text)))
    if not replacements:
        return None
    return "\n".join(replacements.get(position, line) for position, line in enumerate(lines))


def _place_in(blocks: list[PlacedBlock], sections: list[Section]) -> None:
    """Gives each part the selector and the origin that it has in the text as written."""
    pieces = [(placed.offset + line, placed) for placed in blocks for line in placed.block.starts]

    def piece_at(line: int) -> tuple[int, PlacedBlock]:
        return pieces[max(bisect_right(pieces, line, key=lambda piece: piece[0]) - 1, 0)]

    for section in sections:
        origin, placed = piece_at(section.line)
        if section.level and placed.block.heading:
            section.selector = placed.selector
        elif section.level:
            section.selector, section.origin = None, origin
        for unit in section.units:
            if unit.kind != "meta":
                unit.origin, placed = piece_at(unit.line)
                unit.block = placed.selector


def _section(heading: Heading, line: int, selector: str, previous: Section) -> Section:
    section = Section(heading.level, line, heading.title, selector, heading.number, heading.name)
    section.place_after(previous)
    return section
