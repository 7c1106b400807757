"""The user's own `--command`: a line for the shell, which prints its answer as plain text."""

from planner.core.backlog.file import MAX_TASKS_BYTES
from planner.core.shell_quotes import quote, require_quotable
from planner.hosts.base import Agent, Options
from planner.hosts.replies import Output, Reply, Trouble
from planner.store.disk import tail_of
from planner.store.project import Project

_COULD_NOT_START = (126, 127)
_TRY_LATER = 75  # EX_TEMPFAIL in sysexits.h


class CustomCommand(Agent):
    name = "agent"

    def __init__(self, line: str) -> None:
        self._line = line

    def command(self, project: Project, options: Options) -> str:
        return " ".join([self._line, *map(quote, options.flags)])

    def read(self, output: Output, options: Options) -> Reply:
        if output.exit in _COULD_NOT_START and not output.stdout.stat().st_size:
            return Reply(trouble=Trouble(f"the shell could not start it: {tail_of(output.stderr, 300)}"))
        if output.exit == _TRY_LATER:
            said = tail_of(output.stderr, 300) or tail_of(output.stdout, 300)
            return Reply(trouble=Trouble(f"it asked to be tried later. {said}".strip(), is_temporary=True))
        if options.reads_only:  # its answer is all that it makes
            return Reply(answer=tail_of(output.stdout, MAX_TASKS_BYTES))
        return Reply(answer=tail_of(output.stdout))

    def require_usable(self, options: Options) -> None:
        require_quotable(options.flags)

    def why_unguarded(self, project: Project, options: Options) -> str:
        return "as planner cannot add it to your own command"
