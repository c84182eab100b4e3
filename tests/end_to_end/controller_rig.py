"""Controllers and workers as plain processes, which call each other with TLS and a token."""

import json
import queue
import threading

from cluster_rig import CHART, ClusterTest
from program import ANY_PORT, BUILD, Background, Service, eventually

WORKER_TOKEN = "w" * 32
SMALL = "320x240@10:h264"


class Controller(Service):
    def __init__(self, test, name, *flags, ready=True):
        Background.__init__(
            self, test, "controller", "--name", name, "--service-account", test.account, "--grpc", ANY_PORT,
            "--http", ANY_PORT, "--worker-ca", "ca.pem", "--worker-server-name", "workers.test",
            "--worker-token-file", "worker.token", "--profile", SMALL, *flags)
        self.test = test
        ports = self.next()
        self.grpc, self.http = ports["grpc"], ports["http"]
        eventually(lambda: not ready or self.metrics()["ocelli_fleet_kubernetes_up"])

    def camera(self, name):
        return self.call("GetCamera", name=f"cameras/{name}")

    def streams_on(self, name, worker):
        camera = self.camera(name)
        return (camera["state"], camera["worker"], "frames" in camera) == ("STREAMING", worker, True)


class Stream:
    """The messages of a streaming call, which stands when this returns."""

    def __init__(self, service, method, token=None, **request):
        reply = service.open(f"/api/v1/{method}", json.dumps(request).encode(), token)
        self.lines, self.seen = queue.Queue(), []
        threading.Thread(target=self.read, args=[reply], daemon=True).start()

    def read(self, reply):
        with reply:
            while line := self.line_of(reply):
                self.lines.put(json.loads(line))

    @staticmethod
    def line_of(reply):
        try:
            return reply.readline()
        except OSError:
            return b""

    def until(self, wanted):
        """The first message that is wanted. It and those before it are added to `seen`."""
        def found():
            while not self.lines.empty():
                self.seen.append(self.lines.get())
                if wanted(self.seen[-1]):
                    return self.seen[-1]
        return eventually(found)

    def event_ids(self):
        return [message["event"]["id"] for message in self.seen if "event" in message]


class ControllerTest(ClusterTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.define(CHART / "crds/camera.yaml")
        cls.account = cls.cluster.admin_account()
        for site in ("north", "south"):
            cls.cluster.add_node(site, {"example.com/site": site})
        cls.resources = cls.cluster.path("cameras", "/apis/ocelli.io/v1")

    def setUp(self):
        super().setUp()
        for path in (self.resources, self.cluster.path("leases", "/apis/coordination.k8s.io/v1")):
            self.cluster.request("DELETE", path)
        self.issue("ca.pem", "Workers' authority")
        self.issue("worker.pem", "worker", "ca.pem", "DNS:workers.test")
        self.write("worker.token", WORKER_TOKEN)
        self.write("worker.users", f"controller admin {WORKER_TOKEN}\n")
        self.clip()

    def worker(self, site, *flags, state=None):
        """It has its node's name."""
        state = self.folder / (state or site)
        if not state.exists():
            state.mkdir()
            (BUILD / "tests/calibration").mkdir(exist_ok=True)
            (state / "calibration").symlink_to(BUILD / "tests/calibration")
        worker = Background(
            self, "serve", "--worker", "--worker-name", site, "--node-name", site, "--state", state,
            "--service-account", self.account, "--device", "cpu", "--no-admission", "--media-root", ".",
            "--grpc", ANY_PORT, "--http", ANY_PORT, "--tls-cert", "worker.pem", "--tls-key", "worker.key",
            "--users-file", "worker.users", *flags)
        worker.next()
        return worker

    def fleet(self, *flags):
        """A controller, and the workers north and south once it sees them."""
        controller = Controller(self, "first", *flags)
        workers = [self.worker("north"), self.worker("south")]
        eventually(lambda: len(controller.call("ListDevices")["devices"]) == 2)
        return controller, *workers
