"""One top-level Markdown block to units."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from planner.core.prd.attributes import NOTHING_SAID, is_for_later, split_attributes
from planner.core.prd.document import STATEMENT_KINDS
from planner.core.prd.requirement_ids import CRITERIA_PREFIXES, prefix_of, split_label
from planner.core.prd.topics import Topic, names, names_a_list, names_a_phase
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
        """Splits a paragraph at each line that opens with a requirement id or a typed bullet, which Markdown joins."""
        starts = [start, *(line for line in range(start + 1, end) if self._starts_a_unit(line))]
        for first, last in zip(starts, [*starts[1:], end], strict=True):
            text = "\n".join(self._lines[first:last])
            if _TYPED_BULLET.match(text):
                self._add("item", [*range(first, last)], prose_key(text).lstrip("•●▪◦·・ "))
            else:
                self._add("para", [*range(first, last)], prose_key(text))

    def _starts_a_unit(self, position: int) -> bool:
        """Whether a line is new. A wrapped sentence can also put an id first, but then nothing sets that off."""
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
        is_set_off = line[0] in "*_[" or line[len(label) :].startswith((":", "："))
        follows_a_sentence = self._lines[position - 1].rstrip("*_ \\").endswith((".", "。", ":", "："))
        return is_set_off or follows_a_sentence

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
        """Finds the inner items that stand alone: all of a group's, or else boxes, stories and named requirements."""
        found: list[SyntaxTreeNode] = []
        for child in item.children:
            if child.type not in _LISTS or _follows_a_line_about_criteria(child):
                continue
            holds_criteria = _is_one_requirement(item)
            for inner in child.children:
                opening = prose_key(_first_text(inner)[:80])
                if _opens_the_criteria(opening):
                    break
                if is_group or _stands_alone(opening, among_criteria=holds_criteria):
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
        keys = [self._key(child, skip) for child in node.children if child not in skip]
        return " ".join(key for key in keys if key)

    def _add(self, kind: str, lines: list[int], key: str, under: int = 0) -> None:
        label, checked = "", None
        if kind == "item":
            checked, key = _split_box(key)
        if kind in STATEMENT_KINDS:
            label, key = split_label(key)
        if not key:
            return
        text = "\n".join(self._lines[line] for line in lines).rstrip()
        if kind == "item" and text[:1].isspace():
            text = dedent(text)
        self.units.append(BareUnit(kind, lines[0] + 1, text, key, label, checked, self._origin, under))


def _split_box(text: str) -> tuple[bool | None, str]:
    """Returns whether the box that opens a text is ticked, or None if there is no box, and the rest."""
    if box := _BOX.match(text):
        return box[1] in "xX✓✔✅", text[box.end() :]
    return None, text


def _follows_a_line_about_criteria(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    return before is not None and names(_first_text(before).rpartition("\n")[2], Topic.CRITERIA)


def _opens_the_criteria(opening: str) -> bool:
    return not _BOX.match(opening) and names(opening.partition(":")[0], Topic.CRITERIA)


def _is_one_requirement(item: SyntaxTreeNode) -> bool:
    """Whether an item has an id or is a story, so that the boxes nested in it are its criteria."""
    text = prose_key(_first_text(item)[:200])
    return bool(split_label(text)[0]) or "words.story" in lists_in(text)


def _stands_alone(opening: str, *, among_criteria: bool) -> bool:
    checked, text = _split_box(opening)
    label = split_label(text)[0]
    if label and prefix_of(label) not in CRITERIA_PREFIXES:
        return True
    if among_criteria:
        return False
    return checked is not None or "words.story" in lists_in(opening)


def _first_text(node: SyntaxTreeNode) -> str:
    while node.children:
        node = node.children[0]
    return node.content if node.type == "inline" else ""


def _later_items(item: SyntaxTreeNode, opening: str, taken: list[SyntaxTreeNode]) -> Iterator[SyntaxTreeNode]:
    """Yields the inner items that are tagged for a later release than the requirement that opens with `opening`."""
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
    """Whether a line is tagged for later than `whole`. Struck text is not, as it shows what was there before."""
    own = split_attributes(plain(line[:400]).replace("~~", ""))[1]
    return is_for_later(own, NOTHING_SAID) and is_for_later(own, split_attributes(plain(whole[:400]))[1])


def _names_a_group(item: SyntaxTreeNode) -> bool:
    """Whether it is an item such as `Phase 1`, `Must have` or `Out of scope`, over a nested list."""
    if len(item.children) < 2:
        return False
    line = prose_key(_first_text(item)[:200])
    if len(line) >= 80:
        return False
    return names_a_phase(line) or names_a_list(line)
