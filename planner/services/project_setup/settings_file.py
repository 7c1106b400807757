"""Adding to a user's settings file, in which all else stays as it is written."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from planner.core.protection import OWN_SETTINGS
from planner.core.text import decode, decode_lines
from planner.errors import SessionFileError
from planner.services.project_setup.suite import table_at
from planner.store.disk import Disk
from planner.store.settings import settings_file

_FIRST_TABLE = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*\[[\w. -]+\]", re.M)  # with the comments above it


class SettingsFile:
    """The file that a folder's settings are read from, or else a new planner.toml. It must be valid already."""

    def __init__(self, folder: Path) -> None:
        self.path = settings_file(folder) or folder / OWN_SETTINGS
        self._disk = Disk(folder)
        self._data = self._disk.read_if_there(self.path) or b""
        self._text = decode_lines(self._data, self.path.name)
        whole = tomllib.loads(self._text)
        self._place = ["tool", "planner"] if "tool" in whole else []
        self.keys = {key.replace("-", "_") for key in table_at(whole, *self._place)}

    def with_added(self, values: dict[str, Any], agents: dict[str, str]) -> bytes:
        """The file's bytes with new settings, and with a host for each of the `agents`."""
        expected = tomllib.loads(self._text)
        table = self._table_in(expected)
        table.update(values)
        for name, host in agents.items():
            table.setdefault("agents", {})[name] = {"with": host}
        try:
            text = self._with_agents(self._with_values(values), agents)
            if tomllib.loads(text) == expected:
                return self._encoded(text)
        except (TOMLKitError, ValueError):
            pass
        lines = tomlkit.dumps(values | {"agents": {name: {"with": host} for name, host in agents.items()}})
        message = f"{self.path.name} is laid out in a way that planner cannot add to."
        raise SessionFileError("invalid-settings", message, f"Add this by hand:\n{lines}", path=self.path.name)

    def write(self, data: bytes) -> None:
        self._disk.write(Path(os.path.realpath(self.path)), data)

    def _table_in(self, document: Any) -> Any:
        for key in self._place:
            document = document.setdefault(key, {})
        return document

    def _with_values(self, values: dict[str, Any]) -> str:
        first = _FIRST_TABLE.search(self._text)
        adds_top_level_keys = values and not self._place
        if first and adds_top_level_keys:
            # tomlkit would put the keys between that table and its comments.
            return f"{self._text[: first.start()]}{tomlkit.dumps(values)}\n{self._text[first.start() :]}"
        document = tomlkit.parse(self._text)
        self._table_in(document).update(values)
        return tomlkit.dumps(document)

    def _with_agents(self, text: str, agents: dict[str, str]) -> str:
        """Add each agent's table at the end of the file, unless the table that holds it is inline."""
        document = tomlkit.parse(text)
        holder = self._table_in(document).get("agents")
        for name, host in agents.items():
            if isinstance(holder, InlineTable):
                holder[name] = {"with": host}
                text = tomlkit.dumps(document)
            else:
                header = ".".join([*self._place, "agents", name])
                text = f'{text.rstrip()}\n\n[{header}]\nwith = "{host}"\n'.lstrip("\n")
        return text

    def _encoded(self, text: str) -> bytes:
        old, encoding = decode(self._data, self.path.name)
        if "\r\n" in old:
            text = text.replace("\n", "\r\n")
        if self._data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text = f"\ufeff{text}"
        return text.encode(encoding)
