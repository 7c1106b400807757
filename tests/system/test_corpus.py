import pytest

from tests.sandbox import PROJECTS, assert_strict, copy_project, needs_corpus, snapshots
from tests.system.depth import sample

pytestmark = [needs_corpus, pytest.mark.parametrize("name", sample(PROJECTS, every=5))]
REWRITTEN = {"skilldozer": [4], "tmux-2html": [1], "weave": [], "pi-mulligan": [6, 7], "pi-file-injector": [1, 11]}


def test_a_real_project_resumes_audits_and_takes_a_delta(name, tmp_path):
    project = copy_project(name, tmp_path)
    before, statuses = project.files("."), project.statuses()
    started = project.json("start")
    assert (started["action"], started["session"]) == ("resumed", project.session().name)
    assert project.json("status")["progress"]["total"] == len(statuses)
    assert len(project.json("lineage")["sessions"]) == len(snapshots(name))
    findings = project.json("audit", code=int(bool(REWRITTEN[name])))["findings"]
    errors = [(finding["code"], int(finding["session"][:3])) for finding in findings if finding["severity"] == "error"]
    assert errors == [("snapshot-mismatch", number) for number in REWRITTEN[name]]
    assert project.files(".") == before

    project.write(started["prd"], project.read(started["prd"]) + "\n\n# Telemetry\n\nCount each run.\n")
    delta = project.json("start")
    assert delta["summary"] == {"added": 1}
    assert project.statuses() == statuses | dict.fromkeys(delta["new_work"], "Planned") and len(delta["new_work"]) == 1
    assert project.json("audit", code=int(bool(errors)))["errors"] == len(errors)


def test_real_revisions_lose_no_status(name, empty):
    finished = set()
    for text in snapshots(name):
        empty.write("PRD.md", text)
        empty.json("start")
        statuses = empty.statuses()
        assert finished == {item for item, status in statuses.items() if status == "Complete"} & finished
        assert_strict(empty.backlog())
        some = [item for item, status in statuses.items() if status == "Planned"][::2]
        empty.json("mark", *some, "done", "--force")
        finished.update(some)
    assert empty.json("audit", "--strict")["findings"] == []
