"""A PRD as HTML in which nothing that its author wrote can run or fetch."""

import re
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from planner.core.prd.document import Document

_WEB_LINK = re.compile(r"https?://|mailto:", re.I)
_BLOCKS = ("heading_open", "paragraph_open", "list_item_open", "tr_open", "blockquote_open", "fence", "code_block")
_MOST_NAMED = 4
_SLOT = re.compile(r"\0(class|badge)([0-9]+)\0")  # Markdown replaces any NUL in its input


@dataclass
class Mark:
    state: str
    is_first: bool = False  # the first block of a requirement says its state in words, and names its work
    work: list[str] = field(default_factory=list)


def with_marks(slotted: str, marks: dict[int, Mark]) -> str:
    """Fill the slots that `html_with_slots` left. `marks` are by the line at which a block begins."""

    def fill(slot: re.Match[str]) -> str:
        mark = marks.get(int(slot[2]))
        if not mark:
            return ""
        if slot[1] == "class":
            return f"mark {mark.state}"
        return _badge(mark) if mark.is_first else ""

    return _SLOT.sub(fill, slotted)


def html_with_slots(text: str, document: Document) -> str:
    """The work changes far more often than the text, so what depends on it is filled in afterwards."""
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 120}).enable(["table", "strikethrough"])
    lines = _lines(text, document)
    tokens = parser.parse("\n".join(line for _, line in lines))
    _label_cells(tokens)
    last_line, badges = 0, ""
    for token in tokens:
        line = lines[token.map[0]][0] if token.map else last_line
        if token.type in _BLOCKS and line != last_line:
            token.attrs |= {"class": f"\0class{line}\0", "data-line": line}
            last_line, badges = line, f"{badges}\0badge{line}\0"
        if token.type == "heading_open":
            token.attrSet("data-level", token.tag[1])
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # below the page's own headings
        elif token.type in ("th_open", "td_open") and "style" in token.attrs:
            # The page's policy forbids style attributes.
            token.attrs["class"] = str(token.attrs.pop("style")).removeprefix("text-align:")
        elif token.type == "inline":
            token.children = [Token("html_inline", "", 0, content=badges), *_defused(token.children or [])]
            badges = ""
    return str(parser.renderer.render(tokens, parser.options, {}))


def _label_cells(tokens: list[Token]) -> None:
    """Gives each cell its column's heading. A narrow screen shows a row's cells one below the other."""
    headings: list[str] = []
    column = 0
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            headings = []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            headings.append("".join(child.content for child in following.children or ()))
        elif token.type == "td_open":
            token.attrSet("data-label", headings[column])
            column += 1


def _lines(text: str, document: Document) -> list[tuple[int, str]]:
    """Each line with its number, laid out so that each requirement is a block and front matter is no heading."""
    joined = {
        unit.line for above, unit in pairwise(document.units) if unit.kind == "para" and unit.block == above.block
    }
    front_matter = sum(unit.text.count("\n") + 1 for unit in document.opening.units if unit.kind == "meta")
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if number in joined:
            lines.append((0, ""))
        lines.append((number, f"    {line}" if number <= front_matter else line))
    return lines


def _defused(tokens: list[Token]) -> list[Token]:
    """An image becomes its description. Only a link to the web stays one: others lead nowhere from this file."""
    kept = []
    is_live = False
    for token in tokens:
        if token.type == "link_open":
            is_live = bool(_WEB_LINK.match(str(token.attrs["href"])))
            token.attrSet("rel", "noreferrer")
        if token.type == "image":
            kept.append(Token("text", "", 0, content=f"[image: {token.content or token.attrs['src']}]"))
        elif is_live or token.type not in ("link_open", "link_close"):
            kept.append(token)
    return kept


def _badge(mark: Mark) -> str:
    parts = [f'<a href="#item-{quote(name)}">{escape(name)}</a>' for name in mark.work[:_MOST_NAMED]]
    if rest := mark.work[_MOST_NAMED:]:
        parts.append(f'<button type="button" data-ids="{escape(" ".join(rest))}">+{len(rest)}</button>')
    parts.append(f'<span class="chip {mark.state}">{mark.state}</span>')
    return f'<span class="badge">{" ".join(parts)}</span> '
