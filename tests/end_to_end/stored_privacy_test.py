"""Evidence that is older than a privacy area, and its deletion."""

import unittest

from evidence_test import LEFT_HALF, PictureTest
from program import Refused, Service, eventually


class StoredPrivacyTest(PictureTest):
    def setUp(self):
        super().setUp()
        self.service = Service(self, "--media-root", ".")
        self.service.text("cameras", "add", "door", self.clip(), "--evidence", "picture,clip",
                          "--post-roll", "0", "--set", "motion.gap_seconds=0")
        self.event = self.event_with(self.service, "door", "PICTURE", "CLIP")

    def listed(self):
        return next(event for event in self.service.events() if event["id"] == self.event["id"])

    def picture(self):
        return self.service.call("GetEvidence", event_id=self.event["id"])["data"]

    def set_privacy(self, *areas):
        self.service.call("UpdateCamera", update_mask="analysis.privacy",
                          camera={"name": "cameras/door", "analysis": {"privacy": areas}})

    def assert_covered(self):
        self.assertLess(self.left_contrast(self.picture()), 8)
        self.assertEqual((self.listed()["evidence"], self.listed()["clip_withheld"]), (["PICTURE"], True))
        self.assertEqual([status["state"] for status in self.listed()["evidence_status"]],
                         ["READY", "WITHHELD"])
        for call in "GetEvidence", "ReadEvidence":
            with self.assertRaisesRegex(Refused, "FAILED_PRECONDITION: the clip is withheld"):
                self.service.call(call, event_id=self.event["id"], kind="CLIP")

    def test_an_area_covers_earlier_evidence_also_after_its_camera_has_gone(self):
        original = self.picture()
        self.assertGreater(self.left_contrast(original), 40)
        self.set_privacy(LEFT_HALF)
        self.assert_covered()
        self.set_privacy()
        self.assertEqual((self.picture(), self.listed()), (original, self.event))

        self.set_privacy(LEFT_HALF)
        self.service.text("cameras", "remove", "door")
        self.assert_covered()
        last = self.service.events()[-1]["id"]
        self.service.text("cameras", "add", "door", "walk.mp4", "--evidence", "picture,clip",
                          "--post-roll", "0", "--set", "motion.gap_seconds=0")
        self.service.stop()
        self.service = Service(self, "--media-root", ".")
        self.assert_covered()
        later = self.event_with(self.service, "door", "PICTURE", "CLIP", after=last)
        picture = self.service.call("GetEvidence", event_id=later["id"])["data"]
        self.assertGreater(self.left_contrast(picture), 40)

    def test_an_admin_deletes_evidence_by_event_or_by_camera_and_time(self):
        def kept():
            return [event for event in self.service.events() if event["evidence"]]
        eventually(lambda: len(kept()) >= 3)
        self.service.text("cameras", "remove", "door")
        self.service.stop()
        self.service = Service(self)
        first, second, *rest = kept()
        self.assertIn("Would delete 2 files",
                      self.service.text("evidence", "delete", first["id"], "--dry-run"))
        self.assertIn("Deleted 0 files", self.service.text("evidence", "delete", "--camera", "yard"))
        self.service.text("evidence", "delete", "--camera", "door", "--since", second["time"],
                          "--until", rest[0]["time"])
        self.assertEqual(kept(), [first, *rest])
        self.assertIn("Deleted 2 files", self.service.text("evidence", "delete", first["id"]))
        self.assertEqual(kept(), rest)
        self.assertRegex(self.service.log(), f'call=DeleteEvidence .* outcome=OK event_id="{first["id"]}"')
        self.assertRaisesRegex(Refused, "either", self.service.call, "DeleteEvidence")
        self.service.text("evidence", "delete", "--camera", "door")
        notes = list(self.folder.glob("state/evidence/*"))  # of why there is nothing
        self.assertEqual({note.suffix for note in notes}, {".no-picture", ".no-clip"})
        self.assertEqual(self.service.metrics()["ocelli_evidence_bytes"],
                         sum(note.stat().st_size for note in notes))


if __name__ == "__main__":
    unittest.main()
