"""A grey scene that any stream can film, and in which each frame says when it was taken.

Places are shares of the picture, so a stream of another shape shows the same view stretched. Shades are in
full range. The top of the picture is left to captions.
"""

import functools
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .clips import ENCODERS, split_frames


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def corners(self) -> list[tuple[float, float]]:
        """From the upper right, where a zone's label is then drawn."""
        return [(self.right, self.top), (self.right, self.bottom), (self.left, self.bottom),
                (self.left, self.top)]


LAP = 16  # seconds, after which the scene and its counter repeat
FIELD = Area(0.04, 0.17, 0.76, 0.75)  # the walker stays inside it, and the bystander outside
SECRET = Area(0.8, 0.2, 0.95, 0.45)  # the only thing that has a colour
SECRET_SHADE, SECRET_BLUE = 190, 230
SWATCHES = {shade: Area(0.1 + 0.2 * place, 0.8, 0.3 + 0.2 * place, 0.86)
            for place, shade in enumerate((3, 12, 243, 252))}  # limited range has no room for these
COUNTER = Area(0, 0.88, 1, 1)
# The time in the lap, in hundredths of a second, and then a 1 in a main stream. Each has its inverse below.
BITS = [(Area(bit / 12, 0.88, (bit + 1) / 12, 0.94), Area(bit / 12, 0.94, (bit + 1) / 12, 1))
        for bit in range(12)]
MAIN_BIT = 1 << 11


def along(path: list[tuple[float, float]], legs: float, width: float, height: float) -> Area:
    leg, share = divmod(legs, 1)
    start, end = path[int(leg) % len(path)], path[int(leg + 1) % len(path)]
    x, y = (first + (last - first) * share for first, last in zip(start, end))
    return Area(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def walker(moment: float) -> Area:
    """It never rests, and takes no stretch twice in a lap."""
    return along([(0.14, 0.34), (0.66, 0.34), (0.14, 0.6), (0.66, 0.6)], moment * 4 / LAP, 0.08, 0.18)


def bystander(moment: float) -> Area:
    return along([(0.83, 0.6), (0.94, 0.6), (0.94, 0.72), (0.83, 0.72)], moment, 0.05, 0.1)


@dataclass(frozen=True)
class Format:
    """A frame lasts whole hundredths of a second, and a lap has whole groups of pictures."""

    width: int
    height: int
    fps: float
    keyframe_seconds: float
    codec: str = "h264"
    b_frames: bool = False
    full_range: bool = False
    megabits: float = 0  # a second, which noise then fills
    margin: float = 0  # the share of its width that it sees beyond the stage, on each side


@dataclass(frozen=True)
class Film:
    """One lap, in decoding order."""

    frames: tuple[bytes, ...]
    places: tuple[int, ...]  # of each, in the order in which they are shown


class Canvas:
    def __init__(self, form: Format) -> None:
        self.form = form
        self.pixels = bytearray([128]) * (form.width * form.height * 3 // 2)

    def paint(self, area: Area, shade: int, blue: int = 0) -> None:
        width, height = self.form.width, self.form.height
        left, right = (round(width * min(max(0.5 + (x - 0.5) * (1 - 2 * self.form.margin), 0), 1))
                       for x in (area.left, area.right))
        top, bottom = round(height * area.top), round(height * area.bottom)
        if blue:  # Colour has half the resolution, and none may lie outside the area.
            left, top, right, bottom = left + left % 2, top + top % 2, right - right % 2, bottom - bottom % 2
            for row in range(top // 2, bottom // 2):
                start = width * height + row * width // 2
                self.pixels[start + left // 2:start + right // 2] = bytes([blue]) * ((right - left) // 2)
        line = bytes([shade if self.form.full_range else round(16 + shade * 219 / 255)]) * (right - left)
        for row in range(top, bottom):
            self.pixels[row * width + left:row * width + right] = line


def encoder_options(form: Format) -> list[str]:
    options = ENCODERS[form.codec].format(gop=round(form.keyframe_seconds * form.fps)).split()
    del options[options.index("-f"):options.index("-f") + 2]
    if form.b_frames:
        options[-1] += ":bframes=2:b-adapt=0"
    if form.megabits:
        rate = f"{form.megabits}M"
        return [*options, "-vf", "noise=c0s=8:c0f=t", "-b:v", rate, "-maxrate", rate, "-bufsize", rate]
    # With one quantiser, all films of a format have the same parameter sets, as one camera's stream has.
    return [*options, "-qp", "22"]


@functools.cache
def film(form: Format, main: bool, people: int) -> Film:
    """With nobody, the walker, or the bystander too."""
    canvas = Canvas(form)
    for column in range(-4, 20):
        for row in range(9):
            canvas.paint(Area(column / 16, row / 9, (column + 1) / 16, (row + 1) / 9),
                         110 + (column * column * 7 + row * row * 11 + column * row * 5) % 40)
    for shade, area in SWATCHES.items():
        canvas.paint(area, shade)
    canvas.paint(SECRET, SECRET_SHADE, SECRET_BLUE)
    empty = bytes(canvas.pixels)

    with tempfile.TemporaryDirectory() as folder:
        muxer = {"h264": "h264", "h265": "hevc"}[form.codec]
        command = ["ffmpeg", "-loglevel", "error", "-f", "rawvideo", "-s", f"{form.width}x{form.height}",
                   "-pix_fmt", "yuvj420p" if form.full_range else "yuv420p", "-r", str(form.fps), "-i", "-",
                   "-threads", "1", *encoder_options(form), "-map", "0", "-f", "tee",
                   f"[f={muxer}]stream|[f=framecrc]listing"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=folder) as encoder:
            assert encoder.stdin
            for index in range(round(LAP * form.fps)):
                moment = index / form.fps
                canvas.pixels[:] = empty
                for person in (walker, bystander)[:people]:
                    canvas.paint(person(moment), 20)
                count = round(moment * 100) | main * MAIN_BIT
                for bit, cells in enumerate(BITS):
                    canvas.paint(cells[count >> bit & 1], 30)
                    canvas.paint(cells[~count >> bit & 1], 220)
                encoder.stdin.write(canvas.pixels)
        if encoder.returncode:
            raise subprocess.CalledProcessError(encoder.returncode, command)
        listing = Path(folder, "listing").read_text().splitlines()
        return Film(split_frames(form.codec, form.fps, Path(folder, "stream").read_bytes()).frames,
                    tuple(int(line.split(",")[2]) for line in listing if not line.startswith("#")))
