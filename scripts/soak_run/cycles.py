"""Reconnects, and cameras that come and go, must leave nothing behind."""

import statistics
from collections.abc import Callable

from running_program import Json, say
from mock_camera.login import Login

from .bench import Bench

CAMERAS = ["h264"] * 5 + ["h265"] * 3 + ["mjpeg"] * 2
SLACK = 3  # threads that idle in GLib's pools, and descriptors that come and go; a leak is one a cycle
RING_MEBIBYTES = 16  # small, since a ring's pages become resident only as they are first used


def usage(bench: Bench) -> Json:
    """The median over a second and a half: GLib holds a descriptor for each read only while it waits."""
    samples = []
    for _ in range(15):
        bench.sleep(0.1)
        samples.append(bench.service.usage())
    usual = {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}
    if (device := bench.device())["kind"] != "CPU":
        usual["gpu_bytes"] = int(device["memory_bytes"]) - int(device["available_memory_bytes"])
    return usual


def compare(bench: Bench, what: str, cycle: Callable[[int], None]) -> None:
    before = usage(bench)
    cycle(bench.options.count)
    after = usage(bench)
    say(f"After {bench.options.count} {what}:")
    for key in "threads", "descriptors":
        bench.check(after[key] <= before[key] + SLACK, f"{key}: {before[key]} to {after[key]}")
    for key, name in ("resident_bytes", "host memory"), ("gpu_bytes", "GPU memory"):
        if key in before:
            growth = after[key] / before[key] - 1
            bench.check(100 * growth <= bench.options.growth,
                        f"{name}: {before[key] / 2**20:.1f} to {after[key] / 2**20:.1f} MiB, {growth:+.2%}")


def run(bench: Bench) -> None:
    mocks = {f"cam{number}": bench.mock(codec) for number, codec in enumerate(CAMERAS)}
    names = list(mocks)
    bench.serve({"first_retry_seconds": 0.05, "max_retry_seconds": 0.05}, RING_MEBIBYTES)

    def add_all() -> None:
        for name, mock in mocks.items():
            bench.add(name, mock.uri(), user="admin", password="soak")
        bench.await_frames(names)

    def reconnect(count: int) -> None:
        wanted = sum(mock.plays for mock in mocks.values()) + count
        for mock in mocks.values():
            mock.frames_per_connection = 3
        while (plays := sum(mock.plays for mock in mocks.values())) < wanted:
            bench.wait("a reconnect", lambda: sum(mock.plays for mock in mocks.values()) > plays)
        for mock in mocks.values():
            mock.frames_per_connection = float("inf")
        bench.await_frames(names, 10)

    def replace(count: int) -> None:
        for _ in range(0, count, len(names)):
            for name in names:
                bench.api.call("DeleteCamera", name=f"cameras/{name}")
            add_all()
        bench.await_frames(names, 10)

    for mock in mocks.values():
        mock.quirk = Login("soak")
    add_all()
    width, height = map(int, bench.options.size.split("x"))
    bench.await_frames(names, (RING_MEBIBYTES << 20) // (width * height * len(names)) + 1)
    # The allocator's arenas, one for each few threads, take some hundred cycles to reach their size.
    reconnect(bench.options.warm_up)
    replace(bench.options.warm_up)
    compare(bench, "reconnects", reconnect)
    compare(bench, "add-and-remove cycles", replace)
