"""Matching paths as find does."""

from fnmatch import fnmatchcase

from planner.core.guard.actions import unescaped


def find_selects(filters: tuple[tuple[str, str], ...], printed: str, depth: int, *, is_folder: bool) -> bool:
    """Whether `find` could select a path. A test that is not understood is taken to pass."""
    passed = []
    for test, value in filters:
        name, pattern = test.lstrip("!"), unescaped(value)
        if name in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            subject = printed if "name" not in name or name == "-wholename" else printed.rpartition("/")[2]
            passed.append(
                (fnmatchcase(subject.lower(), pattern.lower()) if name[1] == "i" else fnmatchcase(subject, pattern))
                != (test != name)
            )
        elif (
            (name == "-type" and (value == ("d" if is_folder else "f")) == (test != name))
            or (name == "-maxdepth" and value.isdigit() and depth > int(value))
            or (name == "-mindepth" and value.isdigit() and depth < int(value))
            or test == "-empty"
        ):
            return False
    return any(passed) if passed and any(test in ("-o", "-or") for test, _ in filters) else all(passed)
