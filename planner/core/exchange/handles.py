"""The handles by which an incoming plan names the PRD's requirements, and what they resolve to."""

import re
from collections import Counter
from functools import cached_property

from planner.core.draft.citations import labels_cited, without_dependencies
from planner.core.draft.feature import DraftFeature
from planner.core.draft.requirements import draft_requirements
from planner.core.draft.similarity import keywords
from planner.core.draft.tags import Tags
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.lookup import find_targets
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Selectors, Target, at_lines
from planner.errors import PlannerError

_LABELS = {"Requirement": r"(?i)requirement|要件|需求", "User Story": r"(?i)user story|story|US"}
_NAMED_SHARE = 0.75


class Handles:
    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def requirements(self) -> dict[str, DraftFeature]:
        """A requirement's handle is its id. Without one of its own, it is its line, as in `line.14`."""
        entries = draft_requirements(self._document)
        uses = Counter(canonical_label(entry.label) for entry in entries)
        return {
            entry.label
            if entry.label and uses[canonical_label(entry.label)] == 1
            else f"line.{entry.own[0].line}": entry
            for entry in entries
        }

    @cached_property
    def _by_handle(self) -> dict[str, DraftFeature]:
        return {canonical_label(handle): entry for handle, entry in self.requirements.items()}

    @cached_property
    def _inside(self) -> dict[Section, list[DraftFeature]]:
        found: dict[Section, list[DraftFeature]] = {}
        for entry in self.requirements.values():
            sections = {above for target in entry.targets for above in (target.section, *target.section.ancestors())}
            for section in sections:
                found.setdefault(section, []).append(entry)
        return found

    def resolve(self, name: str) -> list[Target]:
        """A handle, a selector, `User Story 2`, or `Requirement 1.2` for that requirement's second criterion."""
        name = name.strip("[] ")
        if entry := self._by_handle.get(canonical_label(name)):
            return entry.targets
        if line := re.fullmatch(r"line\.([0-9]{1,9})", name):
            last = self._document.sections[-1]
            return at_lines(self._document, [int(line[1])]) if int(line[1]) <= last.line + last.text.count("\n") else []
        if numbered := re.fullmatch(r"(Requirement|User Story) ([0-9]+)(?:\.([0-9]+))?", name):
            label, number, criterion = numbered.groups()
            return _numbered_targets(self._document, label, number, criterion)
        try:
            return Selectors(self._document).resolve(name) or find_targets(self._document, name)
        except PlannerError:
            return []

    def narrowed(self, target: Target, title: str, scope: str) -> list[Target]:
        """A link to a section of several requirements becomes a link to those that the subtask names, if it does."""
        if not target.whole or target.unit:
            return [target]
        rules = [
            DraftFeature(unit.label, [Target(section, unit)], tags=Tags(unit.label))
            for section in target.section.walk()
            for unit in named_rules(section)
        ]
        entries = self._inside.get(target.section, []) + rules
        if len(entries) < 2:
            return [target]
        labelled = {canonical_label(entry.label): entry for entry in entries if entry.label}
        logic = without_dependencies(scope.partition("3. LOGIC:")[2].partition("4. OUTPUT:")[0])
        cited = labels_cited(title, labelled) or labels_cited(logic, labelled)
        named = [labelled[label] for label in cited] or _named_by_words(entries, title)
        return [place for entry in named for place in entry.targets] or [target]


def named_rules(section: Section) -> list[Unit]:
    """Their ids are handles too, for the work that upholds them."""
    return [unit for unit in section.units if unit.label and unit.role is Role.RULE]


def _named_by_words(entries: list[DraftFeature], title: str) -> list[DraftFeature]:
    """The one requirement that has nearly all the words of a title."""
    own = set(keywords(title))
    named = [entry for entry in entries if len(own.intersection(keywords(entry.title))) >= _NAMED_SHARE * len(own)]
    return named if len(own) > 1 and len(named) == 1 else []


def _numbered_targets(document: Document, label: str, number: str, criterion: str | None) -> list[Target]:
    for section in document.sections:
        if re.sub(r"^US-?", "", section.number) == number and re.match(_LABELS[label], section.title):
            if not criterion:
                return [Target(section, whole=True)]
            holders = [inner for inner in section.walk() if inner.role is Role.DETAIL] or [section]
            listed = [unit for holder in holders for unit in holder.units if unit.kind == "item"]
            return [Target(unit.section, unit) for place, unit in enumerate(listed, 1) if place == int(criterion)]
    return []
