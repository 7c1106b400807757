"""Claude Code."""

import json
import os
import re
import sys
from pathlib import Path

from planner.core.fields import Json
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import Output, Reply, Trouble, amount, events_in, silent_reply, total, with_error
from planner.hosts.settings import hooks_switched_off, table_in
from planner.store.disk import tail_of
from planner.store.project import Project

_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_TOOLS = {
    "Bash": Tool.SHELL,
    "PowerShell": Tool.POWERSHELL,
    "Write": Tool.WRITE,
    "Edit": Tool.WRITE,
    "MultiEdit": Tool.WRITE,
    "NotebookEdit": Tool.WRITE,
}


class Claude(Host):
    name = "claude"
    measures = ("tokens", "cost")
    programs = ("claude",)
    building = "--permission-mode acceptEdits --allowedTools Bash,mcp__planner"
    reading = "--allowedTools Read,Grep,Glob --disallowedTools Bash,Write,Edit,NotebookEdit,mcp__planner"
    permission_flags = ("--permission-mode", "--dangerously-skip-permissions", "--allowedTools", "--allowed-tools")
    widening_flags = (
        "--allow-dangerously-skip-permissions",
        "--permission-prompt-tool",
        "--tools",
        "--settings",
        "--setting-sources",
        "--mcp-config",
    )

    tools = _TOOLS
    hook_file = ".claude/settings.json"
    server_file = ".mcp.json"
    instruction_file = "CLAUDE.md"
    when_off = "Claude Code loads no hook if it is started in a subfolder, or if you do not trust this folder."
    needs_root = True

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "-p", "--output-format", "stream-json", "--verbose", *self.permissions(options)]
        if self.brings_guard(project, options):
            words += ["--settings", json.dumps(self._guard_settings())]
        if options.budget is not None:
            words += ["--max-budget-usd", f"{max(options.budget, 0.0001):.4f}"]
        return [*words, *options.flags]

    def reviewing(self, options: Options) -> list[str]:
        tools = ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob,Bash"]
        no_allow_rules = ["--setting-sources", ""]
        return [*tools, *no_allow_rules, "--json-schema", json.dumps(options.schema)]

    def brings_guard(self, project: Project, options: Options) -> bool:
        if options.reads_only or options.has_flag("--settings"):
            return False
        return not self.is_installed(project.code)

    def _guard_settings(self) -> Json:
        import shlex

        python = shlex.quote(Path(sys.executable).as_posix())  # Claude Code runs a hook in sh, on Windows too
        hooks = self.hook_settings(f"{python} -P -m planner hook {self.name}")["hooks"]
        return {"hooks": {self.guard_event: hooks[self.guard_event]}}

    def is_stuck(self, stdout: Path) -> bool:
        """Whether its login has failed, which it would try again for three minutes."""
        last = tail_of(stdout, 600).rpartition("\n")[2]
        return bool(re.match(r'{"type": ?"system", ?"subtype": ?"api_retry".*"authentication_failed"', last))

    def read(self, output: Output, options: Options) -> Reply:
        result: Json = {}
        last: Json = {}
        for last in events_in(output.stdout):
            if "is_error" in last or last.get("type") == "result":
                result = last
        if last.get("subtype") == "api_retry":
            error = str(last.get("error") or "the service does not answer")
            return Reply(trouble=Trouble(error.replace("_", " ")))
        if not last:
            return silent_reply(output)
        return _read_result(result)

    def instructions_opening(self, project: Project) -> str:
        if (project.root / "AGENTS.md").exists():
            return "@AGENTS.md\n\n"  # a new CLAUDE.md would hide that file, unless it imports it
        return ""

    def why_hook_is_off(self, project: Project, event: str) -> list[str]:
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        files = [project.root / ".claude/settings.local.json", project.root / self.hook_file, home / "settings.json"]
        return hooks_switched_off(files, "disableAllHooks", off=True)


def _answer_in(result: Json) -> str:
    if structured := result.get("structured_output"):
        return json.dumps(structured, ensure_ascii=False)
    return str(result.get("result") or "")


def _read_result(result: Json) -> Reply:
    denied = [str(table_in(denial).get("tool_name")) for denial in result.get("permission_denials") or ()]
    reply = Reply(
        answer=_answer_in(result),
        tokens=total(table_in(result, "usage"), *_TOKENS),
        cost=amount(result.get("total_cost_usd")),
        denied=tuple(dict.fromkeys(denied)),
    )
    if not result.get("is_error"):
        return reply
    status = result.get("api_error_status")
    if status or result.get("terminal_reason") == "api_error":
        return reply._replace(trouble=Trouble(f"{reply.answer} (status {status or 'unknown'})".strip()))
    subtype = str(result.get("subtype"))
    if "max" in subtype:
        return reply._replace(cut_short=subtype.replace("_", " "))
    return with_error(reply, reply.answer)


HOST = Claude()
