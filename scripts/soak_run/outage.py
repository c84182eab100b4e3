"""A crowd of cameras starts, vanishes and returns together."""

import time

from mock_camera.camera import Fault

from .bench import Bench
from .neighbours import KEEN

RETURN_SECONDS = 60


def run(bench: Bench) -> None:
    mock = bench.mock("h264")
    names = [f"cam{number}" for number in range(bench.options.cameras)]

    def all_stream(since: float, what: str) -> None:
        bench.await_frames(names)
        took = time.monotonic() - since
        bench.check(took <= RETURN_SECONDS, f"{len(names)} cameras were analysed {took:.1f} s after {what}")

    bench.serve({}, listed=[{"id": name, "uri": mock.uri(name), "analysis": KEEN} for name in names])
    all_stream(time.monotonic(), "the service was ready")
    mock.fault = Fault.GONE
    bench.sleep(bench.options.seconds)
    held = sum(camera["state"] == "OFFLINE" and bool(camera["active_device"])
               for camera in bench.cameras().values())
    bench.check(held == len(names), f"{held} were offline and held their place")
    mock.fault = Fault.NONE
    all_stream(time.monotonic(), "they returned")
    bench.await_frames(names, bench.options.fps)
    events = bench.api.call("ListEvents", types=["MOTION_STARTED"])["events"]
    bench.check(not events, f"their still scene gave {len(events)} events")
