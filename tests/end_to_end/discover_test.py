"""`ocelli discover`. Every run names a probe or hosts on loopback, so that none goes to the real network."""

import base64
import json
import unittest
from datetime import timedelta

from mock_onvif import MEDIA2, PASSWORD, USER, Camera, answer_probes
from program import ANY_PORT, Background, ProgramTest, Service


class DiscoverTest(ProgramTest):
    def login(self, password=PASSWORD):
        return "--user", USER, "--password-file", self.write("password", password + "\n")

    def found(self, cameras, *flags):
        result = self.ocelli("discover", *(camera.address for camera in cameras), "--json", *flags)
        self.assertNotIn("hunter2", result.stdout + result.stderr)
        return result.returncode, {camera["id"]: camera for camera in json.loads(result.stdout)["cameras"]}

    def test_what_answers_the_probe_can_be_imported_and_streams(self):
        simulator = Background(self, "simulate", self.clip(), "--listen", ANY_PORT)
        uri = simulator.next()["uris"][0]
        camera = Camera(self, "token", [("v", 1920, 1080, "H264", "none"), ("v", 640, 480, "H264", "cam1")],
                        rtsp_port=uri.split(":")[2].split("/")[0], model="=Eye")
        table = self.succeed("discover", "--probe", answer_probes(self, [camera, camera]), "--from",
                             "127.0.0.1",
                             *self.login(), "--output", "found.csv")
        self.assertEqual(len(table.splitlines()), 2, table)
        self.assertEqual((self.folder / "found.csv").read_text(),
                         "id,uri,main_uri,user,profile,main_profile,labels.model\n"
                         f"{camera.id},{uri},{uri.replace('cam1', 'none')},viewer,640x480@15:h264,"
                         "1920x1080@15:h264,'=Eye\n")
        service = Service(self)
        service.text("cameras", "import", "found.csv", "--password-file", "password")
        self.assertTrue(service.json("cameras", "get", camera.id)["password_set"])
        service.wait_for_frames(camera.id)

    def test_each_kind_of_login_and_a_wrong_clock(self):
        cameras = [Camera(self, login) for login in ("digest", "basic", None)]
        cameras += [Camera(self, "token", clock_lead=timedelta(days=days)) for days in (-9000, 0.1)]
        code, found = self.found(cameras, *self.login())
        self.assertEqual(code, 0)
        for camera in cameras:
            self.assertEqual(found[camera.id].get("offered"), {
                "name": "Profile 2", "profile": "704x576@15:h264", "uri": "rtsp://127.0.0.1:554/sub?a=1&b=2"},
                             found)
            self.assertEqual(camera.failed_logins, 0)
            for readable in "p@ss", base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode():
                self.assertNotIn(readable, camera.heard)

    def test_a_wrong_password_is_tried_once(self):
        cameras = [Camera(self, login) for login in ("digest", "token", "basic")]
        cameras.append(Camera(self, "token", refusal="ter:Whatever"))
        code, found = self.found(cameras * 2, *self.login("wrong"))
        self.assertEqual((code, [camera.failed_logins for camera in cameras]), (1, [1, 1, 1, 1]))
        self.assertEqual(found[cameras[0].id]["problem"], "it refused the login")
        self.assertIn("--user", self.found(cameras)[1][cameras[0].id]["problem"])
        self.assertEqual([camera.failed_logins for camera in cameras], [1, 1, 1, 1])

    def test_a_recorder_gives_a_camera_for_each_view(self):
        recorder = Camera(self, "digest", media=MEDIA2, profiles=[
            ("a", 3840, 2160, "H265", "a1"), ("b", 352, 288, "H264", "b2"), ("a", 1280, 720, "H265", "a2"),
            ("b", 176, 144, "H264", "b3"), ("c", 0, 0, "MPEG4", "c1")])
        blind = Camera(self, None, profiles=[])
        for stream, paths in ("sub", ["a2", "b2", "c1"]), ("main", ["a1", "b2", "c1"]):
            code, found = self.found([recorder, blind], *self.login(), "--stream", stream)
            self.assertEqual([found[f"{recorder.id}.{view}"]["offered"]["uri"][-2:] for view in (1, 2, 3)],
                             paths)
            self.assertEqual(code, 0)
            self.assertIn("GetProfiles failed", found[blind.id]["problem"])

    def test_the_main_stream_is_the_largest_that_is_video_and_another_than_the_analysed_one(self):
        recorder = Camera(self, None, profiles=[
            ("a", 3840, 2160, "JPEG", "a0"), ("a", 1280, 720, "H264", "a2"), ("a", 1920, 1080, "H264", "a1"),
            ("a", 640, 360, "H264", "a3"), ("b", 1920, 1080, "H264", "b1"), ("b", 320, 180, "H264", "b2"),
            ("c", 1920, 1080, "H264", "c1"), ("c", 640, 360, "H264", "c1"),
            ("d", 1920, 1080, "JPEG", "d1"), ("d", 640, 360, "H264", "d2")])
        for stream, paths in ("sub", ["a1", "", "", "d1"]), ("main", [""] * 4):
            found = self.found([recorder], "--stream", stream)[1]
            self.assertEqual([view.get("main", {"uri": ""})["uri"][-2:] for view in found.values()], paths)

    def test_silence_and_wrong_usage_are_explained(self):
        probe = answer_probes(self, [])
        self.refuse(["discover", "--probe", probe, "--wait", "0.3"], "no camera answered")
        self.refuse(["discover", "--probe", probe, "--from", "eth0"], "'eth0' is not an IPv4 address")
        self.refuse(["discover", "rtsp://127.0.0.1/x"], "HOST:PORT", code=2)


if __name__ == "__main__":
    unittest.main()
