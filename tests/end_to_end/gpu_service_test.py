"""The service on a real GPU: several devices, and the routes of cameras. Skips without one."""

import json
import os
import subprocess
import sys
import unittest
from collections import Counter

from program import ANY_PORT, BUILD, Background, ProgramTest, Refused, Service, eventually

SKIPPED = 77  # as CMakeLists.txt tells ctest


class GpuServiceTest(ProgramTest):
    def setUp(self):
        super().setUp()
        del self.environment["CUDA_VISIBLE_DEVICES"]
        simulator = Background(self, "simulate", self.clip(), "--cameras", "16", "--listen", ANY_PORT)
        self.uris = simulator.next()["uris"]

    def serve(self, devices, **capacity):
        config = self.write("ocelli.yaml", json.dumps({"capacity": {"decoder_sessions": 64, **capacity}}))
        self.service = Service(self, "--config", config, device=devices, admission=True)
        return [device["name"].removeprefix("devices/") for device in self.devices()]

    def devices(self):
        return self.service.call("ListDevices")["devices"]

    def add(self, name, **fields):
        camera = {"uri": self.uris.pop(), "profile": "320x240@10:h264", **fields}
        self.service.call("CreateCamera", camera_id=name, camera=camera)

    def cameras(self):
        return {camera["name"].removeprefix("cameras/"): camera
                for camera in self.service.call("ListCameras")["cameras"]}

    def running(self):
        """The cameras, once each has had more frames analysed. A move may restart the count."""
        def counts():
            return {name: int(camera["frames"]["analyzed"]) for name, camera in self.cameras().items()
                    if camera["state"] == "STREAMING" and camera["route"]}
        before = eventually(lambda: len(now := counts()) == len(self.cameras()) and now)
        eventually(lambda: (now := counts()) and all(now.get(name, 0) > before[name] + 5 for name in before))
        return self.cameras()

    def tally(self, field):
        return Counter(camera[field] for camera in self.running().values())

    def await_streams(self, count):
        """In the GPU's decoders."""
        eventually(lambda: self.devices()[0]["decoders"]["streams"] == count)

    def await_new_motion(self, name):
        """Since it last connected."""
        eventually(lambda: self.service.call("ListEvents", cameras=[name], types=["MOTION_STARTED"],
                                             start_time=self.running()[name]["state_time"])["events"])

    def test_cameras_share_decoders_and_are_moved_and_drained_between_devices(self):
        gpu, cpu = self.serve("cuda:0,cpu", sharing_watermark=2)
        self.service.text("devices", "drain", cpu)
        self.add("pinned", device="cuda:0")
        for number in range(11):
            self.add(f"c{number}")
        self.assertEqual(self.tally("active_device"), {gpu: 12})
        # The first two may have their decoders before the others are added.
        self.assertGreaterEqual(self.tally("route")["shared_hardware"], 10)
        self.assertEqual(self.service.page("/metrics").count(f'\nocelli_device_decoders{{device="{gpu}"'), 1)

        self.service.text("devices", "undrain", cpu)
        before = self.running()
        mover = next(name for name, camera in before.items()
                     if name != "pinned" and camera["route"] == "shared_hardware")
        self.service.text("cameras", "move", mover, cpu)
        self.assertEqual(self.tally("active_device"), {gpu: 11, cpu: 1})
        self.await_new_motion(mover)
        reconnected = {name for name, camera in self.running().items()
                       if camera["state_time"] != before[name]["state_time"]}
        self.assertEqual(reconnected, {mover})

        drained = self.service.json("devices", "drain", "cuda:0")
        self.assertEqual((len(drained["moved_cameras"]), drained["remaining_cameras"]), (10, ["pinned"]))
        self.assertEqual(self.tally("active_device"), {gpu: 1, cpu: 11})

        self.service.text("devices", "undrain", "cuda:0")
        self.service.text("devices", "drain", cpu)
        self.assertEqual(self.tally("active_device"), {gpu: 12})
        self.await_streams(12)
        self.assertEqual(self.service.stop(), 0, self.service.log())

    def test_a_camera_moves_between_the_gpu_and_the_cpu(self):
        gpu, _ = self.serve("cuda:0,cpu")
        self.add("door", device=gpu)
        self.assertEqual(self.tally("route"), {"hardware": 1})
        self.service.text("cameras", "update", "door", "--unpin")
        for device, route, streams in ("cpu", "software", 0), (gpu, "hardware", 1):
            self.service.text("cameras", "move", "door", device)
            self.await_streams(streams)
            self.assertEqual(self.tally("route"), {route: 1})
            self.await_new_motion("door")
            self.service.text("snapshot", "door")
        self.assertEqual(self.service.stop(), 0, self.service.log())

    def test_cameras_spill_to_software_past_the_limit_on_decoders(self):
        self.serve("cuda:0", decoder_sessions=4, share_decoders=False, headroom=0)
        for number in range(6):
            self.add(f"c{number}")
        self.assertEqual(self.tally("route"), {"hardware": 4, "software": 2})
        # Cameras that can only use hardware take the others' places there, until none is left.
        for number in range(4):
            self.add(f"door{number}", decoder="HARDWARE")
        with self.assertRaisesRegex(Refused, "RESOURCE_EXHAUSTED.*decoder_sessions"):
            self.add("gate", decoder="HARDWARE")
        wanted = {**{f"c{n}": "software" for n in range(6)}, **{f"door{n}": "hardware" for n in range(4)}}
        eventually(lambda: {name: camera["route"] for name, camera in self.running().items()} == wanted)
        self.assertEqual(self.service.stop(), 0, self.service.log())

    def test_h264_wider_than_the_hardware_takes_is_costed_as_software(self):
        self.serve("cuda:0")
        for profile, decoder in ("4096x2160@25:h264", "HARDWARE"), ("5120x1440@25:h264", "SOFTWARE"):
            device = self.service.json("capacity", "--profile", profile)["devices"][0]
            self.assertEqual(device["capacity"]["decoder"], decoder, profile)


def missing_gpu():
    """Why there is none, or None."""
    doctor = subprocess.run([BUILD / "ocelli", "doctor", "--json"], capture_output=True, text=True)
    driver = next(check for check in json.loads(doctor.stdout)["checks"] if check["name"] == "driver")
    return None if driver["verdict"] == "OK" else driver["detail"]


if __name__ == "__main__":
    if reason := missing_gpu():
        print(reason)
        sys.exit(1 if "OCELLI_REQUIRE_GPU" in os.environ else SKIPPED)
    unittest.main()
