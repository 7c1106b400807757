"""The repository's other plans, which a run neither commits nor clears away."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from planner.core.protection import OWN_SETTINGS
from planner.errors import PlannerError
from planner.store.all_projects import other_projects
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.session import plan_signatures


class OtherPlans:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._others = other_projects(project)
        self._signatures = [plan_signatures(other) for other in self._others]
        present = [path for path in map(project.path_of, self.files) if path.is_file()]
        self._contents = {path: project.disk.read(path) for path in present}

    @cached_property
    def files(self) -> list[str]:
        """Their plans, PRDs and settings, from the project's root."""
        paths = [path for other in self._others for path in self._paths_of(other)]
        inside = [path for path in paths if path.is_relative_to(self._project.top.root)]
        return [Path(os.path.relpath(path, self._project.root)).as_posix() for path in inside]

    def _paths_of(self, other: Project) -> Iterator[Path]:
        yield other.plan
        with suppress(PlannerError):
            yield from map(other.path_of, prd_files(other))
            if other.settings.inherit and other.root not in self._project.root.parents:
                yield other.root / OWN_SETTINGS

    def deleted(self) -> list[Path]:
        """Their PRDs and settings that have gone. An edit to one may be a person's, and is left as it is."""
        return [path for path in self._contents if not path.exists()]

    def bring_back_deleted(self) -> None:
        for path in self.deleted():
            self._project.disk.write(path, self._contents[path])

    def touched(self) -> list[Project]:
        """Those whose files have been written since the run began."""
        at_first = zip(self._others, self._signatures, strict=True)
        return [other for other, then in at_first if plan_signatures(other) != then]
