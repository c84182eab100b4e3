"""Analysing a clip."""

import json
import struct
import unittest

from program import ProgramTest


class AnalyzeTest(ProgramTest):
    def test_writes_every_output_and_the_same_events_each_time(self):
        settings = self.write("half.yaml", "max_side: 160")
        command = ["analyze", self.clip(), "--settings", settings, "--events"]
        report = json.loads(self.succeed(*command, "first.jsonl", "--masks", "out/m", "--edges", "out/e",
                                         "--video", "drawn.mp4", "--json"))
        self.assertEqual((report["device"], report["analyzed_frames"]), ("devices/cpu", "60"))

        for folder in "out/m", "out/e":
            files = sorted((self.folder / folder).iterdir())
            self.assertEqual([file.name for file in files], [f"{n:06}.png" for n in range(1, 61)])
            self.assertEqual(struct.unpack(">II", files[-1].read_bytes()[16:24]), (160, 120))
        self.assertNotEqual(*((self.folder / f"out/{kind}/000060.png").read_bytes() for kind in "me"))
        self.assertEqual(json.loads(self.succeed("analyze", "drawn.mp4", "--json"))["decoded_frames"], "60")

        lines = (self.folder / "first.jsonl").read_text()
        started, ended = map(json.loads, lines.splitlines())
        self.assertEqual((started["type"], ended["type"]), ("MOTION_STARTED", "MOTION_ENDED"))
        self.assertAlmostEqual(started["offset_seconds"], 1.5, delta=0.5)
        self.assertIn("MOTION_STARTED", self.succeed(*command, "second.jsonl"))
        self.assertEqual((self.folder / "second.jsonl").read_text(), lines)

    def test_auto_says_what_it_chose_and_cuda_is_never_the_cpu(self):
        self.assertIn("using cpu", self.ocelli("analyze", self.clip()).stderr)
        self.refuse(["analyze", "walk.mp4", "--device", "cuda"], "cuda")

    def test_never_overwrites_its_input(self):
        before = (self.folder / self.clip()).read_bytes()
        self.refuse(["analyze", "walk.mp4", "--video", "./walk.mp4"], "overwrite", code=2)
        self.refuse(["analyze", "walk.mp4", "--masks", "d", "--edges", "d/"], "overwrite", code=2)
        self.assertEqual((self.folder / "walk.mp4").read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
