"""The failing tests in a test runner's log."""

import re
from collections.abc import Callable, Iterator
from textwrap import dedent
from typing import NamedTuple

from planner.core.fences import fenced_lines

_HEADING = re.compile(r"^#{1,6} (?!Subtest)\S", re.M)
_SENTENCE = re.compile(r"^[A-Z][a-z']*,?(?: \S+){2,}[.:?!]$", re.M)
_SAYS_FAILED = re.compile(r"\bFAIL|\b[1-9][0-9]* (?:fail|error)|^not ok", re.M)


class Failure(NamedTuple):
    name: str
    output: str


class Log(NamedTuple):
    remarks: list[str]  # what a person wrote above it
    failures: list[Failure]


class _Runner(NamedTuple):
    signature: str  # a line that only its logs have
    failures: Callable[[str], list[Failure]]


def read_log(text: str) -> Log | None:
    """Reads a text that is a log. A report that only quotes one, in a fence or under a heading, gives None."""
    signs = {runner: found.start() for runner in _RUNNERS if (found := re.search(runner.signature, text, re.M))}
    if not signs:
        return None
    before = text[: min(signs.values())]
    if _HEADING.search(before) or before.count("\n") in fenced_lines(text):
        return None
    remarks = _SENTENCE.findall(before)
    failures = [failure for runner in signs for failure in runner.failures(text)]
    if failures:
        return Log(remarks, list(dict.fromkeys(failures)))  # Jest says each twice after a long run
    if remarks:
        return None
    if _SAYS_FAILED.search(text):
        return Log([], [Failure("The test run", text.strip("\n"))])
    return Log([], [])


def _blocks(log: str, opening: str, ending: str) -> Iterator[Failure]:
    """Yields each block from a line that names a test to the next such line, or to one that starts with `ending`."""
    bounds = list(re.finditer(rf"^(?:{opening}$|{ending})", log, re.M))
    ends = [*(bound.start() for bound in bounds[1:]), len(log)]
    for bound, end in zip(bounds, ends, strict=False):
        if bound["name"]:
            yield Failure(" ".join(bound["name"].split()), dedent(log[bound.end() : end]).strip("\n"))


def _pytest(log: str) -> list[Failure]:
    """Reads the tracebacks, or else the summary, which alone names every test with `--tb=no` or `--tb=line`."""
    traced: list[Failure] = []
    for part in _blocks(log, r"=+ (?P<name>FAILURES|ERRORS) =+", r"=+ .+ =+$"):
        traced += _blocks(part.output, r"_+ (?!_ )(?P<name>.+) _+", "[0-9]+ failed.* in ")
    lines = re.finditer(r"^(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$", log, re.M)
    summed_up = [Failure(line[1], line[0]) for line in lines]
    return traced if len(traced) >= len(summed_up) else summed_up


def _unittest(log: str) -> list[Failure]:
    return list(_blocks(log, r"={70}\n(?:FAIL|ERROR): (?P<name>.+)(?:\n.+)?\n-{70}", r"-{70}\nRan "))


def _jest(log: str) -> list[Failure]:
    ending = r" ?PASS |Test Suites:|Summary of all|-+\|-+"
    files = list(_blocks(log, r" ?FAIL +(?P<name>\S.*?)(?: \([0-9.]+ m?s\))?", ending)) or [Failure("", log)]
    return [
        Failure(f"{file.name} {test.name}".strip(), test.output)
        for file in files
        for test in _blocks(file.output, r" *● (?P<name>.+)", ending)
        if test.name != "Console"
    ]


def _vitest(log: str) -> list[Failure]:
    """Reads Vitest's log, in which tests that fail alike are listed together above their one error."""
    failures: list[Failure] = []
    for test in reversed(list(_blocks(log, r" FAIL +(?P<name>\S.*?)(?: \[ .+ \])?", "⎯| Test Files "))):
        if failures and not test.output:
            failures.append(Failure(test.name, failures[-1].output))
        else:
            failures.append(test)
    return failures[::-1]


def _mocha(log: str) -> list[Failure]:
    details = log.partition(" failing\n")[2]
    return list(_blocks(details, r"  [0-9]+\) (?P<name>(?:.+\n){0,8}?.+):", "npm "))


def _tap(log: str) -> list[Failure]:
    opening = r" *not ok(?: [0-9]+)?(?: -)? (?!.*# TODO)(?P<name>.+)"
    tests = _blocks(log, opening, r" *(?:(?:not )?ok |# Subtest|# tests |1\.\.[0-9])")
    return [test for test in tests if "subtestsFailed" not in test.output]


def _cargo(log: str) -> list[Failure]:
    return list(_blocks(log, r"---- (?P<name>.+) stdout ----", "failures:$|successes:$|test result:"))


def _go(log: str) -> list[Failure]:
    """Reads Go's log. With `-v`, a test's output is above its result. A test fails with its subtests, which say why."""
    ending = r" *--- [A-Z]+: |=== [A-Z]+ |(?:FAIL|PASS|ok)\b"
    said: dict[str, str] = {}
    for part in _blocks(log, r"=== (?:RUN|CONT|NAME) +(?P<name>\S+)", ending):
        said[part.name] = f"{said.get(part.name, '')}\n{part.output}".strip("\n")
    tests = [
        Failure(test.name, f"{said.get(test.name, '')}\n{test.output}".strip("\n"))
        for test in _blocks(log, r" *--- FAIL: (?P<name>\S+) \(.+\)", ending)
    ]
    parents = {test.name.rpartition("/")[0] for test in tests}
    return [test for test in tests if test.output or test.name not in parents]


_RUNNERS = (
    _Runner(
        r"^=+ (?:test session starts|FAILURES|ERRORS|short test summary info) =+$|^FAILED \S+\.py::"
        r"|^=* ?[0-9]+ (?:passed|failed).* in [0-9.]+s",
        _pytest,
    ),
    _Runner(r"^={70}\n(?:FAIL|ERROR): |^Ran [0-9]+ tests? in ", _unittest),
    _Runner(r"^ ?(?:FAIL|PASS) +\S+\.[cm]?[jt]sx?(?: \(.+\))?$|^Tests: +[0-9].* total$", _jest),
    _Runner(r"^⎯+ Failed (?:Tests|Suites) |^ Test Files +[0-9]", _vitest),
    _Runner(r"^  [0-9]+ passing \(", _mocha),
    _Runner(r"^TAP version [0-9]", _tap),
    _Runner(r"^running [0-9]+ tests?$|^test result: ", _cargo),
    _Runner(r"^=== RUN |^--- FAIL: |^(?:ok|FAIL) *\t", _go),
)
