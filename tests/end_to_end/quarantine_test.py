"""A camera that crashes its worker, beside cameras that do not."""

import signal
import time
import unittest

from camera_rig import CameraTest
from controller_rig import Controller, ControllerTest
from program import eventually

INNOCENT = ("gate", "hall", "yard")
SEARCH_SECONDS = 300


class QuarantineTest(ControllerTest, CameraTest):
    def crash_on_play(self, request):
        """No video is known to crash a decoder, so this camera has the worker that plays it killed."""
        if request.method == "PLAY" and self.harmful:
            self.north.process.send_signal(signal.SIGKILL)

    def state(self, name):
        return self.cluster.request("GET", f"{self.resources}/{name}")["status"]["state"]

    def restart_until(self, done):
        """As the kubelet does. Returns how often."""
        deadline, restarts = time.monotonic() + SEARCH_SECONDS, 0
        while not done():
            self.assertLess(time.monotonic(), deadline, f"after {restarts} crashes")
            if self.north.process.poll() is not None:
                self.north, restarts = self.worker("north"), restarts + 1
            self.assertLess(restarts, 12)
            time.sleep(0.2)
        return restarts

    def test_it_is_found_kept_apart_by_any_controller_and_released(self):
        self.harmful = False
        controller, self.north = Controller(self, "first"), self.worker("north")
        sound, harmful = self.camera(), self.camera(quirk=self.crash_on_play)
        for name in "door", *INNOCENT:
            controller.call("CreateCamera", camera_id=name, force=True,
                            camera={"uri": (harmful if name == "door" else sound).uri(name)})
        eventually(lambda: all(controller.streams_on(name, "north") for name in ("door", *INNOCENT)))

        self.harmful = True
        self.north.process.kill()
        crashes = self.restart_until(
            lambda: controller.metrics().get('ocelli_fleet_cameras{state="quarantined"}'))
        plays = harmful.plays
        # A process that dies before it has written its Lease is never seen.
        self.assertIn(controller.metrics()["ocelli_fleet_worker_crashes_total"], range(4, crashes + 1))
        self.restart_until(lambda: all(controller.streams_on(name, "north") for name in INNOCENT))
        door = controller.camera("door")
        self.assertEqual(door["state"], "PENDING")
        self.assertRegex(door["state_reason"],
                         "^quarantined: workers crashed .* 'ocelli cameras move door' releases")

        controller.stop()
        controller = Controller(self, "second")
        controller.call("CreateCamera", camera_id="late", force=True, camera={"uri": sound.uri("late")})
        eventually(lambda: controller.streams_on("late", "north"))
        self.assertEqual((self.state("door"), harmful.plays), ("PENDING", plays))
        self.assertEqual(controller.metrics()['ocelli_fleet_cameras{state="pending"}'], 0)

        self.harmful = False
        controller.text("cameras", "move", "door")
        eventually(lambda: controller.streams_on("door", "north"))
        self.cluster.kubectl("annotate", "camera", "door", "ocelli.io/quarantined=by hand")
        eventually(lambda: "quarantined: by hand" in controller.camera("door")["state_reason"])
        self.cluster.kubectl("annotate", "camera", "door", "ocelli.io/quarantined-")
        eventually(lambda: controller.streams_on("door", "north"))


if __name__ == "__main__":
    unittest.main()
