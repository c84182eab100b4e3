"""No refusal, backlog or impatient client keeps an alarm from getting through."""

import json
import os
import time
import unittest

import grpc

from program import PATIENCE, ProgramTest, Service, eventually
from receivers import Broker, HookServer, unused_port
from storage_test import add_paused

import event_filler


class DeliveryTest(ProgramTest):
    def serve(self, **config):
        return Service(self, "--config", self.write("ocelli.yaml", json.dumps(config)))

    def test_an_event_that_a_webhook_refuses_is_set_aside_visibly(self):
        server = HookServer(self)
        server.refuses = lambda notice: notice["camera"] == "bad"
        hooks = [{"id": "a", "url": f"http://127.0.0.1:{server.port}/"}]
        service = self.serve(webhooks=hooks)
        bad = add_paused(service, "bad")
        good = [add_paused(service, camera) for camera in "abc"]
        eventually(lambda: server.accepted("/") == good)
        self.assertEqual(len(server.requests), 3 + len(good))
        self.assertIn(f"refused event {bad['id']}", service.log())
        self.assertEqual(service.metrics()['ocelli_sink_refused_events_total{sink="a"}'], 1)
        self.assertEqual(service.stop(), 0)

        service = self.serve(webhooks=hooks)
        add_paused(service, "d")
        # The restart has logged each camera's state again.
        eventually(lambda: server.accepted("/") == [
            event for event in service.events() if event["camera"] != "bad"])
        self.assertEqual(service.sinks()["a"]["set_aside_events"], "2")

    def test_what_a_broker_refuses_holds_up_no_other_event(self):
        port = unused_port(self)
        self.write("rights", "topic deny ocelli/cameras/bad/#\ntopic deny homeassistant/#\ntopic write #\n")
        broker = Broker(self, f"listener {port} 127.0.0.1\nallow_anonymous true\nacl_file rights")
        broker.queued()
        service = self.serve(mqtt={"url": f"mqtt://127.0.0.1:{port}", "home_assistant": True})
        add_paused(service, "bad")
        good = add_paused(service, "good")
        self.assertEqual([json.loads(payload) for _, payload in eventually(broker.queued)], [good])
        eventually(lambda: service.sinks()["mqtt"]["refused_events"] == "1")
        self.assertIn("Not authorized", service.sink_problem("mqtt"))

    def test_a_new_alarm_overtakes_an_old_backlog_which_arrives_whole_and_marked_late(self):
        port, count = unused_port(self), 300
        hooks = [{"id": "a", "url": f"http://127.0.0.1:{port}/"}]
        self.serve(webhooks=hooks).stop()
        event_filler.fill(self.folder / "state/ocelli.db",
                          [("old", event_filler.SCENE_CHANGED, int(time.time()) - 7200)] * count)
        server = HookServer(self, port)
        server.answer = lambda path: time.sleep(1) or (204, {})
        service = self.serve(webhooks=hooks)
        new = add_paused(service, "new")
        eventually(lambda: new in server.accepted("/"))
        self.assertLess(server.accepted("/").index(new), 10)
        self.assertGreater(int(service.sinks()["a"]["undelivered_events"]), count / 2)
        self.assertEqual(service.stop(), 0)

        server.answer = lambda path: (204, {})
        service = self.serve(webhooks=hooks)
        eventually(lambda: service.sinks()["a"]["undelivered_events"] == "0")
        old = [notice for notice in server.accepted("/") if notice["camera"] == "old"]
        self.assertEqual(len({notice["id"] for notice in old}), count)
        self.assertEqual({notice.get("late") for notice in old}, {True})
        self.assertEqual(server.accepted("/").count(new), 1)

    def test_a_secret_that_receivers_would_read_in_two_ways_is_refused(self):
        hook = {"id": "a", "url": "http://127.0.0.1:1/", "secret_file": self.write("secret", "0123abcd" * 8)}
        self.write("ocelli.yaml", json.dumps({"webhooks": [hook]}))
        error = self.refuse(["serve", "--config", "ocelli.yaml", "--check"], "must start with whsec_")
        self.assertNotIn("0123abcd", error)

    def test_a_client_that_pings_is_not_cut_off(self):
        service = Service(self)
        options = {"enable_http_proxy": 0, "keepalive_time_ms": 1000, "keepalive_permit_without_calls": 1,
                   "http2.max_pings_without_data": 0, "http2.min_time_between_pings_ms": 1000}
        arguments = [(f"grpc.{name}", value) for name, value in options.items()]
        with grpc.insecure_channel(service.grpc, arguments) as channel:
            stream = channel.unary_stream("/ocelli.v1.EventService/StreamEvents")(b"", timeout=PATIENCE)
            stream.initial_metadata()
            time.sleep(8)  # the third ping too many would end it
            add_paused(service, "door")
            self.assertIn(b"door", next(stream))

    def test_a_large_clip_is_read_by_a_client_with_default_limits(self):
        Service(self).stop()
        now, clip = int(time.time()), os.urandom(9 << 20)
        event_filler.fill(self.folder / "state/ocelli.db", [("door", event_filler.SCENE_CHANGED, now)])
        (self.folder / "state/evidence").mkdir()
        (self.folder / f"state/evidence/000000000001-{now}000000.mp4").write_bytes(clip)
        service = Service(self)
        with grpc.insecure_channel(service.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
            read = channel.unary_stream("/ocelli.v1.EventService/ReadEvidence")
            parts = list(read(b"\x0a\x0c000000000001\x10\x02", timeout=PATIENCE))
        pieces = [clip[at:at + (256 << 10)] for at in range(0, len(clip), 256 << 10)]
        self.assertEqual([piece in part for piece, part in zip(pieces, parts, strict=True)], [True] * 36)
        service.text("evidence", "000000000001", "--clip")
        self.assertEqual((self.folder / "000000000001.mp4").read_bytes(), clip)


if __name__ == "__main__":
    unittest.main()
