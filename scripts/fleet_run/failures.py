"""Workers, controllers and Kubernetes itself fail, and return."""

import contextlib
import signal
import time
from collections import Counter
from collections.abc import Callable

from local_cluster.pod import Pod
from running_program import Json

from .cameras import PASSWORD
from .fleet import API, Fleet

FAILOVER_SECONDS = 30
BLIND_SECONDS = 10
UNBROKEN_SECONDS = 3  # between frames of a camera that nothing interrupted


def identity(event: Json) -> tuple[str, str, str]:
    return event["camera"], event["type"], event["time"]


class Subscriber:
    """Reads the fleet's events in several goes, each from the other controller."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self.start: Json = {"from_oldest": True}
        self.events: list[Json] = []
        self.goes = 0

    def read(self, what: str, done: Callable[[Json], bool]) -> None:
        self.goes += 1
        pod = self.fleet.pods("controller")[self.goes % 2]
        with contextlib.closing(self.fleet.admin(pod).stream("StreamEvents", heartbeat_seconds=1,
                                                             **self.start)) as stream:
            def catch_up() -> bool:
                for message in stream:
                    self.start = {"resume_token": message["resume_token"]}
                    if "event" not in message:
                        return done(message)
                    self.events.append(message["event"])
                return False
            self.fleet.wait(what, catch_up)


def logged(fleet: Fleet, pod: Pod) -> set[tuple[str, str, str]]:
    return set(map(identity, fleet.viewer(pod).listed("ListEvents", "events")))


def busiest(fleet: Fleet) -> tuple[Pod, list[str]]:
    placement = fleet.placement()
    pod = max(fleet.pods("worker"), key=lambda pod: list(placement.values()).count(pod.name))
    return pod, [name for name, worker in placement.items() if worker == pod.name]


def lose(fleet: Fleet, pod: Pod, its: list[str], how: signal.Signals) -> None:
    before = fleet.placement()
    fleet.runner.abandon(pod)
    began = time.monotonic()
    pod.process.send_signal(how)
    fleet.wait("its cameras to be analysed elsewhere",
               lambda: all(fleet.seen.workers(name, began) - {pod.name} for name in its))
    fleet.check_time(time.monotonic() - began, FAILOVER_SECONDS,
                     f"its {len(its)} cameras were analysed elsewhere after")
    fleet.await_streaming(fleet.names)
    moved = [name for name, worker in fleet.placement().items() if worker != before[name]]
    fleet.check(moved == its, "no other camera moved")


def death(fleet: Fleet) -> None:
    """A worker is killed, with events that nobody has read"""
    pod, its = busiest(fleet)
    subscriber = Subscriber(fleet)
    subscriber.read("the events so far", lambda _: bool(subscriber.events))
    fleet.hook.open = False
    delivered = logged(fleet, pod)
    path = fleet.cluster.path(f"cameras/{its[0]}", API)
    fleet.cluster.request("PATCH", path, {"spec": {"paused": True}})
    fleet.wait("a pause", lambda: fleet.statuses()[its[0]]["state"] == "PAUSED")
    fleet.cluster.request("PATCH", path, {"spec": {"paused": False}})
    fleet.await_streaming(its[:1])
    stranded = logged(fleet, pod) - delivered

    lose(fleet, pod, its, signal.SIGKILL)
    fleet.hook.open = True
    elsewhere = {each for other in fleet.pods("worker") if other is not pod for each in logged(fleet, other)}
    subscriber.read("the others' events", lambda heartbeat: heartbeat["unreachable"] == [pod.name]
                    and elsewhere <= set(map(identity, subscriber.events)))
    fleet.check(stranded and not stranded & set(map(identity, subscriber.events + fleet.hook.events)),
                f"the resumed stream names it, and goes on without its last {len(stranded)} events")

    placement = fleet.placement()
    fleet.runner.recover(pod)
    fleet.await_pods()
    everything = elsewhere | logged(fleet, pod)
    subscriber.read("its events", lambda heartbeat: not heartbeat["unreachable"]
                    and everything <= set(map(identity, subscriber.events)))
    fleet.check(stranded <= everything and max(Counter(map(identity, subscriber.events)).values()) == 1,
                f"after its return, the stream has had each of {len(everything)} events once")
    fleet.wait("the webhook to get every event", lambda: everything <= set(map(identity, fleet.hook.events)))
    fleet.check(fleet.placement() == placement, "the webhook has had them all, and no camera moved back")


def suspension(fleet: Fleet) -> None:
    """A worker is suspended, and wakes"""
    pod, its = busiest(fleet)
    lose(fleet, pod, its, signal.SIGSTOP)
    placement, began = fleet.placement(), time.monotonic()
    pod.process.send_signal(signal.SIGCONT)
    fleet.runner.recover(pod)
    fleet.wait("it to give up its cameras", lambda: not fleet.viewer(pod).call("ListCameras")["cameras"])
    fleet.check_time(time.monotonic() - began, BLIND_SECONDS, "it gave them up after")
    fleet.wait("it to count as alive", lambda: fleet.call("GetSystem")["fleet"]["workers"] == 3)
    since = time.monotonic() + 0.5  # frames on their way to us
    fleet.sleep(2)
    fleet.await_streaming(fleet.names)
    fleet.check(all(fleet.seen.workers(name, since) == {worker} for name, worker in placement.items()),
                "each camera is analysed by one worker, and none moved back")


def double_death(fleet: Fleet) -> None:
    """A worker and the leading controller are killed together, as on one node"""
    pod, its = busiest(fleet)
    name = fleet.call("GetSystem")["fleet"]["leader"]
    [leader] = (each for each in fleet.pods("controller") if each.name == name)
    fleet.runner.abandon(leader)
    leader.kill()
    lose(fleet, pod, its, signal.SIGKILL)
    for each in pod, leader:
        fleet.runner.recover(each)
    fleet.await_pods()


def scale(fleet: Fleet) -> None:
    """The workers are scaled down to two, and up again"""
    last, began = fleet.pods("worker")[-1], time.monotonic()
    for name in fleet.names[:3]:
        fleet.call("MoveCamera", name=f"cameras/{name}", device=last.name)
    fleet.await_streaming(fleet.names)
    fleet.cluster.kubectl("scale", "statefulset/ocelli-worker", "--replicas=2")
    fleet.wait("the last worker to end", lambda: last not in fleet.runner.pods())
    fleet.await_streaming(fleet.names)
    fleet.check_time(fleet.seen.longest_gap(fleet.names, began), BLIND_SECONDS,
                     "the longest that a camera was blind")
    fleet.check(not fleet.call("GetCapacity")["fleet"]["unreachable"]
                and fleet.call("ListEvents")["unreachable"] == [last.name],
                "it is missed among the events, and not in the capacity")
    fleet.cluster.kubectl("scale", "statefulset/ocelli-worker", "--replicas=3")
    fleet.await_pods()


def upgrade(fleet: Fleet) -> None:
    """A helm upgrade restarts every worker and controller"""
    old, began = set(fleet.runner.pods()), time.monotonic()
    fleet.helm("upgrade", "--set=image.name=registry.example/ocelli:next")
    fleet.wait("the old pods to end", lambda: not old & set(fleet.runner.pods()))
    fleet.await_pods()
    fleet.await_streaming(fleet.names)
    fleet.check_time(fleet.seen.longest_gap(fleet.names, began), BLIND_SECONDS,
                     f"it took {time.monotonic() - began:.0f} s, and the longest that a camera was blind")
    fleet.wait("the same token to see every worker", lambda: len(fleet.call("GetCapacity")["devices"]) == 3)


def outlast(fleet: Fleet, fail: Callable[[], None], restore: Callable[[], None]) -> None:
    """Nothing may be written to a Camera meanwhile, so none can have moved and come back."""
    def versions() -> dict[str, str]:
        return {name: camera["metadata"]["resourceVersion"] for name, camera in fleet.resources().items()}

    def placing() -> bool:
        pods = fleet.pods("controller")
        metrics = [fleet.admin(pod).metrics() for pod in pods]
        return sum(each["ocelli_fleet_leader"] for each in metrics) == 1 \
            and all(each["ocelli_fleet_kubernetes_up"] for each in metrics)

    fleet.await_verdicts()
    before, placement, plays, began = versions(), fleet.placement(), fleet.video.plays, time.monotonic()
    fail()
    fleet.sleep(fleet.options.outage)
    restore()
    fleet.await_pods()
    fleet.wait("a controller to lead", placing)
    fleet.sleep(fleet.options.watch)
    fleet.check_time(fleet.seen.longest_gap(fleet.names, began), UNBROKEN_SECONDS,
                     "the longest between two frames of a camera")
    fleet.check(fleet.placement() == placement and fleet.video.plays == plays, "none moved or reconnected")
    written = [name for name, version in versions().items() if version != before[name]]
    fleet.check(not written, f"{len(written)} statuses were written in {time.monotonic() - began:.0f} s")
    fleet.create("late")
    fleet.await_streaming(["late"])
    fleet.delete("late")


def controller_outage(fleet: Fleet) -> None:
    """Both controllers are down for longer than a Lease"""
    pods = fleet.pods("controller")

    def fail() -> None:
        for pod in pods:
            fleet.runner.abandon(pod)
            pod.kill()

    def restore() -> None:
        for pod in pods:
            fleet.runner.recover(pod)
    outlast(fleet, fail, restore)


def kubernetes_outage(fleet: Fleet) -> None:
    """The API server is down for longer than a Lease"""
    def restore() -> None:
        fleet.check(all(pod.ready for pod in fleet.runner.pods()), "every pod is still ready")
        fleet.check(fleet.call("GetSystem")["fleet"]["problem"]
                    and len(fleet.call("ListCameras", page_size=1000)["cameras"]) == len(fleet.names)
                    and fleet.call("GetSnapshot", name=f"cameras/{fleet.names[0]}")["data"],
                    "a controller says so, and still serves cameras and pictures")
        fleet.cluster.start_api()
    outlast(fleet, fleet.cluster.stop_api, restore)


def logs(fleet: Fleet) -> None:
    """The pods' logs"""
    text = "".join(log.read_text(errors="replace") for log in fleet.cluster.folder.glob("ocelli-*.log"))
    tokens = fleet.cluster.secret("ocelli-tokens")
    fleet.check(not any(secret in text for secret in [PASSWORD, *(tokens[key] for key in (
        "admin", "controller", "metrics"))]), "no password or token is in them")
    denied = [line for line in text.splitlines() if "forbidden" in line]
    fleet.check(not denied, f"the chart's roles refused {len(denied)} calls {''.join(denied[:1])}".rstrip())
