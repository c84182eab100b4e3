"""The main stream is connected only when needed, and evidence does without it when it must."""

import unittest
from dataclasses import replace

from browser import Browser
from evidence_rig import MAIN, SUB, TOLERANCE, Fault, TwoStreamTest, status_of, zone
from footage import SMALL, decode, moments, seconds_played
from program import eventually


class MainStreamTest(TwoStreamTest):
    def main_is_up(self, camera):
        return self.service.metrics()[f'ocelli_main_stream_up{{camera="{camera.id}"}}']

    def enter_new_zone(self, camera, name):
        """An event on demand, while the walker is in view."""
        now = camera.now()
        camera.update(zones=[zone(name)])
        return camera.event("ZONE_ENTERED", now - 1, name)

    def main_lost_during_an_event(self, camera):
        camera.add()
        camera.settle()
        start = camera.walk()
        motion = camera.event("MOTION_STARTED", start)
        camera.check_picture(motion)
        self.assertEqual(self.main_is_up(camera), 1)

        lost = camera.now()
        camera.main.fault = Fault.MUTE if camera.id == "stalls" else Fault.GONE
        if camera.id == "stalls":  # Until that is noticed, it seems to be streaming.
            camera.await_moment(lost + 0.5)
            camera.check_picture(self.enter_new_zone(camera, "unnoticed"), "ANALYZED")
        self.assertTrue(camera.await_main("OFFLINE", "STALLED")["state_reason"])
        self.assertEqual(self.main_is_up(camera), 0)
        entered = self.enter_new_zone(camera, "meanwhile")
        camera.check_picture(entered, "ANALYZED")
        self.assertIn("main stream", camera.status(entered, "PICTURE")["reason"])
        reply, frame = camera.snapshot(full_size=True)
        self.assertEqual((reply["stream"], frame.stream()), ("ANALYZED", "ANALYZED"))
        self.assertTrue(reply["stream_reason"])

        camera.restore(camera.main)
        self.assertEqual(self.main_is_up(camera), 1)
        camera.await_moment(camera.main.joined + 1)
        camera.check_picture(self.enter_new_zone(camera, "afterwards"))
        camera.rest()
        began, ended = camera.moment_of(motion), camera.moment_of(camera.event("MOTION_ENDED", start))
        self.assertEqual(camera.events("CAMERA_STATE_CHANGED", "MOTION_STARTED", since=lost), [])

        self.assertIn("main stream", camera.ready(motion, "CLIP", "ANALYZED")["reason"])
        frames = decode(camera.read(motion, "CLIP"), SMALL)
        taken, streams = moments(frames, began), [frame.stream() for frame in frames]
        self.assertEqual([stream for stream, before in zip(streams, [None, *streams]) if stream != before],
                         ["MAIN", "ANALYZED", "MAIN"])
        self.assertLessEqual(taken[0], began - camera.pre_roll + TOLERANCE)
        self.assertGreaterEqual(taken[-1], ended + camera.post_roll - TOLERANCE)
        # A stream is taken up at a keyframe, so a little may be seen twice there. Nothing may be missing.
        for index, stream in enumerate(streams[1:], 1):
            step, form = taken[index] - taken[index - 1], camera.form_of(stream)
            if stream == streams[index - 1]:
                self.assertAlmostEqual(step, 1 / form.fps, msg=f"at {taken[index]} s")
            else:
                self.assertTrue(-form.keyframe_seconds - TOLERANCE <= step <= 0.1 + TOLERANCE,
                                f"{stream} follows {taken[index - 1]} s with {taken[index]} s")
        self.for_browsers.append((camera.read(motion, "CLIP", h264=True), taken[-1] - taken[0]))

    def main_never_there(self, camera):
        camera.main.fault = Fault.GONE
        camera.add()
        camera.await_main("OFFLINE")
        camera.streams = [camera.sub]
        camera.settle()
        start = camera.walk(2)
        motion = camera.event("MOTION_STARTED", start)
        camera.check_picture(motion, "ANALYZED")
        ended = camera.moment_of(camera.event("MOTION_ENDED", start))
        camera.check_clip(motion, camera.moment_of(motion), ended, "ANALYZED")
        self.assertIn("main stream", camera.status(motion, "CLIP")["reason"])

    def substream_lost_during_an_event(self, camera):
        camera.add(post_roll=2)
        camera.settle()
        start = camera.walk()
        motion = camera.event("MOTION_STARTED", start)
        camera.check_picture(motion)
        began = camera.moment_of(motion)
        camera.lose(camera.sub)
        camera.rest()
        camera.check_clip(motion, began, camera.moment_at(camera.event("MOTION_ENDED", start)["time"]))
        self.assertEqual((camera.get()["main_stream"]["state"], camera.main.plays), ("STREAMING", 1))

    def needed_by_evidence(self, camera):
        def change(mask, **fields):
            camera.call("UpdateCamera", camera={"name": camera.name, **fields}, update_mask=mask)

        camera.add(picture=False, clip=False)
        self.await_frames(camera.id, 10)
        self.assertEqual((camera.get()["main_stream"]["state"], camera.main.connections), ("IDLE", 0))
        change("evidence.picture", evidence={"picture": True})
        eventually(lambda: int(camera.await_main("STREAMING")["received_bytes"]))
        change("evidence.picture", evidence={"picture": False})
        camera.await_main("IDLE")
        eventually(lambda: camera.main.count("TEARDOWN") == 1)
        change("evidence.clip", evidence={"clip": True})
        camera.await_main("STREAMING")
        self.assertEqual(camera.sub.plays, 1)
        change("paused", paused=True)
        camera.await_main("IDLE")
        eventually(lambda: camera.main.count("TEARDOWN") == 2)

    def test_each_stream_comes_and_goes_alone(self):
        stories = {
            self.watched("hangs-up"): self.main_lost_during_an_event,
            self.watched("stalls"): self.main_lost_during_an_event,
            self.watched("h265", main=replace(MAIN, fps=12.5, codec="h265")): self.main_lost_during_an_event,
            self.watched("absent"): self.main_never_there,
            self.watched("sub-lost"): self.substream_lost_during_an_event,
            self.watched("needed"): self.needed_by_evidence,
        }
        self.for_browsers = []
        self.start()
        self.together(stories)
        browser = Browser()
        self.addCleanup(browser.close)
        for clip, seconds in self.for_browsers:
            self.assertGreater(seconds_played(browser, clip), seconds - 0.5)

    def test_pictures_that_the_pool_has_no_time_for_are_the_substreams_and_say_so(self):
        """192 pictures are due in 1.2 s and wait 1 s. However fast, a decoder is given 50 a second."""
        camera = self.watched("0", SUB, replace(MAIN, fps=25, keyframe_seconds=4, megabits=1))
        self.start(decoders=1)
        names, zones = list(map(str, range(16))), [zone(str(index), 1.8 + index / 10) for index in range(12)]
        for camera.id in names:
            camera.add({"zones": zones}, clip=False)
        for camera.id in names:
            camera.await_main("STREAMING")
            eventually(lambda: int(camera.get()["frames"]["analyzed"]) >= 10)
        camera.walk(4)

        def settled():
            events = self.service.call("ListEvents", types=["ZONE_ENTERED"], page_size=1000)["events"]
            return len(events) == len(names) * len(zones) and all(
                status_of(event, "PICTURE")["state"] != "PENDING" for event in events) and events
        by_stream = {}
        for event in eventually(settled):
            status = status_of(event, "PICTURE")
            self.assertEqual((status["state"], bool(status["reason"])), ("READY", status["stream"] != "MAIN"))
            by_stream[status["stream"]] = event
        self.assertEqual(set(by_stream), {"MAIN", "ANALYZED"})
        for stream, event in by_stream.items():
            camera.id, camera.name = event["camera"], "cameras/" + event["camera"]
            camera.check_picture(event, stream)


if __name__ == "__main__":
    unittest.main()
