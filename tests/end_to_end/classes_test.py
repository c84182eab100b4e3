"""Classes, from a model to every output. The tiny model takes white for a person and red for a car."""

import json
import subprocess
import unittest

from browser import Browser
from program import BUILD, Background, ProgramTest, Service, eventually, polygon
from receivers import Broker, HookServer, render

MIDDLE = polygon((0.4, 0), (1, 0), (1, 1), (0.4, 1))
SHAPES = {"zones": [{"id": "people", "classes": ["person"], **MIDDLE}, {"id": "all", **MIDDLE}],
          "lines": [{"id": "gate", "start": {"x": 0.6, "y": 0}, "end": {"x": 0.6, "y": 1}}]}


class ClassesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        subprocess.run([BUILD / "make_tiny_model", self.folder / "tiny.onnx"], check=True)
        street = """color=0x505050:320x240:r=10:d=7, drawgrid=w=40:h=40:c=0x404040 [ground];
            color=white:32x64:r=10 [person]; color=red:64x36:r=10 [car];
            [ground][person] overlay=x=(t-1.5)*80:y=16:shortest=1 [walked];
            [walked][car] overlay=x=(t-2)*90:y=184:shortest=1"""
        subprocess.run(["ffmpeg", "-v", "error", "-lavfi", street, "-pix_fmt", "yuv420p", "-g", "10",
                        "-bf", "0", self.folder / "street.mp4"], check=True)

    def test_analyze_gives_them_and_a_zone_takes_only_its_own(self):
        printed = self.succeed("analyze", "street.mp4", "--model", "tiny.onnx", "--frames", "frames.jsonl",
                               "--settings", self.write("shapes.yaml", json.dumps(SHAPES)))
        for words in "Tracks: 1 person, 1 vehicle.", "Zone people: 1 visit.", "Zone all: 2 visits.":
            self.assertIn(words, printed)
        self.assertRegex(printed, r"LINE_CROSSED +gate forward, track \d, vehicle \(car, \d+%\)")
        frame = json.loads((self.folder / "frames.jsonl").read_text().splitlines()[39])
        self.assertCountEqual([(track["class"], track["label"]) for track in frame["tracks"]],
                              [("PERSON", "person"), ("VEHICLE", "car")])

    def test_the_service_shows_them_everywhere(self):
        broker, hook = Broker(self), HookServer(self)
        broker.queued()
        service = Service(self, "--no-shedding", "--config", self.write("ocelli.yaml", json.dumps({
            "model": "tiny.onnx", "media_root": ".",
            "webhooks": [{"id": "a", "url": f"http://127.0.0.1:{hook.port}/"}],
            "mqtt": {"url": f"mqtt://127.0.0.1:{broker.port}", "home_assistant": True},
            "cameras": [{"id": "door", "uri": "street.mp4", "analysis": SHAPES}]})))
        self.check_lists(service, hook)
        self.check_home_assistant(broker)
        self.check_console(service)

    def check_lists(self, service, hook):
        for kind in "person", "vehicle":
            flags = ["--class", kind, "--type", "line_crossed"]
            events = eventually(lambda: service.json("events", *flags)["events"])
            self.assertEqual({event["crossing"]["track"]["class"] for event in events}, {kind.upper()})
            self.assertIn(kind, events[0]["crossing"]["counts"]["forward_by_class"])
            followed = Background(self, "events", "--follow", "--limit=0", *flags, "--server", service.grpc)
            self.assertEqual(followed.next()["id"], events[0]["id"])
            eventually(lambda: events[0] in hook.accepted("/"))
        self.assertEqual(service.call("ListEvents", classes=["animal"])["events"], [])
        self.assertRegex(service.text("cameras", "get", "door"),
                         r"gate: \d+ forward \(.*\d+ person, \d+ vehicle\)")
        self.assertEqual(service.call("GetCamera", name="cameras/door")["warnings"], [])

    def check_home_assistant(self, broker):
        def once_a_vehicle_is_counted():
            retained = broker.retained()
            state = json.loads(retained.get("ocelli/cameras/door/state", "{}"))
            return state and state["lines"]["gate"]["forward_by_class"]["vehicle"] and retained
        retained = eventually(once_a_vehicle_is_counted)
        entities = {entity["name"]: entity for topic, payload in retained.items()
                    if topic.endswith("/config") and (entity := json.loads(payload))}
        event = entities.pop("Event")
        shown = {name: render(entity, retained) for name, entity in entities.items()}
        self.assertEqual({name for name in shown if name.startswith(("people ", "all "))},
                         {"people person", "all person", "all vehicle", "all animal"})
        self.assertEqual((shown["all animal"], shown["gate forward animal"]), ("OFF", "0"))
        self.assertGreater(int(shown["gate forward vehicle"]), 0)

        fired = [json.loads(render(event, {event["state_topic"]: payload})) for _, payload in broker.queued()]
        self.assertLessEqual({each["event_type"] for each in fired}, set(event["event_types"]))
        self.assertLessEqual({("line_crossed", "gate", "vehicle", "car"),
                              ("camera_state_changed", None, None, None)},
                             {(each["event_type"], each["line"], each["class"], each["label"])
                              for each in fired})

    def check_console(self, service):
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(service, "events")
        browser.see("erson ", "ehicle (car) ")
        browser.control("Class").send_keys("Animal")
        browser.see("No event matches")

        browser.open(service, "cameras/door")
        browser.click("Zones")
        browser.click("people")
        browser.click("Animal")
        browser.fill("Sensitivity", "0.9\n")

        def zone():
            return service.call("GetCamera", name="cameras/door")["analysis"]["zones"][0]
        eventually(lambda: (zone()["classes"], zone().get("sensitivity")) == (["PERSON", "ANIMAL"], 0.9))
        browser.click("Tuning")
        browser.click("Recognise people, vehicles and animals")
        browser.see("every track counts in zone people")
        self.assertEqual((browser.unnamed_controls(), browser.errors()), ([], []))


if __name__ == "__main__":
    unittest.main()
