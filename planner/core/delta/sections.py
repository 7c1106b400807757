"""Which new section each old one became."""

from collections import Counter

from planner.core.delta.pairs import Pairing, features, is_a_rewrite, out_of_order, similarity
from planner.core.hashes import fingerprint
from planner.core.prd.document import Document, Role, Section
from planner.core.prd.requirement_ids import section_label


def same_side_of_scope(old: Section, new: Section) -> bool:
    """Text that goes into the non-goals, or comes out of them, is removed or added, not moved."""
    return (old.role is Role.EXCLUDED) == (new.role is Role.EXCLUDED)


def match_sections(old: Document, new: Document) -> Pairing[Section]:
    pairs = Pairing(same_side_of_scope)
    pairs.join(old.opening, new.opening)
    olds, news = old.sections[1:], new.sections[1:]
    bodies = {section: " ".join(unit.key for unit in section.units) for section in olds + news}
    # A heading with no text of its own is known by what comes first under it.
    content = {
        section: fingerprint(next((bodies[inner] for inner in section.walk() if bodies[inner]), ""))
        for section in olds + news
    }
    name_counts = Counter(section.name for section in olds) | Counter(section.name for section in news)

    def above(section: Section) -> str:
        return section.parent.name if section.parent else ""

    def same_name(one: Section, other: Section) -> float:
        return 0.25 if one.name == other.name and above(one) == above(other) else 0

    pairs.by_alignment(olds, news, lambda section: (section.number, section.name, above(section), content[section]))
    pairs.by_key(olds, news, lambda section: (section.name, above(section), content[section]))
    pairs.by_key(olds, news, lambda section: bodies[section] and (section.name, bodies[section]))
    pairs.by_key(olds, news, lambda section: name_counts[section.name] == 1 and (section.name, above(section)))
    # A repeated heading that still has its opening words is the same section, however much was split off or merged in.
    pairs.by_key(
        olds,
        news,
        lambda section: bodies[section] and (section.name, above(section), section.units[0].key),
        unique=True,
    )
    pairs.by_key(olds, news, lambda section: len(bodies[section]) > 20 and bodies[section], unique=True)
    _by_number(pairs, olds, news)
    pairs.by_similarity(olds, news, bodies.__getitem__, 0.55, same_name)
    pairs.by_key(olds, news, lambda section: name_counts[section.name] == 1 and section.name)
    _by_children(pairs, olds)
    _by_name_among_siblings(pairs, old, new)
    _by_place(pairs, olds, news, bodies)
    _by_name_among_siblings(pairs, old, new)
    _by_rewrite(pairs, olds, news, bodies)
    _by_name_among_siblings(pairs, old, new)
    if old.title and new.title:
        pairs.join(old.title, new.title)
    return pairs


def _by_number(pairs: Pairing[Section], olds: list[Section], news: list[Section]) -> None:
    """The same number and much the same title, even if most of the text went into new subsections."""
    old_names, new_names = ({section.name for section in side} for side in pairs.left(olds, news))
    for old_gap, new_gap in pairs.gaps(olds, news):
        numbered = {(section.level, section.number): section for section in reversed(new_gap) if section.number}
        for old in old_gap:
            new = numbered.get((old.level, old.number))
            if (
                new
                and old.name not in new_names
                and new.name not in old_names
                and similarity(features(old.name), features(new.name)) >= 0.35
            ):
                pairs.join(old, new)


def _by_children(pairs: Pairing[Section], olds: list[Section]) -> None:
    for section in reversed(olds):
        homes = Counter(pairs.forward[child].parent for child in section.children if child in pairs.forward)
        for home, count in homes.most_common(1):
            if home and 2 * count >= min(len(section.children), len(home.children)):
                pairs.join(section, home)


def _by_name_among_siblings(pairs: Pairing[Section], old: Document, new: Document) -> None:
    def pair(olds: list[Section], news: list[Section]) -> None:
        pairs.by_key(olds, news, lambda section: (section.number, section.name))
        pairs.by_key(olds, news, lambda section: section.name)

    pair(old.roots, new.roots)
    for section in old.sections:
        if section.children and section in pairs.forward:
            pair(section.children, pairs.forward[section].children)


def _by_place(pairs: Pairing[Section], olds: list[Section], news: list[Section], bodies: dict[Section, str]) -> None:
    """A section that was retitled and edited at once still stands between the same neighbours."""

    def alike_titles(one: Section, other: Section) -> float:
        return similarity(features(one.name), features(other.name)) / 2

    for old_gap, new_gap in pairs.gaps(olds, news):
        pairs.by_key(old_gap, new_gap, bodies.__getitem__, unique=True)
        pairs.by_similarity(old_gap, new_gap, lambda section: f"{section.name} {bodies[section]}", 0.4, alike_titles)


def _by_rewrite(pairs: Pairing[Section], olds: list[Section], news: list[Section], bodies: dict[Section, str]) -> None:
    """As many sections came as went, in one place, and each is about what the one before it was."""
    for gaps in pairs.gaps(olds, news):
        old_gap, new_gap = pairs.left(*gaps)
        for old, new in zip(old_gap, new_gap, strict=True) if len(old_gap) == len(new_gap) else ():
            is_prose = bodies[old] and bodies[new] and not old.requirements and not new.requirements
            is_same_kind = (old.level, section_label(old)) == (new.level, section_label(new))
            if is_prose and is_same_kind and is_a_rewrite(f"{old.name} {bodies[old]}", f"{new.name} {bodies[new]}"):
                pairs.join(old, new)


def moved_sections(pairs: Pairing[Section], old: Document) -> set[Section]:
    """The old sections that now stand somewhere else. One that only went along with its parent has not moved."""
    paired = [section for section in old.sections[1:] if section in pairs.forward]
    relevelled = {section for section in paired if section.level != pairs.forward[section].level}
    displaced = out_of_order([(section, pairs.forward[section].line) for section in paired])
    families: dict[Section | None, list[tuple[Section, int]]] = {}
    rehomed = []
    for section in paired:
        home = pairs.forward[section].parent
        if (section.parent and pairs.forward.get(section.parent, section)) is home:
            families.setdefault(home, []).append((section, pairs.forward[section].line))
        else:
            rehomed.append(section)
    moved = relevelled.union(*map(out_of_order, families.values()))
    for section in rehomed:
        home = pairs.forward[section].parent
        homes = [section.parent, home and pairs.backward.get(home)]
        # A heading that came, went or moved nearby gives a section another parent without touching it.
        by_neighbour = section.parent not in pairs.forward or any(not parent or parent in moved for parent in homes)
        if section in displaced or not by_neighbour:
            moved.add(section)
    return moved
