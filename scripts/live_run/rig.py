"""Starts, drives and stops the simulator and the service."""

import argparse
import contextlib
import itertools
import json
import os
import random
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

from .groups import Group
from .program import Json, Program, RunError

CALL_SECONDS = 60
# In an overload some cameras may never get a frame through. They are not waited for longer than this.
STANDSTILL_SECONDS = 5
# How many times the stated capacity the simulators offer when filling.
FILL_RESERVE = 1.3


class Rig:
    """A simulator for each group, and the service, all ready."""

    def __init__(self, options: argparse.Namespace, logs: Path, cleanup: contextlib.ExitStack) -> None:
        self.options, self.logs, self.cleanup = options, logs, cleanup
        self.groups: list[Group] = options.groups
        self.steps = 1 if options.fill else max(len(group.counts) for group in self.groups)
        self.programs: list[Program] = []
        # First, so that encoding the clips does not disturb calibration. The counts follow from both.
        for group in self.groups:
            self.simulate(group, 1).stop()
            self.programs.pop()
        self.serve()
        self.stated = [self.device(group) for group in self.groups]
        for group, device in zip(self.groups, self.stated):
            group.capacity = device["capacity"]["at_limit"]["total_cameras"]
            counts = [group.count(step) for step in range(self.steps)]
            if counts != sorted(counts):
                raise RunError(f"the counts of a ramp must not fall, and are {counts}")
        self.simulators = [self.simulate(group, options.churn + (
            int(FILL_RESERVE * group.capacity) + 2 if options.fill else group.count(self.steps - 1)))
            for group in self.groups]
        self.churn_uri = self.groups[0].unused_uris.pop() if options.churn else ""

    @property
    def cameras(self) -> list[str]:
        return [camera for group in self.groups for camera in group.cameras]

    def simulate(self, group: Group, cameras: int) -> Program:
        program, served = self.start(
            f"simulate-{group.name}", "simulate", group.clip, "--cameras", str(cameras), "--listen",
            "127.0.0.1:0", "--report-every", "1", *([f"--profile={group.profile}"] if group.profile else []))
        group.served_profile = served["profile"]
        # Each starts elsewhere in the clip; shuffled, any number of them is spread over all of it.
        group.unused_uris = random.Random(1).sample(served["uris"], cameras)
        return program

    def serve(self) -> None:
        state = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ocelli-state-")))
        self.options.cache.mkdir(parents=True, exist_ok=True)
        (state / "calibration").symlink_to(self.options.cache.resolve())
        config = self.options.config or self.logs / "serve.yaml"
        if not self.options.config:
            shedding = self.options.overload or self.options.fill
            config.write_text(json.dumps({"engine": {"shedding": shedding}}) + "\n")
        started = time.monotonic()
        self.service, self.addresses = self.start(
            "serve", "serve", "--state", str(state), "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0",
            f"--config={config}", *self.flags("device", "log-level"))
        self.start_seconds = time.monotonic() - started
        self.idle = self.service.usage()

    def flags(self, *names: str) -> list[str]:
        values = {name: getattr(self.options, name.replace("-", "_")) for name in names}
        return [f"--{name}={value}" for name, value in values.items() if value]

    def start(self, name: str, *arguments: str) -> tuple[Program, Json]:
        program = Program(name, [self.options.ocelli, *arguments], self.logs)
        self.cleanup.callback(program.stop)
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

    def device(self, group: Group) -> Json:
        reply = self.call("capacity", *group.flags())
        device: Json = reply["devices"][0]
        return device

    def metrics(self) -> list[tuple[str, dict[str, str], float]]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.addresses['http']}/metrics", timeout=CALL_SECONDS) as reply:
            series = re.findall(r"^(\w+)(\{.*\})? (\S+)$", reply.read().decode(), re.MULTILINE)
        return [(name, dict(re.findall(r'(\w+)="([^"]*)"', labels)), float(value))
                for name, labels, value in series]

    def add(self, group: Group, camera: str, uri: str, *flags: str) -> None:
        self.call("cameras", "add", camera, uri, f"--priority={group.priority}", *group.flags(), *flags)

    def add_many(self, wanted: list[Group], force: bool) -> str | None:
        """Adds a camera for each entry, side by side. Gives the first refusal for want of room."""
        def add(group: Group) -> str | None:
            if not group.unused_uris:
                raise RunError(f"no camera was refused at {FILL_RESERVE} times the stated capacity")
            uri = group.unused_uris.pop()
            camera = f"{group.name}-{uri.rpartition('/')[2]}"
            try:
                self.add(group, camera, uri, *["--force"] * force)
            except RunError as error:
                if force or "no room" not in str(error):
                    raise
                group.unused_uris.append(uri)
                return str(error)
            group.cameras.append(camera)
            return None

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return next(filter(None, list(pool.map(add, wanted))), None)

    def grow_to(self, step: int) -> None:
        ranked = sorted(self.groups, key=lambda group: -group.priority)
        self.add_many([group for group in ranked for _ in range(len(group.cameras), group.count(step))], True)

    def fill(self) -> str:
        """Adds cameras of the groups, in the proportion of their counts, and gives the refusal."""
        turns = sorted((index / group.count(0), number) for number, group in enumerate(self.groups)
                       for index in range(group.count(0)))
        wanted = itertools.cycle(self.groups[number] for _, number in turns)
        at_once = max(1, min(group.capacity for group in self.groups) // 12)
        while True:
            if refusal := self.add_many(list(itertools.islice(wanted, at_once)), False):
                return refusal

    def await_frames(self) -> int:
        """Waits for a first frame of each camera, while their number rises. Gives that number.

        A camera that is parked once its stream is known has been refused, and is not measured.
        """
        most, since = 0, time.monotonic()

        def settled() -> bool:
            nonlocal most, since
            metrics = self.metrics()
            parked = {labels["camera"] for name, labels, _ in metrics
                      if name == "ocelli_camera_state" and labels["state"] == "parked"}
            for group in self.groups if self.options.fill else []:
                group.cameras = [camera for camera in group.cameras if camera not in parked]
            started = sum(value > 0 for name, _, value in metrics if name == "ocelli_frames_analyzed_total")
            if started > most:
                most, since = started, time.monotonic()
            return most >= len(self.cameras) or (most > 0 and time.monotonic() - since > STANDSTILL_SECONDS)

        self.wait(f"{len(self.cameras)} cameras to stream", settled)
        return most

    @contextlib.contextmanager
    def churning(self) -> Iterator[list[str]]:
        """Keeps adding a camera, letting it stream, and removing it. Gives the cameras that did stream."""
        streamed: list[str] = []
        over = threading.Event()

        def churn() -> None:
            while self.options.churn and not over.is_set():
                camera = f"churn{len(streamed) + 1}"
                self.add(self.groups[0], camera, self.churn_uri, "--force")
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
