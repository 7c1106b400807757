import http.client
import json
import signal
import socket
import threading
from urllib.parse import urlsplit

import pytest

import planner
from planner.store.local.lock import locked
from planner.store.project import find_project
from tests.runner.scripted import posix_only
from tests.sandbox import BORROW, RATE
from tests.web.scenery import serving


def ask(address, path="/", method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    with connection.getresponse() as answer:
        return answer.status, answer.read().decode(), answer.headers["ETag"]


@pytest.fixture
def address(shed):
    shed.commit()
    with serving(shed) as address:
        yield address


def test_it_serves_one_page_and_changes_nothing(shed, address):
    before = shed.files()
    assert address.startswith("http://127.0.0.1:") and "Toolshed" in ask(address)[1]
    for path in ("/PRD.md", "/plan/", "/../PRD.md", "/%2e%2e/PRD.md", "/.git/config"):
        assert ask(address, path)[0] == 404
    assert [ask(address, method=method)[0] for method in ("POST", "PUT", "DELETE", "HEAD")] == [405, 405, 405, 200]
    assert shed.files() == before and not shed.git("status", "--porcelain").stdout


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("example.invalid", 403), ("127.0.0.1.example.invalid:80", 403), ("", 403)],
)
def test_it_answers_only_to_this_machine_s_names(address, host, status):
    found, text, _ = ask(address, Host=host)
    assert found == status and ("Toolshed" in text) == (status == 200)


def test_each_kind_of_change_makes_a_new_page_and_nothing_else_does(shed, address):
    changes = {
        "by ada": lambda: shed.json("next", "--claim", "--as", "ada"),
        "It broke": lambda: shed.json("mark", RATE, "failed", "--error", "It broke"),
        "not taken in": lambda: shed.edit("7 days", "9 days"),
        "001 → 002": lambda: shed.json("start"),
    }
    for words, change in changes.items():
        _, text, tag = ask(address)
        assert words not in text and ask(address, If_None_Match=tag)[0] == 304
        change()
        assert words in ask(address, If_None_Match=tag)[1]


def test_an_update_leaves_out_the_sections_that_its_reader_has(shed, address):
    unchanged = f'<section id="item-{BORROW}" data-same></section>'
    _, first, tag = ask(address)
    shed.json("mark", RATE, "failed", "--error", "It broke")
    update = ask(address, Changes_Since=tag)[1]
    assert "It broke" in update and unchanged in update and len(update) < len(first)
    assert unchanged not in ask(address)[1] and unchanged not in ask(address, Changes_Since='"unknown"')[1]


def test_it_needs_no_lock(shed, address):
    with locked(find_project(shed.root)):
        assert ask(address)[0] == 200


def test_a_damaged_plan_is_explained_until_it_is_mended(shed, address):
    (shed.session() / "tasks.json").write_text("{")
    status, text, _ = ask(address)
    assert status == 503 and "planner restore" in text
    shed.json("restore")
    assert ask(address)[0] == 200


def test_a_port_that_cannot_be_had_is_explained(shed):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert shed.error("board", "--port", taken.getsockname()[1])["code"] == "port-unavailable"
    assert "not a port" in shed.error("board", "--port", 70000, code=2)["message"]


def test_there_is_no_board_without_a_plan(empty):
    assert empty.error("board")["code"] == "no-session"


@posix_only
def test_json_is_one_object_and_ctrl_c_ends_it_quietly(shed):
    process = shed.spawn(
        "board", "--port", 0, "--json", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert ask(json.loads(process.stdout.readline())["url"])[0] == 200
    process.send_signal(signal.SIGINT)
    assert (*process.communicate(timeout=60), process.returncode) == ("", "", 0)


def test_a_program_can_stop_it(shed):
    stop = threading.Event()
    assert planner.board(shed.root, port=0, ready=lambda _: stop.set(), stop=stop).port > 0
