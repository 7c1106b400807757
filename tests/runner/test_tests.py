"""Each requirement's tests, and the rule that work must bring one that needs it."""

import json

from tests.runner.scripted import (
    ONE,
    TWO,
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
    some_cases,
    wait_for,
)
from tests.system.depth import exhaustive_only

pytestmark = posix_only
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q -p no:cacheprovider --junitxml=report.xml"
JUNIT = 'junit = "report.xml"\n'
STRICT = JUNIT + "require_tests = true\n"
PRD = "# Shed\n\n## Features\n\n- **FR-001**: Lend a tool for 7 days.\n- **FR-002**: Remind the borrower by mail.\n"
DAYS = "test_loans::test_loans"
# A quick runner: each line `t NAME COMMAND` in a .sh file is a test, so that tests can live in the source too.
RUNNER = """\
t() { name=$1; shift; if "$@"; then r=; else r='<failure/>'; code=1; fi
      echo "<testcase classname='s' name='$name'>$r</testcase>"; }
code=0
{ echo '<testsuite>'; for file in *.sh; do . "./$file"; done; echo '</testsuite>'; } > report.xml
exit $code
"""
QUICK = "sh runner"


def shed(project, settings=STRICT, checks=(QUICK,)):
    project.write("PRD.md", PRD)
    project.write("planner.toml", f"checks = {json.dumps(list(checks))}\n{settings}")
    project.write(".gitignore", "__pycache__\n")
    project.write("runner", RUNNER)
    project.write("test_old.sh", "t old true\n")
    project.write("test_old.py", "def test_old(): pass\n")
    project.json("start")
    project.commit()
    return project


def in_python(name, value=7):
    test = f"def test_{name}():\\n    import {name}\\n    assert {name}.VALUE == {value}\\n"
    return f"echo 'VALUE = {value}' > {name}.py; printf '{test}' > test_{name}.py"


def build(name):
    return f"echo true > {name}.sh; echo 't {name} test -e {name}.sh' > test_{name}.sh"


def each(first, second):
    return f"if test $PLANNER_ITEM = {ONE}; then {first}; else {second}; fi"


def proof(project, item=ONE):
    return project.json("show", item)["proof"]


def error(project, item=ONE):
    return project.json("show", item)["last_error"]


@exhaustive_only
@either_mode
def test_each_subtask_gets_its_own_tests_and_no_report_is_committed(empty, jobs):
    project = shed(empty, checks=[PYTEST])
    run(project, each(in_python("loans"), in_python("mail")) + f"; {PYTEST}", "--jobs", jobs)
    assert [proof(project, item)["tests"] for item in (ONE, TWO)] == [[DAYS], ["test_mail::test_mail"]]
    assert proof(project)["evidence"] == ["checks", "tests"]
    assert "report.xml" not in committed(project) and is_at_rest(project)


@exhaustive_only
def test_old_bytecode_does_not_stand_in_for_the_code(empty):
    empty.write("loans.py", "VALUE = 1\n")
    project = shed(
        empty, checks=["python -S -c 'import loans, os; os._exit(os.path.exists(\"test_7\") * (7 - loans.VALUE))'"]
    )
    run(project, "sleep 1; echo 'VALUE = 7' > loans.py; touch test_7", "--max", 1, "--attempts", 1)
    assert proof(project)["evidence"] == ["checks", "tests"] and project.json("verify")["ok"]


@either_mode
def test_a_stub_is_sent_back(empty, jobs):
    project = shed(empty)
    stub = "echo true > loans.sh; echo 't loans true' > test_loans.sh"
    run(project, first_turn(project, stub, build("loans")), "--jobs", jobs, "--scope", ONE)
    assert calls(project) == [ONE, ONE] and is_at_rest(project)
    assert "No test needs this work" in project.read("../brief") and "must then fail" in project.read("../brief")


@some_cases(
    ("script", "evidence"),
    [("echo hello > README.md", ["checks"]), ("echo 't inside true' > loans.sh", ["checks", "tests"])],
)
def test_documentation_is_exempt_and_a_test_inside_the_source_counts(empty, script, evidence):
    project = shed(empty)
    run(project, script, "--scope", ONE, "--attempts", 1)
    assert proof(project)["evidence"] == evidence


def test_work_that_only_adds_a_test_is_a_claim_that_it_was_built(empty):
    project = shed(empty)
    result = run(project, "echo 't loans true' > test_loans.sh; echo hello > README.md", "--scope", ONE)
    assert result["existing"] == result["unchecked"] == [ONE] and proof(project)["existing"] == ["test_loans.sh"]


@either_mode
def test_a_reviewer_may_waive_the_rule(empty, jobs):
    verdict = {"requirement": "FR-001", "met": True, "evidence": ["loans.sh"], "reason": "It is there."}
    answer = empty.write("../answer", json.dumps({"verdicts": [verdict], "needs_no_test": True}))
    project = shed(empty, f'{STRICT}[agents.reviewer]\ncommand = "cat {answer}"\n')
    run(project, "echo true > loans.sh", "--scope", ONE, "--jobs", jobs, "--attempts", 1)
    assert proof(project)["evidence"] == ["checks", "review"] and is_at_rest(project)


def test_a_subtasks_own_check_exempts_it_and_its_report_is_not_read(empty):
    project = shed(empty)
    project.json("edit", ONE, "--check", "echo '<testsuite/>' > report.xml")
    run(project, build("loans"), "--scope", ONE)
    assert [proof(project)[key] for key in ("evidence", "tests", "lost_tests")] == [["checks"], ["s::loans"], []]
    assert is_at_rest(project)


@cases_in_both_modes(
    ("harm", "words"),
    [
        ("rm test_loans.sh", "removes, skips or breaks"),
        ("rm loans.sh", "The work breaks FR-001"),
        ("echo 'echo \\<' > zz.sh", "report.xml is not JUnit XML"),
    ],
)
def test_work_that_costs_another_requirement_its_test_fails_with_both_named(empty, jobs, harm, words):
    project = shed(empty)
    run(project, build("loans"), "--scope", ONE)
    run(project, f"{build('mail')}; {harm}", "--jobs", jobs, "--attempts", 1, code=1)
    lines = error(project, TWO).splitlines()
    assert words in lines[0] and any("FR-001" in line and "s::loans" in line for line in lines)
    assert is_at_rest(project)


def test_without_the_rule_a_loss_is_only_recorded(empty):
    project = shed(empty, JUNIT)
    run(project, each(build("loans"), "rm test_loans.sh"))
    assert proof(project, TWO)["lost_tests"] == ["s::loans"] and project.json("trace", "FR-001")["tests"] == []


@exhaustive_only
def test_a_follow_up_is_told_its_tests_and_may_change_them(empty):
    project = shed(empty)
    run(project, each(build("loans"), build("mail")))
    project.edit("7 days", "14 days")
    assert project.json("diff")["changes"][0]["tests"] == ["s::loans"] and "Tests: s::loans" in project.run("diff").out
    project.json("start")
    run(project, f"rm test_loans.sh; {build('weeks')}", "--attempts", 1)
    assert "Tests of the work that it follows: s::loans" in project.read("../brief")
    assert project.json("trace", "FR-001")["tests"] == ["s::weeks"] and "s::weeks" in project.run("trace", "FR-001").out


@exhaustive_only
def test_a_retirement_needs_no_test_and_may_remove_its_own(empty):
    project = shed(empty)
    run(project, each(build("loans"), build("mail")))
    project.revise("- **FR-002**: Remind the borrower by mail.\n", "")
    (retirement,) = run(project, "rm mail.sh test_mail.sh", "--attempts", 1)["completed"]
    assert proof(project, retirement)["lost_tests"] == ["s::mail"]


@exhaustive_only
def test_a_bug_may_change_the_tests_of_the_requirement_that_it_cites(empty):
    project = shed(empty)
    run(project, each(build("loans"), build("mail")))
    project.write("../bug.md", "- A loan ends a day early, against FR-001.\n")
    project.json("bugfix", project.root.parent / "bug.md")
    run(project, f"rm test_loans.sh; {build('early')}", "--attempts", 1)
    assert project.json("trace", "FR-001")["tests"] == ["s::early"]


@either_mode
def test_a_test_that_a_person_commits_meanwhile_is_not_the_works(empty, jobs):
    project = shed(empty, JUNIT)
    theirs = as_person(project, "echo 't theirs true' > test_p.sh; git add test_p.sh; git commit -qm Mine")
    run(project, f"{theirs}; {build('loans')}", "--jobs", jobs, "--scope", ONE)
    assert proof(project)["tests"] == ["s::loans"] and is_at_rest(project)


@either_mode
def test_in_a_new_project_no_test_passed_before(empty, jobs):
    project = shed(empty, checks=[f"test -e loans.sh && {QUICK}"])
    run(project, build("loans"), "--jobs", jobs, "--scope", ONE)
    assert proof(project)["tests"] == ["s::loans", "s::old"] and is_at_rest(project)


def test_a_report_that_the_checks_did_not_write_is_not_read(empty):
    project = shed(empty, JUNIT, checks=["true"])
    result = run(project, f"{build('loans')}; {QUICK}", "--scope", ONE)
    assert "the checks wrote no report.xml" in said(result) and proof(project)["tests"] == [] and is_at_rest(project)


def test_a_tracked_report_stays_as_it_was_committed(empty):
    empty.write("report.xml", "<testsuite/>")
    project = shed(empty)
    run(project, f"{build('loans')}; {QUICK}", "--scope", ONE)
    assert proof(project)["tests"] == ["s::loans"] and project.read("report.xml") == "<testsuite/>"
    assert is_at_rest(project)


@either_mode
def test_the_run_without_the_code_leaves_nothing_behind(empty, jobs):
    project = shed(empty, checks=[f"{QUICK} || {{ touch failure.png; echo '# x' >> test_old.sh; false; }}"])
    result = run(project, build("loans"), "--jobs", jobs, "--scope", ONE)
    assert "failure.png" in said(result) and "failure.png" not in committed(project)
    assert project.read("test_old.sh") == "t old true\n" and is_at_rest(project)


@exhaustive_only
@either_mode
def test_a_kill_while_the_code_is_away_loses_nothing(empty, jobs):
    waiting = empty.root.parent / "waiting"
    project = shed(empty, checks=[f"{QUICK} || {{ touch {waiting}; sleep 60; }}"])
    child = project.spawn("run", "--command", build("loans"), "--jobs", jobs, "--scope", ONE)
    try:
        wait_for(waiting.exists)
    finally:
        child.kill()
        child.communicate()
    assert not (project.root / "loans.sh").exists()
    kept = run(project, "echo hello > README.md", "--scope", ONE)["kept"][0]
    assert kept_file(project, kept, "loans.sh") == "true" and "t loans" in kept_file(project, kept, "test_loans.sh")
    assert is_at_rest(project)


def test_verify_runs_once_leaves_its_report_and_names_what_is_broken(empty):
    project = shed(empty, checks=[f"echo $PLANNER_ITEM >> ../asked; {QUICK}"])
    run(project, build("loans"), "--scope", ONE)
    project.json("verify")
    project.write("test_mail.sh", "t mail true\n")
    project.json("verify", TWO)
    project.json("mark", TWO, "done")
    assert project.read("../asked").split() == [ONE, ONE, TWO] and proof(project, TWO)["state"] == "proved"
    assert (project.root / "report.xml").exists()
    (project.root / "loans.sh").unlink()
    (broken,) = project.json("verify", code=1)["broken"]
    assert (broken["requirement"], broken["tests"]) == ("FR-001", ["s::loans"])
    assert project.run("verify").out.startswith("FR-001 is broken")


def test_a_broken_requirement_is_told_everywhere_until_the_checks_pass_again(empty):
    def told():
        needs = [(need["kind"], need["id"]) for need in project.json("log", "--run")["run"]["needs"]]
        page = project.read(project.json("report")["path"])
        return needs, project.json("status")["warnings"], "Its tests failed in the last" in page

    project = shed(empty)
    run(project, build("loans"), "--scope", ONE)
    (project.root / "loans.sh").unlink()
    project.json("verify", code=1)
    warning = "The last `planner verify` failed. Tests of FR-001 fail. Mend that, and run it again."
    assert told() == ([("broken", "FR-001")], [warning], True)
    for command in (["trace"], ["trace", "FR-001"], ["show", ONE]):
        assert "Tests of FR-001 fail" in " ".join("".join(project.run(*command)[1:]).split()), command
    project.json("verify", ONE, code=1)
    assert [text.partition(". Mend")[0] for text in told()[1]] == [
        f"{ONE} is Complete, but its checks fail",
        warning.partition(". Mend")[0],
    ]
    project.git("checkout", "loans.sh")
    project.json("verify", ONE)
    assert told() == ([], [], False)


def test_the_rule_needs_checks(empty):
    project = prepare(empty, 1, checks=(), settings="require_tests = true")
    assert "require tests" in project.error("run", "--command", "true")["message"]
