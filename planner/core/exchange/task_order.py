"""The order that an imported list of tasks states: names in a dependency, and Kiro's waves."""

import json
import re
from itertools import pairwise
from string import ascii_lowercase

from planner.core.fields import Json
from planner.core.prd.document import Unit

TASK_NAME = r"T[0-9]+[a-z]?|[0-9]+(?:(?:\.[0-9]+)+[a-z]?)?"
_NAME = rf"(?<![\w.-])(?:{TASK_NAME})\b"


class TaskNames:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._places = {name: place for place, name in enumerate(names)}
        self._members: dict[str, list[str]] = {}
        for name in names:
            if "." in name:
                self._members.setdefault(name.partition(".")[0], []).append(name)
            if (stem := name.rstrip(ascii_lowercase)) not in self._places:  # 1.2 stands for 1.2a and 1.2b
                self._members.setdefault(stem, []).append(name)

    def named_in(self, text: str) -> list[str]:
        """A range stands for every task in it, and a group for its tasks. A name that no task has is kept."""
        if re.match(r"(?i)\s*(?:phase|requirement|stor)", text):
            return []
        found = re.findall(_NAME, re.sub(r"([0-9][a-z]?)(?:-|\.\.+)(?=T?[0-9])", r"\1 - ", text))
        found = [name for name in found if name[0] == "T" or not self._names[:1] or self._names[0][0] != "T"]
        for first, last in re.findall(rf"({_NAME}) ?(?:[-–]|\.\.+|to|through) ?({TASK_NAME})", text):
            if first in self._places and last in self._places:
                found += self._names[self._places[first] : self._places[last] + 1]
        return [member for name in dict.fromkeys(found) for member in self._members.get(name, [name])]


def add_waves(unit: Unit, names: TaskNames, nodes: list[Json]) -> bool:
    """Each wave waits for the one before it. False unless the unit is a block of JSON with waves."""
    try:
        stated = json.loads(unit.text.partition("\n")[2].rpartition("\n")[0])["waves"] if unit.kind == "code" else None
        listed = [wave["tasks"] if isinstance(wave, dict) else wave for wave in stated or ()]
        waves = [names.named_in(", ".join(map(str, wave))) for wave in listed]
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
    earlier = {name: before for before, wave in pairwise(filter(None, waves)) for name in wave}
    for node in nodes:
        node["dependencies"] += earlier.get(node["id"], [])
    return bool(waves)
