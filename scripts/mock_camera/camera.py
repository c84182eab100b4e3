"""A server of RTSP over TCP and of MJPEG over HTTP, on every path and to any number of clients."""

import contextlib
import enum
import select
import socket
import ssl
import struct
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .clips import Clip, payloads


@dataclass
class Request:
    method: str
    uri: str
    headers: dict[str, str]  # by names in lower case


@dataclass
class Reply:
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    body: str = ""


class Fault(enum.Enum):
    NONE = enum.auto()
    SILENT = enum.auto()  # answers nothing and sends nothing
    MUTE = enum.auto()  # answers, but sends no video
    MID_PACKET = enum.auto()  # sends half a packet, and then falls silent
    GONE = enum.auto()  # hangs up on everyone
    GARBAGE = enum.auto()  # sends what is neither RTSP nor HTTP


def description(media: str) -> Reply:
    return Reply(200, {"Content-Type": "application/sdp"},
                 ("v=0\no=- 1 1 IN IP4 127.0.0.1\ns=-\nt=0 0\n" + media).replace("\n", "\r\n"))


def video_track(codec: str) -> str:
    return f"m=video 0 RTP/AVP 96\na=rtpmap:96 {codec.upper()}/90000\na=control:video\n"


class Camera:
    """Its public fields may be changed while it runs. A connection keeps the codec that it began with."""

    def __init__(self, clip: Clip, quirk: Callable[[Request], Reply | None] = lambda request: None,
                 host: str = "127.0.0.1", tls: ssl.SSLContext | None = None) -> None:
        self.clip = clip
        self.quirk = quirk  # None leaves the request to a well-behaved camera
        self.fault = Fault.NONE
        self.damage: Callable[[bytes], bytes] = lambda frame: frame
        self.loses_packet: Callable[[], bool] = lambda: False
        self.first_frame = 0
        self.frames_per_connection = float("inf")
        self.session_seconds = float("inf")  # without a GET_PARAMETER
        self.requests: list[Request] = []
        self.connections = 0
        self.plays = 0
        self.tls = tls
        self.closed = False
        self.listener = socket.create_server((host, 0), backlog=1024)
        self.port: int = self.listener.getsockname()[1]
        self.address = f"{host}:{self.port}"
        threading.Thread(target=self.accept, daemon=True).start()

    def uri(self, path: str = "live", scheme: str = "") -> str:
        scheme = scheme or ("http" if self.clip.codec == "mjpeg" else "rtsp") + ("s" if self.tls else "")
        return f"{scheme}://{self.address}/{path}"

    def count(self, method: str) -> int:
        return sum(request.method == method for request in self.requests)

    def close(self) -> None:
        self.closed = True
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self.serve, args=[client], daemon=True).start()

    def serve(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError), client:
            with self.tls.wrap_socket(client, server_side=True) if self.tls else client as stream:
                self.session(stream).run()

    def session(self, client: socket.socket) -> "Session":
        return Session(self, client)


class Session:
    def __init__(self, camera: Camera, client: socket.socket) -> None:
        self.camera = camera
        self.client = client
        self.clip = camera.clip
        self.input = b""
        self.due: float | None = None  # of the next frame, once it plays
        self.kept_alive = time.monotonic()
        self.frames = 0
        self.packets = 0
        self.stuck = False

    def run(self) -> None:
        camera = self.camera
        readable = select.poll()
        readable.register(self.client, select.POLLIN)
        while not camera.closed and camera.fault != Fault.GONE:
            now = time.monotonic()
            if now - self.kept_alive > camera.session_seconds or self.frames >= camera.frames_per_connection:
                return
            if self.due is not None and self.due <= now:
                self.due += 1 / self.clip.fps
                self.send_frame()
            wait = 0.2 if self.due is None else min(max(self.due - now, 0), 0.2)
            if readable.poll(wait * 1000):
                if not (received := self.client.recv(65536)):
                    return
                self.input += received
                while request := self.take_request():
                    self.answer(request)

    def take_request(self) -> Request | None:
        while self.input.startswith(b"$"):  # the client's RTCP
            if len(self.input) < (size := 4 + int.from_bytes(self.input[2:4], "big")):
                return None
            self.input = self.input[size:]
        if b"\r\n\r\n" not in self.input:
            return None
        head, self.input = self.input.split(b"\r\n\r\n", 1)
        first, *lines = head.decode(errors="replace").split("\r\n")
        method, _, rest = first.partition(" ")
        fields = (line.partition(": ") for line in lines)
        return Request(method, rest.partition(" ")[0], {name.lower(): value for name, _, value in fields})

    def answer(self, request: Request) -> None:
        self.camera.requests.append(request)
        reply = self.camera.quirk(request) or self.usual_reply(request)
        if request.method == "GET_PARAMETER":
            self.kept_alive = time.monotonic()
        http = request.method == "GET"
        headers = {"CSeq": request.headers.get("cseq", "0"), **reply.headers}
        if reply.status == 200 and not reply.body and (http or request.method == "PLAY"):
            self.due = time.monotonic()
            self.camera.plays += 1
        else:
            headers["Content-Length"] = str(len(reply.body))
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        protocol = "HTTP/1.1" if http else "RTSP/1.0"
        self.send(f"{protocol} {reply.status} -\r\n{lines}\r\n{reply.body}".encode())

    def usual_reply(self, request: Request) -> Reply:
        if request.method == "DESCRIBE":
            return description(video_track(self.clip.codec))
        return Reply(200, {
            "GET": {"Content-Type": "multipart/x-mixed-replace; boundary=frame"},
            "OPTIONS": {"Public": "DESCRIBE, SETUP, PLAY, TEARDOWN, GET_PARAMETER"},
            "SETUP": {"Session": "1", "Transport": "RTP/AVP/TCP;unicast;interleaved=0-1"},
        }.get(request.method, {"Session": "1"}))

    def send_frame(self) -> None:
        camera = self.camera
        index = (camera.first_frame + self.frames) % len(self.clip.frames)
        if index == 0 and camera.clip.codec == self.clip.codec:
            self.clip = camera.clip
        self.frames += 1
        if camera.fault == Fault.MUTE:
            return
        frame = camera.damage(self.clip.frames[index])
        if self.clip.codec == "mjpeg":
            part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
            data = part % (len(frame), frame)
        else:
            data = self.packets_of(frame, self.frames / self.clip.fps)
        self.send(data[:len(data) // 2] if camera.fault == Fault.MID_PACKET else data)
        self.stuck |= camera.fault == Fault.MID_PACKET

    def packets_of(self, frame: bytes, seconds: float) -> bytes:
        parts = payloads(self.clip.codec, frame)
        ticks = round(seconds * 90000) % 2**32
        packets = []
        for number, payload in enumerate(parts, 1):
            self.packets += 1
            marker = 0x80 if number == len(parts) else 0
            if not self.camera.loses_packet():
                packets.append(struct.pack(">cBHBBHII", b"$", 0, 12 + len(payload), 0x80, marker | 96,
                                           self.packets % 2**16, ticks, 7) + payload)
        return b"".join(packets)

    def send(self, data: bytes) -> None:
        if not self.stuck and self.camera.fault != Fault.SILENT:
            self.client.sendall(data[::-1] if self.camera.fault == Fault.GARBAGE else data)
