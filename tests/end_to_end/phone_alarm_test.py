"""From somebody in the yard to a phone: links, filters, ntfy, pictures and commands over MQTT, and tests."""

import base64
import functools
import json
import re
import ssl
import time
import unittest
from datetime import datetime

from alarm_rig import GARDEN, JPEG, Phone, state_of
from footage import decode
from program import ProgramTest, Refused, Service, eventually, polygon
from receivers import Broker, HookServer, entities, follow, home_assistant, self_signed, unused_port

PUBLIC = "http://video.example/site"
IMAGE = "ocelli/cameras/garden/image"


class PhoneAlarmTest(ProgramTest):
    def test_the_whole_job(self):
        self.clip()
        self.broker, self.phone = Broker(self), Phone(self, self.follow)
        self.broker.queued("ocelli/test")
        self.broker.publish("ocelli/cameras/garden/arming/set", "disarm", "--retain")
        url = self.phone.url
        self.service = Service(self, "--no-shedding", "--log-level", "debug", "--config", self.write(
            "ocelli.yaml", json.dumps({
                "media_root": ".", "public_url": PUBLIC,
                "mqtt": {"url": f"mqtt://127.0.0.1:{self.broker.port}", "home_assistant": True,
                         "commands": True, "labels": {"site": "north"}, "types": ["zone_occupied"]},
                "webhooks": [
                    {"id": "alarms", "url": f"{url}/alarms", "types": ["zone_occupied", "line_crossed"]},
                    {"id": "yard", "url": f"{url}/yard", "zones": ["yard", "yrad"], "links": False},
                    {"id": "south", "url": f"{url}/south", "labels": {"site": "south"}},
                    {"id": "people", "url": f"{url}/people", "classes": ["person"]},
                    {"id": "down", "url": f"http://127.0.0.1:{unused_port(self)}/", "cameras": ["none"]},
                    {"id": "ntfy", "url": f"{url}/topic", "format": "ntfy", "zones": ["yard"],
                     "secret_file": self.write("ntfy.token", "tk_hunter2\n")}]})))
        self.service.call("CreateCamera", camera_id="garden", camera=GARDEN)
        self.service.call("CreateCamera", camera_id="shed", camera={
            "uri": "walk.mp4", "paused": True, "labels": {"site": "south"}})
        self.alarm, self.picture, self.part = eventually(lambda: self.phone.first("ZONE_OCCUPIED"))
        for check in (self.check_links, self.check_unfinished_clip, self.check_refusals, self.check_ntfy,
                      self.check_tests, self.check_commands, self.check_filters, self.check_privacy,
                      self.check_revocation):
            check()

    def follow(self, url, **headers):
        """Through a proxy that leaves the path as it is."""
        return follow(url, at=self.service.http, Sec_Fetch_Site="cross-site", Origin="https://app.example",
                      **headers)

    def expect(self, url, status, words):
        reply = self.follow(url)
        self.assertEqual((reply.status, reply.headers.get_content_type()), (status, "text/plain"))
        self.assertIn(words, reply.body.decode())

    def check_links(self):
        self.assertEqual(self.alarm["evidence"], ["PICTURE", "CLIP"])
        self.assertTrue(self.alarm["picture_url"].startswith(PUBLIC + "/links/"))
        self.assertAlmostEqual(datetime.fromisoformat(self.alarm["links_expire_time"]).timestamp(),
                               time.time() + 24 * 3600, delta=300)
        event, picture, clip = eventually(lambda: self.phone.first("LINE_CROSSED"))
        for kind, reply in ("PICTURE", picture), ("CLIP", clip):
            kept = self.service.call("GetEvidence", event_id=event["id"], kind=kind)["data"]
            self.assertEqual((reply.status, reply.body), (200, base64.b64decode(kept)))
            self.assertEqual(reply.headers["Cross-Origin-Resource-Policy"], "cross-origin")
        some = self.follow(event["clip_url"].replace("/site/", "/") + "&utm_source=app", Range="bytes=0-1")
        self.assertEqual((some.status, some.body), (206, clip.body[:2]))
        self.assertEqual(follow(PUBLIC.removesuffix("site"), at=self.service.http).status, 200)

    def check_unfinished_clip(self):
        self.assertEqual((self.picture.status, self.picture.body[:3]), (200, JPEG))
        self.assertEqual(self.part.status, 206, self.part.body)
        self.assertGreaterEqual(len(decode(self.part.body)), 10)
        longer = eventually(lambda: len((now := self.follow(self.alarm["clip_url"] + "&wait=0")).body)
                            > len(self.part.body) and now)
        self.assertNotEqual(longer.url, self.part.url)
        again = self.follow(self.part.url)
        self.assertEqual((again.body, again.headers["ETag"]), (self.part.body, self.part.headers["ETag"]))

    def check_refusals(self):
        link = self.alarm["picture_url"]
        other = self.phone.first("LINE_CROSSED")[0]["picture_url"]
        for forged in (link[:-1] + "01"[link.endswith("0")], link.replace("picture.jpg", "clip.mp4"),
                       link.replace("expires=", "expires=1"), link.partition("?")[0],
                       other.partition("?")[0] + "?" + link.partition("?")[2]):
            self.expect(forged, 403, "this link is not valid")
        self.expect(self.alarm["clip_url"] + "&until=1", 400, "before the start")
        self.expect(self.alarm["clip_url"] + "&wait=601", 400, "from 0 to 600")
        self.assertNotIn(link.rpartition("=")[2][:-1], self.service.log())
        # As after a restore, where the number has gone to an event of another time.
        with self.assertRaisesRegex(Refused, "NOT_FOUND"):
            self.service.call("GetEvidence", event_id=self.alarm["id"] + "_1")

    def notifications(self):
        return [request for request in self.phone.requests if request.path == "/topic"]

    def check_ntfy(self):
        [push] = eventually(self.notifications)
        self.assertEqual((push.headers["X-Title"], push.headers["Authorization"]),
                         ("garden: something in yard", "Bearer tk_hunter2"))
        self.assertRegex(push.body.decode(), r"at \d\d:\d\d:\d\d JST")
        self.assertEqual(self.follow(push.headers["X-Attach"]).body, self.picture.body)
        tapped = self.follow(push.headers["X-Click"] + "&wait=0")
        self.assertEqual(tapped.headers["Content-Type"], "video/mp4")
        self.assertNotIn("hunter2", self.service.log())

    def check_tests(self):
        printed = self.service.text("receivers", "test", "alarms", "--camera", "garden")
        self.assertNotIn("Warning", printed)
        test, picture, _ = self.phone.first("TEST")
        self.assertEqual((picture.body[:3], test["camera"], "id" in test), (JPEG, "garden", False))
        self.assertIn(test["picture_url"], printed)
        self.assertEqual(self.service.call("TestReceiver", receiver="yard")["warnings"],
                         ["no camera that it takes has a zone yrad"])
        self.service.call("TestReceiver", receiver="ntfy")
        self.assertIn("only a test", self.notifications()[-1].body.decode())
        self.service.call("TestReceiver", receiver="mqtt")
        [(_, payload)] = eventually(lambda: self.broker.queued("ocelli/test"))
        self.assertEqual(json.loads(payload)["type"], "TEST")
        for flags, words in (["down"], "Connection refused"), (["phone"], "has mqtt, alarms"), \
                (["yard", "--camera", "gate"], "no camera"):
            self.refuse(["receivers", "test", *flags, "--server", self.service.grpc], words)
        self.assertRegex(self.service.text("receivers", "list"), r"ntfy +webhook +ok +1 ")
        self.assertEqual(len(self.service.json("receivers")["sinks"]), 7)

    def check_commands(self):
        def shows(**wanted):
            return eventually(lambda: wanted.items()
                              <= home_assistant(now := self.broker.retained(), "garden").items() and now)
        retained = shows(Armed="ON", yard="ON")
        self.assertIn("a retained command is ignored", self.service.log())
        self.assertFalse([topic for topic in retained if "shed" in topic])
        garden = entities(retained, "garden")
        self.assertEqual(eventually(lambda: self.broker.retained().get(garden["Picture"]["image_topic"])),
                         self.picture.body)

        self.broker.publish("ocelli/cameras/shed/arming/set", "OFF")
        self.broker.publish(garden["Armed"]["command_topic"], "OFF")
        state = json.loads(shows(Armed="OFF", yard="OFF")["ocelli/cameras/garden/state"])
        self.assertEqual((state["arming"]["mode"], state["zones"]["yard"] > 0), ("DISARMED", True))
        self.assertNotIn("arming", self.service.call("GetCamera", name="cameras/shed"))
        self.assertRegex(self.service.log(), r'audit: call=ArmCameras user="mqtt" .*outcome=OK .*"DISARMED"')
        self.broker.publish("ocelli/labels/site=north/arming/set", '{"mode": "arm", "for_seconds": 3600}')
        eventually(lambda: state_of(self.broker, "garden")["arming"]["until"])
        button = garden["Follow schedule"]
        self.broker.publish(button["command_topic"], button["payload_press"])
        eventually(lambda: state_of(self.broker, "garden")["arming"] is None)

    def check_filters(self):
        eventually(lambda: len(self.phone.accepted("/yard")) >= 4)
        yard = [event for event in self.phone.accepted("/yard") if event["type"] != "TEST"]
        self.assertEqual([event["type"] for event in yard[:2]], ["ZONE_OCCUPIED", "ZONE_CLEARED"])
        self.assertFalse([event for event in yard if "picture_url" in event or "visit" not in event])
        self.assertEqual({event["camera"] for event in self.phone.accepted("/south")}, {"shed"})
        self.assertEqual(self.phone.accepted("/people"), [])

    def check_privacy(self):
        self.assertEqual({picture.result().status for _, picture, _ in self.phone.fetches}, {200})
        eventually(lambda: self.broker.retained().get(IMAGE, self.picture.body) != self.picture.body)
        self.service.call("UpdateCamera", update_mask="analysis.privacy,paused", camera={
            "name": "cameras/garden", "paused": True,
            "analysis": {"privacy": [polygon((0, 0), (1, 0), (1, 0.6), (0, 0.6))]}})
        eventually(lambda: IMAGE not in self.broker.retained())
        self.assertLess(len(self.follow(self.alarm["picture_url"]).body), 0.8 * len(self.picture.body))
        for link in self.alarm["clip_url"], self.part.url:
            self.assertIn(b"withheld", self.follow(link).body)

    def check_revocation(self):
        self.service.call("DeleteEvidence", event_id=self.alarm["id"])
        self.expect(self.alarm["picture_url"], 404, "an admin deleted it")
        (self.folder / "state/link.key").unlink()
        self.expect(self.alarm["picture_url"], 403, "revoked")

    def test_a_link_needs_no_token_under_tls_and_users_until_it_expires(self):
        self.fake_clock(0)
        certificate, key = self_signed(self, "service")
        trust = ssl.create_default_context(cafile=certificate)
        phone = Phone(self, functools.partial(follow, trust=trust))
        service = Service(
            self, "--tls-cert", certificate, "--tls-key", key,
            "--users-file", self.write("users", f"admin admin {'a' * 32}\n"),
            "--config", self.write("ocelli.yaml", json.dumps({
                "media_root": ".", "links": {"lifetime_hours": 1},
                "cameras": [{"id": "garden", **GARDEN, "uri": self.clip()}],
                "webhooks": [{"id": "a", "url": phone.url + "/alarms", "types": ["zone_occupied"]}]})))
        event, picture, clip = eventually(lambda: phone.first("ZONE_OCCUPIED"))
        self.assertEqual((picture.status, clip.status), (200, 206))
        link = event["picture_url"]
        self.assertTrue(link.startswith(f"https://{service.http}/links/"), link)
        for path in f"/evidence/{event['id']}/picture", "/evidence/cameras/garden/video":
            self.assertIn(follow(re.sub("/links/[^?]*", path, link), trust).status, (400, 401))
        self.fake_clock(3700)
        late = follow(link, trust)
        self.assertEqual(late.status, 410)
        self.assertIn(b"this link expired on", late.body)

    def test_a_test_names_a_refusal_and_a_link_that_no_phone_can_open(self):
        hook = HookServer(self)
        service = Service(self, "--config", self.write("ocelli.yaml", json.dumps({
            "webhooks": [{"id": "a", "url": f"http://127.0.0.1:{hook.port}/"}]})))
        self.assertIn("only this machine can open", service.text("receivers", "test", "a"))
        hook.answer = lambda path: (401, {})
        self.refuse(["receivers", "test", "a", "--server", service.grpc], "the receiver answered 401")
        self.assertEqual((len(hook.requests), service.events()), (2, []))


if __name__ == "__main__":
    unittest.main()
