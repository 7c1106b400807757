"""One feature is one subtask, however often the PRD states it: as a story, a requirement and a line of the roadmap."""

from collections import Counter

from planner.core.draft.citations import labels_cited, without_dependencies
from planner.core.draft.feature import DraftFeature
from planner.core.draft.similarity import Similarity, acts_differ, keywords
from planner.core.draft.subtask_text import heading_title
from planner.core.draft.tags import Tags, last_current_phase, tags_of
from planner.core.prd.document import Document, Genre, Role, Section
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Target

# How alike a statement must be to the one that owns it. A summary or a criterion is expected to repeat something.
_LIKENESS = {
    Genre.REQUIREMENTS: 0.45,
    Genre.STORIES: 0.27,
    Genre.PROSE: 0.4,
    Genre.ROADMAP: 0.27,
    Genre.SUMMARY: 0.15,
    Genre.CRITERIA: 0.15,
}
_CLEAR_SHARE, _CLEAR_LEAD = 0.6, 1.5
_OWNING_ORDER = {genre: position for position, genre in enumerate(Genre)}
MAY_REPEAT = (Genre.ROADMAP, Genre.SUMMARY, Genre.CRITERIA)
_ACROSS_STATUSES = 0.5
_ENOUGH_WORK, _FULL_LIST = 3, 5


def merge_restatements(stated: list[DraftFeature], document: Document) -> list[DraftFeature]:
    rows = _status_rows(stated, document)
    _mark_later_releases([*stated, *rows])
    merger = _Merger(stated)
    merger.merge_repeated_ids()
    merger.merge_citations()
    merger.merge_likes()
    merger.take_status_rows(rows)
    owners = [entry for entry in stated if entry not in merger.merged and not entry.tags.is_deferred]
    return _with_leftovers_gathered(_without_phase_summaries(owners))


def _status_rows(stated: list[DraftFeature], document: Document) -> list[DraftFeature]:
    """A row of context that opens with a known id may give its status, priority or release."""
    known = {canonical_label(entry.label) for entry in stated if entry.label}
    rows = [unit for unit in document.units if unit.role is Role.CONTEXT and unit.kind == "row"]
    targets = [Target(unit.section, unit) for unit in rows if canonical_label(unit.label) in known]
    return [DraftFeature("", [target], tags=tags_of(target)) for target in targets]


def _mark_later_releases(stated: list[DraftFeature]) -> None:
    last = last_current_phase(entry.tags for entry in stated)
    for entry in stated:
        if entry.tags.phase and entry.tags.phase.number > last:
            entry.tags = entry.tags._replace(is_later=True)


class _Merger:
    def __init__(self, stated: list[DraftFeature]) -> None:
        self._stated = stated
        self._lists = {entry: _list_of(entry) for entry in stated}
        self._by_label: dict[str, DraftFeature] = {}
        self.merged: dict[DraftFeature, DraftFeature] = {}
        for entry in stated:
            if entry.genre is Genre.ROADMAP:
                entry.roadmap_line = entry.own[0].line

    def _merge(self, entry: DraftFeature, owner: DraftFeature) -> None:
        owner = self.merged.get(owner, owner)
        for moving in (entry, *entry.restatements):
            self.merged[moving] = owner
            owner.restatements.append(moving)
        entry.restatements = []
        said = entry.tags
        if entry.genre in (Genre.SUMMARY, Genre.CRITERIA):  # it may be only a part of the feature
            said = Tags(priority=said.priority)
        owner.tags = owner.tags.with_status_of(said)
        _schedule(owner, entry)

    def merge_repeated_ids(self) -> None:
        """A repeated id is a reference, unless one list gives it to two different texts."""
        for entry in sorted((entry for entry in self._stated if entry.label), key=_owning_order):
            owner = self._by_label.setdefault(canonical_label(entry.label), entry)
            is_in_one_list = self._lists[owner] == self._lists[entry] and _kind(owner) == _kind(entry)
            if owner is not entry and (not is_in_one_list or keywords(owner.title) == keywords(entry.title)):
                self._merge(entry, owner)

    def merge_citations(self) -> None:
        """A line such as `Export (FR-1)` stands for the requirement. One that names several only schedules them."""
        for entry in self._stated:
            if entry in self.merged or entry.genre not in (*MAY_REPEAT, Genre.STORIES):
                continue
            text = without_dependencies(entry.text if entry.genre in MAY_REPEAT else entry.title)
            cited = [self._owner(label) for label in labels_cited(text, self._by_label)]
            owners = [owner for owner in dict.fromkeys(cited) if _owning_order(owner) < _owning_order(entry)]
            if any(_are_two_of_a_series(entry, owner) for owner in owners) or _adds_to_it_later(entry):
                continue
            if len(owners) == 1 and not _is_phase_summary(entry):
                self._merge(entry, owners[0])
            elif owners and entry.genre in MAY_REPEAT:
                self.merged[entry] = owners[0]
                for owner in owners:
                    _schedule(owner, entry)

    def _owner(self, label: str) -> DraftFeature:
        return self.merged.get(self._by_label[label], self._by_label[label])

    def merge_likes(self) -> None:
        """The most alike first. Two statements from one list are never merged, not even by way of a third."""
        entries = [entry for entry in self._stated if entry not in self.merged]
        if len({self._lists[entry] for entry in entries}) < 2:
            return
        likeness = Similarity([(entry.title, entry.text) for entry in entries])
        pairs = []
        for position, entry in enumerate(entries):
            scores = likeness.neighbours(position)
            owners = sorted((at for at in scores if self._may_own(entries[at], entry)), key=lambda at: -scores[at])
            if owners and _is_alike_enough(entry, entries[owners[0]], [scores[at] for at in owners[:2]]):
                pairs.append((-scores[owners[0]], position, owners[0]))
        for _, position, at in sorted(pairs):
            entry, owner = entries[position], self.merged.get(entries[at], entries[at])
            if _are_two_of_a_series(entry, owner):
                continue
            if self._lists_stay_apart(entry, owner) and not acts_differ(entry.title, entries[at].title):
                self._merge(entry, owner)

    def _may_own(self, owner: DraftFeature, entry: DraftFeature) -> bool:
        if self._lists[owner] == self._lists[entry] or _owning_order(owner) >= _owning_order(entry):
            return False
        are_two_requirements = owner.label and entry.label and owner.genre is entry.genre
        if are_two_requirements or _are_two_of_a_series(entry, owner):
            return False
        return not _is_phase_summary(owner) and not owner.tags.is_deferred and not entry.tags.is_deferred

    def _lists_stay_apart(self, entry: DraftFeature, owner: DraftFeature) -> bool:
        taken = {self._lists[other] for other in (owner, *owner.restatements)}
        repeats = [other for other in (entry, *entry.restatements) if self._lists[other] in taken]
        return all(other.genre in MAY_REPEAT and self._lists[other] != self._lists[owner] for other in repeats)

    def take_status_rows(self, rows: list[DraftFeature]) -> None:
        for row in rows:
            owner = self._owner(canonical_label(row.label))
            owner.tags = owner.tags.with_status_of(row.tags)
            if row.tags.is_deferred:
                owner.tags = owner.tags._replace(is_deferred=True)
            if not owner.tags.phase and not owner.tags.has_release_tag:
                owner.tags = owner.tags.with_release_of(row.tags)


def _are_two_of_a_series(entry: DraftFeature, owner: DraftFeature) -> bool:
    """FR-5 and FR-6 are two things, also by way of a third. Criteria are parts of a feature, and it may have many."""
    own, others = (
        [part.tags for part in (side, *side.restatements) if part.genre is not Genre.CRITERIA]
        for side in (entry, owner)
    )
    return any(tags.is_another_of_series(other) for tags in own for other in others)


def _adds_to_it_later(entry: DraftFeature) -> bool:
    """A story for a later release that cites a requirement builds on it."""
    return entry.genre is Genre.STORIES and (
        entry.tags.is_deferred or (entry.tags.is_later and entry.tags.has_release_tag)
    )


def _is_alike_enough(entry: DraftFeature, owner: DraftFeature, best_scores: list[float]) -> bool:
    """Less will do where one candidate stands well clear of the next. Open work must not vanish into finished work."""
    best, *others = best_scores
    statuses = {entry.tags.is_done, owner.tags.is_done}
    if True in statuses and len(statuses) > 1:
        return False not in statuses and best >= _ACROSS_STATUSES
    is_tagged = entry.tags.has_release_tag or owner.tags.has_release_tag
    if is_tagged and entry.tags.is_later != owner.tags.is_later:
        return best >= _ACROSS_STATUSES
    stands_clear = bool(others) and best >= _CLEAR_LEAD * others[0]
    if entry.genre is Genre.PROSE and set(keywords(entry.title)).isdisjoint(keywords(owner.text)):
        stands_clear = False  # its heading names something that the other never mentions
    return best >= _LIKENESS[entry.genre] * (_CLEAR_SHARE if stands_clear else 1)


def _schedule(owner: DraftFeature, line: DraftFeature) -> None:
    own, named = owner.tags.phase, line.tags.phase
    if owner.tags.has_release_tag:
        return
    if named and (not own or named.number < own.number):
        owner.tags, owner.roadmap_line = owner.tags.with_release_of(line.tags), line.roadmap_line
    elif owner.roadmap_line is None and not own:
        owner.roadmap_line = line.roadmap_line


def _owning_order(entry: DraftFeature) -> tuple[int, bool, int]:
    return _OWNING_ORDER[entry.genre], not entry.label, entry.own[0].line


def _kind(entry: DraftFeature) -> str:
    unit = entry.own[0].unit
    return unit.kind if unit else "heading"


def _list_of(entry: DraftFeature) -> tuple[Genre, Section | None]:
    """The author's list that a statement belongs to. Each genre is one list, but for separate lists of features."""
    if entry.genre not in (Genre.REQUIREMENTS, Genre.SUMMARY) or entry.label:
        return entry.genre, None
    return entry.genre, _top_heading(entry)


def _is_phase_summary(entry: DraftFeature) -> bool:
    return entry.genre is Genre.ROADMAP and entry.tags.is_whole_phase


def _without_phase_summaries(owners: list[DraftFeature]) -> list[DraftFeature]:
    """Where the PRD spells its work out, a phase's one line only repeats that."""
    spelled_out = [entry for entry in owners if entry.genre in (Genre.REQUIREMENTS, Genre.STORIES)]
    if len(spelled_out) < _ENOUGH_WORK:
        return owners
    return [entry for entry in owners if not _is_phase_summary(entry) or entry.own[0].unit is None]


def _with_leftovers_gathered(owners: list[DraftFeature]) -> list[DraftFeature]:
    """A list of criteria or a summary is mostly repeats. Lines that match no one feature become one subtask."""
    counts = Counter(entry.genre for entry in owners)
    titles = {}
    if len(owners) - counts[Genre.CRITERIA] >= _ENOUGH_WORK:
        titles[Genre.CRITERIA] = "Meet the criteria"
    if counts[Genre.REQUIREMENTS] + counts[Genre.STORIES] >= _FULL_LIST:
        titles[Genre.SUMMARY] = "Cover the rest"
    gathered: dict[Section, DraftFeature] = {}
    kept = []
    for entry in owners:
        top = _top_heading(entry)
        stands_alone = entry.tags.is_done or entry.tags.is_later or (entry.label and entry.genre is Genre.SUMMARY)
        if entry.genre not in titles or stands_alone:
            kept.append(entry)
        elif top in gathered:
            gathered[top].own += entry.own
            gathered[top].restatements += entry.restatements
        else:
            title = f"{titles[entry.genre]}: {heading_title(top)}"
            gathered[top] = DraftFeature(
                title, list(entry.own), entry.genre, restatements=entry.restatements, is_leftovers=True
            )
            kept.append(gathered[top])
    return kept


def _top_heading(entry: DraftFeature) -> Section:
    headings = [part for part in entry.section.ancestors() if part.reading.genre is entry.genre]
    return headings[-1] if headings else entry.section
