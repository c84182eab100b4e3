"""Reads the mock cameras' stage back from pictures and video, by FFmpeg and by Chromium."""

import base64
import re
import subprocess
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from program import PATIENCE, SOURCE

sys.path.insert(0, str(SOURCE / "scripts"))
from mock_camera import stage  # noqa: E402

SMALL = 192, 100  # enough for the counter

PLAY = """
    const [data, done] = arguments;
    const video = document.body.appendChild(document.createElement('video'));
    video.muted = true;
    video.onerror = () => done({error: video.error.message});
    video.onended = () => done({seconds: video.currentTime});
    const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    video.src = URL.createObjectURL(new Blob([bytes]));
    video.playbackRate = 16;
    video.play();"""


class Frame:
    """Planar 4:2:0 in full range. Places are shares of the picture."""

    def __init__(self, pixels, size, position):
        self.pixels, self.size, self.position = pixels, size, position
        self.area = size[0] * size[1]

    def shade(self, x, y):
        return self.pixels[int(y * self.size[1]) * self.size[0] + int(x * self.size[0])]

    def colour(self, x, y):
        """None where it is grey."""
        at = self.area + int(y * self.size[1]) // 2 * (self.size[0] // 2) + int(x * self.size[0]) // 2
        blue, red = self.pixels[at] - 128, self.pixels[at + self.area // 4] - 128
        return (blue, red) if abs(blue) + abs(red) > 36 else None

    def count(self):
        pairs = [(self.shade(*upper.middle), self.shade(*lower.middle)) for upper, lower in stage.BITS]
        if any(abs(upper - lower) < 120 for upper, lower in pairs):
            raise AssertionError(f"the frame at {self.position} s has a damaged counter: {pairs}")
        return sum((upper > lower) << bit for bit, (upper, lower) in enumerate(pairs))

    def stream(self):
        return "MAIN" if self.count() & stage.MAIN_BIT else "ANALYZED"

    def moment(self, near):
        """When it was taken, in the lap that is nearest to a moment."""
        in_lap = self.count() % stage.MAIN_BIT / 100
        return round(in_lap + round((near - in_lap) / stage.LAP) * stage.LAP, 2)

    def has_secret_colour(self):
        return bool(bytes(self.pixels[self.area:self.area * 5 // 4]).translate(None, bytes(range(195))))

    def shows_secret(self):
        """By its colour anywhere, or by its brightness in any pixel of its place."""
        width = self.size[0]
        left, top, right, bottom = (round(share * side) for share, side in zip(stage.SECRET, self.size * 2))
        shades = b"".join(self.pixels[row * width + left:row * width + right] for row in range(top, bottom))
        return self.has_secret_colour() or bool(shades.translate(None, bytes(range(100))))


def decode(data, size=None):
    """Every frame of a file, in its own size unless one is given. FFmpeg must have no complaint."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_bytes(data)
        each = ["-vsync", "passthrough", "-enc_time_base", "1:90000", "-pix_fmt", "yuvj420p",
                *(["-s", "%dx%d" % size, "-sws_flags", "area"] if size else [])]
        result = subprocess.run(
            ["ffmpeg", "-nostdin", "-v", "error", "-threads", "1", "-i", "file", *each, "-map", "0:v", "-c:v",
             "rawvideo", "-f", "tee", "[f=rawvideo]pixels|[f=framecrc]listing"],
            capture_output=True, text=True, cwd=folder, timeout=PATIENCE)
        if result.returncode or result.stderr:
            raise AssertionError(f"FFmpeg does not play it: {result.stderr[:1000]}")
        listing, pixels = Path(folder, "listing").read_text(), memoryview(Path(folder, "pixels").read_bytes())
    size = tuple(map(int, re.search(r"#dimensions 0: (\d+)x(\d+)", listing).groups()))
    positions = [int(line.split(",")[2]) / 90000 for line in listing.splitlines() if not line.startswith("#")]
    if not positions:
        raise AssertionError("it has no frame")
    length = len(pixels) // len(positions)
    return [Frame(pixels[index * length:(index + 1) * length], size, position)
            for index, position in enumerate(positions)]


def moments(frames, near):
    """Of frames of which the first was taken near a moment, and none is half a lap from the one before."""
    return list(accumulate(frames, lambda before, frame: frame.moment(before), initial=near))[1:]


def seconds_played(browser, data):
    """Chromium must reach the end."""
    browser.driver.set_script_timeout(PATIENCE)
    outcome = browser.driver.execute_async_script(PLAY, base64.b64encode(data).decode())
    if "error" in outcome:
        raise AssertionError(f"Chromium does not play it: {outcome['error']}")
    return outcome["seconds"]
