"""`planner mcp`: the same operations as the command line, over stdio."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

import planner
from planner.agents.tools import Reply, Tools
from planner.errors import PlannerError, UsageError
from planner.services.brief.brief import owed_brief
from planner.services.caller import Caller
from planner.store.project import find_project

_INSTRUCTIONS = """\
planner keeps this project's plan in step with its PRD. Never edit plan/ yourself. Call brief first, then next with
claim, then mark. Every tool takes `project`, a folder, which matters in a git worktree; every reply names the project
it used.
Where a reply has `next_offset`, pass that as `offset` for more."""


class _StrictServer(MCPServer):
    """A server that refuses an argument that a tool does not take.

    The SDK drops an argument that it does not know, and a write that was meant for elsewhere would land here.
    """

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            unknown = sorted(arguments.keys() - known.keys())
            if tool.name == name and unknown:
                error = UsageError(f"`{name}` does not take {', '.join(unknown)}.", f"It takes: {', '.join(known)}.")
                return _result({"error": error.as_json()})
        return await super().call_tool(name, arguments, context)


def _result(reply: Reply) -> CallToolResult:
    text = TextContent(text=json.dumps(reply, ensure_ascii=False))
    return CallToolResult(content=[text], structured_content=reply, is_error="error" in reply)


def build_server(default_project: str | None, default_agent: str | None, role: str | None) -> MCPServer:
    """Make the server, with its tools. The role is the server's, so a call cannot choose another."""
    server = _StrictServer("planner", instructions=_INSTRUCTIONS, version=planner.__version__)
    tools = Tools(role)
    for tool, hints in (
        (tools.start, _hints(writes=True)),
        (tools.status, _hints()),
        (tools.next_, _hints(writes=True, remote=True)),
        (tools.show, _hints()),
        (tools.mark, _hints(writes=True, idempotent=False, remote=True)),
        (tools.review, _hints(writes=True, idempotent=False)),
        (tools.diff, _hints()),
        (tools.brief, _hints()),
        (tools.note, _hints(writes=True, idempotent=False)),
        (tools.shape, _hints(writes=True, idempotent=False, destructive=True)),
        (tools.audit, _hints()),
    ):
        handler = _handler(
            tool,
            default_project=default_project,
            default_agent=default_agent,
            role=role,
            writes=not hints.read_only_hint,
        )
        server.tool(name=tool.__name__.rstrip("_"), annotations=hints, structured_output=False)(handler)
    return server


def _hints(
    *, writes: bool = False, idempotent: bool = True, destructive: bool = False, remote: bool = False
) -> ToolAnnotations:
    return ToolAnnotations(
        read_only_hint=not writes, destructive_hint=destructive, idempotent_hint=idempotent, open_world_hint=remote
    )


def _handler(
    tool: Callable[..., Reply],
    *,
    default_project: str | None,
    default_agent: str | None,
    role: str | None,
    writes: bool,
) -> Callable[..., CallToolResult]:
    """Fills in the server's project and agent, adds a brief that is owed, and makes a reply of a failure."""

    @wraps(tool)
    def call(**arguments: Any) -> CallToolResult:
        reply: Reply = {}
        try:
            project = str(find_project(arguments["project"] or default_project).root)
            reply["project"] = arguments["project"] = project
            if "agent" in arguments:
                arguments["agent"] = arguments["agent"] or default_agent
            if writes:
                with suppress(PlannerError):
                    if brief := owed_brief(project, Caller(arguments.get("agent"), role)):
                        reply["brief"] = brief
            reply |= tool(**arguments)
        except PlannerError as error:
            reply["error"] = error.as_json()
        return _result(reply)

    return call
