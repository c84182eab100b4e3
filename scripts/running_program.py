"""Starts the built program and calls it, for the benchmarks and the long runs."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SOURCE = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("OCELLI_BUILD", SOURCE / "build")) / "ocelli"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ocelli"
PATIENCE = 180  # seconds; it only ends a run that has failed

# A run has a model only if it names one, whatever has been fetched.
os.environ.setdefault("OCELLI_MODEL", "none")


class RunError(Exception):
    pass


class Refused(RunError):
    """What a server or a tool said."""


def say(text: str) -> None:
    print(text, flush=True)


def missing_tools(*tools: str) -> str:
    """Which are not installed, and what to do about it. Empty if all are."""
    missing = ", ".join(tool for tool in tools if not shutil.which(tool))
    return missing and f"not installed: {missing}; `scripts/install test` fetches them, some with micromamba"


def wait_for(what: str, done: Callable[[], object], pause: Callable[[], None],
             situation: Callable[[], str] = str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not done():
        if time.monotonic() > deadline:
            raise RunError(f"gave up after {PATIENCE} s of waiting for {what}\n{situation()}".rstrip())
        pause()


class Checks:
    """A long run goes on after a check has failed."""

    def __init__(self) -> None:
        self.failures: list[str] = []

    def check(self, holds: object, text: str) -> None:
        say(f"{'ok    ' if holds else 'FAILED'} {text}")
        if not holds:
            self.failures.append(text)


@contextlib.contextmanager
def whole_run(logs: Path | None = None) -> Iterator[contextlib.ExitStack]:
    """Cleans up, also after a signal, and makes a failure the script's last words."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.ExitStack() as cleanup:
            yield cleanup
    except (RunError, OSError, subprocess.SubprocessError, KeyboardInterrupt) as error:
        where = f"; logs are in {logs}" if logs else ""
        sys.exit(f"{Path(sys.argv[0]).name}: {str(error) or 'interrupted'}{where}")


@dataclass
class Api:
    """An HTTP server that speaks JSON. An answer that is cut off raises OSError or HTTPException."""

    address: str
    token: str = ""
    secure: Callable[[socket.socket], socket.socket] = lambda plain: plain
    host: str = ""  # under which it is reached, if not its address

    @contextlib.contextmanager
    def open(self, path: str, body: Json | None = None, encoding: str = "identity",
             method: str = "") -> Iterator[http.client.HTTPResponse]:
        """A PATCH is a JSON merge patch."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Content-Type": kind, "Accept-Encoding": encoding, "Host": self.host or self.address}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.connect()
            connection.sock = self.secure(connection.sock)
            usual, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method or usual, path, text, headers)
            with connection.getresponse() as reply:
                if reply.status >= 300:
                    raise Refused(f"{reply.status} for {path}: {reply.read().decode()}")
                yield reply

    def call(self, method: str, **fields: object) -> Json:
        with self.open(f"/api/v1/{method}", fields) as reply:
            if not (body := reply.read()):
                raise ConnectionResetError("the reply ended within its headers")
        answer: Json = json.loads(body)
        return answer

    def listed(self, method: str, field: str, page_size: int = 1000, **fields: object) -> Iterator[Json]:
        """The items of every page."""
        token = None
        while token != "":
            page = self.call(method, page_size=page_size, page_token=token, **fields)
            yield from page[field]
            token = page["next_page_token"]

    def stream(self, method: str, **fields: object) -> Generator[Json, None, None]:
        with self.open(f"/api/v1/{method}", fields) as reply:
            for line in reply:
                if not line.endswith(b"\n"):
                    raise ConnectionResetError("the stream ended within a message")
                if "error" in (message := json.loads(line)):
                    raise Refused(f"{method}: {message['error']['message']}")
                yield message

    def metrics(self) -> dict[str, float]:
        with self.open("/metrics") as reply:
            series = (line.rpartition(" ") for line in reply.read().decode().splitlines() if line[:1] != "#")
            return {name: float(value) for name, _, value in series}


class Program:
    """A running `ocelli` command that prints JSON lines."""

    def __init__(self, program: Path, logs: Path, name: str, *arguments: str | Path) -> None:
        self.name = name
        self.stop_seconds = 0.0
        self.output, self.log = logs / f"{self.name}.jsonl", logs / f"{self.name}.log"
        with self.output.open("w") as output, self.log.open("w") as log:
            # In a session of its own, Linux would schedule it as a group, whatever its threads' priorities.
            self.process = subprocess.Popen([program, name, *arguments, "--json"], stdin=subprocess.DEVNULL,
                                            stdout=output, stderr=log, process_group=0)

    @staticmethod
    def serve(program: Path, logs: Path, state: Path, *flags: str | Path) -> "Program":
        return Program(program, logs, "serve", f"--state={state}", "--grpc=127.0.0.1:0", "--http=127.0.0.1:0",
                       *flags)

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def ready(self) -> Json:
        """Waits for its first line."""
        wait_for(f"ocelli {self.name} to start", self.reports, lambda: self.check_alive(after=0.02))
        return self.reports()[0]

    def api(self) -> Api:
        return Api(self.ready()["http"])

    def reports(self) -> list[Json]:
        return [json.loads(line) for line in self.output.read_text().split("\n")[:-1]]

    def check_alive(self, after: float = 0) -> None:
        time.sleep(after)
        if self.process.poll() is not None:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
            raise RunError(f"ocelli {self.name} ended with status {self.process.returncode}:\n{tail}")

    def _stat(self) -> list[str]:
        return Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()

    def cpu_seconds(self) -> float:
        return sum(map(int, self._stat()[11:13])) / os.sysconf("SC_CLK_TCK")

    def usage(self) -> Json:
        fields = self._stat()
        return {"threads": int(fields[17]), "resident_bytes": int(fields[21]) * os.sysconf("SC_PAGE_SIZE"),
                "descriptors": len(os.listdir(f"/proc/{self.process.pid}/fd"))}

    def stop(self) -> None:
        if self.process.poll() is not None:
            return
        began = time.monotonic()
        self.process.terminate()
        try:
            self.process.wait(15)
        except subprocess.TimeoutExpired:
            say(f"ocelli {self.name} did not stop within 15 s, and is killed")
            self.process.kill()
            self.process.wait(15)
        self.stop_seconds = time.monotonic() - began
