"""ONVIF cameras on loopback, and something that answers a WS-Discovery probe for them."""

import base64
import hashlib
import re
import socketserver
import threading
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree
from xml.sax.saxutils import escape

USER, PASSWORD = "viewer", "p@ss<&>1"
DEVICE = "http://www.onvif.org/ver10/device/wsdl"
MEDIA1, MEDIA2 = (f"http://www.onvif.org/ver{version}/media/wsdl" for version in (10, 20))
STALE_HOST = "127.0.0.2"  # what a camera calls itself after its address has changed
# Source, width, height, encoding and the path of the stream.
USUAL = [("v", 1920, 1080, "H264", "main"), ("v", 640, 360, "JPEG", "jpeg"),
         ("v", 704, 576, "H264", "sub?a=1&b=2"), ("v", 320, 180, "H264", "tiny")]


def envelope(body, header=""):
    return (f'<E:Envelope xmlns:E="http://www.w3.org/2003/05/soap-envelope" xmlns:x="urn:mock">'
            f"<E:Header>{header}</E:Header><E:Body>{body}</E:Body></E:Envelope>").encode()


def tags(**children):
    return "".join(f"<x:{name}>{value}</x:{name}>" for name, value in children.items())


def fault(code):
    return envelope(tags(Fault=tags(Code=tags(Subcode=tags(Value=code)), Reason=tags(Text="No"))))


def md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


def serve(test, server):
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, body = self.server.answer(self, self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(status)
        if status == 401:
            scheme = 'Digest qop="auth", nonce="n1", ' if self.server.login == "digest" else "Basic "
            self.send_header("WWW-Authenticate", scheme + 'realm="mock"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Camera(ThreadingHTTPServer):
    """`login` is "token", "digest", None, or "basic", which asks for that and takes a token too."""

    def __init__(self, test, login, profiles=USUAL, media=MEDIA1, clock_lead=timedelta(), rtsp_port=554,
                 model="Eye 1", refusal="ter:NotAuthorized"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.login, self.profiles, self.media, self.clock_lead = login, profiles, media, clock_lead
        self.rtsp_port, self.model, self.refusal = rtsp_port, model, refusal
        self.failed_logins, self.heard = 0, ""
        self.address = f"127.0.0.1:{self.server_port}"
        self.id = f"cam-127-0-0-1-{self.server_port}"
        serve(test, self)

    def now(self):
        return datetime.now(timezone.utc) + self.clock_lead

    def proof_holds(self, http, message):
        """None if there is none."""
        if self.login == "digest":
            if "Authorization" not in http.headers:
                return None
            said = dict(re.findall(r'(\w+)="?([^",]*)', http.headers["Authorization"]))
            return said["response"] == md5(md5(USER, "mock", PASSWORD), "n1", said["nc"], said["cnonce"],
                                           "auth",
                                           md5("POST", http.path))
        if (token := message.find(".//{*}UsernameToken")) is None:
            return None
        user, digest, nonce, created = (token.findtext("{*}" + name)
                                        for name in ("Username", "Password", "Nonce", "Created"))
        expected = hashlib.sha1(base64.b64decode(nonce) + (created + PASSWORD).encode()).digest()
        fresh = abs(datetime.fromisoformat(created) - self.now()) < timedelta(minutes=2)
        return fresh and (user, base64.b64decode(digest)) == (USER, expected)

    def answer(self, http, body):
        self.heard += f"{http.headers}{body.decode()}"
        message = ElementTree.fromstring(body)
        call = message.find("{*}Body")[0]
        space, name = call.tag[1:].split("}")
        if self.login and name != "GetSystemDateAndTime" and not (holds := self.proof_holds(http, message)):
            self.failed_logins += holds is False
            code = self.refusal if holds is False else "ter:NotAuthorized"
            return (400 if self.login == "token" else 401), fault(code)
        services = {"/onvif/device_service": DEVICE, "/media": self.media}
        reply = self.reply(name, call) if services.get(http.path) == space else None
        if not reply:
            return 400, fault("ter:ActionNotSupported")
        return 200, envelope(tags(**{name + "Response": reply}))

    def reply(self, name, call):
        now, media = self.now(), f"http://{STALE_HOST}/media"
        if name == "GetStreamUri":
            path = self.profiles[int(call.findtext("{*}ProfileToken"))][4]
            uri = f"rtsp://{USER}:hunter2@{STALE_HOST}:{self.rtsp_port}/{path}"
            return tags(MediaUri=tags(Uri=escape(uri)))
        return {
            "GetSystemDateAndTime": tags(UTCDateTime=tags(
                Time=tags(Hour=now.hour, Minute=now.minute, Second=now.second),
                Date=tags(Year=now.year, Month=now.month, Day=now.day))),
            "GetDeviceInformation": tags(Model=escape(self.model)),
            "GetServices": self.media == MEDIA2 and tags(Service=tags(Namespace=MEDIA2, XAddr=media)),
            "GetCapabilities": tags(Capabilities=tags(Device=tags(XAddr="x"), Media=tags(XAddr=media))),
            "GetProfiles": "".join(self.profile(token, *rest) for token, rest in enumerate(self.profiles)),
        }[name]

    def profile(self, token, source, width, height, encoding, _):
        suffix = "Configuration" if self.media == MEDIA1 else ""
        encoder = tags(Encoding=encoding, Resolution=tags(Width=width, Height=height),
                       RateControl=tags(FrameRateLimit=15))
        parts = tags(**{"VideoSource" + suffix: tags(SourceToken=source), "VideoEncoder" + suffix: encoder})
        return f'<x:Profiles token="{token}">{tags(Name=f"Profile {token}")}{parts}</x:Profiles>'


def answer_probes(test, cameras):
    """Returns the address to probe. Besides the cameras, a printer and plain noise answer."""
    class Responder(socketserver.BaseRequestHandler):
        def handle(self):
            probe, sender = ElementTree.fromstring(self.request[0]), self.request[1]
            matches = [("dn:NetworkVideoTransmitter", camera.server_port) for camera in cameras]
            for types, port in [*matches, ("wprt:PrintDeviceType", 1)]:
                match = tags(Types=types, XAddrs=f"urn:x http://{STALE_HOST}:{port}/onvif/device_service")
                sender.sendto(envelope(tags(ProbeMatches=tags(ProbeMatch=match)),
                                       tags(RelatesTo=probe.findtext(".//{*}MessageID"))),
                              self.client_address)
            sender.sendto(b"<\xff", self.client_address)

    server = socketserver.UDPServer(("127.0.0.1", 0), Responder)
    serve(test, server)
    return "127.0.0.1:%d" % server.server_address[1]
