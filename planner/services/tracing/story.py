"""The story of one requirement across the lineage."""

import re
from dataclasses import dataclass
from itertools import pairwise

from planner.core.backlog.ids import parse_reference
from planner.core.backlog.status import COMPLETE
from planner.core.delta.changes import REMOVED, Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.links import WorkIndex
from planner.core.delta.matching import Matching
from planner.core.draft.requirements import target_title
from planner.core.prd.lookup import find_targets, unknown_section
from planner.core.prd.targets import Target
from planner.core.trace.story import requirements_in, step_back
from planner.errors import PlannerError, SessionFileError
from planner.services.loading.links import Recall
from planner.services.loading.plan import Opened, Plan, SessionName
from planner.services.sessions.delta import ChangeView, WorkView, view_change, view_work


@dataclass
class Chapter:
    """A session in which the subject came, changed or went, or in which work on it was done."""

    session: str
    event: str  # came, changed, went or unchanged
    text: str
    changes: list[ChangeView]
    work: list[WorkView]


def tell_story(plan: Plan, typed: str, session: SessionName) -> tuple[Opened, str, list[Chapter]]:
    reference = parse_reference(typed)
    names_item = bool(re.fullmatch(r"(?i)p[0-9][0-9mts._ -]*", reference.item))
    opened = plan.open((names_item and reference.session) or session)
    chain = _chain(plan, opened)
    position, subject = _find(chain, reference.item if names_item else typed, names_item)
    title = target_title(subject[0])
    chapters = []
    if position:
        chapters.append(
            Chapter(
                chain[position - 1].session.key,
                "went",
                "",
                _removals(chain[position], chain[position - 1], subject),
                [],
            )
        )
    for recall, older in pairwise([*chain[position:], None]):
        assert recall
        changes, earlier = (
            step_back(Comparison(Matching(older.document, recall.document)), subject) if older else ([], [])
        )
        event = "came" if not earlier else "changed" if changes else "unchanged"
        views = [view_change(Effect(change)) for change in changes if earlier]
        chapters.append(
            Chapter(
                recall.session.key,
                event,
                "\n\n".join(part.text for part in subject),
                views,
                _work(recall, older, subject),
            )
        )
        if not (subject := earlier):
            break
    return opened, title, [chapter for chapter in reversed(chapters) if chapter.event != "unchanged" or chapter.work]


def _chain(plan: Plan, opened: Opened) -> list[Recall]:
    """The session and its first parents, newest first, less any that cannot be read."""
    chain, name = [Recall(opened)], opened.session.key
    while parents := plan.lineage.parents.get(name):
        name = parents[0]
        try:
            if plan.sessions[name].snapshot:
                chain.append(Recall(plan.open(name)))
        except SessionFileError:
            continue
    return chain


def _find(chain: list[Recall], typed: str, names_item: bool) -> tuple[int, list[Target]]:
    """The newest session that has the subject. A bare number is a section's if there is one, else an item's."""
    for position, recall in enumerate([] if names_item else chain):
        if targets := find_targets(recall.document, typed):
            return position, targets
    backlog = chain[0].opened.backlog
    if not names_item and not backlog.get(typed):
        raise unknown_section(typed)
    item = backlog.find(typed)
    for position, recall in enumerate(chain):
        same = recall.opened.backlog.get(item.id)
        if same and (targets := [target for subtask in same.subtasks() for target in recall.work(subtask).targets]):
            return position, list(dict.fromkeys(targets))
        if recall.session.is_foreign:
            break
    hint = f"`planner trace` shows a guess; `planner edit {item.id} --link SECTION` links it."
    raise PlannerError("no-link", f"{item.id} has no link to the PRD.", hint)


def _removals(older: Recall, newer: Recall, subject: list[Target]) -> list[ChangeView]:
    inside = set(requirements_in(subject))
    changes = Comparison(Matching(older.document, newer.document)).changes
    return [
        view_change(Effect(change))
        for change in changes
        if change.old in inside or (change.kind == REMOVED and inside.intersection(change.touched))
    ]


def _work(recall: Recall, older: Recall | None, subject: list[Target]) -> list[WorkView]:
    """What was finished on this wording and, in the last session, what is still open."""
    carried = older.opened.backlog if older and not recall.session.is_foreign else None
    found = []
    for work in WorkIndex(recall.works()).covering(requirements_in(subject)):
        before = carried and carried.get(work.id)
        if work.status == COMPLETE and not (before and before.status == COMPLETE):
            found.append(view_work(work, "was finished", recall.opened.prefix))
        elif work.is_open and (recall.opened.is_current or recall.session.is_foreign):
            found.append(view_work(work, f"is {work.status}", recall.opened.prefix))
    return found
