"""Short, seeded forms of the long runs."""

import subprocess
import sys
import unittest

from program import BUILD, SOURCE, ProgramTest


class SoakTest(ProgramTest):
    def soak(self, *arguments):
        result = subprocess.run(
            [sys.executable, "-B", SOURCE / "scripts/soak", *arguments, "--device=cpu", "--size=192x144",
             f"--ocelli={BUILD}/ocelli", f"--cache={BUILD}/tests/calibration", f"--clips={BUILD}/tests/soak",
             f"--logs={self.folder}"], capture_output=True, text=True, env=self.environment)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_cycles_leave_nothing_behind(self):
        # The allocator is still warming up, which is worth 2%. A decoder left by each cycle is far more.
        warm_up = 30
        if "ASAN_OPTIONS" in self.environment:
            # Its allocator warms up slowly, and its default quarantine would hide what the program holds.
            self.environment["ASAN_OPTIONS"] += ":quarantine_size_mb=16"
            warm_up = 150
        self.soak("cycles", "--count=30", f"--warm-up={warm_up}", "--fps=50", "--growth=5")

    def test_faults_on_half_the_cameras_cost_the_rest_no_frame(self):
        self.soak("faults", "--seconds=3", "--cameras=6", "--fps=4")

    def test_damaged_streams_harm_no_other(self):
        self.soak("damage", "--seconds=3", "--cameras=3", "--fps=4")


if __name__ == "__main__":
    unittest.main()
