"""Quoting for the system's shell: cmd.exe on Windows, and sh elsewhere.

Git's hooks and merge drivers, and Claude Code's hooks, run in sh on every system. They are quoted with shlex.
"""

import re
import shlex
import sys
from collections.abc import Iterable

from planner.errors import UsageError

SHELL_IS_CMD = sys.platform == "win32"
_PLAIN_IN_CMD = r"[\w@+:./\\-]+"
_PERCENT_IN_CMD = "%%cd:~,%"  # a percent sign and then an empty slice of %cd%, which leaves no %NAME% to expand


def quote(word: str) -> str:
    if SHELL_IS_CMD:
        return quote_for_cmd(word)
    return shlex.quote(word)


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def quote_for_cmd(word: str) -> str:
    """Quote a word so that it passes cmd.exe, and any batch file that hands on `%*`, and reaches the program whole.

    Between quotes, cmd.exe takes & | ^ < > as text. It knows no backslash escape, so a quote inside is doubled. The
    program halves the backslashes that stand before a quote.
    """
    if re.fullmatch(_PLAIN_IN_CMD, word):
        return word
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    word = word.replace('"', '""').replace("%", _PERCENT_IN_CMD)
    return f'"{word}"'


def is_batch_file(program: str) -> bool:
    """Whether Windows starts the program through cmd.exe, as it does the .cmd files that npm installs."""
    return SHELL_IS_CMD and program.lower().endswith((".cmd", ".bat"))


def require_quotable(flags: Iterable[str]) -> None:
    """Refuse a line break for cmd.exe, where it ends the command however it is quoted."""
    if SHELL_IS_CMD and any(re.search(r"[\r\n]", flag) for flag in flags):
        raise UsageError("cmd.exe cannot pass on a flag that holds a line break.", "Write that flag on one line.")
