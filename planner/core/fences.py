"""Where a Markdown text has fenced code. Importing the parser is slow, so ask only about text that may have some."""

import re
from typing import NamedTuple


class Fence(NamedTuple):
    first_line: int  # counted from 0; the opening mark's
    end_line: int  # the line after the closing mark
    language: str
    content: str


def may_have_fences(text: str) -> bool:
    return "```" in text or "~~~" in text


def find_fences(text: str) -> list[Fence]:
    """Find the fenced blocks at any indent, and inside HTML too: whoever wrote a fence there meant one."""
    if not may_have_fences(text):
        return []
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 120}).disable(["inline", "text_join", "code", "html_block"])
    return [
        Fence(token.map[0], token.map[1], token.info.strip().lower(), token.content)
        for token in parser.parse(text)
        if token.type == "fence" and token.map
    ]


def fenced_lines(text: str) -> list[int]:
    return [line for fence in find_fences(text) for line in range(fence.first_line, fence.end_line)]


def fenced(text: str, language: str = "") -> str:
    """Put a text in a code block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"
