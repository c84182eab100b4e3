"""A camera's proper view and its tampering follow it from worker to worker."""

import base64
import unittest

from controller_rig import ControllerTest
from program import eventually, polygon
from scenarios import ScenarioTest


class FleetViewsTest(ControllerTest, ScenarioTest):
    def show(self, happenings):
        """To whichever worker opens the camera next."""
        (self.folder / self.scenario(10, happenings)).replace(self.folder / "door.mkv")

    def start(self):
        self.show("noise")
        self.controller, *workers = self.fleet()
        self.workers = dict(zip(("north", "south"), workers))
        self.controller.call("CreateCamera", camera_id="door", force=True, camera={
            "uri": "door.mkv", "analysis": {"tamper": {"min_duration_seconds": 1}}})
        eventually(lambda: self.door()["worker"])
        self.assertEqual(self.tampering_on(self.door()["worker"]), "KIND_UNSPECIFIED")

    def door(self):
        return self.controller.camera("door")

    def other(self):
        return "south" if self.door()["worker"] == "north" else "north"

    def tampering_on(self, worker):
        """After five seconds of video there."""
        eventually(lambda: self.controller.streams_on("door", worker)
                   and int(self.door()["frames"]["analyzed"]) >= 50)
        return self.door()["tampering"]

    def move(self):
        target = self.other()
        self.controller.call("MoveCamera", name="cameras/door", device=target, force=True)
        return self.tampering_on(target)

    def stored(self):
        uid = self.cluster.request("GET", f"{self.resources}/door")["metadata"]["uid"]
        path = self.cluster.path(f"cameraviews/door-{uid[:8]}", "/apis/ocelli.io/v1")
        return self.cluster.request("GET", path)

    def test_a_camera_that_is_turned_as_it_moves_stays_so_after_a_drain_until_it_is_accepted(self):
        self.start()
        self.show("noise turn")
        self.assertEqual(self.move(), "MOVED")

        drained, target = self.door()["worker"], self.other()
        self.assertEqual(self.workers[drained].stop(), 0)
        self.assertEqual(self.tampering_on(target), "MOVED")

        # The worker that returns has the old view on its disk, with the tampering open.
        self.worker(drained)
        eventually(lambda: self.controller.call("GetSystem")["fleet"]["workers"] == 2)
        before = self.stored()["view"]
        self.controller.call("AcceptView", name="cameras/door")
        eventually(lambda: self.stored()["view"] != before)
        self.assertEqual(self.move(), "KIND_UNSPECIFIED")

    def test_a_cover_outlasts_the_death_of_its_worker_but_not_a_new_source(self):
        self.start()
        self.show("noise cover@1")
        for paused in True, False:
            self.controller.call("UpdateCamera", camera={"name": "cameras/door", "paused": paused},
                                 update_mask="paused")
            eventually(lambda: (self.door()["state"] == "PAUSED") == paused)
        eventually(lambda: self.door()["tampering"] == "COVERED")
        self.show("noise cover")
        target = self.other()
        self.workers[self.door()["worker"]].process.kill()
        self.assertEqual(self.tampering_on(target), "COVERED")

        self.scenario(10, "noise turn", name="yard.mkv")
        self.controller.call("UpdateCamera", camera={"name": "cameras/door", "uri": "yard.mkv"},
                             update_mask="uri")
        eventually(lambda: self.stored()["source"] == "yard.mkv")
        self.assertEqual(self.door()["tampering"], "KIND_UNSPECIFIED")

    def test_a_privacy_area_leaves_the_stored_view_though_the_camera_is_paused(self):
        self.start()
        first = self.stored()
        self.assertEqual(first["metadata"]["ownerReferences"][0]["name"], "door")
        self.assertGreater(len(set(base64.b64decode(first["view"])[-11520:])), 100)
        self.cluster.request("PATCH", f"{self.resources}/door", {"spec": {
            "paused": True, "analysis": {"privacy": [polygon((0, 0), (1, 0), (1, 1), (0, 1))]}}})
        eventually(lambda: set(base64.b64decode(self.stored()["view"])[-11520:]) == {0})


if __name__ == "__main__":
    unittest.main()
