"""One worker under a real API server. The test assigns its cameras, as a controller would."""

import json
import signal
import subprocess
import unittest

from camera_rig import CameraTest, Fault, Login, clip
from cluster_rig import CHART, ClusterTest
from program import ANY_PORT, PATIENCE, Background, ProgramTest, Service, eventually, polygon
from receivers import Broker, HookServer

LEASES = "/apis/coordination.k8s.io/v1"
FOR_CAMERAS = {"ocelli.io/camera-password": "true"}


class FlagsTest(ProgramTest):
    def test_what_does_not_suit_a_worker_or_one_machine_is_refused(self):
        for name in "POD_NAME", "KUBERNETES_SERVICE_HOST":
            self.environment.pop(name, None)
        worker = ["serve", "--worker", "--worker-name", "w"]
        self.refuse(["serve", "--worker"], "POD_NAME")
        self.refuse(["serve", "--worker", "--worker-name", "a,b"], "named as a pod")
        self.refuse([*worker, "--advertise", "0.0.0.0:1"], "--advertise")
        self.refuse([*worker, "--advertise", "::1:50051"], "KUBERNETES_SERVICE_HOST")
        listed = self.write("a.yaml", "cameras: [{id: a, uri: 'rtsp://127.0.0.1/', node_selector: {a: b}}]")
        self.refuse([*worker, "--config", listed], "a.yaml", "Camera resources")
        self.refuse(["serve", "--check", "--config", listed], "node_selector", "only for a fleet")
        self.refuse(["cameras", "add", "a", "rtsp://127.0.0.1/", "--pause", "--node-selector", "a=b",
                     "--server", Service(self).grpc], "only for a fleet")


class WorkerTest(ClusterTest, CameraTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.define(CHART / "crds/camera.yaml")
        cls.cluster.add_node("n1", {"site": "north"})
        cls.account = cls.cluster.admin_account()
        cls.cameras = cls.cluster.path("cameras", "/apis/ocelli.io/v1")

    def setUp(self):
        super().setUp()
        self.addCleanup(self.cluster.request, "DELETE", self.cameras)

    def start(self, *flags, **options):
        worker = Service(self, "--worker", "--worker-name", "w", "--node-name", "n1",
                         "--service-account", self.account, *flags, **options)
        eventually(lambda: "joined the fleet" in worker.log())
        return worker

    def record(self):
        lease = self.cluster.request("GET", self.cluster.path("leases/worker-w", LEASES))
        return json.loads(lease["metadata"]["annotations"]["ocelli.io/worker"])

    def add(self, name, uri, **spec):
        self.cluster.request("POST", self.cameras, {
            "apiVersion": "ocelli.io/v1", "kind": "Camera", "metadata": {"name": name},
            "spec": {"uri": uri, **spec}})
        self.assign(name, "w")

    def assign(self, name, worker):
        self.cluster.request("PATCH", f"{self.cameras}/{name}/status",
                             {"status": {"worker": worker, "state": "CONNECTING", "reason": None}})

    def edit(self, name, **spec):
        self.cluster.request("PATCH", f"{self.cameras}/{name}", {"spec": spec})

    def wait_for(self, name, state, reason=""):
        def reached():
            camera = self.cluster.request("GET", f"{self.cameras}/{name}")
            status = camera["status"]
            return (status["state"] == state and reason in status.get("reason", "")
                    and status.get("observedGeneration") == camera["metadata"]["generation"] and status)
        return eventually(reached)

    def running(self, worker):
        return {camera["name"].removeprefix("cameras/"): camera["state"]
                for camera in worker.call("ListCameras")["cameras"]}

    def test_it_runs_what_is_assigned_and_drains_before_it_stops(self):
        worker, source = self.start(), self.camera()
        worker.page("/readyz")
        record = self.record()
        self.assertEqual((record["address"], record["nodeLabels"]), (worker.grpc, {"site": "north"}))
        self.add("door", source.uri(), nodeSelector={"site": "north"})
        self.assertIn("160x96", self.wait_for("door", "STREAMING")["learnedProfile"])
        self.refuse(["cameras", "remove", "door", "--server", worker.grpc], "through the controller")
        worker.text("cameras", "accept-view", "door")

        self.edit("door", priority=3)
        self.wait_for("door", "STREAMING")
        self.assertEqual(worker.call("GetCamera", name="cameras/door")["priority"], 3)
        self.edit("door", uri="door.mp4")
        self.wait_for("door", "STREAMING", "keeps its earlier spec")
        self.assertEqual(source.plays, 1)
        self.add("file", "door.mp4")
        self.wait_for("file", "OFFLINE", "--media-root")
        self.cluster.request("DELETE", f"{self.cameras}/file")

        worker.process.terminate()
        eventually(lambda: self.record()["draining"])
        self.assertEqual(self.running(worker), {"door": "STREAMING"})
        self.assertFalse(self.record()["stopped"])
        self.assign("door", "another")
        self.assertEqual(worker.process.wait(30), 0, worker.log())
        self.assertEqual((self.record()["stopped"], self.record()["failed"]), (True, False))
        status = self.cluster.request("GET", f"{self.cameras}/door")["status"]
        self.assertEqual((status["worker"], status["state"]), ("another", "CONNECTING"))
        self.assertTrue((self.folder / "state/views/door.view").exists())

    def test_the_status_says_how_the_main_stream_does(self):
        def status():
            return self.cluster.request("GET", f"{self.cameras}/door")["status"]

        self.start()
        main = self.camera(clip(size="320x192"))
        self.add("door", self.camera().uri(), mainUri=main.uri(), evidence={"picture": True})
        eventually(lambda: status().get("mainState") == "STREAMING")
        eventually(lambda: "320x192" in status().get("learnedMainProfile", ""))
        main.fault = Fault.GONE
        eventually(lambda: status()["mainState"] == "OFFLINE" and status()["mainReason"])
        self.assertEqual(status()["state"], "STREAMING")
        self.edit("door", mainUri=None)
        eventually(lambda: not {"mainState", "mainReason", "learnedMainProfile"} & set(status()))

    def test_a_password_follows_its_secret_and_outlasts_the_api_server(self):
        worker, source = self.start(), self.camera(quirk=Login("second-word"))
        secrets = self.cluster.path("secrets")
        self.add("door", source.uri(), user="admin", passwordSecretRef={"name": "door"})
        self.wait_for("door", "OFFLINE", "there is no Secret")
        self.cluster.request("POST", secrets, {"metadata": {"name": "door"},
                                               "stringData": {"password": "first-word"}})
        self.wait_for("door", "OFFLINE", "lacks the label")
        self.assertEqual(source.connections, 0)
        self.cluster.request("PATCH", f"{secrets}/door", {"metadata": {"labels": FOR_CAMERAS}})
        self.wait_for("door", "AUTH_FAILED")
        self.cluster.request("PATCH", f"{secrets}/door", {"stringData": {"password": "second-word\n"}})
        self.wait_for("door", "STREAMING")

        self.cluster.stop_api()
        try:
            eventually(lambda: "the Lease was not renewed" in worker.log())
            worker.page("/readyz")
            self.assertEqual(self.running(worker), {"door": "STREAMING"})
        finally:
            self.cluster.start_api()
        eventually(lambda: "following Kubernetes again" in worker.log())
        self.edit("door", priority=1)
        self.wait_for("door", "STREAMING")
        self.assertEqual(source.plays, 1)

        worker.process.terminate()
        eventually(lambda: self.record()["draining"])
        worker.process.terminate()
        self.assertEqual(worker.process.wait(30), 0, worker.log())
        self.assertTrue(self.record()["stopped"])
        self.assertNotIn("-word", worker.log())
        for file in (self.folder / "state").rglob("*"):
            self.assertFalse(file.is_file() and b"second-word" in file.read_bytes(), file)

    def test_a_camera_that_keeps_an_earlier_spec_still_stops_with_its_secret(self):
        worker, source = self.start(), self.camera(quirk=Login("word"))
        secrets = self.cluster.path("secrets")
        self.cluster.request("POST", secrets, {"metadata": {"name": "gate", "labels": FOR_CAMERAS},
                                               "stringData": {"password": "word"}})
        self.add("gate", source.uri(), user="admin", passwordSecretRef={"name": "gate"})
        self.wait_for("gate", "STREAMING")
        self.edit("gate", user="ad\tmin")
        self.wait_for("gate", "STREAMING", "keeps its earlier spec: user")
        self.cluster.request("DELETE", f"{secrets}/gate")
        self.wait_for("gate", "OFFLINE")
        self.assertEqual(self.running(worker), {})

    def test_a_privacy_area_and_a_pause_take_effect_though_the_rest_of_their_edit_cannot(self):
        worker, source = self.start(), self.camera()
        corner = polygon((0, 0), (0.5, 0), (0.5, 0.5))
        for name, mistake in ("door", {"uri": "door.mp4"}), ("gate", {"schedule": {"timeZone": "Mars"}}):
            with self.subTest(mistake):
                self.add(name, source.uri(), evidence={"clip": True})
                self.wait_for(name, "STREAMING")
                self.edit(name, analysis={"privacy": [corner]}, evidence=None, **mistake)
                self.wait_for(name, "STREAMING", "keeps its earlier spec")
                running = worker.call("GetCamera", name=f"cameras/{name}")
                self.assertEqual([area["polygon"] for area in running["effective_analysis"]["privacy"]],
                                 [corner["polygon"]])
                self.assertTrue(running["evidence"]["clip"])
                self.edit(name, paused=True)
                self.wait_for(name, "PAUSED", "keeps its earlier spec")

    def test_a_worker_that_is_stopped_waits_for_a_receiver_that_is_behind(self):
        hook = HookServer(self)
        hook.answer = lambda path: (503, {})
        self.write("secret", "whsec_0123456789abcdef0123456789abcdef\n")
        worker = self.start("--config", self.write("a.yaml", json.dumps({"webhooks": [{
            "id": "a", "url": f"http://127.0.0.1:{hook.port}/", "secret_file": "secret",
            "max_retry_seconds": 1}]})))
        self.add("door", self.camera().uri())
        self.wait_for("door", "STREAMING")
        logged = eventually(worker.events)
        worker.process.terminate()
        self.assign("door", "another")
        self.assertRaises(subprocess.TimeoutExpired, worker.process.wait, 8)
        hook.answer = lambda path: (204, {})
        self.assertEqual(worker.process.wait(30), 0, worker.log())
        self.assertLessEqual({event["time"] for event in logged},
                             {event["time"] for event in hook.accepted("/")})

    def test_a_namesake_is_reported_and_keeps_the_lease_when_this_worker_stops(self):
        first = self.start()
        (self.folder / "other").mkdir()
        (self.folder / "other/calibration").symlink_to((self.folder / "state/calibration").resolve())
        second = Background(self, "serve", "--worker", "--worker-name", "w", "--state", "other",
                            "--service-account", self.account, "--device", "cpu",
                            "--grpc", ANY_PORT, "--http", ANY_PORT)
        address = second.next()["grpc"]
        eventually(lambda: f"the worker at {address} is also named w" in first.log())
        self.add("door", f"rtsp://{self.closed_port()}/")  # which keeps the drain going
        eventually(lambda: self.running(first))
        first.process.terminate()
        eventually(lambda: "it is left to the other worker" in first.log())
        self.assertEqual(first.stop(), 0, first.log())
        self.assertEqual((self.record()["address"], self.record()["stopped"]), (address, False))

    def test_it_needs_exactly_one_device(self):
        worker = Background(self, "serve", "--worker", "--worker-name", "w",
                            "--service-account", self.account,
                            "--device", "cpu,cpu", "--grpc", ANY_PORT, "--http", ANY_PORT,
                            program="tests/two_devices")
        self.assertEqual((worker.lines.get(timeout=PATIENCE), worker.process.wait(PATIENCE)), (None, 1))
        self.assertRegex(worker.log(), r"^.*exactly one device.*\n$")

    def test_a_camera_without_room_is_parked_until_it_is_forced(self):
        worker = self.start("--drain-timeout", "0", admission=True)
        self.add("big", f"rtsp://{self.closed_port()}/", profile="32x32@1:h264")
        self.wait_for("big", "OFFLINE")
        self.edit("big", profile="8192x8192@240:h264", analysis={"maxSide": 0})
        self.wait_for("big", "PARKED", "no room on cpu")
        self.cluster.kubectl("annotate", "camera", "big", "ocelli.io/force=true")
        self.wait_for("big", "OFFLINE")
        self.assertEqual(worker.stop(), 0, worker.log())

    def test_after_a_suspension_it_gives_up_what_moved_and_clears_only_its_own_topics(self):
        broker, source = Broker(self), self.camera()
        config = self.write("a.yaml", f"mqtt: {{url: 'mqtt://127.0.0.1:{broker.port}'}}")
        worker = self.start("--config", config)
        for name in "moved", "deleted", "reborn":
            self.add(name, source.uri())
            self.wait_for(name, "STREAMING")
        eventually(lambda: len(broker.retained()) == 4)

        worker.freeze()
        self.assign("moved", "another")
        self.cluster.request("DELETE", self.cluster.path("leases/worker-w", LEASES))
        for name in "deleted", "reborn":
            self.cluster.request("DELETE", f"{self.cameras}/{name}")
        self.add("reborn", source.uri())
        worker.process.send_signal(signal.SIGCONT)
        self.wait_for("reborn", "STREAMING")
        self.assertEqual((self.running(worker), source.plays), ({"reborn": "STREAMING"}, 4))
        eventually(lambda: broker.retained().keys() == {
            "ocelli/workers/w/status", "ocelli/cameras/moved/state", "ocelli/cameras/reborn/state"})
        eventually(lambda: self.cluster.request("GET", self.cluster.path("leases", LEASES))["items"])


if __name__ == "__main__":
    unittest.main()
