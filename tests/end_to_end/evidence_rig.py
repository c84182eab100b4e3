"""What the tests of evidence from two-stream cameras share."""

import json
import time
import urllib.error
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

from camera_rig import CameraTest, Fault
from footage import SMALL, decode, moments, stage
from program import Refused, eventually, polygon

from mock_camera.stage import Format
from mock_camera.two_streams import Delivery, TwoStreamCamera

__all__ = ["MAIN", "SUB", "TOLERANCE", "Delivery", "Fault", "Format", "TwoStreamTest", "area", "status_of",
           "zone"]

SUB, MAIN = Format(320, 180, 10, 1), Format(640, 360, 20, 2)
TOLERANCE = 0.205  # seconds; 200 ms are promised, and moments are rounded


def area(place):
    return polygon(*place.corners())


def zone(name, after=0.3):
    """The walker enters it this long after appearing, and the bystander never."""
    return {"id": name, **area(stage.FIELD), "min_duration_seconds": after}


def status_of(event, kind):
    [status] = [status for status in event["evidence_status"] if status["kind"] == kind]
    return status


class Watched(TwoStreamCamera):
    """A mock camera, with what the test's service makes of it. Each may be used by a thread of its own."""

    def __init__(self, test, name, sub, main, **options):
        super().__init__(sub, main, **options)
        test.addCleanup(self.close)
        self.test, self.id, self.name = test, name, f"cameras/{name}"

    def call(self, method, **request):
        return self.test.service.call(method, **request)

    def add(self, analysis=None, main=True, **evidence):
        self.pre_roll, self.post_roll = evidence.pop("pre_roll", 1), evidence.pop("post_roll", 1)
        self.streams = [self.sub, self.main] if main else [self.sub]
        self.call("CreateCamera", camera_id=self.id, camera={
            "uri": self.sub.uri(), "main_uri": self.main.uri() if main else "", "transport": "TCP",
            "analysis": {"ignore": [area(stage.COUNTER)], "motion": {"gap_seconds": 1},
                         "tracking": {"max_unseen_seconds": 0.5}, "tamper": {"frozen_seconds": 0},
                         **(analysis or {})},
            "evidence": {"picture": True, "clip": True, "pre_roll_seconds": self.pre_roll,
                         "post_roll_seconds": self.post_roll, **evidence}})

    def form_of(self, stream):
        return (self.main if stream == "MAIN" else self.sub).form

    def get(self):
        return self.test.get(self.id)

    def update(self, **analysis):
        self.call("UpdateCamera", camera={"name": self.name, "analysis": analysis},
                  update_mask=",".join(f"analysis.{field}" for field in analysis))

    def await_main(self, *states):
        return eventually(lambda: (main := self.get()["main_stream"])["state"] in states and main)

    def await_moment(self, moment):
        time.sleep(max(0, moment - self.now()))

    def settle(self):
        """Until the background is learned, and there has been video for a pre-roll."""
        self.test.await_state(self.id, "STREAMING")
        self.test.await_frames(self.id, 10)
        if self.main in self.streams:
            self.await_main("STREAMING")
        self.await_moment(max(stream.joined for stream in self.streams) + self.pre_roll + 0.5)

    def lose(self, stream):
        stream.fault = Fault.GONE
        if stream is self.main:
            return self.await_main("OFFLINE")
        return self.test.await_state(self.id, "OFFLINE")

    def restore(self, stream):
        stream.fault = Fault.NONE
        if stream is self.main:
            return self.await_main("STREAMING")
        return self.test.await_state(self.id, "STREAMING")

    def timestamp(self, moment):
        return datetime.fromtimestamp(self.began_on_wall + moment, timezone.utc).isoformat()

    def moment_at(self, timestamp):
        return datetime.fromisoformat(timestamp).timestamp() - self.began_on_wall

    def events(self, *types, since=None):
        start = {} if since is None else {"start_time": self.timestamp(since)}
        return self.call("ListEvents", cameras=[self.id], types=types, page_size=1000, **start)["events"]

    def event(self, kind, since, zone=None):
        """The first of its kind from a moment on, once there is one."""
        return eventually(lambda: [event for event in self.events(kind, since=since)
                                   if zone is None or event["visit"]["zone"] == zone])[0]

    def snapshot(self, **request):
        reply = self.call("GetSnapshot", name=self.name, **request)
        return reply, decode(b64decode(reply["data"]))[0]

    def moment_of(self, event):
        """Exactly, by counting frames back from a snapshot. The substream must not have been lost since."""
        reply, frame = self.snapshot()
        frames = int(reply["frame"]) - int(event["frame"])
        moment = frame.moment(self.moment_at(reply["time"])) - frames / self.sub.form.fps
        self.test.assertAlmostEqual(moment + self.sub.delivery.late, self.moment_at(event["time"]), delta=2)
        return moment

    def status(self, event, kind):
        [listed] = [other for other in self.events(event["type"]) if other["id"] == event["id"]]
        status = status_of(listed, kind)
        self.test.assertEqual(kind in listed["evidence"], status["state"] == "READY", listed)
        return status

    def outcome(self, event, kind):
        try:
            return eventually(lambda: (status := self.status(event, kind))["state"] != "PENDING" and status)
        except AssertionError as failure:
            raise AssertionError(f"{failure}, while waiting for the {kind} of {event}") from None

    def ready(self, event, kind, stream=None):
        status = self.outcome(event, kind)
        self.test.assertEqual(status["state"], "READY", status)
        if stream:
            self.test.assertEqual(status["stream"], stream, status)
        return status

    def messages(self, method, **request):
        try:
            lines = self.test.service.page(f"/api/v1/{method}", json.dumps(request).encode()).splitlines()
        except urllib.error.HTTPError as failure:
            with failure:
                raise Refused("{status}: {message}".format(**json.load(failure)["error"])) from None
        self.test.assertNotIn("error", json.loads(lines[-1]))
        return list(map(json.loads, lines))

    def file_of(self, parts):
        data = b"".join(b64decode(part["data"]) for part in parts)
        self.test.assertEqual(len(data), int(parts[0]["size_bytes"]))
        return data

    def read(self, event, kind, **request):
        return self.file_of(self.messages("ReadEvidence", event_id=event["id"], kind=kind, **request))

    def export(self, start, end):
        """The first message, and the file."""
        replies = self.messages("ExportVideo", name=self.name, start_time=self.timestamp(start),
                                end_time=self.timestamp(end))
        return replies[0], self.file_of([reply["part"] for reply in replies])

    def segments(self):
        """On the disk."""
        return sorted(self.test.folder.glob(f"state/evidence/*-{self.id}.mp4"))

    def check_picture(self, event, stream="MAIN"):
        """It is from this stream, at its size, and of the event's moment."""
        moment = self.moment_of(event)
        status = self.ready(event, "PICTURE", stream)
        [frame] = decode(self.read(event, "PICTURE"))
        form = self.form_of(stream)
        self.test.assertEqual((frame.stream(), frame.size), (stream, (form.width, form.height)))
        self.test.assertAlmostEqual(frame.moment(moment), moment, delta=TOLERANCE,
                                    msg=f"the picture of {event['type']}: {status}")
        return frame

    def check_clip(self, event, start, end, stream="MAIN"):
        """It has each frame of this stream from the pre-roll to the post-roll, in time, and little more."""
        self.ready(event, "CLIP", stream)
        frames = decode(self.read(event, "CLIP"), SMALL)
        form = self.form_of(stream)
        start, end = start - self.pre_roll, end + self.post_roll
        taken = moments(frames, start)
        covers = f"the clip of {event['type']} has {taken[0]} to {taken[-1]} s for {start:.2f} to {end:.2f} s"
        self.test.assertTrue(start - form.keyframe_seconds - 1 <= taken[0] <= start + TOLERANCE, covers)
        self.test.assertTrue(end - TOLERANCE <= taken[-1] <= end + 1.5, covers)
        self.test.assertEqual({frame.stream() for frame in frames}, {stream})
        # The last frame may lack the B-frames that were to be shown before it.
        whole = taken[:-1] if form.b_frames else taken
        self.test.assertEqual(whole, [round(taken[0] + index / form.fps, 2) for index in range(len(whole))])
        for frame, moment in zip(frames, taken):
            self.test.assertAlmostEqual(frame.position - frames[0].position, moment - taken[0], delta=0.1)
        return frames


class TwoStreamTest(CameraTest):
    def start(self, capture=None, **evidence):
        """The pools have a thread for every picture, so that a busy machine makes none fall back."""
        return self.serve({}, capture, evidence={"decoders": 32, "encoders": 4, **evidence})

    def watched(self, name, sub=SUB, main=MAIN, **options):
        return Watched(self, name, sub, main, **options)

    def together(self, stories):
        """Runs a function for each camera, all at once, since most of their time is spent waiting."""
        with ThreadPoolExecutor(len(stories)) as pool:
            outcomes = {camera: pool.submit(story, camera) for camera, story in stories.items()}
            for camera, outcome in outcomes.items():
                with self.subTest(camera.id):
                    outcome.result()
