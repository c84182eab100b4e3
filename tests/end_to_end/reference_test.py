"""The generated reference is current, and leaves nothing out."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from program import BUILD, SOURCE


def reference(root, *flags):
    return subprocess.run([sys.executable, root / "scripts/reference", "--program", BUILD / "ocelli", *flags],
                          capture_output=True, text=True)


class ReferenceTest(unittest.TestCase):
    def test_no_generated_file_is_stale(self):
        result = reference(SOURCE, "--check")
        self.assertEqual((result.returncode, result.stdout + result.stderr), (0, ""))

    def test_every_setting_is_explained(self):
        for page in ("settings.md", "configuration.md"):
            rows = re.findall(r"^\| `.*", (SOURCE / "docs/reference" / page).read_text(), re.M)
            self.assertGreater(len(rows), 50)
            self.assertEqual([row for row in rows if row.endswith("|  |")], [], "these need a comment")

    def test_a_change_to_a_proto_is_found_and_written(self):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            for part in ("scripts", "proto", "deploy", "docs/reference", "service/outputs/metrics"):
                shutil.copytree(SOURCE / part, root / part)
            proto = root / "proto/ocelli/v1/analysis.proto"
            proto.write_text(proto.read_text().replace("message Tracking {", """message Tracking {
                // A new one.
                optional int32 extra = 99 [(setting) = {default: "3", min: 1, max: 2000}];"""))
            stale = reference(root, "--check")
            self.assertEqual(stale.returncode, 1)
            self.assertIn("docs/reference/settings.md is stale", stale.stdout)
            self.assertEqual(reference(root).returncode, 0)
            self.assertIn("| `tracking.extra` | `3` | 1 to 2,000 | A new one. |",
                          (root / "docs/reference/settings.md").read_text())
            self.assertIn("  extra: 3\n", (root / "deploy/settings.yaml").read_text())
            self.assertEqual(reference(root, "--check").returncode, 0)


if __name__ == "__main__":
    unittest.main()
