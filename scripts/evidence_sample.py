"""Fetches some events' pictures and clips as a browser would and checks them, for scripts/bench-cameras."""

import random
import struct
from collections.abc import Callable
from http.client import HTTPException

from evidence_watch import seconds_of, status_of
from running_program import Api, Json, RunError

Size = tuple[int, int]

SAMPLE = 20
SHORTFALL_SECONDS = 0.2  # that a clip may lack of the time that it is to cover


def jpeg_size(data: bytes) -> Size:
    if not data.startswith(b"\xff\xd8") or not data.endswith(b"\xff\xd9"):
        raise RunError("not a whole JPEG")
    at = 2
    while data[at + 1] not in b"\xc0\xc1\xc2":  # the start of a frame
        at += 2 + int.from_bytes(data[at + 2:at + 4], "big")
    height, width = struct.unpack_from(">HH", data, at + 5)
    return width, height


def boxes_in(data: bytes) -> dict[bytes, bytes]:
    """The contents of an MP4's boxes, by their kinds."""
    boxes, at = {}, 0
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        size, header = (struct.unpack_from(">Q", data, at + 8)[0], 16) if size == 1 else (size, 8)
        if not header <= size <= len(data) - at:
            raise RunError("not a whole MP4")
        boxes[kind] = data[at + header:at + size]
        at += size
    return boxes


def check_size(size: Size, wanted: Size) -> None:
    if size != wanted:
        raise RunError(f"{size[0]}x{size[1]}")


def check_picture(data: bytes, _: Json, size: Size) -> Json:
    check_size(jpeg_size(data), size)
    return {"bytes": len(data)}


def check_clip(data: bytes, status: Json, size: Size) -> Json:
    movie = boxes_in(boxes_in(data)[b"moov"])
    header = movie[b"mvhd"]
    rate, ticks = struct.unpack_from(">20xIQ" if header[0] else ">12xII", header)
    width, height = struct.unpack(">HxxHxx", boxes_in(movie[b"trak"])[b"tkhd"][-8:])
    check_size((width, height), size)
    covered = seconds_of(status["end_time"]) - seconds_of(status["start_time"])
    if ticks / rate < covered - SHORTFALL_SECONDS:
        raise RunError(f"{ticks / rate:.1f} s of {covered:.1f} s")
    return {"bytes": len(data), "seconds": ticks / rate}


CHECKS: dict[str, Callable[[bytes, Json, Size], Json]] = {"PICTURE": check_picture, "CLIP": check_clip}


def sample(api: Api, events: list[Json], kind: str, size: Size) -> Json:
    """Of those that are ready, the measures of the good ones and the faults of the rest."""
    ready = [status for event in events if (status := status_of(event, kind))["state"] == "READY"]
    good, faults = [], []
    for status in random.Random(1).sample(ready, min(SAMPLE, len(ready))):
        try:
            with api.open(status["path"]) as reply:
                good.append(CHECKS[kind](reply.read(), status, size))
        except (RunError, HTTPException, LookupError, ZeroDivisionError, struct.error) as error:
            faults.append(f"{status['path']}: {error if isinstance(error, RunError) else repr(error)}"[:200])
    return {"good": good, "faults": faults}
