"""Pictures, clips and snapshots hold the right frames of the main stream, however the two streams differ."""

import unittest
from dataclasses import replace

from evidence_rig import MAIN, SUB, Delivery, Format, TwoStreamTest, area, zone
from footage import stage
from program import eventually

FULL_RANGE = {"sub": replace(SUB, full_range=True),
              "main": replace(MAIN, full_range=True, keyframe_seconds=1)}
CAMERAS = {
    "clocks": {"sub_delivery": Delivery(clock=1000), "main_delivery": Delivery(clock=1007.3), "people": 2},
    # Its RTP clock also wraps around, after ten seconds.
    "late-main": {"main_delivery": Delivery(late=3, clock=2**32 / 90000 - 10)},
    "late-sub": {"sub_delivery": Delivery(late=1.5)},
    "unlike": {"sub": Format(320, 240, 20, 0.5), "main": Format(640, 360, 12.5, 2, "h265"),
               "main_delivery": Delivery(clock=4, late=0.6)},
    "burst": {"sub_delivery": Delivery(backlog=1), "main_delivery": Delivery(clock=3, backlog=3)},
    "b-frames": {"sub": replace(SUB, keyframe_seconds=2, b_frames=True),
                 "main": replace(MAIN, keyframe_seconds=1, b_frames=True),
                 "main_delivery": Delivery(clock=2)},
    "full-range": FULL_RANGE,
}
# A box is drawn outside its object, and may be where that was 200 ms away.
NEAR = 0.05


class TwoStreamsTest(TwoStreamTest):
    def marks(self, frame, start, end):
        """The colours along a straight line of pixels, by their places on it."""
        across = start[1] == end[1]
        count = frame.size[0 if across else 1]
        first, last = (round(point[0 if across else 1] * count) for point in (start, end))
        places = [(pixel + 0.5) / count for pixel in range(first, last)]
        colours = {place: frame.colour(*((place, start[1]) if across else (start[0], place)))
                   for place in places}
        return {place: colour for place, colour in colours.items() if colour}

    def assert_marked_at(self, marks, edges, within):
        for edge in edges:
            self.assertTrue(any(abs(place - edge) <= within for place in marks), f"{edge} in {list(marks)}")
        self.assertEqual([place for place in marks if min(abs(place - edge) for edge in edges) > within], [])

    def check_drawing(self, frame, moment):
        """Returns the colour of the walker's box."""
        walker, field = stage.walker(frame.moment(moment)), stage.FIELD
        x, y = walker.middle
        across = self.marks(frame, (field.left + 0.01, y), (field.right - 0.01, y))
        self.assert_marked_at(across, (walker.left, walker.right), NEAR)
        self.assert_marked_at(self.marks(frame, (x, y), (x, field.bottom - 0.02)), [walker.bottom], NEAR)

        # Neither the walker nor a label reaches these lines.
        low = field.bottom - 0.025
        self.assert_marked_at(self.marks(frame, (0, low), (0.79, low)), (field.left, field.right), 0.012)
        down = self.marks(frame, (0.055, 0.12), (0.055, 0.79))
        self.assert_marked_at(down, (field.top, field.bottom), 0.02)

        self.assertFalse(frame.shows_secret())
        secret = stage.SECRET
        x, y = secret.middle
        for around in (secret.left - 0.02, y), (secret.right + 0.02, y), (x, secret.bottom + 0.03):
            self.assertGreater(frame.shade(*around), 90, "more than the privacy area is blanked")
        return max(across.values(), key=lambda colour: abs(colour[0]) + abs(colour[1]))

    def check_range(self, frame):
        for shade, swatch in stage.SWATCHES.items():
            self.assertAlmostEqual(frame.shade(*swatch.middle), shade, delta=3)

    def check_a_walk(self, camera, stream):
        camera.settle()
        start = camera.walk(2)
        motion, entered = camera.event("MOTION_STARTED", start), camera.event("ZONE_ENTERED", start)
        for event in motion, entered:
            self.check_range(camera.check_picture(event, stream))
        began, ended = camera.moment_of(motion), camera.moment_of(camera.event("MOTION_ENDED", start))
        self.check_range(camera.check_clip(motion, began, ended, stream)[0])
        camera.ready(entered, "CLIP", stream)

    def reconnections(self, camera):
        camera.add({"zones": [zone("field", after=0.9)]}, post_roll=0.5)
        self.check_a_walk(camera, "MAIN")
        stream = camera.main if camera.id in ("late-main", "unlike", "burst", "full-range") else camera.sub
        camera.lose(stream)
        stream.delivery = replace(stream.delivery, clock=stream.delivery.clock + 5.5)
        if camera.id == "unlike":
            stream.delivery = replace(stream.delivery, late=2)
        camera.restore(stream)
        self.check_a_walk(camera, "MAIN")
        lag = camera.main.delivery.late + camera.main.wait - camera.sub.delivery.late - camera.sub.wait
        self.assertAlmostEqual(camera.get()["main_stream"]["lag_seconds"], lag, delta=0.5)

    def one_stream(self, camera):
        camera.add({"zones": [zone("field", after=0.9)]}, main=False)
        self.check_a_walk(camera, "ANALYZED")
        self.assertNotIn("main_stream", camera.get())

    def drawing(self, camera):
        camera.add({"zones": [zone("field", after=1.3)], "privacy": [area(stage.SECRET)]}, clip=False)
        camera.settle()
        entered = camera.event("ZONE_ENTERED", camera.walk(4))
        frame, moment = camera.check_picture(entered), camera.moment_of(entered)
        cause = self.check_drawing(frame, moment)
        y = stage.bystander(frame.moment(moment)).middle[1]
        for blue, red in self.marks(frame, (0.78, y), (1, y)).values():
            # Blurring makes a colour paler, so it is the hues that must differ.
            alike = (blue * cause[0] + red * cause[1]) / abs(complex(blue, red)) / abs(complex(*cause))
            self.assertLess(alike, 0.95, "the bystander is marked as the cause is")

    def snapshots_on_demand(self, camera):
        """It is here because the main stream stays for half a minute, as long as the others take."""
        camera.add(picture=False, clip=False)
        self.await_frames(camera.id, 10)
        self.assertEqual(camera.snapshot()[1].stream(), "ANALYZED")
        self.assertEqual((camera.get()["main_stream"]["state"], camera.main.connections), ("IDLE", 0))
        for _ in range(2):
            asked = camera.now()
            reply, frame = camera.snapshot(full_size=True)
            self.assertEqual((reply["stream"], reply["stream_reason"]), ("MAIN", ""))
            self.assertEqual((frame.stream(), frame.size), ("MAIN", (MAIN.width, MAIN.height)))
            self.assertTrue(asked - 1 <= frame.moment(asked) <= camera.now(), (asked, frame.moment(asked)))
        self.assertEqual(camera.main.plays, 1)
        camera.await_main("IDLE")
        eventually(lambda: camera.main.count("TEARDOWN"))

    def test_evidence_shows_its_events_moment_also_after_either_stream_reconnects(self):
        stories = {self.watched(name, **options): self.reconnections for name, options in CAMERAS.items()}
        stories[self.watched("one-stream", **FULL_RANGE)] = self.one_stream
        stories[self.watched("drawing", **CAMERAS["unlike"] | {"main": MAIN, "people": 2})] = self.drawing
        stories[self.watched("on-demand")] = self.snapshots_on_demand
        self.start()
        self.together(stories)
        self.assertEqual(self.service.metrics()["ocelli_evidence_lost_total"], 0)


if __name__ == "__main__":
    unittest.main()
