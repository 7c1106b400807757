"""Starting the agent that the user named."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from planner.core.fields import Json
from planner.core.shell_quotes import command_line, is_batch_file
from planner.errors import PlannerError, UsageError
from planner.hosts import HOSTS, NO_BRIEF, host_named
from planner.hosts.base import Agent, Options
from planner.hosts.custom_command import CustomCommand
from planner.hosts.replies import Output, Reply, Trouble
from planner.runner.processes import TIMED_OUT, CannotStart, Ended, Processes
from planner.runner.watcher import Watcher
from planner.store.project import Project
from planner.store.settings import BUILDER, FALLBACK, REVIEWER, NamedAgent

_HOW_TO_NAME = f"Give --with {'|'.join(HOSTS)}, or --command CMD for any other."
_PROMPT = "prompt.md"
_NOT_STARTED = 127  # as a shell has it


class Launcher:
    """A named host with the user's own flags, or any shell command."""

    def __init__(
        self,
        host: str | None,
        command: str | None,
        flags: Sequence[str],
        *,
        reads_only: bool = False,
        schema: Json | None = None,
    ) -> None:
        """A `schema` makes it a reviewer, which no flag can let do more than read."""
        self.host = host  # None for a shell command
        self._command = command
        self._agent = _choose_agent(host, command or "")
        self._options = Options(tuple(flags), reads_only)
        if schema is not None:
            self._options = Options(self._agent.reading_flags(flags), reads_only=True, schema=schema)
        self.name = self._agent.name

    def as_reviewer(self, schema: Json) -> "Launcher":
        """The same host or command, reading only, and with none of this one's flags."""
        return Launcher(self.host, self._command, (), schema=schema)

    def measures(self, quantity: str) -> bool:
        return quantity in self._agent.measures

    def typed(self, project: Project, budget: float | None = None) -> str:
        """The command as a person would type it."""
        command = self._agent.command(project, self._options._replace(budget=budget))
        if isinstance(command, str):
            return command
        return command_line(command)

    def require_usable(self) -> None:
        self._agent.require_usable(self._options)

    def cautions(self, project: Project) -> list[str]:
        """What a user should know before a run. The audit after each attempt stands in for a guard that is off."""
        said = self._agent.cautions(self._options)
        if reason := self._agent.why_unguarded(project, self._options):
            said.append(f"The guard is off, {reason}. The plan is still audited after each attempt.")
        return said

    def ask(
        self,
        project: Project,
        prompt: str,
        processes: Processes,
        logs: Path,
        *,
        seconds: float,
        environment: Mapping[str, str],
        budget: float | None = None,
        resume: Reply | None = None,
        watch: Callable[[str], None] = lambda doing: None,
    ) -> tuple[Ended, Reply]:
        """Run one turn. The prompt goes in on stdin, where no length is too great.

        `resume` is the reply of a turn that trouble cut off. `watch` hears each thing that the agent does.
        """
        project.disk.write(logs / _PROMPT, prompt.encode(errors="replace"))
        options = self._options._replace(budget=budget, logs=logs)
        for name, text in self._agent.files(options).items():
            project.disk.write(logs / name, text.encode())
        environment = {**_path_with_planner(), "PLANNER_PROJECT": str(project.root), **environment}
        environment |= self._agent.environment(options)
        if options.schema is not None:
            environment[NO_BRIEF] = "1"
        elif resume and resume.session:
            resuming = options._replace(session=resume.session, session_tokens=resume.session_tokens)
            ended, reply = self._run(project, resuming, processes, seconds, environment, watch)
            if not _is_session_unknown(ended, reply):
                return ended, self._counted(reply, resume)
        ended, reply = self._run(project, options, processes, seconds, environment, watch)
        return ended, self._counted(reply, Reply())

    def _run(
        self,
        project: Project,
        options: Options,
        processes: Processes,
        seconds: float,
        environment: Mapping[str, str],
        watch: Callable[[str], None],
    ) -> tuple[Ended, Reply]:
        stdout, stderr = options.logs / "agent.out", options.logs / "agent.err"
        watcher = Watcher(self._agent, stdout, stderr, watch)
        try:
            ended = processes.run(
                _startable(self._agent.command(project, options)),
                project.code.root,
                stdout,
                seconds=seconds,
                stdin=options.logs / _PROMPT,
                errors=stderr,
                environment=environment,
                meanwhile=watcher.look,
                should_end=lambda: self._agent.is_stuck(stdout),
            )
        except CannotStart as error:
            return Ended(_NOT_STARTED, 0, timed_out=False), Reply(trouble=Trouble(f"it could not be started: {error}"))
        watcher.look(is_last=True)
        has_failed = ended.exit > 0 and ended.exit != TIMED_OUT
        return ended, self._agent.read(Output(ended.exit, has_failed, stdout, stderr), options)

    def _counted(self, reply: Reply, earlier: Reply) -> Reply:
        """The reply with what this turn alone spent, and with the session's totals for the next resume."""
        if reply.session not in (None, earlier.session):
            earlier = Reply()
        if self._agent.reports_whole_session:
            # A figure below the earlier total shows that the host has begun to count again.
            if reply.tokens is not None and reply.tokens < earlier.session_tokens:
                earlier = Reply()
            if reply.tokens is not None:
                reply = reply._replace(tokens=reply.tokens - earlier.session_tokens)
            if reply.cost is not None:
                reply = reply._replace(cost=max(reply.cost - earlier.session_cost, 0))
        return reply._replace(
            session_tokens=earlier.session_tokens + (reply.tokens or 0),
            session_cost=earlier.session_cost + (reply.cost or 0),
        )


def _is_session_unknown(ended: Ended, reply: Reply) -> bool:
    """Whether a host that was asked to resume a session failed by itself, and opened none."""
    if reply.session or ended.timed_out:
        return False
    return ended.exit != 0


def builder_for(project: Project, host: str | None, command: str | None, flags: Sequence[str]) -> Launcher:
    """The agent that `host` or `command` names. Failing that the settings' builder, with `flags` after its own."""
    if host or command:
        return Launcher(host, command, flags)
    named = _named_builder(project)
    return Launcher(named.host, named.command, [*named.flags, *flags])


def reader_for(project: Project, host: str | None, command: str | None, flags: Sequence[str]) -> Launcher:
    """As `builder_for`, with tools that only read. Flags in the settings that would widen them are left out."""
    if host or command:
        return Launcher(host, command, flags, reads_only=True)
    named = _named_builder(project)
    own_flags = _choose_agent(named.host, named.command or "").reading_flags(named.flags)
    return Launcher(named.host, named.command, [*own_flags, *flags], reads_only=True)


def reviewer_for(
    project: Project, host: str | None, command: str | None, flags: Sequence[str], schema: Json
) -> Launcher | None:
    """The agent that `host` or `command` names, or else the settings' reviewer. It only reads."""
    if host or command:
        return Launcher(host, command, flags, schema=schema)
    if named := _named_agent(project, REVIEWER):
        return Launcher(named.host, named.command, [*named.flags, *flags], schema=schema)
    if flags:
        raise _no_agent(REVIEWER)
    return None


def fallback_for(project: Project) -> Launcher | None:
    """The settings' agent for a subtask's last attempt, and for while the builder's host is limited."""
    if named := _named_agent(project, FALLBACK):
        return Launcher(named.host, named.command, named.flags)
    return None


def _named_builder(project: Project) -> NamedAgent:
    named = _named_agent(project, BUILDER)
    if not named:
        raise _no_agent(BUILDER)
    return named


def _named_agent(project: Project, name: str) -> NamedAgent | None:
    """An agent of the settings. Its host is checked only now, so that a newer planner's stops no other command."""
    named = project.settings.agents.get(name)
    if not named:
        return None
    if named.host and named.host not in HOSTS:
        message = f"'{named.host}' in [agents.{name}] is not a host."
        raise PlannerError("invalid-settings", message, f"Use one of: {', '.join(HOSTS)}; or set `command` instead.")
    return named


def _no_agent(name: str) -> UsageError:
    return UsageError("Name one agent.", f"{_HOW_TO_NAME} Or set [agents.{name}] in planner.toml.")


def _choose_agent(host: str | None, command: str) -> Agent:
    if bool(host) == bool(command.strip()):  # both, or neither
        raise UsageError("Name one agent.", _HOW_TO_NAME)
    if not host:
        return CustomCommand(command)
    if host not in HOSTS:
        raise UsageError(f"'{host}' is not a host.", f"Use one of: {', '.join(HOSTS)}; or give --command CMD.")
    return host_named(host)


def _startable(command: str | list[str]) -> str | list[str]:
    if isinstance(command, str):
        return command
    words = [shutil.which(command[0]) or command[0], *command[1:]]
    if is_batch_file(words[0]):
        return command_line(words)  # subprocess would quote a list for the program alone, and not for cmd.exe
    return words


def _path_with_planner() -> dict[str, str]:
    if shutil.which("planner"):
        return {}
    return {"PATH": os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])}
