"""Writes made-up events straight into a stopped service's database, since a long log takes days to gather."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

SCENE_CHANGED, TAMPER_STARTED = 7, 8


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(camera: str, kind: int, seconds: int) -> bytes:
    """An ocelli.v1.Event, of a usual size."""
    def field(number: int, content: bytes) -> bytes:
        return varint(number << 3 | 2) + varint(len(content)) + content
    details = field(11, field(1, b"the light changed in most of the picture"))
    return field(2, camera.encode()) + b"\x18" + varint(kind) + field(4, b"\x08" + varint(seconds)) + details


def fill(database: Path, events: Iterable[tuple[str, int, int]]) -> None:
    """Each event is a camera, a type, and a time in seconds."""
    rows = ((camera, kind, seconds * 1_000_000, message(camera, kind, seconds))
            for camera, kind, seconds in events)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executemany("INSERT INTO events (camera, type, time_us, message) VALUES (?, ?, ?, ?)",
                               rows)
