"""A shell word as the program would get it, as far as that can be known without running anything."""

from __future__ import annotations

import re
from itertools import islice, product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

from planner.core.guard.actions import UNKNOWN, literal

Variables = dict[str, list[str]]
_MOST_VALUES = 64


def source(node: Node | None) -> str:
    if not node or not node.text:
        return ""
    return node.text.decode(errors="replace")


def expand(node: Node, variables: Variables) -> list[str]:
    """Glob patterns, one for each value that braces or a loop's variable could give."""
    words = _values(node, variables)
    if node.type == "concatenation":
        words = [spread for word in words for spread in _braces(word)]
    return words[:_MOST_VALUES]


def _values(node: Node, variables: Variables, *, quoted: bool = False) -> list[str]:
    text = source(node)
    if node.type in ("raw_string", "ansi_c_string"):
        return [literal(text.removeprefix("$")[1:-1])]
    if node.type == "string_content":
        return [literal(re.sub(r'\\(["\\$`])', r"\1", text))]
    if node.type in ("string", "concatenation", "command_name"):
        return _joined(node, variables, quoted=quoted or node.type == "string")
    if node.type in ("simple_expansion", "expansion"):
        return variables.get(text.strip("${}"), [UNKNOWN])
    if node.type == "command_substitution":
        return _output_of(text.strip("$()` "), variables)
    word = re.sub(r"\\(.)", lambda escape: literal(escape[1]), text)
    if not quoted and re.match(r"~(?:/|$)", word):
        return [home + word[1:] for home in variables.get("HOME", [UNKNOWN])]
    return [word]


def _output_of(command: str, variables: Variables) -> list[str]:
    if command in ("pwd", "git rev-parse --show-toplevel"):
        return variables.get("PWD", [UNKNOWN])
    if command.partition(" ")[0] == "mktemp":
        return ["/tmp/tmp.new"]
    if re.fullmatch(r"(?:ls|echo) [\w./* -]+", command):
        return [word for word in command.split()[1:] if not word.startswith("-")]
    return [UNKNOWN]


def _joined(node: Node, variables: Variables, *, quoted: bool) -> list[str]:
    text = node.text or b""
    position = 1 if node.type == "string" else 0  # past the opening quote
    parts = []
    for child in node.named_children:
        # The parser leaves a string's line breaks out of its parts.
        gap = text[position : child.start_byte - node.start_byte]
        parts.append([gap.decode(errors="replace")])
        parts.append(_values(child, variables, quoted=quoted))
        position = child.end_byte - node.start_byte
    return ["".join(pieces) for pieces in islice(product(*parts), _MOST_VALUES)]


def _braces(word: str) -> list[str]:
    pending = [word]
    done: list[str] = []
    while pending and len(done) < _MOST_VALUES:
        word = pending.pop()
        if group := re.search(r"\{([^{}]*,[^{}]*)\}", word):
            pending += [
                word[: group.start()] + choice + word[group.end() :] for choice in reversed(group[1].split(","))
            ]
        else:
            done.append(word)
    return done
