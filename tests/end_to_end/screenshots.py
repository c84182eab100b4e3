"""screenshots.py CLIP FOLDER: the pictures of the console in the manual. scripts/screenshots runs it."""

import shutil
import subprocess
import sys
from pathlib import Path

from browser import Browser
from program import ProgramTest, Service, eventually, polygon

SIZE = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
SHAPES = {
    "zones": [{"id": "entrance", **polygon((0.7, 0.38), (0.97, 0.46), (0.97, 0.72), (0.66, 0.6))}],
    "lines": [{"id": "gate", "start": {"x": 0.42, "y": 0.28}, "end": {"x": 0.36, "y": 0.72}}],
}


def save(browser, theme, path):
    browser.run("document.documentElement.dataset.theme = arguments[0]", theme)
    browser.run("document.activeElement.blur()")
    browser.run("return new Promise((done) => setTimeout(done, 500))")  # for transitions
    # As a JPEG the footage takes a fraction of the room, and a palette makes the rest a third of the size.
    palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
    smaller = ["-q:v", "5"] if path.suffix == ".jpg" else ["-lavfi", palette]
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", "-", *smaller, path],
                   input=browser.driver.get_screenshot_as_png(), check=True)


def photograph(rig, clip, folder):
    shutil.copy(clip, rig.folder / "yard.avi")
    service = Service(rig, "--media-root", ".", "--no-shedding")
    browser = Browser()
    rig.addCleanup(browser.close)
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SIZE)
    browser.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})

    browser.open(service, "cameras")
    browser.see("No cameras yet")
    for name in ("yard", "dock", "lobby"):
        service.call("CreateCamera", camera_id=name, camera={"uri": "yard.avi", "analysis": SHAPES})
    browser.open(service, "cameras/yard")
    browser.see("Live", "gate ·")
    eventually(lambda: "entrance ·" in browser.one(".shapes").text)
    save(browser, "dark", folder / "console-camera.jpg")

    browser.open(service, "capacity")
    browser.control("Resolution").send_keys("640")
    browser.fill("Frames a second", "10")
    browser.one("[name=count]").send_keys("12")
    browser.see("640×360 H.264 at 10 frames", "will fit")
    eventually(lambda: "Warming up" not in browser.text())
    save(browser, "light", folder / "console-capacity.png")


def main():
    rig = ProgramTest()
    rig.setUp()
    try:
        photograph(rig, sys.argv[1], Path(sys.argv[2]).resolve())
    finally:
        rig.doCleanups()


if __name__ == "__main__":
    main()
