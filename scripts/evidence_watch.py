"""Follows a running service's events and their evidence, for scripts/bench-cameras."""

import math
import re
import time
from collections import Counter
from datetime import datetime, timezone

from running_program import Api, Json

TYPES = ["MOTION_STARTED", "ZONE_ENTERED", "ZONE_OCCUPIED", "LINE_CROSSED", "SCENE_CHANGED",
         "TAMPER_STARTED"]  # with evidence
POLL_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 10  # for a picture, or one that hangs would make every poll longer


def seconds_of(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def stamp_of(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat()


def status_of(event: Json, kind: str) -> Json:
    unlisted = {"state": "UNLISTED", "stream": "", "reason": ""}
    return next((each for each in event["evidence_status"] if each["kind"] == kind), unlisted)


def percentile(values: list[float], share: float) -> float | None:
    """None if it is infinite, or there are no values."""
    value = sorted(values)[math.ceil(share * len(values)) - 1] if values else math.inf
    return value if math.isfinite(value) else None


def outcomes(events: list[Json], kind: str) -> Json:
    statuses = [status_of(event, kind) for event in events]
    return {
        "states": Counter(each["state"] for each in statuses),
        "fell_back": sum(each["state"] == "READY" and each["stream"] != "MAIN" for each in statuses),
        # Without their numbers, so that those of one cause are counted together.
        "reasons": Counter(f"{each['state']} " + re.sub(r"\b\d+(\.\d+)?", "N", each["reason"])
                           for each in statuses if each["reason"])}


class EvidenceWatch:
    """Times the pictures of the events from now until close(). A wait is up to one poll too long."""

    def __init__(self, api: Api) -> None:
        self.api, self.start, self.end = api, time.time(), math.inf
        self.seen: set[str] = set()
        self.awaited: set[str] = set()
        self.waits: dict[str, float] = {}  # for each event whose picture was seen ready
        self.page_size = 8

    def close(self) -> None:
        self.end = time.time()

    def poll(self) -> None:
        """Reads back from the newest event, only as far as those that are new or awaited."""
        unread, depth = set(self.awaited), 0
        newest_first = self.api.listed("ListEvents", "events", types=TYPES, start_time=stamp_of(self.start),
                                       newest_first=True, page_size=self.page_size)
        for position, event in enumerate(newest_first, 1):
            name = event["id"]
            if name not in self.seen or name in unread:
                unread.discard(name)
                self.note(event)
                depth = position if name in self.awaited else depth
            elif not unread:
                break
        self.page_size = min(depth + 8, 1000)

    def note(self, event: Json) -> None:
        name, state = event["id"], status_of(event, "PICTURE")["state"]
        happened = seconds_of(event["time"])
        wait = time.time() - happened
        self.seen.add(name)
        self.awaited.discard(name)
        if state == "READY":
            self.waits[name] = wait
        elif state != "LOST" and wait < LONGEST_WAIT_SECONDS and happened < self.end:
            self.awaited.add(name)

    def follow(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (began := time.monotonic()) < end:
            self.poll()
            time.sleep(max(0, began + POLL_SECONDS - time.monotonic()))

    def events(self) -> list[Json]:
        """After close()."""
        return list(self.api.listed("ListEvents", "events", types=TYPES, start_time=stamp_of(self.start),
                                    end_time=stamp_of(self.end)))

    def figures(self, events: list[Json]) -> Json:
        """A picture that was not seen ready counts as one that never came."""
        waits = [self.waits.get(event["id"], math.inf) for event in events]
        return {"events": len(events), "events_per_second": len(events) / (self.end - self.start),
                "event_types": Counter(event["type"] for event in events),
                "cameras_with_events": len({event["camera"] for event in events}),
                "pictures": outcomes(events, "PICTURE"), "clips": outcomes(events, "CLIP"),
                "picture_wait_seconds": {"median": percentile(waits, 0.5), "p95": percentile(waits, 0.95),
                                         "most": percentile(waits, 1)}}
