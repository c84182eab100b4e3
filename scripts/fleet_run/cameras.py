"""What an operator does with cameras, while nothing fails."""

import base64
import contextlib
import re
import time
from collections import Counter

from running_program import Refused, say
from mock_camera.login import Login

from .fleet import API, PROFILE, Fleet

PASSWORD = "p@ss word#1"


def apply(fleet: Fleet) -> None:
    """Cameras are applied"""
    fleet.wait("the controller to see every worker", lambda: len(fleet.call("GetCapacity")["devices"]) == 3)
    capacity = fleet.call("GetCapacity")
    fits = {each["worker"]: each["capacity"]["with_headroom"]["total_cameras"]
            for each in capacity["devices"]}
    total = sum(fits.values())
    fleet.check(capacity["fleet"]["with_headroom"]["total_cameras"] == total,
                f"the fleet has room for {total}")

    began = time.monotonic()
    fleet.cluster.apply(*(fleet.camera(name) for name in fleet.names))
    fleet.await_streaming(fleet.names)
    say(f"       {len(fleet.names)} cameras streamed {time.monotonic() - began:.1f} s after kubectl began")
    counts = Counter(fleet.placement().values())
    for worker, fit in sorted(fits.items()):
        share = len(fleet.names) * fit / total
        fleet.check(abs(counts[worker] - share) <= 1.5,
                    f"{worker}, with room for {fit}, has {counts[worker]}; its share is {share:.1f}")

    fleet.await_verdicts()
    head, *rows = (re.split(r"  +", row) for row in fleet.cluster.kubectl("get", "cameras").splitlines())
    fleet.check(head[:4] == ["NAME", "STATE", "WORKER", "REAL TIME"] and [row[:4] for row in rows] == [
        [name, "STREAMING", worker, "true"] for name, worker in fleet.placement().items()],
        "kubectl get cameras shows state, worker and real time")


def edits(fleet: Fleet) -> None:
    """Cameras are edited and deleted"""
    before, other = fleet.placement(), fleet.mock()
    first, second = fleet.names[:2]
    fleet.cluster.apply(fleet.camera(first, uri=other.uri()), fleet.camera(second, analysis={"maxSide": 80}),
                        fleet.camera("brief"))
    fleet.wait("a new URI to be played", lambda: other.plays)
    fleet.wait("new settings to take effect", lambda: fleet.call(
        "GetSnapshot", name=f"cameras/{second}", kind="MASK")["size"]["width"] == 80)
    fleet.await_streaming([first, second, "brief"])
    fleet.check(all(camera["status"]["observedGeneration"] == camera["metadata"]["generation"]
                    for camera in fleet.resources().values()), "a new URI and new settings took effect")

    fleet.cluster.kubectl("delete", "camera", "brief")
    fleet.wait("the deleted camera to stop", lambda: not fleet.seen.workers("brief", time.monotonic() - 1.5))
    running = [camera["name"] for pod in fleet.pods("worker")
               for camera in fleet.viewer(pod).call("ListCameras")["cameras"]]
    fleet.check(sorted(running) == [f"cameras/{name}" for name in fleet.names], "a deleted camera is gone")
    fleet.check(fleet.placement() == before, "no camera moved")


def passwords(fleet: Fleet) -> None:
    """Passwords come from Secrets"""
    locked, thief = fleet.mock(), fleet.mock()
    locked.quirk, thief.quirk = Login(PASSWORD), Login("", digest=False)
    fleet.add_secret("door", {"password": PASSWORD}, {"ocelli.io/camera-password": "true"})
    fleet.cluster.apply(
        fleet.camera("door", uri=locked.uri(), user="admin", passwordSecretRef={"name": "door"}),
        fleet.camera("thief", uri=thief.uri(), user="admin",
                     passwordSecretRef={"name": "ocelli-tokens", "key": "admin"}))
    fleet.call("CreateCamera", camera_id="gate",
               camera={"uri": locked.uri("gate"), "user": "admin", "password": PASSWORD})
    fleet.await_streaming(["door", "gate"])
    fleet.check(PASSWORD not in str(fleet.resources()) + str(fleet.call("ListCameras")),
                "cameras that need a password stream, by kubectl and by the API, and nothing shows it")
    fleet.wait("a Secret without the label to be refused",
               lambda: "ocelli.io/camera-password" in fleet.statuses()["thief"]["reason"])
    fleet.check(not any("authorization" in request.headers for request in thief.requests),
                f"a Secret without the label is not sent: {fleet.statuses()['thief']['reason']}")

    token = fleet.cluster.account_token("ocelli-worker")

    def readable() -> set[str]:
        names = set()
        for secret in fleet.cluster.request("GET", fleet.cluster.path("secrets"))["items"]:
            with contextlib.suppress(Refused):
                path = fleet.cluster.path(f"secrets/{secret['metadata']['name']}")
                names.add(fleet.cluster.request("GET", path, token=token)["metadata"]["name"])
        return names
    resources = fleet.resources()
    used = {resources[name]["spec"]["passwordSecretRef"]["name"] for name in ("door", "gate")}
    fleet.check(readable() == used, "workers can read those two Secrets, and no other")
    fleet.cluster.kubectl("delete", "secret", "door")
    fleet.cluster.request("PATCH", fleet.cluster.path("cameras/door", API), {"spec": {"priority": 1}})
    fleet.wait("a camera to stop with its Secret", lambda: fleet.statuses()["door"]["state"] == "OFFLINE")
    fleet.add_secret("door", {"password": PASSWORD}, {"ocelli.io/camera-password": "true"})
    fleet.delete("door", "thief")
    fleet.call("DeleteCamera", name="cameras/gate")
    fleet.wait("workers to lose a password that no camera uses", lambda: not readable())


def networks(fleet: Fleet) -> None:
    """Cameras stay within the chart's allowed_networks"""
    outside = fleet.mock("127.0.0.2")
    try:
        fleet.call("CreateCamera", camera_id="outside", camera={"uri": outside.uri()})
        refusal = ""
    except Refused as refused:
        refusal = str(refused)
    fleet.check("PERMISSION_DENIED" in refusal, "a controller refuses one elsewhere")
    fleet.create("outside", uri=outside.uri())
    fleet.wait("its worker to refuse it", lambda: "networks" in fleet.statuses()["outside"]["reason"])
    fleet.check(not outside.connections, "a worker does not connect to one that kubectl made")
    fleet.delete("outside")


def room(fleet: Fleet) -> None:
    """Cameras that fit nowhere wait"""
    before, north = fleet.placement(), fleet.pods("worker")[0].name
    # Paused, they keep their share and cost this machine nothing.
    crowd = [f"north-{number:02}" for number in range(fleet.nodes[0].descriptors // 4)]
    fleet.create("west", nodeSelector={"site": "west"})
    for name in crowd:
        fleet.create(name, nodeSelector={"site": "north"}, profile=PROFILE, paused=True)

    def among(state: str, reason: str = "") -> list[str]:
        return [name for name, status in fleet.statuses().items()
                if name in crowd and status["state"] == state and reason in status["reason"]]
    # A worker parks a camera if its capacity has fallen since it last published it.
    fleet.wait("each to be placed or refused",
               lambda: len(among("PAUSED") + among("PARKED") + among("PENDING", "has room")) == len(crowd))
    statuses = fleet.statuses()
    pending = [name for name in crowd if statuses[name]["state"] == "PENDING"]
    placed = [name for name in crowd if name not in pending]
    fleet.check({statuses[name]["worker"] for name in placed} == {north}, f"{len(placed)} went to their site")
    fleet.check(pending, f"{len(pending)} are pending: {pending and statuses[pending[0]]['reason']}")
    fleet.check(statuses["west"]["state"] == "PENDING" and "site" in statuses["west"]["reason"],
                f"so is one that no node can reach: {statuses['west']['reason']}")

    def metric(name: str) -> float:
        return fleet.admin(fleet.pods("controller")[0]).metrics()[f"ocelli_fleet_{name}"]
    fleet.wait("metrics to count them, and to ask for another worker and a spare",
               lambda: metric('cameras{state="pending"}') == len(among("PENDING")) + 1
               and metric("workers_needed") >= 5)

    fleet.delete(*pending[1:], *placed)
    fleet.wait("a pending camera to be placed", lambda: among("PAUSED") == pending[:1])
    fleet.check(fleet.placement() == {**before, pending[0]: north, "west": ""},
                "one was placed when room appeared, and no other moved")
    fleet.delete(pending[0], "west")


def api(fleet: Fleet) -> None:
    """Either controller serves the whole fleet"""
    for pod in fleet.pods("controller"):
        def listed() -> dict[str, str]:
            return {camera["name"].removeprefix("cameras/"): camera["worker"]
                    for camera in fleet.admin(pod).call("ListCameras", page_size=1000)["cameras"]
                    if int(camera["frames"]["analyzed"])}
        fleet.wait("every camera to be listed", lambda: listed() == fleet.placement())
        one_each = {worker: name for name, worker in fleet.placement().items()}.values()
        pictures = [fleet.admin(pod).call("GetSnapshot", name=f"cameras/{name}")["data"] for name in one_each]
        fleet.check(all(base64.b64decode(picture).startswith(b"\xff\xd8") for picture in pictures),
                    f"{pod.name} lists every camera, and has pictures from {len(pictures)} workers")
    try:
        fleet.viewer(fleet.pods("worker")[0]).call("AcceptView", name=f"cameras/{fleet.names[0]}")
        refusal = ""
    except Refused as refused:
        refusal = str(refused)
    fleet.check("PERMISSION_DENIED" in refusal, "Prometheus's token changes nothing")
