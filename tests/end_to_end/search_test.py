"""What was in a corner is found afterwards, with its evidence, and also after a crash and from a backup."""

import json
import shutil
import time
import unittest
import urllib.request

from footage import decode
from program import PATIENCE, SOURCE, Refused, Service, eventually, polygon
from search_rig import BOTTOM_RIGHT, MIDDLE, TOP_LEFT, SearchTest, moments, rectangle, search, seconds

STORED = SOURCE / "tests/end_to_end/stored/search"
YARD = "cameras/yard"


def spans(found):
    return [(moment["start_time"], moment["end_time"]) for moment in found]


class OneMachineTest(SearchTest):
    def serve(self, **config):
        self.write("ocelli.yaml", json.dumps({"media_root": ".", **config}))
        return Service(self, "--no-shedding", "--config", "ocelli.yaml")

    def test_from_the_first_moment_to_its_erasure(self):
        self.camera = self.corners()
        self.camera["analysis"]["zones"] = [{"id": "shed", **TOP_LEFT}]
        service = self.serve(model="tiny.onnx")
        service.call("CreateCamera", camera_id="yard", camera=self.camera)
        self.moment = eventually(lambda: self.filmed(service))[0]
        self.then = {key: self.moment[key] for key in ("start_time", "end_time")}
        self.check_regions_and_classes(service)
        self.check_evidence(service)
        self.check_command(service)
        service = self.check_crash(service)
        self.succeed("backup", "whole/", "--state", "state")
        self.check_privacy(service)
        self.check_erasure(service)
        service.stop()
        self.succeed("restore", "whole", "--state", "state")
        self.assertEqual(spans(moments(self.serve(), TOP_LEFT, **self.then)), spans([self.moment]))

    def check_regions_and_classes(self, service):
        self.assertEqual(moments(service, MIDDLE), [])
        for region, there, absent in (TOP_LEFT, "PERSON", "VEHICLE"), (BOTTOM_RIGHT, "VEHICLE", "PERSON"):
            first = eventually(lambda: moments(service, region, classes=[there]))[0]
            self.assertEqual({path["class"] for path in first["paths"]}, {there})
            self.assertEqual(moments(service, region, classes=[absent]), [])
        self.assertEqual(moments(service, TOP_LEFT, min_duration_seconds=3600), [])
        self.assertGreater(self.moment["peak_share"], 0.1)
        points = self.moment["paths"][0]["points"]
        self.assertLess(points[0]["x"], points[-1]["x"])

    def check_evidence(self, service):
        event = self.moment["events"][0]
        self.assertIn(event, service.events())
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{service.http}{self.moment['video_path']}", timeout=PATIENCE) as video:
            self.assertTrue(any(frame.shade(0.15, 0.15) > 200 for frame in decode(video.read())))

    def check_command(self, service):
        then = ["--since", self.moment["start_time"], "--until", self.moment["end_time"]]
        for flags in (["--zone", "shed"], ["--region", "0.4,0.35,0,0"], ["--region", json.dumps(TOP_LEFT)],
                      ["--region", "0,0 0.4,0 0.4,0.35 0,0.35"]):
            found = service.json("search", "yard", *flags, *then)["moments"]
            self.assertEqual(spans(found), spans([self.moment]), flags)
        text = service.text("search", "yard", "--zone", "shed", "--class", "person", "--since", "1h")
        self.assertRegex(text, r"\d s .* \d person +[0-9a-f]{12} +picture, clip.* kept\n")
        self.assertIn("NOT WATCHED", text)
        self.refuse(["search", "yard", "--zone", "gate", "--server", service.grpc], "no zone", "shed")
        self.assertIn("no camera", self.ocelli("search", "yart", "--server", service.grpc).stderr)

    def check_crash(self, service):
        def journal_bytes():
            return service.call("GetSystem")["storage"]["search_bytes"]

        for _ in range(2):  # so that all until now has been written
            before = journal_bytes()
            eventually(lambda: journal_bytes() != before)
        service.process.kill()
        service.process.wait()
        killed = time.time()
        service = self.serve(search={"enabled": False})
        self.assertRaisesRegex(Refused, "search.enabled is false", search, service, TOP_LEFT)
        service.call("UpdateCamera", camera={"name": YARD, "paused": True}, update_mask="paused")
        service.stop()
        service = self.serve()
        self.assertEqual(spans(moments(service, TOP_LEFT, **self.then)), spans([self.moment]))
        gap = eventually(lambda: search(service, TOP_LEFT, start_time=self.moment["end_time"])["not_watched"])
        self.assertAlmostEqual(seconds(gap[-1]["start_time"]), killed - 4, delta=6)
        return service

    def check_privacy(self, service):
        service.call("UpdateCamera", camera={"name": YARD, "analysis": {"privacy": [TOP_LEFT]}},
                     update_mask="analysis.privacy")
        for removed in False, True:
            if removed:
                service.call("DeleteCamera", name=YARD)
            for classes in [], ["PERSON"]:
                self.assertEqual(moments(service, rectangle(0, 0, 1, 0.5), classes=classes), [])
            self.assertEqual(moments(service, None, classes=["PERSON"]), [])
            [whole] = moments(service, None, **self.then)
            self.assertTrue(all(point["y"] > 0.5 for path in whole["paths"] for point in path["points"]))
            self.assertEqual((whole["video_path"], whole["events"][0]["clip_withheld"]), ("", True))

    def check_erasure(self, service):
        service.call("DeleteEvidence", camera="yard", validate_only=True)
        self.assertTrue(moments(service, BOTTOM_RIGHT))
        service.call("DeleteEvidence", camera="yard")
        found = search(service, BOTTOM_RIGHT)
        self.assertEqual((found["moments"], len(found["not_watched"])), ([], 1))

    def test_the_first_format_opens_in_pages_and_wrong_requests_are_refused(self):
        """The folder is what a killed service left, and expected.json its answer. Neither ever changes."""
        shutil.copytree(STORED / "state", self.folder / "state")
        service = self.serve()
        for expected in json.loads((STORED / "expected.json").read_text()):
            found, token = [], ""
            for _ in expected["moments"]:
                page = service.call("SearchMoments", **expected["request"], page_size=1, page_token=token)
                found, token = found + page["moments"], page["next_page_token"]
            self.assertEqual(token, "")
            self.assertEqual([{key: moment[key] for key in expected["moments"][0]} for moment in found],
                             expected["moments"])

        for words, request in {
                "region.polygon must have 3 to 64": {"region": polygon((0, 0), (1, 1))},
                "region.polygon encloses nothing": {"region": rectangle(0, 0, 0, 1)},
                r"region.polygon\[1\].x must be a share": {"region": rectangle(0, 0, 640, 1)},
                "privacy": {"privacy": [TOP_LEFT] * 33},
                "at most 366 days": {"start_time": "2001-01-01T00:00:00Z"},
                "must not be after": {"start_time": "9999-01-01T00:00:00Z"},
                "min_duration_seconds": {"min_duration_seconds": -1},
                "page_token": {"page_token": "abc"}}.items():
            with self.assertRaisesRegex(Refused, f"INVALID_ARGUMENT.*{words}"):
                service.call("SearchMoments", name=YARD, **request)
        self.refuse(["search", "yard", "--region", "0,0,640,480"], "--region", "from 0 to 1", code=2)


if __name__ == "__main__":
    unittest.main()
