"""Git's conflict markers."""

import re

from planner.core.delta.pairing import align

_CONFLICT = re.compile(rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)", re.M | re.S)


def with_markers(ours: str, theirs: str) -> str:
    """Both texts in one, marked only where they differ."""
    one, other = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (ours, theirs))
    pieces = []
    for same, our_run, their_run in align(one, other):
        own = "".join(one[our_run.start : our_run.stop])
        pieces.append(
            own
            if same
            else f"<<<<<<< ours\n{own}=======\n{''.join(other[their_run.start : their_run.stop])}>>>>>>> theirs\n"
        )
    return "".join(pieces)


def sides_of(data: bytes) -> tuple[bytes, bytes] | None:
    """The two texts that a marked file holds."""
    return (
        (_CONFLICT.sub(rb"\1", data), _CONFLICT.sub(rb"\2", data))
        if b"<<<<<<<" in data and _CONFLICT.search(data)
        else None
    )
