"""`planner mcp`: the same operations as the command line, over stdio."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

import planner
from planner.agents.paging import PAGE, clipped, listed_items, paged
from planner.errors import PlannerError
from planner.services.briefing.composing import owed_brief
from planner.services.caller import Caller
from planner.services.results.encoding import to_json
from planner.store.project import find_project

_INSTRUCTIONS = """\
planner keeps this project's plan in step with its PRD. Never edit plan/ yourself. Call brief first, then next with
claim, then mark. Every tool takes `project`, a folder, which matters in a git worktree; every reply names the project
it used.
Where a reply has `next_offset`, pass that as `offset` for more."""

Reply = dict[str, Any]


def _plain(result: object) -> Reply:
    return dict(json.loads(to_json(result)))


def build_server(home: str | None, default_agent: str | None, role: str | None) -> MCPServer:
    """The role is the server's, so a call cannot choose another."""
    server = MCPServer("planner", instructions=_INSTRUCTIONS, version=planner.__version__)

    def tool(
        *, writes: bool = False, idempotent: bool = True, destructive: bool = False, remote: bool = False
    ) -> Callable[[Callable[..., Any]], None]:
        def register(function: Callable[..., Any]) -> None:
            @wraps(function)
            def call(**arguments: Any) -> CallToolResult:
                reply: Reply = {}
                try:
                    reply["project"] = arguments["project"] = str(find_project(arguments["project"] or home).root)
                    if "agent" in arguments:
                        arguments["agent"] = arguments["agent"] or default_agent
                    with suppress(PlannerError):
                        if writes and (text := owed_brief(reply["project"], Caller(arguments.get("agent"), role))):
                            reply["brief"] = text
                    reply |= function(**arguments)
                except PlannerError as error:
                    reply["error"] = error.as_json()
                return CallToolResult(
                    content=[TextContent(text=json.dumps(reply, ensure_ascii=False))],
                    structured_content=reply,
                    is_error="error" in reply,
                )

            hints = ToolAnnotations(
                read_only_hint=not writes,
                destructive_hint=destructive,
                idempotent_hint=idempotent,
                open_world_hint=remote,
            )
            server.tool(name=function.__name__.rstrip("_"), annotations=hints, structured_output=False)(call)

        return register

    @tool(writes=True)
    def start(project: str = "", dry_run: bool = False, agent: str = "") -> Any:
        """Resume the PRD's session, or make the first one, or a delta after the PRD was edited."""
        return clipped(_plain(planner.start(project, dry_run=dry_run, agent=agent, role=role)))

    @tool()
    def status(project: str = "", scope: str = "", offset: int = 0) -> Any:
        """Progress, PRD drift, and a page of subtasks; `scope` is a parent's id."""
        reply = _plain(planner.status(project))
        scope = planner.show(scope, project).item.id if scope else ""
        upcoming = reply.pop("next")
        reply["next"] = upcoming["item"]["id"] if upcoming["item"] else upcoming["state"]
        items = paged("items", listed_items(reply.pop("tree"), scope), offset)
        return clipped(reply) | items

    @tool(writes=True, remote=True)
    def next_(project: str = "", claim: bool = False, agent: str = "", scope: str = "", retry: bool = False) -> Any:
        """The subtask to work on. `claim` takes it for `agent` alone; `retry` offers Failed work."""
        return clipped(
            _plain(planner.next(project, claim=claim, scope=scope or None, retry=retry, agent=agent, role=role))
        )

    @tool()
    def show(id: str, project: str = "", offset: int = 0) -> Any:
        """One item in full, with notes and the PRD text it answers to."""
        reply = _plain(planner.show(id, project))
        text = "\n\n".join(f"[{passage['selector']}] {passage['text']}" for passage in reply.pop("prd"))
        reply["children"] = [child["id"] for child in reply["children"]]
        return clipped(reply) | paged("prd", text, offset, 200 * PAGE)

    @tool(writes=True, idempotent=False, remote=True)
    def mark(
        ids: list[str],
        status: str = "",
        project: str = "",
        agent: str = "",
        note: str = "",
        error: str = "",
        step: str = "",
        tokens: int = 0,
        force: bool = False,
    ) -> Any:
        """Set a status: implementing, done, failed (with `error`), planned or obsolete.

        Steps: plan, estimate, prepare, execute, save.
        """
        marked = planner.mark(
            ids,
            status or None,
            project,
            note=note,
            error=error,
            step=step,
            tokens=tokens or None,
            force=force,
            agent=agent,
            role=role,
        )
        return clipped(_plain(marked))

    @tool()
    def diff(project: str = "", offset: int = 0) -> Any:
        """What changed in the PRD since the session began, and the work it affects."""
        reply = _plain(planner.diff(project=project))
        keys = ("kind", "title", "requirement", "selector", "old_selector", "affects", "reason")
        changes = [
            {key: change[key] for key in keys} | {"text": change["diff"] or change["new_text"] or change["old_text"]}
            for change in reply.pop("changes")
        ]
        return clipped(reply | paged("changes", changes, offset, 10), 1500)

    @tool()
    def brief(project: str = "", id: str = "", agent: str = "", budget: int = 8000) -> Any:
        """All you need to begin or resume work."""
        return _plain(planner.brief(id or None, project, budget=budget, agent=agent, role=role))

    @tool(writes=True, idempotent=False)
    def note(
        text: str = "",
        kind: Literal["decision", "context", "checkpoint"] = "context",
        priority: Literal["critical", "high", "normal"] = "normal",
        item: str = "",
        retire: str = "",
        project: str = "",
        agent: str = "",
        offset: int = 0,
    ) -> Any:
        """Keep a note for later agents, or retire one by id. With neither, list them."""
        notes = planner.note(
            text or None,
            project,
            kind=kind,
            priority=priority,
            item=item or None,
            retire=retire.split(),
            agent=agent,
            role=role,
        )
        return clipped(paged("notes", _plain(notes)["notes"], offset, 20), 2000)

    @tool(writes=True, idempotent=False, destructive=True)
    def shape(
        id: str = "",
        to: str = "",
        title: str = "",
        scope: str = "",
        points: float = 0,
        depends_on: str = "",
        link: str = "",
        project: str = "",
        agent: str = "",
    ) -> Any:
        """Edit the item `id`, or without it add a subtask under `to`.

        `depends_on` and `link` (PRD selectors) are space-separated.
        """
        given: Reply = {
            "scope": scope or None,
            "points": points or None,
            "depends_on": depends_on.split(),
            "link": link.split(),
            "agent": agent,
            "role": role,
        }
        return clipped(
            _plain(
                planner.edit(id, project, title=title or None, **given)
                if id
                else planner.add(title, project, to=to or None, **given)
            )
        )

    @tool()
    def audit(project: str = "", offset: int = 0) -> Any:
        """Every fault in the plan, each with its cure."""
        reply = _plain(planner.audit(project))
        return clipped(reply | paged("findings", reply["findings"], offset, 20), 2000)

    return server
