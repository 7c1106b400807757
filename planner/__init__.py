"""planner keeps a plan in step with a PRD that keeps changing.

Each command is a function of the same name. Names are imported on first use, so that a quick command stays quick.
"""

TYPE_CHECKING = False  # importing `typing` for this alone would slow the hook

if TYPE_CHECKING:
    from planner.core.findings import Finding as Finding
    from planner.core.history.notes import Note as Note
    from planner.core.work.backlog import Backlog as Backlog, Item as Item
    from planner.core.work.progress import Progress as Progress
    from planner.core.work.schema import (
        Milestone as Milestone,
        Phase as Phase,
        Subtask as Subtask,
        Task as Task,
        Tasks as Tasks,
    )
    from planner.errors import (
        PlannerError as PlannerError,
        SessionFileError as SessionFileError,
        UsageError as UsageError,
    )
    from planner.ops.audit import Audit as Audit, audit as audit
    from planner.ops.breakdown import Breakdown as Breakdown, breakdown as breakdown
    from planner.ops.bugfix import Bugfix as Bugfix, bugfix as bugfix
    from planner.ops.crew.brief import Brief as Brief, brief as brief
    from planner.ops.crew.claims import Claims as Claims, claims as claims
    from planner.ops.crew.note import Notes as Notes, note as note
    from planner.ops.delta import ChangeView as ChangeView
    from planner.ops.demo import Demo as Demo, demo as demo
    from planner.ops.diff import Diff as Diff, diff as diff
    from planner.ops.export import Exported as Exported, export as export
    from planner.ops.importing import Imported as Imported, import_ as import_
    from planner.ops.init import Initialised as Initialised, init as init
    from planner.ops.items import ItemView as ItemView
    from planner.ops.lineage import Sessions as Sessions, lineage as lineage
    from planner.ops.mark import Marked as Marked, mark as mark
    from planner.ops.merging.reconcile import Reconciled as Reconciled, reconcile as reconcile
    from planner.ops.next import Next as Next, next as next
    from planner.ops.reading import hash_prd as hash_prd, read_tasks as read_tasks
    from planner.ops.report.page import Report as Report, report as report
    from planner.ops.safety.checkpoint import Checkpoints as Checkpoints, checkpoint as checkpoint
    from planner.ops.safety.gc import Pruned as Pruned, gc as gc
    from planner.ops.safety.guard import Guarded as Guarded, guard as guard
    from planner.ops.safety.log import Log as Log, log as log
    from planner.ops.safety.migrate import Migrated as Migrated, migrate as migrate
    from planner.ops.safety.reset import reset as reset
    from planner.ops.safety.restore import Restored as Restored, restore as restore
    from planner.ops.safety.undo import Undone as Undone, undo as undo
    from planner.ops.setup.install import Installed as Installed, install as install, uninstall as uninstall
    from planner.ops.shape import Shaped as Shaped, add as add, edit as edit
    from planner.ops.show import Shown as Shown, show as show
    from planner.ops.start import Started as Started, start as start
    from planner.ops.status import Status as Status, status as status
    from planner.ops.trace import Trace as Trace, trace as trace

__version__ = "0.1.0"

_EXPORTS = {
    "core.findings": "Finding",
    "core.history.notes": "Note",
    "core.work.backlog": "Backlog Item",
    "core.work.progress": "Progress",
    "core.work.schema": "Milestone Phase Subtask Task Tasks",
    "errors": "PlannerError SessionFileError UsageError",
    "ops.audit": "Audit audit",
    "ops.delta": "ChangeView",
    "ops.demo": "Demo demo",
    "ops.diff": "Diff diff",
    "ops.init": "Initialised init",
    "ops.items": "ItemView",
    "ops.lineage": "Sessions lineage",
    "ops.mark": "Marked mark",
    "ops.next": "Next next",
    "ops.reading": "hash_prd read_tasks",
    "ops.show": "Shown show",
    "ops.start": "Started start",
    "ops.status": "Status status",
    "ops.breakdown": "Breakdown breakdown",
    "ops.bugfix": "Bugfix bugfix",
    "ops.export": "Exported export",
    "ops.importing": "Imported import_",
    "ops.shape": "Shaped add edit",
    "ops.trace": "Trace trace",
    "ops.safety.checkpoint": "Checkpoints checkpoint",
    "ops.safety.gc": "Pruned gc",
    "ops.safety.guard": "Guarded guard",
    "ops.safety.log": "Log log",
    "ops.safety.migrate": "Migrated migrate",
    "ops.safety.reset": "reset",
    "ops.safety.restore": "Restored restore",
    "ops.safety.undo": "Undone undo",
    "ops.setup.install": "Installed install uninstall",
    "ops.crew.brief": "Brief brief",
    "ops.crew.claims": "Claims claims",
    "ops.crew.note": "Notes note",
    "ops.merging.reconcile": "Reconciled reconcile",
    "ops.report.page": "Report report",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'planner' has no attribute '{name}'")
        return getattr(__import__(f"planner.{_HOMES[name]}", fromlist=[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
