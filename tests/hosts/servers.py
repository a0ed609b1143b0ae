"""HTTP servers on loopback: a mock model endpoint, and a static file server."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


@contextmanager
def run_server(create_handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    """Serves requests on a free loopback port, and yields the base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), create_handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def serve_directory(directory: Path) -> Iterator[str]:
    with run_server(partial(SimpleHTTPRequestHandler, directory=directory)) as url:
        yield url


@contextmanager
def serve_mock_model(request_bodies: list[Any]) -> Iterator[str]:
    """Appends each POST body to `request_bodies`, and responds with status 400, so that the host exits."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request_bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": "mock"}})
            self.send_response(400)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    with run_server(Handler) as url:
        yield url
