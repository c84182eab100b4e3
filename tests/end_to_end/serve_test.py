"""The service on simulated RTSP cameras."""

import base64
import json
import struct
import subprocess
import unittest

from program import ANY_PORT, BUILD, PATIENCE, Background, ProgramTest, Service, eventually, needs


class ServeTest(ProgramTest):
    def simulate(self, cameras=1):
        simulator = Background(self, "simulate", self.clip(), "--cameras", str(cameras), "--listen", ANY_PORT)
        return simulator, simulator.next()["uris"]

    def test_a_camera_reports_motion_and_survives_a_restart(self):
        simulator, uris = self.simulate(2)
        service = Service(self)
        self.assertEqual((service.page("/healthz"), service.page("/readyz")), ("ok\n", "ok\n"))
        follower = Background(self, "events", "--follow", "--limit", "0", "--server", service.grpc)
        settings = self.write("door.yaml", "background: {model: MOG2}\nmotion: {gap_seconds: 600}\n")
        service.text("cameras", "add", "door", uris[1], "--settings", settings)

        started = follower.next(lambda event: event["type"] == "MOTION_STARTED")
        self.assertEqual(started["camera"], "door")
        self.assertEqual(started["motion"]["source_size"], {"width": 320, "height": 240})
        self.assertGreater(started["motion"]["boxes"][0]["width"], 0)
        self.assertRegex(service.text("cameras", "list"), r"door +STREAMING .* 320x240 ")

        small, large = (service.json("capacity", "--profile", profile)["devices"][0]
                        for profile in ("160x120@2:h264", "3840x2160@30:h264"))
        self.assertEqual((small["name"], small["cameras"]), ("devices/cpu", 1))
        self.assertGreater(small["capacity"]["at_limit"]["total_cameras"],
                           large["capacity"]["at_limit"]["total_cameras"])
        self.assertIn("host_cpu", service.text("capacity"))

        metrics = service.metrics()
        self.assertEqual(metrics['ocelli_camera_up{camera="door"}'], 1)
        self.assertGreater(metrics['ocelli_frames_analyzed_total{camera="door"}'], 0)
        self.assertGreater(metrics['ocelli_stage_duration_seconds_count{device="cpu",stage="edges"}'], 0)
        self.assertIn('ocelli_frames_dropped_total{camera="door",reason="damaged"}', metrics)
        self.assertIn('ocelli_capacity_cameras{device="cpu",profile="1920x1080@25:h264"}', metrics)
        self.assertIn('ocelli_resource_utilization_ratio{device="cpu",resource="host_cpu"}', metrics)

        before = service.json("cameras", "get", "door")
        self.assertEqual(service.stop(), 0, service.log())
        ended = follower.next(lambda event: event["type"] == "MOTION_ENDED")

        service = Service(self)
        after = service.json("cameras", "get", "door")
        for field in ("uri", "analysis", "etag", "create_time"):
            self.assertEqual(after[field], before[field])
        self.assertEqual(after["analysis"]["background"], {"model": "MOG2"})
        events = service.json("events", "--camera", "door")["events"]
        self.assertIn(started, events)
        resumed = Background(self, "events", "--follow", "--after", started["id"], "--server", service.grpc)
        self.assertEqual(resumed.next(lambda event: event["type"] == "MOTION_ENDED"), ended)
        service.wait_for_frames("door")

        service.text("cameras", "remove", "door")
        self.assertEqual(service.json("cameras", "list")["cameras"], [])
        self.assertNotIn("door", service.page("/metrics"))
        self.assertEqual(simulator.stop(), 0)
        self.assertGreater(int(simulator.next(lambda report: report["stopped"])["sent_frames"]), 0)

    def test_a_follower_hears_of_a_camera_that_is_not_there(self):
        service = Service(self, "--media-root", ".")
        service.text("cameras", "add", "door", self.clip())
        follower = Background(self, "events", "--follow", "--limit", "0", "--camera", "door,dor",
                              "--server", service.grpc)
        self.assertEqual(follower.next()["camera"], "door")
        self.assertEqual(follower.log(), "There is no camera 'dor' now.\n")
        self.assertIn("no receiver of events is configured", service.log())

    def test_a_follower_that_cannot_print_gives_up(self):
        service = Service(self, "--media-root", ".")
        service.text("cameras", "add", "a", self.clip())
        command = [BUILD / "ocelli", "events", "--follow", "--limit", "0", "--server", service.grpc]
        with open("/dev/full", "w") as full:
            result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True,
                                    env=self.environment, timeout=PATIENCE)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("cannot write the output", result.stderr)

    def test_an_acknowledged_change_survives_a_kill(self):
        service = Service(self, "--media-root", ".")
        service.text("cameras", "add", "a", self.clip(), "--set", "fps=2", "--set", "edges.low=10")
        service.text("cameras", "update", "a", "--set", "fps=", "--set", "Edges.High=90")
        service.text("cameras", "update", "a", "--decoder", "Software")
        service.process.kill()
        service.process.wait()
        camera = Service(self, "--media-root", ".").json("cameras", "get", "a")
        self.assertEqual(camera["analysis"], {"edges": {"low": 10, "high": 90}, "ignore": [], "privacy": [],
                                              "zones": [], "lines": []})
        self.assertEqual(camera["decoder"], "SOFTWARE")

    def test_snapshots_and_duplicates(self):
        config = self.write("ocelli.yaml", f"""
            media_root: .
            cameras:
              - {{id: a, uri: {self.clip()}, analysis: {{max_side: 160}}}}
              - {{id: b, uri: walk.mp4}}
              - {{id: c, uri: {self.clip("other.mp4", seed=2)}}}
            """)
        service = Service(self, "--config", config)
        for camera in "abc":
            service.wait_for_frames(camera)
        service.text("snapshot", "a")
        self.assertEqual((self.folder / "a.jpg").read_bytes()[:3], b"\xff\xd8\xff")
        pictures = set()
        for kind, size in ("picture", (320, 240)), ("analyzed", (160, 120)), ("mask", (160, 120)):
            service.text("snapshot", "a", "--kind", kind, "--output", "s.png")
            pictures.add(png := (self.folder / "s.png").read_bytes())
            self.assertEqual((png[1:4], struct.unpack(">II", png[16:24])), (b"PNG", size))
        pictures.add(base64.b64decode(service.json("snapshot", "a", "--kind", "edges")["data"]))
        self.assertEqual(len(pictures), 4)

        def only_the_twins():
            pairs = service.json("cameras", "duplicates")["pairs"]
            return [(pair["first"], pair["second"]) for pair in pairs] == [("a", "b")]
        eventually(only_the_twins)

    def test_no_secret_comes_back(self):
        _, uris = self.simulate()
        service = Service(self, "--log-level", "debug")
        typed = uris[0].replace("://", "://admin:hunter2@") + "?password=hunter2"
        shown = service.text("cameras", "add", "a", typed, "--json")
        secret = self.write("p", "hunter2\n")
        shown += service.text("cameras", "update", "a", "--password-file", secret, "--json")
        eventually(lambda: service.json("events")["events"])
        for command in ("cameras", "list"), ("cameras", "get", "a"), ("events",):
            shown += service.text(*command) + service.text(*command, "--json")
        add = ["cameras", "add", "--server", service.grpc]
        shown += self.refuse([*add, "b", "x" + typed])
        shown += self.refuse([*add, typed, "b"])
        shown += self.refuse([*add, "b", typed, typed], code=2)
        shown += self.refuse([*add, "b", uris[0], "--password", "hunter2"], "--password-file", code=2)
        self.assertTrue(service.json("cameras", "get", "a")["password_set"])
        self.assertNotIn("hunter2", shown + service.page("/metrics") + service.log())

    @needs("grpcurl")
    def test_a_stock_client_needs_only_reflection(self):
        service = Service(self)

        def call(method):
            return json.loads(subprocess.check_output(["grpcurl", "-plaintext", service.grpc, method]))
        self.assertEqual(call("grpc.health.v1.Health/Check"), {"status": "SERVING"})
        self.assertEqual(call("ocelli.v1.DeviceService/GetCapacity")["devices"][0]["name"], "devices/cpu")


if __name__ == "__main__":
    unittest.main()
