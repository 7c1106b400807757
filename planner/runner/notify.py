"""Telling the setting `notify`, a shell command, of something that a person may want to know at once."""

import json
from typing import Literal

from planner.errors import PlannerError
from planner.runner.processes import Processes
from planner.store.disk import tail_of
from planner.store.local.outputs import new_output_folder
from planner.store.project import Project
from planner.store.secrets import masked

News = Literal["stopped", "question", "failed", "waiting"]
SECONDS = 10


def notify(project: Project, processes: Processes, event: News, message: str, item: str | None) -> str | None:
    """Runs the command with the news on its stdin. Returns a warning if it fails."""
    folder = new_output_folder(project, "notify")
    line = json.dumps({"event": event, "message": masked(message), "item": item})
    try:
        project.disk.write(folder / "event.json", f"{line}\n".encode())
        ended = processes.run(
            project.settings.notify,
            project.code.root,
            folder / "notify.log",
            seconds=SECONDS,
            stdin=folder / "event.json",
            is_stoppable=False,
        )
    except (PlannerError, OSError) as error:
        return f"The notify command could not be started: {error}"
    if ended.timed_out:
        return f"The notify command was ended after {SECONDS} s."
    if ended.exit:
        return f"The notify command exited with {ended.exit}. {tail_of(folder / 'notify.log', 300)}".strip()
    return None
