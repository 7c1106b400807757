"""A model that follows a script, for the three real hosts. It is run inside `unshare -n`, and runs one command there.

Usage: mock_model.py SCRIPT.json COMMAND...

The script is a list with one entry for each time that an agent is started: the tool calls to make, or an HTTP status.
Each request is appended to requests.jsonl beside it.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8099
RESULTS = ('"tool_result"', '"function_call_output"', '"functionResponse"')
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


def as_event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Model(BaseHTTPRequestHandler):
    script, folder = (), Path()
    starts = requests = 0
    answer = "Finished."

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with open(Model.folder / "requests.jsonl", "a") as log:
            log.write(json.dumps(json.loads(body)) + "\n")
        Model.requests += 1
        request = json.loads(body)
        conversation = json.dumps([request.get(key) for key in ("messages", "input", "contents")])
        made = sum(map(conversation.count, RESULTS))
        Model.starts += bool(request.get("tools")) and not made
        turn = Model.script[min(Model.starts, len(Model.script)) - 1] if request.get("tools") else []
        if isinstance(turn, int):
            self._refuse(turn)
            return
        call = turn[made] if made < len(turn) else None
        if call and call[0] == "say":
            Model.answer, call = call[1], None
        host = claude if "/messages" in self.path else codex if "/responses" in self.path else gemini
        if call and call[0] == "json" and host is not claude:  # only Claude answers to a schema through a tool
            Model.answer, call = json.dumps(call[1]), None
        self._send(200, "text/event-stream", "".join(map(as_event, host(call))))

    def _refuse(self, status):
        violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
        details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
        error = {"type": "rate_limit_error", "code": status, "message": "Slow down", "details": details}
        self._send(status, "application/json", json.dumps({"type": "error", "error": error}))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    Model.folder, Model.script = Path(sys.argv[1]).parent, json.loads(Path(sys.argv[1]).read_text())
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
