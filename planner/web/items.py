"""The page of each item: what `show`, `log` and `trace` say of it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from planner.core.backlog.tree import Item
from planner.core.prd.memo import remembered
from planner.services.load.plan import LoadedSession
from planner.services.results.details import Details, Shown
from planner.services.results.proof import Proofs
from planner.web.events import Event, events_of
from planner.web.page_index import PageIndex


class Named(NamedTuple):
    id: str
    title: str
    status: str


@dataclass
class ItemPage:
    shown: Shown
    label: str  # its session's
    is_in_prd_view: bool  # its passages are lines of the PRD that the page shows
    parents: list[Named]
    needs: list[Named]
    needed_by: list[Named]
    follows: list[Named]
    followed_by: list[Named]
    history: list[Event]
    commits: list[tuple[str, str]]  # each with its subject
    begun_by: str | None


def item_pages(homes: PageIndex, shown: LoadedSession) -> dict[str, ItemPage]:
    pages = {}
    for loaded, items in homes.residents.items():
        is_past = loaded is not shown and loaded.session.is_foreign and not loaded.session.owner
        work_out = partial(_pages_in, loaded, items, is_in_prd_view=loaded is shown)
        key = ("pages", loaded.session.key, len(items))
        for page in remembered(shown.plan.worked_out if is_past else {}, key, work_out):
            pages[page.shown.item.id] = replace(page, follows=[], followed_by=[])
    for page in pages.values():
        for name in page.shown.follows:
            if earlier := pages.get(homes.page_of(name) or ""):
                page.follows.append(_name_of(earlier))
                earlier.followed_by.append(_name_of(page))
    return pages


def _name_of(page: ItemPage) -> Named:
    return Named(page.shown.item.id, page.shown.item.title, page.shown.item.status)


def _pages_in(loaded: LoadedSession, items: list[Item], *, is_in_prd_view: bool) -> list[ItemPage]:
    details, proofs, events, label = Details(loaded), Proofs(loaded), events_of(loaded), loaded.label
    names = {item: Named(loaded.id_of(item), item.title, item.status) for item in loaded.backlog.walk()}
    needed_by: dict[Item | None, list[Named]] = {}
    for item, name in names.items():
        for other in dict.fromkeys(map(loaded.backlog.get, item.dependencies)):
            needed_by.setdefault(other, []).append(name)
    pages = []
    for item in items:
        shown, begun_by = details.of(item), loaded.ledger.of(item).begun_by
        shown.proof = proofs.of(item)
        page = ItemPage(
            shown=shown,
            label=label,
            is_in_prd_view=is_in_prd_view,
            parents=[names[parent] for parent in reversed(item.ancestors())],
            needs=[names[other] for other in details.dependencies.of(item)],
            needed_by=needed_by.get(item, []),
            follows=[],
            followed_by=[],
            history=events.get(shown.item.id, []),
            commits=[(commit, proofs.provenance.subject(commit)) for commit in shown.proof.commits],
            begun_by=begun_by.actor if begun_by else None,
        )
        pages.append(page)
    return pages
