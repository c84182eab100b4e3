"""Getting a model, and choosing one."""

import functools
import http.server
import json
import os
import shutil
import subprocess
import threading
import unittest

from program import ANY_PORT, BUILD, ProgramTest, Service, polygon
from receivers import unused_port

PINNED_BYTES = 3_660_092


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class ModelTest(ProgramTest):
    def setUp(self):
        super().setUp()
        del self.environment["OCELLI_MODEL"]
        self.environment |= {"XDG_DATA_HOME": str(self.folder / "own"), "no_proxy": "*",
                             "XDG_DATA_DIRS": str(self.folder / "system")}

    def tiny(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([BUILD / "make_tiny_model", self.folder / name], check=True)
        return name

    def mirror(self):
        """Of the test's folder."""
        files = functools.partial(QuietFiles, directory=self.folder)
        server = http.server.HTTPServer(("127.0.0.1", 0), files)
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://me:hunter2@127.0.0.1:{server.server_port}"

    def doctor(self, *flags):
        checks = json.loads(self.ocelli("doctor", "--device", "cpu", "--json", *flags).stdout)["checks"]
        return next(f"{check['verdict']} {check['detail']}" for check in checks if check["name"] == "model")

    def test_a_bad_download_names_its_cause_and_leaves_nothing(self):
        mirror = self.mirror()
        (self.folder / "other.onnx").write_bytes(bytes(PINNED_BYTES))
        for url, cause in ((f"{mirror}/other.onnx", "SHA-256"), (f"{mirror}/missing.onnx", "404"),
                           (f"http://127.0.0.1:{unused_port(self)}/", "connect")):
            self.assertNotIn("hunter2", self.refuse(["model", "fetch", "--url", url], cause))
        self.assertEqual([file.name for file in self.folder.iterdir()], ["other.onnx"])

    def test_the_pinned_model_is_fetched_and_then_used(self):
        if "OCELLI_TEST_MODEL" not in os.environ:
            self.skipTest("OCELLI_TEST_MODEL does not name YOLOX-Nano's weights")
        shutil.copy(os.environ["OCELLI_TEST_MODEL"], self.folder / "nano.onnx")
        self.assertIn("Fetched", self.succeed("model", "fetch", "--url", self.mirror() + "/nano.onnx"))
        self.assertIn("already", self.succeed("model", "fetch"))
        self.assertRegex(self.doctor(), "^OK .*own/ocelli/yolox_nano.onnx at 416x416")

    def test_the_flag_comes_before_the_file_the_variable_and_what_was_fetched(self):
        self.assertRegex(self.doctor(), "^WARNING")
        for place in "system", "own":
            self.tiny(f"{place}/ocelli/yolox_nano.onnx")
            self.assertRegex(self.doctor(), f"^OK .*/{place}/")
        self.environment["OCELLI_MODEL"] = self.tiny("variable.onnx")
        self.assertRegex(self.doctor(), "^OK .*variable.onnx")
        config = self.write("ocelli.yaml", "model: missing.onnx")
        self.assertRegex(self.doctor("--config", config), "^FAILED .*missing.onnx")
        self.assertRegex(self.doctor("--config", config, "--model", "none"), "^OK none")

    def test_a_bad_model_stops_the_start(self):
        self.write("text.onnx", "no network")
        serve = ["serve", "--device", "cpu", "--grpc", ANY_PORT, "--http", ANY_PORT]
        for command in serve, [*serve, "--check"], ["analyze", self.clip()]:
            self.refuse([*command, "--model", "text.onnx"], "text.onnx", "not an ONNX file")

    def test_without_one_it_says_so_once_and_warns_of_classes(self):
        zones = [{"id": "porch", "classes": ["person"], **polygon((0, 0), (1, 0), (1, 1), (0, 1))}]
        settings = self.write("door.yaml", json.dumps({"zones": zones}))
        analysed = self.ocelli("analyze", self.clip(), "--settings", settings)
        self.assertEqual(analysed.stderr.count("ocelli model fetch"), 1)
        self.assertIn("ZONE_ENTERED", analysed.stdout)

        service = Service(self, "--media-root", ".")
        added = self.ocelli("cameras", "add", "door", "walk.mp4", "--settings", settings,
                            "--server", service.grpc)
        for told in analysed.stderr, added.stderr, service.text("cameras", "get", "door"), service.log():
            self.assertIn("there is no model, so every track counts in zone porch", told)
        self.assertEqual(service.log().count("ocelli model fetch"), 1)


if __name__ == "__main__":
    unittest.main()
