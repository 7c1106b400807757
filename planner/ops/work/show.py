"""`show`: one item, with the PRD text that it answers to."""

from dataclasses import replace

from planner.core.journal.proof import PROVED
from planner.services.load.item_lookup import open_item
from planner.services.load.plan import Plan, SessionName
from planner.services.proof.status_warnings import failed_verify_warnings
from planner.services.results.details import Details, Shown
from planner.services.results.proof import Proofs
from planner.store.project import Location


def show(id: str, project: Location | None = None, *, session: SessionName = None) -> Shown:
    """An item, its notes and times, its text in the PRD, what has changed in that text, and its proof."""
    loaded, item = open_item(Plan.at(project), id, session)
    shown = replace(Details(loaded).of(item), proof=Proofs(loaded).of(item))
    if shown.proof.state == PROVED:
        shown.warnings += failed_verify_warnings(loaded)
    return shown
