"""Which files decide whether the checks pass, so that a change to one of them is worth a look."""

import posixpath
import re
from collections.abc import Mapping, Sequence

_TEST = r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/|(?:^|/)(?:test_|conftest\.)|[._-](?:test|spec)s?\.|Tests?\."
_RUNNER_SETTINGS = (
    r"\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|\.coveragerc"
    r"|(?:jest|vitest|playwright|cypress|ava|karma|wdio)(?:\.[\w-]+)?\.(?:config|conf|setup|workspace)\..+"
    r"|\.mocharc.*|\.nycrc.*|\.c8rc.*|phpunit(?:\.dist)?\.xml(?:\.dist)?|\.rspec|nextest\.toml|testng\.xml"
    r"|.+\.runsettings"
)
# These files do other jobs too, so each counts only where a check runs a script that it holds.
_SCRIPT_HOLDERS = {
    r"g?make": ("Makefile", "makefile", "GNUmakefile"),
    r"just": ("justfile", "Justfile", ".justfile"),
    r"rake": ("Rakefile",),
    r"npm|pnpm|yarn|bun run": ("package.json",),
}
_WORD_START, _WORD_END = r"(?<![\w./*-])", r"(?![\w./*-])"
_FROM_HERE = r"(?:\./|\$PWD/|(?<=[})\"])/)?"  # as in ./a, $PWD/a and "$(pwd)"/a
_FILE_TEST = r"(?:^|[;&|(!]|\bif)\s*(?:test|\[\[?) +(?:! +)?-[a-zA-Z] +[^\s;&|]+"  # as in `test -s out.txt`
_OTHER_FOLDER = r"""(?:\bcd|\s-C|\s--prefix|\s--cwd)[ =]+(?:"([^"]+)"|'([^']+)'|([^\s;&|)"']+))"""


def is_test_file(path: str) -> bool:
    """Whether a file's name or folder says that it holds tests."""
    return bool(re.search(_TEST, path))


def changed_tests(files: Mapping[str, str], commands: Sequence[str]) -> list[str]:
    """List the tests that were there before and have changed. `files` has git's letter for each path.

    A test runner's settings count as tests, and so does a file that one of the checks' `commands` names.
    """
    return sorted(path for path, letter in files.items() if letter != "A" and _counts_as_a_test(path, commands))


def _counts_as_a_test(path: str, commands: Sequence[str]) -> bool:
    if is_test_file(path) or re.fullmatch(_RUNNER_SETTINGS, posixpath.basename(path)):
        return True
    return any(_uses(command, path) for command in commands)


def _uses(command: str, path: str) -> bool:
    """Whether a command names the file, or runs a script in it. It is read as text, since any shell may run it."""
    command = command.replace("\\ ", " ").replace("\\", "/")
    command = re.sub(_FILE_TEST, " ", command)  # a file that only has to be there is the work, and not its check
    implied = _implied_files(command)
    for name in _names_for(path, command):
        if name in implied:
            return True
        if name in command and re.search(_WORD_START + _FROM_HERE + re.escape(name) + _WORD_END, command):
            return True
    return False


def _names_for(path: str, command: str) -> list[str]:
    """The file's path from where the command starts, and from each folder that it changes to."""
    folders = ["".join(spellings) for spellings in re.findall(_OTHER_FOLDER, command)]
    return [path, *(posixpath.relpath(f"/{path}", f"/{folder}") for folder in folders)]


def _implied_files(command: str) -> list[str]:
    """The files that a command runs without spelling out their names."""
    implied: list[str] = []
    for program, holders in _SCRIPT_HOLDERS.items():
        if re.search(f"{_WORD_START}(?:{program}){_WORD_END}", command):
            implied += holders
    for module in re.findall(r"\bpython[\d.]* +-m +([\w.]+)", command):
        stem = module.replace(".", "/")
        implied += [f"{stem}.py", f"{stem}/__main__.py"]
    return implied
