"""How the tests went in one run of the checks, and what two such runs show of the work between them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property

_PARAMETERS = re.compile(
    r"([^\s\[({]+)[\[({].*[\])}]"  # pytest's test[7], JUnit's test(int)[1], and .NET's Test(days: 7)
    r"|((?:Test|Fuzz|Example)\w*)/.*"  # a subtest in Go
    r"|(\S+?)::case_\d+\S*"  # rstest
    r"|(.+?) with data set .*"  # PHPUnit
    r"|()\[\d+\] .*",  # JUnit 5 under Gradle, which leaves out the method
    re.S,
)
_VALUE = re.compile(r"""-?\b\d+(?:\.\d+)?\b|"[^"]*"|'[^']*'|\b(?:true|false|null|undefined)\b""")


class Outcome(IntEnum):
    """How a test went. Where a name comes more than once, the greatest counts."""

    SKIPPED = 1
    PASSED = 2
    FAILED = 3


def name_of_test(group: str, name: str) -> str:
    """Join a test's name to its group's.

    `group` is a class, a module or a file. Jest repeats the title there, and Vitest a file that failed to load.
    """
    is_repeated = group == name and not re.fullmatch(r"\w+", name)
    if not group or is_repeated:
        return name
    return f"{group}::{name}"


def without_parameters(test: str) -> str:
    group, separator, name = test.partition("::")
    if not separator:
        group, name = "", test
    if found := _PARAMETERS.fullmatch(name):
        name = "".join(filter(None, found.groups()))
    return group + separator + name


def _without_values(test: str) -> str:
    """Blank out the values in a test's name.

    Jest and Vitest write parameters into a sentence, where nothing marks them.
    """
    if " " not in test:
        return test
    return _VALUE.sub("_", test)


def _greatest(cases: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    for test, outcome in cases:
        outcomes[test] = max(outcome, outcomes.get(test, outcome))
    return outcomes


class Report:
    """All that the JUnit files of one run say."""

    def __init__(
        self, cases: Iterable[tuple[str, Outcome]] = (), missing: Sequence[str] = (), unreadable: Mapping[str, str] = {}
    ) -> None:
        self.outcomes = _greatest(cases)
        self.missing = missing  # the globs for which nothing was written
        self.unreadable = unreadable  # files, each with the reason

    @property
    def faults(self) -> list[str]:
        """What is wrong with the report, in words. One that has a fault shows nothing of the tests that it lacks."""
        missing = [f"the checks wrote no {glob}" for glob in self.missing]
        return missing + [f"{name} {reason}" for name, reason in self.unreadable.items()]

    @cached_property
    def passed(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome is Outcome.PASSED]

    def outcome_of(self, test: str) -> Outcome | None:
        """The outcome of the test itself or, if it is gone, of the same test with other parameters."""
        if test in self.outcomes:
            return self.outcomes[test]
        return self._without_parameters.get(without_parameters(test))

    def fails(self, test: str) -> bool:
        """Whether a test failed. So it does if its file cannot be loaded, which is reported under the file's name."""
        if outcome := self.outcome_of(test):
            return outcome is Outcome.FAILED
        return test.startswith(self._failed_groups)

    def gained_since(self, before: "Report") -> list[str]:
        return [test for test in self.passed if before.outcomes.get(test) is not Outcome.PASSED]

    def lost_since(self, before: "Report", tests: Iterable[str]) -> list[str]:
        """Find which of these tests passed before, and are now gone or skipped."""
        reworded = {_without_values(test) for test in self.passed if test not in before.outcomes}
        lost = []
        for test in tests:
            if before.outcome_of(test) is not Outcome.PASSED:
                continue
            outcome = self.outcome_of(test)
            is_gone = outcome is None and _without_values(test) not in reworded
            if is_gone or outcome is Outcome.SKIPPED:
                lost.append(test)
        return lost

    @cached_property
    def _without_parameters(self) -> dict[str, Outcome]:
        return _greatest((without_parameters(test), outcome) for test, outcome in self.outcomes.items())

    @cached_property
    def _failed_groups(self) -> tuple[str, ...]:
        failed = [test for test, outcome in self.outcomes.items() if outcome is Outcome.FAILED]
        return tuple(test + separator for test in failed for separator in ("::", "."))
