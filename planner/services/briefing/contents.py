"""What a brief says, before it is fitted to a budget."""

import re
from datetime import UTC, datetime

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.progress import measure
from planner.core.backlog.status import CLOSED, IMPLEMENTING
from planner.core.backlog.tree import Item
from planner.core.budget import BriefPart
from planner.core.draft.standing import exclusions, goals, standing_rules
from planner.core.journal.notes import Note
from planner.core.listing import listing
from planner.core.protection import SNAPSHOT
from planner.core.quoting import quote
from planner.core.roles import PERMISSIONS, permissions_of
from planner.errors import SessionFileError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.drift import check_drift
from planner.services.loading.links import SessionLinks
from planner.services.loading.session import LoadedSession
from planner.services.proof.checks import commands_for
from planner.services.proof.provenance import Provenance
from planner.services.proof.recorded_tests import RecordedTests
from planner.services.results.details import Details
from planner.services.results.history import notes_of, recent_history
from planner.services.sessions.staleness import changed_since

_RECENT = 5
_ORDER = re.compile(r"(?<=LOGIC: )(?:Build this|Fix this bug):")


class Briefing:
    def __init__(self, loaded: LoadedSession, item: Item | None, caller: Caller, state: str) -> None:
        self._loaded, self._item, self._caller, self._state = loaded, item, caller, state
        self._main = loaded.plan.open() if loaded.session.owner else loaded
        self._warnings: list[str] = []
        self.drift = self._main.is_current and check_drift(self._main.session, self._warnings)
        self._history = recent_history(loaded, _RECENT)
        self.idle = (
            (datetime.now(UTC) - datetime.fromisoformat(self._history[0].time)).total_seconds() / 3600
            if self._history
            else None
        )
        self.stale = (self.idle or 0) > loaded.plan.project.settings.stale_hours
        self._notes = [
            note for source in dict.fromkeys([loaded, self._main]) for note in notes_of(source) if not note.retired
        ]
        self._builds = caller.can(loaded.plan.project, "mark")
        self.id = loaded.id_of(item) if item else None

    def parts(self) -> dict[str, BriefPart]:
        """In the order in which they are printed."""
        critical, high, normal = (
            BriefPart(f"{level.capitalize()} notes", self._notes_at(level), "planner note --list")
            for level in ("critical", "high", "normal")
        )
        return {
            "critical": critical,
            "facts": BriefPart("Where things stand", self._facts(), "planner status"),
            **self._on_the_work(),
            "high": high,
            "normal": normal,
            **self._from_the_prd(),
            "recent": BriefPart("Last actions", self._recent(), "planner log"),
            "commands": BriefPart("Next commands", self._commands(), "planner --help"),
        }

    def _on_the_work(self) -> dict[str, BriefPart]:
        if not self._item:
            return {
                "work": BriefPart("Your work", f"There is none to give: the plan is {self._state}.", "planner next")
            }
        shown = f"planner show {self.id}"
        item, about = self._item, Details(self._loaded).of(self._item)
        known = {
            "Step reached": about.step,
            "Attempts": about.attempts,
            "Last error": about.last_error,
            "A reviewer found": self._objections(item),
            "Held by": about.claimed_by,
            "On hold": about.hold and (about.hold_reason or about.hold),
        }
        known |= {
            "Waits for": ", ".join(about.blocked_by),
            "Files of the work that it follows": listing(Provenance(self._loaded).of_ids(about.follows).files, 30),
            "Tests of the work that it follows": listing(RecordedTests(self._loaded).of_ids(about.follows), 30),
            "Checks": "; ".join(f"`{command}`" for command in commands_for(self._loaded, item)),
            "Part of": " > ".join(dict.fromkeys(parent.title for parent in item.ancestors()[::-1])),
        }
        work = [
            f"{self.id} {item.title} ({item.status}, points: {about.item.story_points:g})",
            *(f"{name}: {value}" for name, value in known.items() if value),
        ]
        quoted = re.sub(r"(?m)^> ?", "", item.text)
        passages = [f"[{passage.selector}] {passage.text}" for passage in about.prd if passage.text not in quoted]
        diffs = [edit.diff for edit in about.edits if edit.diff not in quoted]
        if self.drift:
            diffs.append(changed_since(self._loaded.plan, self._loaded.session.key, item.id))
        heading, contract = self._framing()
        return {
            "work": BriefPart(heading, "\n".join(work), shown),
            "contract": BriefPart(contract, item.text if self._builds else _ORDER.sub("", item.text), shown),
            "changed": BriefPart(
                "Changed in the PRD", "\n\n".join(filter(None, diffs)), "planner diff" if self.drift else shown
            ),
            "text": BriefPart("PRD text", "\n\n".join(passages), shown),
            "produced": BriefPart("What its dependencies produced", self._produced(item), "planner show ID"),
        }

    def _objections(self, item: Item) -> str:
        """From `planner review`. Those of a run are in the last error."""
        record = self._loaded.ledger.of(item).reviewed_by
        if not record or not record.review or record.error:
            return ""
        return " ".join(
            f"{own.requirement} not met: {own.reason}" for own in record.review.verdicts if own.met is False
        )

    def _from_the_prd(self) -> dict[str, BriefPart]:
        try:
            document = SessionLinks(self._main).document
        except SessionFileError:
            return {}
        title, text = (self._item.title, self._item.text) if self._item else ("", "")
        whole = f"cat {self._main.plan.project.code.disk.display_path(self._main.session.path / SNAPSHOT)}"
        return {
            "rules": BriefPart("Rules for all the work", "\n\n".join(standing_rules(document, title, text)), whole),
            "about": BriefPart("About the project", "\n\n".join(goals(document)), whole),
            "excluded": BriefPart("Not to be built", "\n\n".join(exclusions(document)), whole),
        }

    def _facts(self) -> str:
        progress, role = measure(self._loaded.backlog.subtasks()), self._caller.role
        project = self._loaded.plan.project
        facts = [f"Session {self._loaded.session.key}: {progress.complete} of {progress.total} subtasks are Complete."]
        if self.idle is not None:
            caution = " That is stale: check the code against it." if self.stale else ""
            facts.append(f"The plan last changed {_age(self.idle)} ago.{caution}")
        facts += self._loaded.journal_warnings()
        if role:
            granted = permissions_of(role, project.settings.roles)
            facts.append(
                f"Your role is {role}. It may only: {'; '.join(PERMISSIONS[name] for name in granted) or 'read'}."
            )
        return "\n".join(
            facts
            + (
                self._warnings
                or [f"The PRD, {project.code.disk.display_path(project.prd_path())}, has not changed since."]
            )
        )

    def _notes_at(self, priority: str) -> str:
        """An ordinary note on an item matters only to that item's work."""
        related = (
            {self._loaded.id_of(relative) for relative in (self._item, *self._item.ancestors())}
            if self._item
            else set()
        )
        notes = (note for note in self._notes if note.priority == priority)
        return "\n".join(
            _note_line(note)
            for note in notes
            if priority != "normal" or not note.items or note.kind == "decision" or related.intersection(note.items)
        )

    def _framing(self) -> tuple[str, str]:
        """The headings for the work and for its contract."""
        if self._builds:
            return "Your work", "Contract"
        if self._caller.can(self._loaded.plan.project, "judge"):
            return "The work to check", "What it must do, which you check and do not build"
        return "The work that is next for a builder", "Its contract"

    def _produced(self, item: Item) -> str:
        """The nearest first. One that is not a direct dependency is named only if it has notes."""
        dependencies = Dependencies(self._loaded.backlog)
        direct = list(dependencies.of(item))
        reached, seen = list(direct), {item, *direct}
        for needed in reached:
            further = [other for other in dependencies.of(needed) if other not in seen]
            seen.update(further)
            reached += further
        notes: dict[str, list[str]] = {}
        for note in self._notes:
            for name in note.items:
                notes.setdefault(name, []).append(note.text)
        lines = []
        for position, needed in enumerate(reached):
            name = self._loaded.id_of(needed)
            if name in notes or position < len(direct):
                said = " ".join(notes.get(name) or [needed.text.partition("4. OUTPUT:")[2].strip()])
                lines.append(f"- {name} {needed.title} ({needed.status}): {said[:600]}")
        return "\n".join(lines)

    def _recent(self) -> str:
        lines = []
        for entry in self._history:
            statuses = [
                f"{change.id} {change.new or ''}".rstrip()
                for change in entry.changes
                if entry.op in ("mark", "add", "reset") and ItemRef.parse(change.id).is_subtask
            ]
            what = [entry.op, *(statuses or entry.items)[:1], *filter(None, [entry.step])]
            lines.append(f"- {entry.time[:16]} {entry.actor}: {' '.join(what)}")
        return "\n".join(lines)

    def _commands(self) -> str:
        project, item, caller = self._loaded.plan.project, self._item, self._caller
        who = f" --as {quote(caller.agent)}" if caller.agent else ""
        commands = ["planner diff"] if self.drift else []
        if item and item.status not in CLOSED and (caller.can(project, "mark") or caller.can(project, "judge")):
            if (
                caller.agent
                and caller.can(project, "claim")
                and not ClaimStore(self._loaded.plan).holder(self._loaded, item)
            ):
                commands.append(f"planner next --claim --scope {self.id}{who}")
            force = (
                " --force" if item.status == IMPLEMENTING and Dependencies(self._loaded.backlog).blockers(item) else ""
            )
            if item.status != IMPLEMENTING and caller.can(project, "mark"):
                commands.append(f"planner mark {self.id} implementing{who}")
            if commands_for(self._loaded, item):
                commands.append(f"planner verify {self.id}{who}")
            commands += [
                f'planner mark {self.id} done --note "what you made"{force}{who}',
                f'planner mark {self.id} failed --error "why"{who}',
            ]
        else:
            commands.append("planner status")
        return "\n".join(commands)


def _note_line(note: Note) -> str:
    return f"- {note.text} ({', '.join([note.kind, *note.items[:3], note.actor])})"


def _age(hours: float) -> str:
    return f"{hours * 60:.0f} min" if hours < 2 else f"{hours:.0f} hours"
