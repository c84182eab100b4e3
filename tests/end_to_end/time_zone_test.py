"""Times without a zone are those of whoever typed them."""

import json
import unittest
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from program import ProgramTest, Service, eventually
from receivers import closed_address

URI = f"rtsp://{closed_address()}/a"
PERIODS = [{"start": "18:00", "end": "08:00"}]


class TimeZoneTest(ProgramTest):
    def setUp(self):
        super().setUp()
        listed = {"id": "listed", "uri": URI, "paused": True, "schedule": {"periods": PERIODS}}
        self.environment["TZ"] = "America/Chicago"
        self.service = Service(self, "--config", self.write("ocelli.yaml", json.dumps({"cameras": [listed]})))
        self.environment["TZ"] = "Asia/Tokyo"

    def zone(self, camera):
        return self.service.call("GetCamera", name=f"cameras/{camera}")["schedule"]["time_zone"]

    def test_a_new_schedule_takes_its_authors_zone_and_keeps_it(self):
        self.assertEqual(self.zone("listed"), "America/Chicago")
        self.assertIn("listed is in America/Chicago", self.service.log())
        self.service.call("CreateCamera", camera_id="called",
                          camera={"uri": URI, "schedule": {"periods": PERIODS}})
        self.assertEqual(self.zone("called"), "America/Chicago")
        self.assertIn("Asia/Tokyo", self.service.text("cameras", "add", "typed", URI, "--schedule", "sat"))
        self.assertIn("America/Chicago",
                      self.service.text("cameras", "update", "listed", "--schedule", "sun"))
        sheet = {"cameras": [{"id": "imported", "uri": URI, "schedule": {"periods": PERIODS}}]}
        result = self.ocelli("cameras", "import", self.write("in.json", json.dumps(sheet)),
                             "--server", self.service.grpc)
        self.assertIn("are in Asia/Tokyo", result.stderr)
        self.assertEqual([self.zone(camera) for camera in ("typed", "listed", "imported")],
                         ["Asia/Tokyo", "America/Chicago", "Asia/Tokyo"])

        self.environment["TZ"] = "JST-9"
        self.refuse(["cameras", "add", "other", URI, "--schedule", "sat", "--server", self.service.grpc],
                    "time_zone is needed")

    def test_times_are_typed_and_shown_in_the_local_zone(self):
        event = eventually(self.service.events)[0]
        moment = datetime.fromisoformat(event["time"]).astimezone(ZoneInfo("Asia/Tokyo"))
        since, until = (f"{moment + timedelta(minutes=step):%Y-%m-%dT%H:%M}" for step in (-1, 2))
        for zone, name in ("Asia/Tokyo", "Asia/Tokyo"), (":Asia/Tokyo", "Asia/Tokyo"), ("JST-9", "JST"):
            self.environment["TZ"] = zone
            result = self.ocelli("events", "--since", since, "--until", until, "--server", self.service.grpc)
            self.assertIn(f"are in {name}.", result.stderr)
            self.assertIn(f"TIME ({name})", result.stdout)
            self.assertRegex(result.stdout, f"{moment:%Y-%m-%d %H:%M:%S}.* {event['id']}")
        self.assertEqual(self.service.json("events", "--since", since + "Z")["events"], [])


if __name__ == "__main__":
    unittest.main()
