"""The story of one requirement across the lineage."""

import re
from dataclasses import dataclass

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import COMPLETE
from planner.core.delta.links import LinkIndex
from planner.core.draft.subtask_text import target_title
from planner.core.journal.effects import RecordedEffect
from planner.core.prd.lookup import find_targets, unknown_section
from planner.core.prd.targets import Target, requirements_in
from planner.core.trace.story import removals, step_back
from planner.errors import PlannerError, SessionFileError
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.results.deltas import ChangeView, WorkView, view_effect, view_work


@dataclass
class Chapter:
    """A session in which the subject came, changed or went, or in which work on it was done."""

    session: str
    event: str  # came, changed, went or unchanged
    text: str
    changes: list[ChangeView]
    work: list[WorkView]


def tell_story(plan: Plan, typed: str, session: SessionName) -> tuple[LoadedSession, str, list[Chapter]]:
    reference = ItemRef.parse(typed)
    names_item = bool(re.fullmatch(r"(?i)p[0-9][0-9mts._ -]*", reference.id))
    loaded = plan.open((names_item and reference.session) or session)
    chain = _chain(plan, loaded)
    position, subject = _find(chain, reference.id if names_item else typed, names_item)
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
    for session_links, older in zip(chain[position:], [*chain[position + 1 :], None], strict=True):
        changes, earlier = _step_back(session_links, older, subject) if older else ([], [])
        event = "came"
        if earlier:
            event = "changed" if changes else "unchanged"
        views = _with_decisions([view_effect(change) for change in changes if earlier], session_links.loaded)
        chapters.append(
            Chapter(
                session_links.session.key,
                event,
                "\n\n".join(part.text for part in subject),
                views,
                _work(session_links, older, subject),
            )
        )
        if not (subject := earlier):
            break
    return loaded, title, [chapter for chapter in reversed(chapters) if chapter.event != "unchanged" or chapter.work]


def _step_back(
    newer: SessionLinks, older: SessionLinks, subject: list[Target]
) -> tuple[list[RecordedEffect], list[Target]]:
    """The two snapshots are compared only if the subject differs between them."""
    sections = newer.unchanged_since(older.document)
    unchanged = [earlier for part in subject if (earlier := sections.unchanged(part))]
    if len(unchanged) == len(subject):
        return [], unchanged
    return step_back(newer.step_from(older), older.document, newer.document, subject)


def _with_decisions(views: list[ChangeView], loaded: LoadedSession) -> list[ChangeView]:
    """Adds what the session's delta made of each change."""
    effects = next((record.effects for record in loaded.records if record.effects), ())
    numbers = {(effect.kind, effect.line, effect.old_line): number for number, effect in enumerate(effects, 1)}
    for view in views:
        if number := numbers.get((view.kind, view.line, view.old_line)):
            effect = effects[number - 1]
            view.number, view.reason, view.decision = number, effect.reason, effect.decision
            view.makes_work = effect.makes_work or bool(effect.new_work)
    return views


def _chain(plan: Plan, loaded: LoadedSession) -> list[SessionLinks]:
    """The session and its first parents, newest first, less any that cannot be read."""
    chain, name = [SessionLinks(loaded)], loaded.session.key
    while parents := plan.lineage.parents.get(name):
        name = parents[0]
        try:
            if plan.sessions[name].snapshot:
                chain.append(SessionLinks(plan.open(name)))
        except SessionFileError:
            continue
    return chain


def _find(chain: list[SessionLinks], typed: str, names_item: bool) -> tuple[int, list[Target]]:
    """The newest session that has the subject. A bare number is a section's if there is one, else an item's."""
    for position, session_links in enumerate(chain):
        if not names_item and (targets := find_targets(session_links.document, typed)):
            return position, targets
    backlog = chain[0].loaded.backlog
    if not names_item and not backlog.get(typed):
        raise unknown_section(typed)
    item = backlog.find(typed)
    for position, session_links in enumerate(chain):
        same = session_links.loaded.backlog.get(item.id)
        if same and (
            targets := [target for subtask in same.subtasks() for target in session_links.work(subtask).targets]
        ):
            return position, list(dict.fromkeys(targets))
        if session_links.session.is_foreign:
            break
    hint = f"`planner trace` shows a guess; `planner edit {item.id} --link SECTION` links it."
    raise PlannerError("no-link", f"{item.id} has no link to the PRD.", hint)


def _removals(older: SessionLinks, newer: SessionLinks, subject: list[Target]) -> list[ChangeView]:
    changes = removals(newer.step_from(older), older.document, requirements_in(subject))
    return _with_decisions([view_effect(change) for change in changes], newer.loaded)


def _work(session_links: SessionLinks, older: SessionLinks | None, subject: list[Target]) -> list[WorkView]:
    """What was finished on this wording and, in the last session, what is still open."""
    carried = older.loaded.backlog if older and not session_links.session.is_foreign else None
    found = []
    for work in LinkIndex(session_links.works()).within(subject):
        before = carried and carried.get(work.id)
        if work.status == COMPLETE and not (before and before.status == COMPLETE):
            found.append(view_work(work, "was finished", session_links.loaded.backlog))
        elif work.is_open and (session_links.loaded.is_current or session_links.session.is_foreign):
            found.append(view_work(work, f"is {work.status}", session_links.loaded.backlog))
    return found
