"""Video is kept once, and clips, exports, deletions and backups all work on that."""

import shutil
import tempfile
import unittest
from dataclasses import replace

from evidence_rig import MAIN, TOLERANCE, Delivery, TwoStreamTest, zone
from footage import SMALL, decode, moments, stage
from program import Refused


def line_across(moment):
    """The walker's feet cross it then."""
    before, after = (stage.walker(moment + seconds) for seconds in (-0.1, 0.1))
    before, after = (complex(place.middle[0], place.bottom) for place in (before, after))
    middle, side = (before + after) / 2, (after - before) / abs(after - before) * 0.03j
    return {"id": "gate", **{name: {"x": point.real, "y": point.imag}
                             for name, point in (("start", middle - side), ("end", middle + side))}}


class RecordingTest(TwoStreamTest):
    """The tests share one recording. A camera's `happened` has each event with its first and last moment."""

    recorded = None

    def setUp(self):
        super().setUp()
        if not self.recorded:
            self.record()
        state, *cameras = self.recorded
        shutil.copytree(state, self.folder / "state", symlinks=True, dirs_exist_ok=True)
        self.door, self.sparse, self.brief = cameras
        for camera in cameras:
            camera.test = self
        self.start()

    def record(self):
        door = self.watched("door", main=replace(MAIN, keyframe_seconds=1))
        # Its keyframes are further apart than segments are long.
        sparse = self.watched("sparse", main=replace(MAIN, keyframe_seconds=8),
                              main_delivery=Delivery(backlog=1))
        brief = self.watched("brief", main=door.main.form)
        self.start()
        self.together({door: self.two_walks, sparse: self.long_walk, brief: self.too_long_a_walk})
        for camera in door, sparse, brief:
            camera.call("DeleteCamera", name=camera.name)
        self.assertEqual(self.service.stop(), 0)
        folder = tempfile.mkdtemp()
        self.addClassCleanup(shutil.rmtree, folder)
        RecordingTest.recorded = shutil.move(self.folder / "state", folder), door, sparse, brief

    def note(self, camera, name, event, end):
        camera.happened[name] = event, camera.moment_of(event), camera.moment_of(end)
        camera.ready(event, "CLIP")

    def long_walk(self, camera):
        camera.happened = {}
        camera.add({"zones": [zone("early", 1), zone("late", 4)]}, pre_roll=2, picture=False)
        camera.settle()
        start = camera.walk(8)
        camera.update(lines=[line_across(start // 2 * 2 + 5)])  # The walker turns at even seconds.
        motion = camera.event("MOTION_STARTED", start)
        [status] = motion["evidence_status"]
        self.assertEqual((status["kind"], status["state"], status["path"]), ("CLIP", "PENDING", ""))
        self.assertRaises(Refused, camera.read, motion, "CLIP")

        crossing = camera.event("LINE_CROSSED", start)
        self.note(camera, "gate", crossing, crossing)
        self.note(camera, "motion", motion, camera.event("MOTION_ENDED", start))
        for name in "early", "late":
            entered, left = (camera.event(kind, start, name) for kind in ("ZONE_ENTERED", "ZONE_LEFT"))
            self.note(camera, name, entered, left)

    def two_walks(self, camera):
        self.long_walk(camera)
        camera.update(zones=[], lines=[])
        camera.await_moment(camera.happened["motion"][2] + 7)
        start = camera.walk(1)
        self.note(camera, "later", camera.event("MOTION_STARTED", start), camera.event("MOTION_ENDED", start))

    def too_long_a_walk(self, camera):
        camera.add(max_event_seconds=3, picture=False)
        camera.settle()
        motion = camera.event("MOTION_STARTED", camera.walk())
        camera.happened = {"motion": (motion, camera.moment_of(motion))}
        camera.ready(motion, "CLIP")

    def kept(self, camera):
        """The moments of all the frames that an export still has."""
        first, data = camera.export(0, 3600)
        return moments(decode(data, SMALL), camera.moment_at(first["kept"][0]["start_time"]))

    def bytes_on_disk(self, camera):
        return sum(file.stat().st_size for file in camera.segments())

    def test_each_clip_has_its_whole_event_and_overlapping_ones_are_stored_once(self):
        for camera in self.door, self.sparse:
            for name, (event, began, ended) in camera.happened.items():
                with self.subTest(f"{camera.id} {name}"):
                    camera.check_clip(event, began, ended)
                    status = camera.status(event, "CLIP")
                    self.assertEqual(status["reason"], "")
                    self.assertAlmostEqual(camera.moment_at(status["start_time"]), began - 2, delta=1)
                    self.assertAlmostEqual(camera.moment_at(status["end_time"]), ended + 1, delta=1)
            self.assertGreater(camera.happened["motion"][2] - camera.happened["motion"][1], 8)
            clips = {name: len(camera.read(event, "CLIP")) for name, (event, *_) in camera.happened.items()}
            self.assertGreater(sum(clips.values()), 2 * (clips["motion"] + clips.get("later", 0)))
            self.assertLess(self.bytes_on_disk(camera), 1.5 * (clips["motion"] + clips.get("later", 0)))

    def test_an_event_that_never_ends_is_recorded_only_up_to_the_limit(self):
        event, began = self.brief.happened["motion"]
        self.brief.post_roll = 0
        self.brief.check_clip(event, began, began + 3)
        self.assertTrue(self.brief.status(event, "CLIP")["reason"])
        self.assertLess(self.kept(self.brief)[-1], began + 3 + 1 + 4)

    def test_an_export_has_what_was_kept_and_names_the_rest(self):
        door = self.door
        (_, began, ended), (_, later, last) = door.happened["motion"], door.happened["later"]
        first, data = door.export(began - 10, last + 10)
        spans, gaps = ([(door.moment_at(part["start_time"]), door.moment_at(part["end_time"]))
                        for part in first[field]] for field in ("kept", "gaps"))
        self.assertEqual((len(spans), len(gaps)), (2, 3), first)
        self.assertTrue(all(gap["reason"] for gap in first["gaps"]))
        edges = [began - 10, *(edge for part in sorted(spans + gaps) for edge in part), last + 10]
        for end, start in zip(edges[::2], edges[1::2]):
            self.assertAlmostEqual(end, start, delta=0.1, msg=first)

        frames = decode(data, SMALL)
        positions = [span["position_seconds"] - 0.01 for span in first["kept"]] + [1e9]
        for place, wanted in enumerate([(began - 2, ended + 1), (later - 2, last + 1)]):
            inside = [frame for frame in frames if positions[place] <= frame.position < positions[place + 1]]
            taken = moments(inside, spans[place][0])
            self.assertEqual(taken, [round(taken[0] + index / MAIN.fps, 2) for index in range(len(taken))])
            self.assertTrue(taken[0] <= wanted[0] + TOLERANCE and taken[-1] >= wanted[1] - TOLERANCE, taken)
            for said, shown in zip(spans[place], (taken[0], taken[-1])):
                self.assertAlmostEqual(said, shown, delta=0.5)
            self.assertEqual(first["kept"][place]["stream"], "MAIN")
        self.assertAlmostEqual(frames[-1].position - frames[0].position, len(frames) / MAIN.fps, delta=0.2)

        first, data = door.export(began + 2.5, began + 4.5)
        taken = moments(decode(data, SMALL), began)
        self.assertEqual((len(first["kept"]), first["gaps"]), (1, []))
        self.assertTrue(began + 1 <= taken[0] <= began + 2.5 + TOLERANCE, taken)
        self.assertAlmostEqual(taken[-1], began + 4.5, delta=0.5)
        self.assertRaisesRegex(Refused, "NOT_FOUND", door.export, last + 100, last + 200)

    def test_deleting_leaves_other_events_clips_whole_and_takes_the_rest_off_the_disk(self):
        for camera in self.door, self.sparse:
            clips = {name: camera.read(event, "CLIP") for name, (event, *_) in camera.happened.items()}
            before = self.bytes_on_disk(camera)
            for name in "early", "motion", "late":
                event = camera.happened[name][0]
                camera.call("DeleteEvidence", event_id=event["id"])
                del clips[name]
                status = camera.status(event, "CLIP")
                self.assertEqual((status["state"], bool(status["reason"])), ("LOST", True))
                self.assertRaisesRegex(Refused, "NOT_FOUND", camera.read, event, "CLIP")
                for other, clip in clips.items():
                    self.assertEqual(camera.read(camera.happened[other][0], "CLIP"), clip, other)
            self.assertLess(self.bytes_on_disk(camera), before)
            # What is left of the walk is the crossing's clip, in whole segments from its keyframe on.
            crossed, ended = camera.happened["gate"][1], camera.happened["motion"][2]
            keyframe = (crossed - 2 - TOLERANCE) // camera.step * camera.step
            for moment in self.kept(camera):
                self.assertTrue(keyframe - 4 < moment < crossed + 1 + 4 or moment > ended + 2, moment)

        for camera in self.door, self.sparse:
            camera.call("DeleteEvidence", camera=camera.id)
            self.assertEqual(camera.segments(), [])
        decode(self.brief.read(self.brief.happened["motion"][0], "CLIP"), SMALL)
        self.service.call("DeleteEvidence", camera="brief")
        self.assertEqual([file for file in self.folder.glob("state/evidence/*") if file.suffix == ".mp4"], [])

    def test_a_backup_carries_the_clips(self):
        def everything():
            return [(camera.events(), camera.export(0, 3600)[1],
                     camera.read(camera.happened["motion"][0], "CLIP"))
                    for camera in (self.door, self.sparse, self.brief)]
        before = everything()
        self.succeed("backup", "--state", "state", "whole/")
        self.service.stop()
        shutil.rmtree(self.folder / "state")
        self.succeed("restore", "--state", "state", "whole")
        self.start()
        self.assertEqual(everything(), before)


if __name__ == "__main__":
    unittest.main()
