"""Bad cameras must cost the good ones beside them nothing."""

import itertools
import random
import time
from collections import Counter
from collections.abc import Callable

from running_program import Json, Program, say
from mock_camera.camera import Camera

from .bench import CODECS, Bench
from .mischief import DAMAGES, afflict, damage, heal

LONGEST_FAULT = 15  # seconds; well past the stall timeout
# The scene is still, so a single wrong picture is motion.
KEEN = {"background": {"model": "ADAPTIVE"}, "motion": {"min_duration_seconds": 0}}


def gained(before: Json, after: Json, *counters: str) -> int:
    return sum(int(after["frames"][name]) - int(before["frames"][name]) for name in counters)


def beside_good_cameras(bench: Bench, bad: dict[str, Camera], misbehave: Callable[[float], None]) -> None:
    """`misbehave` is called again and again with the seconds that have passed."""
    options = bench.options
    simulator = bench.keep(Program(options.ocelli, options.logs, "simulate", bench.clip_file("h264"),
                                   f"--cameras={options.cameras}", "--listen=127.0.0.1:0",
                                   "--report-every=1"))
    bench.serve({"login_retry_seconds": 2, "max_retry_seconds": 4})
    good = {f"good{number}": uri for number, uri in enumerate(simulator.ready()["uris"], 1)}
    for name, uri in good.items():
        bench.add(name, uri, analysis=KEEN)
    for name, mock in bad.items():
        bench.add(name, mock.uri())
    bench.await_frames([*good, *bad], 2 * options.fps)

    before, began = bench.cameras(), time.monotonic()
    while (seconds := time.monotonic() - began) < options.seconds:
        misbehave(seconds)
        bench.sleep(0.1)
    during = bench.cameras()
    for mock in bad.values():
        heal(mock)
    bench.await_frames(list(bad), options.fps)
    say(f"All {len(bad)} bad cameras streamed again within {time.monotonic() - began - seconds:.0f} s")

    after = bench.cameras()
    harm = {counter: sum(gained(before[name], during[name], counter) for name in bad)
            for counter in ("received", "analyzed", "dropped")}
    bench.check(harm["analyzed"] < len(bad) * options.fps * seconds, f"the bad cameras lost frames: {harm}")
    analysed = [gained(before[name], after[name], "analyzed") for name in good]
    bench.check(min(analysed) >= options.fps * (seconds - 1),
                f"{len(good)} good cameras: {sum(analysed)} frames analysed, each {min(analysed)} or more; "
                f"routes {dict(Counter(after[name]['route'] for name in good))}")
    lost = sum(gained(before[name], after[name], "dropped", "shed", "skipped") for name in good)
    lost += int(simulator.reports()[-1]["dropped_frames"])
    bench.check(lost == 0, f"they lost {lost} frames")
    changed = sum(before[name]["state_time"] != after[name]["state_time"] for name in good)
    bench.check(changed == 0, f"{changed} of them changed state")
    events = bench.api.call("ListEvents", types=["MOTION_STARTED", "SCENE_CHANGED"],
                            cameras=list(good))["events"]
    bench.check(not events, f"their still scene gave {len(events)} events")
    if latency := max(during[name]["real_time"]["latency_p99_seconds"] for name in good):
        say(f"Their worst 99th percentile of latency over the last window was {latency * 1000:.0f} ms")


def run_faults(bench: Bench) -> None:
    chance = random.Random(bench.options.seed)
    codecs = itertools.islice(itertools.cycle(CODECS), bench.options.cameras)
    bad = {f"bad{number}-{codec}": bench.mock(codec) for number, codec in enumerate(codecs, 1)}
    clips = {codec: [bench.clip(codec), bench.clip(codec, "192x144")] for codec in CODECS}
    due = dict.fromkeys(bad, 0.0)
    faults: Counter[str] = Counter()

    def misbehave(seconds: float) -> None:
        while due[name := min(due, key=due.__getitem__)] <= seconds:
            due[name] += chance.uniform(0.1, 1) * min(LONGEST_FAULT, bench.options.seconds / 2)
            bad[name].clip = chance.choice(clips[bad[name].clip.codec])
            faults[afflict(bad[name], chance)] += 1
    beside_good_cameras(bench, bad, misbehave)
    say(f"Faults: {dict(faults)}")


def run_damage(bench: Bench) -> None:
    kinds = {f"{codec}-{kind}": (codec, kind) for codec in CODECS for kind in DAMAGES}
    bad = {name: bench.mock(codec) for name, (codec, _) in kinds.items()}
    waiting = list(bad)

    def misbehave(_: float) -> None:
        while waiting:
            name = waiting.pop()
            damage(bad[name], kinds[name][1], bench.options.seed + len(waiting))
    beside_good_cameras(bench, bad, misbehave)
