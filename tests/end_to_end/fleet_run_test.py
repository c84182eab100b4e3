"""The short form of scripts/fleet-run: fewer cameras, fewer steps and shorter outages."""

import subprocess
import sys
import unittest

from cluster_rig import needs_cluster
from program import BUILD, SOURCE, ProgramTest

STEPS = "edits passwords networks room api death suspension upgrade controllers logs kubernetes".split()


@needs_cluster
class FleetRunTest(ProgramTest):
    def test_cameras_outlast_workers_controllers_and_the_api_server(self):
        result = subprocess.run(
            [sys.executable, "-B", SOURCE / "scripts/fleet-run", *STEPS, "--cameras=12", "--outage=17",
             "--watch=4", "--slack=2", f"--ocelli={BUILD}/ocelli", f"--cache={BUILD}/tests/calibration",
             f"--logs={self.folder}/logs"], capture_output=True, text=True, env=self.environment)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
