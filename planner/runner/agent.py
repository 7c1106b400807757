"""The agent's turn: its brief, and how the turn ended."""

from functools import partial
from typing import NamedTuple

from planner.hosts.replies import Reply
from planner.runner.checks import failures_in_words
from planner.runner.job import Job
from planner.runner.marks import find_item
from planner.runner.processes import Ended
from planner.runner.record import Usage
from planner.services.brief.brief import compose_brief
from planner.services.caller import Caller
from planner.store.disk import tail_of
from planner.store.local.agents import AgentFiles
from planner.store.local.outputs import file_name
from planner.store.project import Project
from planner.store.secrets import masked
from planner.store.templates import render

ROLE = "builder"
_FIRST_WORDS, _LAST_WORDS = 200, 600  # of a long answer, whose beginning is often its summary


class Turn(NamedTuple):
    last_words: str
    unfinished: str | None  # why it did not come to its end
    reply: Reply


def write_brief(job: Job, remark: str, *, keeps_work: bool) -> str:
    """Returns the brief, which is also saved with the plan. `remark` tells the agent what ended its last turn."""
    plan, caller = job.run.plan.current(), Caller(job.task.agent, ROLE, automated=True)
    loaded, item = find_item(plan, job.task)
    rules = render(
        plan.project,
        "run.md.j2",
        id=loaded.id_of(item),
        checks=job.checks,
        is_retry=job.failures > 0,
        keeps_work=keeps_work,
        requires_tests=job.run.settings.require_tests,
        is_reviewed=job.run.reviewer is not None,
    )
    closing = [remark, rules.strip()]
    if job.run.failing_at_start and not job.failures:
        failures = failures_in_words(job.run.failing_at_start)
        closing.append(f"The checks failed before any work, and must pass:\n{failures}")
    closing_text = "\n\n".join(part for part in closing if part)
    text = compose_brief(plan, caller, loaded.id_of(item), closing=closing_text)[0].text
    saved = loaded.session.path / "prps" / f"{file_name(item.id)}.md"
    plan.project.disk.write(saved, masked(text).encode(errors="replace"))
    AgentFiles(plan.project, job.task.agent).note_briefing(ROLE)
    return text


def take_turn(job: Job, project: Project, brief: str) -> Turn:
    run, task = job.run, job.task
    job.tell("step", "agent")
    environment = {
        "PLANNER_ITEM": task.id,
        "PLANNER_AGENT": task.agent,
        "PLANNER_ROLE": ROLE,
        "GIT_COMMITTER_NAME": task.agent,  # which tells its commits, stashes and resets from a person's
    }
    resume = None
    if job.interruption and job.interruption.agent == job.turn.agent:
        resume = job.interruption.reply
    job.interruption = None
    ended, reply = run.agents[job.turn.agent].ask(
        project,
        brief,
        run.processes,
        job.logs,
        seconds=run.limits.seconds,
        environment=environment,
        budget=run.budget,
        resume=resume,
        watch=partial(job.tell, "activity"),
    )
    job.spend(Usage(reply.tokens, reply.cost))
    last_words = _cut(masked(reply.answer).strip()) or tail_of(job.logs / "agent.err", _LAST_WORDS)
    job.turn = job.turn._replace(last_words=last_words, denied=reply.denied)
    return Turn(last_words, _why_unfinished(ended, reply, run.limits.seconds), reply)


def _why_unfinished(ended: Ended, reply: Reply, seconds: float) -> str | None:
    if ended.timed_out:
        return f"it ran out of time after {seconds:g} s"
    if reply.cut_short:
        return reply.cut_short
    if ended.exit:
        return f"it exited with {ended.exit}"
    return None


def _cut(answer: str) -> str:
    if len(answer) <= _FIRST_WORDS + _LAST_WORDS:
        return answer
    return f"{answer[:_FIRST_WORDS]} … {answer[-_LAST_WORDS:]}"
