"""What a brief says, before it is fitted to a budget."""

import re
from datetime import UTC, datetime

from planner.core.backlog.contract import telling_parts
from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.order import BLOCKED
from planner.core.backlog.progress import measure
from planner.core.backlog.status import CLOSED, COMPLETE, IMPLEMENTING, OBSOLETE
from planner.core.backlog.tree import Item
from planner.core.budget import BriefPart
from planner.core.delta.fates import Fate
from planner.core.draft.decisions import bearing
from planner.core.draft.rules import exclusions, goals, standing_rules, under_heading
from planner.core.draft.subtask_text import unit_title
from planner.core.first_few import listing
from planner.core.prd.decisions import PrdQuestion, decisions_in
from planner.core.prd.document import Section, Unit
from planner.core.prd.targets import Target
from planner.core.protection import SNAPSHOT
from planner.core.shell_quotes import quote
from planner.errors import SessionFileError
from planner.services.brief.notes import Lessons
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.drift import check_drift
from planner.services.load.fates import session_fates
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.proof.checks import commands_for
from planner.services.proof.provenance import Provenance
from planner.services.proof.recorded_tests import RecordedTests
from planner.services.results.details import Details
from planner.services.results.history import recent_history
from planner.services.sessions.staleness import changed_since
from planner.store.projects import as_typed_here

_ORDER = re.compile(r"\A(?:Build this|Fix this bug):\n")


class Briefing:
    def __init__(self, loaded: LoadedSession, item: Item | None, caller: Caller, state: str) -> None:
        self._loaded, self._item, self._caller, self._state = loaded, item, caller, state
        self._main = loaded.plan.open() if loaded.session.owner else loaded
        self._warnings: list[str] = []
        self.drift = self._main.is_current and check_drift(self._main.session, self._warnings)
        self.idle: float | None = None
        for last in recent_history(loaded, 1):
            self.idle = (datetime.now(UTC) - datetime.fromisoformat(last.time)).total_seconds() / 3600
        self.stale = (self.idle or 0) > loaded.plan.project.settings.stale_hours
        self._builds = caller.can(loaded.plan.project, "mark")
        self._only_judges = not self._builds and caller.can(loaded.plan.project, "judge")
        self.id = loaded.id_of(item) if item else None

    def parts(self) -> dict[str, BriefPart]:
        """In no order. A part with no text is not printed."""
        return {
            "facts": BriefPart("Where things stand", self._facts(), "planner status"),
            **self._on_the_work(),
            **Lessons(self._loaded, self._item, is_for_a_builder=not self._only_judges).parts(),
            **self._from_the_prd(),
            "commands": BriefPart("Next commands", self._commands(), "planner --help"),
        }

    def _on_the_work(self) -> dict[str, BriefPart]:
        if not self._item:
            return {
                "work": BriefPart("Your work", f"There is none to give: the plan is {self._state}.", "planner next")
            }
        shown = f"planner show {self.id}"
        item, about = self._item, Details(self._loaded).of(self._item)
        parents = [parent.title for parent in item.ancestors()[::-1]] + self._listed_under()
        known = {
            "Step reached": about.step,
            "Attempts": about.attempts,
            "Held by": about.claimed_by,
            "On hold": about.hold if about.hold == BLOCKED else about.hold and (about.hold_reason or about.hold),
            "Waits for": ", ".join(about.blocked_by),
            "Files of the work that it follows": listing(Provenance(self._loaded).of_ids(about.follows).files, 30),
            "Tests of the work that it follows": listing(RecordedTests(self._loaded).of_ids(about.follows), 30),
            "Checks": "; ".join(f"`{command}`" for command in commands_for(self._loaded, item)),
            "Part of": " > ".join(title for title in dict.fromkeys(parents) if title != item.title),
        }
        work = [
            f"{self.id} {item.title} ({item.status})",
            *(f"{name}: {value}" for name, value in known.items() if value),
        ]
        quoted = _on_one_line(re.sub(r"(?m)^> ?", "", item.text))
        passages = [
            f"[{passage.selector}] {passage.text}" for passage in about.prd if _on_one_line(passage.text) not in quoted
        ]
        diffs = [edit.diff for edit in about.edits if _on_one_line(edit.diff) not in quoted]
        if self.drift:
            diffs.append(changed_since(self._loaded.plan, self._loaded.session.key, item.id))
        heading, contract = self._framing()
        scope = telling_parts(item.text)
        faults = {
            "Last error": item.status != COMPLETE and about.last_error,
            "A reviewer found": self._objections(item),
        }
        return {
            "work": BriefPart(heading, "\n".join(work), shown),
            "questions": BriefPart(
                "Questions and answers", self._questions(item, about.hold), f"planner log --item {self.id}"
            ),
            "error": BriefPart(
                "What went wrong last time",
                "\n".join(f"{name}: {said}" for name, said in faults.items() if said),
                shown,
            ),
            "contract": BriefPart(contract, scope if self._builds else _ORDER.sub("", scope), shown),
            "changed": BriefPart(
                "Changed in the PRD", "\n\n".join(filter(None, diffs)), "planner diff" if self.drift else shown
            ),
            "text": BriefPart("PRD text", "\n\n".join(passages), shown),
        }

    def _questions(self, item: Item, hold: str | None) -> str:
        lines = []
        for question in self._loaded.ledger.of(item).questions:
            lines += [f"Question: {text}" for text in question.asked]
            if question.answered_by and question.answered_by.note:
                lines.append(f"Answer: {question.answered_by.note.text}")
            elif hold == BLOCKED:
                answer = as_typed_here(self._loaded.plan.project, f'planner mark {self.id} planned --note "the answer"')
                lines.append(f"It has no answer yet. A person gives one with `{answer}`.")
            else:
                lines.append("The work was freed with no answer.")
        return "\n".join(lines)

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
        decisions = decisions_in(document)
        own = self._bearing_on_the_work(decisions)
        given = {unit for decision in own for unit in decision.units}
        targets = self._targets()
        for target in targets:
            given.update([target.unit] if target.unit else target.section.prose)
        beside = [unit for unit in self._beside_the_work(targets) if unit not in given]
        given.update(beside)
        around = {section for target in targets for section in (target.section, *target.section.ancestors())}
        rules = standing_rules(document, title, text, given, around)
        quoted = _on_one_line(re.sub(r"\[-.*?-\]|\{\+|\+\}|(?m:^> ?)", "", text))
        return {
            "beside": BriefPart("What the PRD says around it", "\n\n".join(_by_section(beside)), whole),
            "decided": BriefPart.listing(
                "Decided in the PRD",
                [decision.text for decision in own if _on_one_line(decision.text) not in quoted],
                whole,
            ),
            "rules": BriefPart("Rules for all the work", "\n\n".join(rules), whole),
            "about": BriefPart("About the project", "\n\n".join(goals(document, given)), whole),
            "excluded": BriefPart("Not to be built", "\n\n".join(exclusions(document)), whole),
        }

    def _targets(self) -> list[Target]:
        """The subtask's own text in the PRD, which the brief gives in full."""
        if not self._item or not self._item.is_subtask or self._loaded is not self._main:
            return []
        try:
            return SessionLinks(self._main).work(self._item).targets
        except SessionFileError:
            return []

    def _beside_the_work(self, targets: list[Target]) -> list[Unit]:
        """The blocks that have no subtask and go with this one, the nearest first."""
        if not targets:
            return []
        units = [
            block.unit
            for block, place in session_fates(SessionLinks(self._main)).items()
            if block.unit and place.fate is Fate.BRIEF and any(work.item is self._item for work in place.works)
        ]
        return sorted(units, key=lambda unit: min(abs(unit.line - target.line) for target in targets))

    def _listed_under(self) -> list[str]:
        """A nested item, such as `ask for its number`, means little without the one above it."""
        nested = [target.unit for target in self._targets()[:1] if target.unit and target.unit.under]
        return [unit_title(above) for unit in nested for above in unit.section.units if above.line == unit.under]

    def _bearing_on_the_work(self, decisions: list[PrdQuestion]) -> list[PrdQuestion]:
        """The nearest first. One that names no work may bear on any, and so may a statement such as `Language: Go`."""
        if not decisions or not self._item:
            return []
        ledger, subtasks = self._main.own_ledger, self._main.backlog.subtasks()
        others = [other for other in subtasks if other.status != OBSOLETE and not ledger.of(other).link.kind]
        works = [self._item, *(other for other in others if other is not self._item)]
        weights = bearing([decision.key for decision in decisions], [(work.title, work.text) for work in works])
        ranked = sorted(zip(decisions, weights, strict=True), key=lambda entry: -entry[1].get(0, 0))
        return [decision for decision, reached in ranked if 0 in reached or not reached or not decision.asks]

    def _facts(self) -> str:
        progress = measure(self._loaded.backlog.subtasks())
        facts = [f"Session {self._loaded.session.key}: {progress.complete} of {progress.total} subtasks are Complete."]
        project = self._loaded.plan.project
        facts.append(f"The whole PRD is in {project.code.disk.display_path(project.prd_path())}.")
        if self.stale and self.idle:
            facts.append(f"The plan last changed {_age(self.idle)} ago. That is stale: check the code against it.")
        if self._caller.role:
            facts.append(f"Your role is {self._caller.role}.")
        return "\n".join([*facts, *self._loaded.journal_warnings(), *self._warnings])

    def _framing(self) -> tuple[str, str]:
        """The headings for the work and for its contract."""
        if self._builds:
            return "Your work", "Contract"
        if self._only_judges:
            return "The work to check", "What it must do, which you check and do not build"
        return "The work that is next for a builder", "Its contract"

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
            if self._builds:
                commands.append(f'planner mark {self.id} blocked --note "your question"{who}')
        else:
            commands.append("planner status")
        return "\n".join(commands)


def _by_section(units: list[Unit]) -> list[str]:
    grouped: dict[Section, list[Unit]] = {}
    for unit in units:
        grouped.setdefault(unit.section, []).append(unit)
    return [passage for section, own in grouped.items() for passage in under_heading(section, own)]


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _age(hours: float) -> str:
    return f"{hours * 60:.0f} min" if hours < 2 else f"{hours:.0f} hours"
