"""bench/cdnet.py, on footage in CDnet's layout whose scores are known."""

import json
import subprocess
import sys
import unittest

from program import BUILD, SOURCE, ProgramTest

FRAMES = 20


class CdnetTest(ProgramTest):
    def pictures(self, pattern, ground, square, width=32, frames=FRAMES):
        """A square appears in the eleventh frame."""
        (self.folder / pattern).parent.mkdir(parents=True)
        scene = (f"color={ground}:s=160x120,format=yuv444p,crop=159:119,"
                 f"drawbox=40:40:{width}:32:{square}:fill:enable='gte(n,10)'")
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", scene, "-frames:v", str(frames),
                        self.folder / pattern], check=True)

    def video(self, name, suffix="jpg", **truth):
        self.pictures(f"set/{name}/input/in%06d.{suffix}", "gray", "white")
        self.pictures(f"set/{name}/groundtruth/gt%06d.png", "black", "white", **truth)

    def bench(self, *options):
        command = [sys.executable, SOURCE / "bench/cdnet.py", "set", "--ocelli", BUILD / "ocelli",
                   "--json", "scores.json", *options]
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)

    def test_scores_videos_and_categories(self):
        self.video("a/exact")
        self.video("a/half_found", "png", width=64)
        self.video("b/before_the_square")
        self.write("set/b/before_the_square/temporalROI.txt", "\ufeff1 10\r\n")
        result = self.bench()
        self.assertEqual(result.returncode, 0, result.stderr)
        scores = json.loads((self.folder / "scores.json").read_text())
        exact, half, early = scores["videos"]
        self.assertGreater(exact["f_measure"], 0.95)
        self.assertGreater(half["precision"], 0.95)
        self.assertAlmostEqual(half["recall"], 0.5, delta=0.03)
        self.assertEqual(early["f_measure"], 0)
        self.assertAlmostEqual(scores["means"][-1]["f_measure"], (exact["f_measure"] + half["f_measure"]) / 4)

    def test_starts_late_and_leaves_frames_out(self):
        self.video("square")
        # A start after the square has appeared takes it for background.
        for options, expected in ((["--start", "0.25", "--every", "3"], 1),
                                  (["--start", "0.25", "--every", "3", "--speed-up"], 1),
                                  (["--start", "0.5"], 0)):
            with self.subTest(options):
                result = self.bench(*options)
                self.assertEqual(result.returncode, 0, result.stderr)
                scores = json.loads((self.folder / "scores.json").read_text())
                self.assertAlmostEqual(scores["videos"][0]["f_measure"], expected, delta=0.05)

    def test_refuses_truth_of_another_length(self):
        self.video("short", frames=FRAMES - 1)
        result = self.bench()
        self.assertEqual(result.returncode, 1)
        self.assertIn("one picture for each mask", result.stderr)


if __name__ == "__main__":
    unittest.main()
