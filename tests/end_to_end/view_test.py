"""Tampering, frozen pictures and heat maps of running cameras."""

import shlex
import unittest

from program import Service, eventually
from scenarios import ScenarioTest, name_of


class ViewTest(ScenarioTest):
    def serve(self):
        self.service = Service(self, "--media-root", ".")

    def add(self, camera, settings="{}"):
        self.service.text("cameras", "add", camera, f"{camera}.mkv",
                          "--settings", self.write("s.yaml", settings))

    def camera(self, camera="door"):
        return self.service.call("GetCamera", name=f"cameras/{camera}")

    def watch_for(self, frames):
        first = int(self.camera()["frames"]["analyzed"])
        eventually(lambda: int(self.camera()["frames"]["analyzed"]) >= first + frames)

    def tamper_events(self):
        return [(name_of(event), event["tampering"]["reason"])
                for event in self.service.events() if "tampering" in event]

    def test_tampering_lasts_across_restarts_and_reconnections_until_the_view_is_accepted(self):
        self.scenario(10, "noise", name="door.mkv")
        self.serve()
        self.add("door", "tamper: {min_duration_seconds: 1}")
        self.watch_for(20)
        self.assertEqual(self.service.stop(), 0)

        self.scenario(10, "noise turn", name="door.mkv")
        self.serve()
        eventually(lambda: self.camera()["tampering"] == "MOVED")
        for paused in True, False:
            self.service.call("UpdateCamera", camera={"name": "cameras/door", "paused": paused},
                              update_mask="paused")
        self.watch_for(10)
        self.assertEqual(self.tamper_events(), [("TAMPER_STARTED MOVED", "")])

        self.service.text("cameras", "accept-view", "door")
        eventually(lambda: ("TAMPER_ENDED MOVED", "the view was accepted") in self.tamper_events())
        self.assertEqual(self.camera()["tampering"], "KIND_UNSPECIFIED")
        self.service.process.kill()
        self.service.process.wait()
        self.serve()
        self.watch_for(30)
        self.assertEqual(len(self.tamper_events()), 2)

        eventually((self.folder / "state/views/door.view").exists)
        self.service.text("cameras", "remove", "door")
        self.assertEqual(list((self.folder / "state/views").glob("*.view")), [])
        for command in "accept-view", "activity":
            self.refuse(["cameras", command, "door", "--server", self.service.grpc], "no camera", "door")

    def test_a_frozen_camera_a_clock_and_a_private_path(self):
        self.scenario(10, "noise freeze", name="stuck.mkv", codec="mjpeg")
        self.scenario(4, "noise=1", name="quiet.mkv")
        self.scenario(20, "noise clock walker@2 walker@12", name="door.mkv")
        self.serve()
        for camera in "stuck", "quiet":
            self.add(camera, "tamper: {frozen_seconds: 3}")
        self.add("door")

        eventually(lambda: self.camera("stuck")["state"] == "FROZEN")
        self.service.text("snapshot", "stuck", "--output", "stuck.jpg")
        self.assertEqual(self.service.metrics()['ocelli_camera_up{camera="stuck"}'], 0)
        self.assertEqual(self.service.call("ListDevices")["devices"][0]["streaming_cameras"], 3)

        def activity():
            return self.service.call("GetActivity", name="cameras/door")

        def heat_of_path():
            return [activity()["cells"][22 * 64 + column] for column in (16, 48)]

        (area,) = eventually(lambda: activity()["suggested_ignore"])
        corner = area["polygon"][2]
        self.assertTrue(0.35 < corner["x"] < 0.6 and 0.15 < corner["y"] < 0.3, area)
        frozen = [event["camera"] for event in self.service.events() if name_of(event).endswith("FROZEN")]
        self.assertEqual(frozen, ["stuck"])
        self.assertTrue(all(heat_of_path()))

        advice = shlex.split(self.service.text("cameras", "activity", "door").splitlines()[-1])
        self.service.text(*advice[1:], "--set", "privacy=[{polygon: [{x: 0, y: 0.3}, {x: 0.5, y: 0.3}, "
                          "{x: 0.5, y: 1}, {x: 0, y: 1}]}]")
        self.assertEqual(activity()["suggested_ignore"], [])
        self.assertEqual([heat > 0 for heat in heat_of_path()], [False, True])

    def test_a_flag_is_suggested_for_ignoring_and_a_busy_path_is_not(self):
        walkers = " ".join(f"walker@{1 + 2 * i}" for i in range(12))
        self.scenario(30, f"noise flag {walkers}", name="door.mkv")
        self.serve()
        self.add("door")
        areas = eventually(lambda: self.service.call("GetActivity", name="cameras/door")["suggested_ignore"])
        (area,) = areas
        self.assertTrue(all(point["x"] > 0.65 and point["y"] < 0.35 for point in area["polygon"]), area)


if __name__ == "__main__":
    unittest.main()
