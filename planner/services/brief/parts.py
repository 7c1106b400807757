"""What a brief says, before it is fitted to a budget."""

import re
from datetime import UTC, datetime

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.order import BLOCKED
from planner.core.backlog.progress import measure
from planner.core.backlog.scope_text import telling_parts
from planner.core.backlog.status import CLOSED, COMPLETE, IMPLEMENTING, OBSOLETE
from planner.core.backlog.tree import Item
from planner.core.budget import BriefPart
from planner.core.delta.fates import Fate
from planner.core.draft.decisions import work_concerned
from planner.core.draft.rules import exclusions, goals, rules_by_relevance, under_heading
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
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.proof.checks import commands_for
from planner.services.proof.provenance import Provenance
from planner.services.proof.recorded_tests import RecordedTests
from planner.services.results.details import Details, Shown
from planner.services.results.history import recent_history
from planner.services.sessions.changed_requirement import changed_since
from planner.store.all_projects import as_typed_here

_ORDER = re.compile(r"\A(?:Build this|Fix this bug):\n")


class Briefing:
    """Gathers the parts of one brief."""

    def __init__(self, loaded: LoadedSession, item: Item | None, caller: Caller, state: str) -> None:
        self._loaded, self._item, self._caller, self._state = loaded, item, caller, state
        self._main = loaded.main
        self._warnings: list[str] = []
        self.drift = self._main.is_current and check_drift(self._main.session, self._warnings)
        self.idle: float | None = None
        for last in recent_history(loaded, 1):
            self.idle = (datetime.now(UTC) - datetime.fromisoformat(last.time)).total_seconds() / 3600
        self.stale = (self.idle or 0) > loaded.plan.project.settings.stale_hours
        self._builds = caller.can(loaded.plan.project, "mark")
        self._only_judges = caller.only_judges(loaded.plan.project)
        self.id = loaded.id_of(item) if item else None

    def parts(self) -> dict[str, BriefPart]:
        """All the parts by name, in no order. One with no text is not printed."""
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
        work_title, contract_title = self._headings()
        scope = telling_parts(item.text)
        if not self._builds:
            scope = _ORDER.sub("", scope)
        quoted = _on_one_line(re.sub(r"(?m)^> ?", "", item.text))
        passages = [
            f"[{passage.selector}] {passage.text}" for passage in about.prd if _on_one_line(passage.text) not in quoted
        ]
        return {
            "work": BriefPart(work_title, self._summary(item, about), shown),
            "questions": BriefPart(
                "Questions and answers", self._questions(item, about.hold), f"planner log --item {self.id}"
            ),
            "error": BriefPart("What went wrong last time", self._faults(item, about), shown),
            "contract": BriefPart(contract_title, scope, shown),
            "changed": self._changes(item, about, quoted),
            "text": BriefPart("PRD text", "\n\n".join(passages), shown),
        }

    def _summary(self, item: Item, about: Shown) -> str:
        parents = [parent.title for parent in item.ancestors()[::-1]] + self._listed_under()
        facts = {
            "Step reached": about.step,
            "Attempts": about.attempts,
            "Held by": about.claimed_by,
            "On hold": _hold_in_words(about),
            "Waits for": ", ".join(about.blocked_by),
            "Files of the work that it follows": listing(Provenance(self._loaded).of_ids(about.follows).files, 30),
            "Tests of the work that it follows": listing(RecordedTests(self._loaded).of_ids(about.follows), 30),
            "Checks": "; ".join(f"`{command}`" for command in commands_for(self._loaded, item)),
            "Part of": " > ".join(title for title in dict.fromkeys(parents) if title != item.title),
        }
        lines = [f"{name}: {value}" for name, value in facts.items() if value]
        return "\n".join([f"{self.id} {item.title} ({item.status})", *lines])

    def _faults(self, item: Item, about: Shown) -> str:
        lines = []
        if about.last_error and item.status != COMPLETE:
            lines.append(f"Last error: {about.last_error}")
        if objections := self._objections(item):
            lines.append(f"A reviewer found: {objections}")
        return "\n".join(lines)

    def _changes(self, item: Item, about: Shown, quoted: str) -> BriefPart:
        """The edits to the subtask's requirement, but for those that its own text has `quoted`."""
        diffs = [edit.diff for edit in about.edits if _on_one_line(edit.diff) not in quoted]
        command = f"planner show {self.id}"
        if self.drift:
            diffs.append(changed_since(self._loaded.plan, self._loaded.session.key, item.id))
            command = "planner diff"
        return BriefPart("Changed in the PRD", "\n\n".join(diff for diff in diffs if diff), command)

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
        """What `planner review` found not met. The objections of a run's reviewer are in the last error."""
        record = self._loaded.ledger.of(item).reviewed_by
        if not record or record.error:
            return ""
        if not record.review:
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
        own = self._decisions_about_the_work(decisions)
        given = {unit for decision in own for unit in decision.units}
        targets = self._targets()
        for target in targets:
            if target.unit:
                given.add(target.unit)
            else:
                given.update(target.section.prose)
        beside = [unit for unit in self._beside_the_work(targets) if unit not in given]
        given.update(beside)
        around = {section for target in targets for section in (target.section, *target.section.ancestors())}
        rules = rules_by_relevance(document, title, text, given, around)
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
        if not self._item or not self._item.is_subtask:
            return []
        if self._loaded.session.owner:  # a bug's text is in its report
            return []
        try:
            return SessionLinks(self._main).work(self._item).targets
        except SessionFileError:
            return []

    def _beside_the_work(self, targets: list[Target]) -> list[Unit]:
        """The blocks that have no subtask and go with this one, the nearest first."""
        if not targets:
            return []
        units = []
        for block, place in SessionLinks(self._main).fates().items():
            goes_with_it = place.fate is Fate.BRIEF and any(work.item is self._item for work in place.works)
            if block.unit and goes_with_it:
                units.append(block.unit)
        return sorted(units, key=lambda unit: min(abs(unit.line - target.line) for target in targets))

    def _listed_under(self) -> list[str]:
        """The title of the list item above this one. A nested one, such as `ask for its number`, means little alone."""
        targets = self._targets()
        unit = targets[0].unit if targets else None
        if not unit or not unit.under:
            return []
        return [unit_title(above) for above in unit.section.units if above.line == unit.under]

    def _decisions_about_the_work(self, decisions: list[PrdQuestion]) -> list[PrdQuestion]:
        """The PRD's decisions that bear on the subtask, the nearest first."""
        if not decisions or not self._item:
            return []
        ledger, subtasks = self._main.own_ledger, self._main.backlog.subtasks()
        others = [other for other in subtasks if other.status != OBSOLETE and not ledger.of(other).link.kind]
        works = [self._item, *(other for other in others if other is not self._item)]
        weights = work_concerned([decision.key for decision in decisions], [(work.title, work.text) for work in works])
        ranked = sorted(zip(decisions, weights, strict=True), key=lambda entry: -entry[1].get(0, 0))
        found = []
        for decision, reached in ranked:
            may_bear_on_any = not reached or not decision.asks  # it names no work, or is like `Language: Go`
            if 0 in reached or may_bear_on_any:
                found.append(decision)
        return found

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

    def _headings(self) -> tuple[str, str]:
        """The headings for the work and for its contract."""
        if self._builds:
            return "Your work", "Contract"
        if self._only_judges:
            return "The work to check", "What it must do, which you check and do not build"
        return "The work that is next for a builder", "Its contract"

    def _commands(self) -> str:
        commands = ["planner diff"] if self.drift else []
        may_mark = self._builds or self._only_judges
        if may_mark and self._item and self._item.status not in CLOSED:
            who = f" --as {quote(self._caller.agent)}" if self._caller.agent else ""
            commands += [command + who for command in self._commands_on(self._item)]
        else:
            commands.append("planner status")
        return "\n".join(commands)

    def _commands_on(self, item: Item) -> list[str]:
        loaded, commands = self._loaded, []
        may_claim = self._caller.agent and self._caller.can(loaded.plan.project, "claim")
        if may_claim and not ClaimStore(loaded.plan).holder(loaded, item):
            commands.append(f"planner next --claim --scope {self.id}")
        if item.status != IMPLEMENTING and self._builds:
            commands.append(f"planner mark {self.id} implementing")
        if commands_for(loaded, item):
            commands.append(f"planner verify {self.id}")
        done = f'planner mark {self.id} done --note "what you made"'
        if item.status == IMPLEMENTING and Dependencies(loaded.backlog).blockers(item):
            done += " --force"
        commands += [done, f'planner mark {self.id} failed --error "why"']
        if self._builds:
            commands.append(f'planner mark {self.id} blocked --note "your question"')
        return commands


def _hold_in_words(about: Shown) -> str | None:
    if about.hold in (None, "", BLOCKED):  # a question has a part of its own
        return about.hold
    return about.hold_reason or about.hold


def _by_section(units: list[Unit]) -> list[str]:
    grouped: dict[Section, list[Unit]] = {}
    for unit in units:
        grouped.setdefault(unit.section, []).append(unit)
    return [passage for section, own in grouped.items() for passage in under_heading(section, own)]


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _age(hours: float) -> str:
    return f"{hours * 60:.0f} min" if hours < 2 else f"{hours:.0f} hours"
