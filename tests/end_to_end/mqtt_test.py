"""Events and states to a real Mosquitto."""

import json
import re
import subprocess
import unittest

from program import ProgramTest, Service, eventually
from receivers import Broker, home_assistant, self_signed, unused_port

WHOLE_PICTURE = [{"x": 0, "y": 0}, {"x": 1, "y": 0}, {"x": 1, "y": 1}, {"x": 0, "y": 1}]


def unnamed(retained):
    """Without the name that a service gives itself."""
    return {re.sub("/services/[^/]+/", "/services/NAME/", topic): value for topic, value in retained.items()}


def statuses(prefix, value):
    return {f"{prefix}/status": value, f"{prefix}/services/NAME/status": value}


class MqttTest(ProgramTest):
    def serve(self, url, **settings):
        mqtt = json.dumps({"url": url, "max_retry_seconds": 0.2, **settings})
        return Service(self, "--config", self.write("ocelli.yaml", f"media_root: .\nmqtt: {mqtt}"))

    def add_paused(self, service, camera):
        service.call("CreateCamera", camera_id=camera,
                     camera={"uri": f"rtsp://127.0.0.1:{unused_port(self)}/", "paused": True})
        eventually(lambda: any(event["camera"] == camera for event in service.events()))

    def test_home_assistant_sees_a_camera_until_it_is_removed(self):
        broker = Broker(self)
        service = self.serve(f"mqtt://127.0.0.1:{broker.port}", home_assistant=True, topic_prefix="site/é.1/")
        service.call("CreateCamera", camera_id="front.door", camera={"uri": self.clip(), "analysis": {
            "motion": {"gap_seconds": 600},
            "zones": [{"id": "all.of-it", "polygon": WHOLE_PICTURE, "gap_seconds": 600}],
            "lines": [{"id": "gate", "start": {"x": 0.5, "y": 0}, "end": {"x": 0.5, "y": 1}}]}})

        def shown():
            retained = broker.retained()
            for topic in (topic for topic in retained if topic.startswith("homeassistant/")):
                self.assertRegex(topic, r"^homeassistant/\w+(/[a-zA-Z0-9_-]+){2}/config$")
            return home_assistant(retained, "front.door")
        wanted = {"State": "STREAMING", "Motion": "ON", "Tamper": "OFF", "all.of-it": "ON"}
        values = eventually(lambda: wanted.items() <= (now := shown()).items() and now)
        self.assertEqual(values.keys() - wanted.keys(), {"gate forward", "gate backward"})

        # The counts rise as the clip repeats. Where the two differ, one shown for the other is found out.
        def counted():
            counts = service.call("GetCamera", name="cameras/front.door")["crossings"].get("gate", {})
            return {f"gate {direction}": count for direction, count in counts.items()
                    if direction in ("forward", "backward")}
        eventually(lambda: len(set((now := counted()).values())) == 2 and now.items() <= shown().items())

        service.call("UpdateCamera", update_mask="paused,analysis.lines",
                     camera={"name": "cameras/front.door", "paused": True})
        eventually(lambda: shown() == {"State": "PAUSED", "Motion": None, "Tamper": None, "all.of-it": None})
        service.call("DeleteCamera", name="cameras/front.door")
        eventually(lambda: unnamed(broker.retained()) == statuses("site/é.1", "online"))
        service.process.kill()
        eventually(lambda: unnamed(broker.retained()) == statuses("site/é.1", "offline"))

    def test_a_broker_that_was_down_over_a_restart_is_brought_up_to_date(self):
        broker = Broker(self)
        url = f"mqtt://127.0.0.1:{broker.port}"
        broker.queued()
        service = self.serve(url)
        self.add_paused(service, "a")
        before = eventually(lambda: len(now := broker.retained()) == 3 and now)
        eventually(lambda: service.sinks()["mqtt"]["undelivered_events"] == "0")
        broker.stop()
        self.add_paused(service, "b")
        service.call("DeleteCamera", name="cameras/a")
        service.sink_problem("mqtt")
        self.assertEqual(service.stop(), 0)

        service = self.serve(url, protocol="v311")
        self.add_paused(service, "c")
        self.assertIn("Connection refused", service.sink_problem("mqtt"))
        broker.start()
        expected = [(f"ocelli/cameras/{event['camera']}/events/camera_state_changed", event)
                    for event in service.events()]
        received = []
        eventually(lambda: received.extend(broker.queued()) or len(received) >= len(expected))
        self.assertEqual([(topic, json.loads(payload)) for topic, payload in received], expected)
        [status] = [topic for topic in before if "/services/" in topic]
        eventually(lambda: broker.retained().keys() == {"ocelli/status", status, "ocelli/cameras/b/state",
                                                        "ocelli/cameras/c/state"})
        self.assertEqual(service.stop(), 0)
        eventually(lambda: broker.retained().get("ocelli/status") == "offline")

    def test_a_service_that_stops_leaves_anothers_cameras_available(self):
        broker = Broker(self)
        first = self.serve(f"mqtt://127.0.0.1:{broker.port}", home_assistant=True)
        self.add_paused(first, "a")
        (self.folder / "other").mkdir()
        self.folder /= "other"
        second = self.serve(f"mqtt://127.0.0.1:{broker.port}", home_assistant=True)
        self.add_paused(second, "b")

        def states():
            retained = broker.retained()
            return [home_assistant(retained, camera).get("State", "absent") for camera in "ab"]
        eventually(lambda: states() == ["PAUSED", "PAUSED"])
        self.assertNotIn("mqtt fails", first.log() + second.log())
        second.process.kill()
        eventually(lambda: states() == ["PAUSED", None])

    def test_a_broker_that_allows_a_user_one_connection_still_gets_every_event(self):
        port = unused_port(self)
        broker = Broker(self, f"""listener {port} 127.0.0.1
            allow_anonymous true
            use_username_as_clientid true""")
        broker.queued()
        service = self.serve(f"mqtt://127.0.0.1:{port}", user="ocelli")
        self.add_paused(service, "a")
        self.assertEqual(json.loads(eventually(broker.queued)[0][1])["camera"], "a")

    def test_tls_a_login_and_what_the_broker_refuses(self):
        port = unused_port(self)
        for name in "broker", "client":
            self_signed(self, name)
        subprocess.run(["mosquitto_passwd", "-c", "-b", self.folder / "users", "ocelli", "p@ss #1"],
                       check=True)
        self.write("rights", "user ocelli\ntopic write ocelli/#\n")
        broker = Broker(self, f"""listener {port} 127.0.0.1
            certfile broker.crt
            keyfile broker.key
            cafile client.crt
            require_certificate true
            password_file users
            acl_file rights""")
        url = f"mqtts://127.0.0.1:{port}"
        good = {"user": "ocelli", "password_file": self.write("password", "hunter2\n"),
                "ca_file": "broker.crt", "cert_file": "client.crt", "key_file": "client.key"}
        service = self.serve(url, **good)
        self.assertIn("refuses the login", service.sink_problem("mqtt"))
        self.write("password", "p@ss #1\r\n")
        eventually(lambda: unnamed(broker.retained()) == statuses("ocelli", "online"))
        self.assertNotRegex(service.log(), "hunter2|p@ss")
        self.assertEqual(service.stop(), 0)

        for address, change, words in ((url, {"ca_file": "client.crt"}, "certificate verify failed"),
                                       (f"mqtts://localhost:{port}", {}, "host name verification failed"),
                                       (url, {"topic_prefix": "other"}, "Not authorized")):
            service = self.serve(address, **{**good, **change})
            eventually(lambda: words in service.sink_problem("mqtt"))
            self.assertEqual(service.stop(), 0)


if __name__ == "__main__":
    unittest.main()
