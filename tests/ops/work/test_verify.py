import json

import pytest

from planner.agents.tools import Tools
from tests.runner.scripted import is_alive, posix_only
from tests.sandbox import BORROW, LIST, RATE, flat_backlog

pytestmark = posix_only


def proof(project, item=LIST):
    return project.json("show", item)["proof"]


@pytest.fixture(params=["in git", "outside git"])
def checked(shed, request):
    shed.write("planner.toml", 'checks = ["! grep TODO app.py"]')
    shed.write("app.py", "")
    if request.param == "in git":
        shed.commit()
    return shed


def test_checks_run_in_a_shell_as_written_and_their_output_stays_out_of_git(checked):
    checked.json("edit", LIST, "--check", "seq 5000 | tr 0 o; exit 3")
    result = checked.json("verify", LIST, code=1)
    assert [(check["exit"], check["tail"][-4:]) for check in result["checks"]] == [(0, ""), (3, "5ooo")]
    assert len(checked.read(result["checks"][1]["log"]).split()) == 5000 and b"5ooo" not in b"".join(
        checked.files().values()
    )
    assert (result["ok"], proof(checked)["state"], checked.json("verify", BORROW)["ok"]) == (False, "failed", True)
    assert "exit 3" in checked.run("verify", LIST).out


def test_proof_holds_for_the_code_that_it_ran_on(checked):
    checked.json("verify")
    checked.json("mark", LIST, "done")
    checked.json("verify", BORROW)
    assert proof(checked, BORROW)["state"] == "proved"
    checked.write("new.py", "")
    assert proof(checked, BORROW)["state"] == "unchecked"
    checked.json("mark", BORROW, "done")
    checked.revise("works once", "works twice")
    assert [proof(checked, item)["state"] for item in (LIST, BORROW, "P1")] == ["proved", "unchecked", "unchecked"]
    checked.json("mark", LIST, "planned")
    assert proof(checked)["state"] == "unchecked"


def test_with_require_proof_only_work_that_passed_on_this_tree_can_be_done(checked):
    checked.write("planner.toml", 'checks = ["echo x >> ran.log; ! grep TODO app.py"]\nrequire_proof = true')
    assert "planner verify" in checked.error("mark", LIST, "done", "--force")["hint"]
    assert not (checked.root / "ran.log").exists()
    checked.json("verify", LIST)
    checked.write("app.py", "TODO")
    assert checked.error("mark", "P1", "done")["code"] == "no-proof"
    checked.json("verify", code=1)
    assert "failed" in checked.error("mark", LIST, "done")["message"]
    checked.write("app.py", "")
    checked.json("verify")
    checked.json("note", "The plan is no part of the code")
    checked.json("mark", LIST, "done")


def test_a_check_has_a_time_limit_and_leaves_no_process(shed):
    shed.json("edit", LIST, "--check", "sleep 300 & echo $! > pid; wait")
    (check,) = shed.json("verify", LIST, "--timeout", "0.5s", code=1)["checks"]
    assert check["timed_out"] and not is_alive(shed.read("pid"))


def by_import(project):
    answer = flat_backlog(1)
    answer["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"][0]["checks"] = ["touch ran"]
    assert "touch ran" in project.json("import", project.write("answer.json", json.dumps(answer)))["warnings"][0]


@pytest.mark.parametrize(
    "give",
    [
        by_import,
        lambda project: project.json("edit", LIST, "--check", "touch ran", "--as", "ada"),
        lambda project: Tools(None).shape(LIST, check="touch ran", project=str(project.root)),
    ],
)
def test_a_check_that_no_person_gave_waits_for_one(shed, give, monkeypatch):
    give(shed)
    assert shed.json("verify", LIST)["unaccepted"] == ["touch ran"] == proof(shed)["unaccepted"]
    with monkeypatch.context() as patch:
        patch.setenv("PLANNER_AGENT", "ada")
        assert shed.error("verify", "--accept", LIST)["code"] == "person-only"
    assert not (shed.root / "ran").exists()
    assert shed.json("verify", "--accept", LIST)["unaccepted"] == [] and (shed.root / "ran").exists()
    assert shed.error("edit", LIST, "--no-check", "touch ran", "--as", "ada")["code"] == "person-only"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("planner verify --accept 1.1.1.1", 1),
        ("env -u PLANNER_AGENT .venv/bin/planner -C . verify 1.1.1.1 --accept", 1),
        ("bash -c 'python -m planner verify --accept 1.1.1.1'", 1),
        ("planner edit 1.1.1.1 --check true", 1),
        ("planner edit 1.1.1.1 --check true --as ada", 0),
        ("planner verify 1.1.1.1; planner restore --accept; planner diff --check", 0),
        ("echo 'planner verify --accept 1.1.1.1'", 0),
    ],
)
def test_the_guard_lets_no_agent_accept_a_check(shed, command, code):
    assert shed.run("guard", "--command", command).code == code


def test_a_requirement_leads_to_its_commits_and_an_edit_to_its_files(shed):
    def commit(name):
        shed.write(name, name)
        shed.commit()
        return shed.git("rev-parse", "HEAD").stdout.strip()

    shed.commit()
    commit("before.py")
    shed.json("mark", BORROW, "implementing")
    own = [commit("loans.py")]
    shed.json("mark", BORROW, "done", "--note", "Made nothing.py in commit 1234567")
    own.append(commit("tests/test_loans.py"))
    later = commit("ratings.py")
    shed.json("mark", RATE, "done")
    shed.commit()
    files = ["loans.py", "tests/test_loans.py"]
    assert (proof(shed, BORROW)["commits"], proof(shed, RATE)["commits"], proof(shed)["commits"]) == (own, [later], [])
    shed.edit("7 days", "8 days")
    assert shed.json("diff")["changes"][0]["files"] == files and "loans.py" in shed.run("diff").out
    (follow_up,) = shed.json("start")["new_work"]
    assert "loans.py" in shed.json("brief", follow_up)["text"]
    traced = shed.json("trace", "FR-2")
    assert (traced["commits"], traced["files"]) == (own, files)


@pytest.mark.parametrize(("saved", "state"), [("TODO", "failed"), ("tidy", "proved")])
def test_a_file_that_changes_while_the_checks_run_is_checked_too(checked, saved, state):
    checked.json("edit", LIST, "--check", f"echo {saved} > app.py")
    checked.json("verify", LIST, code=int(state == "failed"))
    checked.json("mark", LIST, "done")
    assert proof(checked)["state"] == state


def test_proved_work_that_gains_a_check_is_unchecked_until_that_has_run(checked):
    checked.json("verify")
    checked.json("mark", LIST, "done")
    checked.json("edit", LIST, "--check", "test -f app.py")
    assert proof(checked)["state"] == "unchecked"
    checked.json("verify", LIST)
    assert proof(checked)["state"] == "proved"


def test_the_hint_after_an_agent_s_checks_works_on_its_claim(checked):
    checked.json("next", "--claim", "--as", "ada")
    hint = checked.run("verify", LIST, "--as", "ada").out.splitlines()[-1]
    assert checked.run(*hint.removeprefix("Next: planner ").split()).code == 0
    assert checked.statuses()[LIST] == "Complete"
