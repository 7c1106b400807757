"""Views of every plan in a repository."""

from collections.abc import Callable
from typing import Any

from planner.cli.hints import point_hints_at, pointed
from planner.cli.screen import Lines, fitted, line, then, warnings
from planner.cli.views import sessions
from planner.cli.views.tree import progress_line
from planner.services.all_plans import AllPlans
from planner.services.status import Status


def view_status(result: AllPlans) -> Lines:
    yield from _each(result, _status_in_brief)
    open_plans = [answer for answer in result.projects if answer.result and answer.result.next.state != "done"]
    if open_plans:
        point_hints_at(str(open_plans[0].root))
        yield then("planner status")


def view_audit(result: AllPlans) -> Lines:
    return _each(result, sessions.view_audit)


def view_diff(result: AllPlans) -> Lines:
    return _each(result, sessions.view_diff)


def _each(result: AllPlans, view: Callable[[Any], Lines]) -> Lines:
    for position, answer in enumerate(result.projects):
        if position:
            yield ""
        yield line((answer.path, "bold cyan"))
        point_hints_at(str(answer.root))
        if answer.error:
            yield line(("error: ", "red"), answer.error.message)
            yield line("hint: ", pointed(answer.error.hint))
        else:
            yield from view(answer.result)


def _status_in_brief(status: Status) -> Lines:
    yield progress_line(status.progress)
    yield from warnings(status.warnings[:3])
    if item := status.next.item:
        yield fitted("Up next: ", (item.id, "cyan"), " ", item.title)
    else:
        yield f"{status.next.state.capitalize()}."
