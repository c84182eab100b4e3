"""The simulator's cameras, as a client finds them."""

import json
import unittest

from program import ANY_PORT, Background, ProgramTest


class SimulateTest(ProgramTest):
    def test_each_camera_has_a_main_stream_of_its_own_profile(self):
        self.environment["XDG_CACHE_HOME"] = str(self.folder)
        simulator = Background(self, "simulate", self.clip(), "--cameras", "2", "--listen", ANY_PORT,
                               "--profile", "96x64@10:h264", "--main-profile", "192x128@20:h265",
                               "--keyframe-every", "0.5", "--length", "1", "--idle", "60")
        uri = simulator.next()["uris"][1]
        for address, wanted in (uri, [96, 64, "h264"]), (f"{uri}/main", [192, 128, "h265"]):
            found = json.loads(self.succeed("probe", address, "--json"))
            self.assertEqual([found["width"], found["height"], found["codec"]], wanted)
            self.assertEqual(found["damaged_frames"], 0)

    def test_flags_that_cannot_work_are_wrong_usage(self):
        for flags in (["--main-profile", "large"], ["--main-keyframe-every", "1"],
                      ["--main-profile", "192x128", "--save", "a.mkv"], ["--idle", "9", "--save", "a.mkv"]):
            self.refuse(["simulate", "walk.mp4", *flags], flags[0], code=2)


if __name__ == "__main__":
    unittest.main()
