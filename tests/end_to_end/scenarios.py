"""Clips with known truth: see tests/synthetic/synthetic_scenario.h for what can happen in them."""

import json
import subprocess

from program import BUILD, ProgramTest


class ScenarioTest(ProgramTest):
    def scenario(self, seconds, happenings, name="scenario.mkv", fps=10, codec="h264:100k",
                 keyframe_seconds=2, size="160x120"):
        subprocess.run([BUILD / "tests/write_scenario", self.folder / name, f"{size}@{fps}:{codec}",
                        str(seconds), str(keyframe_seconds), *happenings.split()], check=True)
        return name

    def events(self, *scenario, settings="{}", **encoding):
        """Of a scenario, as pairs of a name and a time. A name is the type, and what kind or state it has."""
        self.succeed("analyze", self.scenario(*scenario, **encoding), "--events", "events.jsonl",
                     "--settings", self.write("settings.yaml", settings))
        events = map(json.loads, (self.folder / "events.jsonl").read_text().splitlines())
        return [(name_of(event), event["offset_seconds"]) for event in events]


def name_of(event):
    detail = event.get("tampering", {}).get("kind") or event.get("state_change", {}).get("state")
    return f"{event['type']} {detail}" if detail else event["type"]
