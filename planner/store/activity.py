"""What the process is busy with, for a front end that shows progress."""

_current = ""


def note_activity(text: str) -> None:
    global _current
    _current = text


def current_activity() -> str:
    return _current
