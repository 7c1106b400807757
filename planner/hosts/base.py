"""The protocol that each host fills. A method with a body does what most hosts need."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from planner.core.fields import Json
from planner.errors import PlannerError
from planner.hosts.replies import Output, Reply
from planner.hosts.settings import HOOK_SECONDS, SERVER, Addition, JsonEntries
from planner.store.project import Project

_FLAGS_THAT_DROP_HOOKS = ("--bare", "--skip-trust")


class Tool(Enum):
    """What one of a host's tools does, which tells the hook how to read a call of it."""

    SHELL = auto()
    POWERSHELL = auto()
    WRITE = auto()
    PATCH = auto()
    DELETE = auto()


class Options(NamedTuple):
    """How an agent is to be started."""

    flags: tuple[str, ...] = ()  # the user's own
    reads_only: bool = False
    budget: float | None = None  # in dollars
    schema: Json | None = None  # of a reviewer's answer. It is set for a reviewer, and for no other agent
    logs: Path = Path()  # the turn's own folder, which holds the agent's `files`
    session: str | None = None  # the one to resume, from an earlier reply
    session_tokens: int = 0  # what its earlier turns used

    def has_flag(self, *names: str) -> bool:
        return any(flag.partition("=")[0] in names for flag in self.flags)


def _flag_name(word: str) -> str:
    """The flag without a value that is joined to it, as in `--sandbox=x` and `-sx`."""
    if word.startswith("--"):
        return word.partition("=")[0]
    return word[:2]


class Agent(ABC):
    """What planner needs to run an agent: a host, or the user's own command."""

    name: str
    measures: tuple[str, ...] = ()  # which of "tokens" and "cost" it reports
    reports_whole_session = False  # whether those count the earlier turns too, after a resume
    prints_events = False  # whether its stdout is JSON lines, for `activity`, and not text to show as it is

    @abstractmethod
    def command(self, project: Project, options: Options) -> str | list[str]:
        """A program and its arguments, or a line for the shell. The prompt will be on its stdin."""

    @abstractmethod
    def read(self, output: Output, options: Options) -> Reply:
        """What a turn that has ended said and cost, and whether the host itself failed."""

    @abstractmethod
    def require_usable(self, options: Options) -> None:
        """Raise if it could do no work."""

    @abstractmethod
    def why_unguarded(self, project: Project, options: Options) -> str | None:
        """The words that follow "The guard is off,", or None if the guard is on."""

    def files(self, options: Options) -> dict[str, str]:
        """The files that its command expects in `options.logs`: the text of each, by name."""
        return {}

    def environment(self, options: Options) -> dict[str, str]:
        """The variables that its command needs."""
        return {}

    def reading_flags(self, flags: Sequence[str]) -> tuple[str, ...]:
        """The flags, without those that would let it do more than read."""
        return tuple(flags)

    def cautions(self, options: Options) -> list[str]:
        """What else a user should know before a run."""
        return []

    def activity(self, event: Json) -> list[str]:
        """What one of its events shows the agent doing: a `tool_call`, or its own words. It never raises."""
        return []

    def fragment(self, event: Json) -> str:
        """The piece of text that this event holds, if it gives its words in pieces."""
        return ""

    def is_stuck(self, stdout: Path) -> bool:
        """Whether a turn that is still going can come to nothing, and should be ended."""
        return False


class Host(Agent):
    """An agent that planner knows by name.

    Its command has the permissions that the work needs, and no flag that trusts or bypasses. The hook loads a
    host to judge a write, so a host imports late what only running or installing needs.
    """

    measures: tuple[str, ...] = ("tokens",)
    prints_events = True
    programs: tuple[str, ...]  # the first that is on the PATH is started
    building: str  # the arguments that let it change the project
    reading: str  # those that let it only read
    permission_flags: tuple[str, ...]  # flags of the user's that take the place of either
    widening_flags: tuple[str, ...] = ()  # the other flags that can let it do more than read

    tools: Mapping[str, Tool]  # those that the guard judges, by the host's names for them
    guard_event = "PreToolUse"
    start_event = "SessionStart"
    hook_suffix = ""  # what follows `planner hook NAME` in its settings
    hook_timeout = HOOK_SECONDS  # in the host's own unit

    hook_file: str
    server_file: str
    servers_key = "mcpServers"
    instruction_file = "AGENTS.md"
    skills_folder = ".agents/skills"
    steering_paths: tuple[str, ...] = ()  # what else it reads as instructions, if not just the folder of `hook_file`

    when_off: str  # when it skips hooks that are installed
    is_trust_readable = False  # whether `why_untrusted` can tell
    needs_root = False  # whether it loads no hook when it is started in a subfolder

    # Running it

    def program(self) -> str:
        import shutil

        for name in self.programs:
            if shutil.which(name):
                return name
        return self.programs[-1]

    def permissions(self, options: Options) -> list[str]:
        if options.schema is not None:
            return self.reviewing(options)
        if options.has_flag(*self.permission_flags):
            return []
        if options.reads_only:
            return self.reading.split()
        return self.building.split()

    def reviewing(self, options: Options) -> list[str]:
        """A reviewer's arguments: it may read files and ask git, and is given the schema if the host takes one."""
        return self.reading.split()

    def reading_flags(self, flags: Sequence[str]) -> tuple[str, ...]:
        kept = []
        is_left_out = False
        for word in flags:
            if word.startswith("-"):  # any other word is a value, and goes with the flag before it
                is_left_out = _flag_name(word) in (*self.permission_flags, *self.widening_flags)
            if not is_left_out:
                kept.append(word)
        return tuple(kept)

    def require_usable(self, options: Options) -> None:
        import shutil

        from planner.core.shell_quotes import is_batch_file, require_quotable

        path = shutil.which(self.program())
        if not path:
            hint = "Install it and log in, or give --command CMD."
            raise PlannerError("host-missing", f"`{self.program()}` is not on the PATH.", hint)
        if is_batch_file(path):
            require_quotable(options.flags)

    def why_unguarded(self, project: Project, options: Options) -> str | None:
        if options.has_flag(*_FLAGS_THAT_DROP_HOOKS):
            return "since one of your flags turns hooks off"
        if self.brings_guard(project, options) or self.is_installed(project.code):
            return None
        return f"until you run `planner install {self.name}` and commit its files"

    def brings_guard(self, project: Project, options: Options) -> bool:
        """Whether `command` adds the guard itself."""
        return False

    # Answering its hooks

    def denial(self, reason: str) -> Json:
        """A refusal in JSON, for when a shell between the host and the hook may change the exit code."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def greeting(self, text: str) -> Json:
        """The start hook's answer, which puts `text` before the agent."""
        return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}

    # Installing planner in it

    def additions(self, project: Project) -> list[Addition]:
        """What `install` adds to its settings: the hooks and the MCP server."""
        servers = {self.servers_key: {"planner": {"type": "stdio", **SERVER}}}
        return [
            JsonEntries(self.hook_file, self.hook_settings(self.hook_command())),
            JsonEntries(self.server_file, servers),
        ]

    def hook_settings(self, command: str) -> Json:
        """The entries for `hook_file`. The start hook has no matcher, so that it also runs after compaction."""
        handlers = [{"type": "command", "command": command, "timeout": self.hook_timeout}]
        guard = {"matcher": self.matcher(), "hooks": handlers}
        return {"hooks": {self.guard_event: [guard], self.start_event: [{"hooks": handlers}]}}

    def hook_command(self) -> str:
        return f"planner hook {self.name}{self.hook_suffix}"

    def matcher(self) -> str:
        return "|".join(self.tools)

    def instructions_opening(self, project: Project) -> str:
        """What a new instruction file begins with."""
        return ""

    # Checking what was installed. The user's own settings are read, and never written.

    def is_installed(self, project: Project) -> bool:
        hooks = project.disk.read_if_there(project.root / self.hook_file) or b""
        return f"planner hook {self.name}".encode() in hooks

    def why_untrusted(self, project: Project) -> list[str]:
        """What keeps both the hooks and the MCP server off."""
        return []

    def why_hook_is_off(self, project: Project, event: str) -> list[str]:
        return []

    def sandbox_faults(self, project: Project) -> list[str]:
        """What keeps planner from writing its local state inside the host's sandbox."""
        return []
