"""The MCP tools. An agent is shown each one's name, arguments and docstring."""

import json
from collections.abc import Sequence
from typing import Any, Literal

import planner
from planner.core.backlog.ids import ItemRef
from planner.errors import UsageError
from planner.services.results.as_json import to_json

Reply = dict[str, Any]
_PAGE = 50


class Tools:
    def __init__(self, role: str | None) -> None:
        self._role = role

    def start(self, project: str = "", dry_run: bool = False, agent: str = "", skip: str = "", work: str = "") -> Any:
        """Resume the PRD's session, or make the first one, or a delta after the PRD was edited.

        `skip` ("1,3" or "all") and `work` overrule which of `diff`'s changes make work.
        """
        return _clipped(
            _as_reply(planner.start(project, dry_run=dry_run, agent=agent, role=self._role, skip=skip, work=work))
        )

    def status(self, project: str = "", scope: str = "", offset: int = 0, agent: str = "") -> Any:
        """Progress, PRD drift, and a page of subtasks; `scope` is a parent's id."""
        reply = _as_reply(planner.status(project, agent=agent, automated=True))
        if scope:
            scope = planner.show(scope, project).item.id
        upcoming = reply.pop("next")
        reply["next"] = upcoming["item"]["id"] if upcoming["item"] else upcoming["state"]
        items = _paged("items", _leaves(reply.pop("tree"), scope), offset)
        return _clipped(reply) | items

    def next_(
        self, project: str = "", claim: bool = False, agent: str = "", scope: str = "", retry: bool = False
    ) -> Any:
        """The subtask to work on. `claim` takes it for `agent` alone; `retry` offers Failed work."""
        offered = planner.next(
            project, claim=claim, scope=scope or None, retry=retry, agent=agent, role=self._role, automated=True
        )
        return _clipped(_as_reply(offered))

    def show(self, id: str, project: str = "", offset: int = 0) -> Any:
        """One item in full, with notes and the PRD text it answers to."""
        reply = _as_reply(planner.show(id, project))
        text = "\n\n".join(f"[{passage['selector']}] {passage['text']}" for passage in reply.pop("prd"))
        reply["children"] = [child["id"] for child in reply["children"]]
        return _clipped(reply) | _paged("prd", text, offset, size=200 * _PAGE)

    def mark(
        self,
        ids: list[str],
        status: str = "",
        project: str = "",
        agent: str = "",
        note: str = "",
        error: str = "",
        step: str = "",
        tokens: int = 0,
        force: bool = False,
        existing: list[str] = [],  # noqa: B006  (the schema shows a list's default, and nothing changes it)
    ) -> Any:
        """Set a status: implementing, done, failed (with `error`), blocked (with `note`), planned or obsolete.

        Steps: plan, estimate, prepare, execute, save. With done, `existing` lists tracked paths that did it already.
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
            existing=existing,
            agent=agent,
            role=self._role,
        )
        return _clipped(_as_reply(marked))

    def review(self, id: str = "", answer: str | dict[str, Any] = "", project: str = "", agent: str = "") -> Any:
        """The prompt to judge a subtask, or with no `id` the product. Call again with its JSON as `answer`."""
        if not answer:
            reply = _as_reply(planner.review(id or None, project, print=True))
            return {key: reply[key] for key in ("item", "keys", "prompt", "parts_left", "warnings")}
        given = answer if isinstance(answer, str) else json.dumps(answer)
        reply = _as_reply(planner.review(id or None, project, answer=given.encode(), agent=agent, role=self._role))
        return _clipped({key: value for key, value in reply.items() if key not in ("prompt", "schema")})

    def diff(self, project: str = "", offset: int = 0) -> Any:
        """What changed in the PRD since the session began, and the work it affects."""
        reply = _as_reply(planner.diff(project=project))
        changes = [_change_in_brief(change) for change in reply.pop("changes")]
        return _clipped(reply | _paged("changes", changes, offset, size=10), length=1500)

    def brief(self, project: str = "", id: str = "", agent: str = "", budget: int = 8000) -> Any:
        """All you need to begin or resume work."""
        return _as_reply(
            planner.brief(id or None, project, budget=budget, agent=agent, role=self._role, automated=True)
        )

    def note(
        self,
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
            role=self._role,
        )
        return _clipped(_paged("notes", _as_reply(notes)["notes"], offset, size=20), length=2000)

    def shape(
        self,
        id: str = "",
        to: str = "",
        title: str = "",
        scope: str = "",
        points: float = 0,
        depends_on: str = "",
        link: str = "",
        project: str = "",
        agent: str = "",
        priority: str = "",
        proposed: bool = False,
        check: str = "",
    ) -> Any:
        """Edit the item `id`, or without it add a subtask under `to`.

        `depends_on` and `link` (PRD selectors) are space-separated. `proposed` adds it on hold.
        `check` proposes a shell command that proves the item `id`; it runs only once a person accepts it.
        """
        given: Reply = {
            "scope": scope or None,
            "points": points or None,
            "depends_on": depends_on.split(),
            "link": link.split(),
            "agent": agent,
            "role": self._role,
        }
        if id:
            checks = [check] if check else []
            edited = planner.edit(
                id, project, title=title or None, priority=priority or None, check=checks, automated=True, **given
            )
            return _clipped(_as_reply(edited))
        if check:
            raise UsageError("`check` goes with `id`.", "Add the subtask first, then give it the check.")
        return _clipped(_as_reply(planner.add(title, project, to=to or None, proposed=proposed, **given)))

    def audit(self, project: str = "", offset: int = 0) -> Any:
        """Every fault in the plan, each with its cure."""
        reply = _as_reply(planner.audit(project))
        return _clipped(reply | _paged("findings", reply["findings"], offset, size=20), length=2000)


def _as_reply(result: object) -> Reply:
    return dict(json.loads(to_json(result)))


def _paged(key: str, entries: Sequence[Any], offset: int, size: int = _PAGE) -> Reply:
    """Take one page of a list or a text, so that a reply stays short however large the plan is."""
    start = max(offset, 0)
    return {
        key: entries[start : start + size],
        "total": len(entries),
        "next_offset": start + size if start + size < len(entries) else None,
    }


def _clipped(value: Any, length: int = 12000) -> Any:
    """Cut the long texts and lists in a reply. Each says that it was cut."""
    if isinstance(value, dict):
        return {key: _clipped(inner, length) for key, inner in value.items() if key != "segments"}
    if isinstance(value, list):
        kept = [_clipped(inner, length) for inner in value[:_PAGE]]
        if len(value) > _PAGE:
            kept.append(f"… and {len(value) - _PAGE} more")
        return kept
    if isinstance(value, str) and len(value) > length:
        return f"{value[:length]} … and {len(value) - length} more characters"
    return value


def _leaves(tree: list[Reply], scope: str) -> list[Reply]:
    """List the items that have no children, under `scope` if that is given."""
    found = []
    for branch in tree:
        if branch["children"]:
            found += _leaves(branch["children"], scope)
        elif not scope or ItemRef.parse(scope).contains(ItemRef.parse(branch["id"])):
            found.append({"id": branch["id"], "title": branch["title"][:100], "status": branch["status"]})
    return found


def _change_in_brief(change: Reply) -> Reply:
    keys = ("number", "makes_work", "kind", "title", "requirement", "selector", "old_selector", "affects", "reason")
    text = change["diff"] or change["new_text"] or change["old_text"]
    return {key: change[key] for key in keys} | {"text": text}
