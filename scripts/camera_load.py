"""One service and its simulated cameras, for scripts/bench-cameras."""

import argparse
import contextlib
import itertools
import json
import math
import os
import random
import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from running_program import PROGRAM, Json, Program, Refused, RunError

FPS = 25
# The profile of each clip, and its length in seconds.
CLIPS = {"1080p-h264": ("1920x1080@25:h264:4M", 4), "1080p-h265": ("1920x1080@25:h265:2M", 4),
         "360p-h264": ("640x360@25:h264:600k", 4), "360p-h265": ("640x360@25:h265:300k", 4),
         "1080p-h264-heavy": ("1920x1080@25:h264:10.7M:ref3:bframes", 2)}


@dataclass
class Reading:
    time: float
    device: Json
    service_seconds: float
    simulator_seconds: float
    thread_seconds: Counter[str]


def thread_ticks(program: Program) -> Counter[str]:
    """By the threads' names, without their numbers."""
    ticks: Counter[str] = Counter()
    for stat in Path(f"/proc/{program.process.pid}/task").glob("*/stat"):
        with contextlib.suppress(OSError, ValueError):  # it has just ended
            name, _, rest = stat.read_text().partition("(")[2].rpartition(")")
            ticks[re.sub(r"[-_: ]?\d+", "", name)] += sum(map(int, rest.split()[11:13]))
    return ticks


def listing(values: dict[str, float], form: str = "", least: float = 0) -> str:
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items() if value > least)


def still_of(clip: Path) -> Path:
    return clip.with_stem(f"{clip.stem}-still")


def look_figures(start: Reading, end: Reading) -> Json:
    """What the detector did between them. Counts are for that time, and not since the start."""
    before, after = start.device["detector"], end.device["detector"]
    seconds = end.time - start.time
    counts = {name: int(count) - int(before["looks"][name]) for name, count in after["looks"].items()}
    return {**counts, "made_per_second": counts["made"] / seconds,
            "asked_per_second": (counts["made"] + counts["missed"]) / seconds,
            "busy_ratio": (after["busy_seconds"] - before["busy_seconds"]) / seconds}


class Load:
    """Simulators for `count` cameras that take turns among `clips`, and after serve() a service."""

    def __init__(self, flags: argparse.Namespace, cleanup: contextlib.ExitStack, logs: Path,
                 clips: list[Path], count: int) -> None:
        self.flags, self.cleanup, self.logs = flags, cleanup, logs
        self.simulators: list[Program] = []
        self.profiles: list[str] = []  # of each clip
        self.unused = self.start_simulators(clips, count)

    def start_simulators(self, clips: list[Path], count: int) -> Iterator[Json]:
        """Gives their cameras."""
        each, busy = -(-count // len(clips)), self.flags.busy
        # Spread evenly, so that the first cameras, however many, have the share that is asked for.
        played = [clip if math.ceil((number + 1) * busy) > math.ceil(number * busy) else still_of(clip)
                  for number in range(each) for clip in clips]
        simulators = {clip: self.simulate(clip.stem, cameras, clip)
                      for clip, cameras in Counter(played).items()}
        self.profiles = [simulators[clip].ready()["profile"] for clip in played[:len(clips)]]
        cameras = {clip: iter(self.cameras_of(simulators[clip], clip.stem)) for clip in simulators}
        return (next(cameras[clip]) for clip in played)

    def simulate(self, name: str, cameras: int, *arguments: str | Path) -> Program:
        (self.logs / name).mkdir(parents=True, exist_ok=True)
        self.simulators.append(self.cleanup.enter_context(Program(
            PROGRAM, self.logs / name, "simulate", *arguments, f"--cameras={cameras}", "--listen=127.0.0.1:0",
            "--report-every=1")))
        return self.simulators[-1]

    def cameras_of(self, simulator: Program, name: str) -> list[Json]:
        served = simulator.ready()
        declared = {} if self.flags.undeclared else {"profile": served["profile"]}
        # Shuffled, any number of them has its keyframes at all times.
        uris = random.Random(1).sample(served["uris"], len(served["uris"]))
        return [{"id": f"{name}-{number}", "uri": uri, **self.flags.camera, **declared}
                for number, uri in enumerate(uris)]

    def state(self) -> Path:
        """A new state folder, so that no run learns from another. It has the first one's calibration."""
        state = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ocelli-bench-")))
        shutil.copytree(self.flags.state / "calibration", state / "calibration")
        return state

    def settings(self, state: Path) -> Json:
        """The service's, by section, where --config leaves them open."""
        return {"engine": {"window_seconds": self.flags.window},
                "capacity": {"busy_share": float(self.flags.busy)}}

    def serve(self, state: Path, cameras: int = 0, admission: bool = True) -> None:
        config: Json = {**self.flags.config, "cameras": list(itertools.islice(self.unused, cameras))}
        for section, settings in self.settings(state).items():
            config[section] = {**settings, **config.get(section, {})}
        (self.logs / "serve.yaml").write_text(json.dumps(config))
        self.began, self.added = time.monotonic(), cameras
        self.service = self.cleanup.enter_context(Program.serve(
            PROGRAM, self.logs, state, f"--config={self.logs / 'serve.yaml'}", "--log-level=debug",
            f"--device={self.flags.device}", f"--model={self.flags.model}",
            *([] if admission else ["--no-admission"])))
        self.api = self.service.api()

    def capacity_query(self) -> Json:
        return {key: value for key, value in self.flags.camera.items() if key in ("analysis", "decoder")}

    def device(self, profile: str = "") -> Json:
        reply = self.api.call("GetCapacity", profile=profile or self.profiles[0], **self.capacity_query())
        device: Json = reply["devices"][0]
        return device

    def fill(self) -> tuple[int, str]:
        """Adds cameras until one is refused or parked. Gives how many were added, and why no more."""
        for added, camera in enumerate(self.unused):
            try:
                self.api.call("CreateCamera", camera_id=camera["id"],
                              camera={key: value for key, value in camera.items() if key != "id"})
            except Refused as refusal:
                if "no room" not in str(refusal):
                    raise
                self.unused = itertools.chain([camera], self.unused)
                return added, "no room" + str(refusal).partition("no room")[2].partition(";")[0]
            self.added += 1
            if self.flags.undeclared and self.device()["parked_cameras"]:
                return added + 1, "one was parked"
        if self.flags.undeclared:
            return 0, "all were added"
        raise RunError("no camera was refused, far past the stated capacity")

    def cameras(self) -> list[Json]:
        return [camera for camera in self.api.listed("ListCameras", "cameras") if camera["state"] != "PARKED"]

    def has_started(self, camera: Json) -> bool:
        return int(camera.get("frames", {}).get("analyzed", 0)) > 0

    def await_frames(self) -> float | None:
        """Gives the seconds from `began` until every camera that has room was analysed, if that comes."""
        deadline = time.monotonic() + self.flags.patience
        while time.monotonic() < deadline:
            device = self.device()
            asked = time.monotonic()
            # The list is dear, so it is read only at the end.
            if device["streaming_cameras"] + device["parked_cameras"] >= self.added and all(
                    map(self.has_started, self.cameras())):
                return asked - self.began
            self.service.check_alive(after=0.5)
        return None

    def read(self) -> Reading:
        threads = thread_ticks(self.service)
        device = self.device()
        return Reading(time.monotonic(), device, self.service.cpu_seconds(),
                       sum(simulator.cpu_seconds() for simulator in self.simulators), threads)

    def before_window(self) -> None:
        """For what must not count in the window's cores."""

    def pass_window(self) -> None:
        self.service.check_alive(after=self.flags.window)

    def after_window(self) -> Json:
        """Figures to add to the result."""
        return {}

    def measure(self) -> Json:
        streaming_seconds = self.await_frames()
        self.service.check_alive(after=self.flags.warm_up)
        self.before_window()
        start = self.read()
        self.pass_window()
        for _ in range(6):  # the service judges whole seconds
            if (end := self.read()).device["real_time"]["verdict"] != "UNKNOWN":
                break
            self.service.check_alive(after=0.5)

        seconds = end.time - start.time
        reports = [simulator.reports()[-1] for simulator in self.simulators]
        more = self.after_window()
        cameras = self.cameras()
        frames = int(end.device["work"]["frames"]) - int(start.device["work"]["frames"])
        ticks = seconds * os.sysconf("SC_CLK_TCK")
        return {
            "cameras": len(cameras), "device": end.device, "streaming_seconds": streaming_seconds,
            "counted_ratio": frames / max(1.0, len(cameras) * FPS * seconds),
            "routes": Counter(camera["route"] or "none" for camera in cameras),
            "troubles": dict(Counter(f"{camera['state']} {camera['state_reason']}".strip()
                                     for camera in cameras if camera["state"] != "STREAMING").most_common(3)),
            "dropped_since_start": sum((Counter({reason: int(count) for reason, count in camera.get(
                "frames", {}).get("dropped_by_reason", {}).items()}) for camera in cameras), Counter[str]()),
            "service_cores": (end.service_seconds - start.service_seconds) / seconds,
            "simulator_cores": (end.simulator_seconds - start.simulator_seconds) / seconds,
            "thread_cores": {name: used / ticks
                             for name, used in (end.thread_seconds - start.thread_seconds).most_common()},
            "simulator_lateness_p99_seconds": max(report["lateness_p99_seconds"] for report in reports),
            **({"looks": look_figures(start, end)} if end.device.get("detector") else {}),
            **self.service.usage(), **more}

    def stop(self) -> Json:
        self.service.stop()
        return {"stop_seconds": self.service.stop_seconds, "exit_status": self.service.process.returncode}
