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
        """Each requirement by its handle. That is its id or, without one of its own, its line, as in `line.14`."""
        features = draft_requirements(self._document)
        uses = Counter(canonical_label(feature.label) for feature in features)
        found = {}
        for feature in features:
            if feature.label and uses[canonical_label(feature.label)] == 1:
                found[feature.label] = feature
            else:
                found[f"line.{feature.own[0].line}"] = feature
        return found

    @cached_property
    def _by_handle(self) -> dict[str, DraftFeature]:
        return {canonical_label(handle): feature for handle, feature in self.requirements.items()}

    @cached_property
    def _inside(self) -> dict[Section, list[DraftFeature]]:
        found: dict[Section, list[DraftFeature]] = {}
        for feature in self.requirements.values():
            sections = {above for target in feature.targets for above in (target.section, *target.section.ancestors())}
            for section in sections:
                found.setdefault(section, []).append(feature)
        return found

    def resolve(self, name: str) -> list[Target]:
        """Finds a handle, a selector, `User Story 2`, or `Requirement 1.2` for that requirement's second criterion."""
        name = name.strip("[] ")
        if feature := self._by_handle.get(canonical_label(name)):
            return feature.targets
        if line := re.fullmatch(r"line\.([0-9]{1,9})", name):
            return self._at_line(int(line[1]))
        if numbered := re.fullmatch(r"(Requirement|User Story) ([0-9]+)(?:\.([0-9]+))?", name):
            label, number, criterion = numbered.groups()
            return _numbered_targets(self._document, label, number, criterion)
        try:
            return Selectors(self._document).resolve(name) or find_targets(self._document, name)
        except PlannerError:
            return []

    def _at_line(self, line: int) -> list[Target]:
        last = self._document.sections[-1]
        if line > last.line + last.text.count("\n"):
            return []
        return at_lines(self._document, [line])

    def narrowed(self, target: Target, title: str, scope: str) -> list[Target]:
        """Narrows a link to a section of several requirements to those that the subtask names, if it names any."""
        if not target.is_whole_section:
            return [target]
        rules = [
            DraftFeature(unit.label, [Target(section, unit)], tags=Tags(unit.label))
            for section in target.section.walk()
            for unit in named_rules(section)
        ]
        features = self._inside.get(target.section, []) + rules
        if len(features) < 2:
            return [target]
        labelled = {canonical_label(feature.label): feature for feature in features if feature.label}
        logic = without_dependencies(scope.partition("3. LOGIC:")[2].partition("4. OUTPUT:")[0])
        cited = labels_cited(title, labelled) or labels_cited(logic, labelled)
        named = [labelled[label] for label in cited] or _named_by_words(features, title)
        if not named:
            return [target]
        return [place for feature in named for place in feature.targets]


def named_rules(section: Section) -> list[Unit]:
    """Returns a section's rules that have ids. Those are handles too, for the work that upholds them."""
    return [unit for unit in section.units if unit.label and unit.role is Role.RULE]


def _named_by_words(features: list[DraftFeature], title: str) -> list[DraftFeature]:
    """Finds the one requirement that has nearly all the words of a title."""
    words = set(keywords(title))
    if len(words) < 2:
        return []
    least = _NAMED_SHARE * len(words)
    named = [feature for feature in features if len(words.intersection(keywords(feature.title))) >= least]
    return named if len(named) == 1 else []


def _numbered_targets(document: Document, label: str, number: str, criterion: str | None) -> list[Target]:
    for section in document.sections:
        if re.sub(r"^US-?", "", section.number) == number and re.match(_LABELS[label], section.title):
            if not criterion:
                return [Target(section, whole=True)]
            holders = [inner for inner in section.walk() if inner.role is Role.DETAIL] or [section]
            listed = [unit for holder in holders for unit in holder.units if unit.kind == "item"]
            return [Target(unit.section, unit) for place, unit in enumerate(listed, 1) if place == int(criterion)]
    return []
