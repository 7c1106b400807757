"""Each delta of a lineage, worked out again from the snapshots, beside the work that it affected."""

from dataclasses import dataclass, field

from planner.core.backlog.status import COMPLETE, PLANNED
from planner.core.delta.links import LinkIndex
from planner.core.delta.worddiff import Segment
from planner.errors import SessionFileError
from planner.services.loading.history import carried_sessions
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import LoadedSession
from planner.services.sessions.delta import ChangeView, Delta, WorkView, view_work


@dataclass
class WorkMention:
    id: str
    title: str
    status: str  # today's, where the work was carried into the report's session
    outcome: str


@dataclass
class DeltaEdit:
    change: ChangeView
    before: list[Segment]
    after: list[Segment]
    work: list[WorkMention]


@dataclass
class DeltaStep:
    """From a parent to a session. A session with two parents has two."""

    session: str
    label: str
    parent: str
    summary: dict[str, int] = field(default_factory=dict)
    edits: list[DeltaEdit] = field(default_factory=list)
    unknown: int = 0  # how much work has no link, and so may or may not have been affected
    problem: str | None = None


class Deltas:
    def __init__(self, shown: SessionLinks, warnings: list[str]) -> None:
        self._shown, self._plan, self._warnings = shown, shown.loaded.plan, warnings
        self._carried = {session.key for session in carried_sessions(shown.loaded)}

    def all(self) -> list[DeltaStep]:
        """Newest first."""
        session, lineage = self._shown.session, self._plan.lineage
        names = [] if session.owner else [session.name, *reversed(lineage.ancestors(session.name))]
        return [self._step(parent, name) for name in names for parent in lineage.parents[name]]

    def _step(self, parent: str, name: str) -> DeltaStep:
        plan = self._plan
        step = DeltaStep(name, plan.sessions[name].label(plan.names), plan.sessions[parent].label(plan.names))
        try:
            self._fill(step, self._session_links(parent), self._session_links(name))
        except SessionFileError as error:
            step.problem = error.message
            self._warnings.append(error.message)
        return step

    def _session_links(self, name: str) -> SessionLinks:
        """A fresh one each time, as a delta changes the backlog that it is given."""
        return SessionLinks(LoadedSession(self._plan, self._plan.sessions[name], remember=False))

    def _fill(self, step: DeltaStep, parent: SessionLinks, child: SessionLinks) -> None:
        stored = {parent.loaded.id_of(item): item.status for item in parent.loaded.backlog.subtasks()}
        delta = Delta(parent, child.document, child.session.name.partition("_")[0], reopen=_reopened(child))
        step.summary, step.unknown = delta.summary, len(delta.unknown)
        # Another tool, or a merge, did not follow the rules that give the outcomes.
        is_replay = not child.session.is_foreign and len(self._plan.lineage.parents[child.session.name]) == 1
        planned = LinkIndex(child.works() if child.session.is_foreign else [])
        for change, effect in zip(delta.changes, delta.carry.effects, strict=True):
            affected = [
                work if is_replay else WorkView(work.id, work.title, stored.get(work.id, work.status), "was linked")
                for work in change.work
            ]
            new = _really_made(change.new_work, child.loaded)
            if effect.change.new and not effect.reason:
                new += [
                    view_work(work, "was planned", child.loaded.prefix)
                    for work in planned.covering([effect.change.new])
                ]
            work = [self._mention(view, child) for view in new] + [self._mention(view, parent) for view in affected]
            step.edits.append(DeltaEdit(change, _side(change, "old"), _side(change, "new"), work))

    def _mention(self, work: WorkView, holder: SessionLinks) -> WorkMention:
        """By the id and status that it has in the report's session, if it was carried there."""
        own_id = work.id.removeprefix(holder.loaded.prefix)
        is_carried = holder.session.key in self._carried and "/" not in own_id
        if is_carried and holder.session.key != self._shown.session.key:
            # The journal knows an item by the title it had, which the delta may have drafted again.
            item = self._shown.ledger.memory_for({"item": own_id, "title": work.title}).item
            if item:
                return WorkMention(self._shown.loaded.id_of(item), item.title, item.status, work.outcome)
        return WorkMention(work.id, work.title, work.status, work.outcome)


def _really_made(drafts: list[WorkView], child: LoadedSession) -> list[WorkView]:
    """The new work that the session holds. An import or another tool may have planned something else."""
    items = [] if child.session.is_foreign else [(child.backlog.items.get(draft.id), draft) for draft in drafts]
    return [
        WorkView(child.id_of(item), item.title, item.status, draft.outcome)
        for item, draft in items
        if item and item.title == draft.title
    ]


def _reopened(child: SessionLinks) -> bool:
    """Whether the delta was taken with `--reopen`, which only its effect records."""
    changes = child.records[0].get("changes", ()) if child.records else ()
    return any((change.get("from"), change.get("to")) == (COMPLETE, PLANNED) for change in changes)


def _side(change: ChangeView, side: str) -> list[Segment]:
    if change.segments:
        return [(kind, text) for kind, text in change.segments if kind in ("same", side)]
    text = change.old_text if side == "old" else change.new_text
    return [("same", text)] if text else []
