"""Many cameras with many shapes."""

import json
import math
import re
import unittest
from pathlib import Path

from program import ProgramTest, Service, polygon


class LargeSiteTest(ProgramTest):
    def test_they_are_listed_in_little_memory_and_their_export_imports_back(self):
        service = Service(self)
        ring = polygon(*((round(0.5 + 0.4 * math.cos(i / 10.2), 2), round(0.5 + 0.4 * math.sin(i / 10.2), 2))
                         for i in range(64)))
        analysis = {"zones": [{"id": f"z{number}", "classes": ["PERSON"], **ring} for number in range(32)]}
        for number in range(200):
            service.call("CreateCamera", camera_id=f"cam{number}",
                         camera={"uri": "rtsp://127.0.0.1:1/", "paused": True, "analysis": analysis})

        def memory(name):
            status = Path(f"/proc/{service.process.pid}/status").read_text()
            return int(re.search(rf"{name}:\s*(\d+)", status)[1]) << 10
        Path(f"/proc/{service.process.pid}/clear_refs").write_text("5")
        before = memory("VmRSS")
        reply = service.page("/api/v1/ListCameras", b'{"page_size": 1000}')
        # A sanitizer holds on to what is freed.
        if "ASAN_OPTIONS" not in self.environment:
            self.assertLess(memory("VmHWM") - before, 10 * len(reply))
        self.assertEqual(json.loads(reply)["cameras"][7]["analysis"]["zones"], analysis["zones"])

        service.text("cameras", "export", "site.yaml")
        self.assertIn("200 unchanged", service.text("cameras", "import", "site.yaml"))


if __name__ == "__main__":
    unittest.main()
