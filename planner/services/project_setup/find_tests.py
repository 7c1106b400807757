"""Finding all of a project's tests. It only reads files."""

import posixpath
import re
import shutil
from collections.abc import Callable, Iterator, Sequence

from planner.core.draft.first_subtask import CHECK, SCRIPT
from planner.services.project_setup import python
from planner.services.project_setup.javascript import find_test_script
from planner.services.project_setup.suite import Folder, Suite, table_at
from planner.services.sessions.new_project import own_files
from planner.store.project import Project

_Finder = Callable[[Folder], Suite | None]
_DEEPEST_PACKAGE = 2  # as in apps/web
_NOT_PACKAGES = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|tests?|fixtures|third.party|vendor)(?:/|$)")


def find_suites(project: Project) -> list[Suite]:
    """Find the commands that run a project's tests.

    A Makefile or a script counts only if there is nothing else, since it mostly starts the same tests.
    """
    root = Folder(project.code.root, list(own_files(project)))
    suites = [
        *_in_packages(root, python.MANIFESTS, python.find_pytest),
        *_in_packages(root, ["package.json"], find_test_script),
        *_in_packages(root, ["Cargo.toml"], _find_cargo),
        *_in_packages(root, ["go.mod"], _find_go),
    ]
    if suites:
        return suites
    if make := _find_make(root):
        return [make]
    if root.has(SCRIPT):
        return [Suite(CHECK)]
    return []


def _in_packages(root: Folder, manifests: Sequence[str], find: _Finder) -> Iterator[Suite]:
    """Find the tests of each package.

    A package's tests are taken to cover the packages inside it. With no manifest, the root is the package.
    """
    folders = {posixpath.dirname(name) for name in root.files if posixpath.basename(name) in manifests}
    packages = [name for name in folders if name.count("/") < _DEEPEST_PACKAGE and not _NOT_PACKAGES.search(name)]
    covered: list[str] = []
    for name in sorted(packages) or [""]:
        prefix = posixpath.join(name, "")
        if prefix.startswith(tuple(covered)):
            continue
        inside = [file.removeprefix(prefix) for file in root.files if file.startswith(prefix)]
        if suite := find(Folder(root.path / name, inside)):
            covered.append(prefix)
            yield suite.within(name)


def _find_cargo(folder: Folder) -> Suite | None:
    if not folder.has("Cargo.toml"):
        return None
    suite = Suite("cargo test --workspace", leftovers=["target/"], has_tests_in_source=True)
    if folder.has("Cargo.lock"):
        suite = suite._replace(setup="cargo fetch --locked")
    nextest = folder.toml(".config/nextest.toml")
    store = table_at(nextest, "store").get("dir", "target/nextest")
    for profile in ("default", *table_at(nextest, "profile")):
        if path := table_at(nextest, "profile", profile, "junit").get("path"):
            check = f"cargo nextest run --workspace --profile {profile}"
            return suite._replace(check=check, report=f"{store}/{profile}/{path}")
    return suite


def _find_go(folder: Folder) -> Suite | None:
    if not folder.has("go.mod"):
        return None
    suite, report = Suite("go test ./..."), "junit-go.xml"
    if re.search(r"(?m)^\s*(?:tool\s+)?gotest\.tools/gotestsum\s*$", folder.text("go.mod")):
        suite = Suite(f"go tool gotestsum --junitfile {report} -- ./...", report)
    elif shutil.which("gotestsum"):
        suite = Suite(f"gotestsum --junitfile {report} -- ./...", report)
    if folder.has("go.sum"):
        return suite._replace(setup="go mod download")
    return suite


def _find_make(folder: Folder) -> Suite | None:
    text = folder.text("GNUmakefile") or folder.text("makefile") or folder.text("Makefile")
    rules = re.findall(r"(?m)^([^\s#:=][^#:=\n]*):(?!:?=)", text)
    targets = " ".join(rules).split()
    for target in ("test", "check", "tests"):
        if target in targets:
            return Suite(f"make {target}")
    return None
