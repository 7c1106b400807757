"""`brief`: all that an agent with no memory needs."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from planner.core.budget import Part, fit
from planner.core.history.notes import Note
from planner.core.prd.document import Role
from planner.core.prd.vocabulary import names_criteria
from planner.core.protection import SNAPSHOT
from planner.core.roles import PERMISSIONS, permissions_of
from planner.core.work.backlog import Item
from planner.core.work.dependencies import Dependencies
from planner.core.work.progress import measure
from planner.core.work.status import CLOSED, IMPLEMENTING
from planner.errors import SessionFileError, UsageError
from planner.ops.caller import Caller
from planner.ops.crew.book import Book
from planner.ops.crew.note import notes_of
from planner.ops.crew.staleness import changed_since
from planner.ops.drift import check_drift
from planner.ops.memory import Recall
from planner.ops.next import Choice
from planner.ops.plan import Opened, Plan, SessionName
from planner.ops.safety.log import history_of
from planner.ops.show import describe
from planner.store.local.agents import AgentFiles
from planner.store.project import Location
from planner.store.templates import render

BUDGET, _LEAST_BUDGET = 8000, 500
_RECENT = 5


@dataclass
class Brief:
    session: str
    item: str | None
    drift: bool
    stale: bool
    idle_hours: float | None
    left_out: list[str]
    text: str
    path: str | None = None


def brief(
    id: str | None = None,
    project: Location | None = None,
    *,
    budget: int = BUDGET,
    save: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Brief:
    """The brief for an item, or for what `next` would give. `save` also writes it to the session's prps/."""
    if budget < _LEAST_BUDGET:
        raise UsageError(f"A brief needs a budget of at least {_LEAST_BUDGET} characters.", f"The default is {BUDGET}.")
    caller, plan = Caller(agent, role), Plan.at(project)
    upcoming = None if id else Choice(plan.open(session), Book(plan), caller).make()
    typed = id or (upcoming and upcoming.item and upcoming.item.id)
    opened, item = plan.open_item(typed, session) if isinstance(typed, str) else (plan.open(session), None)
    result = _Briefing(opened, item, caller, upcoming.state if upcoming else "ready").write(budget)
    if save:
        path = opened.session.path / "prps" / f"{re.sub(r'[^0-9A-Za-z.]', '', item.id) if item else 'brief'}.md"
        plan.project.disk.write(path, result.text.encode(errors="replace"))
        result.path = plan.project.disk.shown(path)
    if caller.role:
        AgentFiles(plan.project, caller.name).note_briefing(caller.role)
    return result


def owed_brief(project: Location | None, caller: Caller) -> str:
    """The brief of an agent with a role that has not had one, to be given before its first write."""
    plan = Plan.at(project)
    if (
        not caller.role
        or len(plan.lineage.heads) != 1
        or AgentFiles(plan.project, caller.name).was_briefed(caller.role)
    ):
        return ""
    return brief(project=project, agent=caller.agent, role=caller.role).text


class _Briefing:
    def __init__(self, opened: Opened, item: Item | None, caller: Caller, state: str) -> None:
        self._opened, self._item, self._caller, self._state = opened, item, caller, state
        self._main = opened.plan.open() if opened.session.owner else opened
        self._warnings: list[str] = []
        self._drift = self._main.is_current and check_drift(self._main.session, self._warnings)
        self._history = history_of(opened)
        self._idle = (
            (datetime.now(UTC) - datetime.fromisoformat(self._history[-1].time)).total_seconds() / 3600
            if self._history
            else None
        )
        self._stale = (self._idle or 0) > opened.plan.project.settings.stale_hours
        self._notes = [
            note for source in dict.fromkeys([opened, self._main]) for note in notes_of(source) if not note.retired
        ]
        self._id = opened.id_of(item) if item else None

    def write(self, budget: int) -> Brief:
        listed, shown = "planner note --list", f"planner show {self._id}"
        critical, high, normal = (
            Part(f"{level.capitalize()} notes", self._notes_at(level), listed)
            for level in ("critical", "high", "normal")
        )
        facts, work, contract, changed, text, produced = self._parts(shown)
        about = Part("About the project", self._about(), f"cat {self._main.session.shown(SNAPSHOT)}")
        recent = Part("Last actions", self._recent(), "planner log")
        commands = Part("Next commands", self._commands(), "planner --help")
        parts = [critical, facts, work, contract, changed, text, produced, high, normal, about, recent, commands]

        def rendered() -> str:
            left_out: dict[str, list[str]] = {}
            for part in (part for part in parts if part.cut):
                left_out.setdefault(part.rest, []).append(f"{'the rest of ' * bool(part.text)}{part.title}")
            return render(
                self._opened.plan.project, "brief.md.j2", parts=[part for part in parts if part.text], left_out=left_out
            )

        share = budget // 8
        stages = [
            (about, share),
            (normal, share),
            (text, 3 * share),
            (contract, 3 * share),
            (produced, share),
            (changed, share),
            (high, share),
            (text, 2 * share),
        ]
        stages += [
            (about, 0),
            (recent, 0),
            (normal, 0),
            (text, 0),
            (produced, 0),
            (high, 0),
            (changed, 0),
            (contract, 0),
            (facts, 0),
            (work, 0),
            (critical, 0),
        ]
        fit(stages, lambda: len(rendered()), budget)
        left_out = [f"{part.title}: {part.rest}" for part in parts if part.cut]
        idle = None if self._idle is None else round(self._idle, 2)
        return Brief(self._opened.session.key, self._id, self._drift, self._stale, idle, left_out, rendered()[:budget])

    def _parts(self, shown: str) -> list[Part]:
        facts = Part("Where things stand", self._facts(), "planner status")
        if not self._item:
            empty = [Part("", "", "") for _ in range(4)]
            return [
                facts,
                Part("Your work", f"There is none to give: the plan is {self._state}.", "planner next"),
                *empty,
            ]
        item, about = self._item, describe(Recall(self._opened), self._item)
        known = {
            "Step reached": about.step,
            "Attempts": about.attempts,
            "Last error": about.last_error,
            "Held by": about.claimed_by,
        }
        known |= {
            "Waits for": ", ".join(about.blocked_by),
            "Part of": " > ".join(dict.fromkeys(parent.title for parent in item.ancestors()[::-1])),
        }
        work = [
            f"{self._id} {item.title} ({item.status}, points: {about.item.story_points:g})",
            *(f"{name}: {value}" for name, value in known.items() if value),
        ]
        quoted = re.sub(r"(?m)^> ?", "", item.text)
        passages = [f"[{passage.selector}] {passage.text}" for passage in about.prd if passage.text not in quoted]
        diffs = [edit.diff for edit in about.edits if edit.diff not in quoted]
        diffs += [changed_since(self._opened.plan, self._opened.session.key, item.id)] if self._drift else []
        return [
            facts,
            Part("Your work", "\n".join(work), shown),
            Part("Contract", item.text, shown),
            Part("Changed in the PRD", "\n\n".join(filter(None, diffs)), "planner diff" if self._drift else shown),
            Part("PRD text", "\n\n".join(passages), shown),
            Part(
                "What its dependencies produced",
                "\n".join(map(self._produced, Dependencies(self._opened.backlog).of(item))),
                "planner show ID",
            ),
        ]

    def _about(self) -> str:
        """What the PRD says of the whole: its goals, what it rules out, and how it will be accepted."""
        try:
            document = Recall(self._main).document
        except SessionFileError:
            return ""
        general = [
            section
            for section in document.sections
            if section.units and all(above is document.title for above in section.ancestors())
        ]
        return "\n\n".join(
            section.text
            for section in general
            if section.role in (Role.CONTEXT, Role.EXCLUDED) or names_criteria(section.name)
        )

    def _facts(self) -> str:
        progress, role = measure(self._opened.backlog.subtasks()), self._caller.role
        project = self._opened.plan.project
        facts = [f"Session {self._opened.session.key}: {progress.complete} of {progress.total} subtasks are Complete."]
        if self._idle is not None:
            facts.append(
                f"The plan last changed {_age(self._idle)} ago."
                + " That is stale: check the code against it." * self._stale
            )
        if role:
            granted = permissions_of(role, project.settings.roles)
            facts.append(
                f"Your role is {role}. It may only: {'; '.join(PERMISSIONS[name] for name in granted) or 'read'}."
            )
        return "\n".join(
            facts + (self._warnings or [f"The PRD, {project.disk.shown(project.prd_path())}, has not changed since."])
        )

    def _notes_at(self, priority: str) -> str:
        """An ordinary note on an item matters only to that item's work."""
        related = (
            {self._opened.id_of(relative) for relative in (self._item, *self._item.ancestors())}
            if self._item
            else set()
        )
        notes = (note for note in self._notes if note.priority == priority)
        return "\n".join(
            _note_line(note)
            for note in notes
            if priority != "normal" or not note.items or note.kind == "decision" or related.intersection(note.items)
        )

    def _produced(self, needed: Item) -> str:
        name = self._opened.id_of(needed)
        said = [note.text for note in self._notes if name in note.items] or [
            needed.text.partition("4. OUTPUT:")[2].strip()
        ]
        return f"- {name} {needed.title} ({needed.status}): {' '.join(said)[:600]}"

    def _recent(self) -> str:
        lines = []
        for entry in self._history[: -_RECENT - 1 : -1]:
            statuses = [
                f"{change.id} {change.new or ''}".rstrip()
                for change in entry.changes
                if entry.op in ("mark", "add", "reset") and change.id.count(".") == 3
            ]
            what = [entry.op, *(statuses or entry.items)[:1], *filter(None, [entry.step])]
            lines.append(f"- {entry.time[:16]} {entry.actor}: {' '.join(what)}")
        return "\n".join(lines)

    def _commands(self) -> str:
        import shlex

        project, item, caller = self._opened.plan.project, self._item, self._caller
        who = f" --as {shlex.quote(caller.agent)}" if caller.agent else ""
        commands = ["planner diff"] * self._drift
        if item and item.status not in CLOSED and (caller.can(project, "mark") or caller.can(project, "judge")):
            if caller.agent and caller.can(project, "claim") and not Book(self._opened.plan).holder(self._opened, item):
                commands.append(f"planner next --claim --scope {self._id}{who}")
            if item.status != IMPLEMENTING and caller.can(project, "mark"):
                commands.append(f"planner mark {self._id} implementing{who}")
            commands += [
                f'planner mark {self._id} done --note "what you made"{who}',
                f'planner mark {self._id} failed --error "why"{who}',
            ]
        else:
            commands.append("planner status")
        return "\n".join(commands)


def _note_line(note: Note) -> str:
    return f"- {note.text} ({', '.join([note.kind, *note.items[:3], note.actor])})"


def _age(hours: float) -> str:
    return f"{hours * 60:.0f} min" if hours < 2 else f"{hours:.0f} hours"
