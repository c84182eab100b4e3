"""What the bad cameras do."""

import random
from collections.abc import Callable

from mock_camera.camera import Camera, Fault, Reply

Damage = Callable[[random.Random, bytes], bytes]


def overwrite(chance: random.Random, frame: bytes, within: int, count: int) -> bytes:
    changed = bytearray(frame)
    for _ in range(count):
        changed[chance.randrange(min(within, len(frame)))] = chance.randrange(256)
    return bytes(changed)


DAMAGES: dict[str, Damage] = {
    "flipped": lambda chance, frame: overwrite(chance, frame, len(frame), 1 + len(frame) // 500),
    "headers": lambda chance, frame: overwrite(chance, frame, 200, 3),
    "truncated": lambda chance, frame: frame[:chance.randrange(1, len(frame))],
    "noise": lambda chance, frame: frame[:(kept := chance.randrange(len(frame)))]
    + chance.randbytes(len(frame) - kept),
}


def damage(camera: Camera, kind: str, seed: float) -> None:
    """A third of its frames, so that its decoder keeps starting again."""
    chance = random.Random(seed)
    camera.damage = lambda frame: DAMAGES[kind](chance, frame) if chance.random() < 1 / 3 else frame


def heal(camera: Camera) -> None:
    camera.fault = Fault.NONE
    camera.quirk = lambda request: None
    camera.damage = lambda frame: frame
    camera.loses_packet = lambda: False
    camera.frames_per_connection = float("inf")


def afflict(camera: Camera, chance: random.Random) -> str:
    """Gives the name of the fault that it chose."""
    heal(camera)
    kind = chance.choice([*(fault.name for fault in Fault), *DAMAGES, "loss", "flapping", "refusing"])
    if kind in DAMAGES:
        damage(camera, kind, chance.random())
    elif kind == "loss":
        losses = random.Random(chance.random())
        camera.loses_packet = lambda: losses.random() < 0.02
    elif kind == "flapping":
        camera.frames_per_connection = chance.randrange(1, 10)
    elif kind == "refusing":
        refusal = Reply(chance.choice([401, 404, 500]))
        camera.quirk, camera.frames_per_connection = lambda request: refusal, 1
    else:
        camera.fault = Fault[kind]
    return kind.lower()
