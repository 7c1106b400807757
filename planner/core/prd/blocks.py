"""Markdown to top-level blocks, read from heading to heading so that two revisions share all that is the same."""

from collections import Counter
from functools import cache, partial
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from planner.core.hashes import fingerprint
from planner.core.prd.headings import Heading, chunk_ends, heading_of
from planner.core.prd.memo import Memo, remembered
from planner.core.prd.units import BareUnit, UnitReader, span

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
_SENTINEL = "\n# end"


class Block(NamedTuple):
    """A top-level block of Markdown. Its lines count from the start of its chunk."""

    kind: str
    starts: tuple[int, ...]  # its first line or, for a list, that of each item
    heading: Heading | None
    units: tuple[BareUnit, ...]


class PlacedBlock(NamedTuple):
    block: Block
    selector: str
    offset: int  # how many lines stand before its chunk


@cache
def _parser() -> MarkdownIt:
    # Without the `reference` rule a link definition is a paragraph, so an edit to it is seen.
    return MarkdownIt("commonmark", {"maxNesting": 120}).enable("table").disable(["inline", "text_join", "reference"])


def read_blocks(text: str, written: list[str], memo: Memo) -> list[PlacedBlock]:
    """Reads the blocks of `text`, which is what Markdown is to see. `written` has its lines as the author does."""
    counts: Counter[str] = Counter()
    placed = []
    start = offset = 0
    for end in chunk_ends(text):
        length = text.count("\n", start, end) + 1
        chunk, lines = text[start:end], written[offset : offset + length]
        is_last = end == len(text)
        key = ("chunk", fingerprint("\n".join([chunk, *lines])), is_last)
        blocks = remembered(memo, key, partial(_read_chunk, chunk, lines, is_last=is_last))
        if blocks is None:  # what looked like a heading is inside another block
            blocks, is_last = _read_chunk(text[start:], written[offset:], is_last=True), True
        for block in blocks or ():
            placed.append(PlacedBlock(block, f"{block.kind}.{counts[block.kind]}", offset))
            counts[block.kind] += 1
        if is_last:
            break
        start, offset = end + 1, offset + length
    return placed


def _read_chunk(text: str, lines: list[str], *, is_last: bool) -> list[Block] | None:
    """Reads the blocks from one heading to the next. Returns None if the next would not be a heading."""
    if not is_last:
        text += _SENTINEL
    nodes = SyntaxTreeNode(_parser().parse(text)).children
    if not is_last:
        sentinel = nodes.pop()
        if sentinel.type != "heading" or span(sentinel)[0] != len(lines):
            return None
    return [_block(node, lines) for node in nodes if node.type == "heading" or node.type in _BLOCK_KINDS]


def _block(node: SyntaxTreeNode, lines: list[str]) -> Block:
    if node.type == "heading":
        return Block(node.tag, (span(node)[0] + 1,), heading_of(int(node.tag[1]), node.children[0].content), ())
    kind, reader = _BLOCK_KINDS[node.type], UnitReader(lines)
    reader.read(node, kind)
    pieces = node.children if kind == "list" else [node]
    return Block(kind, tuple(span(piece)[0] + 1 for piece in pieces), None, tuple(reader.units))
