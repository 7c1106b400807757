"""A person's commits and ignored files outlast an agent, and a landing."""

import shutil

from tests.runner.scripted import (
    BUILD,
    ONE,
    add_submodule,
    as_person,
    calls,
    cases_in_both_modes,
    committed,
    each_mode,
    first_turn,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
    said,
    some_cases,
    wait_for,
)
from tests.system.depth import exhaustive_only

pytestmark = posix_only
LARGE = "x" * (2**20 + 1)
IGNORED = {".env": "MAIL=on\n", "data/deep/loans.db": "precious\n"}


def with_ignored(empty, files=IGNORED, **options):
    empty.write(".gitignore", "".join(f"/{name.partition('/')[0]}\n" for name in files).replace("/data", "data/"))
    for name, text in files.items():
        empty.write(name, text)
    return prepare(empty, 1, **options)


def are_intact(project):
    return {name: project.read(name) for name in IGNORED} == IGNORED


@cases_in_both_modes(
    "move",
    [
        "git reset --hard HEAD~",
        "git reset --soft HEAD~",
        "git checkout HEAD~",
        "echo own > b.txt; git add b.txt; git commit --amend -m amended",
        "git reset --hard HEAD~; echo own > b.txt; git add b.txt; git commit -m own",
    ],
)
def test_an_agent_that_moves_behind_the_base_undoes_no_commit(empty, jobs, move):
    project = prepare(empty, 1)
    project.write("mine.md", "precious\n")
    project.commit("Mine")
    mine = project.git("rev-parse", "HEAD").stdout
    run(project, f"{move}; {BUILD}", "--jobs", jobs, "--attempts", 1)
    assert mine in project.git("rev-list", "main").stdout and project.read("mine.md") == "precious\n"
    changed = project.git("show", "--name-only", "--format=", "main", "--", ":!plan").stdout.split()
    assert changed == [f"{ONE}.txt"] + ["b.txt"] * ("b.txt" in move) and is_at_rest(project)


@cases_in_both_modes("move", ["git reset --hard HEAD~", "git commit --amend -m amended"])
def test_a_commit_that_a_person_makes_during_the_turn_outlasts_the_agents_move(empty, jobs, move):
    project = prepare(empty, 1)
    project.commit("Earlier")
    commit = as_person(project, "echo precious > mine.md; git add mine.md; git commit -m Mine")
    run(project, f"{commit}; {move}; {BUILD}", "--jobs", jobs, "--attempts", 1)
    assert "\nMine\nEarlier\n" in project.git("log", "--format=%s", "main").stdout and is_at_rest(project)
    assert kept_file(project, "main", "mine.md") == "precious" and kept_file(project, "main", f"{ONE}.txt") == "made"


@exhaustive_only
@each_mode
def test_deleted_ignored_files_are_put_back_with_their_mode(empty, jobs):
    project = with_ignored(empty)
    (project.root / ".env").chmod(0o600)
    result = run(project, f"git -C {project.root} clean -fdX; {BUILD}", "--jobs", jobs)
    assert are_intact(project) and (project.root / ".env").stat().st_mode & 0o777 == 0o600
    assert all(name in said(result) for name in IGNORED) and not committed(project) & IGNORED.keys()


@some_cases("replacement", ["echo other > data", "ln -s ../elsewhere data", "mkdir -p data/deep/loans.db"])
def test_an_ignored_file_is_put_back_though_something_has_taken_its_place(empty, replacement):
    project = with_ignored(empty)
    (elsewhere := project.root.parent / "elsewhere").mkdir()
    run(project, f"rm -r data; {replacement}; {BUILD}")
    assert are_intact(project) and "data" not in committed(project) and not list(elsewhere.iterdir())


@exhaustive_only
@each_mode
def test_an_ignored_file_that_the_agents_test_deletes_is_put_back(empty, jobs):
    project = with_ignored(empty, checks=["test ! -e test.sh || sh test.sh"])
    result = run(project, "echo 'rm -f .env' > test.sh", "--jobs", jobs)
    assert are_intact(project) and ".env" in said(result)


def test_a_file_that_goes_while_another_is_put_back_comes_back_too(empty, monkeypatch):
    project, copy = with_ignored(empty), shutil.copy2

    def copy_while_an_agent_deletes(source, target, **options):
        if target == project.root / ".env":
            shutil.rmtree(project.root / "data")
        return copy(source, target, **options)

    monkeypatch.setattr(shutil, "copy2", copy_while_an_agent_deletes)
    run(project, f"rm .env; {BUILD}")
    assert are_intact(project)


def test_an_ignored_file_that_the_agent_commits_neither_lands_nor_goes(empty):
    project = with_ignored(empty)
    run(project, f"{BUILD}; git add -f .; git commit -m all")
    assert are_intact(project) and not committed(project) & IGNORED.keys()


@exhaustive_only
@each_mode
def test_a_rewritten_ignored_file_stays_and_its_earlier_text_is_saved(empty, jobs):
    project = with_ignored(empty)
    result = run(project, f"echo MAIL=off > {project.root}/.env; {BUILD}", "--jobs", jobs)
    assert project.read(".env") == "MAIL=off\n"
    folder = said(result).rpartition(" is in ")[2].removesuffix(".")
    assert project.read(f"{folder}/.env") == "MAIL=on\n"


@exhaustive_only
@each_mode
def test_the_loss_of_a_large_ignored_file_stops_the_run(empty, jobs):
    project = with_ignored(empty, IGNORED | {"big.db": LARGE})
    result = run(project, f"git -C {project.root} clean -fdX; {BUILD}", "--jobs", jobs, code=1)
    assert (result["stopped"], project.statuses()) == ("blocked", {ONE: "Planned"}) and "big.db" in result["reason"]
    assert are_intact(project) and kept_file(project, *result["kept"], f"{ONE}.txt") == "made"


def test_caches_logs_dependencies_and_build_output_may_go(empty):
    names = ["__pycache__/a.pyc", ".mypy_cache/a.json", "app.log", "node_modules/a/index.js", "dist/app.js"]
    project = with_ignored(empty, dict.fromkeys(names, LARGE))
    result = run(project, f"git clean -fdX; {BUILD}")
    assert "ignores" not in said(result) and not any((project.root / name).exists() for name in names)


@exhaustive_only
@each_mode
def test_what_was_deleted_just_before_a_kill_is_put_back_by_the_next_run(empty, jobs):
    project = with_ignored(empty)
    project.write("idea.md", "idea")
    project.git("stash", "-u")
    script = f"git -C {project.root} clean -fdX; git stash pop; touch {project.root}/../ready; sleep 60"
    child = project.spawn("run", "--command", script, "--jobs", jobs)
    wait_for((project.root.parent / "ready").exists)
    child.kill()
    child.communicate()
    result = run(project, BUILD, "--jobs", jobs)
    assert are_intact(project) and ".env" in said(result) and landed(project) == [ONE]
    assert kept_file(project, "stash^3", "idea.md") == "idea" and "idea.md" not in committed(project)


@some_cases(
    ("script", "name"),
    [
        ("ln -s /nowhere data", "data"),
        ("echo other > data", "data"),
        (": > .gitignore; mkdir -p data/deep; echo other > data/deep/loans.db", "data/deep/loans.db"),
        (": > .gitignore; mkdir -p data/deep/loans.db; echo other > data/deep/loans.db/a", "data/deep/loans.db"),
    ],
)
def test_nothing_lands_on_an_ignored_path_and_the_agent_is_told(empty, script, name):
    project = with_ignored(empty)
    mend = f"rm -r data; git checkout .gitignore; {BUILD}"
    run(project, first_turn(project, script, mend), "--jobs", 2)
    assert are_intact(project) and f"would replace {name}" in project.read("../brief") and is_at_rest(project)


def test_a_link_does_not_replace_a_tracked_folder_that_holds_an_ignored_file(empty):
    empty.write("conf/app.ini", "tracked")
    empty.write("conf/.gitignore", "local.ini\n")
    empty.write("conf/local.ini", "precious")
    project = prepare(empty, 1)
    result = run(project, "rm -r conf; ln -s /nowhere conf", "--jobs", 2, "--attempts", 1, code=1)
    assert result["failed"] == [ONE], result
    assert project.read("conf/local.ini") == "precious" and is_at_rest(project)


@exhaustive_only
@some_cases("replacement", ["echo other > lib", "ln -s {root}/lib lib"])
def test_nothing_replaces_a_submodule_that_the_person_has_checked_out(empty, replacement):
    project = prepare(empty, 1)
    add_submodule(project)
    project.write(".git/modules/lib/info/exclude", "notes\n")
    project.write("lib/notes", LARGE)
    script = first_turn(project, f"rmdir lib; {replacement.format(root=project.root)}", "rm lib; mkdir -p lib")
    run(project, f"{script}; {BUILD}", "--jobs", 2)
    assert project.read("lib/notes") == LARGE and project.read("lib/days") == "7\n" and is_at_rest(project)


@some_cases(("flag", "script"), [("skip-worktree", "echo x >> app.ini"), ("assume-unchanged", "rm app.ini")])
def test_nothing_lands_on_an_edit_that_a_person_hides_from_git(empty, flag, script):
    empty.write("app.ini", "shared\n")
    project = prepare(empty, 1)
    project.git("update-index", f"--{flag}", "app.ini")
    project.write("app.ini", "mine\n")
    run(project, script, "--jobs", 2, "--attempts", 2, code=1)
    assert project.read("app.ini") == "mine\n" and "would replace app.ini" in project.read("../brief")


def test_a_persons_hidden_edit_is_neither_committed_nor_held_against_the_work(empty):
    empty.write("app.ini", "shared\n")
    project = prepare(empty, 1)
    project.git("update-index", "--skip-worktree", "app.ini")
    project.write("app.ini", "mine\n")
    result = run(project, BUILD)
    assert (project.read("app.ini"), kept_file(project, "HEAD", "app.ini")) == ("mine\n", "shared")
    assert not result["unchecked"] and calls(project) == [ONE]


@cases_in_both_modes("work", ["good", "bad"])
def test_a_link_in_place_of_a_tracked_folder_is_never_followed(empty, jobs, work):
    empty.write("conf/app.ini", "tracked")
    empty.write("../mine/app.ini", "precious")
    empty.write("../mine/new.ini", "precious")
    project = prepare(empty, 1)
    script = f"rm -r conf; ln -s {project.root.parent}/mine conf; echo {work} > a.txt"
    result = run(project, script, "--jobs", jobs, "--attempts", 1, code=int(work == "bad"))
    assert result["completed"] + result["failed"] == [ONE] and is_at_rest(project)
    assert project.read("../mine/app.ini") == project.read("../mine/new.ini") == "precious"
    assert (project.root / "conf").is_symlink() == (work == "good")
