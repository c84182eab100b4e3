"""The state folders of every stored format so far open whole.

Each folder in stored/ is what a killed service left, with its database as `ocelli backup` wrote it, and with
what that service had answered in expected.json. None is ever changed.
"""

import hashlib
import http.client
import json
import shutil
import subprocess
import unittest
from base64 import b64decode
from contextlib import closing
from pathlib import Path

from footage import decode
from program import PATIENCE, ProgramTest, Service, eventually
from receivers import Broker, HookServer

STORED = Path(__file__).parent / "stored"


def first_of_stream(service, **request):
    with closing(http.client.HTTPConnection(service.http, timeout=PATIENCE)) as connection:
        connection.request("POST", "/api/v1/StreamEvents", json.dumps(request),
                           {"Content-Type": "application/json"})
        with connection.getresponse() as reply:
            return json.loads(reply.readline())


class StoredStateTest(ProgramTest):
    def assert_holds(self, found, expected, path=""):
        """A later version may add fields."""
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.assertIn(key, found, path)
                self.assert_holds(found[key], value, f"{path}.{key}")
        elif isinstance(expected, list):
            self.assertEqual(len(found), len(expected), path)
            for place, pair in enumerate(zip(found, expected)):
                self.assert_holds(*pair, f"{path}[{place}]")
        else:
            self.assertEqual(found, expected, path)

    def open_whole(self, version):
        shutil.copytree(STORED / version, self.folder, dirs_exist_ok=True)
        expected = json.loads((self.folder / "expected.json").read_text())
        server, broker = HookServer(self), Broker(self)
        subprocess.run(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(broker.port), "-q", "1", "-r",
                        "-t", expected["topic_to_clear"], "-m", "old"], check=True)
        config = (self.folder / "ocelli.yaml").read_text()
        config = config.replace("HOOK_PORT", str(server.port)).replace("BROKER_PORT", str(broker.port))
        service = Service(self, "--config", self.write("ocelli.yaml", config))

        self.assert_holds(service.call("ListCameras")["cameras"], expected["cameras"])
        events, count = service.events(), len(expected["events"])
        self.assert_holds(events[:count], expected["events"])
        self.assert_holds(events[count:count + len(expected["ends"])], expected["ends"])
        resumed = first_of_stream(service, resume_token=expected["resume"]["token"])
        self.assertEqual(resumed["event"]["id"], expected["resume"]["next_id"])
        self.assertEqual(eventually(lambda: server.accepted("/"))[0]["id"], expected["webhook_next_id"])
        eventually(lambda: expected["topic_to_clear"] not in broker.retained())
        for evidence in expected["evidence"]:
            data = b64decode(service.call("GetEvidence", **evidence["request"])["data"])
            self.assertEqual(hashlib.sha256(data).hexdigest(), evidence["sha256"])
            [event] = [event for event in events if event["id"] == evidence["request"]["event_id"]]
            states = {status["kind"]: status["state"] for status in event["evidence_status"]}
            self.assertEqual(states[evidence["request"]["kind"]], "READY")
            tail = service.call("ReadEvidence", **evidence["request"], range={"offset": -100})
            self.assertEqual((b64decode(tail["data"]), int(tail["size_bytes"])), (data[-100:], len(data)))
        activity = service.call("GetActivity", name=expected["activity"]["name"])
        self.assertAlmostEqual(activity["observed_seconds"], expected["activity"]["observed_seconds"])
        return service

    def test_version_1(self):
        self.open_whole("1")

    def test_version_2(self):
        service = self.open_whole("2")
        self.assertTrue(service.call("GetDevice", name="devices/cpu")["draining"])
        self.assertEqual(service.sinks()["hook"]["set_aside_events"], "1")
        service.stop()
        self.write("ocelli.yaml", "cameras: [{id: gone, uri: 'rtsp://127.0.0.1:18554/gone', paused: true}]")
        camera = Service(self, "--config", "ocelli.yaml").call("GetCamera", name="cameras/gone")
        self.assertEqual(len(camera["analysis"]["privacy"]), 1)

    def test_version_3(self):
        service = self.open_whole("3")
        for kind in "PERSON", "VEHICLE":
            events = service.call("ListEvents", classes=[kind], types=["LINE_CROSSED"])["events"]
            self.assertEqual([event["crossing"]["track"]["class"] for event in events], [kind])
        # They are from before zones were indexed.
        self.assertEqual([event["type"] for event in service.call("ListEvents", zones=["people"])["events"]],
                         ["ZONE_ENTERED", "ZONE_LEFT"])

    def test_version_4(self):
        shutil.copytree(STORED / "4", self.folder, dirs_exist_ok=True)
        service = Service(self, "--media-root", ".")
        for method, request, reply in json.loads((self.folder / "expected.json").read_text()):
            self.assert_holds(service.call(method, **request), reply, method)

    def test_segments_and_the_clip_that_was_being_recorded(self):
        def frames(event_id):
            clip = service.call("GetEvidence", event_id=event_id, kind="CLIP")
            return decode(b64decode(clip["data"]))

        shutil.copytree(STORED / "segments", self.folder, dirs_exist_ok=True)
        expected = json.loads((self.folder / "expected.json").read_text())
        # Its cameras' ports may be another test's by now.
        service = Service(self, "--allow-network", "127.0.0.2/32")
        events = {event["id"]: event for event in service.events()}
        for clip in expected["closed"]:
            self.assert_holds(events[clip["id"]]["evidence_status"], clip["evidence_status"])
            self.assertEqual(len(frames(clip["id"])), clip["frames"])
        self.assertEqual(events[expected["open"]]["evidence"], ["PICTURE", "CLIP"])
        self.assertGreaterEqual(len(frames(expected["open"])), 20)


if __name__ == "__main__":
    unittest.main()
