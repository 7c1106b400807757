"""The morning after: `log --run`, a subtask's attempts, and hints that work."""

import re
import shlex

from markdown_it import MarkdownIt

from tests.runner.reviewing import answer, shed
from tests.runner.scripted import (
    BUILD,
    FOUR,
    ONE,
    THREE,
    TWO,
    either_mode,
    first_turn,
    hook,
    posix_only,
    prepare,
    run,
    wait_for,
)
from tests.sandbox import flat_backlog
from tests.system.depth import exhaustive_only

pytestmark = posix_only
MIXED_NIGHT = f"""case $PLANNER_ITEM in
    {ONE}) {BUILD}; echo "Loans work, but not across midnight";;
    {TWO}) echo bad > b.txt; echo "The mail server refuses me";;
    {THREE}) planner mark {THREE} blocked --note "Which paper size?";;
esac"""


def digest(project):
    return project.json("log", "--run")["run"]


def follow(project, need):
    assert project.run(*shlex.split(need["command"])[1:]).code == 0


@either_mode
def test_it_begins_with_what_needs_a_person_and_each_hint_deals_with_that(empty, jobs):
    project = prepare(empty, 4, S4=[THREE])
    result, before = run(project, MIXED_NIGHT, "--attempts", 1, "--jobs", jobs, code=1), project.files()
    found = digest(project)
    question, failure = found["needs"]
    assert (question["kind"], question["id"], question["text"]) == ("question", THREE, "Which paper size?")
    assert (failure["kind"], failure["id"], failure["last_words"]) == ("failed", TWO, "The mail server refuses me")
    (landed,) = found["landed"]
    assert (landed["id"], landed["evidence"], landed["last_words"][-8:]) == (ONE, ["checks"], "midnight")
    assert f"{ONE}.txt" in project.git("show", "--name-only", landed["commit"]).stdout
    assert (found["state"], found["stopped"], found["left"]) == ("stopped", "blocked", [FOUR])
    assert result["needs"] == found["needs"] and project.files() == before
    for command in ("status", "next", f"show {THREE}", "log --run"):
        assert question["command"] in project.run(*command.split()).out, command
    project.json("report", "-o", "../page.html")
    assert project.read("../page.html").count(f"planner mark {THREE} planned --note") == 2

    follow(project, question)
    assert digest(project)["needs"] == [failure]
    follow(project, failure)
    assert run(project, BUILD, "--jobs", jobs)["stopped"] == "done"
    assert sorted(own["id"] for own in digest(project)["landed"]) == [TWO, THREE, FOUR]


def test_a_run_ends_by_printing_what_needs_a_person(empty):
    printed = prepare(empty).run("run", "--command", MIXED_NIGHT, "--attempts", 1).out.partition("needs a person")[2]
    assert all(words in printed for words in ("Which paper", "refuses me", f"planner mark {THREE} planned --note"))


def test_show_gives_each_attempt_with_its_words_its_failure_its_log_and_its_kept_work(empty, monkeypatch):
    monkeypatch.setenv("MAIL_TOKEN", "a-very-secret-value")
    project = prepare(empty, 1)
    script = first_turn(project, "echo Gave up on $MAIL_TOKEN; exit 3", "echo bad > a.txt; seq 100000")
    result = run(project, script, "--attempts", 2, code=1)
    first, second = project.json("show", ONE)["attempt_history"]
    assert first["last_words"] == "Gave up on ***" and "exited with 3" in first["error"] and not first["kept"]
    assert second["last_words"].endswith("100000") and len(second["last_words"]) < 1000
    assert [second["kept"]] == result["kept"] and "50000" in project.read(f"{second['log']}/agent.out")
    shown = project.run("show", ONE).out
    assert shown.count("Gave up") == 1 and all(text in shown for text in (first["log"], second["kept"], "grep -l bad"))
    assert not any(b"a-very-secret-value" in content for content in project.files().values())
    project.json("gc", "--days", 0)
    assert [own["log"] for own in project.json("show", ONE)["attempt_history"]] == [None, None]


def test_a_commit_that_a_hook_refused_is_one_failed_attempt(empty):
    project = prepare(empty, 1)
    hook(project, "! git diff --cached --name-only | grep -q ugly")
    run(project, first_turn(project, "touch ugly", f"rm ugly; {BUILD}"))
    assert [own["outcome"] for own in project.json("show", ONE)["attempt_history"]] == ["failed", "landed"]


@exhaustive_only
def test_verdicts_that_are_unmet_or_unclear_are_listed_until_they_are_settled(empty):
    project = shed(empty, "test $item = all && answer FR-001=false NFR-001=null || answer")
    run(project, f"date +%N >> a.txt; {BUILD.replace('$PLANNER_ITEM', 'more')}", code=1)
    unmet, unclear = digest(project)["needs"]
    assert (unmet["kind"], unmet["id"], unmet["text"]) == ("unmet", "FR-001", "about FR-001")
    assert (unclear["kind"], unclear["id"]) == ("unclear", "NFR-001")
    follow(project, unmet)
    assert "/bugfix/" in project.json("next")["item"]["id"]
    keys = project.json(*shlex.split(unclear["command"])[1:])["keys"]
    project.json("review", "--answer", project.write("../answer.json", answer(**dict.fromkeys(keys, True))))
    assert digest(project)["needs"] == []


def test_work_that_was_not_proved_is_listed(empty):
    empty.write("old.txt", "it is here\n")
    project = prepare(empty, 2)
    run(project, first_turn(project, f"planner mark {ONE} done --existing old.txt", BUILD))
    project.git("revert", "--no-commit", "HEAD")
    project.git("checkout", "HEAD", "--", "plan")
    project.commit()
    reverted, existing = digest(project)["needs"]
    assert (reverted["kind"], reverted["command"]) == ("unchecked", f"planner verify {TWO}")
    assert (existing["kind"], existing["command"]) == ("existing", f"planner review {ONE}")
    follow(project, existing)
    follow(project, reverted)
    assert digest(project)["needs"] == [existing]


@exhaustive_only
def test_a_killed_run_has_a_digest_and_the_next_run_carries_it_on(empty):
    project = prepare(empty, 2)
    script = f"{BUILD}; test $PLANNER_ITEM = {ONE} || {{ touch {empty.root.parent}/begun; sleep 300; }}"
    child = project.spawn("run", "--command", script)
    wait_for((empty.root.parent / "begun").exists)
    child.kill()
    child.communicate()
    found = digest(project)
    assert (found["state"], [own["id"] for own in found["landed"]], found["left"]) == ("died", [ONE], [TWO])
    assert project.error("run", "--stop")["code"] == "not-running"
    run(project, BUILD)
    assert [own["id"] for own in digest(project)["landed"]] == [ONE, TWO] and digest(project)["began"] == found["began"]
    killed, _ = project.json("show", TWO)["attempt_history"]
    assert (killed["outcome"], killed["counts"]) == ("stopped", False) and killed["kept"] and killed["log"]


def test_piped_it_is_markdown_in_which_all_that_others_wrote_stays_text(empty):
    hostile = "![x](http://e.invalid/x) <b>bold</b> @someone closes #12 *now* `code` _it_ www.e.invalid"
    backlog = flat_backlog(2)
    for subtask in backlog["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"]:
        subtask["title"] = hostile
    empty.start_with(backlog)
    empty.commit()
    words = empty.write("../words", f"```\n# Heading\n{hostile}\n````\n<script>\n")
    run(
        empty, first_turn(empty, f"{BUILD}; cat {words}", f'planner mark {TWO} blocked --note "$(cat {words})"'), code=1
    )
    html = MarkdownIt().render(empty.run("log", "--run").out)
    outside_code = re.sub(r"<code.*?</code>", "", html, flags=re.S)
    assert set(re.findall(r"<(\w+)", outside_code)) <= {"p", "h2", "ul", "li", "pre", "strong"}
    assert not re.search(r"@|#12|e\.invalid", outside_code) and html.count("# Heading") == 2
    assert re.findall("<h2>(.*)</h2>", html)[:2] == ["What needs a person", "What landed"]


def test_with_no_run_or_a_damaged_report_it_says_so(empty):
    project = prepare(empty, 1)
    assert project.error("log", "--run")["code"] == "no-run"
    assert project.error("log", "--run", "--actor", "ada", code=2)
    run(project, BUILD)
    (report,) = project.root.glob(".git/**/last-run.json")
    report.write_text('{"id": 7}')
    assert project.error("log", "--run")["code"] == "no-run"
    assert run(project, BUILD)["stopped"] == "done" and digest(project)["landed"] == []


def test_a_run_with_nothing_to_do_keeps_the_nights_digest_whose_last_hint_leads_on(empty):
    project = prepare(empty)
    run(project, MIXED_NIGHT, "--attempts", 1, code=1)
    night = digest(project)
    run(project, MIXED_NIGHT, code=1)
    assert digest(project) == night
    assert night["needs"][0]["command"] in project.run("log", "--run").out.splitlines()[-1]


def test_an_edited_prd_comes_first_since_no_run_can_start(empty):
    project = prepare(empty)
    run(project, BUILD, "--max", 1)
    project.edit("7 days", "14 days")
    (need,) = digest(project)["needs"]
    assert need["kind"] == "prd-changed" and project.run("log", "--run").out.endswith("Next: `planner start`\n")
    follow(project, need)
    assert digest(project)["needs"] == []


def test_a_run_that_is_interrupted_in_its_first_turn_has_its_own_digest(empty):
    project = prepare(empty, 2)
    run(project, BUILD, "--max", 1)
    first = digest(project)
    project.process("run", "--command", f"{BUILD}; kill -INT $PPID; sleep 300")
    second = digest(project)
    assert (second["stopped"], second["landed"], len(first["landed"])) == ("interrupted", [], 1)
    assert second["began"] > first["began"]


def test_a_run_that_was_asked_to_stop_says_so(empty):
    project = prepare(empty, 2)
    run(project, f"planner run --stop; planner log --run > ../said; {BUILD}", code=1)
    assert "is at work. It was asked to stop" in " ".join(project.read("../said").split())


def test_an_unclear_requirement_that_a_person_has_settled_stays_settled(empty):
    project = shed(empty, "test $item = all && answer FR-001=null || answer")
    run(project, BUILD)
    (unclear,) = digest(project)["needs"]
    assert unclear["command"] == f"planner review {ONE} --print"
    assert "FR-001 FR-001" not in project.run("log", "--run").out.replace("`", "")
    project.json("review", ONE, "--answer", project.write("../answer.json", answer(FR_001=True, NFR_001=True)))
    project.write("more.txt", "so that the product is judged again")
    project.commit()
    assert run(project, BUILD)["unclear"] == [] and project.read("../reviews").split().count("all") == 2
    assert digest(project)["needs"] == [] and "review" in project.json("show", ONE)["proof"]["evidence"]


def test_a_failed_verify_is_listed_though_no_test_names_a_requirement(empty):
    project = prepare(empty, 1)
    run(project, BUILD)
    project.write("late.txt", "bad")
    project.json("verify", code=1)
    (need,) = digest(project)["needs"]
    assert (need["kind"], need["command"]) == ("broken", "planner verify") and "exited with 1" in need["text"]
    project.json("verify", ONE, code=1)
    assert len(project.json("status")["warnings"]) == 2
    project.write("planner.toml", "")  # with no check to run, no hint could clear them
    assert project.json("status")["warnings"] == []
    project.write("planner.toml", "checks [")
    assert "not TOML" in project.json("status")["warnings"][0]


def test_an_unmet_requirement_says_that_its_bug_has_failed(empty):
    project = shed(empty, "test $item = all && answer FR-001=false || answer")
    run(project, f"case $PLANNER_ITEM in */bugfix/*) touch broken;; *) {BUILD};; esac", "--attempts", 1, code=1)
    bug = "001/bugfix/001/P1.M1.T1.S1"
    (need,) = digest(project)["needs"]
    assert need["text"] == f"about FR-001\nIts bug has failed. `planner show {bug}` says why."
    assert need["command"] == f'planner mark {bug} planned --note "your advice"'
