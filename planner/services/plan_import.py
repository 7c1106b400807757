"""Taking a plan that was read from a file into a session."""

from dataclasses import dataclass, field
from pathlib import Path

from planner.core.backlog.tree import Backlog, Item
from planner.core.delta.links import LinkedSubtask
from planner.core.draft.first_subtask import make_wait
from planner.core.exchange.handles import Handles
from planner.core.exchange.incoming_plan import IncomingPlan, is_for_a_person, is_optional, settle
from planner.core.first_few import listing
from planner.core.journal.difference import between
from planner.core.journal.links import NO_LINK, ItemState
from planner.core.journal.proof import CheckChange
from planner.core.journal.records import HandlingChange, NoteText, Record
from planner.core.prd.targets import selectors_of
from planner.errors import PlannerError, SessionFileError
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession, SessionName
from planner.services.results.changes import ItemChange, view_changes
from planner.services.sessions.kept_progress import carry_progress, keep_repeats, prune_untouched
from planner.services.sessions.new_project import open_first_subtask
from planner.services.sessions.next_steps import run_command
from planner.services.sessions.replaceable_draft import drafted_phases, touched_among, without_holder_of
from planner.services.transaction import Transaction
from planner.store.settings import BUILDER


@dataclass
class Imported:
    session: str
    format: str
    dry_run: bool
    phases: list[str]
    subtasks: int
    replaced: list[str]
    mended: list[str]
    changes: list[ItemChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    no_work: list[str] = field(default_factory=list)  # the changes that the answer says need none, with its reasons
    next: str = "planner status"


def take_in(
    change: Transaction,
    incoming: IncomingPlan,
    name: str,
    session: SessionName,
    *,
    replace: bool = False,
    append: bool = False,
    merge: bool = False,
) -> Imported:
    """Add an incoming plan to a session, by default in place of its untouched draft."""
    loaded = change.open_to_change(session)
    backlog = loaded.backlog
    leaving = _phases_to_replace(loaded, replace=replace, append=append)
    before, replaced = backlog.copy(), [loaded.id_of(phase) for phase in leaving]
    touched = touched_among(loaded, leaving, change.claims) if merge else []
    if touched:
        replaced, leaving = prune_untouched(loaded, leaving, touched), []
    staying = [phase for phase in backlog.phases if phase not in leaving]
    if merge:
        keep_repeats(loaded, staying, incoming)
    arrived = _numbered_items(incoming, staying, name)
    works = _links(SessionLinks(loaded), incoming, arrived)
    if merge:
        carry_progress(SessionLinks(loaded), staying, works, incoming)
    if first := open_first_subtask(loaded):
        make_wait(Backlog(), arrived, first)  # they are not in the backlog yet, so there is no change to record
    links = [ItemState(item.as_mention(), work.stored_link()) for item, work in works.items()]
    result = Imported(
        session=loaded.session.key,
        format=incoming.format,
        dry_run=change.dry_run,
        phases=[loaded.id_of(item) for item in arrived if not item.parent],
        subtasks=len([item for item in arrived if item.is_subtask]),
        replaced=replaced,
        mended=incoming.mended,
        no_work=incoming.no_work,
    )
    if not (replace or append):
        result.warnings += _refuse_to_replace_work(change, loaded, leaving)
    result.warnings += _repeats(staying, arrived)
    for phase in reversed(leaving):
        backlog.remove(phase)
    for node in incoming.phases:
        backlog.add(None, node)
    if change.dry_run:
        result.changes = view_changes(between(before, backlog), backlog)
    checks, handling = [], []
    for item in arrived:
        checks += [CheckChange(item.as_mention(), command) for command in incoming.checks.get(id(item.node), ())]
        if item.is_subtask:
            handling += _handling(incoming, item)
    result.warnings += [_unaccepted(backlog.full_id(check.item.id), check.command) for check in checks]
    result.mended += _handling_in_words(loaded, handling)
    record = Record(
        "import",
        checks=checks,
        links=links,
        source=Path(name).name,
        handling=handling,
        note=_decision(incoming),
    )
    change.save(loaded, record, bulk=True)
    if BUILDER in change.project.settings.agents and change.caller.is_a_person:
        result.next = run_command(change.project)
    return result


def _phases_to_replace(loaded: LoadedSession, *, replace: bool, append: bool) -> list[Item]:
    if append:
        return []
    if replace:
        return without_holder_of(open_first_subtask(loaded), loaded.backlog.phases)
    return drafted_phases(loaded)


def _numbered_items(incoming: IncomingPlan, staying: list[Item], name: str) -> list[Item]:
    arrived = settle(incoming, [phase.node for phase in staying])
    is_empty = not any((arrived, incoming.no_work, incoming.held))
    if incoming.problems or is_empty:
        problems = "\n".join(f"- {problem}" for problem in incoming.problems or ["It holds no tasks."])
        hint = "Correct all of these, and import it again."
        raise SessionFileError("invalid-import", f"{name} cannot be imported:\n{problems}", hint, path=name)
    return arrived


def _refuse_to_replace_work(change: Transaction, loaded: LoadedSession, leaving: list[Item]) -> list[str]:
    """Refuse to replace touched work. A dry run only warns, so that it can still show what the import would do."""
    touched = [loaded.id_of(item) for item in touched_among(loaded, leaving, change.claims)]
    if not touched:
        return []
    message = f"The import would replace work that is no untouched draft: {listing(touched)}."
    hint = "--merge keeps that work, and --append keeps all. --replace keeps none, but `planner undo` brings it back."
    if not change.dry_run:
        raise PlannerError("work-in-the-way", message, hint)
    return [f"{message} {hint}"]


def _repeats(staying: list[Item], arrived: list[Item]) -> list[str]:
    held = {(item.title, item.text) for phase in staying for item in phase.subtasks()}
    repeats = [item for item in arrived if (item.title, item.text) in held]
    if not repeats:
        return []
    return [f"The backlog held {len(repeats)} of these subtasks already. `planner undo` takes an import back."]


def _links(session_links: SessionLinks, incoming: IncomingPlan, arrived: list[Item]) -> dict[Item, LinkedSubtask]:
    handles = Handles(session_links.document)
    named = {name for names in incoming.links.values() for name in names}
    resolved = {name: handles.resolve(name) for name in named}
    if missing := sorted(name for name, targets in resolved.items() if not targets):
        incoming.mended.append(f"These links name nothing in the PRD, and were left out: {listing(missing)}.")
    works = {}
    for item in (item for item in arrived if item.is_subtask):
        own = incoming.links.get(id(item.node), [])
        names = [*own, *(name for holder in item.ancestors() for name in incoming.links.get(id(holder.node), ()))]
        if any(not target.whole for name in own for target in resolved[name]):
            names = own  # a parent's link to the whole section would undo this one's precision
        targets = []
        for name in names:
            for target in resolved[name]:
                targets += handles.narrowed(target, item.title, item.text)
        works[item] = LinkedSubtask(item.node, NO_LINK, list(dict.fromkeys(targets)))
        item.node["prd_selectors"] = selectors_of(works[item].targets)
    for parent in (item for item in arrived if not item.is_subtask):
        parent.node.pop("prd_selectors", None)
    return works


def _unaccepted(item_id: str, command: str) -> str:
    return f"The check `{command}` is not run until a person gives `planner verify --accept {item_id}`."


def _handling(incoming: IncomingPlan, item: Item) -> list[HandlingChange]:
    """Whether the source has it on hold, as optional or as a step for a person. A task speaks for its subtasks."""
    said = unsaid = HandlingChange(item.as_mention())
    if hold := incoming.holds.get(id(item.node)):
        said = said._replace(hold=hold, reason="as it was when it was imported")
    titles = [item.title, item.parent.title] if item.parent else [item.title]
    if id(item.node) in incoming.optional or any(map(is_optional, titles)):
        said = said._replace(priority="low")
    if any(map(is_for_a_person, titles)):
        said = said._replace(manual=True)
    if said == unsaid:
        return []
    return [said]


def _handling_in_words(loaded: LoadedSession, handling: list[HandlingChange]) -> list[str]:
    kinds = {
        "For a person, so given to no agent": [said.item.id for said in handling if said.manual],
        "Optional, so of low priority": [said.item.id for said in handling if said.priority],
    }
    return [f"{kind}: {listing([*map(loaded.backlog.full_id, ids)])}." for kind, ids in kinds.items() if ids]


def _decision(incoming: IncomingPlan) -> NoteText | None:
    return NoteText(" ".join(incoming.no_work), "decision") if incoming.no_work else None


def is_draft_touched(change: Transaction, session: SessionName) -> bool:
    loaded = change.open_to_change(session)
    return bool(touched_among(loaded, drafted_phases(loaded), change.claims))
