"""What an API caller cannot make a camera reach."""

import socket
import unittest

from camera_rig import CameraTest, Login, Reply, clip, on


class ConfinementTest(CameraTest):
    def refused(self, arguments, *words):
        return self.refuse(["cameras", *arguments, "--server", self.service.grpc], *words)

    def link(self, name, target):
        (self.folder / "new").symlink_to(target)
        (self.folder / "new").replace(self.folder / name)

    def test_the_allow_list_holds_for_addresses_names_and_redirects(self):
        service = self.serve({}, allowed_networks=["127.0.0.2/31"])
        for codec in "h264", "mjpeg":
            outside, inside = self.camera(clip(codec)), self.camera(clip(codec), host="127.0.0.3")
            for host in "127.0.0.1", "0x7f.1", "[::ffff:127.0.0.1]":
                self.refused(["add", "a", outside.uri().replace("127.0.0.1", host)], "allowed networks")
            moving = self.camera(clip(codec), lambda request: Reply(302, {
                "Location": (inside if "inside" in request.uri else outside).uri()}), host="127.0.0.2")
            for name, uri in [("named", outside.uri().replace("127.0.0.1", "localhost")),
                              ("moved", moving.uri())]:
                service.text("cameras", "add", name + codec, uri)
                self.await_state(name + codec, "OFFLINE", "outside the allowed networks")
            service.text("cameras", "add", codec, moving.uri("inside"))
            self.await_state(codec, "STREAMING")
            self.assertEqual(outside.connections, 0)
        self.refuse(["serve", "--check", "--allow-network", "10.1.2.3/8"], "allowed_networks", "bits set")

    def test_a_camera_cannot_have_rtcp_sent_elsewhere(self):
        sockets = {}
        for host in "127.0.0.2", "127.0.0.1":
            sockets[host] = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
            sockets[host].bind((host, sockets["127.0.0.2"].getsockname()[1]))
        port = sockets["127.0.0.2"].getsockname()[1]
        camera = self.camera(None, lambda request: on("SETUP", Reply(200, {
            "Session": "1", "Transport": f"{request.headers.get('transport')};source=127.0.0.2;"
                                         f"server_port={port}-{port}"}))(request))
        self.serve({"a": {"uri": camera.uri(), "transport": "udp"}}, allowed_networks=["127.0.0.1"])
        sockets["127.0.0.1"].settimeout(120)
        sockets["127.0.0.1"].recv(2048)
        self.assertRaises(BlockingIOError, sockets["127.0.0.2"].recv, 2048, socket.MSG_DONTWAIT)

    def test_a_password_file_stays_in_its_folder_and_with_its_host(self):
        (self.folder / "secrets").mkdir()
        self.write("outside", "private\n")
        self.write("secrets/old", "stale\n")
        self.write("secrets/current", "hunter2\n")
        self.link("secrets/site", "old")
        self.link("secrets/escape", "../outside")
        login = Login("hunter2", digest=False)
        camera, other = self.camera(None, login), self.camera()
        add = ["add", "a", camera.uri(), "--user", "admin", "--secret"]

        service = self.serve({}, secrets="secrets")
        self.refused([*add, "site"], "--allow-network")
        self.assertEqual(service.stop(), 0)
        service = self.serve({}, secrets="secrets", allowed_networks=["127.0.0.1"])
        for name in "../outside", "escape", "gone/../escape", str(self.folder / "outside"):
            self.refused([*add, name], "--secrets")
        self.refused([*add, "missing"], "no such file")
        service.text("cameras", *add, "site")
        self.await_state("a", "AUTH_FAILED", "refused")
        self.refused(["update", "a", other.uri()], "another host")

        self.link("secrets/site", "../outside")
        self.link("secrets/site", "current")
        shown = self.await_state("a", "STREAMING")
        self.assertEqual((shown["password_file"], shown["password_set"]), ("site", True))
        self.link("secrets/site", "../outside")
        camera.frames_per_connection = 1
        shown = self.await_state("a", "AUTH_FAILED", "leads outside")
        self.assertEqual(len(login.failures), 1)
        self.assertNotRegex(str(shown) + service.log(), "hunter2|private|stale")

    def test_a_clip_that_becomes_a_link_out_of_the_media_root_is_not_read(self):
        (self.folder / "media").mkdir()
        self.clip("media/a ! fakesink.mp4")  # a name is never pipeline text
        self.clip("private.mp4")
        service = self.serve({}, media_root="media")
        service.text("cameras", "add", "a", "a ! fakesink.mp4")
        self.await_state("a", "STREAMING")
        self.link("media/a ! fakesink.mp4", "../private.mp4")
        self.await_state("a", "OFFLINE", "leads outside")
        for device in self.folder / "private.mp4", f"/dev/video0/../..{self.folder}/private.mp4":
            self.refused(["add", "b", f"v4l2://{device}"], "/dev/videoN")

    def test_trust_is_each_cameras_own_and_labels_survive_a_restart(self):
        camera = self.camera(None, Login("hush"), tls=self.certificate("own"))
        self.certificate("other")
        entry = {"uri": camera.uri(), "user": "admin", "password": "hush",
                 "tls": {"fingerprint": self.fingerprint("own")}, "labels": {key: "1" for key in "abcdef"}}
        service = self.serve({"a": entry})
        self.await_state("a", "STREAMING")
        self.refused(["update", "a", "--ca", "other.pem"], "another CA or fingerprint")
        self.refused(["update", "a", "--ca", "own.key"], "private key")
        # Its TLS session could be resumed from the first camera's, with no certificate shown.
        service.text("cameras", "add", "b", camera.uri(), "--fingerprint", self.fingerprint("other"))
        self.await_state("b", "OFFLINE", "certificate is not trusted")

        service.text("cameras", "update", "a", "--label", "site.name=Quai d'Orsay", "--label", "a=")
        before = self.get("a")
        self.assertEqual(before["labels"], {"site.name": "Quai d'Orsay", **{key: "1" for key in "bcdef"}})
        self.assertEqual(service.stop(), 0)
        self.serve({"a": entry})
        self.assertEqual(self.get("a")["etag"], before["etag"])
        self.await_state("a", "STREAMING")


if __name__ == "__main__":
    unittest.main()
