"""OpenCode. It has plugins in place of hooks, so `install` writes one that calls `planner hook`."""

import json
import os

from planner.core.fields import Json
from planner.errors import PlannerError
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import (
    Output,
    Reply,
    Trouble,
    amount,
    events_in,
    session_in,
    silent_reply,
    text_in,
    tool_call,
    total,
    with_error,
)
from planner.hosts.settings import HOOK_SECONDS, Addition, JsonEntries, ScriptBlock, table_in
from planner.store.project import Project

_TOOLS = {"bash": Tool.SHELL, "write": Tool.WRITE, "edit": Tool.WRITE, "apply_patch": Tool.PATCH}
_SETTINGS = "OPENCODE_CONFIG_CONTENT"
_READER = "planner-reader"
# Of the rules that match a call, the last decides.
_READING = {
    **dict.fromkeys(("*", "edit", "bash"), "deny"),
    **dict.fromkeys(("grep", "glob"), "allow"),
    "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny"},  # which OpenCode does not read unasked
}
_ASKING_GIT = {
    "*": "deny",
    **dict.fromkeys(("git diff *", "git show *", "git log *"), "allow"),
    **dict.fromkeys(("*--output*", "*>*"), "deny"),  # with these, each of them writes a file
}
_DENIALS = ("The user rejected permission", "The user has specified a rule", "planner: ")
_PLUGIN = """\
export const PlannerHooks = async ({ directory }) => {
  const { execFile } = await import("node:child_process")
  const [program, ...words] = %(command)s.split(" ")
  const guarded = %(tools)s
  const briefs = new Map()

  // Any fault, such as a missing planner, gives an empty answer, which lets the call through.
  const ask = (payload) =>
    new Promise((resolve, reject) => {
      const options = { cwd: directory, timeout: %(timeout)d }
      const hook = execFile(program, words, options, (error, out) => (error ? reject(error) : resolve(out)))
      hook.stdin.on("error", reject)
      hook.stdin.end(JSON.stringify({ cwd: directory, ...payload }))
    })
      .then((out) => JSON.parse(out).hookSpecificOutput)
      .catch(() => ({}))

  return {
    "tool.execute.before": async ({ tool }, { args }) => {
      if (!guarded.includes(tool)) return
      const answer = await ask({ tool_name: tool, tool_input: args })
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!briefs.has(sessionID)) briefs.set(sessionID, ask({ hook_event_name: "SessionStart" }))
      const { additionalContext: brief } = await briefs.get(sessionID)
      if (brief) system.push(`${system.pop() ?? ""}\\n\\nWhen this session began:\\n\\n${brief}`)
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") briefs.delete(properties.sessionID)
      // A subagent may be a reviewer, who must not read the builder's notes.
      if (type === "session.created" && properties.info.parentID) briefs.set(properties.info.id, {})
    },
  }
}
"""


class OpenCode(Host):
    name = "opencode"
    measures = ("tokens", "cost")
    programs = ("opencode",)
    building = ""
    reading = f"--agent {_READER}"
    permission_flags = ("--agent",)
    widening_flags = ("--auto", "--attach", "--command", "--dir")

    tools = _TOOLS
    hook_suffix = " --deny-json"
    hook_timeout = HOOK_SECONDS * 1000
    hook_file = ".opencode/plugins/planner.js"
    server_file = "opencode.json"
    servers_key = "mcp"
    steering_paths = (".opencode", "opencode.jsonc", "CONTEXT.md")
    when_off = "OpenCode loads no plugin with --pure, and the plugin is written for OpenCode 1."

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "run", "--format", "json", *self.permissions(options)]
        words += ["--dir", str(project.code.root)]  # or it would follow a stale $PWD
        if options.session:
            words += ["--session", options.session]
        return [*words, *options.flags]

    def environment(self, options: Options) -> dict[str, str]:
        settings: Json = {"experimental": {"continue_loop_on_deny": True}}  # or one refused call would end the turn
        if not options.reads_only:
            return _with_users_settings(settings)
        rules: Json = dict(_READING)
        if options.schema is not None:
            rules["bash"] = _ASKING_GIT
        # General rules are merged with the user's, in the user's order. An agent's own come after them all.
        settings["agent"] = {_READER: {"mode": "primary", "permission": rules}}
        return _with_users_settings(settings) | {"OPENCODE_PERMISSION": json.dumps(rules)}

    def require_usable(self, options: Options) -> None:
        super().require_usable(options)
        _users_settings()

    def cautions(self, options: Options) -> list[str]:
        if options.reads_only or options.has_flag("--auto"):
            return []
        return [
            "OpenCode refuses what it would ask about, such as a path outside the project. To allow it, add: -- --auto"
        ]

    def why_unguarded(self, project: Project, options: Options) -> str | None:
        if options.has_flag("--pure"):
            return "since --pure turns plugins off"
        return super().why_unguarded(project, options)

    def activity(self, event: Json) -> list[str]:
        part = table_in(event, "part")
        if event.get("type") == "tool_use":
            return [tool_call(part.get("tool"), table_in(part, "state", "input"))]
        if event.get("type") == "text" and text_in(part, "text"):
            return [part["text"]]
        return []

    def read(self, output: Output, options: Options) -> Reply:
        reply, denied = Reply(), []
        error: Json = {}
        for event in events_in(output.stdout):
            kind, part = event.get("type"), table_in(event, "part")
            reply = reply._replace(session=session_in(event, "sessionID") or reply.session)
            if kind == "text":
                reply = reply._replace(answer=text_in(part, "text"))
            elif kind == "step_finish":
                reply = _with_step(reply, part)
            elif kind == "tool_use" and text_in(part, "state", "error").startswith(_DENIALS):
                denied.append(text_in(part, "tool"))
            elif kind == "error" and not error:  # a later one only says that the turn failed
                error = table_in(event, "error")
        reply = reply._replace(denied=tuple(dict.fromkeys(denied)))
        if error and output.exit:
            return _with_error(reply, error)
        if reply == Reply():
            return silent_reply(output)
        return reply

    def additions(self, project: Project) -> list[Addition]:
        values = {
            "command": json.dumps(self.hook_command()),
            "tools": json.dumps(list(self.tools)),
            "timeout": self.hook_timeout,
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",  # or OpenCode writes it in, as part of an agent's work
            self.servers_key: {"planner": {"type": "local", "command": ["planner", "mcp"]}},
        }
        return [ScriptBlock(self.hook_file, _PLUGIN % values), JsonEntries(self.server_file, settings)]


def _with_users_settings(ours: Json) -> dict[str, str]:
    """The variable that adds settings for one turn, with what the user has put in it."""
    theirs = _users_settings()
    return {_SETTINGS: json.dumps(theirs | {key: table_in(theirs, key) | ours[key] for key in ours})}


def _users_settings() -> Json:
    try:
        return table_in(json.loads(os.environ.get(_SETTINGS) or "{}"))
    except ValueError as error:
        hint = "planner adds settings to it. Take out any comments, or move yours to opencode.jsonc."
        raise PlannerError("invalid-settings", f"${_SETTINGS} is not plain JSON: {error}.", hint) from error


def _with_step(reply: Reply, step: Json) -> Reply:
    tokens = total(table_in(step, "tokens"), "total") or 0
    cost = amount(step.get("cost")) or 0
    return reply._replace(tokens=(reply.tokens or 0) + tokens, cost=(reply.cost or 0) + cost)


def _with_error(reply: Reply, error: Json) -> Reply:
    kind, data = text_in(error, "name"), table_in(error, "data")
    said, status = f"{kind}: {text_in(data, 'message')}", data.get("statusCode")
    if status:
        said += f" (status {status})"
    reply = with_error(reply, said, status)
    never_began = kind in ("ProviderAuthError", "UnknownError") and reply.tokens is None  # as with an unknown model
    if reply.cut_short and never_began:
        return reply._replace(trouble=Trouble(reply.cut_short), cut_short=None)
    return reply


HOST = OpenCode()
