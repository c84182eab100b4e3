"""A webhook's receiver, for all the workers."""

import http.server
import json
import threading

from local_cluster.cluster import Json


class Hook:
    """It takes signed events while it is `open`."""

    def __init__(self) -> None:
        self.open = True
        self.events: list[Json] = []
        hook = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if taken := hook.open and "webhook-signature" in self.headers:
                    hook.events.append(event)
                self.send_response(204 if taken else 503)
                self.end_headers()

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()
