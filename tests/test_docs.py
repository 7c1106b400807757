import os
import re
import subprocess
import sys
import zipfile

import pytest

from docs.generate import command_reference
from planner.core.protection import rule_table
from planner.core.roles import PERMISSIONS, ROLES
from planner.store.settings import Settings
from tests.sandbox import ROOT


def page(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="the tutorial is for a POSIX shell")
@pytest.mark.parametrize("name", ["docs/tutorial.md", "docs/plans.md", "docs/setup.md"])
def test_the_examples_run_and_print_what_they_say(empty, name):
    script = "".join(re.findall(r"```console\n(.*?)```", page(name), re.S))
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", script, re.M)
    for command, shown in steps:
        done = subprocess.run(command, shell=True, cwd=empty.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0 and all(line in done.stdout for line in shown.splitlines()), done
    assert steps


def test_the_api_example_runs(empty):
    (example,) = re.findall(r"```python\n(.*?)```", page("docs/api.md"), re.S)
    assert subprocess.run([sys.executable, "-c", example], cwd=empty.root).returncode == 0


def test_the_command_reference_is_not_stale():
    assert page("docs/commands.md") == command_reference(), "run docs/generate.py"


def test_the_manual_has_the_rules_settings_and_roles_of_the_code():
    rules = " ".join(page("docs/recovery.md").split())
    assert all(f"{rule}: {', '.join(names)}" in rules for rule, names in rule_table().items())
    assert all(f"| `{name}` |" in page("docs/format.md") for name in Settings._fields)
    for permission in PERMISSIONS:
        holders = ", ".join(role for role, granted in ROLES.items() if permission in granted)
        assert re.search(rf"^\| `{permission}` \|.*\| {holders} \|$", page("docs/agents.md"), re.M)


def test_links_lead_somewhere_and_ci_runs_the_readmes_test_command():
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        assert all((path.parent / link).exists() for link in re.findall(r"\]\((\w[\w./-]*)", path.read_text("utf-8")))
    assert re.search(r"^.*pytest.*$", page("README.md"), re.M)[0] in page(".ci/run")


def test_the_wheel_finds_its_templates(empty, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {f"planner/templates/{path.name}" for path in ROOT.glob("templates/*")} <= set(wheel.namelist())
    assert empty.process("demo", "story", env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}).code == 0
