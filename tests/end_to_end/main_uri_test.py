"""A camera's main stream, as the command line, the configuration and the metrics take and show it."""

import json
import unittest

from camera_rig import CameraTest, Fault, Login, Reply, clip
from program import Service, eventually


class MainUriTest(CameraTest):
    def run_cameras(self, *arguments):
        return self.service.text("cameras", *arguments)

    def refuse_cameras(self, arguments, *words, **options):
        return self.refuse(["cameras", *arguments, "--server", self.service.grpc], *words, **options)

    def await_main(self, state):
        return eventually(lambda: (main := self.get("door")["main_stream"])["state"] == state and main)

    def test_a_lost_main_stream_is_seen_and_analysis_goes_on(self):
        sub, main = self.camera(None, Login("hush")), self.camera(clip(size="320x192"), Login("hush"))
        self.serve({})
        self.run_cameras("add", "door", sub.uri(), "--main-uri", main.uri().replace("://", "://admin:hush@"))
        self.await_frames("door", 3)
        up, received = (f'ocelli_main_stream_{name}{{camera="door"}}'
                        for name in ("up", "received_bytes_total"))
        self.assertRegex(self.run_cameras("get", "door"), "Main state +IDLE: the camera keeps no")
        self.assertNotIn(up, self.service.metrics())
        self.assertEqual(main.connections, 0)

        self.run_cameras("update", "door", "--evidence", "picture", "--max-event", "90")
        self.assertEqual(self.get("door")["evidence"], {"picture": True, "max_event_seconds": 90})
        self.await_main("STREAMING")
        eventually(lambda: (now := self.service.metrics())[up] == 1 and now[received] > 0)
        eventually(lambda: "320x192" in self.run_cameras("get", "door"))

        main.fault = Fault.GONE
        self.assertTrue(self.await_main("OFFLINE")["state_reason"])
        self.assertEqual(self.await_frames("door", 3)["state"], "STREAMING")
        self.assertEqual(self.service.metrics()[up], 0)
        self.assertRegex(self.run_cameras("list"), r"(?s)door +STREAMING .* OFFLINE .*1 main stream lost")
        main.fault = Fault.NONE
        self.await_main("STREAMING")

        self.run_cameras("update", "door", "--clear-main-uri")
        self.assertNotIn("main_stream", self.get("door"))
        self.assertNotIn(received, self.service.metrics())
        self.assertNotIn("hush", self.service.log())

    def test_a_stored_password_reaches_another_host_only_when_it_is_given_again(self):
        sub, other = self.camera(None, Login("hush")), self.camera(None, Login("hush"))
        self.serve({})
        password = "--password-file", self.write("password", "hush\n")
        self.run_cameras("add", "door", sub.uri("sub"), "--user", "admin", *password, "--evidence", "picture")
        self.refuse_cameras(["update", "door", "--main-uri", other.uri()], "another host")
        self.run_cameras("update", "door", "--main-uri", sub.uri("main"))
        self.await_main("STREAMING")
        self.assertEqual(other.connections, 0)
        self.run_cameras("update", "door", "--main-uri", other.uri(), *password)
        eventually(lambda: other.plays)

    def test_mistakes_are_refused_and_secrets_are_not_shown(self):
        host = self.closed_port()
        sub, main = f"rtsp://{host}/sub", f"rtsp://{host}/main?token=hunter2"
        service = self.serve({"door": {"uri": sub, "main_uri": main, "evidence": {"clip": True}}},
                             allowed_networks=["127.0.0.1/32"])
        self.await_state("door", "OFFLINE")
        said = [self.refuse_cameras(["add", "a", uri, "--main-uri", main_uri, "--pause"], words)
                for uri, main_uri, words in (
                    (sub, sub, "the same stream as uri"),
                    (sub, "ftp://a:hunter2@127.0.0.1/", "main_uri is wrong"),
                    (sub, "main.mp4", "--media-root"),
                    (sub, "rtsp://a:hunter2@127.0.0.2:1/", "allowed networks"),
                    (f"rtsp://a:hunter2@{host}/sub", f"rtsp://a:hunter22@{host}/main", "another login"))]
        self.refuse_cameras(["update", "door", "--main-profile", "big"], "--main-profile", code=2)
        self.assertEqual(self.get("door")["main_uri"], f"rtsp://{host}/main?token=***")
        etag = self.get("door")["etag"]
        self.assertEqual(service.call("UpdateCamera", update_mask="*", camera=self.get("door"))["etag"], etag)
        said += [self.run_cameras("get", "door"), self.run_cameras("list", "--json"), service.log(),
                 self.run_cameras("export", "-"), json.dumps(service.events()), service.page("/metrics"),
                 self.succeed("serve", "--config", "ocelli.yaml", "--check", "--json")]
        self.assertNotIn("hunter2", "".join(said))

    def test_the_configuration_names_the_line_of_a_mistake(self):
        listed = "cameras:\n- id: a\n  uri: rtsp://127.0.0.1:1/sub\n"
        for text, words in ((listed + "  main_uri: main.mp4", "line 4: cameras[0].main_uri is wrong"),
                            (listed + "  main_profile: big", "line 4: cameras[0].main_profile is wrong"),
                            (listed + "  main_uri: rtsp://127.0.0.1:1/sub", "line 4: cameras[0].main_uri is"),
                            (listed + "defaults: {main_uri: a.mp4}", "belongs to a single camera")):
            self.refuse(["serve", "--check", "--config", self.write("a.yaml", text)], words)

    def test_a_login_in_a_main_uri_wins_over_a_shared_one(self):
        host = self.closed_port()
        self.service = Service(self, "--config", self.write("a.yaml", json.dumps({
            "defaults": {"user": "shared", "password": "shared", "paused": True},
            "cameras": [{"id": "door", "uri": f"rtsp://{host}/2", "main_uri": f"rtsp://own:p@{host}/1"}]})))
        door = self.get("door")
        self.assertEqual((door["user"], door["main_uri"]), ("own", f"rtsp://{host}/1"))

    def probe_both(self, sub, main, *flags):
        return self.ocelli("probe", sub, "--main-uri", main, "--seconds", "1", *flags)

    def test_a_probe_checks_both_and_warns_of_their_shapes(self):
        sub = self.camera(None, Login("hush")).uri()
        alike, square = (self.camera(clip(size=size), Login("hush")).uri().replace("://", "://admin:hush@")
                         for size in ("320x192", "320x320"))
        result = self.probe_both(sub, alike, "--json")
        report = json.loads(result.stdout)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual([(each["width"], each["snapshot"]) for each in (report, report["main"])],
                         [(160, "probe.jpg"), (320, "probe-main.jpg")])
        self.assertEqual((self.folder / "probe-main.jpg").read_bytes()[:3], b"\xff\xd8\xff")
        result = self.probe_both(sub, square)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, "(?s)Analysed stream.*160x96.*Main stream.*320x320")
        self.assertRegex(result.stderr, "differ in shape.*320x320.*160x96.*only if both show the same view")
        self.assertIn("the wrong way round", self.probe_both(alike, sub).stderr)

    def test_a_probe_names_the_stream_that_fails_and_tries_a_wrong_password_once(self):
        camera = self.camera(None, lambda request: Reply(404) if "gone" in request.uri else None)
        for sub, main, name in ("live", "gone", "main"), ("gone", "live", "analysed"):
            result = self.probe_both(camera.uri(sub), camera.uri(main))
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"{name} stream: wrong path", result.stderr)
            self.assertIn("160x96", result.stdout)
        login = Login("right")
        locked = self.camera(None, login)
        result = self.probe_both(locked.uri().replace("://", "://admin:no@"), locked.uri("main"))
        self.assertEqual((result.returncode, len(login.failures)), (1, 1))
        self.refuse(["probe", camera.uri(), "--main-uri", camera.uri()], "the same stream")


if __name__ == "__main__":
    unittest.main()
