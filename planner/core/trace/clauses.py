"""A PRD as the things that can be judged one by one, each under a key."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from planner.core.backlog.status import OBSOLETE
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.draft.rules import is_rule
from planner.core.draft.subtask_text import heading_title
from planner.core.hashes import fingerprint
from planner.core.journal.links import RETIRE
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import canonical_label, section_label
from planner.core.prd.shape import is_metadata
from planner.core.prd.targets import Target, holder_of, join_units, label_of, with_prose

_LONGEST_KEY = 40


class Kind(Enum):
    REQUIREMENT = "requirement"
    RULE = "rule"  # it holds for all the work
    TEXT = "text"  # it got no subtask


@dataclass(eq=False)
class Clause:
    key: str
    kind: Kind
    title: str
    text: str
    wording: str  # a fingerprint that changes exactly when the text says something else
    targets: list[Target]
    works: list[LinkedSubtask]  # but for those that are Obsolete


def clauses_of(
    document: Document, stated: Iterable[tuple[str, tuple[Target, ...]]], works: list[LinkedSubtask]
) -> list[Clause]:
    """Returns the clauses in the PRD's order, less what it defers or excludes, and what had its work dropped.

    `stated` has the title and the targets of each requirement.
    """
    index = LinkIndex([work for work in works if work.kind != RETIRE])
    clauses: list[Clause] = []
    taken: set[Unit | None] = set()
    for title, targets in stated:
        places = with_prose(targets)
        taken.update(place.unit for place in places)
        text = "\n\n".join(target.text for target in targets)
        wording = fingerprint(" ".join(target.wording for target in targets))
        clauses.append(
            Clause(label_of(targets[0]), Kind.REQUIREMENT, title, text, wording, [*targets], index.covering(places))
        )
    stated_ids = {canonical_label(clause.key) for clause in clauses}
    for section in document.sections:
        clauses += _rest_of(section, taken, stated_ids, index)
    kept = [clause for clause in clauses if _settle_kind(clause)]
    kept.sort(key=lambda clause: clause.targets[0].line)
    _give_keys(kept)
    return kept


def _rest_of(section: Section, taken: set[Unit | None], stated_ids: set[str], index: LinkIndex) -> Iterator[Clause]:
    """Yields each remaining passage with an id alone, and the others together, as they may lean on each other."""
    groups: dict[tuple[Kind, str], list[Unit]] = {}
    for unit in section.units:
        if unit in taken:
            continue
        if unit.role is Role.EXCLUDED or is_metadata(unit):
            continue
        kind = Kind.RULE if is_rule(Target(section, unit)) else Kind.TEXT
        label = unit.label
        if canonical_label(label) in stated_ids:  # a row in a table of progress only refers to a requirement
            label = ""
        groups.setdefault((kind, label), []).append(unit)
    for (kind, label), units in groups.items():
        targets = [Target(section, unit) for unit in units]
        wording = fingerprint(" ".join(unit.key for unit in units))
        works = []
        if kind is not Kind.RULE:
            works = index.covering([*targets, *map(holder_of, units)])
        if label:
            key, title = label, units[0].headline
        else:
            key, title = section_label(section), heading_title(section)
        yield Clause(key, kind, title, join_units(units), wording, targets, works)


def _settle_kind(clause: Clause) -> bool:
    """Makes a clause a requirement if it has work, and text if not. Returns False if all its work was dropped."""
    had_work = bool(clause.works)
    clause.works = [work for work in clause.works if work.status != OBSOLETE]
    if clause.kind is not Kind.RULE:
        clause.kind = Kind.REQUIREMENT if clause.works else Kind.TEXT
    return bool(clause.works) or not had_work


def _give_keys(clauses: list[Clause]) -> None:
    """Gives each clause a key that edits to its text do not change, and that no other has."""
    seen: Counter[str] = Counter()
    served = Counter(clause.works[0].id for clause in clauses if clause.works and not clause.key)
    for clause in sorted(clauses, key=lambda clause: clause.kind is not Kind.REQUIREMENT):
        clause.key = clause.key or _name_without_an_id(clause, served)
        same = canonical_label(clause.key)  # as answers, verdicts and bugs are matched to keys
        seen[same] += 1
        if seen[same] > 1:
            clause.key += f"~{seen[same]}"


def _name_without_an_id(clause: Clause, served: Counter[str]) -> str:
    """Names it after its first subtask, or else its heading. A subtask that serves several clauses names none."""
    if clause.works and served[clause.works[0].id] == 1:
        return clause.works[0].id
    heading = heading_title(clause.targets[0].section).lower()
    return re.sub(r"\W+", "-", heading)[:_LONGEST_KEY].strip("-") or "text"
