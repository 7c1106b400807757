"""What the usual programs do to the files that they are given."""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

from planner.core.guard.actions import (
    ACCEPT,
    CLEAN,
    DELETE,
    DISCARD,
    PROPOSE,
    TAKE_IGNORED,
    UNKNOWN,
    WRITE,
    Action,
    unescaped,
)
from planner.core.guard.find_command import ACT

Words = list[str]
FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_EXCLUDING_PATHSPEC = re.compile(r":(?:[!^]|\([a-z,]*exclude[a-z,]*\))(?:\./)?")
_TARGET_OPTIONS = "-t --target-directory -destination"


def split_options(words: Words, with_value: str = "") -> tuple[dict[str, str], Words]:
    """Split words into options and operands. `with_value` names the options that take a value."""
    options: dict[str, str] = {}
    operands: Words = []
    remaining = iter(words)
    valued = with_value.split()
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--") or word.lower() in valued:
            name, has_value, value = word.partition("=")
            if not has_value and name.lower() in valued:
                value = next(remaining, "")
            options[name] = value
        elif word.startswith("-") and len(word) > 1:
            for after, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    options[f"-{letter}"] = word[after:] or next(remaining, "")
                    break
                options[f"-{letter}"] = ""
        else:
            operands.append(word)
    return options, operands


def _has(options: dict[str, str], names: str) -> bool:
    """Whether any of these options is given."""
    return any(name in options for name in names.split())


def _each(kind: str, with_value: str = "", *, needs: str = "", unless: str = "") -> Callable[[Words], list[Action]]:
    """Read a program that acts on each operand, if it has an option of `needs` and none of `unless`."""

    def actions(words: Words) -> list[Action]:
        options, operands = split_options(words, with_value)
        if needs and not _has(options, needs):
            return []
        if _has(options, unless):
            return []
        return [Action(kind, path) for path in operands]

    return actions


def _output(*names: str) -> Callable[[Words], list[Action]]:
    """Read a program that writes to the file which one of these options names."""

    def is_the_option(word: str) -> bool:
        if re.fullmatch(r"-[a-zA-Z]+", word):  # it may be the last of several letters
            word = f"-{word[-1]}"
        return word in names

    def actions(words: Words) -> list[Action]:
        following = [after for word, after in pairwise(words) if is_the_option(word)]
        return [Action(WRITE, path) for path in following + _joined_values(words, names)]

    return actions


def _copy(words: Words, *, moves: bool = False) -> list[Action]:
    options, sources = split_options(words, f"{_TARGET_OPTIONS} --exclude --include --filter")
    if "--dry-run" in options:
        return []
    if "-n" in options and not moves:
        return []
    targets = [value for name, value in options.items() if name.lower() in _TARGET_OPTIONS.split() and value]
    if not targets and sources:
        targets.append(sources.pop())
    if not sources:
        return []
    actions = []
    if moves or "--remove-source-files" in options:
        actions += [Action(DELETE, path) for path in sources]
    spared = () if "--delete-excluded" in options else _values(words, "--exclude")
    actions.append(Action(WRITE, targets[0], sources=tuple(sources), spared=spared))
    if any(name.startswith("--delete") for name in options):
        # Without a slash at its end, a source is a folder of its own inside the target.
        copies_contents = any(source.endswith(("/", "/.")) for source in sources)
        folders = () if copies_contents else tuple(sources)
        actions.append(Action(DELETE, targets[0], sources=folders, spared=spared))
    return actions


def _move(words: Words) -> list[Action]:
    return _copy(words, moves=True)


def _dd(words: Words) -> list[Action]:
    return [Action(WRITE, path) for path in _joined_values(words, ("of",))]


def _in_place(words: Words) -> list[Action]:
    """Read sed, perl or awk, whose first operand is their script."""
    if not any(re.fullmatch(r"-[a-zA-Z0-9]*i(?:\.\w+|~)?|-i[a-zA-Z]{1,2}|--in-?place.*", word) for word in words):
        return []
    operands = [word for word in words if word not in ("", "inplace") and not word.startswith("-")]
    if not operands:
        return []
    script, *paths = operands
    scripts = {after for word, after in pairwise(words) if word == "-e"}
    appended = re.sub(r"^\S*?[ai][\\ ]\s*", "", script)
    return [Action(WRITE, path, text=appended) for path in paths if path not in scripts]


def find_selection(words: Words, kind: str, acts_at: int | None = None) -> list[Action]:
    """What find acts on at this word of its expression or, with none, what it prints."""
    first = len(list(takewhile(lambda word: word in ("-H", "-L", "-P", "-E"), words)))
    starts = list(takewhile(lambda word: word[:1] not in "-(!", words[first:]))
    expression: Words = []
    remaining = iter(list(enumerate(words))[first + len(starts) :])
    for position, word in remaining:
        is_judged = word in ("-print", "-print0") if acts_at is None else position == acts_at
        if word in FIND_RUNS:
            list(takewhile(lambda later: later[1] not in (";", "+"), remaining))  # skips the command that it runs
        if is_judged:
            expression.append(ACT)
        elif word in FIND_RUNS:
            expression += ["-exec", UNKNOWN]
        elif word == "-delete":
            expression.append("-true")
        else:
            expression.append(word)
    if ACT not in expression:
        expression = ["(", *expression, ")", ACT]
    return [Action(kind, start, expression=tuple(expression)) for start in starts or ["."]]


def _values(words: Words, *names: str) -> tuple[str, ...]:
    """The values of an option that may be given many times."""
    following = [after for word, after in pairwise(words) if word in names]
    return tuple(map(unescaped, following + _joined_values(words, names)))


def _joined_values(words: Words, names: tuple[str, ...]) -> Words:
    """The values that are given as in `--name=value`."""
    parts = (word.partition("=") for word in words)
    return [value for name, equals, value in parts if equals and name in names]


def _git(words: Words) -> list[Action]:
    folder = ""
    while words and words[0].startswith("-"):
        option, *words = words
        if option == "-C" and words:
            folder = words[0]
        if option in ("-C", "-c", "--git-dir", "--work-tree"):
            words = words[1:]
    if not words:
        return []
    excluding = [word for word in words if _EXCLUDING_PATHSPEC.match(word)]
    spared = tuple(unescaped(_EXCLUDING_PATHSPEC.sub("", word)) for word in excluding)
    actions = _git_command(words[0], [word for word in words[1:] if word not in excluding])
    for action in actions:
        action.folder, action.spared = folder, spared + _values(words, "-e", "--exclude")
    return actions


def _git_command(verb: str, words: Words) -> list[Action]:
    options, operands = split_options(words, "-e --exclude -s --source -b -c -m --message")
    if _has(options, "-n --dry-run"):
        return []
    if verb == "rm":
        return [Action(DELETE, path) for path in operands]
    if verb == "mv":
        return _move(words)
    if verb == "clean":
        return _git_clean(options, operands)
    if verb == "stash" and _stashes_ignored_files(words, options):
        return [Action(TAKE_IGNORED, ".")]
    if verb == "reset" and "--hard" in options:
        return [Action(DISCARD, "/", revision=operands[0] if operands else "")]
    is_forced = _has(options, "-f --force --discard-changes") and "--" not in words
    if verb in ("checkout", "switch") and is_forced:
        return [Action(DISCARD, "/")]
    if verb == "restore":
        return _git_restore(options, operands)
    if verb == "checkout" and "-b" not in options:
        return _git_checkout(words, operands)
    return []


def _git_clean(options: dict[str, str], operands: Words) -> list[Action]:
    actions = []
    if _has(options, "-x -X"):
        actions.append(Action(TAKE_IGNORED, "."))
    if "-X" not in options:
        actions += [Action(CLEAN, path) for path in operands or ["."]]
    return actions


def _stashes_ignored_files(words: Words, options: dict[str, str]) -> bool:
    if not _has(options, "-a --a --al --all"):
        return False
    return words[0] in ("push", "save") or words[0].startswith("-")  # with no subcommand, it means `push`


def _git_restore(options: dict[str, str], operands: Words) -> list[Action]:
    if _has(options, "--staged -S") and not _has(options, "--worktree -W"):
        return []
    revision = options.get("--source") or options.get("-s", "")
    return [Action(DISCARD, path, revision=revision) for path in operands]


def _git_checkout(words: Words, operands: Words) -> list[Action]:
    if "--" in words:
        paths = words[words.index("--") + 1 :]
    elif len(operands) > 1:
        paths = operands[1:]
    else:
        # A lone operand is a branch, unless it looks like a path.
        paths = [word for word in operands if re.search(r"[./]", word)]
    revision = operands[0] if len(operands) > len(paths) else ""
    return [Action(DISCARD, path, revision=revision) for path in paths]


def planner_actions(words: Words) -> list[Action]:
    """Read a planner command that accepts a check, or that gives one with no name and so as a person."""
    options = {word.partition("=")[0] for word in words}
    if "verify" in words and "--accept" in options:
        return [Action(ACCEPT, ".")]
    edits_checks = "edit" in words and not options.isdisjoint(("--check", "--no-check"))
    if edits_checks and "--as" not in options:
        return [Action(PROPOSE, ".")]
    return []


_SCRIPTED = (
    (DELETE, r"""(?:remove|unlink|rmtree|rmdir|rename|move|rm|delete)(?:Sync)?\(?\s*["']([^"']+)["']"""),
    (DELETE, r"""Path\(["']([^"']+)["']\)\.(?:unlink|rename|rmdir|replace)\("""),
    (WRITE, r"""open\(\s*["']([^"']+)["']\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)"""),
    (WRITE, r"""(?:(?:write|append)File(?:Sync)?|File\.write|truncate)\(\s*["']([^"']+)["']"""),
    (WRITE, r"""Path\(["']([^"']+)["']\)\.write_"""),
)


def script_actions(script: str) -> list[Action]:
    """The plainest ways in which a one-line Python, Node, Ruby or Perl script names a file that it harms."""
    return [Action(kind, path) for kind, pattern in _SCRIPTED for path in re.findall(pattern, script)]


_PROGRAMS: dict[str, Callable[[Words], list[Action]]] = {
    "rm rmdir unlink trash trash-put rimraf remove-item del erase rd rename rename-item": _each(DELETE),
    "shred": _each(DELETE, "-n -s"),
    "gzip bzip2 xz lzma": _each(DELETE, unless="-k --keep -c --stdout -l -t"),
    "zip": _each(DELETE, needs="-m --move"),
    "tar": _each(DELETE, needs="--remove-files"),
    "mv move move-item": _move,
    "cp install ln rsync scp copy copy-item": _copy,
    "tee sponge ed ex vi vim nvim nano dos2unix unix2dos patch": _each(WRITE),
    "set-content add-content clear-content out-file": _each(WRITE),
    "truncate": _each(WRITE, "-s -r"),
    "prettier biome": _each(WRITE, needs="-w --write"),
    "sed gsed perl ruby awk gawk yq": _in_place,
    "dd": _dd,
    "sort curl iconv pandoc shuf": _output("-o", "--output"),
    "wget": _output("-O", "--output-document"),
    "git": _git,
    "planner": planner_actions,
}
PROGRAMS = {name: actions for names, actions in _PROGRAMS.items() for name in names.split()}
INTERPRETER = re.compile(r"python[0-9.]*|node|deno|bun|ruby|perl")


def may_touch_files(command: str) -> bool:
    """Whether a command is worth parsing. Most are not."""
    plain = re.sub(r"""["'\\]|[0-9&]?>\s*(?:/dev/null|&[0-9-])""", "", command.lower())
    names = set(re.findall(r"[a-z0-9_-]+", plain))
    if "git" in names and names.isdisjoint(("clean", "stash", "reset", "checkout", "switch", "restore")):
        names.remove("git")
    if names.isdisjoint(("--accept", "--check", "--no-check")):
        names.discard("planner")
    if ">" in plain or not names.isdisjoint((*PROGRAMS, "-delete", "apply_patch")):
        return True
    return bool(INTERPRETER.search(plain) and script_actions(command.replace("\\", "")))
