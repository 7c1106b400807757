"""Where every section and unit of an old PRD went."""

from collections import Counter

from planner.core.delta.pairs import Pairing, align, is_a_rewrite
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
        pairs, kept = self.units, self.sections.forward.items()
        for old, new in kept:
            pairs.by_alignment(old.units, new.units, lambda unit: (unit.label, unit.key))
            pairs.by_key(old.units, new.units, lambda unit: unit.key)
        edited = [(old, new) for old, new in kept if any(pairs.left(old.units, new.units))]
        for old, new in edited:
            for old_gap, new_gap in pairs.gaps(old.units, new.units):
                self._regroup(*pairs.left(old_gap, new_gap))
        pairs.by_key(self.old.units, self.new.units, lambda unit: _can_travel(unit) and unit.key)
        for old, new in edited:
            pairs.by_similarity(old.units, new.units, _key, 0.6, _bonus_for_same_label)
        pairs.by_key(self.old.units, self.new.units, lambda unit: unit.label, unique=True)
        pairs.by_similarity(filter(_can_travel, self.old.units), filter(_can_travel, self.new.units), _key, 0.7)
        # What is too short to be recognised alone went along with the text around it.
        exchanged = dict.fromkeys(
            (old.section, new.section)
            for old, new in pairs.forward.items()
            if self.sections.forward.get(old.section) is not new.section
        )
        for old, new in exchanged:
            pairs.by_key(old.units, new.units, _key)
        for old, new in exchanged:
            pairs.by_similarity(old.units, new.units, _key, 0.4)
        for old, new in edited:
            pairs.by_key(old.units, new.units, lambda unit: unit.label)
            for old_gap, new_gap in pairs.gaps(old.units, new.units):
                self._pair_in_place(*pairs.left(old_gap, new_gap))
        self._forget_likeness_to_new_text()

    def _forget_likeness_to_new_text(self) -> None:
        """In a section that is mostly new or mostly gone, a paragraph that resembles another is just part of it."""
        unplaced = {section for section in self.new.sections if not self.origin(section)}
        unplaced |= {section for section in self.old.sections if not self.destination(section)}
        for old, new in list(self.units.forward.items()):
            if old.key != new.key and not old.is_requirement and not unplaced.isdisjoint((old.section, new.section)):
                del self.units.forward[old], self.units.backward[new]

    def _regroup(self, olds: list[Unit], news: list[Unit]) -> None:
        if not olds or _squeezed(olds) != _squeezed(news):
            return
        owners = [[unit for unit in side for _ in _squeezed([unit])] for side in (olds, news)]
        for old, new in dict.fromkeys(zip(*owners, strict=True)):
            self.regrouped.setdefault(old, []).append(new)
            self.units.forward.setdefault(old, new)
            self.units.backward.setdefault(new, old)

    def _pair_in_place(self, olds: list[Unit], news: list[Unit]) -> None:
        alone = len(olds) == len(news) == 1
        self.units.by_similarity(olds, news, _key, 0.25 if alone else 0.35, _penalty_for_other_label)
        olds, news = self.units.left(olds, news)
        for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
            if old.label == new.label and old.is_requirement and new.is_requirement and is_a_rewrite(old.key, new.key):
                self.units.join(old, new)
        olds, news = ([unit for unit in side if not unit.is_requirement] for side in self.units.left(olds, news))
        for same, old_run, new_run in align([unit.kind for unit in olds], [unit.kind for unit in news]):
            if same:
                for old_at, new_at in zip(old_run, new_run, strict=True):
                    self.units.join(olds[old_at], news[new_at])

    def successors(self, unit: Unit) -> list[Unit]:
        return self.regrouped.get(unit) or ([self.units.forward[unit]] if unit in self.units.forward else [])

    def destination(self, section: Section) -> Section | None:
        """The new section that an old one is, or was merged into."""
        return self.sections.forward.get(section) or _majority(section, self.units.forward)

    def origin(self, section: Section) -> Section | None:
        """The old section that a new one is, or was split from."""
        return self.sections.backward.get(section) or _majority(section, self.units.backward)

    def follow(self, targets: list[Target]) -> list[Target]:
        """The same links in the new PRD, less those to text that is gone."""
        for target in targets:
            if target not in self._followed:
                self._followed[target] = self._follow(target)
        return list(dict.fromkeys(found for target in targets for found in self._followed[target]))

    def _follow(self, target: Target) -> list[Target]:
        if target.unit:
            found = [Target(unit.section, unit, target.whole) for unit in self.successors(target.unit)]
            home = (
                not target.unit.is_requirement and not target.unit.label and self.sections.forward.get(target.section)
            )
            # A rewritten paragraph or code block leaves its section standing, and the link falls back on that.
            return found or ([Target(home, whole=target.whole)] if home else [])
        if not target.whole:
            home = self.sections.forward.get(target.section)
            moved = [holder_of(new) for unit in target.section.prose for new in self.successors(unit)]
            return list(dict.fromkeys([Target(home), *moved] if home else moved))
        homes: dict[Section, None] = {}
        for section in target.section.walk():
            moved_to = (new.section for unit in section.units for new in self.successors(unit))
            homes |= dict.fromkeys(filter(None, (self.sections.forward.get(section), *moved_to)))
        return [Target(home, whole=True) for home in homes if homes.keys().isdisjoint(home.ancestors())]


def _key(unit: Unit) -> str:
    return unit.key


def _can_travel(unit: Unit) -> bool:
    return unit.is_requirement or (len(unit.key) >= _DISTINCTIVE and unit.kind != "header")


def _bonus_for_same_label(old: Unit, new: Unit) -> float:
    return 0.2 if old.label and old.label == new.label else 0


def _penalty_for_other_label(old: Unit, new: Unit) -> float:
    return -1 if old.label and new.label and old.label != new.label else 0


def _squeezed(units: list[Unit]) -> list[str]:
    return [
        word for unit in units for word in ([unit.key] if unit.kind == "code" else f"{unit.label} {unit.key}".split())
    ]


def _majority(section: Section, partners: dict[Unit, Unit]) -> Section | None:
    """The section that holds most of this one's text on the other side, if most of that text is there at all."""
    sizes: Counter[Section] = Counter()
    for unit in section.units:
        if unit in partners:
            sizes[partners[unit].section] += len(unit.key)
    if sizes and 2 * sizes.total() >= sum(len(unit.key) for unit in section.units):
        return sizes.most_common(1)[0][0]
    return None
