import pytest

from planner.core.changed_tests import changed_tests, is_test_file


@pytest.mark.parametrize(
    "path",
    [
        *("pytest.ini", "api/tox.ini", "noxfile.py", "jest.config.js", "web/vitest.config.mts", "jest.e2e.config.ts"),
        *(".mocharc.yml", "playwright.config.ts", "phpunit.xml", "phpunit.xml.dist", ".rspec", "karma.conf.js"),
    ],
)
def test_a_test_runners_settings_count_though_they_hold_no_test(path):
    assert changed_tests({path: "M"}, []) == [path] and not is_test_file(path)


def test_only_files_that_were_there_before_count():
    files = {"tests/new.py": "A", "tests/old.py": "D", "a.test.js": "M", "gate.sh": "A", "app.py": "M"}
    assert changed_tests(files, ["sh gate.sh"]) == ["a.test.js", "tests/old.py"]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("sh gate.sh", "gate.sh"),
        ("./scripts/ci.sh --fast", "scripts/ci.sh"),
        ("bash -c 'lint&&./gate.sh;echo'", "gate.sh"),
        ('sh "my gate.sh"', "my gate.sh"),
        (r"sh my\ gate.sh", "my gate.sh"),
        (r".\scripts\ci.cmd", "scripts/ci.cmd"),
        ('"$(pwd)/gate.sh"', "gate.sh"),
        ("sh $PWD/gate.sh", "gate.sh"),
        ("ruff check --config=lint.toml", "lint.toml"),
        ("pytest smoke.py::works", "smoke.py"),
        ("pytest -c pyproject.toml", "pyproject.toml"),
        ("cd web && sh gate.sh", "web/gate.sh"),
        ("(cd 'my web'; sh ../gate.sh)", "gate.sh"),
        ("python3 -m tools.gate", "tools/gate.py"),
        ("test -x gate.sh&&./gate.sh", "gate.sh"),
        ("npm test -c own.json", "own.json"),
        ("make check", "Makefile"),
        ("make -C api check", "api/Makefile"),
        ("CI=1 npm test", "package.json"),
        ("npm --prefix web test", "web/package.json"),
    ],
)
def test_a_file_that_a_check_names_or_runs_counts(command, path):
    assert changed_tests({path: "M"}, ["true", command]) == [path]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("sh gate.sh", "other/gate.sh"),
        ("sh other/gate.sh", "gate.sh"),
        ("sh gate.sh", "ate.sh"),
        ("sh gate.sh", "gate"),
        ("test -s out.txt", "out.txt"),
        ("true && [ ! -e broken ]", "broken"),
        ("mypy src", "src/app.py"),
        ("ruff check . *.py", "app.py"),
        ("pytest -q", "pyproject.toml"),
        ("pytest -q", "setup.cfg"),
        ("npx jest", "package.json"),
        ("npm test", "web/package.json"),
        ("cmake --build .", "Makefile"),
        ("true", "vite.config.ts"),
    ],
)
def test_other_files_do_not(command, path):
    assert changed_tests({path: "M"}, [command]) == []
