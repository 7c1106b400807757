"""One top-level Markdown block to units."""

import re
from textwrap import dedent

from markdown_it.tree import SyntaxTreeNode

from planner.core.prd.document import Section, Unit
from planner.core.prd.vocabulary import names_criteria, split_label
from planner.core.prd.words import prose_key

_BOX = re.compile(r"\[([ xX~-])\]\*?(?: |$|(?=[^\x00-\x7f]))")
_LISTS = ("bullet_list", "ordered_list")


def span(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)


class UnitReader:
    def __init__(self, lines: list[str], section: Section, block: str) -> None:
        self._lines, self._section, self._block = lines, section, block

    def read(self, node: SyntaxTreeNode, kind: str) -> None:
        if kind == "list":
            for item in node.children:
                self._read_item(item)
        elif kind == "table":
            for row in (row for group in node.children for row in group.children):
                self._add("header" if row.parent is node.children[0] else "row", [*range(*span(row))], self._key(row))
        elif kind == "para":
            self._read_paragraph(*span(node))
        else:
            self._add(kind, [*range(*span(node))], self._key(node))

    def _read_paragraph(self, start: int, end: int) -> None:
        """Lines that each open with a requirement id are separate requirements, though Markdown joins them."""
        starts = [start]
        if end - start > 1 and (
            split_label(prose_key(self._lines[start][:80]))[0] or self._lines[start].rstrip("* ").endswith(":")
        ):
            starts += [
                line
                for line in range(start + 1, end)
                if re.match(r"\W{0,3}[A-Z][A-Z-]*[0-9.]+\**[:：]", self._lines[line])
            ]
        for first, last in zip(starts, [*starts[1:], end], strict=True):
            self._add("para", [*range(first, last)], prose_key("\n".join(self._lines[first:last])))

    def _read_item(self, item: SyntaxTreeNode) -> None:
        nested = self._nested_requirements(item)
        taken = {line for inner in nested for line in range(*span(inner))}
        if own := [line for line in range(*span(item)) if line not in taken]:
            self._add("item", own, self._key(item, frozenset(nested)))
        for inner in nested:
            self._read_item(inner)

    def _nested_requirements(self, item: SyntaxTreeNode) -> list[SyntaxTreeNode]:
        """The checkboxes and named requirements inside an item, other than its acceptance criteria."""
        found: list[SyntaxTreeNode] = []
        for child in item.children:
            before = child.previous_sibling
            if child.type not in _LISTS or (before and names_criteria(_first_text(before).rpartition("\n")[2])):
                continue
            for inner in child.children:
                opening = prose_key(_first_text(inner)[:80])
                if names_criteria(opening.partition(":")[0]) and not _BOX.match(opening):
                    break
                found += [inner] if _BOX.match(opening) or split_label(opening)[0] else self._nested_requirements(inner)
        return found

    def _key(self, node: SyntaxTreeNode, skip: frozenset[SyntaxTreeNode] = frozenset()) -> str:
        if node.type in ("fence", "code_block"):
            return f"```{node.info.strip()}\n{node.content}```"
        if node.type == "inline":
            return prose_key(node.content)
        if node.type == "html_block":
            return " ".join(node.content.split())
        if node.type == "tr":
            # From the line itself: the parser drops cells beyond the header's.
            cells = re.split(r"(?<!\\)\|", self._lines[span(node)[0]].lstrip("> \t").strip().strip("|"))
            return " | ".join(map(prose_key, cells))
        return " ".join(filter(None, (self._key(child, skip) for child in node.children if child not in skip)))

    def _add(self, kind: str, lines: list[int], key: str) -> None:
        box = _BOX.match(key) if kind == "item" else None
        key = key[box.end() :] if box else key
        label, key = split_label(key) if kind in ("item", "para", "row") else ("", key)
        if key:
            text = "\n".join(self._lines[line] for line in lines).rstrip()
            checked = box[1] in "xX" if box else None
            text = dedent(text) if kind == "item" and text[:1].isspace() else text
            self._section.units.append(Unit(self._section, kind, lines[0] + 1, text, key, self._block, label, checked))


def _first_text(node: SyntaxTreeNode) -> str:
    while node.children:
        node = node.children[0]
    return node.content if node.type == "inline" else ""
