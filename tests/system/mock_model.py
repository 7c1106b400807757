"""A model that follows a script, for the real hosts. It is run inside `unshare -n`, and runs one command there.

Usage: mock_model.py SCRIPT.json COMMAND...

The script is a list with one entry for each time that an agent is started: the tool calls to make, or an HTTP status.
Among the calls, ["outage", STATUS] fails every request until planner starts the agent again, and with "offline" for a
status nothing listens until then. ["refuse"] is the model's refusal.
Each request is appended to requests.jsonl beside it.
"""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

PORT = 8099
RESULTS = ('"tool_result"', '"function_call_output"', '"functionResponse"', '"role": "tool"')
CLAUDE_TOOLS = {
    "shell": "Bash",
    "mcp": "mcp__planner__mark",
    "read": "Read",
    "write": "Write",
    "json": "StructuredOutput",
}


def claude(call):
    if call:
        name, arguments = CLAUDE_TOOLS[call[0]], call[1]
        block = {"type": "tool_use", "id": f"toolu_{Model.requests}", "name": name, "input": {}}
        given = {"shell": {"command": arguments}, "read": {"file_path": arguments}}.get(call[0], arguments)
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": Model.answer}
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{Model.requests}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message | {"model": "claude-sonnet-4-5"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": Model.answer}]}
    if call:
        item = {"type": "function_call", "call_id": f"call_{Model.requests}"}
        if call[0] == "shell":
            item |= {"name": "exec_command", "arguments": json.dumps({"cmd": call[1], "login": False})}
        else:
            item |= {"namespace": "mcp__planner", "name": "mark", "arguments": json.dumps(call[1])}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": {"id": "1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "1", "usage": usage}},
    ]


def gemini(call):
    part = {"text": Model.answer}
    if call and call[0] == "mcp":
        part = {"functionCall": {"name": "mcp_planner_mark", "args": call[1]}}
    elif call and call[0] == "write":
        part = {"functionCall": {"name": "write_file", "args": call[1]}}
    elif call and call[0] == "read":
        part = {"functionCall": {"name": "read_file", "args": {"file_path": call[1]}}}
    elif call and call[0] == "search":
        part = {"functionCall": {"name": "grep_search", "args": {"pattern": call[1]}}}
    elif call:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": call[1]}}}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


def chat(call, tools):
    """OpenCode and Copilot, which differ in their tools' names. ["tool", NAME, ARGUMENTS] calls any tool."""
    delta, finish = {"role": "assistant", "content": Model.answer}, "stop"
    if call:
        is_copilot = "view" in tools
        if call[0] == "tool":
            name, arguments = call[1:]
        elif call[0] == "mcp":
            name, arguments = "planner-mark" if is_copilot else "planner_mark", call[1]
        elif call[0] == "read":
            name, arguments = ("view", {"path": call[1]}) if is_copilot else ("read", {"filePath": call[1]})
        elif call[0] == "write" and is_copilot:
            name, arguments = "create", {"path": call[1]["file_path"], "file_text": call[1]["content"]}
        elif call[0] == "write":
            name, arguments = "write", {"filePath": call[1]["file_path"], "content": call[1]["content"]}
        else:
            name, arguments = "bash", {"command": call[1], "description": "Run it"}
        function = {"name": name, "arguments": json.dumps(arguments)}
        calls = [{"index": 0, "id": f"call_{Model.requests}", "type": "function", "function": function}]
        delta, finish = {"role": "assistant", "tool_calls": calls}, "tool_calls"
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return [{"id": "1", "object": "chat.completion.chunk", "model": "m", "choices": [choice], "usage": usage}]


def refusal(path):
    if "/messages" in path:
        events = claude(None)
        events[-2]["delta"]["stop_reason"] = "refusal"
    elif "/responses" in path:
        error = {"code": "invalid_prompt", "message": "Invalid prompt: your prompt was flagged."}
        events = [{"type": "response.failed", "response": {"id": "1", "error": error}}]
    elif "/chat/" in path:
        events = chat(None, [])
        events[0]["choices"][0] |= {"delta": {"role": "assistant", "content": ""}, "finish_reason": "content_filter"}
    else:
        events = gemini(None)
        events[0]["candidates"] = [{"finishReason": "SAFETY"}]
    return events


def as_event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def running_agent():
    """planner's id for the agent that it has started, which tells a host's own retry from a new start."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "PLANNER_ROLE" in process.environ():
                return process.environ().get("PLANNER_PROCESS")
    return None


def serve():
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()


def go_offline(server):
    if not Model.online.acquire(blocking=False):
        return
    server.shutdown()
    server.socket.close()
    while running_agent() == Model.agent:
        time.sleep(0.2)
    serve()
    Model.online.release()


class Model(BaseHTTPRequestHandler):
    script, folder = (), Path()
    starts = requests = 0
    answer = "Finished."
    agent = None
    online = threading.Lock()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open(Model.folder / "requests.jsonl", "a") as log:
            log.write(json.dumps(request) + "\n")
        Model.requests += 1
        call = self._next_call(request) if request.get("tools") else None
        if call and call[:2] == ["outage", "offline"]:
            threading.Thread(target=go_offline, args=[self.server], daemon=True).start()
            return
        if call and call[0] == "outage":
            self._fail(call[1])
            return
        events = refusal(self.path) if call == ["refuse"] else self._events(call, request)
        self._send(
            200, "text/event-stream", "".join(map(as_event, events)) + "data: [DONE]\n\n" * ("/chat/" in self.path)
        )

    def _next_call(self, request):
        conversation = json.dumps([request.get(key) for key in ("messages", "input", "contents")])
        made = sum(map(conversation.count, RESULTS))
        agent = running_agent()
        Model.starts += not made and (agent is None or agent != Model.agent)
        Model.agent = agent
        turn = Model.script[min(Model.starts, len(Model.script)) - 1]
        if isinstance(turn, int):
            return ["outage", turn]
        while made < len(turn) and turn[made][0] == "outage":
            turn[made].append(agent)
            if turn[made][2] == agent:  # the first agent to meet it
                break
            del turn[made]
        return turn[made] if made < len(turn) else None

    def _events(self, call, request):
        if call and call[0] == "say":
            Model.answer, call = call[1], None
        if "/messages" in self.path:
            return claude(call)
        if call and call[0] == "json":  # only Claude answers to a schema through a tool
            Model.answer, call = json.dumps(call[1]), None
        if "/chat/" in self.path:
            return chat(call, [tool.get("function", {}).get("name") for tool in request.get("tools", [])])
        return codex(call) if "/responses" in self.path else gemini(call)

    def _fail(self, status):
        error = {"type": "api_error", "code": status, "message": "Something went wrong"}
        if status == 429:
            violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
            details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
            error |= {"type": "rate_limit_error", "message": "Slow down", "details": details}
        self._send(status, "application/json", json.dumps({"type": "error", "error": error}))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Retry-After-Ms", "10")  # which keeps some hosts' retries short
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    Model.folder, Model.script = Path(sys.argv[1]).parent, json.loads(Path(sys.argv[1]).read_text())
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    serve()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
