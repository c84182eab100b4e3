"""A webhook's receiver."""

import http.server
import json
import threading
import time
from datetime import datetime

from running_program import Json


class Hook:
    """It takes events while it is `open`, and with `signed` only those that are."""

    def __init__(self, signed: bool) -> None:
        self.open = True
        self.events: list[Json] = []
        self.delays: list[float] = []  # from each event's own time
        hook = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self) -> None:
                event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if taken := hook.open and (not signed or "webhook-signature" in self.headers):
                    hook.delays.append(time.time() - datetime.fromisoformat(event["time"]).timestamp())
                    hook.events.append(event)
                self.send_response(204 if taken else 503)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()
