import base64
import hashlib
import json
import re
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

import planner
from planner.services.load.plan import Plan
from planner.web.burnup import burn_up
from planner.web.deltas import Deltas
from planner.web.graphs import lineage_graph
from tests.sandbox import BORROW, LIST, PRD, PROJECTS, RATE, copy_project, flat_backlog, needs_corpus
from tests.system.depth import exhaustive_only

PAGE = "planner-report.html"
HOSTILE = """
## 5. <img src=x onerror=alert(1)> Search

<script>alert(2)</script>

Find [one](javascript:alert(3)), [two](data:text/html,x), [three](other.md) or [four](https://example.invalid/).
![logo](https://example.invalid/logo.png) <iframe src="https://example.invalid/"></iframe>

| a | b |
|--:|---|
| </style><svg onload=alert(4)> | {{ 7 * 7 }} |

```"><script>alert(5)</script>
code
```
"""


class Page(HTMLParser):
    def __init__(self, project, *arguments):
        super().__init__()
        self.result = project.json("report", *arguments)
        self.html, self.elements, self.text = project.read(PAGE), [], ""
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]

    def state_of(self, words):
        return re.findall(r'class="mark (\w+)"', self.html.partition('id="prd"')[2].partition(words)[0])[-1]

    def assert_links_resolve(self):
        places = {unquote(href[1:].partition("?")[0]) for href in self.values("href") if href.startswith("#")}
        assert places <= set(self.values("id")) and len(set(self.values("id"))) == len(self.values("id"))


def counts(project):
    stretches = burn_up(Plan.at(project.root).open(), [])
    return [list(dict.fromkeys(count[:2] for count in stretch.counts)) for stretch in stretches]


def work_of_last_delta(project):
    step = Deltas(Plan.at(project.root).open(), []).all()[0]
    return {(work.id, work.outcome) for edit in step.edits for work in edit.work}


def add_foreign(project, name, subtasks, done, parents=()):
    document = flat_backlog(subtasks)
    for node in document["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"][:done]:
        node["status"] = "Complete"
    project.write(f"plan/{name}/tasks.json", json.dumps(document))
    for path in (f"plan/{name}/prd_snapshot.md", "PRD.md"):
        project.write(path, f"{PRD}\nEdition {name}.\n")
    if parents:
        project.write(f"plan/{name}/delta_from.txt", "".join(f"plan/{parent}\n" for parent in parents))


@pytest.fixture
def revised(shed):
    shed.json("mark", LIST, BORROW, "done")
    shed.revise("7 days", "14 days")
    return shed


def test_it_writes_one_file_and_leaves_the_plan(revised):
    before = revised.files()
    page = Page(revised)
    assert page.result == {
        "session": revised.session().name,
        "path": PAGE,
        "bytes": (revised.root / PAGE).stat().st_size,
        "warnings": [],
    }
    assert revised.files() == before
    assert PAGE in revised.run("report").out
    assert re.sub("<time.*?</time>", "", revised.read(PAGE)) == re.sub("<time.*?</time>", "", page.html)
    page.assert_links_resolve()


@pytest.mark.parametrize("name", ["PRD.md", "{session}/tasks.json"])
def test_a_protected_output_is_refused(shed, name):
    assert shed.error("report", "-o", name.format(session=shed.session()))["code"] == "protected"
    assert shed.read("PRD.md") == PRD


def test_a_tracked_file_is_overwritten_only_if_it_is_a_report(shed):
    shed.write("src/index.html", "<!doctype html><title>Toolshed</title>")
    shed.json("report", "-o", "status.html")
    shed.commit()
    assert "tracked by git" in shed.error("report", "-o", "src/index.html")["message"]
    assert shed.git("status", "--porcelain").stdout == ""
    shed.json("mark", LIST, "failed", "--error", "No photo")
    shed.json("report", "-o", "status.html")
    assert "No photo" in shed.read("status.html")


@pytest.mark.parametrize("format", ["md", "csv", "json", "mermaid"])
def test_the_same_holds_for_an_export(shed, format):
    shed.write("README.md", "# Toolshed\n")
    shed.json("export", "--format", format, "-o", "backlog")
    shed.commit()
    assert "tracked by git" in shed.error("export", "--format", format, "-o", "README.md")["message"]
    assert shed.json("export", "--format", format, "-o", "backlog")["path"] == "backlog"


def test_user_text_stays_text_and_nothing_is_fetched(shed):
    shed.revise("gets a message.\n", f"gets a message.\n{HOSTILE}")
    title = '"><script>alert(6)</script>'
    shed.edit_tasks(lambda backlog: backlog.items[LIST].node.update(title=title, status='" onclick="alert(7)'))
    page = Page(shed)
    tags = [tag for tag, _ in page.elements]
    assert tags.count("script") == tags.count("style") == 1
    assert not {"img", "iframe", "link", "object"} & set(tags)
    assert not [name for _, held in page.elements for name in held if re.fullmatch("on.*|src|style", name)]
    assert [href for href in page.values("href") if not href.startswith("#")] == ["https://example.invalid/"]
    assert all(text in page.text for text in (title, "<script>alert(2)</script>", "[image: logo]", "{{ 7 * 7 }}"))


def test_the_policy_allows_only_the_page_s_own_style_and_script(shed):
    shed.write("planner.toml", 'templates = "mine"\n')
    shed.write("mine/report.css", "body { color: teal }\r\n")
    page = Page(shed)
    policy = page.values("content")[0]
    assert policy.startswith("default-src 'none'") and "teal" in page.html
    for tag in ("style", "script"):
        digest = hashlib.sha256(re.search(f"<{tag}>(.*?)</{tag}>", page.html, re.S)[1].encode()).digest()
        assert f"{tag}-src 'sha256-{base64.b64encode(digest).decode()}';" in policy


def test_the_prd_is_coloured_by_its_work(revised):
    revised.json("mark", RATE, "obsolete")
    page = Page(revised)
    states = [page.state_of(words) for words in ("with a photo", "14 days", "rate each loan", "works once")]
    assert states == ["done", "changed", "uncovered", "open"]
    revised.json("mark", revised.titled("Update").id, "done")
    assert Page(revised).state_of("14 days") == "done"


def test_requirements_on_adjacent_lines_are_coloured_apart(empty):
    empty.write("PRD.md", "---\nowner: x\n---\n# App\n\n## Features\n\nFR-001: Add notes.\nFR-002: Share notes.\n")
    empty.json("start")
    empty.json("mark", empty.titled("Share").id, "done")
    page = Page(empty)
    assert (page.state_of("Add notes"), page.state_of("Share notes")) == ("open", "done")


def test_the_burn_up_follows_the_journal_and_steps_at_a_delta(revised):
    revised.json("mark", RATE, "obsolete")
    revised.json("undo")
    assert counts(revised) == [[(0, 5), (2, 5)], [(2, 6), (2, 5)]]
    assert ">+1</text>" in Page(revised).html


def test_a_delta_names_only_new_work_that_the_session_holds(revised):
    follow_up = revised.titled("Update").id
    assert work_of_last_delta(revised) == {(BORROW, "stays Complete"), (follow_up, "is new")}
    assert "<del>7</del>" in Page(revised).html
    revised.write("other.json", json.dumps(flat_backlog(1)))
    revised.json("import", "other.json")
    assert work_of_last_delta(revised) == {(BORROW, "stays Complete")}


def test_a_delta_that_reopened_work_says_so(shed):
    shed.json("mark", BORROW, "done")
    shed.revise("7 days", "14 days", "--reopen")
    assert work_of_last_delta(shed) == {(BORROW, "is Planned again")}


def test_another_tool_s_diamond_counts_each_session_once(empty):
    root, left, right, joined = (f"00{number}_{letter * 12}" for number, letter in zip("1223", "abcd", strict=True))
    add_foreign(empty, root, 4, 4)
    add_foreign(empty, left, 2, 2, [root])
    add_foreign(empty, right, 3, 1, [root])
    add_foreign(empty, joined, 1, 1, [left, right])
    assert counts(empty) == [[(0, 4), (4, 4)], [(4, 6), (6, 6)], [(4, 7), (5, 7)], [(7, 10), (8, 10)]]
    graph = lineage_graph(Plan.at(empty.root).open(), [])
    assert ([stop.lane for stop in graph.stops], len(graph.edges)) == ([0, 1, 0, 0], 4)
    Page(empty).assert_links_resolve()


def test_another_tool_s_edit_of_finished_work_is_changed_until_it_plans_for_it(empty):
    first, second = f"001_{'a' * 12}", f"002_{'b' * 12}"

    def link(backlog):
        backlog.items[LIST].node["prd_selectors"] = ["h2.2"]

    add_foreign(empty, first, 1, 1)
    empty.edit_tasks(link)
    add_foreign(empty, second, 1, 1)
    empty.edit("works once", "works twice", f"plan/{second}/prd_snapshot.md")
    assert Page(empty).state_of("works twice") == "changed"
    empty.edit_tasks(link)
    assert Page(empty).state_of("works twice") == "done"
    assert work_of_last_delta(empty) == {(f"001/{LIST}", "was linked"), (LIST, "was planned")}


def test_a_delta_after_another_tool_s_sessions_counts_carried_work_once(empty):
    add_foreign(empty, f"001_{'a' * 12}", 4, 4)
    add_foreign(empty, f"002_{'b' * 12}", 2, 1)
    empty.revise("## 4.", "## Search\n\nMembers search for tools by name.\n\n## 4.")
    assert counts(empty)[-1] == [(5, 7)]


@pytest.mark.parametrize("file", ["tasks.json", "session.json", "prd_snapshot.md"])
def test_a_damaged_earlier_session_is_a_warning(revised, file):
    revised.revise("works once", "works twice")
    (revised.session(1) / file).write_bytes(b"\xff{")
    page = Page(revised)
    assert page.result["warnings"] and all(file in warning for warning in page.result["warnings"])
    assert page.result["warnings"][0] in page.text
    assert counts(revised)[-1] == [(2, 6)]


def test_an_earlier_session_and_a_bugfix_can_be_reported(revised):
    bugfix = revised.session(0) / "bugfix" / f"001_{'b' * 12}"
    revised.write(bugfix / "tasks.json", json.dumps(flat_backlog(2)))
    assert "001/bugfix/001/P1.M1.T1.S2" in Page(revised).values("data-item")
    assert f"001/{LIST}" in Page(revised, "--session", "1").values("data-item")
    assert "prd_snapshot.md is missing" in Page(revised, "--session", "001/bugfix/001").result["warnings"][0]
    shutil.copy(revised.root / "PRD.md", bugfix / "prd_snapshot.md")
    assert planner.report(revised.root, session="001/bugfix/001").warnings == []


def test_an_edited_prd_is_pointed_out(shed):
    shed.edit("7 days", "9 days")
    assert "PRD.md has changed" in Page(shed).text


@exhaustive_only
@needs_corpus
@pytest.mark.parametrize("name", PROJECTS[:3])
def test_real_projects(name, tmp_path):
    Page(copy_project(name, tmp_path / name)).assert_links_resolve()


def test_a_delta_is_told_as_it_was_recorded(revised):
    told = work_of_last_delta(revised)
    (revised.session(-2) / "prd_snapshot.md").write_text("# Something else entirely\n")
    assert work_of_last_delta(revised) == told and (BORROW, "stays Complete") in told


def test_an_item_has_one_page_whichever_sessions_carry_it(revised):
    revised.json("edit", LIST, "--title", "Put a tool on the shelf")
    revised.revise("works once", "works twice")
    page = Page(revised)
    page.assert_links_resolve()
    assert [name for name in page.values("id") if name.endswith(LIST)] == [f"item-{LIST}"]
    Page(revised, "--session", "1").assert_links_resolve()


def test_a_long_passage_is_stored_once_however_many_items_quote_it(empty):
    backlog = flat_backlog(30)
    for node in backlog["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"]:
        node["prd_selectors"] = ["h2.3"]
    empty.start_with(backlog, PRD + "\n" + "Long words. " * 100 + "The very end.\n")
    assert Page(empty).html.count("The very end.") == 2  # the PRD's view has the other


def test_finished_work_names_its_follow_up(revised):
    assert revised.json("show", BORROW)["followed_by"] == [revised.titled("Update").id]


def test_notes_on_the_whole_plan_and_each_step_of_an_item_are_in_words(shed):
    shed.json("note", "Never log phone numbers", "--kind", "decision")
    shed.json("edit", LIST, "--manual", "--priority", "high", "--check", "exit 0")
    shed.json("mark", RATE, "blocked", "--note", "No key")
    text = Page(shed).text
    for words in (
        "Never log phone",
        "kept for a person",
        "priority high",
        "check added: exit 0",
        "put on hold as blocked",
    ):
        assert words in text


def test_joining_a_fork_counts_no_attempt_twice(shed):
    shed.commit()
    shed.git("switch", "-c", "other")
    shed.revise("## 4.", "## Search\n\nMembers search for tools by name.\n\n## 4.")
    shed.json("mark", LIST, "done")
    shed.commit()
    shed.git("switch", "main")
    shed.revise("7 days", "9 days")
    shed.json("mark", RATE, "done")
    shed.commit()
    shed.git("merge", "other")
    shed.json("reconcile")
    assert [shed.json("show", name)["attempts"] for name in (LIST, RATE)] == [1, 1]
    assert "are branches" in Page(shed).text
