import os
import re
import subprocess
import sys
import zipfile

import pytest

from docs.generate import command_reference
from planner.core.journal.effects import RecordedEffect
from planner.core.journal.records import Record
from planner.core.metadata import SessionMetadata
from planner.core.protection import rule_table
from planner.core.roles import PERMISSIONS, ROLES
from planner.store.settings import Settings
from tests.sandbox import ROOT
from tests.system.depth import sample

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def prose(path):
    return re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.S)


def anchors(path):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)$", prose(path), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    """The file and the anchor of each link within the repository."""
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", prose(path)):
        target = path.parent / name if name else path
        yield target.resolve(), anchor


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("name", sample([name for name in PAGES if "```console" in page(name)], every=3))
def test_the_examples_run_and_print_what_they_say(empty, name):
    if "the demo's project" in page(name):
        empty.json("demo", empty.root)
    script = "".join(re.findall(r"```console\n(.*?)```", page(name), re.S))
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", script, re.M):
        done = subprocess.run(command, shell=True, cwd=empty.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0 or re.search("^(error|refused)", shown, re.M), done
        printed = done.stdout + done.stderr
        assert [part for part in re.split("…|\n", shown) if part.strip() not in printed] == [], done


def test_the_format_s_page_has_every_key():
    keys = {*Record._fields, *SessionMetadata._fields, *RecordedEffect._fields} - {"unknown", "line"}
    assert [key for key in keys if f"`{key}`" not in page("docs/reference/format.md")] == []


def test_the_api_example_runs(empty):
    (example,) = re.findall(r"```python\n(.*?)```", page("docs/reference/api.md"), re.S)
    assert subprocess.run([sys.executable, "-c", example], cwd=empty.root).returncode == 0


def test_the_command_reference_is_not_stale():
    assert page("docs/reference/commands.md") == command_reference(), "run docs/generate.py"


def test_the_manual_has_the_rules_settings_and_roles_of_the_code():
    rules = " ".join(page("docs/explanation/safety.md").split())
    assert all(f"{rule}: {', '.join(names)}" in rules for rule, names in rule_table().items())
    assert all(f"| `{name}` |" in page("docs/reference/settings.md") for name in Settings._fields)
    for permission in PERMISSIONS:
        holders = ", ".join(role for role, granted in ROLES.items() if permission in granted)
        assert re.search(rf"^\| `{permission}` \|.*\| {holders} \|$", page("docs/reference/agents.md"), re.M)


def test_links_lead_to_a_file_and_a_heading():
    for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for target, anchor in links(path):
            assert target.exists(), path
            if anchor:
                assert anchor in anchors(target), path


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert [name for name in PAGES if (ROOT / name).resolve() not in linked] == ["README.md", "docs/PRD.md"]


def test_the_source_paths_on_the_architecture_page_exist():
    """A path with a capital letter, such as ops/GROUP/NAME.py, is a pattern."""
    paths = re.findall(r"`([a-z_.]+/[a-z_./]*)`", page("docs/explanation/architecture.md"))
    assert paths
    assert [path for path in paths if not (ROOT / "planner" / path).exists() and not (ROOT / path).exists()] == []


def test_ci_runs_the_readmes_test_command():
    assert re.search(r"^.*pytest.*$", page("README.md"), re.M)[0] in page(".ci/run")


def test_the_changelog_begins_with_this_version(empty):
    newest = re.findall(r"^## (.*)$", page("CHANGELOG.md"), re.M)[0]
    assert empty.run("--version").out == f"planner {newest}\n"


def test_the_wheel_finds_its_templates(empty, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {f"planner/templates/{path.name}" for path in ROOT.glob("templates/*")} <= set(wheel.namelist())
    assert empty.process("demo", "story", env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}).code == 0
