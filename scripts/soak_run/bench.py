"""The service under test, and the cameras around it."""

import argparse
import contextlib
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from running_program import Checks, Json, Program, say, wait_for
from mock_camera.camera import Camera
from mock_camera.clips import Clip, clip, split_frames

CODECS = ("h264", "h265", "mjpeg")


class Bench(Checks):
    def __init__(self, options: argparse.Namespace, cleanup: contextlib.ExitStack) -> None:
        super().__init__()
        self.options, self.cleanup = options, cleanup
        self.programs: list[Program] = []

    def clip_file(self, codec: str, size: str = "") -> Path:
        """Two seconds of a still scene. FFmpeg is needed only if --clips lacks it."""
        size, fps = size or self.options.size, self.options.fps
        file: Path = self.options.clips / f"{size}@{fps}.{codec}"
        if not file.exists():
            file.write_bytes(b"".join(clip(codec, size, fps=fps, frames=2 * fps, gop=fps).frames))
        return file

    def clip(self, codec: str, size: str = "") -> Clip:
        return split_frames(codec, self.options.fps, self.clip_file(codec, size).read_bytes())

    def mock(self, codec: str) -> Camera:
        camera = Camera(self.clip(codec))
        self.cleanup.callback(camera.close)
        return camera

    def keep(self, program: Program) -> Program:
        """Until the end of the run, which fails if the program ends by itself."""
        self.programs.append(self.cleanup.enter_context(program))
        program.ready()
        return program

    def serve(self, capture: Json, ring_mebibytes: int = 512, listed: list[Json] | None = None) -> None:
        state = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ocelli-state-")))
        (state / "calibration").symlink_to(self.options.cache.resolve())
        # The search for the driver's limit would open decoders of its own meanwhile.
        capacity = {"admission": False, "session_probe_seconds": 0,
                    **({"sharing_watermark": 1} if self.options.share_decoders else {})}
        config = self.options.logs / "serve.yaml"
        config.write_text(json.dumps({"capture": capture, "capacity": capacity, "cameras": listed or [],
                                      "engine": {"shedding": False, "ring_mebibytes": ring_mebibytes}}))
        self.service = self.keep(Program.serve(self.options.ocelli, self.options.logs, state,
                                               f"--config={config}", f"--device={self.options.device}"))
        self.api = self.service.api()
        say(f"Running on {self.device()['display_name']}")

    def device(self) -> Json:
        device: Json = self.api.call("ListDevices")["devices"][0]
        return device

    def add(self, name: str, uri: str, **fields: object) -> None:
        self.api.call("CreateCamera", camera_id=name, camera=dict(fields, uri=uri))

    def cameras(self) -> dict[str, Json]:
        listed = self.api.listed("ListCameras", "cameras")
        return {camera["name"].removeprefix("cameras/"): camera for camera in listed}

    def await_frames(self, names: list[str], more: int = 1) -> None:
        """Until each of these streams, and has had that many more frames analysed."""
        def analysed() -> list[int]:
            cameras = self.cameras()
            return [int(cameras[name]["frames"]["analyzed"]) for name in names]
        before = analysed()
        self.wait(f"{len(names)} cameras to stream",
                  lambda: all(now >= then + more for now, then in zip(analysed(), before)),
                  pause=0.1 + len(names) / 500)

    def wait(self, what: str, done: Callable[[], bool], pause: float = 0.1) -> None:
        wait_for(what, done, lambda: self.sleep(pause))

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
        for program in self.programs:
            program.check_alive()

    def finish(self) -> None:
        self.service.stop()
        code, seconds = self.service.process.returncode, self.service.stop_seconds
        self.check(code == 0 and seconds < 10, f"SIGTERM ended it in {seconds:.1f} s, with code {code}")
        complaints = self.service.log.read_text(errors="replace").count("-CRITICAL")
        self.check(complaints == 0, f"{complaints} failed assertions of GLib or GStreamer in the log")
