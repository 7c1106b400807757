"""Bytes to text, and text to JSON, with the place of any fault."""

import json
import re
from typing import Any

import webencodings

from planner.errors import SessionFileError

_OFFICE_FORMATS = {
    "docx": "a Word file",
    "doc": "a Word file",
    "odt": "an OpenDocument file",
    "pages": "a Pages file",
    "pdf": "a PDF",
}


def decode(data: bytes, display_path: str) -> tuple[str, str]:
    """The text and its encoding: UTF-8, or UTF-16 with a BOM. No code page is guessed, since the text is hashed."""
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        has_zero_bytes = b"\0" in data and error.encoding == "utf-8"
        if has_zero_bytes or _office_format(display_path):
            raise _binary(display_path) from None
        line = error.object[: error.start].count(b"\n") + 1
        message = (
            f"{display_path}, line {line}: the byte 0x{error.object[error.start]:02X} is not {error.encoding.upper()}."
        )
        raise SessionFileError("bad-encoding", message, "Save the file as UTF-8.", path=display_path) from None
    if "\0" in text:
        raise _binary(display_path)
    return text, encoding.name


def _office_format(display_path: str) -> str | None:
    return _OFFICE_FORMATS.get(display_path.rpartition(".")[2].lower())


def _binary(display_path: str) -> SessionFileError:
    if kind := _office_format(display_path):
        hint = "Export it as Markdown or plain text, and name that file. pandoc converts a .docx or an .odt."
        return SessionFileError("binary-file", f"{display_path} is {kind}, and not text.", hint, path=display_path)
    message = f"{display_path} is not text: it holds zero bytes, as a binary file or UTF-16 without a BOM does."
    return SessionFileError("binary-file", message, "Save or export it as plain text in UTF-8.", path=display_path)


def decode_lines(data: bytes, display_path: str) -> str:
    """The text with LF line ends."""
    return decode(data, display_path)[0].replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, display_path: str, *, cure: str | None = None, check_keys: bool = True) -> Any:
    """Read JSON, and say where any fault is. `cure` is the hint for a file that `restore` does not mend."""

    def object_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            keys = [key for key, _ in pairs]
            repeated = next(key for key in keys if keys.count(key) > 1)
            message = f"{display_path}: the key '{repeated}' appears twice in {found.get('id', 'one object')}."
            raise SessionFileError("invalid-json", message, "Delete the one that is wrong.", path=display_path)
        return found

    try:
        return json.loads(text, object_pairs_hook=object_without_repeats if check_keys else None)
    except (ValueError, RecursionError) as error:
        refuse_conflict(text, display_path)
        if not text.strip():
            hint = cure or "Run `planner restore`."
            raise SessionFileError("empty-file", f"{display_path} is empty.", hint, path=display_path) from None
        place, cause = "", "nested too deeply, or a number is too long"
        if isinstance(error, json.JSONDecodeError):
            place, cause = f", line {error.lineno}, column {error.colno}", error.msg
        message = f"{display_path}{place}: this is not JSON ({cause})."
        hint = cure or "Mend that line, or run `planner restore`."
        raise SessionFileError("invalid-json", message, hint, path=display_path) from None


def refuse_conflict(
    text: str, display_path: str, hint: str = "Run `planner reconcile` to merge both sides, or `planner restore`."
) -> None:
    """Raise an error if git has left conflict markers in the text."""
    if "<<<<<<< " not in text:
        return
    marker = re.search(r"^<{7} ", text, re.M)
    if marker and re.search(r"^>{7} ", text[marker.end() :], re.M):
        line = text.count("\n", 0, marker.start()) + 1
        raise SessionFileError(
            "merge-conflict", f"{display_path}, line {line}: git left conflict markers here.", hint, path=display_path
        )


def without_colours(text: str) -> str:
    return re.sub(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)", "", text)
