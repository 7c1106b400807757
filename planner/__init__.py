"""planner keeps a plan in step with a PRD that keeps changing.

Each command is a function of the same name. Names are imported on first use, so that a quick command stays quick.
"""

from planner.core.version import VERSION

TYPE_CHECKING = False  # importing `typing` for this alone would slow the hook

if TYPE_CHECKING:
    from planner.core.backlog.progress import Progress as Progress
    from planner.core.backlog.schema import (
        Milestone as Milestone,
        Phase as Phase,
        Subtask as Subtask,
        Task as Task,
        Tasks as Tasks,
    )
    from planner.core.backlog.tree import Backlog as Backlog, Item as Item
    from planner.core.findings import Finding as Finding
    from planner.core.journal.notes import Note as Note
    from planner.errors import (
        PlannerError as PlannerError,
        SessionFileError as SessionFileError,
        UsageError as UsageError,
    )
    from planner.ops.agents.brief import brief as brief
    from planner.ops.agents.claims import Claims as Claims, claims as claims
    from planner.ops.agents.install import install as install
    from planner.ops.agents.note import Notes as Notes, note as note
    from planner.ops.agents.reconcile import Reconciled as Reconciled, reconcile as reconcile
    from planner.ops.agents.run import run as run
    from planner.ops.agents.uninstall import uninstall as uninstall
    from planner.ops.exchange.board import Serving as Serving, board as board
    from planner.ops.exchange.breakdown import Breakdown as Breakdown, breakdown as breakdown
    from planner.ops.exchange.export import Exported as Exported, export as export
    from planner.ops.exchange.import_ import import_ as import_
    from planner.ops.exchange.report import Report as Report, report as report
    from planner.ops.safety.checkpoint import Checkpoints as Checkpoints, checkpoint as checkpoint
    from planner.ops.safety.gc import Pruned as Pruned, gc as gc
    from planner.ops.safety.guard import Guarded as Guarded, guard as guard
    from planner.ops.safety.log import Log as Log, log as log
    from planner.ops.safety.migrate import Migrated as Migrated, migrate as migrate
    from planner.ops.safety.restore import Restored as Restored, restore as restore
    from planner.ops.safety.undo import Undone as Undone, undo as undo
    from planner.ops.sessions.audit import Audit as Audit, audit as audit
    from planner.ops.sessions.bugfix import Bugfix as Bugfix, bugfix as bugfix
    from planner.ops.sessions.demo import Demo as Demo, demo as demo
    from planner.ops.sessions.diff import diff as diff
    from planner.ops.sessions.init import Initialised as Initialised, init as init
    from planner.ops.sessions.lineage import Sessions as Sessions, lineage as lineage
    from planner.ops.sessions.start import Started as Started, start as start
    from planner.ops.work.add import add as add
    from planner.ops.work.edit import edit as edit
    from planner.ops.work.mark import mark as mark
    from planner.ops.work.next import next as next
    from planner.ops.work.reset import reset as reset
    from planner.ops.work.review import Reviewed as Reviewed, review as review
    from planner.ops.work.show import show as show
    from planner.ops.work.status import status as status
    from planner.ops.work.trace import Trace as Trace, trace as trace
    from planner.ops.work.verify import Verified as Verified, verify as verify
    from planner.runner.results import Ran as Ran, RunEvent as RunEvent
    from planner.services.all_plans import projects as projects
    from planner.services.brief.brief import Brief as Brief
    from planner.services.install.apply import Installed as Installed
    from planner.services.item_edits import Shaped as Shaped
    from planner.services.load.single_files import hash_prd as hash_prd, read_tasks as read_tasks
    from planner.services.plan_import import Imported as Imported
    from planner.services.results.deltas import ChangeView as ChangeView
    from planner.services.results.details import Shown as Shown
    from planner.services.results.item_views import ItemView as ItemView
    from planner.services.results.statuses import Marked as Marked
    from planner.services.scheduler import Next as Next
    from planner.services.sessions.preview import Diff as Diff
    from planner.services.status import Status as Status

__version__ = VERSION

_EXPORTS = {
    "core.backlog.progress": "Progress",
    "core.backlog.schema": "Milestone Phase Subtask Task Tasks",
    "core.backlog.tree": "Backlog Item",
    "core.findings": "Finding",
    "core.journal.notes": "Note",
    "errors": "PlannerError SessionFileError UsageError",
    "ops.agents.brief": "brief",
    "ops.agents.claims": "Claims claims",
    "ops.agents.install": "install",
    "ops.agents.note": "Notes note",
    "ops.agents.reconcile": "Reconciled reconcile",
    "ops.agents.run": "run",
    "ops.agents.uninstall": "uninstall",
    "ops.exchange.board": "Serving board",
    "ops.exchange.breakdown": "Breakdown breakdown",
    "ops.exchange.export": "Exported export",
    "ops.exchange.import_": "import_",
    "ops.exchange.report": "Report report",
    "ops.safety.checkpoint": "Checkpoints checkpoint",
    "ops.safety.gc": "Pruned gc",
    "ops.safety.guard": "Guarded guard",
    "ops.safety.log": "Log log",
    "ops.safety.migrate": "Migrated migrate",
    "ops.safety.restore": "Restored restore",
    "ops.safety.undo": "Undone undo",
    "ops.sessions.audit": "Audit audit",
    "ops.sessions.bugfix": "Bugfix bugfix",
    "ops.sessions.demo": "Demo demo",
    "ops.sessions.diff": "diff",
    "ops.sessions.init": "Initialised init",
    "ops.sessions.lineage": "Sessions lineage",
    "ops.sessions.start": "Started start",
    "ops.work.add": "add",
    "ops.work.edit": "edit",
    "ops.work.mark": "mark",
    "ops.work.next": "next",
    "ops.work.reset": "reset",
    "ops.work.review": "Reviewed review",
    "ops.work.show": "show",
    "ops.work.status": "status",
    "ops.work.trace": "Trace trace",
    "ops.work.verify": "Verified verify",
    "runner.results": "Ran RunEvent",
    "services.brief.brief": "Brief",
    "services.all_plans": "projects",
    "services.plan_import": "Imported",
    "services.install.apply": "Installed",
    "services.load.single_files": "hash_prd read_tasks",
    "services.results.deltas": "ChangeView",
    "services.results.details": "Shown",
    "services.results.item_views": "ItemView",
    "services.results.statuses": "Marked",
    "services.scheduler": "Next",
    "services.sessions.preview": "Diff",
    "services.item_edits": "Shaped",
    "services.status": "Status",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'planner' has no attribute '{name}'")
        return getattr(__import__(f"planner.{_MODULE_OF[name]}", fromlist=[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
