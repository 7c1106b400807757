"""Where every section and unit of an old PRD went."""

from collections import Counter

from planner.core.delta.pairs import Pairing, is_a_rewrite
from planner.core.delta.sections import match_sections, same_side_of_scope
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.targets import Target, holder_of

_DISTINCTIVE = 25  # shorter prose, such as "TBD", turns up anywhere without having moved


class Matching:
    def __init__(self, old: Document, new: Document) -> None:
        self.old, self.new = old, new
        self.sections = match_sections(old, new)
        self.units: Pairing[Unit] = Pairing(lambda one, other: same_side_of_scope(one.section, other.section))
        self.regrouped: dict[Unit, list[Unit]] = {}  # the same words, cut into paragraphs or bullets differently
        self._followed: dict[Target, list[Target]] = {}
        self._match_units()

    def _match_units(self) -> None:
        """Pairs the units in passes, from the surest sign to the weakest."""
        pairs, kept = self.units, self.sections.forward.items()
        # The same text in the same section, however it is cut up.
        for old, new in kept:
            pairs.by_alignment(old.units, new.units, lambda unit: (unit.label, unit.key))
            pairs.by_key(old.units, new.units, _key)
        edited = [(old, new) for old, new in kept if any(pairs.unpaired(old.units, new.units))]
        for old, new in edited:
            for old_gap, new_gap in pairs.gaps(old.units, new.units):
                self._regroup(*pairs.unpaired(old_gap, new_gap))
        # Text that moved, then text that was edited, then text that was both.
        pairs.by_key(self.old.units, self.new.units, _recognisable_key)
        for old, new in edited:
            pairs.by_similarity(old.units, new.units, _key, 0.6, _bonus_for_same_label)
        pairs.by_key(self.old.units, self.new.units, _label, unique=True)
        olds, news = filter(_is_recognisable, self.old.units), filter(_is_recognisable, self.new.units)
        pairs.by_similarity(olds, news, _key, 0.7)
        self._pair_what_moved_along()
        # Text that was rewritten where it stood.
        for old, new in edited:
            pairs.by_key(old.units, new.units, _label)
            for old_gap, new_gap in pairs.gaps(old.units, new.units):
                self._pair_in_place(*pairs.unpaired(old_gap, new_gap))
        self._unpair_chance_resemblances()

    def _pair_what_moved_along(self) -> None:
        """Pairs what is too short to be recognised alone, but went to another section with the text around it."""
        routes = dict.fromkeys((old.section, new.section) for old, new in self.units.forward.items())
        moves = [(old, new) for old, new in routes if self.sections.forward.get(old) is not new]
        for old, new in moves:
            self.units.by_key(old.units, new.units, _key)
        for old, new in moves:
            self.units.by_similarity(old.units, new.units, _key, 0.4)

    def _unpair_chance_resemblances(self) -> None:
        """Unpairs prose in a section that is mostly new or mostly gone, if it only resembles its partner."""
        unplaced = {section for section in self.new.sections if not self.origin(section)}
        unplaced |= {section for section in self.old.sections if not self.destination(section)}
        for old, new in list(self.units.forward.items()):
            if old.key == new.key or old.is_requirement:
                continue
            if old.section in unplaced or new.section in unplaced:
                del self.units.forward[old], self.units.backward[new]

    def _regroup(self, olds: list[Unit], news: list[Unit]) -> None:
        """Pairs units that hold the same words, cut up differently."""
        if not olds or _words_of(olds) != _words_of(news):
            return
        for old, new in dict.fromkeys(zip(_unit_of_each_word(olds), _unit_of_each_word(news), strict=True)):
            self.regrouped.setdefault(old, []).append(new)
            self.units.forward.setdefault(old, new)
            self.units.backward.setdefault(new, old)

    def _pair_in_place(self, olds: list[Unit], news: list[Unit]) -> None:
        """Pairs what stands in one gap: by a weak resemblance, then as rewrites, and last by the kind of prose."""
        threshold = 0.25 if len(olds) == len(news) == 1 else 0.35
        self.units.by_similarity(olds, news, _key, threshold, _penalty_for_other_label)
        self.units.by_position(olds, news, _rewrites_a_requirement)
        olds, news = self.units.unpaired(olds, news)
        old_prose = [unit for unit in olds if not unit.is_requirement]
        new_prose = [unit for unit in news if not unit.is_requirement]
        self.units.by_alignment(old_prose, new_prose, lambda unit: unit.kind)

    def successors(self, unit: Unit) -> list[Unit]:
        if unit in self.regrouped:
            return self.regrouped[unit]
        if unit in self.units.forward:
            return [self.units.forward[unit]]
        return []

    def destination(self, section: Section) -> Section | None:
        """Returns the new section that an old one is, or was merged into."""
        return self.sections.forward.get(section) or _majority(section, self.units.forward)

    def origin(self, section: Section) -> Section | None:
        """Returns the old section that a new one is, or was split from."""
        return self.sections.backward.get(section) or _majority(section, self.units.backward)

    def follow(self, targets: list[Target]) -> list[Target]:
        """Returns the same links in the new PRD, less those to text that is gone."""
        for target in targets:
            if target not in self._followed:
                self._followed[target] = self._follow(target)
        return list(dict.fromkeys(found for target in targets for found in self._followed[target]))

    def _follow(self, target: Target) -> list[Target]:
        if target.unit:
            return self._follow_unit(target.unit, target.whole)
        if target.whole:
            return self._follow_whole_section(target.section)
        return self._follow_prose(target.section)

    def _follow_unit(self, unit: Unit, whole: bool) -> list[Target]:
        if successors := self.successors(unit):
            return [Target(new.section, new, whole) for new in successors]
        if unit.is_requirement or unit.label:
            return []
        # A rewritten paragraph or code block leaves its section in place, and the link falls back on that.
        if home := self.sections.forward.get(unit.section):
            return [Target(home, whole=whole)]
        return []

    def _follow_prose(self, section: Section) -> list[Target]:
        found = [holder_of(new) for unit in section.prose for new in self.successors(unit)]
        if home := self.sections.forward.get(section):
            found.insert(0, Target(home))
        return list(dict.fromkeys(found))

    def _follow_whole_section(self, top: Section) -> list[Target]:
        """Returns the outermost sections that any part of it went to."""
        homes: dict[Section, None] = {}
        for section in top.walk():
            if home := self.sections.forward.get(section):
                homes[home] = None
            homes |= dict.fromkeys(new.section for unit in section.units for new in self.successors(unit))
        return [Target(home, whole=True) for home in homes if homes.keys().isdisjoint(home.ancestors())]


def _key(unit: Unit) -> str:
    return unit.key


def _label(unit: Unit) -> str:
    return unit.label


def _is_recognisable(unit: Unit) -> bool:
    """Whether it can be known again in another section."""
    if unit.is_requirement:
        return True
    return len(unit.key) >= _DISTINCTIVE and unit.kind != "header"


def _recognisable_key(unit: Unit) -> str | None:
    return unit.key if _is_recognisable(unit) else None


def _rewrites_a_requirement(old: Unit, new: Unit) -> bool:
    if not old.is_requirement or not new.is_requirement:
        return False
    return old.label == new.label and is_a_rewrite(old.key, new.key)


def _bonus_for_same_label(old: Unit, new: Unit) -> float:
    if old.label and old.label == new.label:
        return 0.2
    return 0


def _penalty_for_other_label(old: Unit, new: Unit) -> float:
    both_have_ids = old.label and new.label
    if both_have_ids and old.label != new.label:
        return -1
    return 0


def _words_of(units: list[Unit]) -> list[str]:
    """Returns their words in order. A block of code counts as one."""
    words = []
    for unit in units:
        if unit.kind == "code":
            words.append(unit.key)
        else:
            words += unit.labelled_key.split()
    return words


def _unit_of_each_word(units: list[Unit]) -> list[Unit]:
    return [unit for unit in units for _ in _words_of([unit])]


def _majority(section: Section, partners: dict[Unit, Unit]) -> Section | None:
    """Returns the section that holds most of this one's text on the other side, if most of that is there at all."""
    sizes: Counter[Section] = Counter()
    for unit in section.units:
        if unit in partners:
            sizes[partners[unit].section] += len(unit.key)
    if sizes and 2 * sizes.total() >= sum(len(unit.key) for unit in section.units):
        return sizes.most_common(1)[0][0]
    return None
