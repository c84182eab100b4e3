"""screenshots.py FOLDER: the pictures of the console in the documentation. scripts/screenshots runs it."""

import subprocess
import sys
from pathlib import Path

from browser import Browser
from program import BUILD, ProgramTest, Service, eventually, polygon

SIZE = {"width": 1280, "height": 760, "deviceScaleFactor": 1, "mobile": False}
SHAPES = {
    "zones": [{"id": "entrance", **polygon((0.56, 0.2), (0.9, 0.14), (0.94, 0.95), (0.6, 0.99))}],
    "lines": [{"id": "gate", "start": {"x": 0.34, "y": 0.1}, "end": {"x": 0.3, "y": 0.99}}],
}


def save(browser, theme, path):
    browser.run("document.documentElement.dataset.theme = arguments[0]", theme)
    browser.run("document.activeElement.blur()")
    browser.run("return new Promise((done) => setTimeout(done, 500))")  # for transitions
    # A palette makes it a third of the size.
    palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", "-", "-lavfi", palette, path],
                   input=browser.driver.get_screenshot_as_png(), check=True)


def photograph(rig, folder):
    subprocess.run([BUILD / "tests/write_story", rig.folder / "yard.mp4", "640x360@10:h264", "24", "2",
                    "crowd@2+22=3"], check=True)
    service = Service(rig, "--media-root", ".", "--no-shedding")
    browser = Browser()
    rig.addCleanup(browser.close)
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SIZE)
    browser.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})

    browser.open(service, "cameras")
    browser.see("No cameras yet")
    for name in ("yard", "dock", "lobby"):
        service.call("CreateCamera", camera_id=name, camera={"uri": "yard.mp4", "analysis": SHAPES})
    browser.open(service, "cameras/yard")
    browser.see("Live", "gate ·")
    eventually(lambda: "entrance ·" in browser.one(".shapes").text)
    save(browser, "dark", folder / "console-camera.png")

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
        photograph(rig, Path(sys.argv[1]).resolve())
    finally:
        rig.doCleanups()


if __name__ == "__main__":
    main()
