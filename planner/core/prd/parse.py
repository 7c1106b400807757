"""Markdown to sections."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from planner.core.fences import fenced_lines
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.layout import with_implied_headings
from planner.core.prd.overrides import NO_OVERRIDES, Overrides
from planner.core.prd.reading import read_sections
from planner.core.prd.requirements import read_units
from planner.core.prd.units import UnitReader, span
from planner.core.prd.words import plain, prose_key, split_number

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:#.*\n)*[\w\"'-][^\n:]*:(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?=\n|\Z)|\+\+\+\n(?:.*\n)*?\+\+\+(?=\n|\Z)"
)
_TAG_LINE = re.compile(r"^(</?[A-Za-z][\w-]*>)[ \t]*$(?=\n(?:</?[\w-]+>[ \t]*\n){0,5}#{1,6} )", re.M)
_ODD_SPACE = re.compile(r"^([ \xa0]*(?:#{1,6}|[-*+]|[0-9]{1,9}[.)]))[\xa0\u202f\u3000]", re.M)
_BLOCK_KINDS = {
    "paragraph": "para",
    "fence": "code",
    "code_block": "code",
    "bullet_list": "list",
    "ordered_list": "list",
    "table": "table",
    "blockquote": "quote",
    "html_block": "html",
}


@cache
def _parser() -> MarkdownIt:
    # Without the `reference` rule a link definition is a paragraph, so an edit to it is seen.
    return MarkdownIt("commonmark", {"maxNesting": 120}).enable("table").disable(["inline", "text_join", "reference"])


def parse(text: str, overrides: Overrides = NO_OVERRIDES) -> Document:
    lines = text.split("\n")
    opening = Section(level=0, line=0)
    if front_matter := _FRONT_MATTER.match(text):
        opening.units.append(Unit(opening, "meta", 1, front_matter[0], " ".join(front_matter[0].split()), "meta.0"))
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    # A tag alone on its line would open an HTML block that swallows the heading after it. A comment ends with its line.
    text = _TAG_LINE.sub(r"<!-- \1 -->", text) if "<" in text else text
    # Text pasted from a word processor has no-break spaces, and Markdown takes no mark that one follows.
    text = (
        _ODD_SPACE.sub(lambda mark: mark[1].replace("\xa0", " ") + " ", text)
        if any(space in text for space in "\xa0\u202f\u3000")
        else text
    )
    sections = _sections(text, lines, opening)
    for section, end in zip(sections, [*(later.line - 1 for later in sections[1:]), len(lines)], strict=True):
        section.text = "\n".join(lines[max(section.line - 1, 0) : end]).strip("\n")
    document = Document(sections)
    read_sections(document, overrides)
    read_units(document, overrides)
    return document


class _Block(NamedTuple):
    node: SyntaxTreeNode
    kind: str
    selector: str


def _blocks(text: str) -> list[_Block]:
    counts: Counter[str] = Counter()
    blocks = []
    for node in SyntaxTreeNode(_parser().parse(text)).children:
        if kind := node.tag if node.type == "heading" else _BLOCK_KINDS.get(node.type):
            blocks.append(_Block(node, kind, f"{kind}.{counts[kind]}"))
            counts[kind] += 1
    return blocks


def _sections(text: str, lines: list[str], opening: Section) -> list[Section]:
    """Selectors always count what Markdown sees, because other tools resolve them too."""
    seen = _blocks(text)
    rewritten = _with_implied_headings(text, seen)
    sections = [opening]
    for node, kind, selector in _blocks(rewritten) if rewritten else seen:
        if node.type == "heading":
            sections.append(_section(node, selector, sections[-1]))
        else:
            UnitReader(lines, sections[-1], selector).read(node, kind)
    if rewritten:
        _place_in(seen, sections)
    return sections


def _with_implied_headings(text: str, blocks: list[_Block]) -> str | None:
    has_headings = len([block for block in blocks if block.node.type == "heading"]) > 1
    if has_headings and not re.search(r"\n {2,}#{1,6} ", text):
        return None
    lines = text.split("\n")
    replacements = with_implied_headings(lines, has_headings=has_headings, fenced=set(fenced_lines(text)))
    return "\n".join(replacements.get(position, line) for position, line in enumerate(lines)) if replacements else None


def _place_in(blocks: list[_Block], sections: list[Section]) -> None:
    """Give each part the selector and the origin that it has in the text as written."""
    pieces = [
        (span(node)[0] + 1, block)
        for block in blocks
        for node in (block.node.children if block.kind == "list" else [block.node])
    ]

    def piece_at(line: int) -> tuple[int, _Block]:
        return pieces[max(bisect_right(pieces, line, key=lambda piece: piece[0]) - 1, 0)]

    for section in sections:
        origin, block = piece_at(section.line)
        if section.level and block.node.type == "heading":
            section.selector = block.selector
        elif section.level:
            section.selector, section.origin = None, origin
        for unit in section.units:
            if unit.kind != "meta":
                unit.origin, block = piece_at(unit.line)
                unit.block = block.selector


def _section(node: SyntaxTreeNode, selector: str, previous: Section) -> Section:
    level, heading = int(node.tag[1]), node.children[0].content
    parent = next((above for above in (previous, *previous.ancestors()) if 0 < above.level < level), None)
    number, name = split_number(prose_key(heading))
    section = Section(level, span(node)[0] + 1, plain(heading), selector, number, name, parent)
    if parent:
        parent.children.append(section)
    return section
