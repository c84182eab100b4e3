"""A pod's one container as a plain process: its arguments, environment, volumes and probes, unconfined."""

import http.client
import os
import re
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from running_program import Json

from .cluster import Cluster

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


@dataclass
class Node:
    name: str
    labels: dict[str, str]
    descriptors: int  # the limit on open files of each of its pods


class Pod:
    """Folders of its own replace the paths of its mounts, and its address on loopback replaces 0.0.0.0."""

    def __init__(self, cluster: Cluster, pod: Json, node: Node, address: str, program: Path) -> None:
        self.cluster, self.spec, self.node, self.address = cluster, pod["spec"], node, address
        self.name: str = pod["metadata"]["name"]
        [self.container] = self.spec["containers"]
        self.folder = cluster.folder / "pods" / f"{self.name}-{pod['metadata']['uid'][:8]}"
        self.log = cluster.folder / f"{self.name}.log"
        self.ready = self.started = self.overstayed = self.unhealthy = False
        self._probed: dict[str, float] = {}
        self._failures: dict[str, int] = {}
        self._deleted: float | None = None
        self._signalled = False
        self._mounts = {mount["mountPath"]: self._place(mount["name"])
                        for mount in self.container["volumeMounts"]}
        self._fill_volumes()
        facts = {"metadata.name": self.name, "spec.nodeName": node.name, "status.podIP": address}
        own = {each["name"]: each.get("value") or facts[each["valueFrom"]["fieldRef"]["fieldPath"]]
               for each in self.container["env"]}
        arguments = [self._localize(re.sub(r"\$\((\w+)\)", lambda found: own[found[1]], argument))
                     for argument in self.container["args"]]
        self._command = ["prlimit", f"--nofile={node.descriptors}", str(program), *arguments,
                         f"--service-account={self._mounts[ACCOUNT]}"]
        self._environment = {**os.environ, **cluster.pod_environment, **own, "CUDA_VISIBLE_DEVICES": "",
                             "TMPDIR": str(self._mounts.get("/tmp", self.folder / "read-only"))}
        self.start()

    def _place(self, name: str) -> Path:
        [volume] = (volume for volume in self.spec["volumes"] if volume["name"] == name)
        claim = volume.get("persistentVolumeClaim")
        folder: Path = self.cluster.folder / "claims" / claim["claimName"] if claim else self.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _localize(self, text: str) -> str:
        mounts = "|".join(re.escape(path) for path in self._mounts)
        text = re.sub(rf"(?<=[= ])({mounts})\b", lambda found: str(self._mounts[found[1]]), text)
        return re.sub(r"=(0\.0\.0\.0|\[::\]):", f"={self.address}:", text)

    def _fill_volumes(self) -> None:
        self.cluster.account_folder(self.spec["serviceAccountName"], self._mounts[ACCOUNT], self.name)
        for volume in self.spec["volumes"]:
            if source := volume.get("secret"):
                data = self.cluster.secret(source["secretName"])
                for item in source.get("items") or [{"key": key, "path": key} for key in data]:
                    file = self.folder / volume["name"] / item["path"]
                    file.write_text(self._localize(data[item["key"]]))
                    file.chmod(source["defaultMode"])

    def port(self, name: str) -> int:
        return int(next(port["containerPort"] for port in self.container["ports"] if port["name"] == name))

    def start(self) -> None:
        """Also again, as after a crash."""
        self.ready = self.started = False
        self._failures.clear()
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                            env=self._environment, cwd=self.folder)

    def running(self) -> bool:
        return self.process.poll() is None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _probe(self, kind: str) -> bool | None:
        """True at a success, False once it has failed as often as it may, and otherwise None."""
        probe = self.container.get(kind)
        if not probe:
            return True
        if time.monotonic() < self._probed.get(kind, 0) + probe["periodSeconds"]:
            return None
        self._probed[kind] = time.monotonic()
        connection = http.client.HTTPConnection(self.address, self.port(probe["httpGet"]["port"]),
                                                timeout=probe["timeoutSeconds"])
        try:
            connection.request("GET", probe["httpGet"]["path"])
            passed = connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            passed = False
        finally:
            connection.close()
        self._failures[kind] = 0 if passed else self._failures.get(kind, 0) + 1
        return passed or (False if self._failures[kind] >= probe["failureThreshold"] else None)

    def probe(self) -> None:
        """What a kubelet would restart is only marked `unhealthy`."""
        alive = self._probe("livenessProbe" if self.started else "startupProbe")
        self.unhealthy |= alive is False
        self.started |= alive is True
        if self.started and (ready := self._probe("readinessProbe")) is not None:
            self.ready = ready

    def terminate(self) -> None:
        """To be called again and again, until it has ended."""
        self._deleted = self._deleted or time.monotonic()
        waited = time.monotonic() - self._deleted
        sleep = self.container.get("lifecycle", {}).get("preStop", {}).get("sleep", {}).get("seconds", 0)
        if waited >= sleep and not self._signalled:
            self._signalled = True
            self.process.send_signal(signal.SIGTERM)
        if waited > self.spec["terminationGracePeriodSeconds"] and self.running():
            self.overstayed = True
            self.kill()
