"""The protocol that each host fills. A method with a body does what most hosts need."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from planner.errors import PlannerError
from planner.hosts.replies import Output, Reply
from planner.store.project import Project

_FLAGS_THAT_DROP_HOOKS = ("--bare", "--skip-trust")


class Options(NamedTuple):
    """How an agent is to be started."""

    flags: tuple[str, ...] = ()  # the user's own
    reads_only: bool = False
    budget: float | None = None  # in dollars

    def has_flag(self, *names: str) -> bool:
        return any(flag.partition("=")[0] in names for flag in self.flags)


class Agent(ABC):
    """What planner needs to run an agent: a host, or the user's own command."""

    name: str
    measures: tuple[str, ...] = ()  # which of "tokens" and "cost" it reports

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

    def cautions(self, options: Options) -> list[str]:
        """What else a user should know before a run."""
        return []

    def is_stuck(self, stdout: Path) -> bool:
        """Whether a turn that is still going can come to nothing, and should be ended."""
        return False


class Host(Agent):
    """An agent that planner knows by name.

    Its command has the permissions that the work needs, and no flag that trusts or bypasses.
    """

    measures: tuple[str, ...] = ("tokens",)
    programs: tuple[str, ...]  # the first that is on the PATH is started
    building: str  # the arguments that let it change the project
    reading: str  # those that let it only read
    permission_flags: tuple[str, ...]  # flags of the user's that take the place of either

    hook_file: str

    def program(self) -> str:
        import shutil

        for name in self.programs:
            if shutil.which(name):
                return name
        return self.programs[-1]

    def permissions(self, options: Options) -> list[str]:
        if options.has_flag(*self.permission_flags):
            return []
        if options.reads_only:
            return self.reading.split()
        return self.building.split()

    def require_usable(self, options: Options) -> None:
        import shutil

        if not shutil.which(self.program()):
            hint = "Install it and log in, or give --command CMD."
            raise PlannerError("host-missing", f"`{self.program()}` is not on the PATH.", hint)

    def why_unguarded(self, project: Project, options: Options) -> str | None:
        if options.has_flag(*_FLAGS_THAT_DROP_HOOKS):
            return "since one of your flags turns hooks off"
        if self.brings_guard(project, options) or self.is_installed(project.code):
            return None
        return f"until you run `planner install {self.name}` and commit its files"

    def brings_guard(self, project: Project, options: Options) -> bool:
        """Whether `command` adds the guard itself."""
        return False

    def is_installed(self, project: Project) -> bool:
        hooks = project.disk.read_if_there(project.root / self.hook_file) or b""
        return f"planner hook {self.name}".encode() in hooks
