"""Which worker analysed a frame of which camera, and when, as the workers themselves report each one."""

import contextlib
import http.client
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from local_cluster.pod import Pod
from local_cluster.pod_runner import PodRunner
from running_program import Api, Refused


class Sightings:
    """A thread follows each worker. A frame that it misses can only make a gap look longer."""

    def __init__(self, runner: PodRunner, caller: Callable[[Pod], Api]) -> None:
        self.runner, self.caller = runner, caller
        self._frames: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        self._stop = threading.Event()
        threading.Thread(target=self._find_workers, daemon=True).start()

    def close(self) -> None:
        self._stop.set()

    def _find_workers(self) -> None:
        followers: dict[Pod, threading.Thread] = {}
        while not self._stop.wait(0.2):
            for pod in self.runner.pods():
                followed = pod in followers and followers[pod].is_alive()
                if pod.container["name"] == "worker" and pod.running() and not followed:
                    followers[pod] = threading.Thread(target=self._follow, args=[pod], daemon=True)
                    followers[pod].start()

    def _follow(self, pod: Pod) -> None:
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException, Refused):
            for frame in self.caller(pod).stream("StreamFrames"):
                self._frames[frame["camera"]].append((time.monotonic(), pod.name))

    def workers(self, camera: str, since: float) -> set[str]:
        return {worker for when, worker in self._frames[camera].copy() if when > since}

    def longest_gap(self, cameras: list[str], since: float) -> float:
        """Between two frames of any of them, or before the first, or up to now."""
        now = time.monotonic()
        return max(later - earlier for camera in cameras for earlier, later in pairwise(sorted(
            [since, now, *(when for when, _ in self._frames[camera].copy() if when > since)])))
