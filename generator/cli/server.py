"""The preview's web server. It answers from memory, so no request can reach a file that is not in the site."""

import json
import mimetypes
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ..build.addresses import HOME
from ..build.output import Files

HOST = "127.0.0.1"

_EVENTS = ".preview/events"
_SCRIPT = ".preview/script.js"
_BLANK = b'<!doctype html><html lang="en"><meta charset="utf-8"><title>Preview</title><body></body></html>'
_HEARTBEAT_SECONDS = 15
# Python's own table, since the system's may be wrong about scripts.
_TYPES = {**mimetypes.MimeTypes().types_map[True], ".js": "text/javascript", ".webp": "image/webp"}


@dataclass(frozen=True)
class Report:
    """A problem as the page shows it."""

    message: str
    line: int = 0
    source: str = ""


@dataclass(frozen=True)
class _State:
    files: Files
    version: str
    reports: Sequence[Report]
    renamed: Mapping[str, str]


class PreviewServer(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # there it would let two servers share a port
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.state: _State | None = None
        self.changed = threading.Condition()

    def publish(
        self, files: Files, renamed: Mapping[str, str], script: str, reports: Sequence[Report], reload: bool
    ) -> None:
        version = os.urandom(8).hex() if reload or not self.state else self.state.version
        with self.changed:
            self.state = _State({**files, _SCRIPT: script.encode()}, version, reports, dict(renamed))
            self.changed.notify_all()

    def state_after(self, seen: _State | None, seconds: float | None = None) -> _State:
        with self.changed:
            self.changed.wait_for(lambda: self.state is not seen, seconds)
            assert self.state
            return self.state


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            return  # the reader closed the tab

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not worth a line in the terminal."""

    def do_GET(self) -> None:
        # Another name means a page elsewhere has pointed its own domain at this machine.
        if self.headers.get("Host", "").lower().rsplit(":", 1)[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, f"The preview answers only to {HOST} and localhost")
            return
        state = self.server.state_after(None)
        address, question_mark, query = self.path.partition("?")
        path = unquote(address).removeprefix("/")
        if not path or path.endswith("/"):
            path += HOME
        if path == _EVENTS:
            self._send_events(state)
        elif path in state.renamed and path != HOME:
            self._start(HTTPStatus.FOUND, {"Location": f"/{quote(state.renamed[path])}{question_mark}{query}"})
        elif path in state.files:
            self._send(HTTPStatus.OK, path, state.files[path], state)
        elif f"{path}/{HOME}" in state.files:
            self._start(HTTPStatus.FOUND, {"Location": f"/{quote(path)}/{question_mark}{query}"})
        else:
            self._send(HTTPStatus.NOT_FOUND, "404.html", state.files.get("404.html", _BLANK), state)

    do_HEAD = do_GET

    def _start(self, status: HTTPStatus, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {
            "Cache-Control": "no-store",
            "Cross-Origin-Resource-Policy": "same-origin",
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, status: HTTPStatus, path: str, content: bytes | Path, state: _State) -> None:
        if isinstance(content, Path):
            try:
                content = content.read_bytes()
            except OSError:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
        elif path.endswith(".html"):
            content += (
                f'<script src="/{_SCRIPT}" data-events="/{_EVENTS}" data-version="{state.version}"></script>'.encode()
            )
        kind = _TYPES.get(Path(path).suffix.lower(), "application/octet-stream")
        charset = "; charset=utf-8" if kind.startswith("text/") else ""
        self._start(status, {"Content-Type": kind + charset, "Content-Length": str(len(content))})
        if self.command == "GET":
            self.wfile.write(content)

    def _send_events(self, state: _State) -> None:
        self._start(HTTPStatus.OK, {"Content-Type": "text/event-stream"})
        while self.command == "GET":
            news = json.dumps({"version": state.version, "problems": [vars(report) for report in state.reports]})
            self.wfile.write(f"retry: 500\ndata: {news}\n\n".encode())
            state = self.server.state_after(state, _HEARTBEAT_SECONDS)
