"""The share of seeded edits to real PRDs that planner reads exactly: the right changes, and no others.

Usage: python benchmarks/edits.py CORPUS/projects [EDITS_OF_EACH_KIND_PER_PRD]

Edits are made to the lines of the text, by rules that share nothing with the matcher but the parser.
"""

import random
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from planner.core.delta.changes import Comparison
from planner.core.delta.matches import Matching
from planner.core.prd.document import Role, Section
from planner.core.prd.parse import parse

Expected = list[tuple[str, int | None]]  # each change's kind, and the old line of its section
NEW_TEXT = "Quokkas juggle eleven marmalade lanterns beneath periwinkle zeppelins."
WORD = re.compile(r"(?<= )[a-z]{5,}(?= )")


class Editor:
    """Edits a PRD without shifting its lines, so that several edits can be made at once."""

    def __init__(self, text: str, document, seed: str) -> None:
        self.lines, self.document, self.random = text.split("\n"), document, random.Random(seed)
        self.used: set[Section] = set()
        self.repeats = Counter(section.name for section in document.sections)
        starts = [section.line - 1 for section in document.sections[1:]]
        self.spans = dict(zip(document.sections[1:], map(range, starts, [*starts[1:], len(self.lines)]), strict=True))
        self.following = dict(zip(document.sections, [*document.sections[1:], None], strict=True))

    def pick(self, test: Callable[[Section], object]) -> Section:
        """Raises IndexError if the PRD has no such section."""
        usable = [section for section in self.spans if section not in self.used and section.role is not Role.EXCLUDED]
        section = self.random.choice([section for section in usable if section.parent and test(section)])
        self.used |= {section, self.following[section], *section.parent.children}
        return section

    def paragraphs(self, section: Section) -> list:
        return [unit for unit in section.prose if unit.kind == "para" and WORD.search(self.lines[unit.line - 1])]

    def change_word(self, unit) -> None:
        line = self.lines[unit.line - 1]
        word = self.random.choice(list(WORD.finditer(line)))
        self.lines[unit.line - 1] = f"{line[: word.start()]}quokka{line[word.end() :]}"

    def cut(self, section: Section) -> str:
        span = self.spans[section]
        text = "\n".join(self.lines[span.start : span.stop])
        self.lines[span.start : span.stop] = [""] * len(span)
        return text

    def append(self, section: Section, text: str) -> None:
        self.lines[self.spans[section][-1]] += f"\n\n{text}\n"

    def is_plain(self, section: Section) -> bool:
        return not section.children and not section.requirements and bool(self.paragraphs(section))

    def one_word(self, test: Callable[[Section], bool] = lambda section: True) -> Expected:
        section = self.pick(lambda section: self.paragraphs(section) and test(section))
        self.change_word(self.random.choice(self.paragraphs(section)))
        return [("modified", section.line)]

    def word_under_repeated_heading(self) -> Expected:
        return self.one_word(lambda section: self.repeats[section.name] > 1)

    def one_bullet(self) -> Expected:
        def bullets(section):
            return [unit for unit in section.units if unit.kind == "item" and WORD.search(self.lines[unit.line - 1])]

        section = self.pick(bullets)
        self.change_word(self.random.choice(bullets(section)))
        return [("modified", section.line)]

    def rewrap(self) -> Expected:
        def one_liners(section):
            return [unit for unit in self.paragraphs(section) if re.fullmatch(r"[A-Z][^\n`|<]{80,}", unit.text)]

        unit = self.random.choice(one_liners(self.pick(one_liners)))
        self.lines[unit.line - 1] = re.sub(r"(.{30,}?) (?=[a-z])", "\\1\n", unit.text) + "\n"
        return []

    def add(self) -> Expected:
        section = self.pick(self.is_plain)
        self.append(section, f"{'#' * section.level} Zeppelin parade\n\n{NEW_TEXT}")
        return [("added", None)]

    def remove(self) -> Expected:
        section = self.pick(self.is_plain)
        self.cut(section)
        return [("removed", section.line)]

    def retitle(self, edited: bool = False) -> Expected:
        section = self.pick(lambda section: self.is_plain(section) and not re.search("[0-9]", section.name))
        self.lines[section.line - 1] = f"{'#' * section.level} Marmalade lanterns"
        return self.and_edit(section, "renamed", edited)

    def renumber(self) -> Expected:
        """As a careful author would: the references to it too."""
        section = self.pick(lambda section: re.fullmatch(r"[0-9]+\.[0-9]+", section.number))
        self.lines[section.line - 1] = self.lines[section.line - 1].replace(section.number, "97.9", 1)
        self.lines = [re.sub(rf"§{re.escape(section.number)}(?![\w])", "§97.9", line) for line in self.lines]
        return [("renamed", section.line)]

    def move(self, edited: bool = False) -> Expected:
        section = self.pick(self.is_plain)
        home = self.pick(
            lambda other: self.is_plain(other) and other.level == section.level and abs(other.line - section.line) > 150
        )
        expected = self.and_edit(section, "moved", edited)
        self.append(home, self.cut(section))
        return expected

    def change_level(self, edited: bool = False) -> Expected:
        section = self.pick(lambda section: self.is_plain(section) and section.level < 6)
        self.lines[section.line - 1] = "#" + self.lines[section.line - 1]
        return self.and_edit(section, "moved", edited)

    def split(self, edited: bool = False) -> Expected:
        def seams(section):
            return [unit for unit in self.paragraphs(section) if unit is not section.units[0] and len(unit.key) > 80]

        section = self.pick(lambda section: self.is_plain(section) and seams(section))
        unit = self.random.choice(seams(section))
        if edited:
            self.change_word(unit)
        self.lines[unit.line - 1] = f"\n{'#' * section.level} Periwinkle\n\n{self.lines[unit.line - 1]}"
        return [("modified" if edited else "moved", section.line)]

    def merge(self, edited: bool = False) -> Expected:
        def follows_sibling(section):
            position = section.parent.children.index(section)
            return (
                position
                and self.is_plain(section.parent.children[position - 1])
                and section.parent.children[position - 1].role is not Role.EXCLUDED
            )

        section = self.pick(lambda section: self.is_plain(section) and follows_sibling(section))
        self.lines[section.line - 1] = "\n---\n"
        return self.and_edit(section, "moved", edited)

    def and_edit(self, section: Section, kind: str, edited: bool) -> Expected:
        if edited:
            self.change_word(self.random.choice(self.paragraphs(section)))
        return [("modified" if edited else kind, section.line)]

    def replace_term(self) -> Expected:
        spread = Counter(
            word for section in self.spans for word in set(WORD.findall(" ".join(unit.key for unit in section.prose)))
        )
        term = self.random.choice(sorted(word for word, sections in spread.items() if sections >= 5))
        self.lines = [re.sub(rf"(?i)\b{term}\b", "wombat", line) for line in self.lines]
        return [("modified", None)]

    def replace_term_and_edit(self) -> Expected:
        return self.one_word() + self.replace_term()


SINGLE = (
    "one_word word_under_repeated_heading one_bullet rewrap add remove retitle renumber move change_level split merge"
)
KINDS: dict[str, Callable[[Editor], Expected]] = {name: getattr(Editor, name) for name in SINGLE.split()}
KINDS |= {
    f"{name}_and_edit": lambda editor, name=name: getattr(editor, name)(edited=True)
    for name in ("retitle", "move", "change_level", "split", "merge")
}
KINDS |= {name: getattr(Editor, name) for name in ("replace_term", "replace_term_and_edit")}
KINDS["five_at_once"] = lambda editor: [
    change for name in editor.random.sample(SINGLE.split(), 5) for change in KINDS[name](editor)
]


def misreadings(text: str, kind: str, seeds: range) -> list[str | None]:
    """For each edit that could be made: None if it was read exactly, else what was read."""
    document, found = parse(text), []
    for seed in seeds:
        editor = Editor(text, document, f"{kind} {seed}")
        try:
            expected = KINDS[kind](editor)
        except IndexError:
            continue
        changes = Comparison(Matching(document, parse("\n".join(editor.lines)))).changes
        read = [(change.kind, change.old and change.old.section.line) for change in changes]
        found.append(
            None
            if Counter(read) == Counter(expected)
            else textwrap.shorten(f"seed {seed}: {expected} read as {read}", 160)
        )
    return found


if __name__ == "__main__":
    newest = {
        project.name: max(project.glob("plan/0*/prd_snapshot.md")) for project in sorted(Path(sys.argv[1]).iterdir())
    }
    seeds = range(int(sys.argv[2]) if sys.argv[2:] else 10)
    for kind in KINDS:
        results = [
            (name, miss) for name, path in newest.items() for miss in misreadings(path.read_text("utf-8"), kind, seeds)
        ]
        print(f"{kind:28} {sum(miss is None for _, miss in results):3} of {len(results):3}")
        print(*(f"    {name} {miss}\n" for name, miss in results if miss), sep="", end="")
