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
from planner.core.guard.find import ACT

Words = list[str]
FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_EXCLUDING_PATHSPEC = re.compile(r":(?:[!^]|\([a-z,]*exclude[a-z,]*\))(?:\./)?")
_TARGET_OPTIONS = "-t --target-directory -destination"


def split_options(words: Words, with_value: str = "") -> tuple[dict[str, str], Words]:
    """Options and operands. `with_value` names the options that take a value."""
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
    def actions(words: Words) -> list[Action]:
        options, operands = split_options(words, with_value)
        if needs and not _has(options, needs):
            return []
        if _has(options, unless):
            return []
        return [Action(kind, path) for path in operands]

    return actions


def _output(*names: str) -> Callable[[Words], list[Action]]:
    def actions(words: Words) -> list[Action]:
        following = [
            after
            for word, after in pairwise(words)
            if word in names or (re.fullmatch(r"-[a-zA-Z]+", word) and f"-{word[-1]}" in names)
        ]
        joined = [word.partition("=")[2] for word in words if word.partition("=")[0] in names and "=" in word]
        return [Action(WRITE, path) for path in following + joined]

    return actions


def _copy(words: Words, *, moves: bool = False) -> list[Action]:
    options, sources = split_options(words, f"{_TARGET_OPTIONS} --exclude --include --filter")
    if "--dry-run" in options or ("-n" in options and not moves):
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
        folders = () if any(source.endswith(("/", "/.")) for source in sources) else tuple(sources)
        actions.append(Action(DELETE, targets[0], sources=folders, spared=spared))
    return actions


def _in_place(words: Words) -> list[Action]:
    """sed, perl and awk, whose first operand is their script."""
    if not any(re.fullmatch(r"-[a-zA-Z0-9]*i(?:\.\w+|~)?|-i[a-zA-Z]{1,2}|--in-?place.*", word) for word in words):
        return []
    script, *paths = [word for word in words if word and not word.startswith("-") and word != "inplace"] or [""]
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
        is_judged = position == acts_at if acts_at is not None else word in ("-print", "-print0")
        if word in FIND_RUNS:
            list(takewhile(lambda later: later[1] not in (";", "+"), remaining))
            expression += [ACT] if is_judged else ["-exec", UNKNOWN]
        else:
            expression.append(ACT if is_judged else "-true" if word == "-delete" else word)
    if ACT not in expression:
        expression = ["(", *expression, ")", ACT]
    return [Action(kind, start, expression=tuple(expression)) for start in starts or ["."]]


def _values(words: Words, *names: str) -> tuple[str, ...]:
    """Of an option that may be given many times."""
    following = [after for word, after in pairwise(words) if word in names]
    joined = [word.partition("=")[2] for word in words if "=" in word and word.partition("=")[0] in names]
    return tuple(map(unescaped, following + joined))


def _git(words: Words) -> list[Action]:
    folder = ""
    while words and words[0].startswith("-"):
        option, *words = words
        if option == "-C" and words:
            folder = words[0]
        if option in ("-C", "-c", "--git-dir", "--work-tree"):
            words = words[1:]
    excluding = [word for word in words if _EXCLUDING_PATHSPEC.match(word)]
    spared = tuple(unescaped(_EXCLUDING_PATHSPEC.sub("", word)) for word in excluding)
    actions = _git_command(words[0], [word for word in words[1:] if word not in excluding]) if words else []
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
        return _copy(words, moves=True)
    if verb == "clean":
        return _git_clean(options, operands)
    if verb == "stash" and _has(options, "-a --a --al --all") and _makes_a_stash(words):
        return [Action(TAKE_IGNORED, ".")]
    if verb == "reset" and "--hard" in options:
        return [Action(DISCARD, "/", revision=operands[0] if operands else "")]
    if verb in ("checkout", "switch") and _has(options, "-f --force --discard-changes") and "--" not in words:
        return [Action(DISCARD, "/")]
    if verb == "restore" and (_has(options, "--worktree -W") or not _has(options, "--staged -S")):
        return [Action(DISCARD, path, revision=options.get("--source") or options.get("-s", "")) for path in operands]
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


def _makes_a_stash(words: Words) -> bool:
    """With no subcommand, `git stash` means `git stash push`."""
    return words[0] in ("push", "save") or words[0].startswith("-")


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
    """Only a person accepts a check, and one that comes from a caller with no name counts as a person's."""
    options = {word.partition("=")[0] for word in words}
    if "verify" in words and "--accept" in options:
        return [Action(ACCEPT, ".")]
    if "edit" in words and options & {"--check", "--no-check"} and "--as" not in options:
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
    "mv move move-item": lambda words: _copy(words, moves=True),
    "cp install ln rsync scp copy copy-item": _copy,
    "tee sponge ed ex vi vim nvim nano dos2unix unix2dos patch": _each(WRITE),
    "set-content add-content clear-content out-file": _each(WRITE),
    "truncate": _each(WRITE, "-s -r"),
    "prettier biome": _each(WRITE, needs="-w --write"),
    "sed gsed perl ruby awk gawk yq": _in_place,
    "dd": lambda words: [Action(WRITE, word[3:]) for word in words if word.startswith("of=")],
    "sort curl iconv pandoc shuf": _output("-o", "--output"),
    "wget": _output("-O", "--output-document"),
    "git": _git,
    "planner": planner_actions,
}
PROGRAMS = {name: actions for names, actions in _PROGRAMS.items() for name in names.split()}
INTERPRETER = re.compile(r"python[0-9.]*|node|deno|bun|ruby|perl")


def may_touch_files(command: str) -> bool:
    """False for most commands, which then need no parser."""
    plain = re.sub(r"""["'\\]|[0-9&]?>\s*(?:/dev/null|&[0-9-])""", "", command.lower())
    names = set(re.findall(r"[a-z0-9_-]+", plain))
    if "git" in names and names.isdisjoint(("clean", "stash", "reset", "checkout", "switch", "restore")):
        names.remove("git")
    if names.isdisjoint(("--accept", "--check", "--no-check")):
        names.discard("planner")
    has_script = bool(INTERPRETER.search(plain)) and bool(script_actions(command.replace("\\", "")))
    return ">" in plain or has_script or not names.isdisjoint((*PROGRAMS, "-delete", "apply_patch"))
