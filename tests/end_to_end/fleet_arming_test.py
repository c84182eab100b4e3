"""Arming on command in a fleet, over real workers and a real Kubernetes API server."""

import unittest

from controller_rig import Controller, ControllerTest
from program import eventually, polygon

YARD = {"id": "yard", **polygon((0, 0), (1, 0), (1, 1), (0, 1)), "report": "occupancy", "clearSeconds": 600,
        "cooldownSeconds": 60, "schedule": {}}


class FleetArmingTest(ControllerTest):
    def test_a_command_goes_through_any_controller_and_follows_the_camera(self):
        def alarms(kind="ZONE_OCCUPIED"):
            return first.call("ListEvents", types=[kind])["events"]

        def add(name, **spec):
            self.cluster.request("POST", self.resources, {
                "apiVersion": "ocelli.io/v1", "kind": "Camera", "metadata": {"name": name},
                "spec": {"uri": "walk.mp4", "labels": {"site": "a"}, "analysis": {"zones": [YARD]}, **spec}})

        def armed(name):
            camera = first.camera(name)
            return camera["armed"], camera["zones_armed"]["yard"], camera.get("arming", {}).get("mode")

        first, *_ = self.fleet()
        second = Controller(self, "second")
        add("door")
        add("waiting", nodeSelector={"example.com/site": "nowhere"})
        [alarm] = eventually(alarms)
        eventually(lambda: len(second.call("ListCameras")["cameras"]) == 2)
        etag = first.camera("door")["etag"]

        self.assertEqual(second.json("disarm", "--label", "site=a", "--for", "1h")["cameras"],
                         ["door", "waiting"])
        self.assertEqual(armed("door"), (False, False, "DISARMED"))
        eventually(lambda: armed("waiting") == (False, False, "DISARMED"))
        self.assertEqual(first.camera("door")["etag"], etag)
        self.assertEqual(eventually(lambda: alarms("ZONE_CLEARED"))[0]["visit"]["reason"],
                         "the camera was disarmed")
        self.refuse(["arm", "door", "none", "--server", first.grpc], "no camera 'none'")

        first.text("cameras", "update", "door", "--priority", "1")
        other = "south" if alarm["worker"] == "north" else "north"
        eventually(lambda: not self.ocelli("cameras", "move", "door", other, "--force",
                                           "--server", first.grpc).returncode)
        eventually(lambda: first.streams_on("door", other) and first.camera("door")["occupancy"]["yard"])
        self.assertEqual((armed("door"), len(alarms())), ((False, False, "DISARMED"), 1))

        first.text("arm", "door")
        self.assertEqual(first.camera("door")["arming"], {"mode": "ARMED"})
        eventually(lambda: len(alarms()) == 2)
        first.text("arm", "--all", "--on-schedule")
        eventually(lambda: armed("door") == armed("waiting") == (True, True, None))
        self.assertNotIn("arming", self.cluster.request("GET", f"{self.resources}/door")["status"])


if __name__ == "__main__":
    unittest.main()
