"""Follows docs/tutorial.md, command by command, with a camera on loopback in place of the reader's."""

import re
import subprocess
import unittest

from camera_rig import CameraTest, Login, clip
from program import ANY_PORT, BUILD, PATIENCE, SOURCE, Background, Service, eventually

PAGE = (SOURCE / "docs/tutorial.md").read_text()
WITH_A_CAMERA, WITHOUT_ONE = "If you have a camera", "If you have none"
SAMPLE_ID = re.search(r"(\w+) +door +ZONE_ENTERED", PAGE)[1]


def steps(skipping):
    """The page's blocks of commands, but for those under one heading."""
    for section in re.split(r"^#+ ", PAGE, flags=re.M):
        if not section.startswith(skipping):
            yield from re.findall(r"```sh\n(.*?)```", section, re.S)


class Tutorial(CameraTest):
    def setUp(self):
        super().setUp()
        self.environment["HOME"] = str(self.folder)
        for variable in ("OCELLI_SERVER", "XDG_CACHE_HOME"):
            self.environment.pop(variable, None)
        (self.folder / "build").symlink_to(BUILD)
        self.write("terminal", "")
        self.uri = self.alarm = None

    def enter(self, commands):
        """As in one terminal, whose variables and folder last from step to step."""
        script = f'. ~/terminal\n{commands}\n(export -p; echo "cd ${{PWD@Q}}") > ~/terminal'
        result = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True, cwd=self.folder,
                                env=self.environment, timeout=PATIENCE)
        self.assertEqual(result.returncode, 0, commands + result.stderr)

    def arguments(self, command):
        """As the shell expands them."""
        script = f"printf '%s\\n' {command}"
        words = subprocess.check_output(["bash", "-c", script], env=self.environment, text=True)
        return words.splitlines()[1:]

    def await_alarm(self, command):
        events = Background(self, *self.arguments(command))
        self.alarm = events.next()
        events.stop()
        # A reader takes longer to type the next command than the picture takes to be stored.
        eventually(lambda: any(event["id"] == self.alarm["id"] and event["evidence"]
                               for event in self.events("ZONE_ENTERED")))

    def follow(self, step):
        """What the reader leaves running goes to the background, on ports that are this test's own."""
        if step.startswith("scripts/demo"):
            return  # It makes the build that is being tested.
        if step.startswith("ocelli simulate"):
            [self.uri] = Background(self, *self.arguments(step), "--listen", ANY_PORT).next()["uris"]
        elif step.startswith("ocelli serve"):
            self.service = Service(self, *self.arguments(step)[1:])
            self.environment["OCELLI_SERVER"] = self.service.grpc
        elif step.startswith("ocelli events --follow"):
            self.await_alarm(step)
        else:
            step = re.sub(r"rtsp://[^']+", lambda _: self.uri, step)
            self.enter(step.replace(SAMPLE_ID, self.alarm["id"]) if self.alarm else step)

    def check_it_leads_to_an_alarm(self, skipping):
        for step in steps(skipping):
            self.follow(step)
        self.assertEqual((self.alarm["camera"], self.alarm["type"], self.alarm["visit"]["zone"]),
                         ("door", "ZONE_ENTERED", "porch"))
        for picture in ("probe.jpg", self.alarm["id"] + ".jpg"):
            self.assertEqual((self.folder / "ocelli-tutorial" / picture).read_bytes()[:2], b"\xff\xd8")
        self.assertEqual(self.service.call("ListCameras")["cameras"], [])

    def test_with_a_camera_that_asks_for_a_password(self):
        self.uri = self.camera(clip(scene="busy", frames=40), Login("change-me")).uri()
        self.check_it_leads_to_an_alarm(skipping=WITHOUT_ONE)

    def test_with_the_simulator(self):
        # A small clip stands in for the footage, which would take long to encode.
        footage = self.folder / ".cache/ocelli/tools/vtest.avi"
        footage.parent.mkdir(parents=True)
        (self.folder / self.clip()).rename(footage)
        self.check_it_leads_to_an_alarm(skipping=WITH_A_CAMERA)


if __name__ == "__main__":
    unittest.main()
