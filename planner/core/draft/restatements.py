"""One feature is one subtask, however often the PRD states it: as a story, a requirement and a line of the roadmap."""

from collections import Counter

from planner.core.draft.citations import labels_cited, without_dependencies
from planner.core.draft.feature import DraftFeature
from planner.core.draft.similarity import Similarity, acts_differ, keywords
from planner.core.draft.subtask_text import heading_title
from planner.core.draft.tags import Tags, last_current_phase, tags_of
from planner.core.prd.document import Document, Genre, RoadmapPhase, Role, Section
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Target

# How alike a statement must be to the one that owns it. A summary or a criterion is expected to repeat something.
_LEAST_SIMILARITY = {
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
    merger.merge_similar()
    merger.take_status_rows(rows)
    owners = [feature for feature in stated if feature not in merger.merged and not feature.tags.is_deferred]
    return _with_leftovers_gathered(_without_phase_summaries(owners))


def _status_rows(stated: list[DraftFeature], document: Document) -> list[DraftFeature]:
    """Finds the rows of context that open with a known id. They may give its status, priority or release."""
    known = {canonical_label(feature.label) for feature in stated if feature.label}
    rows = [unit for unit in document.units if unit.role is Role.CONTEXT and unit.kind == "row"]
    targets = [Target(unit.section, unit) for unit in rows if canonical_label(unit.label) in known]
    return [DraftFeature("", [target], tags=tags_of(target)) for target in targets]


def _mark_later_releases(stated: list[DraftFeature]) -> None:
    last = last_current_phase(feature.tags for feature in stated)
    for feature in stated:
        if feature.tags.phase and feature.tags.phase.number > last:
            feature.tags = feature.tags._replace(is_later=True)


class _Merger:
    def __init__(self, stated: list[DraftFeature]) -> None:
        self._stated = stated
        self._lists = {feature: _list_of(feature) for feature in stated}
        self._by_label: dict[str, DraftFeature] = {}
        self.merged: dict[DraftFeature, DraftFeature] = {}
        for feature in stated:
            if feature.genre is Genre.ROADMAP:
                feature.roadmap_line = feature.own[0].line

    def _merge(self, feature: DraftFeature, owner: DraftFeature) -> None:
        owner = self.merged.get(owner, owner)
        for moving in feature.statements:
            self.merged[moving] = owner
            owner.restatements.append(moving)
        feature.restatements = []
        said = feature.tags
        if feature.genre in (Genre.SUMMARY, Genre.CRITERIA):  # it may be only a part of the feature
            said = Tags(priority=said.priority)
        owner.tags = owner.tags.with_status_of(said)
        _schedule(owner, feature)

    def merge_repeated_ids(self) -> None:
        """Merges statements with one id. A repeat is a reference, unless one list gives it to two different texts."""
        labelled = [feature for feature in self._stated if feature.label]
        for feature in sorted(labelled, key=_owning_order):
            owner = self._by_label.setdefault(canonical_label(feature.label), feature)
            if owner is feature:
                continue
            is_in_one_list = self._lists[owner] == self._lists[feature] and _kind(owner) == _kind(feature)
            if not is_in_one_list or keywords(owner.title) == keywords(feature.title):
                self._merge(feature, owner)

    def merge_citations(self) -> None:
        """Merges a line such as `Export (FR-1)` into that requirement. One that names several only schedules them."""
        for feature in self._stated:
            if feature in self.merged or feature.genre not in (*MAY_REPEAT, Genre.STORIES):
                continue
            text = without_dependencies(feature.text if feature.genre in MAY_REPEAT else feature.title)
            cited = [self._owner(label) for label in labels_cited(text, self._by_label)]
            owners = [owner for owner in dict.fromkeys(cited) if _owning_order(owner) < _owning_order(feature)]
            if any(_are_two_of_a_series(feature, owner) for owner in owners) or _is_a_later_story(feature):
                continue
            if len(owners) == 1 and not _is_phase_summary(feature):
                self._merge(feature, owners[0])
            elif owners and feature.genre in MAY_REPEAT:
                self.merged[feature] = owners[0]
                for owner in owners:
                    _schedule(owner, feature)

    def _owner(self, label: str) -> DraftFeature:
        return self.merged.get(self._by_label[label], self._by_label[label])

    def merge_similar(self) -> None:
        """Merges the most alike first. Two statements from one list are never merged, not even by way of a third."""
        features = [feature for feature in self._stated if feature not in self.merged]
        if len({self._lists[feature] for feature in features}) < 2:
            return
        for feature, partner in self._similar_pairs(features):
            owner = self.merged.get(partner, partner)
            if _are_two_of_a_series(feature, owner):
                continue
            if self._lists_stay_apart(feature, owner) and not acts_differ(feature.title, partner.title):
                self._merge(feature, owner)

    def _similar_pairs(self, features: list[DraftFeature]) -> list[tuple[DraftFeature, DraftFeature]]:
        """Pairs each statement with the most alike that may own it, if that is alike enough. The best come first."""
        similarity = Similarity([(feature.title, feature.text) for feature in features])
        pairs = []
        for position, feature in enumerate(features):
            scores = similarity.neighbours(position)
            owners = [at for at in scores if self._may_own(features[at], feature)]
            best = sorted(owners, key=scores.__getitem__, reverse=True)[:2]
            if best and _is_alike_enough(feature, features[best[0]], [scores[at] for at in best]):
                pairs.append((-scores[best[0]], position, best[0]))
        return [(features[position], features[at]) for _, position, at in sorted(pairs)]

    def _may_own(self, owner: DraftFeature, feature: DraftFeature) -> bool:
        if self._lists[owner] == self._lists[feature] or _owning_order(owner) >= _owning_order(feature):
            return False
        if owner.tags.is_deferred or feature.tags.is_deferred:
            return False
        both_have_ids = owner.label and feature.label
        if both_have_ids and owner.genre is feature.genre:
            return False
        return not _are_two_of_a_series(feature, owner) and not _is_phase_summary(owner)

    def _lists_stay_apart(self, feature: DraftFeature, owner: DraftFeature) -> bool:
        taken = {self._lists[other] for other in owner.statements}
        repeats = [other for other in feature.statements if self._lists[other] in taken]
        return all(other.genre in MAY_REPEAT and self._lists[other] != self._lists[owner] for other in repeats)

    def take_status_rows(self, rows: list[DraftFeature]) -> None:
        for row in rows:
            owner = self._owner(canonical_label(row.label))
            owner.tags = owner.tags.with_status_of(row.tags)
            if row.tags.is_deferred:
                owner.tags = owner.tags._replace(is_deferred=True)
            if not owner.tags.phase and not owner.tags.has_release_tag:
                owner.tags = owner.tags.with_release_of(row.tags)


def _are_two_of_a_series(feature: DraftFeature, owner: DraftFeature) -> bool:
    """Whether they are like FR-5 and FR-6, also by way of a third. A feature may have many criteria, though."""
    others = _tags_but_for_criteria(owner)
    return any(tags.is_another_of_series(other) for tags in _tags_but_for_criteria(feature) for other in others)


def _tags_but_for_criteria(feature: DraftFeature) -> list[Tags]:
    return [statement.tags for statement in feature.statements if statement.genre is not Genre.CRITERIA]


def _is_a_later_story(feature: DraftFeature) -> bool:
    """Whether it is a story for a later release. That builds on a requirement that it cites, and is no repeat."""
    if feature.genre is not Genre.STORIES:
        return False
    is_tagged_for_later = feature.tags.is_later and feature.tags.has_release_tag
    return is_tagged_for_later or feature.tags.is_deferred


def _is_alike_enough(feature: DraftFeature, owner: DraftFeature, best_scores: list[float]) -> bool:
    """Whether to merge them. Less will do for a clear winner, but open work must not vanish into finished work."""
    best, *others = best_scores
    statuses = {feature.tags.is_done, owner.tags.is_done}
    if True in statuses and len(statuses) > 1:
        return False not in statuses and best >= _ACROSS_STATUSES
    is_tagged = feature.tags.has_release_tag or owner.tags.has_release_tag
    if is_tagged and feature.tags.is_later != owner.tags.is_later:
        return best >= _ACROSS_STATUSES
    stands_clear = bool(others) and best >= _CLEAR_LEAD * others[0]
    if feature.genre is Genre.PROSE and set(keywords(feature.title)).isdisjoint(keywords(owner.text)):
        stands_clear = False  # its heading names something that the other never mentions
    least = _LEAST_SIMILARITY[feature.genre]
    if stands_clear:
        least *= _CLEAR_SHARE
    return best >= least


def _schedule(owner: DraftFeature, line: DraftFeature) -> None:
    """Gives a feature the phase and the place of a roadmap's line, unless it has an earlier phase or its own tag."""
    if owner.tags.has_release_tag:
        return
    if _is_earlier(line.tags.phase, than=owner.tags.phase):
        owner.tags, owner.roadmap_line = owner.tags.with_release_of(line.tags), line.roadmap_line
    elif owner.roadmap_line is None and not owner.tags.phase:
        owner.roadmap_line = line.roadmap_line


def _is_earlier(phase: RoadmapPhase | None, than: RoadmapPhase | None) -> bool:
    if not phase:
        return False
    return not than or phase.number < than.number


def _owning_order(feature: DraftFeature) -> tuple[int, bool, int]:
    return _OWNING_ORDER[feature.genre], not feature.label, feature.own[0].line


def _kind(feature: DraftFeature) -> str:
    unit = feature.own[0].unit
    return unit.kind if unit else "heading"


def _list_of(feature: DraftFeature) -> tuple[Genre, Section | None]:
    """Names the author's list that a statement is in. Each genre is one list, but for separate lists of features."""
    if feature.genre not in (Genre.REQUIREMENTS, Genre.SUMMARY) or feature.label:
        return feature.genre, None
    return feature.genre, _top_heading(feature)


def _is_phase_summary(feature: DraftFeature) -> bool:
    return feature.genre is Genre.ROADMAP and feature.tags.is_whole_phase


def _without_phase_summaries(owners: list[DraftFeature]) -> list[DraftFeature]:
    """Drops each phase's one line where the PRD spells its work out, since it only repeats that."""
    spelled_out = [feature for feature in owners if feature.genre in (Genre.REQUIREMENTS, Genre.STORIES)]
    if len(spelled_out) < _ENOUGH_WORK:
        return owners
    return [feature for feature in owners if not _is_phase_summary(feature) or feature.own[0].unit is None]


def _with_leftovers_gathered(owners: list[DraftFeature]) -> list[DraftFeature]:
    """Makes one subtask of the criteria, or the lines of a summary, that repeat no one feature."""
    counts = Counter(feature.genre for feature in owners)
    titles = {}
    if len(owners) - counts[Genre.CRITERIA] >= _ENOUGH_WORK:
        titles[Genre.CRITERIA] = "Meet the criteria"
    if counts[Genre.REQUIREMENTS] + counts[Genre.STORIES] >= _FULL_LIST:
        titles[Genre.SUMMARY] = "Cover the rest"
    gathered: dict[Section, DraftFeature] = {}
    kept = []
    for feature in owners:
        top = _top_heading(feature)
        if feature.genre not in titles or _needs_its_own_subtask(feature):
            kept.append(feature)
        elif top in gathered:
            gathered[top].own += feature.own
            gathered[top].restatements += feature.restatements
        else:
            title = f"{titles[feature.genre]}: {heading_title(top)}"
            gathered[top] = DraftFeature(
                title, list(feature.own), feature.genre, restatements=feature.restatements, is_leftovers=True
            )
            kept.append(gathered[top])
    return kept


def _needs_its_own_subtask(feature: DraftFeature) -> bool:
    if feature.tags.is_done or feature.tags.is_later:
        return True
    return bool(feature.label) and feature.genre is Genre.SUMMARY


def _top_heading(feature: DraftFeature) -> Section:
    headings = [part for part in feature.section.ancestors() if part.reading.genre is feature.genre]
    return headings[-1] if headings else feature.section
