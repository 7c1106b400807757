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
    """Follow a section, a requirement or an item's text back through the sessions.

    Returns the session that was asked, the subject's title, and its chapters, oldest first.
    """
    reference = ItemRef.parse(typed)
    names_item = bool(re.fullmatch(r"(?i)p[0-9][0-9mts._ -]*", reference.id))
    if names_item:
        typed, session = reference.id, reference.session or session
    loaded = plan.open(session)
    chain = _chain(plan, loaded)
    position, subject = _find(chain, typed, names_item)
    title = target_title(subject[0])
    chapters = []
    if position:
        without_it = chain[position - 1]
        chapters.append(
            Chapter(without_it.session.key, "went", "", _removals(chain[position], without_it, subject), [])
        )
    for links, older in zip(chain[position:], [*chain[position + 1 :], None], strict=True):
        chapter, subject = _chapter(links, older, subject)
        if chapter.event != "unchanged" or chapter.work:
            chapters.append(chapter)
        if not subject:
            break
    return loaded, title, chapters[::-1]


def _chapter(links: SessionLinks, older: SessionLinks | None, subject: list[Target]) -> tuple[Chapter, list[Target]]:
    """Tell what became of the subject in one session. Also returns the subject as the older session had it."""
    text = "\n\n".join(part.text for part in subject)
    chapter = Chapter(links.session.key, "came", text, [], _work(links, older, subject))
    if not older:
        return chapter, []
    changes, earlier = _step_back(links, older, subject)
    if earlier:
        chapter.event = "changed" if changes else "unchanged"
        chapter.changes = _with_decisions([view_effect(change) for change in changes], links.loaded)
    return chapter, earlier


def _step_back(
    newer: SessionLinks, older: SessionLinks, subject: list[Target]
) -> tuple[list[RecordedEffect], list[Target]]:
    """Find the changes to the subject, and what it was before.

    The two snapshots are compared only if the subject differs between them.
    """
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
    if not names_item:
        for position, session_links in enumerate(chain):
            if targets := find_targets(session_links.document, typed):
                return position, targets
    backlog = chain[0].loaded.backlog
    if not names_item and not backlog.get(typed):
        raise unknown_section(typed)
    item = backlog.find(typed)
    for position, session_links in enumerate(chain):
        same = session_links.loaded.backlog.get(item.id)
        subtasks = same.subtasks() if same else []
        targets = [target for subtask in subtasks for target in session_links.work(subtask).targets]
        if targets:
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
    backlog, is_foreign = session_links.loaded.backlog, session_links.session.is_foreign
    is_last_for_its_work = session_links.loaded.is_current or is_foreign

    def was_complete(work_id: str) -> bool:
        if not older or is_foreign:  # another tool's session carries no work over
            return False
        before = older.loaded.backlog.get(work_id)
        return before is not None and before.status == COMPLETE

    found = []
    for work in LinkIndex(session_links.works()).within(subject):
        if work.status == COMPLETE and not was_complete(work.id):
            found.append(view_work(work, "was finished", backlog))
        elif work.is_open and is_last_for_its_work:
            found.append(view_work(work, f"is {work.status}", backlog))
    return found
