"""Admission and placement. The device is made small by its descriptors, which no busy machine changes."""

import socket
import unittest
from concurrent.futures import ThreadPoolExecutor

from program import ANY_PORT, Background, ProgramTest, Service, eventually

TINY = ("--profile", "32x32@1:h264")
HUGE = ("--profile", "8192x8192@240:h264", "--set", "max_side=0")


class AdmissionTest(ProgramTest):
    def setUp(self):
        super().setUp()
        closed = socket.socket()
        self.addCleanup(closed.close)
        closed.bind(("127.0.0.1", 0))
        self.offline = f"rtsp://127.0.0.1:{closed.getsockname()[1]}/"

    def cameras(self, service):
        return {camera["name"].removeprefix("cameras/"): camera
                for camera in service.json("cameras", "list")["cameras"]}

    def parked(self, service):
        return {name for name, camera in self.cameras(service).items() if camera["state"] == "PARKED"}

    def test_a_camera_that_does_not_fit_is_refused_unless_forced(self):
        service = Service(self, admission=True)
        cameras = ["cameras", "--server", service.grpc]
        for flags in (), ("--dry-run",):
            self.refuse([*cameras, "add", "big", self.offline, *HUGE, *flags], "no room on cpu", "host_")
        self.refuse([*cameras, "add", "big", self.offline, "--priority", "1001"], "priority")
        service.text("cameras", "add", "big", self.offline, *HUGE, "--force", "--dry-run")
        self.assertEqual(self.cameras(service), {})

        service.text("cameras", "add", "big", self.offline, *TINY)
        self.refuse([*cameras, "update", "big", *HUGE], "no room")
        self.assertEqual(self.cameras(service)["big"]["profile"], TINY[1])
        service.text("cameras", "update", "big", *HUGE, "--force")
        # Though offline, it holds its share.
        self.refuse([*cameras, "add", "small", self.offline, *TINY], "no room")
        capacity = service.json("devices")["devices"][0]["capacity"]
        self.assertEqual(capacity["at_limit"]["additional_cameras"], 0)

        self.assertEqual(service.stop(), 0, service.log())
        camera = self.cameras(Service(self, admission=True))["big"]
        self.assertEqual((camera["forced"], camera["active_device"]), (True, "cpu"))

    def test_a_pre_roll_is_booked_as_host_memory(self):
        service = Service(self, admission=True)

        def used():
            resources = service.json("capacity")["devices"][0]["capacity"]["resources"]
            return next(each["used"] for each in resources if each["resource"] == "host_memory")
        service.text("cameras", "add", "door", self.offline, "--profile", "32x32@1:h264:8M")
        before = used()
        service.text("cameras", "update", "door", "--evidence", "clip", "--pre-roll", "55")
        eventually(lambda: used() - before > 55e6)

    def used(self, service):
        resources = service.json("capacity")["devices"][0]["capacity"]["resources"]
        return {each["resource"]: each["used"] for each in resources}

    def test_the_network_carries_both_streams_of_cameras_on_other_hosts(self):
        config = self.write("ocelli.yaml", "capacity: {network_megabits: 20, headroom: 0}")
        service = Service(self, "--config", config, admission=True)

        def add(name, base):
            # A paused camera is booked, and never connected.
            return ["cameras", "add", name, f"{base}{name}", "--main-uri", f"{base}{name}/main", "--pause",
                    "--profile", "32x32@1:h264:2M", "--main-profile", "64x64@1:h264:8M",
                    "--server", service.grpc]
        far = "rtsp://192.0.2.10/"
        self.succeed(*add("a", far), "--evidence", "clip")
        self.refuse([*add("b", far), "--evidence", "clip"], "10.7 Mb/s of network, with 9.3 Mb/s left")
        self.succeed(*add("b", far))
        self.succeed(*add("c", self.offline), "--evidence", "clip")
        self.assertEqual(self.used(service)["network"], 1.07 * 12e6)
        self.refuse(["cameras", "update", "b", "--evidence", "picture", "--server", service.grpc], "network")

        question = ["capacity", "--profile", "32x32@1:h264:100k", "--main-profile", "64x64@1:h264:4M"]
        self.assertRegex(service.text(*question),
                         r"Main stream +64x64@1:h264:4M\n +Capacity +4 cameras in all, 1 more(.|\n)*"
                         r"network .* 20(.0)? Mb/s .* runs out first(.|\n)*36 events an hour")
        capacity = service.json(*question, "--evidence", "none")["devices"][0]["capacity"]
        self.assertGreater(capacity["with_headroom"]["total_cameras"], 4)
        self.refuse([*question, "--evidence", "film"], "picture, clip or both", code=2)

    def test_blanking_is_admitted_only_as_far_as_its_threads_last(self):
        config = self.write("ocelli.yaml", "{evidence: {encoders: 1}, capacity: {events_per_hour: 3600}}")
        service = Service(self, "--config", config, admission=True)
        private = self.write("private.yaml",
                             "privacy: [{polygon: [{x: 0, y: 0}, {x: 1, y: 0}, {x: 0, y: 1}]}]")
        service.text("cameras", "add", "door", self.offline, *TINY, "--main-uri", self.offline + "main",
                     "--main-profile", "3840x2160@30", "--evidence", "clip")
        self.assertEqual(self.used(service)["clip_encoders"], 0)
        update = ["cameras", "update", "door", "--settings", private, "--server", service.grpc]
        self.refuse(update, "no room", "of clip_encoders")
        self.succeed(*update, "--main-profile", "320x240@5")
        self.assertGreater(self.used(service)["clip_encoders"], 0)

    def test_a_main_stream_is_booked_as_it_turns_out_also_after_a_restart(self):
        simulator = Background(self, "simulate", self.clip(), "--listen", ANY_PORT)
        service = Service(self, admission=True)
        service.text("cameras", "add", "door", self.offline, *TINY, "--main-uri", simulator.next()["uris"][0],
                     "--main-profile", "3840x2160@1:h264:8M", "--evidence", "clip", "--pre-roll", "55")
        eventually(lambda: self.cameras(service)["door"]["learned_main_profile"].startswith("320x240@"))
        self.assertEqual(service.stop(), 0, service.log())
        simulator.stop()
        service = Service(self, admission=True)
        self.assertRegex(self.cameras(service)["door"]["learned_main_profile"], "^320x240@")
        learned = self.used(service)["host_memory"]
        service.text("cameras", "update", "door", "--main-profile", "3840x2160@1:h264:9M")
        self.assertGreater(self.used(service)["host_memory"] - learned, 50e6)

    def test_a_camera_is_parked_on_connecting_and_starts_when_room_appears(self):
        simulator = Background(self, "simulate", self.clip(), "--listen", ANY_PORT)
        service = Service(self, admission=True)
        service.text("cameras", "add", "big", self.offline, *HUGE, "--force")
        service.text("cameras", "add", "door", simulator.next()["uris"][0])
        eventually(lambda: self.parked(service) == {"door"})
        self.assertRegex(service.text("cameras", "list"), r"door +PARKED .* no room on cpu")
        self.assertEqual(service.metrics()['ocelli_device_parked_cameras{device="cpu"}'], 1)

        self.assertEqual(service.stop(), 0, service.log())
        simulator.stop()
        service = Service(self, admission=True)
        door = self.cameras(service)["door"]
        self.assertEqual(door["state"], "PARKED")
        self.assertRegex(door["learned_profile"], "^320x240@")

        simulator = Background(self, "simulate", "walk.mp4", "--listen", ANY_PORT)
        service.text("cameras", "update", "door", simulator.next()["uris"][0])
        eventually(lambda: self.parked(service) == {"door"})
        service.text("cameras", "remove", "big")
        service.wait_for_frames("door")

    def test_requests_at_once_cannot_overbook_and_a_restart_goes_by_priority(self):
        service = Service(self, admission=True, descriptors=128)

        def add(number):
            return self.ocelli("cameras", "add", f"c{number}", self.offline, *TINY,
                               "--priority", str(number * 7 % 40), "--server", service.grpc)
        with ThreadPoolExecutor(6) as pool:
            refusals = [result.stderr for result in pool.map(add, range(40)) if result.returncode]
        self.assertTrue(refusals and all("of descriptors" in text for text in refusals), refusals)
        admitted = self.cameras(service)
        self.assertEqual(len(admitted) + len(refusals), 40)
        resources = service.json("capacity", *TINY)["devices"][0]["capacity"]["resources"]
        each = next(resource["per_camera"] for resource in resources if resource["resource"] == "descriptors")
        self.assertLessEqual(len(admitted) * each, 128 * 0.9)

        self.assertEqual(service.stop(), 0, service.log())
        service = Service(self, admission=True, descriptors=72)
        parked = self.parked(service)
        self.assertTrue(parked and parked < set(admitted), parked)
        self.assertLess(max(admitted[name]["priority"] for name in parked),
                        min(admitted[name]["priority"] for name in set(admitted) - parked))

    def test_cameras_move_between_devices(self):
        config = self.write("ocelli.yaml", f"""
            media_root: .
            cameras: [{{id: pinned, uri: {self.clip()}, device: cpu}}]
            """)
        service = Service(self, "--config", config, device="cpu,cpu", program="tests/two_devices")
        server = ["--server", service.grpc]

        def places():
            return {name: camera["active_device"] for name, camera in self.cameras(service).items()}
        service.wait_for_frames("pinned")
        service.text("cameras", "add", "a", "walk.mp4")
        self.assertEqual(places(), {"pinned": "cpu", "a": "cpu-2"})
        service.wait_for_frames("a")
        self.assertIn("is on cpu.", service.text("cameras", "move", "a"))
        service.wait_for_frames("a")
        self.refuse(["cameras", "move", "pinned", "cpu-2", *server], "pinned to cpu")
        self.refuse(["cameras", "move", "a", "cuda:0", *server], "no device 'cuda:0'", "cpu, cpu-2")

        self.assertEqual(service.json("devices", "drain", "cpu"),
                         {"moved_cameras": ["a"], "remaining_cameras": ["pinned"]})
        self.refuse(["cameras", "move", "a", "cpu", *server], "draining")
        self.assertRegex(service.text("devices"), r"\ncpu .* DRAINING .*\ncpu-2 ")
        service.text("cameras", "update", "pinned", "--unpin")
        eventually(lambda: places() == {"pinned": "cpu-2", "a": "cpu-2"})
        service.wait_for_frames("pinned")
        service.text("snapshot", "pinned")
        service.text("devices", "undrain", "cpu")
        service.text("cameras", "update", "a", "--device", "cpu")
        self.assertEqual(places()["a"], "cpu")

        page = service.page("/metrics")
        self.assertEqual(page.count("# TYPE ocelli_batch_frames "), 1)
        self.assertIn('ocelli_batch_frames_count{device="cpu-2"}', page)
        self.assertIn('ocelli_capacity_cameras{device="cpu-2"', page)
        self.assertEqual(service.stop(), 0, service.log())

    def test_a_device_is_listed_only_once(self):
        self.refuse(["serve", "--device", "cpu,cpu", "--grpc", ANY_PORT, "--http", ANY_PORT],
                    "device cpu is listed twice")

    def test_capacity_is_watched_as_it_changes(self):
        service = Service(self)
        watch = ["capacity", "--watch", "--server", service.grpc]
        self.refuse([*watch, "--interval", "0"], "interval_seconds")
        watcher = Background(self, *watch, "--interval", "0.2")
        self.assertEqual(watcher.next()["devices"][0]["cameras"], 0)
        service.text("cameras", "add", "a", self.offline)
        watcher.next(lambda reply: reply["devices"][0]["cameras"] == 1)
        self.assertEqual(watcher.stop(), 0)


if __name__ == "__main__":
    unittest.main()
