"""A camera whose main stream and substream film the same stage, live, each in its own way."""

import math
import socket
import time
from dataclasses import dataclass

from .camera import Camera, Fault, Session
from .clips import Clip
from .stage import Format, film


@dataclass(frozen=True)
class Delivery:
    clock: float = 0  # seconds by which its RTP clock is ahead
    late: float = 0  # seconds from taking a frame to sending it
    backlog: float = 0  # a new client is first sent at least this many seconds of old frames, all at once


class TwoStreamCamera:
    """A moment is a time in seconds since it was made. Each stream has its own port, and its own faults."""

    def __init__(self, sub: Format, main: Format, sub_delivery: Delivery = Delivery(),
                 main_delivery: Delivery = Delivery(), people: int = 1) -> None:
        self.walks: list[tuple[float, float]] = []
        # A stream can change to another film only at a keyframe.
        self.step = max(sub.keyframe_seconds, main.keyframe_seconds)
        self.sub = Stream(self, sub, False, sub_delivery, people)
        self.main = Stream(self, main, True, main_delivery, people)
        self.began, self.began_on_wall = time.monotonic(), time.time()

    def now(self) -> float:
        return time.monotonic() - self.began

    def next_step(self) -> float:
        return math.ceil((self.now() + 0.1) / self.step) * self.step

    def walk(self, seconds: float = math.inf) -> float:
        """Returns the moment at which its people will appear. They stay for whole steps."""
        start = self.next_step()
        self.walks.append((start, start + seconds))
        return start

    def rest(self) -> float:
        """Returns the moment at which they will be gone."""
        self.walks[-1] = self.walks[-1][0], self.next_step()
        return self.walks[-1][1]

    def is_busy(self, moment: float) -> bool:
        return any(start <= moment // self.step * self.step < end for start, end in self.walks)

    def close(self) -> None:
        self.sub.close()
        self.main.close()


class Stream(Camera):
    """Of the faults, it has SILENT, MUTE and GONE."""

    def __init__(self, owner: TwoStreamCamera, form: Format, main: bool, delivery: Delivery,
                 people: int) -> None:
        self.owner, self.form, self.delivery = owner, form, delivery
        self.films = film(form, main, 0), film(form, main, people)
        # With B-frames, some frames are sent ahead of their turn, but none before it is taken.
        self.wait = max(place - index for index, place in enumerate(self.films[0].places)) / form.fps
        self.joined = math.inf  # the moment of the first keyframe for its latest client
        super().__init__(Clip(form.codec, form.fps, self.films[0].frames))

    def session(self, client: socket.socket) -> Session:
        return LiveSession(self, client)

    def frame(self, index: int) -> tuple[bytes, float]:
        """With its moment."""
        shown = self.films[self.owner.is_busy(index / self.form.fps)]
        place = index % len(shown.frames)
        return shown.frames[place], (index - place + shown.places[place]) / self.form.fps


class LiveSession(Session):
    """It joins the stream wherever that is, which is seldom at a keyframe."""

    def __init__(self, stream: Stream, client: socket.socket) -> None:
        super().__init__(stream, client)
        self.stream = stream
        self.index: int | None = None

    def send_frame(self) -> None:
        stream, form, delivery = self.stream, self.stream.form, self.stream.delivery
        delay = delivery.late + stream.wait
        if self.index is None:
            start = stream.owner.now() - delay - delivery.backlog
            self.index = round((start - start % form.keyframe_seconds * bool(delivery.backlog)) * form.fps)
            stream.joined = math.ceil(self.index / form.fps / form.keyframe_seconds) * form.keyframe_seconds
        else:
            frame, moment = stream.frame(self.index)
            if stream.fault != Fault.MUTE:
                self.send(self.packets_of(frame, moment + delivery.clock))
            self.frames += 1
            self.index += 1
        self.due = stream.owner.began + self.index / form.fps + delay
