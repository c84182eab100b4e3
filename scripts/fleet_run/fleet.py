"""The chart, installed and running, and the cameras around it."""

import argparse
import contextlib
import json
import secrets
import ssl
import time
from collections.abc import Callable

from hook import Hook
from running_program import SOURCE, Api, Checks, Json, Program, RunError, say, wait_for
from local_cluster.cluster import Cluster
from local_cluster.pod import Node, Pod
from local_cluster.pod_runner import PodRunner
from mock_camera.camera import Camera
from mock_camera.clips import clip

from .sightings import Sightings

CHART = SOURCE / "deploy/helm/ocelli"
API = "/apis/ocelli.io/v1"
PROFILE = "160x96@4:h264"


class Fleet(Checks):
    def __init__(self, options: argparse.Namespace, cleanup: contextlib.ExitStack) -> None:
        super().__init__()
        self.options, self.cleanup = options, cleanup
        self.began = time.monotonic()
        self.names = [f"cam-{number:02}" for number in range(options.cameras)]
        self.video = self.mock()
        self.hook = cleanup.enter_context(contextlib.closing(Hook(signed=True)))
        self.cluster = cleanup.enter_context(contextlib.closing(Cluster(options.logs.resolve())))
        self.cluster.start_controllers()
        # Processes on one machine differ in nothing else that they measure, so their limits on descriptors
        # set their capacity. A camera takes four, and any two nodes have room for all.
        self.nodes = [Node(f"node-{number}", {"site": site}, size * max(30, options.cameras))
                      for number, (site, size) in enumerate([("north", 10), ("south", 16), ("south", 26)])]
        for node in self.nodes:
            self.cluster.add_node(node.name, node.labels)
        self._calibrate()
        self.runner = cleanup.enter_context(contextlib.closing(
            PodRunner(self.cluster, options.ocelli.resolve(), self._node_for)))
        self.add_secret("hook", {"key": "whsec_" + secrets.token_hex(16)})
        self.helm("install")
        tokens = self.cluster.secret("ocelli-tokens")
        self.admin = self._caller("controller", tokens["admin"])
        self.viewer = self._caller("worker", tokens["metrics"])
        self.seen = cleanup.enter_context(contextlib.closing(Sightings(self.runner, self.viewer)))
        self.await_pods()

    def _calibrate(self) -> None:
        """Once, beforehand: three workers that measured one machine at once would each see a third."""
        state = self.cluster.folder / "state"
        self.options.cache.mkdir(parents=True, exist_ok=True)
        for folder in [state, *(self.cluster.folder / f"claims/state-ocelli-worker-{number}/state"
                                for number in range(len(self.nodes)))]:
            folder.mkdir(parents=True)
            (folder / "calibration").symlink_to(self.options.cache.resolve())
        with Program.serve(self.options.ocelli, self.cluster.folder, state, "--device=cpu") as service:
            service.ready()

    def _node_for(self, pod: Json) -> Node:
        ordinal = pod["metadata"]["labels"].get("apps.kubernetes.io/pod-index")
        return self.nodes[-1 if ordinal is None else int(ordinal)]

    def _caller(self, component: str, token: str) -> Callable[[Pod], Api]:
        """With the chart's own certificates, it verifies a pod as if it had been reached by its Service."""
        host = f"ocelli-{component}.{self.cluster.namespace}.svc"
        trust = ssl.create_default_context(cadata=self.cluster.secret(f"ocelli-{component}-tls")["ca.crt"])
        return lambda pod: Api(f"{pod.address}:{pod.port('http')}", token,
                               lambda plain: trust.wrap_socket(plain, server_hostname=host), host)

    def helm(self, verb: str, *flags: str) -> None:
        values = {
            "image": {"name": "registry.example/ocelli:test"},
            "worker": {"replicas": len(self.nodes), "device": "cpu", "secrets": ["hook"]},
            "controller": {"assumedProfile": PROFILE},
            "config": {
                "allowed_networks": ["127.0.0.1/32"], "capacity": {"profiles": [PROFILE]},
                "engine": {"ring_mebibytes": 16, "window_seconds": 3, "latency_budget_seconds": 30},
                "webhooks": [{"id": "hook", "url": self.hook.url, "max_retry_seconds": 1,
                              "secret_file": "/etc/ocelli/secrets/hook/key"}]}}
        self.cluster.helm(verb, "ocelli", CHART, "--values=-", *flags, given=json.dumps(values))

    def mock(self, host: str = "127.0.0.1") -> Camera:
        return self.cleanup.enter_context(contextlib.closing(Camera(clip(fps=4, frames=8, gop=4), host=host)))

    def add_secret(self, name: str, data: dict[str, str], labels: dict[str, str] | None = None) -> None:
        self.cluster.request("POST", self.cluster.path("secrets"),
                             {"metadata": {"name": name, "labels": labels or {}}, "stringData": data})

    def pods(self, component: str) -> list[Pod]:
        return [pod for pod in self.runner.pods() if pod.container["name"] == component]

    def await_pods(self) -> None:
        self.wait("every pod to be ready", lambda: [pod.ready for pod in self.runner.pods()] == [True] * 5)

    def call(self, method: str, **fields: object) -> Json:
        return self.admin(self.pods("controller")[0]).call(method, **fields)

    def camera(self, name: str, **spec: object) -> Json:
        return {"apiVersion": "ocelli.io/v1", "kind": "Camera", "metadata": {"name": name},
                "spec": {"uri": self.video.uri(name), **spec}}

    def create(self, name: str, **spec: object) -> None:
        self.cluster.request("POST", self.cluster.path("cameras", API), self.camera(name, **spec))

    def delete(self, *names: str) -> None:
        for name in names:
            self.cluster.request("DELETE", self.cluster.path(f"cameras/{name}", API))

    def resources(self) -> dict[str, Json]:
        listed = self.cluster.request("GET", self.cluster.path("cameras", API))["items"]
        return {camera["metadata"]["name"]: camera for camera in listed}

    def statuses(self) -> dict[str, Json]:
        return {name: {"worker": "", "state": "", "reason": "", **camera.get("status", {})}
                for name, camera in self.resources().items()}

    def placement(self) -> dict[str, str]:
        return {name: status["worker"] for name, status in self.statuses().items()}

    def await_streaming(self, names: list[str]) -> None:
        """By their status, and by a new frame from the worker that it names."""
        since = time.monotonic()

        def streaming() -> bool:
            statuses = self.statuses()
            return all(statuses[name]["state"] == "STREAMING"
                       and statuses[name]["worker"] in self.seen.workers(name, since) for name in names)
        self.wait(f"{len(names)} cameras to stream", streaming)

    def await_verdicts(self) -> None:
        self.wait("every camera to be real time",
                  lambda: all(status.get("realTime") for status in self.statuses().values()))

    def wait(self, what: str, done: Callable[[], object]) -> None:
        def table() -> str:
            return self.cluster.kubectl("get", "cameras", "-o", "wide") if self.cluster.api_is_up else ""
        wait_for(what, done, lambda: self.sleep(0.25), table)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
        if faults := self.runner.faults():
            raise RunError(faults[0])

    def begin(self, title: str) -> None:
        say(f"\n{title} (at {time.monotonic() - self.began:.0f} s)")

    def check_time(self, seconds: float, limit: float, text: str) -> None:
        limit *= self.options.slack
        self.check(seconds <= limit, f"{text}: {seconds:.1f} s, of at most {limit:g}")
