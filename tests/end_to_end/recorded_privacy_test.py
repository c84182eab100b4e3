"""No pixel of a privacy area is in any file or reply, from either stream."""

import unittest
import urllib.request
from base64 import b64decode
from dataclasses import replace

from evidence_rig import MAIN, SUB, TOLERANCE, Format, TwoStreamTest, area, zone
from footage import SMALL, decode, moments, stage
from program import PATIENCE, eventually

from mock_camera.clips import nal_units

PRIVATE = {"privacy": [area(stage.SECRET)]}


def coded_pieces(stream):
    """From the middle of each of its keyframes, which all hold the secret."""
    step = round(stream.form.keyframe_seconds * stream.form.fps)
    slices = [nal_units(frame)[-1] for film in stream.films for frame in film.frames[::step]]
    return [unit[len(unit) // 2:][:64] for unit in slices]


class RecordedPrivacyTest(TwoStreamTest):
    def assert_blanked(self, data, what):
        frames = decode(data)
        self.assertEqual([frame.position for frame in frames if frame.shows_secret()], [], what)

    def files_with_packets(self, camera, files):
        pieces = coded_pieces(camera.sub) + coded_pieces(camera.main)
        return [file.name for file in files if any(map(file.read_bytes().__contains__, pieces))]

    def live_pictures(self, camera):
        for request in {}, {"full_size": True}, {"full_size": True, "format": "PNG", "max_side": 480}:
            yield b64decode(camera.call("GetSnapshot", name=camera.name, **request)["data"])
        yield b64decode(camera.call("GetSnapshot", name=camera.name, kind="ANALYZED")["data"])
        thumbnails = eventually(lambda: camera.call("BatchGetThumbnails", cameras=[camera.id])["thumbnails"])
        yield b64decode(thumbnails[0]["jpeg"])

    def check_live_pictures(self, camera):
        for place, picture in enumerate(self.live_pictures(camera)):
            self.assert_blanked(picture, f"live picture {place}")

    def check_replies(self, camera, event, *kinds):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for kind in kinds:
            path = camera.ready(event, kind)["path"]
            with direct.open(f"http://{self.service.http}{path}", timeout=PATIENCE) as reply:
                replies = {reply.read(), camera.read(event, kind), camera.read(event, kind, h264=True),
                           b64decode(camera.call("GetEvidence", event_id=event["id"], kind=kind)["data"])}
            for data in replies:
                self.assert_blanked(data, f"the {kind} of {event['type']}")

    def check_disk(self, camera):
        pictures = [file for event in camera.events()
                    for file in self.folder.glob(f"state/evidence/{event['id']}-*.jpg")]
        self.assertTrue(pictures and camera.segments())
        for file in pictures + camera.segments():
            self.assert_blanked(file.read_bytes(), file.name)

    def walk_and_check(self, camera, stream):
        start = camera.walk(2)
        motion = camera.event("MOTION_STARTED", start)
        camera.check_picture(motion, stream)
        began, ended = camera.moment_of(motion), camera.moment_of(camera.event("MOTION_ENDED", start))
        frame = camera.check_clip(motion, began, ended, stream)[-1]
        for shade, swatch in stage.SWATCHES.items():
            self.assertAlmostEqual(frame.shade(*swatch.middle), shade, delta=3)
        self.check_replies(camera, motion, "PICTURE", "CLIP")
        self.assert_blanked(camera.export(0, 3600)[1], "the export")
        self.check_live_pictures(camera)
        self.check_disk(camera)

    def private_throughout(self, camera):
        camera.add(PRIVATE, main=camera.id != "one-stream")
        camera.settle()
        self.walk_and_check(camera, "ANALYZED" if camera.id == "one-stream" else "MAIN")

    def drawn_during_the_pre_roll(self, camera):
        camera.add(pre_roll=3)
        camera.settle()
        camera.update(**PRIVATE)
        self.walk_and_check(camera, "MAIN")

    def wider_main(self, camera):
        """The substream, on which areas are drawn, is only the middle of the main stream's view."""
        camera.add(PRIVATE)
        camera.settle()
        files = {"full size": b64decode(camera.call("GetSnapshot", name=camera.name, full_size=True)["data"])}
        motion = camera.event("MOTION_STARTED", camera.walk(2))
        for kind in "PICTURE", "CLIP":
            camera.ready(motion, kind, "MAIN")
            files[kind] = camera.read(motion, kind)
        files |= {file.name: file.read_bytes() for file in camera.segments()}
        self.assertEqual([name for name, data in files.items()
                          if any(frame.has_secret_colour() for frame in decode(data))], [])
        [picture], moment = decode(files["PICTURE"]), camera.moment_of(motion)
        self.assertAlmostEqual(picture.moment(moment), moment, delta=TOLERANCE)

    def main_lost(self, camera):
        camera.add(PRIVATE)
        camera.settle()
        start = camera.walk()
        motion = camera.event("MOTION_STARTED", start)
        camera.ready(motion, "PICTURE", "MAIN")
        camera.lose(camera.main)
        camera.update(zones=[zone("field")])
        entered = camera.event("ZONE_ENTERED", start)
        camera.check_picture(entered, "ANALYZED")
        self.check_live_pictures(camera)
        camera.restore(camera.main)
        camera.rest()
        camera.ready(motion, "CLIP", "ANALYZED")
        streams = {frame.stream() for frame in decode(camera.read(motion, "CLIP"), SMALL)}
        self.assertEqual(streams, {"MAIN", "ANALYZED"})
        for event in motion, entered:
            self.check_replies(camera, event, "PICTURE", "CLIP")
        self.check_disk(camera)

    def drawn_while_recording(self, camera):
        """Before that, it shows that every check here can find the secret."""
        camera.add()
        camera.settle()
        start = camera.walk()
        motion = camera.event("MOTION_STARTED", start)
        self.assertTrue(camera.check_picture(motion).shows_secret())
        self.assertTrue(all(decode(picture)[0].shows_secret() for picture in self.live_pictures(camera)))
        earlier = eventually(camera.segments)
        self.assertTrue(self.files_with_packets(camera, earlier))
        self.assertTrue(all(frame.shows_secret() for frame in decode(earlier[0].read_bytes())))

        camera.update(**PRIVATE)
        earlier, drawn = camera.segments(), camera.now()
        self.check_live_pictures(camera)
        camera.await_moment(drawn + camera.pre_roll + 0.5)
        camera.update(zones=[zone("field")])
        entered = camera.event("ZONE_ENTERED", start)
        camera.rest()

        self.assertIn("privacy", camera.ready(motion, "CLIP")["reason"])
        for event in motion, entered:
            self.check_replies(camera, event, "PICTURE", "CLIP")
        first, data = camera.export(0, 3600)
        self.assert_blanked(data, "the export")
        self.assertTrue([gap for gap in first["gaps"] if "privacy" in gap["reason"]], first)
        self.assertLess(moments(decode(data, SMALL), drawn)[0], drawn + 0.5, "what came after it is missing")
        later = sorted(set(camera.segments()) - set(earlier))
        self.assertEqual(self.files_with_packets(camera, later), [])
        for file in later:
            self.assert_blanked(file.read_bytes(), file.name)
        camera.call("DeleteEvidence", camera=camera.id)

    def test_nothing_shows_a_privacy_area(self):
        stories = {
            self.watched("h264", main=replace(MAIN, keyframe_seconds=1, b_frames=True, full_range=True)):
                self.private_throughout,
            self.watched("h265", Format(320, 240, 10, 1), Format(640, 360, 12.5, 2, "h265")):
                self.private_throughout,
            self.watched("one-stream", SUB): self.private_throughout,
            self.watched("wider", Format(320, 240, 10, 1), replace(MAIN, margin=0.125)): self.wider_main,
            self.watched("pre-roll"): self.drawn_during_the_pre_roll,
            self.watched("main-lost"): self.main_lost,
            self.watched("drawn"): self.drawn_while_recording,
        }
        self.start()
        self.together(stories)
        self.assertEqual(self.service.stop(), 0)
        files = [file for file in self.folder.rglob("*") if file.is_file()]  # those of TMPDIR too
        for camera in stories:
            self.assertEqual(self.files_with_packets(camera, files), [])


if __name__ == "__main__":
    unittest.main()
