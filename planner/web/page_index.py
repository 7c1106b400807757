"""Where each id leads. An item that several sessions carry has one page, in the session that holds it now."""

import re
from urllib.parse import quote

from markupsafe import Markup, escape

from planner.core.backlog.tree import Item
from planner.core.protection import TASKS
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession
from planner.store.secrets import masker

_ID = re.compile(r"(?<![\w./])((?:[0-9]{3,}(?:_\w+)?/(?:bugfix/[0-9]{3,}/)?)?P[0-9]+\.M[0-9]+(?:\.[TS][0-9]+){0,2})\b")


class PageIndex:
    def __init__(self, shown: LoadedSession, warnings: list[str]) -> None:
        self._masked = masker()
        self.sessions: dict[str, LoadedSession] = {}  # those that can be read, by key
        self.residents: dict[LoadedSession, list[Item]] = {}  # the items that have their page in each
        self.pages: dict[str, str] = {}  # for every id, the id of its page
        self._carriers: dict[str, list[LoadedSession]] = {}
        self._settle(shown)
        for session in reversed(shown.plan.sessions.values()):
            for inner in (session, *session.bugfixes):
                if inner.key in self.sessions or (inner.owner and not inner.has(TASKS)):
                    continue
                try:
                    self._settle(shown.plan.view(inner))
                except SessionFileError as error:
                    warnings.append(error.message)

    def _settle(self, loaded: LoadedSession) -> None:
        residents, label = [], loaded.label
        for item in loaded.backlog.walk():
            page = self._later_page(loaded, item)
            if not page:
                residents.append(item)
            self.pages[loaded.id_of(item)] = self.pages[f"{label}/{item.id}"] = page or loaded.id_of(item)
        self.sessions[loaded.session.key] = loaded
        if residents:
            self.residents[loaded] = residents
            for carried in loaded.carried_sessions[:-1]:
                self._carriers.setdefault(carried.key, []).append(loaded)

    def _later_page(self, loaded: LoadedSession, item: Item) -> str | None:
        for carrier in self._carriers.get(loaded.session.key, ()):
            later = carrier.backlog.items.get(item.id)
            if not later or later.title != item.title:  # renamed, renumbered by a merge, or gone
                loaded.identify()
                history = carrier.ledger.find(item.as_mention())
                later = history.item if history else None
            if later:
                return self.pages[carrier.id_of(later)]
        return None

    def page_of(self, name: str) -> str | None:
        return self.pages.get(name)

    def address(self, name: str) -> str:
        """Empty for an item that no session holds any more."""
        page = self.pages.get(name)
        return f"#item-{quote(page)}" if page else ""

    def linked(self, text: str, session_label: str = "") -> Markup:
        """The text, with each id in it as a link. A bare id is one of the session that the text belongs to."""
        pieces = _ID.split(self._masked(text))
        for position in range(1, len(pieces), 2):
            name = pieces[position]
            if address := self.address(f"{session_label}/{name}") or self.address(name):
                pieces[position] = Markup('<a href="{}">{}</a>').format(address, name)
        return Markup().join(map(escape, pieces))

    def message(self, text: str) -> Markup:
        """One of planner's own messages, which have commands between backticks."""
        pieces = [self.linked(piece) for piece in re.split("`([^`]+)`", text)]
        pieces[1::2] = map(Markup("<code>{}</code>").format, pieces[1::2])
        return Markup().join(pieces)
