"""A change alters only what it names, whether it comes from the configuration, a file or a sheet."""

import json
import signal
import subprocess
import threading
import unittest

from program import BUILD, PATIENCE, ProgramTest, Refused, Service, eventually, polygon
from receivers import closed_address

URI = f"rtsp://{closed_address()}/a"
WINDOW, GARDEN = polygon((0.1, 0.1), (0.5, 0.1), (0.5, 0.5)), polygon((0.6, 0.6), (0.9, 0.6), (0.9, 0.9))
NIGHT = {"time_zone": "Europe/Paris", "periods": [{"days": [], "start": "18:00", "end": "08:00"}]}


class EditTest(ProgramTest):
    def door(self):
        return self.service.call("GetCamera", name="cameras/door")

    def change(self, mask, **fields):
        return self.service.call("UpdateCamera", camera={"name": "cameras/door", **fields}, update_mask=mask)

    def draw(self, *areas):
        self.change("analysis.privacy,analysis.zones,schedule,labels.by", schedule=NIGHT, labels={"by": "me"},
                    analysis={"privacy": [*areas, WINDOW], "zones": [{"id": "porch", **WINDOW}]})

    def assert_drawn(self, *areas):
        door = self.door()
        self.assertCountEqual(door["analysis"]["privacy"], [*areas, WINDOW])
        self.assertEqual([zone["id"] for zone in door["analysis"]["zones"]], ["porch"])
        self.assertEqual((door["schedule"], door["labels"]["by"]), (NIGHT, "me"))


class ConfigurationTest(EditTest):
    def configure(self, password="first", **entry):
        door = {"id": "door", "uri": URI, "paused": True, **entry}
        self.write("ocelli.yaml", json.dumps({"defaults": {"password": password}, "cameras": [door]}))

    def restart(self):
        if hasattr(self, "service"):
            self.assertEqual(self.service.stop(), 0)
        self.service = Service(self, "--config", "ocelli.yaml")

    def hang_up(self, words="were read again"):
        before = self.service.log().count(words)
        self.service.process.send_signal(signal.SIGHUP)
        eventually(lambda: self.service.process.poll() or self.service.log().count(words) > before)
        self.assertIsNone(self.service.process.poll())

    def test_an_edit_of_an_entry_keeps_what_was_set_through_the_api(self):
        self.configure(labels={"site": "north", "old": "x"}, analysis={"privacy": [GARDEN], "fps": 3})
        self.restart()
        self.draw(GARDEN)
        self.change("analysis.fps", analysis={"fps": 7})
        self.configure("second", labels={"site": "south"}, analysis={"privacy": [GARDEN], "fps": 3})
        self.restart()
        self.assert_drawn(GARDEN)
        self.assertEqual(self.door()["labels"], {"site": "south", "by": "me"})
        self.assertEqual(self.door()["analysis"]["fps"], 7)
        self.assertNotIn("privacy area", self.service.log())

        # The file takes back its own area, and no other.
        self.configure(analysis={})
        self.restart()
        self.assert_drawn()
        self.assertNotIn("fps", self.door()["analysis"])
        self.assertIn("audit: camera door: 1 privacy area removed", self.service.log())

    def test_an_empty_list_removes_once(self):
        self.configure()
        self.restart()
        self.draw()
        self.configure(analysis={"privacy": None, "zones": None})
        self.restart()
        self.assert_drawn()
        self.configure(analysis={"privacy": []}, schedule={})
        self.restart()
        self.assertEqual((self.door()["analysis"]["privacy"], self.door().get("schedule")), ([], None))
        self.assertEqual(len(self.door()["analysis"]["zones"]), 1)
        self.assertIn("1 privacy area removed", self.service.log())
        self.draw()
        self.configure("second", analysis={"privacy": []}, schedule={})
        self.restart()
        self.assert_drawn()

    def test_a_file_that_is_empty_or_cut_short_removes_no_camera(self):
        self.configure()
        self.restart()
        self.draw()
        for text in "", " \n# cameras:\n":
            self.refuse(["serve", "--config", self.write("ocelli.yaml", text), "--check"], "is empty")
        for text in "log_level: info\n", "cameras:\n":
            self.write("ocelli.yaml", text)
            self.restart()
            self.assert_drawn()
        self.write("ocelli.yaml", "cameras: []\n")
        self.restart()
        self.assertRaisesRegex(Refused, "NOT_FOUND", self.door)
        self.assertIn("1 privacy area removed", self.service.log())
        self.configure()
        self.restart()
        self.assertEqual(self.door()["analysis"]["privacy"], [WINDOW])

    def test_a_password_stays_with_the_host_that_it_was_given_for(self):
        self.configure()
        self.restart()
        self.change("uri,password", uri=f"rtsp://{closed_address(1)}/elsewhere", password="mine")
        self.configure("second")
        self.restart()
        self.assertEqual(self.door()["uri"], URI)

        self.configure("")
        self.restart()
        self.change("password", password="mine")
        self.configure("", uri=f"rtsp://{closed_address(2)}/a")
        self.restart()
        self.assertFalse(self.door()["password_set"])

    def test_sighup_reads_the_cameras_again(self):
        self.configure()
        self.restart()
        self.draw()
        self.configure(priority=4, paused=False)
        self.hang_up()
        self.assert_drawn()
        self.assertEqual(self.door()["priority"], 4)
        eventually(lambda: self.door()["state"] == "OFFLINE")

        self.change("main_uri", main_uri=URI + "main")
        self.configure(priority=5, uri=URI + "main")
        self.hang_up("conflicts with changes made through the API")
        for text in "", "cameras: [{id: door}]":
            self.write("ocelli.yaml", text)
            self.hang_up("the cameras stay as they are")
        self.assertEqual(self.door()["priority"], 4)

        self.write("ocelli.yaml", json.dumps({"max_subscribers": 2, "cameras": [{"id": "yard", "uri": URI}]}))
        self.hang_up("take effect at the next start")
        self.service.process.kill()
        self.service.process.wait()
        self.assertEqual([camera["name"] for camera in Service(self).call("ListCameras")["cameras"]],
                         ["cameras/yard"])

    def test_a_tag_is_refused_and_not_repeated(self):
        for value in "!secret hunter2", "!hunter2", "! hunter2", "&hunter2", "!!binary hunter2":
            self.write("ocelli.yaml", f"cameras:\n- id: a\n  password: {value}\n  uri: {URI}\n")
            error = self.refuse(["serve", "--config", "ocelli.yaml", "--check"], "line 3", "in quotes")
            self.assertNotIn("hunter2", error)
        self.write("ocelli.yaml", f"cameras: [{{id: !!str 1, uri: '{URI}', password: '!secret a'}}]")
        self.succeed("serve", "--config", "ocelli.yaml", "--check")


class CommandTest(EditTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self)
        self.service.text("cameras", "add", "door", URI, "--pause", "--set", "edges.high=400")
        self.draw()

    def warnings(self, *arguments):
        result = self.ocelli("cameras", *arguments, "--server", self.service.grpc)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def test_a_settings_file_changes_what_it_names(self):
        update = ["update", "door", "--settings", "tuning.yaml"]
        self.write("tuning.yaml", "fps: 10\nedges: {low: 300}\nprivacy:\n")
        self.assertEqual(self.warnings(*update), "")
        self.assert_drawn()
        self.assertEqual(self.door()["analysis"]["edges"], {"low": 300, "high": 400})
        self.write("tuning.yaml", "")
        self.refuse(["cameras", *update, "--server", self.service.grpc], "is empty")

        self.write("tuning.yaml", "fps:\nprivacy: []\n")
        self.assertIn("1 privacy area removed", self.warnings(*update, "--dry-run"))
        self.assertNotIn("privacy area", self.service.log())
        self.assertIn("1 privacy area removed", self.warnings(*update))
        self.assertIn("1 privacy area removed", self.service.log())
        analysis = self.door()["analysis"]
        self.assertEqual((analysis.get("fps"), analysis["privacy"], len(analysis["zones"])), (None, [], 1))
        self.warnings(*update, "--replace")
        self.assertNotIn("analysis", self.door())

    def test_a_blank_cell_or_an_empty_section_changes_nothing(self):
        headings = "id,uri,privacy,zones,schedule.periods,edges.high,labels.by,priority\n"
        self.warnings("import", self.write("in.csv", headings + "door,,,,, ,,3\n"))
        self.refuse(["cameras", "import", self.write("in.yaml", "")], "is empty")
        self.warnings("import", self.write("in.yaml", "cameras:\n- id: door\n  analysis:\n  schedule:\n"))
        self.assert_drawn()
        self.assertEqual((self.door()["priority"], self.door()["analysis"]["edges"]), (3, {"high": 400}))

        warnings = self.warnings("import", self.write("in.csv", headings + "door,,[],,,(none),(None),\n"))
        self.assertIn("1 privacy area removed", warnings)
        door = self.door()
        self.assertEqual((door["analysis"]["privacy"], door["labels"]), ([], {}))
        self.assertEqual((door["effective_analysis"]["edges"]["high"], door["priority"]), (150, 3))

        self.change("labels.by", labels={"by": "(none)"})
        self.warnings("export", "out.csv")
        self.assertIn("1 unchanged", self.service.text("cameras", "import", "out.csv"))

    def test_a_failed_import_takes_back_only_its_own_changes(self):
        rows = "".join(f"new{number:03},{URI},true,0\n" for number in range(600))
        self.write("in.csv", f"id,uri,paused,priority\n{rows}door,{URI},true,9\n")
        process = subprocess.Popen([BUILD / "ocelli", "cameras", "import", "in.csv", "--server",
                                    self.service.grpc], cwd=self.folder, stderr=subprocess.PIPE, text=True)
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        while process.poll() is None and "camera new000 added" not in self.service.log():
            continue
        process.send_signal(signal.SIGSTOP)
        self.service.text("cameras", "update", "new000", "--label", "by=them")
        self.change("priority", priority=1)
        process.send_signal(signal.SIGCONT)
        error = process.communicate()[1]
        self.assertIn("1 camera (new000) stay, as someone else has edited", error)
        self.assertEqual([(camera["name"], camera["labels"]["by"])
                          for camera in self.service.call("ListCameras")["cameras"]],
                         [("cameras/door", "me"), ("cameras/new000", "them")])


if __name__ == "__main__":
    unittest.main()
