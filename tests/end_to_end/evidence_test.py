"""Pictures and clips of events, and the service's other pictures, as FFmpeg reads them."""

import base64
import json
import subprocess
import unittest

from program import ProgramTest, Refused, Service, eventually, polygon

LEFT_HALF = polygon((0, 0), (0.5, 0), (0.5, 1), (0, 1))
# Each has a keyframe a second. x265 makes open groups of pictures.
ENCODINGS = {
    "h264.mp4": ["-c:v", "libx264", "-preset", "veryfast", "-g", "10", "-x264-params", "bframes=2:b-adapt=0"],
    "hevc.mp4": ["-c:v", "libx265", "-preset", "ultrafast", "-g", "10", "-x265-params", "log-level=0"],
    "mjpeg.avi": ["-c:v", "mjpeg", "-q:v", "4"],
}


class PictureTest(ProgramTest):
    def tool(self, *arguments, given=None):
        result = subprocess.run([arguments[0], "-v", "error", *arguments[1:]], input=given,
                                capture_output=True, cwd=self.folder)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def frame_hashes(self, file):
        listing = self.tool("ffmpeg", "-i", file, "-vsync", "passthrough", "-f", "framemd5", "-").decode()
        return [line.split()[-1] for line in listing.splitlines() if not line.startswith("#")]

    def left_contrast(self, picture):
        """Of the lower left of a picture or a clip in base64, away from any caption."""
        pixels = self.tool("ffmpeg", "-i", "-", "-vf", "crop=iw*0.4:ih*0.7:0:ih*0.3", "-pix_fmt", "gray",
                           "-f", "rawvideo", "-", given=base64.b64decode(picture))
        return max(pixels) - min(pixels)

    def event_with(self, service, camera, *kinds, after=""):
        def find():
            events = service.call("ListEvents", cameras=[camera], newest_first=True)["events"]
            return next((event for event in events
                         if event["evidence"] == list(kinds) and event["id"] > after), None)
        return eventually(find)


class EvidenceTest(PictureTest):
    def test_clips_are_the_cameras_own_frames_of_the_whole_event_and_outlive_a_restart(self):
        clip = self.clip()
        service = Service(self, "--media-root", ".")
        for name, options in ENCODINGS.items():
            self.tool("ffmpeg", "-i", clip, *options, name)
            # Motion is reported late, so that there is more than the pre-roll before it.
            service.text("cameras", "add", name, name, "--evidence", "picture,clip", "--pre-roll", "1",
                         "--post-roll", "1", "--set", "motion.min_duration_seconds=2.5",
                         "--set", "motion.gap_seconds=0.3")
        events = {name: self.event_with(service, name, "PICTURE", "CLIP") for name in ENCODINGS}
        self.assertEqual(service.stop(), 0)

        service = Service(self, "--media-root", ".")
        for name, event in events.items():
            with self.subTest(name):
                saved = event["id"] + (".mov" if name == "mjpeg.avi" else ".mp4")
                self.assertIn(saved, service.text("evidence", event["id"], "--clip"))
                probe = json.loads(self.tool("ffprobe", "-show_streams", "-of", "json", saved))["streams"][0]
                self.assertEqual(probe["codec_name"], name.split(".")[0])
                self.assertEqual(probe["has_b_frames"] > 0, name != "mjpeg.avi")

                source, frames = self.frame_hashes(name) * 3, self.frame_hashes(saved)
                first = source.index(frames[0])
                # The last pictures may lack the B-frames that were to be shown before them.
                self.assertEqual(frames[:-2], source[first:first + len(frames) - 2])
                moment = (int(event["frame"]) - 1 - first) % 60
                end = next(later for later in service.events() if later["id"] > event["id"]
                           and (later["camera"], later["type"]) == (name, "MOTION_ENDED"))
                last = moment + int(end["frame"]) - int(event["frame"])
                self.assertTrue(5 <= moment < last < len(frames) - 5, f"{moment} to {last} of {len(frames)}")
                self.assertAlmostEqual(float(probe["duration"]), len(frames) / 10, delta=0.5)

                service.text("evidence", event["id"])
                size = self.tool("ffprobe", "-show_entries", "stream=codec_name,width", "-of", "csv=p=0",
                                 event["id"] + ".jpg")
                self.assertEqual(size.split(), [b"mjpeg,320"])
        self.assertGreater(int(service.call("GetSystem")["storage"]["evidence_bytes"]), 0)
        self.refuse(["evidence", "000000000001", "--server", service.grpc], "has no picture",
                    "none is kept for the type CAMERA_STATE_CHANGED")
        self.refuse(["evidence", "0000000fffff", "--server", service.grpc], "no event")

    def test_a_full_disk_costs_only_the_evidence_that_it_refuses(self):
        service = Service(self, "--media-root", ".")
        folder = self.folder / "state/evidence"
        folder.mkdir()
        for draft in range(1, 7):
            (folder / f"unfinished-{draft}").symlink_to("/dev/full")
        service.text("cameras", "add", "door", self.clip(), "--evidence", "clip", "--post-roll", "0",
                     "--set", "motion.gap_seconds=0.2")
        eventually(lambda: service.metrics()["ocelli_evidence_lost_total"] > 0)
        self.assertRegex(service.log(), "was not kept: .*space")
        self.event_with(service, "door", "CLIP")
        [status] = next(event for event in service.events() if event["evidence_status"])["evidence_status"]
        self.assertEqual((status["state"], bool(status["reason"])), ("LOST", True))
        self.assertGreater(service.metrics()["ocelli_evidence_bytes"], 0)

    def test_a_camera_with_a_privacy_area_keeps_blanked_pictures_and_clips(self):
        service = Service(self, "--media-root", ".")
        private = self.write("private.yaml", json.dumps({"privacy": [LEFT_HALF]}))
        self.tool("ffmpeg", "-i", self.clip(), *ENCODINGS["mjpeg.avi"], "mjpeg.avi")
        for name in "walk.mp4", "mjpeg.avi":
            service.text("cameras", "add", name, name, "--settings", private, "--evidence", "picture,clip",
                         "--post-roll", "0", "--set", "motion.gap_seconds=0.3")
        self.refuse(["cameras", "update", "--server", service.grpc, "walk.mp4", "--pre-roll", "61"],
                    "from 0 to 60")

        for name in "walk.mp4", "mjpeg.avi":
            event = self.event_with(service, name, "PICTURE", "CLIP")
            for kind, mime_type in ("PICTURE", "image/jpeg"), ("CLIP", "video/mp4"):
                evidence = service.call("GetEvidence", event_id=event["id"], kind=kind)
                self.assertEqual(evidence["mime_type"], mime_type)
                self.assertLess(self.left_contrast(evidence["data"]), 8)


class SnapshotTest(PictureTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self, "--media-root", ".")
        self.service.call("CreateCamera", camera_id="door", camera={"uri": self.clip()})
        self.service.wait_for_frames("door")

    def thumbnails(self, *cameras):
        reply = self.service.call("BatchGetThumbnails", cameras=cameras)
        return {thumbnail["camera"]: thumbnail["jpeg"] for thumbnail in reply["thumbnails"]}

    def test_no_cached_thumbnail_outlives_a_new_privacy_area(self):
        self.service.call("CreateCamera", camera_id="paused", camera={"uri": "walk.mp4", "paused": True})
        # A custom filter rules colour out, as a request for many cameras does.
        custom = {"filter": {"kind": "CUSTOM", "rows": [{"weights": [1]}]}}
        self.service.call("CreateCamera", camera_id="gray", camera={"uri": "walk.mp4", "analysis": custom})
        eventually(lambda: list(self.thumbnails("door", "gray", "paused", "absent")) == ["door", "gray"])
        for camera in ("door", "gray"):
            self.assertGreater(self.left_contrast(eventually(lambda: self.thumbnails(camera))[camera]), 40)
            private = {"name": f"cameras/{camera}", "analysis": {"privacy": [LEFT_HALF]}}
            self.service.call("UpdateCamera", camera=private)
            self.assertLess(self.left_contrast(eventually(lambda: self.thumbnails(camera))[camera]), 8)
        with self.assertRaisesRegex(Refused, "at most 1000"):
            self.thumbnails(*["door"] * 1001)

    def test_layers_boxes_and_tracks_come_with_a_shrunk_picture(self):
        def tracked():
            reply = self.service.call("GetSnapshot", name="cameras/door", layers=["MASK", "EDGES"],
                                      max_side=160)
            return reply["tracks"] and reply["boxes"] and reply
        snapshot = eventually(tracked)
        self.assertEqual(snapshot["source_size"], {"width": 320, "height": 240})
        for picture in (snapshot, *snapshot["layers"]):
            self.assertEqual(picture["size"], {"width": 160, "height": 120})
        self.assertEqual([layer["kind"] for layer in snapshot["layers"]], ["MASK", "EDGES"])

        mask = self.tool("ffmpeg", "-i", "-", "-f", "rawvideo", "-",
                         given=base64.b64decode(snapshot["layers"][0]["data"]))
        box = snapshot["boxes"][0]
        row = (box["y"] + box["height"] // 2) // 2 * 160
        self.assertEqual(set(mask), {0, 255})
        self.assertIn(255, mask[row + box["x"] // 2:row + (box["x"] + box["width"]) // 2 + 1])


if __name__ == "__main__":
    unittest.main()
