"""Events to webhooks."""

import base64
import hmac
import json
import time
import unittest

from program import ProgramTest, Service, eventually
from receivers import HookServer, self_signed, silent_port, unused_port

KEY = b"a key of twenty-four +/?"


class WebhookTest(ProgramTest):
    def serve(self, webhooks, more=""):
        hooks = [{"max_retry_seconds": 0.2, **webhook} for webhook in webhooks]
        config = self.write("ocelli.yaml", f"webhooks: {json.dumps(hooks)}\n{more}")
        return Service(self, "--config", config, "--log-level", "debug")

    def cause_events(self, service, *cameras):
        """Returns the whole log, once it is quiet."""
        for camera in cameras:
            service.call("CreateCamera", camera_id=camera,
                         camera={"uri": f"rtsp://127.0.0.1:{unused_port(self)}/", "paused": True})
        eventually(lambda: any(event["camera"] == cameras[-1] for event in service.events()))
        return service.events()

    def test_a_receiver_that_was_down_gets_everything_in_order_and_signed(self):
        port = unused_port(self)
        secret = self.write("secret", "\ufeffwhsec_" + base64.b64encode(KEY).decode() + "\r\n")
        url = f"http://user:hunter2@127.0.0.1:{port}/hunter2?token=hunter2"
        hooks = [{"id": "all", "url": url, "secret_file": secret},
                 {"id": "some", "url": f"http://127.0.0.1:{port}/some", "cameras": ["b"],
                  "types": ["Camera_State_Changed"]},
                 {"id": "none", "url": f"http://127.0.0.1:{port}/none", "types": ["motion_started"]}]
        service = self.serve(hooks)
        events = self.cause_events(service, "a", "b")
        self.assertIn("events are sent to webhook some", service.log())
        self.assertIn("Connection refused", service.sink_problem("all"))
        metrics = service.metrics()
        owed = [metrics[f'ocelli_sink_undelivered_events{{sink="{hook["id"]}"}}'] for hook in hooks]
        self.assertEqual(owed, [len(events), len(events) / 2, 0])
        self.assertEqual(metrics['ocelli_sink_up{sink="all"}'], 0)
        shown = service.log() + json.dumps(service.call("GetSystem")) + service.page("/metrics")
        shown += self.succeed("serve", "--config", "ocelli.yaml", "--check", "--json")
        self.assertNotIn("hunter2", shown)
        service.process.kill()
        service.process.wait()

        service = self.serve(hooks)
        events = self.cause_events(service, "c")
        server = HookServer(self, port)
        path = "/hunter2?token=hunter2"
        eventually(lambda: not any(int(sink["undelivered_events"]) for sink in service.sinks().values()))
        self.assertEqual(server.accepted(path), events)
        self.assertEqual(server.accepted("/some"), [event for event in events if event["camera"] == "b"])
        self.assertEqual(server.accepted("/none"), [])
        self.assertEqual(service.metrics()['ocelli_sink_delivered_events_total{sink="all"}'], len(events))
        signed = [request for request in server.requests if request.path == path]
        self.assertEqual(len({request.headers["webhook-id"] for request in signed}), len(events))
        for request in signed:
            name, sent = request.headers["webhook-id"], request.headers["webhook-timestamp"]
            digest = hmac.digest(KEY, f"{name}.{sent}.".encode() + request.body, "sha256")
            self.assertEqual(request.headers["webhook-signature"], "v1," + base64.b64encode(digest).decode())
            self.assertAlmostEqual(int(sent), time.time(), delta=300)
            self.assertEqual(base64.b64decode(request.headers["Authorization"].split()[1]), b"user:hunter2")

        self.assertEqual(service.stop(), 0)
        events = self.cause_events(self.serve(hooks), "d")
        eventually(lambda: server.accepted(path)[-1] == events[-1])
        self.assertEqual(server.accepted(path), events)

    def test_one_that_never_reads_holds_up_nothing_and_is_told_of_its_gap(self):
        server, hung = HookServer(self), f"http://127.0.0.1:{silent_port(self)}/"
        quick = {"id": "quick", "url": f"http://127.0.0.1:{server.port}/quick"}
        broker = f"mqtt: {{url: 'mqtt://127.0.0.1:{silent_port(self)}', timeout_seconds: 300}}"
        service = self.serve([{"id": "slow", "url": hung, "timeout_seconds": 300}, quick], broker)
        events = self.cause_events(service, "a", "b", "c")
        eventually(lambda: server.accepted("/quick") == events)
        self.assertEqual([int(service.sinks()[sink]["undelivered_events"]) for sink in ("slow", "mqtt")],
                         [len(events)] * 2)
        self.assertEqual(service.stop(), 0)

        service = self.serve([{"id": "slow", "url": f"http://127.0.0.1:{server.port}/slow"}],
                             "events: {max_count: 1}")
        eventually(lambda: server.accepted("/slow")[-1:] == service.events())
        received = server.accepted("/slow")
        missed = sum(int(notice["missed_events"]) for notice in received if notice["type"] == "EVENTS_MISSED")
        self.assertEqual(received[0]["type"], "EVENTS_MISSED")
        self.assertEqual(missed + sum("id" in notice for notice in received), int(received[-1]["id"], 16))
        self.assertEqual(service.metrics()['ocelli_sink_missed_events_total{sink="slow"}'], missed)

    def test_an_error_is_retried_under_one_id_and_a_redirect_is_not_followed(self):
        server = HookServer(self, unused_port(self))
        answers = [(500, {}), (429, {"Retry-After": "1"}), (307, {"Location": "/elsewhere"})]
        server.answer = lambda path: answers.pop(0) if answers else (204, {})
        service = self.serve([{"id": "a", "url": f"http://127.0.0.1:{server.port}/a"}])
        events = self.cause_events(service, "a")
        eventually(lambda: server.accepted("/a") == events)
        self.assertEqual({request.path for request in server.requests}, {"/a"})
        self.assertEqual(len({request.headers["webhook-id"] for request in server.requests[:4]}), 1)
        sent = [int(request.headers["webhook-timestamp"]) for request in server.requests]
        self.assertGreater(sent[2], sent[1])
        self.assertIn("answered 307, and redirects are not followed", service.log())
        eventually(lambda: service.metrics()['ocelli_sink_up{sink="a"}'] == 1)

        # The status of the last success must not pass for that of a request that found nobody.
        server.stop()
        self.cause_events(service, "b")
        self.assertIn("Connection refused", service.sink_problem("a"))
        self.assertEqual(int(service.sinks()["a"]["delivered_events"]), len(events))

    def test_a_certificate_is_verified(self):
        server = HookServer(self, certificate=self_signed(self, "hook"))
        service = self.serve([
            {"id": "trusted", "url": f"https://127.0.0.1:{server.port}/a", "ca_file": "hook.crt"},
            {"id": "unknown", "url": f"https://127.0.0.1:{server.port}/b"},
            {"id": "misnamed", "url": f"https://localhost:{server.port}/c", "ca_file": "hook.crt"}])
        events = self.cause_events(service, "a")
        eventually(lambda: server.accepted("/a") == events)
        for sink in "unknown", "misnamed":
            self.assertIn("certificate is not trusted", service.sink_problem(sink))

    def test_a_name_outside_the_allowed_networks_is_not_connected_to(self):
        server = HookServer(self)
        service = self.serve([{"id": "a", "url": f"http://localhost:{server.port}/"}],
                             "allowed_networks: [127.0.0.2]")
        service.call("CreateCamera", camera_id="a", camera={"uri": "rtsp://127.0.0.2/", "paused": True})
        self.assertIn("outside allowed_networks", service.sink_problem("a"))
        self.assertEqual(server.requests, [])

    def test_a_mistake_in_the_configuration_is_named_without_the_url(self):
        self.write("short", "whsec_aHVudGVyMg==\n")
        hook = "webhooks:\n- {id: a, url: 'http://127.0.0.1/hunter2'"
        for text, words in (
                ("webhooks:\n- {id: a, url: 'ftp://127.0.0.1/hunter2'}", "line 2: webhooks[0].url must be"),
                ("webhooks:\n- {id: a, url: 'http://a:hunter2/@127.0.0.1'}", "webhooks[0].url must be"),
                ("webhooks:\n- {url: 'http://127.0.0.1/hunter2'}", "webhooks[0].id must be"),
                (hook + "}\n- {id: a, url: 'http://127.0.0.1'}", "line 3: webhooks[1].id 'a' is taken"),
                (hook + ", types: [motion]}", "motion_started"),
                (hook + ", secret_file: short}", "at least 16 bytes"),
                (hook + ", secret_file: absent}", "cannot read absent"),
                (hook + ", timeout_seconds: 0}", "from 0.1 to 300"),
                (hook + "}\nallowed_networks: [127.0.0.2]", "outside allowed_networks"),
                ("mqtt: {url: 'mqtt://a:hunter2@127.0.0.1'}", "user and password_file"),
                ("mqtt: {url: 'mqtt://127.0.0.1', ca_file: short}", "is for TLS"),
                ("mqtt: {url: 'mqtts://127.0.0.1', ca_file: short}", "not in PEM"),
                ("mqtt: {url: 'mqtt://127.0.0.1', topic_prefix: 'a/#'}", "without '+' or '#'")):
            with self.subTest(text):
                check = ["serve", "--check", "--config", self.write("bad.yaml", text)]
                self.assertNotIn("hunter2", self.refuse(check, words))


if __name__ == "__main__":
    unittest.main()
