"""Finding pytest."""

import re
import shutil

from planner.services.project_setup.suite import Folder, Suite, table_at

MANIFESTS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt")
_NAMING_PYTEST = (*MANIFESTS, "requirements-dev.txt", "requirements-test.txt", "Pipfile")
_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
_REPORT = "junit-pytest.xml"
_PYTEST = f"-B -m pytest -q --junitxml={_REPORT}"
_LEFTOVERS = ("__pycache__/", "*.egg-info/", ".venv/")
_MANAGERS = {  # by lockfile: what starts Python, and what installs
    "poetry.lock": ("poetry run python", "poetry install"),
    "pdm.lock": ("pdm run python", "pdm sync"),
    "Pipfile.lock": ("pipenv run python", "pipenv sync --dev"),
}
_OWN_PYTHONS = (".venv/bin/python", "venv/bin/python", r".venv\Scripts\python.exe", r"venv\Scripts\python.exe")


def find_pytest(folder: Folder) -> Suite | None:
    is_named = any(map(folder.has, _OWN_FILES)) or any("pytest" in folder.text(name) for name in _NAMING_PYTEST)
    if not is_named and not any(map(_TEST_FILE.search, folder.files)):
        return None
    python, setup = _environment(folder)
    advice = []
    if python in _OWN_PYTHONS:
        advice.append(
            f"A worktree has no {python}. Before you use `run --jobs`, set `setup` to a command that makes it."
        )
    if not is_named and not folder.has("uv.lock"):
        advice.append(f"The project does not list pytest. See that `{python} -m pytest` works.")
    return Suite(f"{python} {_PYTEST}", _REPORT, setup, _LEFTOVERS, advice)


def _environment(folder: Folder) -> tuple[str, str]:
    """The command that starts the project's Python, and the one that installs its packages."""
    if folder.has("uv.lock"):
        if '"pytest"' not in folder.text("uv.lock"):
            return "uv run --with pytest python", "uv sync --locked"
        flag = _uv_flag_for_pytest(folder)
        return f"uv run{flag} python", f"uv sync --locked{flag}"
    for lockfile, commands in _MANAGERS.items():
        if folder.has(lockfile):
            return commands
    for python in _OWN_PYTHONS:
        if folder.has(python):
            return python, ""
    if shutil.which("python3") and not shutil.which("python"):
        return "python3", ""
    return "python", ""


def _uv_flag_for_pytest(folder: Folder) -> str:
    """The flag that makes uv install pytest. It installs only the group `dev` unless it is told otherwise."""
    manifest = folder.toml("pyproject.toml")
    groups = table_at(manifest, "dependency-groups")
    if "pytest" in str(groups.get("dev")):
        return ""
    for flag, lists in (("--group", groups), ("--extra", table_at(manifest, "project", "optional-dependencies"))):
        for name, packages in lists.items():
            if "pytest" in str(packages):
                return f" {flag} {name}"
    return ""
