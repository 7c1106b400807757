"""Having a fresh agent answer a review's question, in a copy of the code."""

from collections.abc import Callable
from dataclasses import dataclass

from planner.core.exchange.verdicts import BAD_ANSWER, ReviewAnswer
from planner.core.journal.evidence import Review
from planner.errors import PlannerError
from planner.hosts import steers_agents
from planner.hosts.replies import Trouble
from planner.runner.launcher import Launcher
from planner.runner.processes import Processes
from planner.runner.record import Usage
from planner.services.proof.judged_code import JudgedCode
from planner.services.review.questions import Question
from planner.store.code_copy import copy_of
from planner.store.git_trees import Trees
from planner.store.local.outputs import new_output_folder
from planner.store.project import Project
from planner.store.secrets import masked
from planner.store.templates import render
from planner.store.working_tree import WorkingTree

_RETURNS = 2  # how often a bad answer goes back
_ANSWER_SHOWN = 20_000


class ReviewerTrouble(PlannerError):
    def __init__(self, trouble: Trouble, hint: str) -> None:
        super().__init__("host", f"The reviewer cannot work just now: {trouble.reason}", hint)
        self.trouble = trouble


@dataclass
class Reviewer:
    project: Project
    launcher: Launcher
    processes: Processes
    seconds: float
    budget: Callable[[], float | None] = lambda: None

    def judge(
        self,
        question: Question,
        commit: str,
        spend: Callable[[Usage], None],
        base: str = "",
        watch: Callable[[str], None] = lambda doing: None,
    ) -> Review:
        """Asks about a commit. Raises ReviewerTrouble, or an error with the code BAD_ANSWER, if it gets no review.

        What hosts read as instructions is as `base` has it, so that the builder cannot steer its reviewer.
        """
        name = f"reviewer-{self.launcher.name}"
        code = JudgedCode(self.project, commit)
        prompt = question.prompt
        environment = {"PLANNER_AGENT": name, "PLANNER_ROLE": "validator"}
        if question.item:
            environment["PLANNER_ITEM"] = question.item
        steering = list(filter(steers_agents, Trees(self.project).differing(base or commit, commit)))
        for _ in range(1 + _RETURNS):
            logs = new_output_folder(self.project, f"review-{question.item or 'product'}")
            # Under the project's folder, a host that trusts the project trusts the copy too.
            with copy_of(self.project, commit, logs / "code") as copy:
                WorkingTree(copy, ()).write_files(base, steering)
                ended, reply = self.launcher.ask(
                    copy,
                    prompt,
                    self.processes,
                    logs,
                    seconds=self.seconds,
                    environment=environment,
                    budget=self.budget(),
                    watch=watch,
                )
            spend(Usage(reply.tokens, reply.cost))
            where = f"Its output is in {self.project.disk.display_path(logs)}."
            if reply.trouble:
                raise ReviewerTrouble(reply.trouble, where)
            if ended.timed_out or reply.cut_short:
                raise PlannerError(
                    BAD_ANSWER, f"The reviewer did not finish: {reply.cut_short or 'out of time'}.", where
                )
            try:
                return question.review_from(ReviewAnswer(masked(reply.answer)), code, name)
            except PlannerError as error:
                problem, answer = error.message, reply.answer[-_ANSWER_SHOWN:]
            prompt = render(self.project, "review_again.md.j2", prompt=question.prompt, answer=answer, error=problem)
        raise PlannerError(BAD_ANSWER, f"The reviewer gave no valid answer in {1 + _RETURNS} tries. {problem}", where)
