"""Cameras with a main stream, pictures and clips, for scripts/bench-cameras."""

import contextlib
import itertools
import os
import re
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from camera_load import CLIPS, Load, listing
from evidence_sample import sample
from evidence_watch import EvidenceWatch, percentile, status_of
from running_program import Json, RunError, say

# A picture costs more the longer after a keyframe its event comes. So each of several simulators adds another
# share of the keyframe interval to its idle time.
IDLE_SHIFTS_SECONDS = (-0.72, -0.24, 0.24, 0.72)
SETTLE_SECONDS = 30  # after the window and the length of an event, for the last clips
PROGRESS_SECONDS = 10
DISK_SHARE = 0.8  # of what is free, for the quota


def bytes_under(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):  # it has just been renamed
                total += os.stat(os.path.join(parent, name)).st_size
    return total


def wait_text(seconds: float | None) -> str:
    return "NEVER" if seconds is None else f"{seconds:.2f} s"


def kind_text(name: str, outcomes: Json, fetched: Json) -> str:
    good, faults = fetched["good"], fetched["faults"]
    lengths = [each["seconds"] for each in good if "seconds" in each]
    parts = [
        f"{name}: {listing(outcomes['states']) or 'none'}",
        f"{outcomes['fell_back']} from the analysed stream",
        *(f"{count} times {reason}" for reason, count in outcomes["reasons"].most_common(4)),
        f"{len(good)} of {len(good) + len(faults)} fetched were whole and of full size",
        good and f"{statistics.mean(each['bytes'] for each in good) / 1e6:.2f} MB each",
        lengths and f"{min(lengths):.1f} to {max(lengths):.1f} s long",
        *(f"BAD {fault}" for fault in faults[:2])]
    return "; ".join(part for part in parts if part)


def evidence_text(figures: Json) -> str:
    waits, main = figures["picture_wait_seconds"], figures["main_streams"]
    return "".join(f"\n    {line}" for line in [
        f"main streams: {listing(main['states'])}; {main['bits_per_second'] / 1e6:.2f} Mb/s each; they lag "
        f"by {main['lag_seconds']['least']:.2f} to {main['lag_seconds']['most']:.2f} s",
        f"events: {figures['events_per_second']:.2f} a second, from {figures['cameras_with_events']} cameras "
        f"({listing(figures['event_types'])})",
        figures["events"] and f"a picture was ready after {wait_text(waits['median'])} at the median, "
        f"{wait_text(waits['p95'])} at p95 and {wait_text(waits['most'])} at most",
        kind_text("pictures", figures["pictures"], figures["fetched_pictures"]),
        kind_text("clips", figures["clips"], figures["fetched_clips"]),
        f"written: {figures['written_bytes_per_second'] / 1e6:.1f} MB/s in the window, and "
        f"{figures['kept_bytes'] / 2**30:.2f} GiB in all of a quota of "
        f"{figures['quota_bytes'] / 2**30:.0f} GiB"] if line)


class EvidenceLoad(Load):
    """Each camera shows the empty scene, and once in a loop the footage, which is one event."""

    def start_simulators(self, clips: list[Path], count: int) -> Iterator[Json]:
        flags, name = self.flags, clips[0].stem
        profile, usual_length = CLIPS[name]
        self.length = flags.length or usual_length
        idle = 1000 / flags.events - self.length
        shifts = IDLE_SHIFTS_SECONDS[:flags.simulators]
        if idle + min(shifts) <= 0:
            raise RunError(f"events of {self.length} s cannot come that often; lower --events or --length")
        for number, shift in enumerate(shifts):
            self.simulate(f"{name}-{number}", -(-count // len(shifts)), flags.footage, f"--profile={profile}",
                          f"--main-profile={flags.main_profile}", f"--length={self.length}",
                          f"--idle={idle + shift:.2f}")
        self.profiles = [self.simulators[0].ready()["profile"]]
        each = [self.cameras_of(simulator, f"{name}-{number}")
                for number, simulator in enumerate(self.simulators)]
        cameras = itertools.chain.from_iterable(zip(*each))
        declared = {} if flags.undeclared else {"main_profile": flags.main_profile}
        return ({**camera, "main_uri": f"{camera['uri']}/main", "evidence": self.evidence(), **declared}
                for camera in cameras)

    def evidence(self) -> Json:
        return {"picture": True, "clip": True, **self.flags.camera.get("evidence", {})}

    def settings(self, state: Path) -> Json:
        self.folder = state / "evidence"
        quota = int(DISK_SHARE * shutil.disk_usage(state).free) >> 20
        self.quota_bytes = self.flags.config.get("evidence", {}).get("quota_mebibytes", quota) << 20
        each_second = self.flags.events / 1000
        return {**super().settings(state), "evidence": {"quota_mebibytes": quota},
                "capacity": {"events_per_hour": 3600 * each_second, "busy_share": self.length * each_second}}

    def capacity_query(self) -> Json:
        return {**super().capacity_query(), "main_profile": self.flags.main_profile,
                "evidence": self.evidence()}

    def has_started(self, camera: Json) -> bool:
        return super().has_started(camera) and camera["main_stream"]["state"] == "STREAMING"

    def received(self) -> tuple[float, dict[str, Json]]:
        """A time, and each camera's main stream then."""
        return time.monotonic(), {camera["name"]: camera["main_stream"] for camera in self.cameras()}

    def before_window(self) -> None:
        say(f"    {self.added} cameras were added; the window begins")
        self.received_before = self.received()
        self.bytes_before = bytes_under(self.folder)
        self.watch = EvidenceWatch(self.api)

    def pass_window(self) -> None:
        began = time.monotonic()
        while (left := began + self.flags.window - time.monotonic()) > 0:
            self.watch.follow(min(left, PROGRESS_SECONDS))
            self.service.check_alive()
            waits = list(self.watch.waits.values())
            say(f"    {time.monotonic() - began:3.0f} s: {len(self.watch.seen)} events, {len(waits)} pictures"
                + f", p95 {wait_text(percentile(waits, 0.95))}" * bool(waits))
        self.watch.close()

    def after_window(self) -> Json:
        # Its last pictures are timed first, as what follows would delay a poll.
        self.watch.follow(1)
        while self.watch.awaited:
            self.watch.follow(0.1)
        written = (bytes_under(self.folder) - self.bytes_before) / (time.time() - self.watch.start)
        main_streams = self.main_streams()
        events = self.settled_events()
        width, height = map(int, re.findall(r"\d+", self.flags.main_profile)[:2])
        return {"evidence": {
            **self.watch.figures(events), "main_streams": main_streams, "written_bytes_per_second": written,
            "kept_bytes": bytes_under(self.folder), "quota_bytes": self.quota_bytes,
            "fetched_pictures": sample(self.api, events, "PICTURE", (width, height)),
            "fetched_clips": sample(self.api, events, "CLIP", (width, height))}}

    def main_streams(self) -> Json:
        (start, before), (end, after) = self.received_before, self.received()
        received = [int(stream["received_bytes"]) - int(before[name]["received_bytes"])
                    for name, stream in after.items() if name in before]
        lags = [stream["lag_seconds"] for stream in after.values()] or [0]
        return {"states": Counter(stream["state"] for stream in after.values()),
                "bits_per_second": 8 * statistics.fmean(received or [0]) / (end - start),
                "lag_seconds": {"least": min(lags), "most": max(lags)}}

    def settled_events(self) -> list[Json]:
        """Those of the window, once none has evidence on its way, or that has taken too long."""
        deadline = self.watch.end + self.length + SETTLE_SECONDS
        while True:
            events = self.watch.events()
            if time.time() > deadline or not any(status_of(event, kind)["state"] == "PENDING"
                                                 for event in events for kind in ("PICTURE", "CLIP")):
                return events
            self.service.check_alive(after=2)
