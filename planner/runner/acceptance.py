"""The end of a reviewed run: judge the product against the PRD, build what is unmet, and judge that again."""

from collections.abc import Callable
from functools import partial

from planner.core.backlog.status import COMPLETE
from planner.core.first_few import listing
from planner.core.journal.records import Record
from planner.core.prd.requirement_ids import canonical_label
from planner.core.trace.clauses import Clause, Kind
from planner.errors import PlannerError
from planner.runner.commits import commit_record
from planner.runner.host_trouble import review_through_outages
from planner.runner.outcomes import Aborted
from planner.runner.record import Usage
from planner.runner.results import EventKind, RunEvent
from planner.runner.review import Reviewer
from planner.runner.state import RunState
from planner.services.caller import Caller
from planner.services.proof.verdicts import Verdicts
from planner.services.review.findings import UnmetClause, findings_in, has_bug_since, make_bugs, open_bugs
from planner.services.review.questions import about_product, clauses_to_accept, in_parts, not_yet_judged
from planner.services.transaction import transaction
from planner.store.code import code_tree

_ROUNDS, _BUGS_IN_A_ROUND = 2, 20
_STILL_UNMET = f"It is still not met after {_ROUNDS} rounds of mending."


class Acceptance:
    def __init__(self, run: RunState, reviewer: Reviewer, agent: str) -> None:
        self._run, self._reviewer, self._agent = run, reviewer, agent
        self._trees: list[str] = []  # the code that has been judged, newest first

    def judge_and_mend(self, build: Callable[[], bool]) -> None:
        """Reviews the product, and has `build` mend it. That works through the queue, and says if it finished."""
        run = self._run
        if not any(item.status == COMPLETE for item in run.plan.current().open().backlog.subtasks()):
            return
        run.require_clean_root()
        is_at_the_end = self._go_through_rounds(build)
        self._report(is_at_the_end=is_at_the_end)

    def _go_through_rounds(self, build: Callable[[], bool]) -> bool:
        """Returns False if the run stopped before it had built all the bugs of a round."""
        run = self._run
        clauses = not_yet_judged(self._verdicts(), code_tree(run.project))
        for _ in range(_ROUNDS):
            if not self._judge(clauses, hold=None):
                return True
            if not build():
                return False
            being_mended = open_bugs(run.plan.current())
            clauses = [clause for clause in self._judged(False) if canonical_label(clause.key) not in being_mended]
        self._judge(clauses, hold=_STILL_UNMET)
        return True

    def _tell(self, kind: EventKind, text: str) -> None:
        self._run.tell(RunEvent(kind, text, self._agent, title="The product"))

    def _verdicts(self) -> Verdicts:
        return Verdicts(self._run.plan.current().open())

    def _judged(self, met: bool | None) -> list[Clause]:
        """The clauses whose last verdict on the product is this."""
        verdicts, found = self._verdicts(), []
        for clause in clauses_to_accept(verdicts.clauses):
            last = verdicts.on_the_product(clause)
            if not last or last.verdict.wording != clause.wording:
                continue
            if last.verdict.met is met:
                found.append(clause)
        return found

    def _judge(self, clauses: list[Clause], hold: str | None) -> list[str]:
        """Has the reviewer judge these clauses, and returns the ids of the bugs made for those that are not met."""
        run = self._run
        self._trees.insert(0, code_tree(run.project))
        findings = self._left_without_a_bug(clauses)
        for part in in_parts(clauses):
            if not run.has_stopped():
                findings += self._judge_part(part)
        with transaction(run.project, Caller(self._agent, automated=True)) as change:
            bugs = make_bugs(change, findings, _BUGS_IN_A_ROUND, hold)
        if hold:
            run.result.held += bugs
        elif findings:
            keys = listing([finding.clause.key for finding in findings], 8)
            self._tell("retry", f"{keys} not met; new bugs: {len(bugs)}")
        commit_record(run, "Record the review of the product")
        return bugs

    def _left_without_a_bug(self, to_judge: list[Clause]) -> list[UnmetClause]:
        """What an earlier run found, and was stopped before it could make a bug of. Nobody would judge it again."""
        plan, verdicts = self._run.plan.current(), self._verdicts()
        being_mended, keys = open_bugs(plan), {clause.key for clause in to_judge}
        found = []
        for clause in self._judged(False):
            if clause.key in keys or canonical_label(clause.key) in being_mended:
                continue
            last = verdicts.on_the_product(clause)
            if last and not has_bug_since(plan, clause.key, last.record):
                found.append(UnmetClause(clause, last.verdict))
        return found

    def _judge_part(self, part: list[Clause]) -> list[UnmetClause]:
        run, spent = self._run, Usage()

        def spend(more: Usage) -> None:
            nonlocal spent
            spent = spent.plus(more)
            run.spend(more)

        question = about_product(run.plan.current().open(), part)
        ask = partial(self._reviewer.judge, question, run.root.head, spend, watch=partial(self._tell, "activity"))
        try:
            review = review_through_outages(run, ask, partial(self._tell, "step"))
        except Aborted:
            return []
        except PlannerError as error:
            if not run.result.stopped:
                run.stop("blocked", f"The product was not reviewed. {error.message}\n{error.hint}")
            return []
        run.require_its_branch()
        review = review._replace(trees=list(dict.fromkeys(self._trees)))
        run.recorder.note(review.by, Record("review", review=review, tokens=spent.tokens, cost=spent.cost))
        return findings_in(review, part)

    def _report(self, *, is_at_the_end: bool) -> None:
        result = self._run.result
        result.unmet = [clause.key for clause in self._judged(False)]
        verdicts, unclear = self._verdicts(), []
        settled = {clause.key for clause in self._judged(True)}.union(result.unmet)
        for clause in self._judged(None):
            last = verdicts.last(clause)
            if last and last.met:
                settled.add(clause.key)  # by a person
            elif clause.kind is not Kind.TEXT:
                unclear.append(clause.key)
        result.unclear = [key for key in dict.fromkeys(result.unclear + unclear) if key not in settled]
        has_nothing_else_stopped_it = is_at_the_end and not result.stopped
        if result.unmet and has_nothing_else_stopped_it:
            self._run.stop("blocked", f"The review of the product found {listing(result.unmet, 8)} not met.")
