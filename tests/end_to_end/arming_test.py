"""Occupancy, cooldowns, schedules of shapes, and arming on command, on one machine."""

import json
import unittest
from base64 import b64decode
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from camera_rig import CameraTest, Fault, clip
from program import Service, eventually, polygon

EVERYWHERE = polygon((0, 0), (1, 0), (1, 1), (0, 1))
GATE = {"id": "gate", "start": {"x": 0.5, "y": 0}, "end": {"x": 0.5, "y": 0.5}}
NIGHT = {"periods": [{"start": "22:00", "end": "06:00"}]}


def not_now():
    """A schedule that arms in six hours."""
    start = datetime.now(timezone.utc) + timedelta(hours=6)
    return {"time_zone": "UTC", "periods": [{"start": f"{start:%H}:00", "end": f"{start:%H}:30"}]}


class ArmingTest(CameraTest):
    def test_a_clip_is_held_against_the_schedules_once_its_time_is_known(self):
        self.environment["TZ"] = "Asia/Tokyo"
        settings = self.write("a.yaml", json.dumps({
            "zones": [{"id": "yard", **EVERYWHERE, "report": "both", "schedule": NIGHT}], "lines": [GATE]}))
        analyze = ["analyze", self.clip(), "--settings", settings]
        armed = "Zone yard: 2 visits, occupied 1 time.\nLine gate: 1 forward"
        self.assertIn(armed, self.succeed(*analyze))
        self.assertIn(armed, self.succeed(*analyze, "--start-time", "2027-01-04T23:00:00+09:00"))
        self.assertIn("Zone yard: 0 visits, occupied 0 times.\nLine gate: 1 forward",
                      self.succeed(*analyze, "--start-time", "2027-01-04T23:00:00Z"))

    def test_a_zone_alarms_once_with_its_evidence_and_obeys_commands_through_a_crash(self):
        self.clip()
        analysis = {"zones": [{"id": "yard", **EVERYWHERE, "report": "occupancy", "clear_seconds": 600}],
                    "lines": [{**GATE, "schedule": not_now()}]}
        service = self.serve({"yard": {"uri": "walk.mp4", "analysis": analysis, "labels": {"site": "north"},
                                       "evidence": {"picture": True, "clip": True, "post_roll_seconds": 0}}},
                             media_root=".")
        forward = 'ocelli_line_direction_crossings_total{camera="yard",line="gate",direction="forward"}'
        eventually(lambda: service.metrics()[forward] >= 2)
        [occupied] = self.events("ZONE_OCCUPIED")
        self.assertEqual([self.events(kind) for kind in ("ZONE_ENTERED", "ZONE_CLEARED", "LINE_CROSSED")],
                         [[], [], []])
        eventually(lambda: service.metrics()['ocelli_zone_occupancy{camera="yard",zone="yard"}'])
        self.assertIn("armed, but for gate", service.text("cameras", "list"))

        self.assertEqual(service.text("disarm", "--label", "site=north"),
                         "Camera yard is disarmed until the next command.\n")
        [cleared] = eventually(lambda: self.events("ZONE_CLEARED"))
        self.assertEqual((cleared["visit"]["reason"], cleared["visit"]["track"]["id"]),
                         ("the camera was disarmed", occupied["visit"]["track"]["id"]))
        eventually(lambda: len(self.events("ZONE_OCCUPIED")[0]["evidence"]) == 2)
        picture = service.call("GetEvidence", event_id=occupied["id"], kind="PICTURE")
        self.assertEqual(b64decode(picture["data"])[:2], b"\xff\xd8")
        service.text("evidence", occupied["id"], "--clip")
        [video] = self.folder.glob(occupied["id"] + "*.mp4")
        frames = json.loads(self.succeed("analyze", video, "--json"))["decoded_frames"]
        self.assertGreaterEqual(int(frames), int(cleared["frame"]) - int(occupied["frame"]))
        self.assertEqual([value for name, value in service.metrics().items() if "_armed{" in name], [0, 0, 0])

        service.text("arm", "--all", "--for", "2h")
        eventually(lambda: len(self.events("ZONE_OCCUPIED")) == 2 and self.events("LINE_CROSSED"))
        command = self.get("yard")["arming"]
        service.process.kill()
        service.process.wait()
        service = self.service = Service(self, "--config", "ocelli.yaml")
        self.assertEqual(self.events("ZONE_CLEARED")[1]["visit"]["reason"],
                         "the service stopped unexpectedly")
        self.assertEqual((self.get("yard")["arming"], self.get("yard")["lines_armed"]),
                         (command, {"gate": True}))
        service.text("arm", "yard", "--on-schedule")
        self.assertEqual((self.get("yard").get("arming"), self.get("yard")["lines_armed"]),
                         (None, {"gate": False}))

    def test_a_reconnection_is_no_second_alarm_but_a_long_outage_or_a_pause_clears_the_zone(self):
        source = self.camera(clip(scene="busy", frames=40))
        self.fake_clock(0)
        zone = {"id": "yard", **EVERYWHERE, "report": "both", "clear_seconds": 600}
        service = self.serve({"yard": {"uri": source.uri(), "analysis": {"zones": [zone]}}})
        eventually(lambda: self.events("ZONE_OCCUPIED"))
        source.fault = Fault.GONE
        self.await_state("yard", "OFFLINE")
        visits = len(self.events("ZONE_ENTERED"))
        source.fault = Fault.NONE
        eventually(lambda: len(self.events("ZONE_ENTERED")) > visits)
        self.assertEqual((len(self.events("ZONE_OCCUPIED")), self.events("ZONE_CLEARED")), (1, []))

        source.fault = Fault.GONE
        self.await_state("yard", "OFFLINE")
        self.fake_clock(31)
        [cleared] = eventually(lambda: self.events("ZONE_CLEARED"))
        self.assertIn("stopped streaming", cleared["visit"]["reason"])
        source.fault = Fault.NONE
        eventually(lambda: len(self.events("ZONE_OCCUPIED")) == 2)
        service.text("cameras", "update", "yard", "--pause")
        self.assertIn("paused", eventually(lambda: self.events("ZONE_CLEARED")[1:])[0]["visit"]["reason"])

    def test_the_settings_go_through_flags_and_lists_and_a_command_does_not(self):
        service = self.service = Service(self)
        self.environment["TZ"] = "Asia/Tokyo"
        zone = {"id": "yard", **EVERYWHERE, "report": "occupancy", "clear_seconds": 3, "cooldown_seconds": 60,
                "schedule": NIGHT}
        service.text("cameras", "add", "a", "rtsp://" + self.closed_port(), "--pause",
                     "--set", "lines=" + json.dumps([{**GATE, "cooldown_seconds": 5, "schedule": {}}]))
        service.text("cameras", "update", "a", "--set", "zones=" + json.dumps([zone]))
        self.assertIn("armed 22:00-06:00 (Asia/Tokyo)", service.text("cameras", "get", "a"))
        given = self.get("a")

        self.assertIn("would be disarmed", service.text("disarm", "a", "--dry-run"))
        self.assertTrue(self.get("a")["armed"])
        passed = datetime.now(ZoneInfo("Asia/Tokyo")).replace(second=0, microsecond=0) - timedelta(hours=1)
        service.text("disarm", "a", "--until", f"{passed:%H:%M}")
        self.assertEqual(datetime.fromisoformat(self.get("a")["arming"]["until"]), passed + timedelta(days=1))
        self.assertRegex(service.text("cameras", "list"), f"disarmed until .* {passed:%H:%M}:00 Asia/Tokyo")

        for name in "cameras.csv", "cameras.yaml":
            service.text("cameras", "export", name)
            self.assertNotIn("disarmed", (self.folder / name).read_text().lower())
            service.text("cameras", "update", "a", "--set", "zones=", "--set", "lines=")
            service.text("cameras", "import", name, "--replace")
            camera = self.get("a")
            self.assertEqual((camera["analysis"], camera["schedule"], camera["lines_armed"]),
                             (given["analysis"], given["schedule"], {"gate": False}))

        for flags, words, code in ((["arm"], "--all", 2), (["arm", "a", "--all"], "--all", 2),
                                   (["arm", "a", "--for", "2:00"], "duration", 2),
                                   (["arm", "--label", "site"], "KEY=VALUE", 2),
                                   (["arm", "a", "--on-schedule", "--for", "1h"], "--for", 2),
                                   (["arm", "a", "b"], "no camera 'b'", 1),
                                   (["arm", "--label", "site=x"], "no camera has the label 'site=x'", 1)):
            self.refuse([*flags, "--server", service.grpc], words, code=code)
        self.assertFalse(self.get("a")["armed"])


if __name__ == "__main__":
    unittest.main()
