"""The run file tells the board what each agent is doing."""

import json

import planner
from planner.store.local import run_file
from planner.store.local.run_file import Assignment, RunFile, at_work, run_file_path
from planner.store.project import find_project
from tests.runner.scripted import BUILD, ONE, posix_only, prepare

TASK = Assignment("run-command-1", ONE, "Step 1", "identity", None)


@posix_only
def test_the_latest_activity_is_shown_masked_in_one_short_line_until_the_next_step(empty, monkeypatch):
    monkeypatch.setenv("MAIL_TOKEN", "a-very-secret-value")
    project, written, write_state = find_project(prepare(empty, 1).root), [], run_file.write_state

    def note_and_write(path, stored):
        written.extend((task["step"], task["doing"]) for task in stored["tasks"])
        write_state(path, stored)

    monkeypatch.setattr(run_file, "write_state", note_and_write)
    chatter = f"seq 500; printf '\\033[1mSending\\t%s {'x' * 300}\\n' $MAIL_TOKEN"
    until_shown = f"until grep -q Sending {run_file_path(project)}; do sleep 0.05; done"
    assert planner.run(empty.root, command=f"{chatter}; {until_shown}; {BUILD}", timeout="60s").completed == [ONE]
    activities = [(step, doing) for step, doing in written if doing]
    assert activities[-1] == ("agent", f"Sending *** {'x' * 187}…")
    assert len(activities) < 5
    assert written[-1] == ("committing", "")


def test_an_activity_waits_for_the_next_flush_which_writes_only_if_there_is_news(shed):
    project = find_project(shed.root)
    file = RunFile(project, "id", None)
    file.put(TASK)
    file.put_later(TASK._replace(doing="Reading"))
    file.put_later(TASK._replace(doing="Writing"))
    assert at_work(project) == [TASK]
    file.flush()
    assert at_work(project) == [TASK._replace(doing="Writing")]
    run_file_path(project).unlink()
    file.flush()
    assert not run_file_path(project).exists()


def test_a_run_file_from_before_activities_were_kept_is_read(shed):
    project = find_project(shed.root)
    RunFile(project, "id", None).put(TASK)
    stored = json.loads(run_file_path(project).read_bytes())
    del stored["tasks"][0]["doing"]
    run_file_path(project).write_text(json.dumps(stored))
    assert at_work(project) == [TASK]
