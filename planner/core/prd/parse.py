"""Markdown to sections."""

import re
from collections import Counter
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.roles import assign_roles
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


def parse(text: str) -> Document:
    lines = text.split("\n")
    sections = [Section(level=0, line=0)]
    if front_matter := _FRONT_MATTER.match(text):
        sections[0].units.append(
            Unit(sections[0], "meta", 1, front_matter[0], " ".join(front_matter[0].split()), "meta.0")
        )
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    # A tag alone on its line would open an HTML block that swallows the heading after it. A comment ends with its line.
    text = _TAG_LINE.sub(r"<!-- \1 -->", text) if "<" in text else text
    # Text pasted from a word processor has no-break spaces, and Markdown takes no mark that one follows.
    text = (
        _ODD_SPACE.sub(lambda mark: mark[1].replace("\xa0", " ") + " ", text)
        if any(space in text for space in "\xa0\u202f\u3000")
        else text
    )
    counts: Counter[str] = Counter()
    for node in SyntaxTreeNode(_parser().parse(text)).children:
        kind = node.tag if node.type == "heading" else _BLOCK_KINDS.get(node.type)
        if kind:
            selector = f"{kind}.{counts[kind]}"
            counts[kind] += 1
            if node.type == "heading":
                sections.append(_section(node, selector, sections[-1]))
            else:
                UnitReader(lines, sections[-1], selector).read(node, kind)
    for section, end in zip(sections, [*(later.line - 1 for later in sections[1:]), len(lines)], strict=True):
        section.text = "\n".join(lines[max(section.line - 1, 0) : end]).strip("\n")
    document = Document(sections)
    assign_roles(document)
    return document


def _section(node: SyntaxTreeNode, selector: str, previous: Section) -> Section:
    level, heading = int(node.tag[1]), node.children[0].content
    parent = next((above for above in (previous, *previous.ancestors()) if 0 < above.level < level), None)
    number, name = split_number(prose_key(heading))
    section = Section(level, span(node)[0] + 1, plain(heading), selector, number, name, parent)
    if parent:
        parent.children.append(section)
    return section
