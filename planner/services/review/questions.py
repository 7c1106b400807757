"""What a reviewer is asked: about one subtask's change, or about the product and a part of the PRD."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Item
from planner.core.draft.similarity import Similarity
from planner.core.exchange.verdicts import ReviewAnswer
from planner.core.journal.evidence import Review
from planner.core.journal.history import ItemHistory
from planner.core.trace.clauses import Clause, Kind
from planner.services.load.plan import LoadedSession
from planner.services.proof.clauses import Clauses
from planner.services.proof.judged_code import JudgedCode
from planner.services.proof.verdicts import Verdicts
from planner.store.local.run_file import is_agent_of_a_run
from planner.store.templates import render

_PART_LENGTH, _PART_KEYS = 30_000, 30
_LONGEST_DIFF = 80_000
_OPEN_WORK_LISTED = 60


@dataclass
class Change:
    """A subtask's work, with nothing that its builder said."""

    diff: str
    files: Sequence[str]
    changed_tests: Sequence[str] = ()
    lost_tests: Sequence[str] = ()
    existing: Sequence[str] = ()
    lacks_a_test: bool = False


@dataclass
class Question:
    prompt: str
    own: list[Clause]
    rules: list[Clause] = field(default_factory=list)  # those that a subtask only has to keep
    item: str | None = None

    @property
    def keys(self) -> list[str]:
        return [clause.key for clause in (*self.own, *self.rules)]

    def review_from(self, answer: ReviewAnswer, code: JudgedCode, by: str) -> Review:
        verdicts = [
            verdict._replace(wording=clause.wording, is_own=clause in self.own)
            for clause, verdict in zip((*self.own, *self.rules), answer.verdicts(self.keys, code.fault_in), strict=True)
        ]
        return Review(by, verdicts, needs_no_test=answer.needs_no_test)


def about_subtask(loaded: LoadedSession, item: Item, change: Change, commit: str | None = None) -> Question:
    """Make the question on a subtask.

    `commit` is named in the prompt, if the code to judge is not that in the reviewer's folder.
    """
    clauses = Clauses(loaded)
    own = clauses.of(loaded, item)
    rules = _nearest([rule for rule in clauses.all if rule.kind is Kind.RULE and rule not in own], item)
    siblings = {}
    for clause in own:
        siblings[clause.key] = [work for work in clause.works if work.is_open and work.item is not item]
    prompt = render(
        loaded.plan.project,
        "review_subtask.md.j2",
        id=loaded.id_of(item),
        item=item,
        own=own,
        siblings=siblings,
        answers=_answers([loaded.ledger.of(item), *_histories(clauses.main, own)]),
        rules=rules,
        change=change,
        diff=change.diff[:_LONGEST_DIFF],
        is_cut=len(change.diff) > _LONGEST_DIFF,
        commit=commit,
    )
    return Question(prompt, own, rules, loaded.id_of(item))


def _histories(main: LoadedSession, clauses: list[Clause]) -> list[ItemHistory]:
    return [main.ledger.of(work.item) for clause in clauses for work in clause.works if work.item]


def _answers(histories: list[ItemHistory]) -> list[tuple[str, str]]:
    """Each question on this work with its answer, but for those that a builder answered itself."""
    found = []
    for history in dict.fromkeys(histories):
        for asked, answer in history.questions:
            if not answer or is_agent_of_a_run(answer.actor):
                continue
            if answer.note:
                found.append((" ".join(asked), answer.note.text))
    return found


def _nearest(rules: list[Clause], item: Item) -> list[Clause]:
    """The rules nearest to a subtask, as many as fit in one part. The review of the product has them all."""
    similarity = Similarity([(item.title, item.text), *(("", rule.text) for rule in rules)]).neighbours(0)
    ranked = sorted(enumerate(rules, 1), key=lambda entry: -similarity.get(entry[0], 0))
    chosen = next(iter(in_parts([rule for _, rule in ranked])), [])
    return [rule for rule in rules if rule in chosen]


def clauses_to_accept(clauses: Clauses) -> list[Clause]:
    """All the clauses but those whose work is still open."""
    return [clause for clause in clauses.all if not any(work.is_open for work in clause.works)]


def not_yet_judged(verdicts: Verdicts, tree: str) -> list[Clause]:
    """The clauses to accept that have no verdict on this code and this wording."""
    trees, waiting = verdicts.trees_accepted_as(tree), []
    for clause in clauses_to_accept(verdicts.clauses):
        last = verdicts.on_the_product(clause)
        is_on_this_code = last is not None and not trees.isdisjoint(last.review.trees[:1])
        is_on_this_wording = last is not None and last.verdict.wording == clause.wording
        if not (is_on_this_code and is_on_this_wording):
            waiting.append(clause)
    return waiting


def in_parts(clauses: list[Clause]) -> list[list[Clause]]:
    parts: list[list[Clause]] = []
    length = 0
    for clause in clauses:
        length += len(clause.text)
        has_room = bool(parts) and len(parts[-1]) < _PART_KEYS
        if not has_room or length > _PART_LENGTH:
            parts.append([])
            length = len(clause.text)
        parts[-1].append(clause)
    return parts


def about_product(main: LoadedSession, clauses: list[Clause]) -> Question:
    unbuilt = [item.title for item in main.backlog.subtasks() if item.status not in CLOSED]
    of_kind: dict[Kind, list[Clause]] = {kind: [] for kind in Kind}
    for clause in clauses:
        of_kind[clause.kind].append(clause)
    prompt = render(
        main.plan.project,
        "review_product.md.j2",
        requirements=of_kind[Kind.REQUIREMENT],
        rules=of_kind[Kind.RULE],
        other=of_kind[Kind.TEXT],
        answers=_answers(_histories(main, clauses)),
        keys=[clause.key for clause in clauses],
        unbuilt=unbuilt[:_OPEN_WORK_LISTED],
        more_unbuilt=max(len(unbuilt) - _OPEN_WORK_LISTED, 0),
        prd=main.plan.project.code.disk.display_path(main.plan.project.prd_path()),
    )
    return Question(prompt, clauses)
