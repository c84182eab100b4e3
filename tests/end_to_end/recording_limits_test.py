"""What a kill and the quota leave of recorded video."""

import contextlib
import os
import threading
import unittest
from dataclasses import replace

from browser import Browser
from evidence_rig import MAIN, SUB, TOLERANCE, Delivery, Fault, TwoStreamTest, area, zone
from footage import SMALL, decode, moments, seconds_played, stage
from program import Refused, eventually

MOST_LOST = 5  # seconds: the segment in the making, and a second to write the one before


class DiskWatch(threading.Thread):
    """Keeps the most that a folder has certainly held at one instant."""

    def __init__(self, test, folder):
        super().__init__()
        self.folder, self.most, self.seen, self.done = folder, 0, {}, threading.Event()
        self.start()
        test.addCleanup(self.join)
        test.addCleanup(self.done.set)

    def sizes(self):
        sizes = {}
        with contextlib.suppress(FileNotFoundError), os.scandir(self.folder) as entries:
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    sizes[entry.name, entry.inode()] = entry.stat().st_size
        return sizes

    def run(self):
        while not self.done.wait(0.005):
            # A listing takes time. What two of them both have was all there between them.
            first, second = self.sizes(), self.sizes()
            self.most = max(self.most, sum(min(size, second.get(file, 0)) for file, size in first.items()))
            self.seen |= second


class RecordingLimitsTest(TwoStreamTest):
    def kill(self):
        self.service.process.kill()
        self.service.process.wait()

    def ready_clips(self, camera):
        return {event["id"]: camera.read(event, "CLIP") for event in camera.events()
                if "CLIP" in event["evidence"]}

    def walk_twice(self, camera):
        """The second walk is still going on."""
        camera.add({"privacy": [area(stage.SECRET)] if camera.id == "private" else []}, post_roll=0,
                   main=camera.id != "one-stream")
        camera.settle()
        camera.ready(camera.event("MOTION_STARTED", camera.walk(1)), "CLIP")
        camera.motion = camera.event("MOTION_STARTED", camera.walk())
        camera.began_moving = camera.moment_of(camera.motion)
        camera.await_moment(camera.began_moving + MOST_LOST + 2)
        camera.before = self.ready_clips(camera)
        self.assertEqual(camera.status(camera.motion, "CLIP")["state"], "PENDING")

    def check_what_is_left(self, camera):
        self.assertTrue(camera.ready(camera.motion, "CLIP")["reason"], "it is cut short in silence")
        camera.ready(camera.motion, "PICTURE")
        self.assertEqual(camera.event("MOTION_ENDED", camera.began_moving)["evidence_status"], [])
        after = self.ready_clips(camera)
        self.assertEqual({name: after.get(name) for name in camera.before}, camera.before)
        form = camera.streams[-1].form
        taken = moments(decode(after[camera.motion["id"]], SMALL), camera.began_moving)
        whole = taken[:-1] if form.b_frames else taken
        self.assertEqual(whole, [round(taken[0] + index / form.fps, 2) for index in range(len(whole))])
        self.assertLessEqual(taken[0], camera.began_moving - camera.pre_roll + TOLERANCE)
        self.assertGreater(taken[-1], camera.killed - MOST_LOST)
        for name, clip in after.items():
            frames = decode(clip, SMALL)
            if form.codec != "h264":
                clip = camera.read({"id": name}, "CLIP", h264=True)
                self.assertEqual(len(decode(clip, SMALL)), len(frames))
            self.for_browsers.append((clip, frames[-1].position - frames[0].position))

    def test_a_kill_loses_only_the_last_seconds_and_every_ready_clip_plays(self):
        cameras = [self.watched("plain"), self.watched("private"), self.watched("one-stream"),
                   self.watched("b-frames", main=replace(MAIN, keyframe_seconds=1, b_frames=True)),
                   self.watched("h265", main=replace(MAIN, fps=12.5, codec="h265"))]
        # When it is killed, the service has had nothing yet of this one's event from the main stream.
        late = self.watched("late", main=replace(MAIN, keyframe_seconds=1), main_delivery=Delivery(late=4))
        self.start()
        late.add()
        self.together(dict.fromkeys(cameras, self.walk_twice))
        late.settle()
        last = late.event("MOTION_STARTED", late.walk())
        self.kill()
        for camera in *cameras, late:
            camera.killed = camera.now()
            camera.sub.fault = camera.main.fault = Fault.GONE  # so that the next service records nothing
        self.start()

        self.for_browsers = []
        self.together(dict.fromkeys(cameras, self.check_what_is_left))
        for kind in "PICTURE", "CLIP":
            if (status := late.outcome(last, kind))["state"] == "READY":
                decode(late.read(last, kind))
            self.assertTrue(status["reason"], status)
        self.assertEqual(list(self.folder.glob("state/evidence/*.open")), [])
        browser = Browser()
        self.addCleanup(browser.close)
        for clip, seconds in self.for_browsers:
            self.assertAlmostEqual(seconds_played(browser, clip), seconds, delta=0.5)

    def test_the_quota_holds_at_every_instant_and_what_it_takes_is_listed_as_lost(self):
        quota = 2 << 20
        watch = DiskWatch(self, self.folder / "state/evidence")
        noisy = replace(MAIN, keyframe_seconds=1, megabits=1)
        cameras = [self.watched(name, SUB, noisy) for name in "abcd"]
        self.start(quota_mebibytes=2)

        def walk(camera):
            camera.add({"zones": [zone("field")]}, post_roll=0)
            camera.settle()
            camera.first = camera.event("MOTION_STARTED", camera.walk(1))
            camera.outcome(camera.first, "CLIP")
            camera.walk()
        self.together(dict.fromkeys(cameras, walk))
        eventually(lambda: sum(watch.seen.copy().values()) > 2 * quota)
        self.kill()
        self.start(quota_mebibytes=2)
        eventually(lambda: sum(watch.seen.copy().values()) > 3 * quota)
        for camera in cameras:
            camera.call("DeleteCamera", name=camera.name)
        for camera in cameras:
            for event in camera.events():
                for status in event["evidence_status"]:
                    camera.outcome(event, status["kind"])
        self.assertTrue(quota / 2 < watch.most <= quota, watch.most)
        eventually(lambda: self.service.metrics()["ocelli_evidence_bytes"] == sum(watch.sizes().values()))

        played = 0
        for camera in cameras:
            for kind in "PICTURE", "CLIP":
                status = camera.status(camera.first, kind)
                self.assertEqual((status["state"], bool(status["reason"])), ("LOST", True), status)
                self.assertRaisesRegex(Refused, "NOT_FOUND", camera.read, camera.first, kind)
            played += sum(bool(decode(clip, SMALL)) for clip in self.ready_clips(camera).values())
        self.assertGreater(played, 0)


if __name__ == "__main__":
    unittest.main()
