"""Stands in for the scheduler and the kubelets, so that Kubernetes' own controllers can roll pods out."""

import http.client
import itertools
import secrets
import threading
from collections.abc import Callable
from pathlib import Path

from running_program import Json, Refused

from .cluster import Cluster
from .pod import Node, Pod


class PodRunner:
    """Runs the namespace's pods, on its own thread. Any thread may call it.

    It restarts nothing: a pod that ends by itself is a fault of the run."""

    def __init__(self, cluster: Cluster, program: Path, choose: Callable[[Json], Node]) -> None:
        self.cluster, self.program, self.choose = cluster, program, choose
        # Pods listen on fixed ports, so runs on one machine each take a block of addresses.
        block = f"127.{1 + secrets.randbelow(250)}.{secrets.randbelow(256)}"
        self._addresses = (f"{block}.{host}" for host in itertools.count(2))
        self._lock = threading.Lock()
        self._pods: dict[str, Pod] = {}
        self._abandoned: set[Pod] = set()
        self._faults: list[str] = []
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def pods(self) -> list[Pod]:
        return sorted(self._pods.copy().values(), key=lambda pod: pod.name)

    def faults(self) -> list[str]:
        return self._faults.copy()

    def abandon(self, pod: Pod) -> None:
        """As when its node is lost: nobody probes it, and its status stays as it was."""
        with self._lock:
            self._abandoned.add(pod)

    def recover(self, pod: Pod) -> None:
        with self._lock:
            if not pod.running():
                pod.start()
            self._abandoned.remove(pod)

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        for pod in self.pods():
            pod.kill()

    def _run(self) -> None:
        while not self._stop.wait(0.3):
            with self._lock:
                was_up = self.cluster.api_is_up
                try:
                    for pod in set(self._pods.values()) - self._abandoned:
                        pod.probe()
                        if pod.unhealthy:
                            self._faults.append(f"{pod.name} failed its probes")
                    for listed in self.cluster.request("GET", self.cluster.path("pods"))["items"]:
                        self._tend(listed)
                except (http.client.HTTPException, KeyError, OSError, Refused) as failure:
                    if was_up and self.cluster.api_is_up:
                        self._faults.append(f"cannot run pods: {failure!r}")

    def _tend(self, listed: Json) -> None:
        uid, path = listed["metadata"]["uid"], self.cluster.path(f"pods/{listed['metadata']['name']}")
        deleted = "deletionTimestamp" in listed["metadata"]
        if uid not in self._pods:
            if deleted:
                return
            node = self.choose(listed)
            self.cluster.request("POST", f"{path}/binding", {
                "metadata": {"name": listed["metadata"]["name"]}, "target": {"name": node.name}})
            self._pods[uid] = Pod(self.cluster, listed, node, next(self._addresses), self.program)
        pod = self._pods[uid]
        if pod in self._abandoned:
            return
        if deleted:
            pod.terminate()
        if not pod.running():
            if not deleted or pod.process.returncode:
                tail = "\n".join(pod.log.read_text(errors="replace").splitlines()[-5:])
                how = "outlasted its grace" if pod.overstayed else f"ended with {pod.process.returncode}"
                self._faults.append(f"{pod.name} {how}:\n{tail}")
            self.cluster.request("DELETE", path, {"gracePeriodSeconds": 0})
            del self._pods[uid]
            return
        conditions = [{"type": "Ready", "status": str(pod.ready)}]
        if [{key: each[key] for key in conditions[0]} for each in listed["status"].get("conditions", [])] \
                != conditions:
            self.cluster.request("PATCH", f"{path}/status", {
                "status": {"phase": "Running", "podIP": pod.address, "conditions": conditions}})
