"""How each agent host is started: with the permissions that the work needs, and no flag that trusts or bypasses."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from planner.core.backlog.file import MAX_TASKS_BYTES
from planner.errors import PlannerError, UsageError
from planner.runner.processes import Ended, Processes
from planner.runner.replies import (
    Reply,
    is_claude_logged_out,
    read_claude,
    read_codex,
    read_cursor,
    read_gemini,
    read_plain,
)
from planner.services.installing.hosts import guard_settings, is_installed
from planner.store.project import Project


class Host(NamedTuple):
    programs: tuple[str, ...]
    arguments: str
    building: str
    reading: str
    read: Callable[[int, Path, Path], Reply]
    overridden_by: tuple[str, ...]  # flags of the user's that take the place of `building`
    measures: tuple[str, ...] = ("tokens",)


HOSTS = {
    "claude": Host(
        programs=("claude",),
        arguments="-p --output-format stream-json --verbose",
        building="--permission-mode acceptEdits --allowedTools Bash,mcp__planner",
        reading="--allowedTools Read,Grep,Glob --disallowedTools Bash,Write,Edit,NotebookEdit,mcp__planner",
        read=read_claude,
        overridden_by=("--permission-mode", "--dangerously-skip-permissions", "--allowedTools", "--allowed-tools"),
        measures=("tokens", "cost"),
    ),
    "codex": Host(
        programs=("codex",),
        arguments="exec --json",
        building="-s workspace-write",
        reading="-s read-only --skip-git-repo-check",
        read=read_codex,
        overridden_by=("-s", "--sandbox", "--yolo", "--dangerously-bypass-approvals-and-sandbox"),
    ),
    "gemini": Host(
        programs=("gemini",),
        arguments="-o json",
        building="--approval-mode auto_edit",
        reading="--approval-mode default",
        read=read_gemini,
        overridden_by=("--approval-mode", "--yolo", "-y"),
    ),
    "cursor": Host(
        programs=("cursor-agent", "agent"),
        arguments="-p --output-format json",
        building="",
        reading="--mode ask",
        read=read_cursor,
        overridden_by=("--mode",),
    ),
}


class Launcher:
    """A named host with the user's own flags, or any shell command."""

    def __init__(
        self, host: str | None, command: str | None, flags: Sequence[str], *, reads_only: bool = False
    ) -> None:
        if bool(host) == bool(command and command.strip()):
            raise UsageError("Name one agent.", f"Give --with {'|'.join(HOSTS)}, or --command CMD for any other.")
        if host and host not in HOSTS:
            raise UsageError(f"'{host}' is not a host.", f"Use one of: {', '.join(HOSTS)}; or give --command CMD.")
        self.name, self._host = host or "agent", HOSTS.get(host or "")
        self._command, self._flags, self._reads_only = command or "", list(flags), reads_only

    def measures(self, quantity: str) -> bool:
        return bool(self._host and quantity in self._host.measures)

    def has_flag(self, *names: str) -> bool:
        return any(flag.partition("=")[0] in names for flag in self._flags)

    def command(self, project: Project, budget: float | None = None) -> str | list[str]:
        if not (host := self._host):
            return " ".join([self._command, *map(shlex.quote, self._flags)])
        permissions = host.reading if self._reads_only else host.building
        words = [self._program(), *host.arguments.split()]
        words += [] if self.has_flag(*host.overridden_by) else permissions.split()
        if self.name == "claude" and self._needs_guard(project):
            words += ["--settings", json.dumps(guard_settings("claude", _own_hook("claude")))]
        if self.name == "claude" and budget is not None:
            words += ["--max-budget-usd", f"{max(budget, 0.0001):.4f}"]
        if self.name == "codex" and not self._reads_only:
            words += ["--add-dir", str(project.local)]  # its sandbox keeps .git read-only
        return [*words, *self._flags, *(["-"] if self.name == "codex" else [])]

    def typed(self, project: Project, budget: float | None = None) -> str:
        command = self.command(project, budget)
        return command if isinstance(command, str) else shlex.join(command)

    def _program(self) -> str:
        programs = self._host.programs if self._host else ("",)
        return next((name for name in programs if shutil.which(name)), programs[-1])

    def _needs_guard(self, project: Project) -> bool:
        return not self._reads_only and not is_installed(project.code, "claude") and not self.has_flag("--settings")

    def require_usable(self) -> None:
        if self.name == "cursor" and not self._reads_only and not self.has_flag("--force", "-f", "--yolo"):
            message = "Without --force, Cursor refuses every command when it runs headless."
            raise PlannerError("host-needs-flag", message, "If you accept that, add: -- --force --trust")
        if self._host and not shutil.which(self._program()):
            hint = "Install it and log in, or give --command CMD."
            raise PlannerError("host-missing", f"`{self._program()}` is not on the PATH.", hint)

    def cautions(self, project: Project) -> list[str]:
        """What a user should know before a run. The audit after each attempt stands in for a guard that is off."""
        said = []
        if self.name == "gemini" and not self.has_flag("--approval-mode", "--yolo", "-y"):
            said.append("Gemini can edit files but has no shell, so it cannot run tests. To allow that, add: -- --yolo")
        if self.name == "cursor" and not self.has_flag("--force", "-f", "--yolo"):
            said.append("Cursor refuses every command unless you add: -- --force --trust")
        if reason := self._why_unguarded(project):
            said.append(f"The guard is off, {reason}. The plan is still audited after each attempt.")
        return said

    def _why_unguarded(self, project: Project) -> str | None:
        if not self._host:
            return "as planner cannot add it to your own command"
        if self.has_flag("--bare", "--skip-trust"):
            return "since one of your flags turns hooks off"
        if self.name == "claude" and self._needs_guard(project):
            return None
        if not is_installed(project.code, self.name):
            return f"until you run `planner install {self.name}` and commit its files"
        if self.name == "codex" and not self.has_flag("--dangerously-bypass-hook-trust"):
            flags = "-- --trust --dangerously-bypass-hook-trust"
            return f"unless you have trusted this project and its hook in Codex, or you add `{flags}`"
        return None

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
    ) -> tuple[Ended, Reply]:
        """The prompt goes in on stdin, where no length is too great."""
        stdin, output, errors = (logs / name for name in ("prompt.md", "agent.out", "agent.err"))
        project.disk.write(stdin, prompt.encode(errors="replace"))
        command = self.command(project, budget)
        if not isinstance(command, str):
            command[0] = shutil.which(command[0]) or command[0]  # on Windows, npm installs a .cmd file
        ended = processes.run(
            command,
            project.code.root,
            output,
            seconds=seconds,
            stdin=stdin,
            errors=errors,
            environment={**_path_with_planner(), "PLANNER_PROJECT": str(project.root), **environment},
            should_end=lambda: self.name == "claude" and is_claude_logged_out(output),
        )
        if self._host:
            return ended, self._host.read(ended.exit, output, errors)
        return ended, read_plain(ended.exit, output, errors, MAX_TASKS_BYTES if self._reads_only else 2000)


def _own_hook(host: str) -> str:
    return f"{shlex.quote(Path(sys.executable).as_posix())} -P -m planner hook {host}"


def _path_with_planner() -> dict[str, str]:
    if shutil.which("planner"):
        return {}
    return {"PATH": os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])}
