"""A shell word as the program would get it, as far as that can be known without running anything."""

import re
from itertools import product

from tree_sitter import Node

from planner.core.guard.actions import UNKNOWN, literal

Variables = dict[str, list[str]]
_MOST = 64


def source(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def expand(node: Node, variables: Variables) -> list[str]:
    """Glob patterns, one for each value that braces or a loop's variable could give."""
    return [
        spread
        for word in _values(node, variables)
        for spread in (_braces(word) if node.type == "concatenation" else [word])
    ][:_MOST]


def _values(node: Node, variables: Variables, *, quoted: bool = False) -> list[str]:
    text = source(node)
    if node.type in ("raw_string", "ansi_c_string"):
        return [literal(text.removeprefix("$")[1:-1])]
    if node.type == "string_content":
        return [literal(re.sub(r'\\(["\\$`])', r"\1", text))]
    if node.type in ("string", "concatenation", "command_name"):
        return _joined(node, variables, quoted or node.type == "string")
    if node.type in ("simple_expansion", "expansion"):
        return variables.get(text.strip("${}"), [UNKNOWN])
    if node.type == "command_substitution":
        inner = text.strip("$()` ")
        if inner in ("pwd", "git rev-parse --show-toplevel"):
            return variables.get("PWD", [UNKNOWN])
        return (
            [word for word in inner.split()[1:] if word[0] != "-"]
            if re.fullmatch(r"(?:ls|echo) [\w./* -]+", inner)
            else [UNKNOWN]
        )
    word = re.sub(r"\\(.)", lambda escape: literal(escape[1]), text)
    return (
        [home + word[1:] for home in variables.get("HOME", [UNKNOWN])]
        if not quoted and re.match(r"~(?:/|$)", word)
        else [word]
    )


def _joined(node: Node, variables: Variables, quoted: bool) -> list[str]:
    parts, text, done = [], node.text or b"", node.start_byte + (node.type == "string")
    for child in node.named_children:
        # The parser leaves a string's line breaks out of its parts.
        parts += [
            [text[done - node.start_byte : child.start_byte - node.start_byte].decode(errors="replace")],
            _values(child, variables, quoted=quoted),
        ]
        done = child.end_byte
    return ["".join(pieces) for pieces, _ in zip(product(*parts), range(_MOST), strict=False)]


def _braces(word: str) -> list[str]:
    pending = [word]
    done: list[str] = []
    while pending and len(done) < _MOST:
        word = pending.pop()
        if group := re.search(r"\{([^{}]*,[^{}]*)\}", word):
            pending += [
                word[: group.start()] + choice + word[group.end() :] for choice in reversed(group[1].split(","))
            ]
        else:
            done.append(word)
    return done
