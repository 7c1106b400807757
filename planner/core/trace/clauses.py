"""A PRD as the things that can be judged one by one, each under a key."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from planner.core.backlog.status import OBSOLETE
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.draft.subtask_text import heading_title
from planner.core.hashes import fingerprint
from planner.core.journal.links import RETIRE
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import canonical_label, section_label
from planner.core.prd.shape import is_metadata
from planner.core.prd.targets import Target, holder_of, join_units, with_prose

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
    """In the PRD's order, without what it defers or excludes, and without requirements whose work was dropped.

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
            Clause(_label_of(targets), Kind.REQUIREMENT, title, text, wording, [*targets], index.covering(places))
        )
    stated_ids = {canonical_label(clause.key) for clause in clauses}
    for section in document.sections:
        clauses += _rest_of(section, taken, stated_ids, index)
    kept = [clause for clause in clauses if _settle_kind(clause)]
    kept.sort(key=lambda clause: clause.targets[0].line)
    _give_keys(kept)
    return kept


def _label_of(targets: tuple[Target, ...]) -> str:
    first = targets[0]
    return first.unit.label if first.unit else section_label(first.section)


def _rest_of(section: Section, taken: set[Unit | None], stated_ids: set[str], index: LinkIndex) -> Iterator[Clause]:
    """A passage with an id of its own stands alone. The others stay together, as they may lean on each other."""
    groups: dict[tuple[Kind, str], list[Unit]] = {}
    for unit in section.units:
        if unit not in taken and unit.role is not Role.EXCLUDED and not is_metadata(unit):
            is_rule = unit.role is Role.RULE or (unit.role, section.role) == (Role.WORK, Role.RULE)
            # A row in a table of progress only refers to a requirement.
            label = "" if canonical_label(unit.label) in stated_ids else unit.label
            groups.setdefault((Kind.RULE if is_rule else Kind.TEXT, label), []).append(unit)
    for (kind, label), units in groups.items():
        targets = [Target(section, unit) for unit in units]
        wording = fingerprint(" ".join(unit.key for unit in units))
        works = [] if kind is Kind.RULE else index.covering([*targets, *map(holder_of, units)])
        title = units[0].headline if label else heading_title(section)
        yield Clause(label or section_label(section), kind, title, join_units(units), wording, targets, works)


def _settle_kind(clause: Clause) -> bool:
    """Whether it is a requirement follows from its work. Returns False if all of that was dropped."""
    had_work = bool(clause.works)
    clause.works = [work for work in clause.works if work.status != OBSOLETE]
    if clause.kind is not Kind.RULE:
        clause.kind = Kind.REQUIREMENT if clause.works else Kind.TEXT
    return bool(clause.works) or not had_work


def _give_keys(clauses: list[Clause]) -> None:
    """With no id, a clause takes that of its first subtask, or else its heading. Edits to its text change neither.

    A subtask that serves several clauses, as in other tools' plans, names none of them.
    """
    seen: Counter[str] = Counter()
    served = Counter(clause.works[0].id for clause in clauses if clause.works and not clause.key)
    for clause in sorted(clauses, key=lambda clause: clause.kind is not Kind.REQUIREMENT):
        name = clause.key
        if not name and clause.works and served[clause.works[0].id] == 1:
            name = clause.works[0].id
        elif not name:
            heading = heading_title(clause.targets[0].section).lower()
            name = re.sub(r"\W+", "-", heading)[:_LONGEST_KEY].strip("-") or "text"
        same = canonical_label(name)  # as answers, verdicts and bugs are matched to keys
        seen[same] += 1
        clause.key = name if seen[same] == 1 else f"{name}~{seen[same]}"
