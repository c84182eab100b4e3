"""The commands that save pictures and video, and what they say of them."""

import base64
import json
import os
import subprocess
import unittest
from datetime import datetime, timedelta

from program import BUILD, ProgramTest, Service, eventually
from receivers import closed_address


def time_of(text):
    return datetime.fromisoformat(text)


class ExportTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self, "--media-root", ".")
        self.server = "--server", self.service.grpc

    def add(self, uri, main_uri=""):
        """Its one event lasts until it is paused."""
        self.service.call("CreateCamera", camera_id="door", camera={
            "uri": uri, "main_uri": main_uri, "analysis": {"motion": {"gap_seconds": 600}},
            "evidence": {"picture": True, "clip": True, "post_roll_seconds": 0}})
        return self.await_evidence("PICTURE")

    def await_evidence(self, kind):
        return eventually(lambda: [event for event in self.service.events() if kind in event["evidence"]])[0]

    def end_event(self):
        self.service.text("cameras", "update", "door", "--pause")
        return self.await_evidence("CLIP")["evidence_status"][1]

    def probe(self, file):
        shown = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", file],
                                        cwd=self.folder)
        return json.loads(shown)["streams"][0]

    def test_an_export_is_one_file_whose_gaps_are_named(self):
        subprocess.run(["ffmpeg", "-v", "error", "-i", self.clip(), "-c:v", "libx265", "-preset", "ultrafast",
                        "-g", "10",
                        "-x265-params", "log-level=0", "hevc.mp4"], cwd=self.folder, check=True)
        self.add("hevc.mp4")
        clip = self.end_event()
        start = time_of(clip["start_time"]) - timedelta(minutes=10)
        end = time_of(clip["end_time"]) + timedelta(minutes=1)
        export = "export", "door", "--from", start.isoformat(), "--to", end.isoformat()

        video = self.service.json(*export)
        file, [kept], (before, after) = video["part"]["file_name"], video["kept"], video["gaps"]
        self.assertEqual((self.folder / file).stat().st_size, int(video["part"]["size_bytes"]))
        self.assertEqual([time_of(gap[edge]) for gap in (before, after)
                          for edge in ("start_time", "end_time")],
                         [start, time_of(kept["start_time"]), time_of(kept["end_time"]), end])
        length = time_of(kept["end_time"]) - time_of(kept["start_time"])
        self.assertAlmostEqual(float(self.probe(file)["duration"]), length.total_seconds(), delta=0.5)
        self.assertEqual(self.probe(file)["codec_name"], "hevc")

        text = self.service.text(*export, "--h264", "-o", "plain.mp4")
        self.assertRegex(text, r"^Saved plain.mp4: .* of video in .*, with 2 gaps:\n +FROM ")
        self.assertIn(before["reason"], text)
        self.assertEqual(self.probe("plain.mp4")["codec_name"], "h264")
        piped = subprocess.run([BUILD / "ocelli", *export, "-o", "-", *self.server], capture_output=True,
                               check=True)
        self.assertEqual(piped.stdout, (self.folder / file).read_bytes())
        self.assertIn(b"2 gaps", piped.stderr)
        self.assertIn("1 gap", self.service.text("export", "door", "--from", "1h", "--to", kept["end_time"],
                                                 "-o", os.devnull))

        self.write("earlier.mp4", "precious")
        self.refuse(["export", "door", "--from", "3h", "--to", "2h", "-o", "earlier.mp4", *self.server],
                    "door")
        self.assertEqual((self.folder / "earlier.mp4").read_text(), "precious")
        self.refuse([*export, "-o", "/dev/full", *self.server], "cannot write /dev/full")
        self.refuse(["export", "door", "--from", "2d", "--to", "0s", *self.server], "24 hours")
        self.refuse(["export", "door", "--from", "1m", "--to", "2m", *self.server],
                    "--from must not be after --to", code=2)
        self.refuse(["export", "door", "--from", "noon", "--to", "2m", *self.server], "--from must be a time",
                    code=2)
        self.assertEqual(list(self.folder.glob("*.part")), [])

    def test_evidence_that_is_pending_degraded_or_lost_is_explained(self):
        event = self.add(self.clip(), f"rtsp://{closed_address()}/main")
        self.assertIn("picture degraded, clip pending", self.service.text("events"))
        self.refuse(["evidence", event["id"], "--clip", *self.server], "not finished yet")
        saved = self.ocelli("evidence", event["id"], *self.server)
        reason = event["evidence_status"][0]["reason"]
        self.assertEqual(saved.stderr, f"The picture is the analysed stream's, and degraded: {reason}.\n")
        self.assertEqual((self.folder / f"{event['id']}.jpg").read_bytes(),
                         base64.b64decode(self.service.json("evidence", event["id"])["data"]))

        small = self.ocelli("snapshot", "door", "--full-size", *self.server)
        self.assertRegex(small.stderr, "^This is the analysed stream's picture: .*main stream")
        self.assertIn("320x240", small.stdout)
        self.refuse(["snapshot", "door", "--full-size", "--kind", "mask", *self.server], "--full-size",
                    code=2)

        self.end_event()
        self.service.text("evidence", "delete", event["id"])
        self.assertIn("picture lost, clip lost", self.service.text("events"))
        [listed] = [each for each in self.service.events() if each["id"] == event["id"]]
        self.refuse(["evidence", event["id"], "--clip", *self.server], listed["evidence_status"][1]["reason"])

    def test_a_full_size_snapshot_is_the_main_streams(self):
        subprocess.run(["ffmpeg", "-v", "error", "-i", self.clip(), "-s", "640x480", "-preset", "ultrafast",
                        "-g", "10",
                        "main.mp4"], cwd=self.folder, check=True)
        self.add("walk.mp4", "main.mp4")
        result = self.ocelli("snapshot", "door", "--full-size", *self.server)
        self.assertEqual((result.stderr, self.probe("door.jpg")["width"]), ("", 640))


if __name__ == "__main__":
    unittest.main()
