"""Which new section each old one became."""

from collections import Counter
from collections.abc import Callable

from planner.core.delta.pairs import Pairing, features, is_a_rewrite, out_of_order, similarity
from planner.core.hashes import fingerprint
from planner.core.prd.document import Document, Role, Section
from planner.core.prd.requirement_ids import section_label


def same_side_of_scope(old: Section, new: Section) -> bool:
    """Whether both or neither are excluded. Text that crosses that line is removed or added, and not moved."""
    return (old.role is Role.EXCLUDED) == (new.role is Role.EXCLUDED)


def match_sections(old: Document, new: Document) -> Pairing[Section]:
    """Pairs the sections in passes, from the surest sign to the weakest."""
    pairs = Pairing(same_side_of_scope)
    pairs.join(old.opening, new.opening)
    olds, news = old.sections[1:], new.sections[1:]
    bodies = {section: " ".join(unit.key for unit in section.units) for section in olds + news}
    content = {section: fingerprint(_first_body(section, bodies)) for section in olds + news}
    name_counts = Counter(section.name for section in olds) | Counter(section.name for section in news)
    with_text = _both(olds, news, lambda section: bool(section.units))
    with_long_text = _both(olds, news, lambda section: len(bodies[section]) > 20)
    with_unique_name = _both(olds, news, lambda section: name_counts[section.name] == 1)

    pairs.by_alignment(olds, news, lambda section: (section.number, _path(section), content[section]))
    pairs.by_key(olds, news, lambda section: (_path(section), content[section]))
    pairs.by_key(*with_text, lambda section: (section.name, bodies[section]))
    pairs.by_key(*with_unique_name, _path)
    # A repeated heading that still has its opening words is the same section, however much was split off or merged in.
    pairs.by_key(*with_text, lambda section: (_path(section), section.units[0].key), unique=True)
    pairs.by_key(*with_long_text, bodies.__getitem__, unique=True)
    _by_number(pairs, olds, news)
    pairs.by_similarity(olds, news, bodies.__getitem__, 0.55, _bonus_for_same_path)
    pairs.by_key(*with_unique_name, lambda section: section.name)
    _by_children(pairs, olds)
    _by_name_among_siblings(pairs, old, new)
    _by_place(pairs, olds, news, bodies)
    _by_name_among_siblings(pairs, old, new)
    _by_rewrite(pairs, olds, news, bodies)
    _by_name_among_siblings(pairs, old, new)
    if old.title and new.title:
        pairs.join(old.title, new.title)
    return pairs


def _both(
    olds: list[Section], news: list[Section], test: Callable[[Section], bool]
) -> tuple[list[Section], list[Section]]:
    return list(filter(test, olds)), list(filter(test, news))


def _first_body(section: Section, bodies: dict[Section, str]) -> str:
    """Returns its text. A heading that has none of its own is known by what comes first under it."""
    return next((bodies[inner] for inner in section.walk() if bodies[inner]), "")


def _path(section: Section) -> tuple[str, str]:
    """Returns the name of the heading above it, and its own."""
    return section.parent.name if section.parent else "", section.name


def _bonus_for_same_path(old: Section, new: Section) -> float:
    return 0.25 if _path(old) == _path(new) else 0


def _title_similarity(old: Section, new: Section) -> float:
    return similarity(features(old.name), features(new.name))


def _by_number(pairs: Pairing[Section], olds: list[Section], news: list[Section]) -> None:
    """Pairs sections with the same number and much the same title, even if most text went into new subsections."""
    old_names, new_names = ({section.name for section in side} for side in pairs.unpaired(olds, news))
    for old_gap, new_gap in pairs.gaps(olds, news):
        numbered = {(section.level, section.number): section for section in reversed(new_gap) if section.number}
        for old in old_gap:
            new = numbered.get((old.level, old.number))
            if not new:
                continue
            has_a_namesake = old.name in new_names or new.name in old_names
            if not has_a_namesake and _title_similarity(old, new) >= 0.35:
                pairs.join(old, new)


def _by_children(pairs: Pairing[Section], olds: list[Section]) -> None:
    """Pairs a section with the one that most of its children went to."""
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
    """Pairs sections that were retitled and edited at once, but still stand between the same neighbours."""

    def alike_titles(one: Section, other: Section) -> float:
        return _title_similarity(one, other) / 2

    for old_gap, new_gap in pairs.gaps(olds, news):
        pairs.by_key(old_gap, new_gap, bodies.__getitem__, unique=True)
        pairs.by_similarity(old_gap, new_gap, lambda section: f"{section.name} {bodies[section]}", 0.4, alike_titles)


def _by_rewrite(pairs: Pairing[Section], olds: list[Section], news: list[Section], bodies: dict[Section, str]) -> None:
    """Pairs sections of prose where as many came as went, and each is about what the one before it was."""

    def is_rewritten(old: Section, new: Section) -> bool:
        if not all(bodies[side] and not side.requirements for side in (old, new)):
            return False
        is_same_kind = (old.level, section_label(old)) == (new.level, section_label(new))
        return is_same_kind and is_a_rewrite(f"{old.name} {bodies[old]}", f"{new.name} {bodies[new]}")

    for old_gap, new_gap in pairs.gaps(olds, news):
        pairs.by_position(old_gap, new_gap, is_rewritten)


def moved_sections(pairs: Pairing[Section], old: Document) -> set[Section]:
    """Returns the old sections that now stand somewhere else. One that only went along with its parent has not."""
    paired = [section for section in old.sections[1:] if section in pairs.forward]
    moved = {section for section in paired if section.level != pairs.forward[section].level}
    siblings: dict[Section | None, list[tuple[Section, int]]] = {}
    with_new_parent = []
    for section in paired:
        new = pairs.forward[section]
        if _keeps_its_parent(section, pairs):
            siblings.setdefault(new.parent, []).append((section, new.line))
        else:
            with_new_parent.append(section)
    moved.update(*map(out_of_order, siblings.values()))
    displaced = out_of_order([(section, pairs.forward[section].line) for section in paired])
    for section in with_new_parent:
        if section in displaced or not _a_parent_came_or_went(section, pairs, moved):
            moved.add(section)
    return moved


def _keeps_its_parent(section: Section, pairs: Pairing[Section]) -> bool:
    new_parent = pairs.forward[section].parent
    if not section.parent or not new_parent:
        return section.parent is new_parent
    return pairs.forward.get(section.parent) is new_parent


def _a_parent_came_or_went(section: Section, pairs: Pairing[Section], moved: set[Section]) -> bool:
    """Whether its old parent or its new one came, went or moved, which gives it another without touching it."""
    new_parent = pairs.forward[section].parent
    if section.parent not in pairs.forward or new_parent not in pairs.backward:
        return True
    return section.parent in moved or pairs.backward[new_parent] in moved
