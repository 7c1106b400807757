"""One top-level Markdown block to units."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from planner.core.prd.attributes import NOTHING_SAID, is_for_later, split_attributes
from planner.core.prd.requirement_ids import CRITERIA_PREFIXES, prefix_of, split_label
from planner.core.prd.topics import Topic, names, names_a_list, phase_number
from planner.core.prd.vocabulary import lists_in
from planner.core.prd.words import plain, prose_key

_BOX = re.compile(r"\[([^\w\]]|[xX])\]\*?(?: |$|(?=[^\x00-\x7f]))")
_TYPED_BULLET = re.compile(r"\s*(?:[•●▪◦·・]|[✅❌☐☑✔]\ufe0f?)")
_LISTS = ("bullet_list", "ordered_list")


class BareUnit(NamedTuple):
    """What a `Unit` is before it has a place in a document."""

    kind: str
    line: int
    text: str
    key: str
    label: str
    checked: bool | None
    origin: int
    under: int


def span(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)


class UnitReader:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._origin = lines, 0
        self.units: list[BareUnit] = []

    def read(self, node: SyntaxTreeNode, kind: str) -> None:
        self._origin = span(node)[0] + 1
        if kind == "list":
            for item in node.children:
                self._origin = span(item)[0] + 1
                self._read_item(item)
        elif kind == "table":
            for row in (row for group in node.children for row in group.children):
                self._origin = span(row)[0] + 1
                self._add("header" if row.parent is node.children[0] else "row", [*range(*span(row))], self._key(row))
        elif kind == "para":
            self._read_paragraph(*span(node))
        else:
            self._add(kind, [*range(*span(node))], self._key(node))

    def _read_paragraph(self, start: int, end: int) -> None:
        """Lines that each open with a requirement id or a typed bullet are separate, though Markdown joins them."""
        starts = [start, *(line for line in range(start + 1, end) if self._starts_a_unit(line))]
        for first, last in zip(starts, [*starts[1:], end], strict=True):
            text = "\n".join(self._lines[first:last])
            if _TYPED_BULLET.match(text):
                self._add("item", [*range(first, last)], prose_key(text).lstrip("•●▪◦·・ "))
            else:
                self._add("para", [*range(first, last)], prose_key(text))

    def _starts_a_unit(self, position: int) -> bool:
        """A wrapped sentence can also put an id first on its line, but then no emphasis or colon sets it off."""
        line = self._lines[position].lstrip()
        if _TYPED_BULLET.match(line):
            return True
        if not line[:1].isupper() and line[:1] not in "*_[":
            return False
        if self._opens_with_later_tag(position) or self._ends_a_later_line(position - 1):
            return True
        label = split_label(prose_key(line[:200]))[0]
        if not label:
            return False
        follows_a_sentence = self._lines[position - 1].rstrip("*_ \\").endswith((".", "。", ":", "："))
        return line[0] in "*_[" or follows_a_sentence or line[len(label) : len(label) + 1] in (":", "：")

    def _opens_with_later_tag(self, position: int) -> bool:
        line = self._lines[position]
        return line.lstrip(" *_")[:1] == "[" and _is_for_later(line, "")

    def _ends_a_later_line(self, position: int) -> bool:
        return self._opens_with_later_tag(position) and self._lines[position].rstrip("*_ \\").endswith((".", "。"))

    def _read_item(self, item: SyntaxTreeNode, under: int = 0) -> None:
        nested = self._nested_requirements(item, is_group=_names_a_group(item))
        nested = sorted([*nested, *_later_items(item, _first_text(item), nested)], key=span)
        taken = {line for inner in nested for line in range(*span(inner))}
        if own := [line for line in range(*span(item)) if line not in taken]:
            self._add("item", own, self._key(item, frozenset(nested)), under)
        for inner in nested:
            self._read_item(inner, span(item)[0] + 1)

    def _nested_requirements(self, item: SyntaxTreeNode, *, is_group: bool = False) -> list[SyntaxTreeNode]:
        """The inner items that stand alone: all of a group's, or else checkboxes, stories and named requirements."""
        found: list[SyntaxTreeNode] = []
        for child in item.children:
            before = child.previous_sibling
            if child.type not in _LISTS or (before and names(_first_text(before).rpartition("\n")[2], Topic.CRITERIA)):
                continue
            own = prose_key(_first_text(item)[:200])
            boxes_are_criteria = bool(split_label(own)[0]) or "words.story" in lists_in(own)
            for inner in child.children:
                opening = prose_key(_first_text(inner)[:80])
                box = _BOX.match(opening)
                if not box and names(opening.partition(":")[0], Topic.CRITERIA):
                    break
                label = split_label(opening[box.end() :] if box else opening)[0]
                is_named = label and prefix_of(label) not in CRITERIA_PREFIXES
                is_a_story = not boxes_are_criteria and "words.story" in lists_in(opening)
                if is_group or is_named or is_a_story or (box and not boxes_are_criteria):
                    found.append(inner)
                else:
                    found += self._nested_requirements(inner)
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

    def _add(self, kind: str, lines: list[int], key: str, under: int = 0) -> None:
        box = _BOX.match(key) if kind == "item" else None
        key = key[box.end() :] if box else key
        label, key = split_label(key) if kind in ("item", "para", "row") else ("", key)
        if key:
            text = "\n".join(self._lines[line] for line in lines).rstrip()
            checked = box[1] in "xX✓✔✅" if box else None
            text = dedent(text) if kind == "item" and text[:1].isspace() else text
            self.units.append(BareUnit(kind, lines[0] + 1, text, key, label, checked, self._origin, under))


def _first_text(node: SyntaxTreeNode) -> str:
    while node.children:
        node = node.children[0]
    return node.content if node.type == "inline" else ""


def _later_items(item: SyntaxTreeNode, opening: str, taken: list[SyntaxTreeNode]) -> Iterator[SyntaxTreeNode]:
    """The inner items that are tagged for a later release than the requirement that opens with `opening`."""
    for inner in (inner for child in item.children if child.type in _LISTS for inner in child.children):
        if inner in taken:
            continue
        if _is_for_later(_first_text(inner), opening) and not any(_holds(inner, other) for other in taken):
            yield inner
        else:
            yield from _later_items(inner, opening, taken)


def _holds(outer: SyntaxTreeNode, inner: SyntaxTreeNode) -> bool:
    return span(outer)[0] <= span(inner)[0] < span(outer)[1]


def _is_for_later(line: str, whole: str) -> bool:
    """Struck text stays where it is, since it shows what was there before."""
    own = split_attributes(plain(line[:400]).replace("~~", ""))[1]
    return is_for_later(own, NOTHING_SAID) and is_for_later(own, split_attributes(plain(whole[:400]))[1])


def _names_a_group(item: SyntaxTreeNode) -> bool:
    """Such as `Phase 1`, `Must have` or `Out of scope`, over a nested list."""
    if len(item.children) < 2:
        return False
    line = prose_key(_first_text(item)[:200])
    return len(line) < 80 and (phase_number(line) is not None or names_a_list(line))
