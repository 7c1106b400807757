"""What the last run says of itself. It is written as the run goes, so that a killed run leaves one too."""

import os
from pathlib import Path
from typing import NamedTuple

from planner.core.fields import Fields
from planner.store.local.state import read_state, read_typed_state, write_state
from planner.store.project import Project

_CLOCK_DRIFT = 120  # in seconds; the system works a process's start out from a clock that may be set meanwhile


class Wait(NamedTuple):
    agent: str  # builder, fallback or reviewer
    reason: str
    began: float  # like all times here, in Unix seconds
    until: float

    @classmethod
    def from_json(cls, value: object) -> "Wait":
        fields = Fields(value)
        return cls(fields.text("agent"), fields.text("reason"), _amount(fields, "began"), _amount(fields, "until"))


class RunReport(NamedTuple):
    id: str
    began: float
    updated: float
    pid: int
    process_began: float  # which tells the run from a later process with the same id
    stopped: str = ""  # empty until it ends
    reason: str = ""
    tokens: int = 0
    cost: float = 0
    waits: tuple[Wait, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, value: object) -> "RunReport":
        fields = Fields(value)
        return cls(
            id=fields.required("id", str),
            began=_amount(fields, "began"),
            updated=_amount(fields, "updated"),
            pid=fields.required("pid", int),
            process_began=_amount(fields, "process_began"),
            stopped=fields.text("stopped"),
            reason=fields.text("reason"),
            tokens=fields.optional("tokens", int) or 0,
            cost=_amount(fields, "cost"),
            waits=tuple(fields.each("waits", Wait.from_json)),
            warnings=tuple(fields.texts("warnings")),
        )

    @property
    def is_alive(self) -> bool:
        if self.stopped:
            return False
        import psutil

        try:
            process = psutil.Process(self.pid)
            is_the_same = abs(process.create_time() - self.process_began) < _CLOCK_DRIFT
            return is_the_same and process.status() != psutil.STATUS_ZOMBIE
        except (psutil.Error, ValueError):
            return False

    def in_this_process(self) -> "RunReport":
        import psutil

        return self._replace(pid=os.getpid(), process_began=psutil.Process().create_time())


def _amount(fields: Fields, key: str) -> float:
    return fields.amount(key) or 0


def report_path(project: Project) -> Path:
    return project.worktree_state / "last-run.json"


def read_report(project: Project) -> RunReport | None:
    return read_typed_state(report_path(project), RunReport.from_json)


def write_report(project: Project, report: RunReport) -> None:
    with project.disk.failing("write", report_path(project)):
        write_state(report_path(project), report._asdict() | {"waits": [wait._asdict() for wait in report.waits]})


def stop_request_path(project: Project) -> Path:
    return project.worktree_state / "stop.json"


def _addressee(report: RunReport) -> dict[str, object]:
    """Names the run that a request is for, so that one left for an earlier run stops no later one."""
    return {"id": report.id, "pid": report.pid, "process_began": report.process_began}


def ask_to_stop(project: Project, report: RunReport) -> None:
    with project.disk.failing("write", stop_request_path(project)):
        write_state(stop_request_path(project), _addressee(report))


def is_asked_to_stop(project: Project, report: RunReport) -> bool:
    return read_state(stop_request_path(project)) == _addressee(report)
