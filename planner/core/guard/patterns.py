"""Matching paths as find does."""

from fnmatch import fnmatchcase

from planner.core.guard.actions import unescaped

_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")


def find_selects(filters: tuple[tuple[str, str], ...], printed: str, depth: int, *, is_folder: bool) -> bool:
    """Whether `find` could select a path. A test that is not understood is taken to pass."""
    if any(_rules_out(test, value, depth, is_folder=is_folder) for test, value in filters):
        return False
    passed = [_passes_name_test(test, value, printed) for test, value in filters if test.lstrip("!") in _NAME_TESTS]
    has_alternatives = any(test in ("-o", "-or") for test, _ in filters)
    return any(passed) if passed and has_alternatives else all(passed)


def _passes_name_test(test: str, value: str, printed: str) -> bool:
    name = test.lstrip("!")
    subject = printed.rpartition("/")[2] if name in ("-name", "-iname") else printed
    if name in ("-iname", "-ipath"):
        is_match = fnmatchcase(subject.lower(), unescaped(value).lower())
    else:
        is_match = fnmatchcase(subject, unescaped(value))
    return not is_match if test.startswith("!") else is_match


def _rules_out(test: str, value: str, depth: int, *, is_folder: bool) -> bool:
    name = test.lstrip("!")
    if name == "-type":
        is_that_type = value == ("d" if is_folder else "f")
        return is_that_type if test.startswith("!") else not is_that_type
    if name == "-maxdepth" and value.isdigit():
        return depth > int(value)
    if name == "-mindepth" and value.isdigit():
        return depth < int(value)
    return test == "-empty"
