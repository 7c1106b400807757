"""`board`: the report's page, kept up to date."""

import errno
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from planner.errors import PlannerError, UsageError
from planner.services.load.plan import Plan
from planner.store.project import Location
from planner.web.live_page import LivePage
from planner.web.server import HOST, BoardServer

DEFAULT_PORT = 4646


@dataclass
class Serving:
    url: str
    port: int


def board(
    project: Location | None = None,
    *,
    port: int | None = None,
    ready: Callable[[Serving], None] | None = None,
    stop: threading.Event | None = None,
) -> Serving:
    """Serve the page on 127.0.0.1 until Ctrl-C, or until `stop` is set. `ready` is given the address first.

    Port 0 is any free one. With no port given, it is 4646 or, if that is taken, any free one.
    """
    if port is not None and not 0 <= port <= 65535:
        raise UsageError(f"{port} is not a port.", "Give one from 1 to 65535, or 0 for any free one.")
    plan = Plan.at(project)
    plan.require_sessions()
    with _listen(port, LivePage(plan.project.root)) as server:
        serving = Serving(f"http://{HOST}:{server.server_port}/", server.server_port)
        with suppress(KeyboardInterrupt):
            if ready:
                ready(serving)
            server.timeout = 0.2 if stop else 2
            while not (stop and stop.is_set()):
                server.handle_request()
    return serving


def _listen(port: int | None, page: LivePage) -> BoardServer:
    try:
        return BoardServer(DEFAULT_PORT if port is None else port, page)
    except OSError as error:
        if port is None:
            return _listen(0, page)
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
        raise PlannerError("port-unavailable", f"Port {port} {cause}.", "Give another, or `--port 0`.") from None
