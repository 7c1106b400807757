"""The board's server. It has one page, for this machine's browsers alone, and changes nothing."""

import re
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from planner.web.live_page import LivePage
from planner.web.page_updates import PageUpdates

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class BoardServer(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # there, it would let two boards take one port

    def __init__(self, port: int, page: LivePage) -> None:
        self.page, self.updates = page, PageUpdates()
        super().__init__((HOST, port), _Handler)

    def server_bind(self) -> None:
        socketserver.TCPServer.server_bind(self)  # HTTPServer's asks DNS for this machine's name
        self.server_port = self.server_address[1]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # which is a browser that went away
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: BoardServer
    timeout = 30

    def do_GET(self) -> None:
        # Another site can point its own name at 127.0.0.1. Any port will do, so that an SSH tunnel works.
        if not re.fullmatch(r"(?i)(127\.0\.0\.1|localhost)(:[0-9]+)?", self.headers.get("Host", "")):
            self._send(HTTPStatus.FORBIDDEN, f"Open the board as http://{HOST}:{self.server.server_port}/.")
        elif self.path.partition("?")[0] != "/":
            self._send(HTTPStatus.NOT_FOUND, "The board has one page, at /.")
        else:
            self._send_page()

    do_HEAD = do_GET

    def _refuse(self) -> None:
        self._send(HTTPStatus.METHOD_NOT_ALLOWED, "The board is read-only.", Allow="GET, HEAD")

    do_POST = do_PUT = do_PATCH = do_DELETE = _refuse

    def _send_page(self) -> None:
        version = self.server.page.current()
        tag = f'"{version.tag}"'
        if self.headers.get("If-None-Match") == tag:
            self._send(HTTPStatus.NOT_MODIFIED, "", ETag=tag)
        elif version.problem:
            self._send(HTTPStatus.SERVICE_UNAVAILABLE, version.problem, ETag=tag, Refresh="2")
        else:
            # It has a header of its own, since a project's older report.js sends If-None-Match and needs every section.
            html = self.server.updates.update(version.html, tag, since=self.headers.get("Changes-Since", ""))
            self._send(HTTPStatus.OK, html, "text/html", ETag=tag)

    def _send(self, status: HTTPStatus, text: str, kind: str = "text/plain", **headers: str) -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        headers |= _HEADERS | {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Each open page asks a few times a second."""
