"""`review`: have someone judge one subtask, or the whole product, against the PRD."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item
from planner.core.durations import parse_seconds
from planner.core.exchange.verdicts import SCHEMA, ReviewAnswer
from planner.core.fields import Json
from planner.core.journal.evidence import Review
from planner.core.journal.records import Record
from planner.core.prd.includes import MAX_PRD_BYTES
from planner.core.prd.requirement_ids import canonical_label
from planner.core.trace.clauses import Kind
from planner.errors import PlannerError, UsageError
from planner.runner.launcher import Launcher, reviewer_for
from planner.runner.processes import Processes, Stopped
from planner.runner.readiness import require_repository
from planner.runner.record import Usage
from planner.runner.review import Reviewer
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.inputs import read_input
from planner.services.load.drift import check_drift
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import LoadedSession, Plan
from planner.services.proof.clauses import Clauses
from planner.services.proof.current_evidence import CodeNow
from planner.services.proof.judged_code import JudgedCode
from planner.services.proof.verdicts import Judged, Verdicts, VerdictView
from planner.services.review.changes import work_of, working_files_as_a_commit
from planner.services.review.findings import findings_in, make_bugs, open_bugs
from planner.services.review.questions import (
    Question,
    about_product,
    about_subtask,
    clauses_to_accept,
    in_parts,
    not_yet_judged,
)
from planner.services.transaction import transaction
from planner.store.code import code_tree
from planner.store.local.pending_evidence import EvidenceFiles
from planner.store.project import Location
from planner.store.secrets import masked


@dataclass
class Reviewed:
    item: str | None  # None for the product
    keys: list[str] = field(default_factory=list)  # what is, or was, to be judged
    prompt: str | None = None  # if there was no agent and no answer
    schema: Json = field(default_factory=lambda: SCHEMA)
    parts_left: int = 0  # of a long PRD, after this one
    verdicts: list[VerdictView] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)  # for a person to judge
    bugs: list[str] = field(default_factory=list)  # the open ones for what is unmet
    tokens: int = 0
    cost: float = 0
    ok: bool = True
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Subject:
    """What is to be judged: one subtask or, with no item, the product."""

    loaded: LoadedSession
    item: Item | None
    questions: list[Question]
    commit: str | None = None  # the code to judge; None for the working files
    tree: str | None = None  # its fingerprint, for the working files
    source: str = ""  # likewise, without what tools leave, for a subtask


def review(
    id: str | None = None,
    project: Location | None = None,
    *,
    answer: Location | bytes | None = None,
    host: str | None = None,
    command: str | None = None,
    host_flags: Sequence[str] = (),
    timeout: str | float = "60m",
    print: bool = False,
    agent: str | None = None,
    role: str | None = None,
) -> Reviewed:
    """Judge a subtask's commits or, with no id, the product against the whole PRD. An unmet verdict becomes a bug.

    The judge is a `host`, a `command` or the settings' reviewer. With none of them, or with `print`, the result holds
    the prompt, and `answer` then takes a file or these bytes.
    """
    plan, caller = Plan.at(project), Caller(agent, role)
    if answer is not None and any((host, command, host_flags, print)):
        raise UsageError("--answer goes with no agent, and not with --print.", "Give one of them.")
    subject = _subject(plan, id)
    result = Reviewed(subject.loaded.id_of(subject.item) if subject.item else None)
    check_drift(plan.current, result.warnings)
    if not subject.questions:
        return result
    if answer is not None:
        text = masked(read_input(plan.project, answer, MAX_PRD_BYTES).text)
        _take_answer(subject, ReviewAnswer(text), caller, result)
        return result
    launcher = None if print else reviewer_for(plan.project, host, command, as_list(host_flags), SCHEMA)
    if launcher:
        _ask_agent(subject, launcher, parse_seconds(timeout), caller, result)
    else:
        _give_prompt(subject, result)
    return result


def _give_prompt(subject: _Subject, result: Reviewed) -> None:
    question, *later = _waiting(subject) or subject.questions
    result.keys, result.prompt, result.parts_left = question.keys, question.prompt, len(later)
    if subject.item:
        identity = subject.loaded.ledger.of(subject.item).identity
        EvidenceFiles(subject.loaded.plan.project).note_prompt(identity, subject.source)


def _subject(plan: Plan, id: str | None) -> _Subject:
    loaded, item = open_scope(plan, id)
    if not item:
        questions = [about_product(loaded, part) for part in in_parts(clauses_to_accept(Clauses(loaded)))]
        return _Subject(loaded, None, questions, tree=code_tree(plan.project))
    if not item.is_subtask:
        raise UsageError(f"{loaded.id_of(item)} is not a subtask.", "Name one, or give no id to judge the product.")
    change, commit = work_of(loaded, item)
    question = about_subtask(loaded, item, change, None if commit == plan.project.commit else commit)
    if commit:
        return _Subject(loaded, item, [question], commit)
    code = CodeNow(plan.project)
    return _Subject(loaded, item, [question], tree=code.tree, source=code.source)


def _waiting(subject: _Subject) -> list[Question]:
    """The parts of a review of the product that the code as it stands has yet to get."""
    if subject.item or not subject.tree:
        return []
    keys = {clause.key for clause in not_yet_judged(Verdicts(Plan(subject.loaded.plan.project).open()), subject.tree)}
    return [question for question in subject.questions if not keys.isdisjoint(question.keys)]


def _take_answer(subject: _Subject, answer: ReviewAnswer, caller: Caller, result: Reviewed) -> None:
    """Record a reviewer's answer. It may answer several parts at once, and must answer each of them whole."""
    project = subject.loaded.plan.project
    caller.require(project, "judge")
    answered = [question for question in subject.questions if any(map(answer.names, question.keys))]
    code, by = JudgedCode(project, subject.commit), caller.name_in(project)
    reviews = [(question, question.review_from(answer, code, by)) for question in answered or subject.questions[:1]]
    if subject.item:
        _go_by_the_prompt(subject, subject.item, result)
    for question, given in reviews:
        _record(subject, question, given, caller, result, Usage())
    result.parts_left = len(_waiting(subject))


def _go_by_the_prompt(subject: _Subject, item: Item, result: Reviewed) -> None:
    """Take an answer to be about the code that its prompt showed. A prompt is answered once."""
    files, identity = EvidenceFiles(subject.loaded.plan.project), subject.loaded.ledger.of(item).identity
    shown = files.source_in_prompt(identity)
    files.note_prompt(identity, "")
    if not shown or not subject.source:
        return
    if shown != subject.source:
        subject.tree, subject.source = None, shown
        result.warnings.append(
            f"The code has changed since the prompt was made. Run `planner review {result.item}` again."
        )


def _ask_agent(subject: _Subject, launcher: Launcher, seconds: float, caller: Caller, result: Reviewed) -> None:
    project = subject.loaded.plan.project
    caller.require(project, "judge")
    subject.loaded.require_writable()
    require_repository(project)
    launcher.require_usable()
    reviewer = Reviewer(project, launcher, Processes(), seconds)
    commit = subject.commit or working_files_as_a_commit(project)
    try:
        with reviewer.processes.stopping_on_signals():
            for question in _waiting(subject) or subject.questions:
                turns: list[Usage] = []
                given = reviewer.judge(question, commit, turns.append)
                _record(subject, question, given, caller, result, reduce(Usage.plus, turns))
    except Stopped:
        raise PlannerError("interrupted", "The reviewer was stopped.", "Run it again to go on.") from None


def _record(
    subject: _Subject, question: Question, given: Review, caller: Caller, result: Reviewed, spent: Usage
) -> None:
    clauses = [*question.own, *question.rules]
    given = given._replace(trees=[subject.tree] if subject.tree else [], source=subject.source)
    with transaction(subject.loaded.plan.project.root, caller, "judge") as change:
        loaded, items = change.open_items(as_list(question.item), None)
        mentions = [item.as_mention() for item in items]
        record = Record("review", review=given, items=mentions, tokens=spent.tokens, cost=spent.cost)
        record = change.save(loaded, record)
        findings = findings_in(given, clauses)
        if all(item.status == COMPLETE for item in items):  # open work needs no bug, as its builder gets the verdict
            make_bugs(change, findings)
    bugs = open_bugs(Plan(change.project))
    result.keys += question.keys
    result.tokens += spent.tokens or 0
    result.cost += spent.cost or 0
    for clause, verdict in zip(clauses, given.verdicts, strict=True):
        result.verdicts.append(Judged(verdict, given, record, question.item).view(clause))
        needs_an_answer = verdict.is_own and clause.kind is not Kind.TEXT
        if verdict.met is False:
            result.unmet.append(clause.key)
            result.bugs += as_list(bugs.get(canonical_label(clause.key)))
        elif verdict.met is None and needs_an_answer:
            result.unclear.append(clause.key)
    result.ok = not result.unmet
