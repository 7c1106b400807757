"""Cross-references that only follow a renumbering."""

import re

from planner.core.delta.matches import Matching
from planner.core.prd.requirement_ids import REQUIREMENT_ID

_NUMBER = r"(?:[0-9]+|[A-Z](?![A-Za-z]))(?:\.[0-9]+)*[a-z]?\b"
_ANNOUNCED = (
    r"(?:§+ ?|\b(?i:sections?|sec\.|chapters?|appendix|phase|requirements?|(?:user )?story) |(?i:see) "
    rf"(?=[0-9]+\.[0-9])){_NUMBER}"
)
_REFERENCE = re.compile(
    rf"({_ANNOUNCED}(?:(?:, ?| and | or | to |[–/-]){_NUMBER})*|{REQUIREMENT_ID.pattern}|\[{_NUMBER}"
    r"(?=\.? [^\]]*\]\(#)|\(#[^()\s]+\))"
)
_VALUE = re.compile(rf"\(#[^()\s]+\)|{REQUIREMENT_ID.pattern}|\b{_NUMBER}")


class Renumbering:
    def __init__(self, matching: Matching) -> None:
        sections = matching.sections.forward.items()
        self._renamed = {(old.number, new.number) for old, new in sections if old.number != new.number}
        self._renamed |= {(_anchor(old.title), _anchor(new.title)) for old, new in sections if old.title != new.title}
        self._renamed |= {
            (old.label, new.label) for old, new in matching.units.forward.items() if old.label != new.label
        }

    def without_followed(self, old: str, new: str) -> str:
        """Returns `new`, with each reference that only followed its section put back as `old` has it."""
        if not self._renamed:
            return new
        before, after = _REFERENCE.split(old), _REFERENCE.split(new)
        if len(before) != len(after):
            return new
        for position in range(1, len(after), 2):
            if self._follows(before[position], after[position]):
                after[position] = before[position]
        return "".join(after)

    def _follows(self, old: str, new: str) -> bool:
        if _VALUE.sub("", old) != _VALUE.sub("", new):
            return False
        return all(
            self._is_renamed(was, now) for was, now in zip(_VALUE.findall(old), _VALUE.findall(new), strict=False)
        )

    def _is_renamed(self, old: str, new: str) -> bool:
        """Whether one number became the other. `§6.4.2`, the second point of section 6.4, follows 6.4."""
        if old == new or (old, new) in self._renamed:
            return True
        (old_head, _, old_tail), (new_head, _, new_tail) = old.rpartition("."), new.rpartition(".")
        if not old_head or old_tail != new_tail:
            return False
        return self._is_renamed(old_head, new_head)


def _anchor(title: str) -> str:
    return "(#" + re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") + ")"
