"""`import`: take in an agent's breakdown, or another tool's plan."""

import copy
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planner.core.backlog.tree import Backlog, Item, Json
from planner.core.delta.links import LinkedSubtask
from planner.core.exchange.answer import read_answer
from planner.core.exchange.checklists import read_checklist
from planner.core.exchange.incoming import Incoming, settle
from planner.core.exchange.linking import resolve_link
from planner.core.exchange.taskmaster import read_task_master, tags_of
from planner.core.journal.difference import between
from planner.core.prd.parse import parse
from planner.core.prd.targets import selectors_of
from planner.errors import PlannerError, SessionFileError, UsageError
from planner.services.auditing.soundness import listing
from planner.services.caller import Caller
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import LoadedSession, Plan, SessionName
from planner.services.results.changes import ItemChange, view_changes
from planner.services.sessions.drafted import drafted_phases, touched_among
from planner.services.transaction import locked_plan, open_to_change, save
from planner.store.project import Location
from planner.store.tasks import MAX_TASKS_BYTES
from planner.store.text import decode_lines, parse_json

_FENCED_JSON = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[ \t]*(?i:jsonc?)?[ \t]*\n(?=\s*[{\[])(.*?)(?:^[ \t]*\1|\Z)", re.M | re.S
)
_CHECKBOX = re.compile(r"^\s*(?:[-*+]|[0-9]+[.)])\s+\[[\sxX~-]\]", re.M)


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


def import_(
    source: Location | bytes,
    project: Location | None = None,
    *,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    tag: str | None = None,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Imported:
    """Import a file, or these bytes. By default it takes the place of this session's untouched draft."""
    if replace and append:
        raise UsageError("--replace and --append exclude each other.", "Give one of them.")
    plan = Plan.at(project)
    display_path = "the input" if isinstance(source, bytes) else str(source)
    data = source if isinstance(source, bytes) else plan.project.disk.read(plan.project.locate(source), MAX_TASKS_BYTES)
    if len(data) > MAX_TASKS_BYTES:
        raise SessionFileError(
            "file-too-large", f"{display_path} is over the limit of 64 MB.", "Import less at once.", path=display_path
        )
    incoming = _read(decode_lines(data, display_path), display_path, tag)
    if dry_run:
        return _take_in(open_to_change(plan, None, session)[0], incoming, display_path, replace, append, None)
    caller = Caller(agent, role)
    with locked_plan(project, caller, "shape") as plan:
        return _take_in(open_to_change(plan, None, session)[0], incoming, display_path, replace, append, caller)


def _read(text: str, display_path: str, tag: str | None) -> Incoming:
    """The format is told by its shape."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)  # an agent's command line may colour its answer
    is_bare = text.lstrip()[:1] in ("{", "[", "")
    fenced = None if is_bare else max(_FENCED_JSON.finditer(text), key=lambda match: len(match[2]), default=None)
    if not is_bare and _CHECKBOX.search(text) and not (fenced and '"backlog"' in fenced[2]):
        return read_checklist(parse(text))
    if fenced:
        text = "\n" * text.count("\n", 0, fenced.start(2)) + fenced[2]
    document: Any = parse_json(text, display_path, cure="Give one whole JSON object.") if is_bare or fenced else None
    if isinstance(document, dict) and "backlog" not in document and tags_of(document):
        return read_task_master(document, tag)
    if isinstance(document, list) or (isinstance(document, dict) and "backlog" in document):
        return read_answer(document if isinstance(document, dict) else {"backlog": document})
    hint = "Give the JSON that `planner breakdown` asks for, a Task Master tasks.json, or a list of checkboxes."
    raise SessionFileError(
        "unknown-format", f"{display_path} is not a plan that planner can read.", hint, path=display_path
    )


def _take_in(
    loaded: LoadedSession, incoming: Incoming, display_path: str, replace: bool, append: bool, caller: Caller | None
) -> Imported:
    """With no caller, it is a dry run."""
    dry_run = caller is None
    session_links, backlog = SessionLinks(loaded), loaded.backlog
    leaving = list(backlog.phases) if replace else [] if append else drafted_phases(session_links)
    arrived = settle(incoming, [phase.node for phase in backlog.phases if phase not in leaving])
    if incoming.problems or not arrived:
        problems = "\n".join(f"- {problem}" for problem in incoming.problems or ["It holds no tasks."])
        raise SessionFileError(
            "invalid-import",
            f"{display_path} cannot be imported:\n{problems}",
            "Correct all of these, and import it again.",
            path=display_path,
        )
    links = _links(session_links, incoming, arrived)
    result = Imported(
        loaded.session.key, incoming.format, dry_run, [], sum(item.is_subtask for item in arrived), [], incoming.mended
    )
    result.phases, result.replaced = (
        [loaded.id_of(item) for item in items if not item.level] for items in (arrived, leaving)
    )
    if not (replace or append) and (touched := touched_among(session_links, leaving)):
        error = PlannerError(
            "work-in-the-way",
            "The import would replace work that is no untouched draft: "
            f"{listing([loaded.id_of(item) for item in touched])}.",
            "--append adds to the backlog. --replace replaces all of it, and `planner undo` brings it back.",
        )
        if not dry_run:
            raise error
        result.warnings.append(f"{error.message} {error.hint}")
    staying = {(item.title, item.text) for phase in backlog.phases if phase not in leaving for item in phase.subtasks()}
    if repeats := sum((item.title, item.text) in staying for item in arrived):
        result.warnings.append(
            f"The backlog held {repeats} of these subtasks already. `planner undo` takes an import back."
        )
    before = Backlog(copy.deepcopy(backlog.document))
    for phase in reversed(leaving):
        backlog.remove(phase)
    for node in incoming.phases:
        backlog.add(None, node)
    if caller is None:
        result.changes = view_changes(between(before, backlog), loaded.prefix)
    else:
        save(loaded, "import", caller, {"links": links, "source": Path(display_path).name}, bulk=True)
    return result


def _links(session_links: SessionLinks, incoming: Incoming, arrived: list[Item]) -> list[Json]:
    resolved = {
        name: resolve_link(session_links.document, name)
        for name in {name for names in incoming.links.values() for name in names}
    }
    if missing := sorted(name for name, targets in resolved.items() if not targets):
        incoming.mended.append(f"These links name nothing in the PRD, and were left out: {listing(missing)}.")
    entries = []
    for item in (item for item in arrived if item.is_subtask):
        names = [name for holder in (item, *item.ancestors()) for name in incoming.links.get(id(holder.node), ())]
        work = LinkedSubtask(item.node, {}, list(dict.fromkeys(target for name in names for target in resolved[name])))
        item.node["prd_selectors"] = selectors_of(work.targets)
        entries.append(item.mention() | {"link": work.stored_link()})
    for parent in (item for item in arrived if not item.is_subtask):
        parent.node.pop("prd_selectors", None)
    return entries
