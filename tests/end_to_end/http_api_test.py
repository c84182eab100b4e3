"""The API as JSON on the HTTP port, and what that port refuses."""

import gzip
import http.client
import json
import socket
import unittest

from program import PATIENCE, ProgramTest, Service, eventually

JSON = {"Content-Type": "application/json"}
DOOR = {"camera_id": "door", "camera": {"uri": "walk.mp4"}}


class HttpApiTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("ocelli.yaml", "max_subscribers: 200")
        self.service = Service(self, "--config", "ocelli.yaml", "--media-root", ".",
                               "--allow-host", "Ocelli.example")
        host, port = self.service.http.split(":")
        self.address = host, int(port)

    def request(self, verb, path, body=None, headers=JSON):
        connection = http.client.HTTPConnection(*self.address, timeout=PATIENCE)
        connection.request(verb, path, body, headers)
        reply = connection.getresponse()
        self.addCleanup(reply.close)
        return reply

    def post(self, name, request=None, **headers):
        return self.request("POST", f"/api/v1/{name}", json.dumps(request or {}), {**JSON, **headers})

    def call(self, name, request=None, **headers):
        reply = self.post(name, request, **headers)
        body = json.load(reply)
        self.assertEqual(reply.status, 200, body)
        return body

    def error(self, reply, code, *words):
        error = json.load(reply)["error"]
        self.assertEqual((reply.status, error["code"]), (code, code), error)
        for word in words:
            self.assertIn(word, error["message"])
        return error

    def connect(self, sent=b""):
        connection = socket.create_connection(self.address, PATIENCE)
        self.addCleanup(connection.close)
        connection.sendall(sent)
        return connection

    def test_calls_and_streams_answer_as_the_command_line_does(self):
        self.clip()
        events = self.post("StreamEvents", {"types": ["camera_state_changed"]})
        self.assertEqual((events.status, events.headers["Content-Type"]), (200, "application/x-ndjson"))
        self.call("CreateCamera", DOOR)
        self.assertEqual(json.loads(events.readline())["event"]["camera"], "door")

        change = {"name": "cameras/door", "analysis": {"max_side": 100}}
        camera = self.call("UpdateCamera", {"camera": change, "update_mask": "analysis.maxSide"})
        shown = self.service.json("cameras", "get", "door")
        self.assertEqual((camera["analysis"]["max_side"], camera["analysis"]), (100, shown["analysis"]))
        system = json.load(self.request("POST", "/api/v1/GetSystem"))
        self.assertEqual((system["caller"], system["role"]), ("anonymous", "ADMIN"))
        self.assertIn(system["version"], self.succeed("--version"))

        self.assertEqual(self.error(self.post("CreateCamera", DOOR), 409)["status"], "ALREADY_EXISTS")
        self.error(self.post("StreamFrames", {"cameras": ["none"]}), 404, "none")
        change["analysis"] = {"edges": {"low": -1}}
        details = self.error(self.post("UpdateCamera", {"camera": change}), 400)["details"]
        self.assertEqual(details[0]["metadata"], {"field": "analysis.edges.low"})

        self.assertEqual(self.service.stop(), 0)
        self.assertEqual(json.loads(events.read().splitlines()[-1])["error"]["status"], "UNAVAILABLE")

    def test_pages_are_compressed_for_a_client_that_asks(self):
        for path, words in (("/", b"<title>"), ("/metrics", b"ocelli_")):
            reply = self.request("GET", path, headers={"Accept-Encoding": "gzip, br"})
            self.assertEqual(reply.headers["Content-Encoding"], "gzip")
            self.assertIn(words, gzip.decompress(reply.read()))
            self.assertIn(words, self.request("GET", path).read())

    def test_a_bad_request_is_refused_with_its_cause(self):
        path = "/api/v1/ListCameras"
        self.error(self.post("Nothing"), 404, "no call 'Nothing'")
        self.error(self.request("GET", path), 405, "POST")
        self.error(self.request("GET", "/../etc/passwd"), 404)
        self.error(self.post("ListCameras", {"pagesize": 1}), 400, "pagesize")
        self.error(self.request("POST", path, "[]"), 400, "object")
        self.error(self.request("POST", path, b'{"page_token": "\xff"}'), 400)
        self.error(self.request("POST", path, '{"page_token":' + "[" * 100_000), 400)
        broken = self.request("POST", "/api/v1/CreateCamera", '{"camera": {"password": "hunter2" x}}')
        self.assertNotIn("hunter2", self.error(broken, 400)["message"])
        self.error(self.request("POST", path, "{}", {**JSON, "Content-Encoding": "gzip"}), 415)
        self.error(self.request("POST", path, " " * (2**20 + 1)), 413, "1048576")
        self.error(self.request("POST", path, iter([b" " * 2**16] * 17)), 413)
        self.error(self.post("ListCameras", **{f"X-{i}": "x" * 1000 for i in range(40)}), 400, "too long")
        for body in ("{}" + " " * (2**20 - 2), b"\xef\xbb\xbf{}\r\n", iter([b"{", b"}"])):
            self.assertEqual(self.request("POST", path, body).status, 200)

    def test_a_page_from_another_origin_or_under_another_host_can_do_nothing(self):
        self.clip()
        for origin in ("https://other.example", "http://127.0.0.1:1", "null"):
            self.error(self.post("CreateCamera", DOOR, Origin=origin), 403, "another origin")
        for kind in ("text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"):
            self.error(self.post("CreateCamera", DOOR, **{"Content-Type": kind}), 415)
        asking = self.request("OPTIONS", "/api/v1/CreateCamera", headers={"Origin": "https://other.example"})
        self.assertEqual((asking.status, asking.headers["Access-Control-Allow-Origin"]), (403, None))
        self.error(self.request("GET", "/metrics", headers={"Sec-Fetch-Site": "cross-site"}), 403)
        for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1", ""):
            rebound = self.post("CreateCamera", DOOR, Host=host, Origin=f"http://{host}")
            self.error(rebound, 403, "allowed_hosts")
            for path in ("/", "/metrics"):
                self.error(self.request("GET", path, headers={"Host": host}), 403)

        # The body of a refused request is never read as the next one.
        body = json.dumps(DOOR)
        head = "POST /api/v1/CreateCamera HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n{}\r\n\r\n"
        inner = head.format(len(body), "Content-Type: application/json") + body
        outer = self.connect((head.format(len(inner), "Origin: https://other.example") + inner).encode())
        with outer.makefile("rb") as replies:
            self.assertEqual(replies.read().count(b"HTTP/1.1 "), 1)

        for host in ("localhost:8470", "[::1]:8470", "OCELLI.example."):
            self.assertEqual(self.call("ListCameras", Host=host, Origin=f"https://{host}")["cameras"], [])
        self.assertIn("frame-ancestors 'none'", self.request("GET", "/").headers["Content-Security-Policy"])

    def test_open_streams_and_silent_clients_do_not_starve_a_probe(self):
        streams = [self.post("StreamEvents") for _ in range(128)]
        self.assertEqual({stream.status for stream in streams}, {200})
        self.error(self.post("StreamEvents"), 429, "128 streams")
        silent = [self.connect(b"GET /healthz HTTP/1.1\r\nX: " * (i % 2)) for i in range(300)]

        self.assertEqual(self.succeed("health", "--http", self.service.http), "ok\n")
        self.call("ListCameras")
        self.assertEqual(silent[0].recv(1), b"")
        streams[0].close()
        eventually(lambda: self.post("StreamEvents").status == 200)
        self.assertEqual(self.service.stop(), 0)
        self.refuse(["health", "--http", self.service.http], "no answer")


if __name__ == "__main__":
    unittest.main()
