"""Finding the test script of a package.json."""

import json
import posixpath
import re
import sys
from typing import Any, NamedTuple

from planner.services.project_setup.suite import Folder, Suite, table_at

_SCRIPTS = ("test", "test:ci", "test:run", "test:unit")  # the first that ends by itself is taken
_PLACEHOLDER = re.compile(r"(?:echo\b[^&;|]*(?:&&|;)?\s*)?(?:exit \d+|true)?")
_WATCHES = re.compile(r"--watch(?:All)?(?![\w=-])|\b(?:nodemon|watch)\b(?![=:./-])|\bmocha\b.* -w\b")


class _Manager(NamedTuple):
    name: str
    lockfiles: tuple[str, ...]
    install: str
    before_flags: str = ""


_NPM = _Manager("npm", ("package-lock.json", "npm-shrinkwrap.json"), "npm ci", before_flags=" --")
_MANAGERS = (
    _Manager("pnpm", ("pnpm-lock.yaml",), "pnpm install --frozen-lockfile"),
    _Manager("yarn", ("yarn.lock",), "yarn install --frozen-lockfile"),  # later Yarns take this for --immutable
    _Manager("bun", ("bun.lock", "bun.lockb"), "bun install --frozen-lockfile"),
    _NPM,
)


def find_test_script(folder: Folder) -> Suite | None:
    try:
        package = table_at(json.loads(folder.text("package.json")))
    except ValueError:
        return None
    manager = _manager_of(folder, package)
    for name in _SCRIPTS:
        script = table_at(package, "scripts").get(name)
        if not isinstance(script, str) or _PLACEHOLDER.fullmatch(script.strip()):
            continue
        if suite := _suite(f"{manager.name} run {name}", manager.before_flags, script, package):
            if any(map(folder.has, manager.lockfiles)):
                suite = suite._replace(setup=manager.install)
            return suite._replace(leftovers=["node_modules/"])
    return None


def _manager_of(folder: Folder, package: dict[str, Any]) -> _Manager:
    declared = str(package.get("packageManager")).partition("@")[0]
    for manager in _MANAGERS:
        if manager.name == declared:
            return manager
    for manager in _MANAGERS:
        if any(map(folder.has, manager.lockfiles)):
            return manager
    return _NPM


def _suite(run: str, before_flags: str, script: str, package: dict[str, Any]) -> Suite | None:
    """Make a script end by itself and write a report. None if it would wait for ever.

    Flags reach only the last of its commands.
    """
    *earlier, last = re.split(r"&&|\|\||[;|]", script)
    words, run_with = last.split(), run + before_flags
    if any(map(_WATCHES.search, earlier)):
        return None
    if "vitest" in words:
        flags = "--run --reporter=default --reporter=junit --outputFile.junit=junit-vitest.xml"
        return Suite(f"{run_with} {flags}", "junit-vitest.xml")
    if "jest" in words or re.search(r"\b(?:react-scripts|craco) test\b|/jest(?:\.js)?\b", last):
        return _jest(run_with, words, package)
    if re.search(r"\bng test\b", last):
        return Suite(f"{run_with} --watch=false")
    if _WATCHES.search(last):
        return None
    if "karma" in words:
        return Suite(f"{run_with} --single-run")
    if words[:2] == ["bun", "test"]:
        return Suite(f"{run_with} --reporter=junit --reporter-outfile=junit-bun.xml", "junit-bun.xml")
    is_nodes_own = "--test" in words and "--test-reporter" not in script
    if is_nodes_own and sys.platform != "win32":
        # Node would take flags that follow a file's name for more files.
        to_screen = "--test-reporter=spec --test-reporter-destination=stdout"
        to_file = "--test-reporter=junit --test-reporter-destination=junit-node.xml"
        return Suite(f'NODE_OPTIONS="$NODE_OPTIONS {to_screen} {to_file}" {run}', "junit-node.xml")
    return Suite(run)


def _jest(run_with: str, words: list[str], package: dict[str, Any]) -> Suite:
    check = f"{run_with} --watchAll=false"
    if "--watch" in words:
        check += " --watch=false"
    if "jest-junit" not in table_at(package, "devDependencies") | table_at(package, "dependencies"):
        return Suite(check)
    own = table_at(package, "jest-junit")
    path = own.get("outputFile") or f"{own.get('outputDirectory', '.')}/{own.get('outputName', 'junit.xml')}"
    report = posixpath.normpath(str(path).replace("<rootDir>", "."))
    return Suite(f"{check} --reporters=default --reporters=jest-junit", report)
