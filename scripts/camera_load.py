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
        each = -(-count // len(clips))
        # Spread evenly, so that the first cameras, however many, have the share that is asked for.
        played = [clip if math.ceil((number + 1) * flags.busy) > math.ceil(number * flags.busy)
                  else still_of(clip) for number in range(each) for clip in clips]
        counts = Counter(played)
        for clip, cameras in counts.items():
            (logs / clip.stem).mkdir(parents=True, exist_ok=True)
            self.simulators.append(cleanup.enter_context(Program(
                PROGRAM, logs / clip.stem, "simulate", clip, f"--cameras={cameras}", "--listen=127.0.0.1:0",
                "--report-every=1")))
        served = {clip: simulator.ready() for clip, simulator in zip(counts, self.simulators)}
        self.profiles: list[str] = [served[clip]["profile"] for clip in played[:len(clips)]]
        # Shuffled, any number of them has its keyframes at all times.
        uris = {clip: enumerate(random.Random(1).sample(served[clip]["uris"], counts[clip]))
                for clip in counts}

        def camera_of(clip: Path) -> Json:
            number, uri = next(uris[clip])
            return {"id": f"{clip.stem}-{number}", "uri": uri, **flags.camera,
                    **({} if flags.undeclared else {"profile": served[clip]["profile"]})}

        self.unused: Iterator[Json] = map(camera_of, played)

    def state(self) -> Path:
        """A new state folder, so that no run learns from another. It has the first one's calibration."""
        state = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ocelli-bench-")))
        shutil.copytree(self.flags.state / "calibration", state / "calibration")
        return state

    def serve(self, state: Path, cameras: int = 0, admission: bool = True) -> None:
        config: Json = {**self.flags.config, "cameras": list(itertools.islice(self.unused, cameras))}
        config["engine"] = {"window_seconds": self.flags.window, **config.get("engine", {})}
        config["capacity"] = {"busy_share": float(self.flags.busy), **config.get("capacity", {})}
        (self.logs / "serve.yaml").write_text(json.dumps(config))
        self.began, self.added = time.monotonic(), cameras
        self.service = self.cleanup.enter_context(Program.serve(
            PROGRAM, self.logs, state, f"--config={self.logs / 'serve.yaml'}", "--log-level=debug",
            f"--device={self.flags.device}", f"--model={self.flags.model}",
            *([] if admission else ["--no-admission"])))
        self.api = self.service.api()

    def device(self, profile: str = "") -> Json:
        query = {key: value for key, value in self.flags.camera.items() if key in ("analysis", "decoder")}
        reply = self.api.call("GetCapacity", profile=profile or self.profiles[0], **query)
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

    def await_frames(self) -> float | None:
        """Gives the seconds from `began` until every camera that has room was analysed, if that comes."""
        deadline = time.monotonic() + self.flags.patience
        while time.monotonic() < deadline:
            device = self.device()
            asked = time.monotonic()
            # The list is dear, so it is read only at the end.
            if device["streaming_cameras"] + device["parked_cameras"] >= self.added and all(
                    int(camera.get("frames", {}).get("analyzed", 0)) for camera in self.cameras()):
                return asked - self.began
            self.service.check_alive(after=0.5)
        return None

    def read(self) -> Reading:
        threads = thread_ticks(self.service)
        device = self.device()
        return Reading(time.monotonic(), device, self.service.cpu_seconds(),
                       sum(simulator.cpu_seconds() for simulator in self.simulators), threads)

    def measure(self) -> Json:
        streaming_seconds = self.await_frames()
        self.service.check_alive(after=self.flags.warm_up)
        start = self.read()
        self.service.check_alive(after=self.flags.window)
        for _ in range(6):  # the service judges whole seconds
            if (end := self.read()).device["real_time"]["verdict"] != "UNKNOWN":
                break
            self.service.check_alive(after=0.5)

        seconds = end.time - start.time
        cameras = self.cameras()
        reports = [simulator.reports()[-1] for simulator in self.simulators]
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
            **self.service.usage()}

    def stop(self) -> Json:
        self.service.stop()
        return {"stop_seconds": self.service.stop_seconds, "exit_status": self.service.process.returncode}
