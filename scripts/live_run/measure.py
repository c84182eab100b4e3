"""Measures one count of cameras over a window, and judges it."""

import re
import time
from collections import Counter

from .rig import Json, Rig, say

JUDGED_SECONDS = 20  # the service and the simulator both report on their latest 20 s
MAX_LATENESS_SECONDS = 0.05


class Totals:
    """Every counter at one moment. Frames are those of the measured cameras only."""

    def __init__(self, rig: Rig) -> None:
        self.service, self.simulator = rig.service.usage(), rig.simulator.usage()
        self.simulator_drops = int(rig.simulator.reports()[-1]["dropped_frames"])
        self.device = rig.device()
        self.time = time.monotonic()
        self.metrics = rig.metrics()
        self.frames: dict[str, Counter[str]] = {camera: Counter() for camera in rig.cameras}
        self.drops: Counter[str] = Counter()
        for name, labels, value in self.metrics:
            kind = re.fullmatch(r"ocelli_frames_(\w+)_total", name)
            if kind and labels.get("camera") in self.frames:
                self.frames[labels["camera"]][kind[1]] += int(value)
                if "reason" in labels:
                    self.drops[labels["reason"]] += int(value)


def analysed_share(frames: Counter[str]) -> float:
    return frames["analyzed"] / max(1, frames["analyzed"] + frames["dropped"])


def judge(rig: Rig, start: Totals, end: Totals, windows: list[Json]) -> Json:
    """The service's own verdicts, checked against its counters and against what the cameras must send."""
    each = [end.frames[camera] - start.frames[camera] for camera in rig.cameras]
    frames = sum(each, Counter[str]())
    chosen_fps = rig.call("cameras", "get", rig.cameras[0])["effective_analysis"].get("fps")
    expected = len(each) * min(rig.fps, chosen_fps or rig.fps) * (end.time - start.time)
    share, worst = analysed_share(frames), min(map(analysed_share, each))
    handled = (frames["analyzed"] + frames["dropped"]) / expected
    faults = {f"the service says {window['verdict']}: {window['reason']}"
              for window in windows if window["verdict"] != "REAL_TIME"}
    if share < 0.999:
        faults.add(f"{share:.2%} of the frames were analysed")
    if worst < 0.99:
        faults.add(f"one camera had {worst:.1%} of its frames analysed")
    # The margin allows for the frames in flight at either end of the window.
    if abs(handled - 1) > max(0.01, len(each) / expected):
        faults.add(f"the counters hold {handled:.1%} of the frames that the settings ask for")
    return {"real_time": not faults, "faults": sorted(faults), "frames": dict(frames),
            "expected_frames": round(expected), "analyzed_ratio": share, "worst_camera_ratio": worst,
            "drops": dict(end.drops - start.drops),
            **{key: max(window[key] for window in windows)
               for key in ("latency_p50_seconds", "latency_p99_seconds", "lag_growth_seconds")}}


def costs(rig: Rig, start: Totals, end: Totals) -> Json:
    seconds = end.time - start.time
    before, after = start.device["work"], end.device["work"]
    work = {key: float(after[key]) - float(before[key]) for key in after if key != "stage_seconds"}
    resident = end.service["resident_bytes"]
    return {"service_cores": (end.service["cpu_seconds"] - start.service["cpu_seconds"]) / seconds,
            "simulator_cores": (end.simulator["cpu_seconds"] - start.simulator["cpu_seconds"]) / seconds,
            "resident_bytes": resident, "resident_growth_bytes": resident - start.service["resident_bytes"],
            "bytes_per_camera": (resident - rig.idle["resident_bytes"]) / len(rig.cameras),
            "simulator_resident_bytes": end.simulator["resident_bytes"],
            "threads": end.service["threads"], "descriptors": end.service["descriptors"],
            "allocations": int(end.device["allocations"]) - int(start.device["allocations"]), "work": work,
            "stage_seconds_per_frame": {
                stage: (total - before["stage_seconds"].get(stage, 0)) / max(1, work["frames"])
                for stage, total in sorted(after["stage_seconds"].items())}}


def measure(rig: Rig, count: int) -> Json:
    began = time.monotonic()
    rig.grow_to(count)
    streaming_after = time.monotonic() - began
    say(f"\n{count} cameras streamed after {streaming_after:.1f} s; measuring")
    rig.sleep(rig.options.warm_up)

    start = Totals(rig)
    windows, lateness = [], []
    with rig.churning() as churned:
        # Looks every 20 s and at the end, so that the reports cover the whole window and nothing before it.
        for offset in [*range(JUDGED_SECONDS, rig.options.window, JUDGED_SECONDS), rig.options.window]:
            rig.sleep(start.time + offset - time.monotonic())
            end = Totals(rig)
            windows.append(end.device["real_time"])
            lateness.append(rig.simulator.reports()[-1])
    simulator = {key: max(report[key] for report in lateness)
                 for key in ("lateness_p99_seconds", "lateness_max_seconds")}
    simulator["dropped_frames"] = end.simulator_drops - start.simulator_drops
    step = {"cameras": count, "streaming_after_seconds": streaming_after,
            "window_seconds": end.time - start.time, "simulator": simulator,
            "valid": simulator["lateness_p99_seconds"] <= MAX_LATENESS_SECONDS
            and simulator["dropped_frames"] == 0,
            **judge(rig, start, end, windows), **costs(rig, start, end), "capacity": end.device["capacity"],
            "decoders": Counter(labels["decoder"] for name, labels, _ in end.metrics
                                if name == "ocelli_camera_stream_info" and labels["camera"] in end.frames),
            "capacity_metrics": [{"name": name, **labels, "value": value}
                                 for name, labels, value in end.metrics
                                 if name.startswith(("ocelli_capacity_", "ocelli_resource_"))]}
    if rig.options.churn:
        step["churn"] = {"cameras": len(churned), "others_dropped": sum(step["drops"].values())}
    if rig.options.hook:
        step["hook"] = rig.run_hook()
    return step


def passed(step: Json) -> bool:
    churn = step.get("churn")
    return bool(step["valid"] and step["real_time"] and step.get("hook", {}).get("status", 0) == 0
                and (not churn or (churn["cameras"] > 0 and churn["others_dropped"] == 0)))
