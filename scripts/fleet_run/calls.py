"""Calls a pod's JSON API, with the chart's own certificates and tokens."""

import contextlib
import http.client
import json
import socket
import ssl
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from local_cluster.cluster import PATIENCE, Json, Refused
from local_cluster.pod import Pod


@dataclass
class Caller:
    """It verifies a pod as if it had been reached under `host`."""

    host: str
    authority: str  # in PEM
    token: str

    @contextlib.contextmanager
    def open(self, pod: Pod, path: str, body: Json | None = None) -> Iterator[http.client.HTTPResponse]:
        trust = ssl.create_default_context(cadata=self.authority)
        with contextlib.closing(http.client.HTTPConnection(self.host, pod.port("http"))) as connection:
            with socket.create_connection((pod.address, connection.port), PATIENCE) as plain:
                connection.sock = trust.wrap_socket(plain, server_hostname=self.host)
            method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, text,
                               {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"})
            with connection.getresponse() as reply:
                if reply.status != 200:
                    raise Refused(f"{path}: {reply.status} {reply.read().decode()}")
                yield reply

    def call(self, pod: Pod, method: str, **fields: object) -> Json:
        with self.open(pod, f"/api/v1/{method}", fields) as reply:
            answer: Json = json.load(reply)
        return answer

    def stream(self, pod: Pod, method: str, **fields: object) -> Generator[Json, None, None]:
        with self.open(pod, f"/api/v1/{method}", fields) as reply:
            for line in reply:
                if "error" in (message := json.loads(line)):
                    raise Refused(f"{method}: {message['error']['message']}")
                yield message

    def metrics(self, pod: Pod) -> dict[str, float]:
        with self.open(pod, "/metrics") as reply:
            series = (line.rpartition(" ") for line in reply.read().decode().splitlines() if line[:1] != "#")
            return {name: float(value) for name, _, value in series}
