"""An alarm in a fleet: a worker sends and signs it, and any controller answers its links."""

import json
import unittest

from alarm_rig import GARDEN, JPEG, Phone, state_of
from controller_rig import Controller, ControllerTest
from program import eventually
from receivers import Broker, follow


class FleetAlarmTest(ControllerTest):
    def test_links_tests_pictures_and_commands(self):
        key = ("--link-key-file", "link.key")
        first, second = Controller(self, "first", *key), Controller(self, "second", *key)
        broker, phone = Broker(self), Phone(self, follow)
        self.worker("north", *key, "--public-url", f"http://{first.http}", "--config", self.write(
            "worker.yaml", json.dumps({
                "mqtt": {"url": f"mqtt://127.0.0.1:{broker.port}", "commands": True},
                "webhooks": [{"id": "a", "url": phone.url + "/alarms", "labels": {"site": "north"}}]})))
        eventually(lambda: first.call("ListDevices")["devices"])
        first.call("CreateCamera", camera_id="garden", camera=GARDEN, force=True)

        alarm, picture, part = eventually(lambda: phone.first("ZONE_OCCUPIED"))
        self.assertIn(f"/links/{alarm['id']}/", alarm["picture_url"])
        self.assertEqual((picture.status, picture.body[:3], part.status), (200, JPEG, 206))
        self.assertEqual(follow(alarm["picture_url"], at=second.http).body, picture.body)
        self.assertEqual(follow(part.url, at=second.http).body, part.body)
        self.assertEqual(follow(alarm["picture_url"].replace("picture.jpg", "clip.mp4")).status, 403)
        crossing, _, clip = eventually(lambda: phone.first("LINE_CROSSED"))
        self.assertEqual((clip.status, clip.url, clip.body[4:8]), (200, crossing["clip_url"], b"ftyp"))

        tested = second.json("receivers", "test", "a")
        self.assertEqual((tested["worker"], follow(tested["picture_url"]).status), ("north", 200))
        phone.answer = lambda path: (404, {})
        self.refuse(["receivers", "test", "a", "--camera", "garden", "--server", first.grpc], "answered 404")

        eventually(lambda: broker.retained().get("ocelli/cameras/garden/image", b"").startswith(JPEG))
        broker.publish("ocelli/labels/site=north/arming/set", "disarm")
        eventually(lambda: second.camera("garden").get("arming", {}).get("mode") == "DISARMED")
        eventually(lambda: not state_of(broker, "garden")["armed"])
        first.call("DeleteCamera", name="cameras/garden")
        eventually(lambda: broker.retained().keys() == {"ocelli/workers/north/status"})


if __name__ == "__main__":
    unittest.main()
