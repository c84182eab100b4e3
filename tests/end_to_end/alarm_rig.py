"""What the tests of alarms share, on one machine and in a fleet."""

import json
from concurrent.futures import ThreadPoolExecutor

from program import polygon
from receivers import HookServer

JPEG = b"\xff\xd8\xff"
WHOLE_PICTURE = polygon((0, 0), (1, 0), (1, 1), (0, 1))
# The yard never clears, so its clip goes on. That of a crossing is over in a second.
GARDEN = {
    "uri": "walk.mp4", "labels": {"site": "north"}, "schedule": {"time_zone": "Asia/Tokyo"},
    "evidence": {"picture": True, "clip": True, "pre_roll_seconds": 1, "post_roll_seconds": 1},
    "analysis": {"zones": [{"id": "yard", **WHOLE_PICTURE, "report": "OCCUPANCY", "clear_seconds": 600,
                            "min_duration_seconds": 0.5, "gap_seconds": 600}],
                 "lines": [{"id": "gate", "start": {"x": 0.5, "y": 0}, "end": {"x": 0.5, "y": 1}}]}}


class Phone(HookServer):
    """It follows each link that comes to /alarms, the moment that it does."""

    def __init__(self, test, follow):
        super().__init__(test)
        self.url = f"http://127.0.0.1:{self.port}"
        self.fetches = []
        pool = ThreadPoolExecutor(16)
        test.addCleanup(pool.shutdown, wait=False, cancel_futures=True)

        def on_event(path, event):
            if path == "/alarms" and "picture_url" in event:
                player = {"Range": "bytes=0-"} if event["type"] == "ZONE_OCCUPIED" else {}
                self.fetches.append((event, pool.submit(follow, event["picture_url"]),
                                     pool.submit(follow, event["clip_url"], **player)))
        self.on_event = on_event

    def first(self, kind):
        """The event, its picture and its clip, or nothing yet."""
        return next(((event, picture.result(), clip.result()) for event, picture, clip in self.fetches
                     if event["type"] == kind), None)


def state_of(broker, camera):
    return json.loads(broker.retained().get(f"ocelli/cameras/{camera}/state", "{}"))
