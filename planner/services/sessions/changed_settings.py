"""Bringing a session's work into line with settings that have changed: `[sections]`, or those of a new project."""

from planner.core.backlog.marks import set_statuses
from planner.core.backlog.nodes import number, parent_node
from planner.core.backlog.status import OBSOLETE, PLANNED
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkIndex, linked_to
from planner.core.draft.feature import DraftFeature
from planner.core.draft.first_subtask import first_phase, link_of_first, make_wait
from planner.core.draft.requirements import draft_requirements
from planner.core.journal.links import ItemState, PrdLink
from planner.core.journal.records import REREAD, Record
from planner.core.prd.overrides import Overrides
from planner.core.prd.parse import parse
from planner.core.prd.targets import with_prose
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.results.draft_summary import Reread
from planner.services.sessions.contents import draft_with_links
from planner.services.sessions.new_project import lacks_first_subtask, open_first_subtask
from planner.services.sessions.replaceable_draft import sections_applied, touched_among
from planner.services.transaction import Transaction

_NEW_PHASE = "Read as work by the settings"


def reread(change: Transaction, loaded: LoadedSession) -> Reread:
    """Draft the work again, or add to it and drop from it. Work that anyone has touched stays as it is."""
    loaded.identify()
    record = Record(REREAD, sections=change.project.settings.sections)
    is_first = not (loaded.metadata and loaded.metadata.parents)
    if is_first and not touched_among(loaded, loaded.backlog.phases, change.claims):
        links = _redraft(loaded)
        result = Reread(True, [], [])
        record = record._replace(drafted=[phase.id for phase in loaded.backlog.phases])
    else:
        entries = draft_requirements(SessionLinks(loaded).document)
        revived = _revive(loaded, _lines_of(entries))
        added, dropped = _amend(change, loaded, entries)
        result = Reread(False, [*map(loaded.id_of, [*revived, *added])], [*map(loaded.id_of, dropped)])
        links = {item: linked_to(entry.targets, entry.link(item.node)) for item, entry in added.items()}
        if lacks_first_subtask(loaded):
            links |= _add_first_subtask(loaded)
        elif first := open_first_subtask(loaded):
            make_wait(loaded.backlog, added, first)
        marks = dict.fromkeys(revived, "") | {item: item.title for item in dropped}
        states = [
            ItemState(item.as_mention(), loaded.own_ledger.of(item).link._replace(put_off=mark))
            for item, mark in marks.items()
        ]
        record = record._replace(links=states)
    new_states = [ItemState(item.as_mention(), link) for item, link in links.items()]
    change.save(loaded, record._replace(links=[*record.links, *new_states]), bulk=True)
    return result


def _redraft(loaded: LoadedSession) -> dict[Item, PrdLink]:
    backlog = loaded.backlog
    draft, links = draft_with_links(loaded.plan.project, SessionLinks(loaded).document)
    for phase in reversed(list(backlog.phases)):
        backlog.remove(phase)
    for phase in draft.phases:
        backlog.add(None, phase.node)
    return {backlog.items[item_id]: link for item_id, link in links.items()}


def _add_first_subtask(loaded: LoadedSession) -> dict[Item, PrdLink]:
    """Add the subtask that sets a new project up. It stands last, so that no id changes."""
    backlog = loaded.backlog
    phase = backlog.add(None, number(first_phase(loaded.plan.project.settings.junit), backlog.next_id(None)))
    (first,) = phase.subtasks()
    make_wait(backlog, backlog.walk(), first)
    return {first: link_of_first(first)}


def _revive(loaded: LoadedSession, is_work: set[int]) -> list[Item]:
    """Make Planned again the work that an earlier setting made Obsolete, if its text is work once more."""
    revived = []
    for work in SessionLinks(loaded).works():
        was_put_off = work.link.put_off and work.status == OBSOLETE
        if not work.item or not was_put_off:
            continue
        if any(target.line in is_work for target in work.targets):
            revived.append(work.item)
    set_statuses(loaded.backlog, revived, PLANNED, force=True)
    return revived


def _amend(
    change: Transaction, loaded: LoadedSession, entries: list[DraftFeature]
) -> tuple[dict[Item, DraftFeature], list[Item]]:
    """Add subtasks for text that has become work, and drop untouched ones whose text is work no longer."""
    links, backlog = SessionLinks(loaded), loaded.backlog
    earlier = draft_requirements(parse(loaded.session.snapshot, Overrides(**sections_applied(loaded))))
    was_work, is_work = _lines_of(earlier), _lines_of(entries)
    works = [work for work in links.works() if work.status != OBSOLETE]
    index = LinkIndex(works)
    wanted = [
        entry
        for entry in entries
        if entry.own[0].line not in was_work and not index.covering(with_prose(entry.targets))
    ]
    dropped = []
    for work in works:
        item, lines = work.item, {target.line for target in work.targets}
        is_work_no_longer = lines & was_work and not lines & is_work
        if not item or not is_work_no_longer:
            continue
        if _is_untouched(change, loaded, item):
            dropped.append(item)
    set_statuses(backlog, dropped, OBSOLETE, force=True)
    if not wanted:
        return {}, dropped
    nodes = [entry.node() for entry in wanted]
    for level in (2, 1, 0):
        nodes = [parent_node(level, _NEW_PHASE, "", nodes)]
    phase = backlog.add(None, number(nodes[0], backlog.next_id(None)))
    return dict(zip(phase.subtasks(), wanted, strict=True)), dropped


def _lines_of(entries: list[DraftFeature]) -> set[int]:
    return {target.line for entry in entries for target in entry.targets}


def _is_untouched(change: Transaction, loaded: LoadedSession, item: Item) -> bool:
    history = loaded.ledger.of(item)
    if not history.link.drafted or history.touched:
        return False
    return item.status == PLANNED and not change.claims.holder(loaded, item)
