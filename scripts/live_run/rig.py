"""Starts, drives and stops the simulator and the service."""

import argparse
import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CALL_SECONDS = 60


class RunError(Exception):
    pass


def say(text: str) -> None:
    print(text, flush=True)


class Program:
    """A running `ocelli` command that prints JSON lines."""

    def __init__(self, command: list[str], logs: Path) -> None:
        self.name = command[1]
        self.output, self.log = logs / f"{self.name}.jsonl", logs / f"{self.name}.log"
        with self.output.open("w") as output, self.log.open("w") as log:
            self.process = subprocess.Popen([*command, "--json"], stdin=subprocess.DEVNULL, stdout=output,
                                            stderr=log, start_new_session=True)

    def reports(self) -> list[Json]:
        return [json.loads(line) for line in self.output.read_text().split("\n")[:-1]]

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
            raise RunError(f"ocelli {self.name} ended with status {self.process.returncode}:\n{tail}")

    def usage(self) -> Json:
        folder = Path(f"/proc/{self.process.pid}")
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        return {"cpu_seconds": (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
                "threads": int(fields[17]), "resident_bytes": int(fields[21]) * os.sysconf("SC_PAGE_SIZE"),
                "descriptors": len(os.listdir(folder / "fd"))}

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(15)
        except subprocess.TimeoutExpired:
            say(f"ocelli {self.name} did not stop within 15 s, and is killed")
            self.process.kill()
            self.process.wait(15)


class Rig:
    """The simulator and the service, both ready."""

    def __init__(self, options: argparse.Namespace, logs: Path, cleanup: contextlib.ExitStack) -> None:
        self.options, self.logs = options, logs
        self.programs: list[Program] = []
        self.cameras: list[str] = []
        # One after the other, so that encoding the clip does not disturb calibration.
        self.simulator, served = self.start(
            cleanup, "simulate", options.clip, "--cameras", str(options.cameras[-1] + options.churn),
            "--listen", "127.0.0.1:0", "--report-every", "1", *self.flags("profile"))
        self.uris: list[str] = served["uris"]
        self.profile: str = served["profile"]
        self.fps = float(re.split("[@:]", self.profile)[1])

        state = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ocelli-state-")))
        options.cache.mkdir(parents=True, exist_ok=True)
        (state / "calibration").symlink_to(options.cache.resolve())
        started = time.monotonic()
        self.service, self.addresses = self.start(
            cleanup, "serve", "--state", str(state), "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0",
            *self.flags("device", "config", "log-level"))
        self.start_seconds = time.monotonic() - started
        self.idle = self.service.usage()

    def flags(self, *names: str) -> list[str]:
        values = {name: getattr(self.options, name.replace("-", "_")) for name in names}
        return [f"--{name}={value}" for name, value in values.items() if value]

    def start(self, cleanup: contextlib.ExitStack, *arguments: str) -> tuple[Program, Json]:
        program = Program([self.options.ocelli, *arguments], self.logs)
        cleanup.callback(program.stop)
        self.programs.append(program)
        self.wait(f"ocelli {program.name} to start", lambda: bool(program.reports()), pause=0.1)
        return program, program.reports()[0]

    def wait(self, what: str, done: Callable[[], bool], pause: float = 0.5) -> None:
        deadline = time.monotonic() + self.options.timeout
        while not done():
            if time.monotonic() > deadline:
                raise RunError(f"gave up after {self.options.timeout:g} s of waiting for {what}")
            self.sleep(pause)

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.25))
            for program in self.programs:
                program.check_alive()

    def call(self, *arguments: str) -> Json:
        run = subprocess.run([self.options.ocelli, *arguments, "--json", "--server", self.addresses["grpc"]],
                             capture_output=True, text=True, timeout=CALL_SECONDS)
        if run.returncode != 0:
            raise RunError(f"ocelli {' '.join(arguments)}: {run.stderr.strip()}")
        reply: Json = json.loads(run.stdout)
        return reply

    def device(self) -> Json:
        reply = self.call("capacity", "--profile", self.profile, *self.flags("settings", "decoder"))
        device: Json = reply["devices"][0]
        return device

    def metrics(self) -> list[tuple[str, dict[str, str], float]]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.addresses['http']}/metrics", timeout=CALL_SECONDS) as reply:
            series = re.findall(r"^(\w+)(\{.*\})? (\S+)$", reply.read().decode(), re.MULTILINE)
        return [(name, dict(re.findall(r'(\w+)="([^"]*)"', labels)), float(value))
                for name, labels, value in series]

    def add(self, camera: str, uri: str) -> None:
        self.call("cameras", "add", camera, uri, *self.flags("settings", "decoder"))

    def grow_to(self, count: int) -> None:
        """Returns once every camera has had a frame analysed."""
        new = {f"cam{index + 1}": self.uris[index] for index in range(len(self.cameras), count)}
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self.add, new, new.values()))
        self.cameras += new
        self.wait(f"{count} cameras to stream", lambda: count == sum(
            value > 0 for name, _, value in self.metrics() if name == "ocelli_frames_analyzed_total"))

    @contextlib.contextmanager
    def churning(self) -> Iterator[list[str]]:
        """Keeps adding a camera, letting it stream, and removing it. Gives the cameras that did stream."""
        streamed: list[str] = []
        over = threading.Event()

        def churn() -> None:
            while self.options.churn and not over.is_set():
                camera = f"churn{len(streamed) + 1}"
                self.add(camera, self.uris[-1])
                while not over.wait(0.5):
                    if int(self.call("cameras", "get", camera).get("frames", {}).get("analyzed", 0)) > 0:
                        streamed.append(camera)
                        break
                self.call("cameras", "remove", camera)

        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(churn)
            try:
                yield streamed
            finally:
                over.set()
            work.result()

    def run_hook(self) -> Json:
        environment = {**os.environ, "OCELLI_SERVER": self.addresses["grpc"],
                       "OCELLI_HTTP": self.addresses["http"]}
        output = self.logs / f"hook-{len(self.cameras)}.log"
        with output.open("w") as log:
            hook = subprocess.Popen(self.options.hook, shell=True, env=environment, stdin=subprocess.DEVNULL,
                                    stdout=log, stderr=log, start_new_session=True)
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                hook.wait(self.options.timeout)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(hook.pid, signal.SIGKILL)  # its own group: it, and whatever it left running
        return {"status": hook.wait(15), "output": output.read_text(errors="replace")}
