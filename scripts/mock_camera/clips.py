"""Short clips made by FFmpeg, as the frames and RTP payloads that a camera sends."""

import functools
import re
import subprocess
from dataclasses import dataclass

START_CODE = b"\0\0\1"
PAYLOAD_BYTES = 1200

# FFmpeg's filters. Each has the noise of a sensor, without which a camera counts as frozen.
SCENES = {
    "quiet": "smptebars=s={size}:r={fps},noise=c0s=6:c0f=t",
    "busy": "smptebars=s={size}:r={fps}[a];color=white:s=24x40:r={fps}[b];"
            "[a][b]overlay=x=(W-w)*n/40:y=H-h,noise=c0s=6:c0f=t",
    "pattern": "testsrc=s={size}:r={fps}",
}
ENCODERS = {
    "h264": "-c:v libx264 -preset ultrafast -x264-params aud=1:scenecut=0:keyint={gop} -f h264",
    "h265": "-c:v libx265 -preset ultrafast -f hevc -x265-params "
            "aud=1:bframes=0:scenecut=0:open-gop=0:repeat-headers=1:pools=none:log-level=error:keyint={gop}",
    "mjpeg": "-c:v mjpeg -q:v 4 -f mjpeg",
}
FRAME_STARTS = {"h264": b"\0\0\0\1\x09", "h265": b"\0\0\0\1\x46\1", "mjpeg": b"\xff\xd8\xff"}


@dataclass(frozen=True)
class Clip:
    codec: str
    fps: float
    frames: tuple[bytes, ...]


def ffmpeg(*arguments: str) -> bytes:
    return subprocess.run(["ffmpeg", "-nostdin", "-loglevel", "error", *arguments], check=True,
                          stdout=subprocess.PIPE).stdout


@functools.cache
def clip(codec: str = "h264", size: str = "160x96", scene: str = "quiet", fps: int = 10, frames: int = 10,
         gop: int = 5, pixels: str = "") -> Clip:
    pixels = pixels or ("yuvj420p" if codec == "mjpeg" else "yuv420p")
    stream = ffmpeg("-f", "lavfi", "-i", SCENES[scene].format(size=size, fps=fps), "-frames:v", str(frames),
                    "-threads", "1", "-pix_fmt", pixels, *ENCODERS[codec].format(gop=gop).split(), "-")
    return split_frames(codec, fps, stream)


def split_frames(codec: str, fps: float, stream: bytes) -> Clip:
    start = FRAME_STARTS[codec]
    return Clip(codec, fps, tuple(start + rest for rest in stream.split(start)[1:]))


def nal_units(frame: bytes) -> list[bytes]:
    return [unit for unit in re.split(b"\0*" + START_CODE, frame) if unit]


def payloads(codec: str, frame: bytes) -> list[bytes]:
    """RFC 6184 and RFC 7798: each NAL unit alone, or in fragments."""
    made = []
    for unit in nal_units(frame):
        if len(unit) <= PAYLOAD_BYTES:
            made.append(unit)
            continue
        if codec == "h264":
            head, kind = bytes([unit[0] & 0xE0 | 28]), unit[0] & 0x1F
        else:
            head, kind = bytes([unit[0] & 0x81 | 49 << 1, unit[1]]), unit[0] >> 1 & 0x3F
        for at in range(len(head), len(unit), PAYLOAD_BYTES):
            ends = (0x80 if at == len(head) else 0) | (0x40 if at + PAYLOAD_BYTES >= len(unit) else 0)
            made.append(head + bytes([ends | kind]) + unit[at:at + PAYLOAD_BYTES])
    return made
