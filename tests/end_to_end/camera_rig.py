"""What the tests against mock cameras share."""

import json
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from program import SOURCE, ProgramTest, Service, eventually

sys.path.insert(0, str(SOURCE / "scripts"))
from mock_camera.camera import Camera, Fault, Reply, description, video_track  # noqa: E402
from mock_camera.clips import Clip, clip, ffmpeg, nal_units  # noqa: E402
from mock_camera.login import Login  # noqa: E402

__all__ = ["CameraTest", "Clip", "Fault", "Login", "Reply", "clip", "description", "ffmpeg", "nal_units",
           "on", "side_by_side", "video_track"]


def on(method, reply):
    """A quirk that gives this reply to one kind of request."""
    return lambda request: reply if request.method == method else None


def side_by_side(run, cases):
    """The results by case. Most of a probe's time is spent waiting."""
    with ThreadPoolExecutor(8) as pool:
        return dict(zip(cases, pool.map(run, cases)))


class CameraTest(ProgramTest):
    def camera(self, video=None, *arguments, **options):
        camera = Camera(video or clip(), *arguments, **options)
        self.addCleanup(camera.close)
        return camera

    def closed_port(self):
        """HOST:PORT. It is held, so that no other program can answer on it."""
        held = socket.socket()
        self.addCleanup(held.close)
        held.bind(("127.0.0.1", 0))
        return "127.0.0.1:%d" % held.getsockname()[1]

    def certificate(self, name, authority=None, address="127.0.0.1"):
        """Writes NAME.pem and NAME.key, and returns a server's context."""
        files = self.issue(f"{name}.pem", name, authority and f"{authority}.pem", f"IP:{address}")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*files)
        return context

    def fingerprint(self, name):
        """As OpenSSL prints it."""
        return subprocess.check_output(["openssl", "x509", "-noout", "-fingerprint", "-sha256", "-in",
                                        self.folder / f"{name}.pem"], text=True).strip()

    def probe(self, uri, *flags, seconds=1):
        result = self.ocelli("probe", uri, "--json", "--seconds", str(seconds), *flags)
        self.assertTrue(result.stdout, result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual(result.returncode, 0 if report["outcome"] == "OK" else 1, result.stderr)
        self.assertNotIn("CRITICAL", result.stderr)
        return report

    def serve(self, cameras, capture=None, **settings):
        """`cameras` has a URI, or an entry of the configuration, for each id. Retries are quick."""
        listed = [{"id": name, **({"uri": entry} if isinstance(entry, str) else entry)}
                  for name, entry in cameras.items()]
        capture = {"first_retry_seconds": 0.1, "max_retry_seconds": 0.5, **(capture or {})}
        config = self.write("ocelli.yaml", json.dumps({"cameras": listed, "capture": capture, **settings}))
        self.service = Service(self, "--config", config)
        return self.service

    def get(self, name):
        return self.service.call("GetCamera", name=f"cameras/{name}")

    def await_state(self, name, state, reason=""):
        return eventually(lambda: (camera := self.get(name))["state"] == state
                          and reason in camera["state_reason"] and camera)

    def await_frames(self, name, more):
        wanted = int(self.get(name)["frames"]["analyzed"]) + more
        return eventually(lambda: int((camera := self.get(name))["frames"]["analyzed"]) >= wanted and camera)

    def events(self, kind):
        return self.service.call("ListEvents", types=[kind])["events"]
