"""What events are sent to, on loopback: a webhook's receiver and a real Mosquitto."""

import atexit
import functools
import getpass
import http.client
import http.server
import json
import shutil
import socket
import ssl
import subprocess
import threading
import urllib.parse

import jinja2
from program import PATIENCE, eventually


def unused_port(test):
    """It refuses connections, and stays this test's, though a server that asks to may listen on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    test.addCleanup(holder.close)
    return holder.getsockname()[1]


@functools.cache
def closed_address(number=0):
    """HOST:PORT that refuses connections for as long as this process runs. Each number gives another."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    atexit.register(holder.close)
    return f"127.0.0.1:{holder.getsockname()[1]}"


def silent_port(test):
    """It accepts connections, and never reads."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=64)
    test.addCleanup(listener.close)
    return listener.getsockname()[1]


def self_signed(test, name):
    """Writes NAME.crt and NAME.key, for 127.0.0.1."""
    return test.issue(f"{name}.crt", name)


def render(entity, retained):
    """What Home Assistant makes of an entity, or of one of its conditions of availability."""
    payload = retained[entity.get("state_topic") or entity["topic"]]
    if "value_template" not in entity:
        return payload
    template = jinja2.Template(entity["value_template"], undefined=jinja2.StrictUndefined)
    return template.render(value_json=json.loads(payload))


def follow(url, trust=None, at=None, **headers):
    """The reply to a link, with its `body`, as a phone gets it. `at` is where the link's host leads."""
    parts = urllib.parse.urlsplit(url)
    connection = (http.client.HTTPSConnection(at or parts.netloc, timeout=PATIENCE, context=trust) if trust
                  else http.client.HTTPConnection(at or parts.netloc, timeout=PATIENCE))
    try:
        connection.request("GET", f"{parts.path}?{parts.query}", headers={
            "Host": parts.netloc, **{name.replace("_", "-"): value for name, value in headers.items()}})
        reply = connection.getresponse()
        reply.url, reply.body = url, reply.read()
    finally:
        connection.close()
    if reply.status == 302:
        return follow(urllib.parse.urljoin(url, reply.headers["Location"]), trust, at, **headers)
    return reply


class HookServer:
    """Keeps every request. `answer` gives the status and headers for a path, and `refuses` is asked first.

    `on_event` is given each event before it is acknowledged.
    """

    def __init__(self, test, port=0, certificate=None):
        self.requests = []
        self.answer = lambda path: (204, {})
        self.refuses = lambda notice: False
        self.on_event = lambda path, event: None
        owner = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = self.rfile.read(int(self.headers["Content-Length"]))
                event = self.headers["Content-Type"] == "application/json" and json.loads(self.body)
                if event:
                    owner.on_event(self.path, event)
                refused = event and owner.refuses(event)
                self.status, headers = (400, {}) if refused else owner.answer(self.path)
                owner.requests.append(self)
                self.send_response(self.status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        server = http.server.HTTPServer(("127.0.0.1", port), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        self.port = server.server_port
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        self.server = server
        test.addCleanup(self.stop)

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def accepted(self, path):
        return [json.loads(request.body) for request in self.requests
                if request.path == path and request.status == 204]


def home_assistant(retained, camera):
    """What it shows of a camera's entities that have a state, by name. One that is unavailable has None."""
    return {name: render(entity, retained)
            if all(render(part, retained) == "online" for part in entity["availability"]) else None
            for name, entity in entities(retained, camera).items() if entity.get("state_topic") in retained}


def entities(retained, camera):
    announced = [json.loads(payload) for topic, payload in retained.items() if topic.endswith("/config")]
    return {entity["name"]: entity for entity in announced if entity["device"]["name"] == camera}


class Broker:
    """It keeps sessions and retained messages over a restart. `port` is open to all; `more` adds others."""

    def __init__(self, test, more=""):
        self.test, self.port = test, unused_port(test)
        self.config = test.write("mosquitto.conf", "\n".join(line.strip() for line in f"""
            user {getpass.getuser()}
            per_listener_settings true
            persistence true
            listener {self.port} 127.0.0.1
            allow_anonymous true
            {more}
            """.splitlines()))
        self.start()
        test.addCleanup(self.stop)

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self.config], cwd=self.test.folder,
                                        stderr=subprocess.DEVNULL)

        def listening():
            self.test.assertIsNone(self.process.poll(), "Mosquitto did not start")
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", self.port)) == 0
        eventually(listening)

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def client(self, program, *flags):
        return [program, "-h", "127.0.0.1", "-p", str(self.port), *flags]

    def read(self, *flags):
        """Topics with their payloads, which are text unless they are pictures."""
        lines = subprocess.run(self.client("mosquitto_sub", "-F", "%t %x", "-W", "1", *flags),
                               capture_output=True, text=True).stdout.splitlines()
        messages = [(topic, bytes.fromhex(digits))
                    for topic, _, digits in (line.rpartition(" ") for line in lines)]
        return [(topic, data if topic.endswith("/image") else data.decode()) for topic, data in messages]

    def publish(self, topic, payload, *flags):
        subprocess.run(self.client("mosquitto_pub", "-q", "1", "-t", topic, "-m", payload, *flags),
                       check=True)

    def retained(self):
        return dict(self.read("-t", "#", "--retained-only"))

    def queued(self, topic="+/cameras/+/events/+"):
        """What was published there since the last call. The first call subscribes."""
        return self.read("-t", topic, "-c", "-i", topic.encode().hex(), "-q", "1")
