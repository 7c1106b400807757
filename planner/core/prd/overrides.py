"""The `[sections]` setting, by which a user corrects how a PRD is read."""

import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from planner.core.prd.attributes import split_attributes
from planner.core.prd.document import Role, Section
from planner.core.prd.requirement_ids import plain_hyphens
from planner.core.prd.words import without_outline


class Overrides(NamedTuple):
    """Lists of patterns for headings or requirement ids, with `*` and `?` as wildcards."""

    work: Sequence[str] = ()
    rules: Sequence[str] = ()
    ignore: Sequence[str] = ()

    def role_for(self, *names: str) -> tuple[Role, str] | None:
        """Returns the role, and the pattern that gives it. The longest pattern is taken to be the most exact."""
        lists = ((Role.WORK, self.work), (Role.RULE, self.rules), (Role.CONTEXT, self.ignore))
        found = [(role, pattern) for role, patterns in lists for pattern in patterns if matches_any(pattern, names)]
        return max(found, key=lambda entry: len(entry[1]), default=None)


NO_OVERRIDES = Overrides()


def matches_any(pattern: str, names: Iterable[str]) -> bool:
    wanted = _folded(pattern).replace("[", "[[]")
    return any(fnmatchcase(_folded(name), wanted) for name in names if name)


def names_of(section: Section) -> tuple[str, ...]:
    return (
        section.title,
        section.name,
        without_outline(section.title),
        split_attributes(section.name)[0],
        section.number,
    )


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", plain_hyphens(text)).casefold().split())
