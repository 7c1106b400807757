"""Secrets, installed packages and very large files are not committed unasked."""

from tests.runner.scripted import (
    BUILD,
    ONE,
    as_person,
    calls,
    cases_in_both_modes,
    committed,
    either_mode,
    first_turn,
    is_at_rest,
    kept_file,
    posix_only,
    prepare,
    run,
    said,
    saved_texts,
)

pytestmark = posix_only
KEY = f"printf -- '-----BEGIN %s KEY-----\\n{'made0up' * 9}\\n' 'OPENSSH PRIVATE'"
JUNK = {
    "api/.env.local": "mkdir api; echo MAIL=on > api/.env.local",
    "deploy.pem": f"{KEY} > deploy.pem",
    ".venv": "mkdir -p .venv/lib; touch .venv/lib/a.py",
    "tools": "mkdir tools; touch tools/pyvenv.cfg",
    "dump.bin": "dd if=/dev/null of=dump.bin bs=1000000 seek=51",
}
LITTER = "; ".join(JUNK.values())


@cases_in_both_modes("mend", [f"rm -r {' '.join(JUNK)}", f"printf '%s\\n' {' '.join(JUNK)} > .gitignore"])
def test_the_agent_is_told_of_each_and_may_mend_it(empty, jobs, mend):
    project = prepare(empty, 1)
    result = run(
        project, first_turn(project, f"{LITTER}; {BUILD}; git add -A; git commit -m all", mend), "--jobs", jobs
    )
    assert all(words in project.read("../brief") for words in [*JUNK, ".gitignore", "allow_files"])
    assert calls(project) == [ONE, ONE] and not result["unchecked"] and is_at_rest(project)
    assert not [name for name in committed(project) if name.startswith(tuple(JUNK))]


@either_mode
def test_a_secret_that_stays_reaches_no_ref_and_is_not_lost(empty, jobs):
    project = prepare(empty, 1)
    result = run(project, f"echo MAIL=on > .env; {BUILD}", "--jobs", jobs, "--attempts", 1, code=1)
    assert result["failed"] == [ONE] and kept_file(project, *result["kept"], f"{ONE}.txt") == "made"
    assert not project.git("log", "--all", "--", ".env").stdout and is_at_rest(project)
    assert saved_texts(project, ".env") == ["MAIL=on\n"] and ".env" in said(result)


@either_mode
def test_examples_allowed_files_and_what_git_tracked_before_land(empty, jobs):
    empty.write(".env.test", "MAIL=off\n")
    empty.write("node_modules/old/index.js", "")
    project = prepare(empty, 1, settings='allow_files = ["fixtures/*.pem"]')
    names = {".env.example", ".env.test", "node_modules/new.js", "fixtures/a.pem"}
    script = f"mkdir fixtures; for name in {' '.join(names)}; do echo x >> $name; done; {KEY} > fixtures/a.pem"
    run(project, script, "--jobs", jobs, "--attempts", 1)
    assert set(project.json("show", ONE)["proof"]["files"]) == names


def test_an_allowed_secret_is_not_lost_with_work_that_fails(empty):
    project = prepare(empty, 1, settings='allow_files = [".env.test"]')
    result = run(project, "echo MAIL=off > .env.test; echo bad > a.txt", "--attempts", 1, code=1)
    assert saved_texts(project, ".env.test") == ["MAIL=off\n"] and kept_file(project, *result["kept"], "a.txt") == "bad"


@either_mode
def test_a_secret_that_the_checks_write_does_not_land(empty, jobs):
    project = prepare(empty, 1, checks=[f"test ! -e {ONE}.txt || echo MAIL=on > .env"])
    project.run("run", "--command", BUILD, "--jobs", jobs, "--attempts", 1)
    assert project.statuses()[ONE] != "Planned" and not project.git("log", "--all", "--", ".env").stdout


def test_a_refused_file_outlasts_a_worktrees_move_to_newer_work(empty):
    project = prepare(empty, 1)
    commit = as_person(project, "git commit --allow-empty -m Mine")
    script = first_turn(project, f"echo MAIL=on > .env; {BUILD}; {commit}", "grep MAIL .env && echo .env > .gitignore")
    result = run(project, script, "--jobs", 2, "--attempts", 2)
    assert result["completed"] == [ONE] and ".gitignore" in committed(project)
