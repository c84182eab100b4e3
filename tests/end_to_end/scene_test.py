"""Tracks, zones, lines, privacy, pausing and schedules."""

import json
import unittest
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from program import ANY_PORT, Background, ProgramTest, Service, eventually


def rectangle(left, top, right, bottom):
    return [{"x": x, "y": y} for x, y in ((left, top), (right, top), (right, bottom), (left, bottom))]


# In the clip, one figure walks to the right through the upper half, and one to the left through the lower.
GATE = {"id": "gate", "start": {"x": 0.5, "y": 0}, "end": {"x": 0.5, "y": 0.5}}
YARD = {"id": "yard", "polygon": rectangle(0.55, 0.5, 0.8, 1)}
EVERYTHING = {"id": "all", "polygon": rectangle(0, 0, 1, 1), "gap_seconds": 600}


class SceneTest(ProgramTest):
    def settings(self, **settings):
        return self.write("settings.yaml", json.dumps(settings))

    def analyze(self, **settings):
        text = self.succeed("analyze", "walk.mp4", "--settings", self.settings(**settings),
                            "--events", "events.jsonl", "--tracks", "out/tracks.txt")
        events = map(json.loads, (self.folder / "events.jsonl").read_text().splitlines())
        return text, [event for event in events if "motion" not in event]

    def test_a_clip_gives_tracks_visits_and_crossings_at_any_rate_and_size(self):
        self.clip()
        times = []
        for settings in {}, {"fps": 5, "max_side": 160}:
            text, events = self.analyze(zones=[YARD], lines=[GATE], **settings)
            self.assertIn("Zone yard: 1 visit.\nLine gate: 1 forward, 0 backward.\n", text)
            self.assertEqual([event["type"] for event in events],
                             ["ZONE_ENTERED", "LINE_CROSSED", "ZONE_LEFT"])
            entered, crossed, left = events
            self.assertEqual(entered["visit"]["track"]["id"], left["visit"]["track"]["id"])
            self.assertEqual(crossed["crossing"]["direction"], "FORWARD")
            times.append([event["offset_seconds"] for event in events])

            written = (self.folder / "out/tracks.txt").read_text()
            rows = [list(map(int, row.split(","))) for row in written.split()]
            self.assertEqual({row[1] for row in rows}, {1, 2})
            upper = next(row for row in rows if row[:2] == [31, int(crossed["crossing"]["track"]["id"])])
            for found, true in zip(upper[2:], (160, 30, 26, 60, 1, -1, -1, -1), strict=True):
                self.assertAlmostEqual(found, true, delta=6)
        for at_ten, at_five in zip(*times):
            self.assertAlmostEqual(at_ten, at_five, delta=0.5)

    def test_privacy_areas_are_blank_in_every_picture(self):
        private = self.settings(privacy=[{"polygon": rectangle(0, 0, 1, 1)}])
        self.succeed("analyze", self.clip(), "--settings", private, "--masks", "m", "--edges", "e",
                     "--video", "drawn.mp4")
        self.assertEqual(len({file.read_bytes() for file in self.folder.glob("[me]/*.png")}), 1)
        caption = self.write("caption.yaml", json.dumps({"ignore": [rectangle(0, 0, 1, 0.1)]}))
        self.assertIn(" 0 motion events", self.succeed("analyze", "drawn.mp4", "--settings", caption))

        service = Service(self, "--media-root", ".")
        cameras = {"a": "walk.mp4", "b": self.clip("other.mp4", seed=2)}
        for camera, clip in cameras.items():
            service.text("cameras", "add", camera, clip)
            service.wait_for_frames(camera)

        def different(kind):
            return len({service.json("snapshot", camera, "--kind", kind)["data"] for camera in cameras}) > 1

        self.assertTrue(all(map(different, ("picture", "analyzed", "edges"))))
        for camera in cameras:
            service.text("cameras", "update", camera, "--settings", private)
        self.assertFalse(any(map(different, ("picture", "analyzed", "edges", "mask"))))

    def test_a_bad_shape_is_refused_with_its_path_and_line(self):
        triangle = "[{x: 0, y: 0}, {x: 1, y: 0}, {x: 1, y: 1}]"
        for second, words in {
            "id: b, polygon: [{x: 0, y: 0}, {x: 1, y: 1}]": "polygon must have 3 to 64 points, not 2",
            "id: b, polygon: [{x: 0, y: 0}, {x: 640, y: 0}, {x: 1, y: 1}]": "polygon[1].x must be a share",
            "id: b, polygon: [{x: 0, y: 0}, {x: 1}, {x: 1, y: 1}]": "polygon[1].y is missing",
            "id: b, polygon: [{x: 0, y: 0}, {x: 0.5, y: 0.5}, {x: 1, y: 1}]": "polygon encloses nothing",
            f"id: a, polygon: {triangle}": "id is 'a', which zones[0] has already",
            f"id: a/b, polygon: {triangle}": "id must be 1 to 63 letters",
            f"id: b, polygon: {triangle}, gap_seconds: -1": "gap_seconds must be from 0",
        }.items():
            bad = self.write("bad.yaml", f"zones:\n- {{id: a, polygon: {triangle}}}\n- {{{second}}}\n")
            self.refuse(["analyze", "walk.mp4", "--settings", bad], "bad.yaml, line 3: zones[1]." + words)
        for settings, words in (({"lines": [{**GATE, "end": GATE["start"]}]}, "lines[0].end must differ"),
                                ({"lines": [{"id": "gate"}]}, "lines[0].start is missing"),
                                ({"privacy": [rectangle(0, 0, 1, 1)] * 33}, "privacy must hold at most 32")):
            self.refuse(["analyze", "walk.mp4", "--settings", self.settings(**settings)], words)

    def test_a_live_camera_counts_and_is_paused_across_a_restart(self):
        uri = Background(self, "simulate", self.clip(), "--listen", ANY_PORT).next()["uris"][0]
        service = Service(self)
        follower = Background(self, "events", "--follow", "--limit", "0", "--server", service.grpc)
        service.text("cameras", "add", "door", uri, "--set", f"zones={json.dumps([EVERYTHING])}")
        service.text("cameras", "update", "door", "--set", f"lines={json.dumps([GATE])}")
        follower.next(lambda event: event["type"] == "LINE_CROSSED")
        self.assertRegex(service.text("cameras", "get", "door"), r"all: \d+ tracks? inside\nLine +gate: ")

        paused = service.json("cameras", "update", "door", "--pause")
        self.assertEqual((paused["state"], paused["active_device"]), ("PAUSED", "cpu"))
        counts = paused["crossings"]["gate"]
        self.assertGreater(int(counts["forward"]) + int(counts["backward"]), 0)
        self.assertEqual(paused["effective_analysis"]["lines"],
                         [{**GATE, "direction": "BOTH", "classes": [], "cooldown_seconds": 0}])
        follower.next(lambda event: event.get("state_change", {}).get("state") == "PAUSED")
        entered, left = ({event["visit"]["track"]["id"]
                          for event in service.json("events", "--type", kind)["events"]}
                         for kind in ("zone_entered", "zone_left"))
        self.assertTrue(entered)
        self.assertEqual(entered, left)
        self.assertRegex(service.text("events"), r"LINE_CROSSED +gate \w+ward, track \d")
        self.refuse(["snapshot", "door", "--server", service.grpc], "paused")
        self.assertEqual(service.stop(), 0)

        service = Service(self)
        self.assertEqual(service.json("cameras", "update", "door", "--set", "fps=5")["state"], "PAUSED")
        service.text("cameras", "update", "door", "--resume")
        service.wait_for_frames("door")

    def test_a_schedule_arms_a_camera_in_its_own_time_zone(self):
        now = datetime.now(ZoneInfo("Asia/Tokyo"))
        start, end = (f"{now + timedelta(hours=hours):%H:%M}" for hours in (-1, 1))
        config = self.write("ocelli.yaml", json.dumps({"media_root": ".", "cameras": [
            {"id": "door", "uri": self.clip(), "analysis": {"lines": [GATE]},
             "schedule": {"periods": [{"start": start, "end": end}]}},
            {"id": "idle", "uri": "walk.mp4", "paused": True,
             "schedule": {"periods": [{"days": ["Monday", "friday"], "start": "8:00", "end": "24:00"}]}}]}))
        service = Service(self, "--config", config)
        self.assertRegex(service.text("cameras", "list"), r"(?s)door .* disarmed.*idle +PAUSED")
        self.assertIn("armed mon,fri 8:00-24:00 (UTC)", service.text("cameras", "get", "idle"))
        eventually(lambda: int(service.json("cameras", "get", "door")["crossings"]["gate"]["forward"]))
        reported = {event["type"] for event in service.json("events")["events"]}
        self.assertEqual(reported, {"CAMERA_STATE_CHANGED"})

        self.assertTrue(service.json("cameras", "update", "door", "--time-zone", "Asia/Tokyo")["armed"])
        eventually(lambda: service.json("events", "--type", "line_crossed")["events"])

        periods = service.json("cameras", "update", "idle", "--schedule", "Sat-Mon 22:00-06:00",
                               "--schedule", "wednesday")["schedule"]["periods"]
        self.assertEqual(periods, [
            {"days": ["SATURDAY", "SUNDAY", "MONDAY"], "start": "22:00", "end": "06:00"},
            {"days": ["WEDNESDAY"], "start": "00:00", "end": "24:00"}])
        self.assertTrue(service.json("cameras", "update", "idle", "--clear-schedule")["armed"])
        update = ["cameras", "update", "idle", "--server", service.grpc]
        self.refuse([*update, "--time-zone", "Paris"], "schedule.time_zone", "'Paris'")
        self.refuse([*update, "--schedule", "mon 8:00-25:00"], "schedule.periods[0].end", "'25:00'")
        self.refuse([*update, "--schedule", "weekdays 8:00-9:00"], "'weekdays'", code=2)


if __name__ == "__main__":
    unittest.main()
