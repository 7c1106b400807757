"""`init --with`: what it finds, what it writes, and what it leaves alone."""

import json
import shutil
import tomllib

import pytest

import planner
from planner.errors import UsageError
from tests.sandbox import PRD

PYTEST = "-B -m pytest -q --junitxml=junit-pytest.xml"
VITEST = "--run --reporter=default --reporter=junit --outputFile.junit=junit-vitest.xml"
AGENTS = {"builder": {"with": "claude"}, "reviewer": {"with": "claude"}}


@pytest.fixture
def project(empty, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name in ("gotestsum", "claude") else which(name))
    empty.git("init", "-b", "main")
    empty.write("PRD.md", PRD)
    return empty


def set_up(project, files=None, host="claude"):
    for name, text in (files or {}).items():
        project.write(name, text)
    return project.json("init", "--with", host)


def package(test, **more):
    return json.dumps({"scripts": {"test": test}} | more)


def uv(manifest):
    return {"pyproject.toml": manifest, "uv.lock": 'name = "pytest"'}


@pytest.mark.parametrize(
    ("files", "checks", "junit", "setup"),
    [
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, [f"python {PYTEST}"], ["junit-pytest.xml"], None),
        ({"setup.cfg": "[tool:pytest]"}, [f"python {PYTEST}"], ["junit-pytest.xml"], None),
        ({"tests/test_a.py": "", "Makefile": "test:\n"}, [f"python {PYTEST}"], ["junit-pytest.xml"], None),
        ({"pytest.ini": "", ".venv/bin/python": ""}, [f".venv/bin/python {PYTEST}"], ["junit-pytest.xml"], None),
        (
            {"tox.ini": "[pytest]", "poetry.lock": ""},
            [f"poetry run python {PYTEST}"],
            ["junit-pytest.xml"],
            "poetry install",
        ),
        (
            uv('[dependency-groups]\ndev = ["pytest"]'),
            [f"uv run python {PYTEST}"],
            ["junit-pytest.xml"],
            "uv sync --locked",
        ),
        (
            uv('[project.optional-dependencies]\nqa = ["pytest"]'),
            [f"uv run --extra qa python {PYTEST}"],
            ["junit-pytest.xml"],
            "uv sync --locked --extra qa",
        ),
        (
            {"package.json": package("vitest"), "package-lock.json": ""},
            [f"npm run test -- {VITEST}"],
            ["junit-vitest.xml"],
            "npm ci",
        ),
        (
            {"package.json": package("tsc && vitest --watch"), "pnpm-lock.yaml": ""},
            [f"pnpm run test {VITEST}"],
            ["junit-vitest.xml"],
            "pnpm install --frozen-lockfile",
        ),
        ({"package.json": package("vitest run && eslint .")}, ["npm run test"], None, None),
        ({"package.json": package("jest --watch")}, ["npm run test -- --watchAll=false --watch=false"], None, None),
        (
            {"package.json": package("jest", devDependencies={"jest-junit": "16"}, packageManager="yarn@4.0.0")},
            ["yarn run test --watchAll=false --reporters=default --reporters=jest-junit"],
            ["junit.xml"],
            None,
        ),
        (
            {"package.json": '{"scripts": {"test": "mocha --watch", "test:ci": "mocha"}}'},
            ["npm run test:ci"],
            None,
            None,
        ),
        ({"go.mod": "module a", "go.sum": ""}, ["go test ./..."], None, "go mod download"),
        (
            {"go.mod": "module a\ntool gotest.tools/gotestsum\n"},
            ["go tool gotestsum --junitfile junit-go.xml -- ./..."],
            ["junit-go.xml"],
            None,
        ),
        (
            {"Cargo.toml": "", ".config/nextest.toml": '[profile.ci.junit]\npath = "r.xml"'},
            ["cargo nextest run --workspace --profile ci"],
            ["target/nextest/ci/r.xml"],
            None,
        ),
        ({"Makefile": "test := 1\n.PHONY: all\nall check: a.c\n\ttrue\n", "a.c": ""}, ["make check"], None, None),
        (
            {
                "api/pytest.ini": "",
                "apps/web/package.json": package("vitest"),
                "apps/web/package-lock.json": "",
                "examples/one/package.json": package("jest"),
                "node_modules/x/package.json": package("jest"),
            },
            [f'cd "api" && python {PYTEST}', f'cd "apps/web" && npm run test -- {VITEST}'],
            ["api/junit-pytest.xml", "apps/web/junit-vitest.xml"],
            '(cd "apps/web" && npm ci)',
        ),
        ({"README.md": "", "docs/mock.html": ""}, ["sh check.sh"], ["junit.xml"], None),
    ],
)
def test_it_finds_the_tests(project, files, checks, junit, setup):
    set_up(project, files)
    written = tomllib.loads(project.read("planner.toml"))
    assert (written["checks"], written.get("junit"), written.get("setup")) == (checks, junit, setup)
    assert written["require_tests"] is True and written["agents"] == AGENTS
    for report in junit or ():
        assert project.git("check-ignore", report).stdout
    before = project.files(".")
    assert set_up(project)["changed"] == []
    assert {
        name: data for name, data in project.files(".").items() if not name.startswith(".git/")
    }.items() <= before.items()


def test_cargo_without_a_report_does_not_require_tests(project):
    result = set_up(project, {"Cargo.toml": "", "Cargo.lock": ""})
    assert result["settings"]["checks"] == ["cargo test --workspace"]
    assert "require_tests" not in project.read("planner.toml")


@pytest.mark.parametrize(
    "manifest",
    [package('echo "Error: no test specified" && exit 1'), package("mocha --watch"), "{", "[]", '{"scripts": 1}'],
)
def test_with_code_and_no_tests_it_says_what_to_set(project, manifest):
    result = set_up(project, {"package.json": manifest, "index.js": ""})
    assert tomllib.loads(project.read("planner.toml")) == {"agents": AGENTS}
    assert any("checks = " in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("planner.toml", '# Mine\nstale-hours = 3 # why\n\n# Left out\n[sections]\nignore = ["A"]'),
        ("planner.toml", '[sections]\nignore = ["A"]\n'),
        ("planner.toml", "\ufeff# Mine\r\nrequire-tests = false\r\n"),
        ("planner.toml", 'agents = { builder = { with = "codex" } }  # mine\n'),
        ("planner.toml", 'agents.builder.with = "codex"\n'),
        ("planner.toml", '[agents]\nbuilder = { command = "mine" }\n[sections]\n'),
        ("planner.toml", "[tool.planner]\nstale_hours = 3\n"),
        ("pyproject.toml", "[tool.planner]\n# Mine\nstale_hours = 3\n\n[tool.ruff]\nline-length = 99\n"),
        ("pyproject.toml", '[tool.ruff]\na = 1\n[project]\nname = "a"\n[tool.planner.sections]\nignore = ["A"]\n'),
        (
            "pyproject.toml",
            '[tool.planner.sections]\n[tool.ruff]\n[x]\n[tool.planner.agents.builder]\nwith = "codex"\n',
        ),
    ],
)
def test_the_users_settings_and_comments_stay(project, name, text):
    def table(source):
        whole = tomllib.loads(source.lstrip("\ufeff"))
        return whole.get("tool", {}).get("planner", whole)

    set_up(project, {name: text, "test_a.py": ""})
    written = project.read(name)
    old, new = table(text), table(written)
    assert new.pop("agents") == AGENTS | old.pop("agents", {})
    assert old.items() <= new.items() and new["checks"] == [f"python {PYTEST}"]
    assert len(new.keys() & {"require_tests", "require-tests"}) == 1
    for line in text.splitlines(keepends=True):
        assert line in written or (line.startswith("agents = {") and "# mine" in written)
    assert "# Left out" not in text or "# Left out\n[sections]" in written
    assert written.count("\r\n") in (0, written.count("\n"))
    assert (project.root / "planner.toml").exists() == (name == "planner.toml")
    project.json("start")


def test_own_checks_get_no_report_and_an_own_builder_is_named(project):
    settings = 'checks = "make test"\n[agents.builder]\nwith = "codex"\n'
    result = set_up(project, {"planner.toml": settings, "package.json": package("vitest"), "package-lock.json": ""})
    assert result["settings"] == {"setup": "npm ci", "require_tests": True, "agents.reviewer.with": "claude"}
    assert result["kept"] == ["checks", "agents.builder"]
    assert any("builder stays codex" in warning for warning in result["warnings"])


def test_what_is_inherited_is_not_set_again(project):
    project.write("planner.toml", 'checks = ["make test"]\nrequire_tests = false\n[agents.builder]\nwith = "claude"\n')
    project.write("billing/planner.toml", "inherit = true\n")
    project.write("billing/PRD.md", PRD)
    assert planner.init(project.root / "billing", host="claude").settings == {"agents.reviewer.with": "claude"}


@pytest.mark.parametrize(("name", "text"), [("planner.toml", "checks = ["), (".claude/settings.json", "{ // mine\n}")])
def test_a_file_that_cannot_be_read_stops_it_before_any_write(project, name, text):
    project.write(name, text)
    assert name.split("/")[-1] in project.error("init", "--with", "claude")["message"]
    assert project.git("ls-files", "--others").stdout.split() == sorted(["PRD.md", name])


@pytest.mark.parametrize("name", ["prd.md", "spec/SPEC.md"])
def test_a_prd_under_another_usual_name_is_kept(empty, name):
    empty.write(name, PRD)
    assert set_up(empty)["prd_kept"] and empty.read(name) == PRD
    assert empty.json("start")["progress"]["total"] == 6


def test_a_named_prd_goes_into_the_settings(project):
    project.write("docs/product.md", PRD)
    project.json("init", "--with", "claude", "--prd", "docs/product.md")
    assert project.json("start")["prd"] == "docs/product.md"


def test_in_a_subfolder_it_sets_up_the_project_around_it(project):
    project.write("src/test_a.py", "")
    planner.init(project.root / "src", host="claude")
    assert (project.root / "planner.toml").exists() and list(project.files("src")) == ["src/test_a.py"]


def test_outside_git_it_gives_the_cure(empty):
    assert set_up(empty)["next"] == "git init && planner init --with claude"
    empty.git("init")
    assert ".gitattributes" in set_up(empty)["changed"]


def test_it_writes_no_flag_and_says_which_the_host_needs(project):
    result = set_up(project, host="cursor")
    assert "flags" not in project.read("planner.toml")
    assert any("--force" in warning for warning in result["warnings"])


def test_an_unknown_host_is_refused(project):
    with pytest.raises(UsageError):
        planner.init(project.root, host="nobody")
