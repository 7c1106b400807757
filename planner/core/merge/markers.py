"""Git's conflict markers."""

import re

from planner.core.delta.pairs import align

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CONFLICT = re.compile(rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)", re.M | re.S)


def with_markers(ours: str, theirs: str) -> str:
    """Returns both texts in one, marked only where they differ."""
    our_lines = _LINE.findall(ours)
    their_lines = _LINE.findall(theirs)
    pieces = []
    for is_same, our_run, their_run in align(our_lines, their_lines):
        our_text = "".join(our_lines[our_run.start : our_run.stop])
        their_text = "".join(their_lines[their_run.start : their_run.stop])
        if is_same:
            pieces.append(our_text)
        else:
            pieces.append(f"<<<<<<< ours\n{our_text}=======\n{their_text}>>>>>>> theirs\n")
    return "".join(pieces)


def sides_of(data: bytes) -> tuple[bytes, bytes] | None:
    """The two texts that a marked file holds. None if it has no markers."""
    if b"<<<<<<<" not in data or not _CONFLICT.search(data):
        return None
    return _CONFLICT.sub(rb"\1", data), _CONFLICT.sub(rb"\2", data)
