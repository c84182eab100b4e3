"""A server that is not ours: MediaMTX, fed by FFmpeg, on loopback only."""

import contextlib
import json
import socket
import subprocess
import unittest

from camera_rig import CameraTest, clip
from program import eventually, needs

PASSWORD = "p@ss#1"


def free_ports():
    """Two for TCP, and for UDP four in a row from an even one. MediaMTX cannot be given port 0."""
    while True:
        with contextlib.ExitStack() as held, contextlib.suppress(OSError):
            def take(kind, port=0):
                taken = held.enter_context(socket.socket(type=kind))
                taken.bind(("127.0.0.1", port))
                return taken.getsockname()[1]
            if (rtp := take(socket.SOCK_DGRAM)) % 2 == 0:
                rest = [take(socket.SOCK_DGRAM, rtp + step) for step in (1, 2, 3)]
                return take(socket.SOCK_STREAM), take(socket.SOCK_STREAM), rtp, *rest


@needs("mediamtx")
class MediaMtxTest(CameraTest):
    def start(self, *command):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log,
                                       stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_it_plays_over_tcp_udp_and_tls(self):
        self.certificate("server")
        plain, secure, rtp, rtcp, srtp, srtcp = (f"127.0.0.1:{port}" for port in free_ports())
        self.start("mediamtx", self.write("mediamtx.yml", json.dumps({
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "rtspTransports": ["tcp", "udp"], "rtspEncryption": "optional", "rtspAddress": plain,
            "rtspsAddress": secure, "rtpAddress": rtp, "rtcpAddress": rtcp,
            "srtpAddress": srtp, "srtcpAddress": srtcp,
            "rtspServerKey": "server.key", "rtspServerCert": "server.pem", "rtspAuthMethods": ["digest"],
            "authInternalUsers": [{"user": "feed", "pass": "feed", "permissions": [{"action": "publish"}]},
                                  {"user": "admin", "pass": PASSWORD, "permissions": [{"action": "read"}]}],
            "paths": {"all_others": {}}})))
        eventually(lambda: "[RTSPS] " in (self.folder / "log").read_text())
        for codec in "h264", "h265":
            (self.folder / f"clip.{codec}").write_bytes(b"".join(clip(codec).frames * 300))
            self.start("ffmpeg", "-loglevel", "error", "-re", "-analyzeduration", "1", "-i", f"clip.{codec}",
                       "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp",
                       f"rtsp://feed:feed@{plain}/{codec}")

        cameras = {}
        for codec in "h264", "h265":
            login = {"uri": f"rtsp://{plain}/{codec}", "user": "admin", "password": PASSWORD}
            cameras |= {f"{codec}-tcp": login, f"{codec}-udp": {**login, "transport": "udp"},
                        f"{codec}-tls": {**login, "uri": f"rtsps://{secure}/{codec}",
                                         "tls": {"ca": (self.folder / "server.pem").read_text()}}}
        cameras["h264-srtp"] = {**cameras["h264-tls"], "transport": "udp"}
        service = self.serve(cameras)
        for name in cameras:
            service.wait_for_frames(name)
            self.assertEqual(self.await_frames(name, 3)["stream"]["codec"], name[:4])
        for uri, outcome in [(f"rtsp://admin:{PASSWORD}@{plain}/none", "WRONG_PATH"),
                             (f"rtsps://{secure}/h264", "UNTRUSTED_CERTIFICATE"),
                             (f"rtsp://{plain}/h264", "WRONG_PASSWORD")]:
            self.assertEqual(self.probe(uri)["outcome"], outcome)
        self.assertEqual(service.stop(), 0)
        self.assertNotIn("CRITICAL", service.log())


if __name__ == "__main__":
    unittest.main()
