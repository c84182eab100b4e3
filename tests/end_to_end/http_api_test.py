"""The API as JSON on the HTTP port, and what that port refuses."""

import base64
import gzip
import http.client
import json
import socket
import unittest

from program import PATIENCE, ProgramTest, Service, eventually, polygon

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

    def event_with_evidence(self):
        self.clip()
        self.call("CreateCamera", {"camera_id": "door", "camera": {
            "uri": "walk.mp4", "analysis": {"motion": {"gap_seconds": 0}},
            "evidence": {"picture": True, "clip": True, "post_roll_seconds": 0, "max_event_seconds": 2}}})
        event = eventually(lambda: [each for each in self.service.events() if len(each["evidence"]) == 2])[0]
        self.call("DeleteCamera", {"name": "cameras/door"})
        return event

    def get(self, path, verb="GET", **headers):
        return self.request(verb, path, headers={name.replace("_", "-"): headers[name] for name in headers})

    def check_file(self, path, kind, extension):
        """Returns all of it."""
        reply = self.get(path)
        whole, etag = reply.read(), reply.headers["ETag"]
        size, further = len(whole), "&" if "?" in path else "?"
        self.assertEqual((reply.status, reply.headers["Content-Type"]), (200, kind), whole[:300])
        self.assertEqual((reply.headers["Content-Length"], reply.headers["Accept-Ranges"]),
                         (str(size), "bytes"))
        self.assertRegex(reply.headers["Content-Disposition"], rf'^inline; filename="[\w.-]+\.{extension}"$')
        head = self.get(f"{path}{further}download=1", "HEAD")
        self.assertEqual((head.status, head.headers["Content-Length"], head.headers["ETag"]),
                         (200, str(size), etag))
        self.assertRegex(head.headers["Content-Disposition"], "^attachment; filename=")

        for asked, first, last in (("0-0", 0, 0), ("100-1099", 100, 1099), ("1000-", 1000, size - 1),
                                   ("-500", size - 500, size - 1), (f"-{2 * size}", 0, size - 1),
                                   (f"7-{2 * size}", 7, size - 1)):
            part = self.get(path, Range=f"bytes={asked}", If_Range=etag)
            self.assertEqual((part.status, part.headers["Content-Range"]),
                             (206, f"bytes {first}-{last}/{size}"))
            self.assertEqual(part.read(), whole[first:last + 1])
        for asked in (f"{size}-", f"{2 * size}-{3 * size}", "-0"):
            beyond = self.get(path, Range=f"bytes={asked}")
            self.error(beyond, 416)
            self.assertEqual(beyond.headers["Content-Range"], f"bytes */{size}")
        other = self.get(path, Range="bytes=100-", If_Range='"other"')
        self.assertEqual((other.status, other.read()), (200, whole))
        self.error(self.get(f"{path}{further}version=other", Range="bytes=100-"), 412, "has changed")
        return whole

    def test_pictures_clips_and_exports_are_files_with_ranges(self):
        event = self.event_with_evidence()
        picture, clip = event["evidence_status"]
        for status, name, kind, extension in ((picture, "picture", "image/jpeg", "jpg"),
                                              (clip, "clip", "video/mp4", "mp4")):
            self.assertEqual(status["path"], f"/evidence/{event['id']}/{name}")
            called = self.call("GetEvidence", {"event_id": event["id"], "kind": name})["data"]
            self.assertEqual(self.check_file(status["path"], kind, extension), base64.b64decode(called))
        start = clip["start_time"].replace("Z", "+00:00")
        video = self.check_file(f"/evidence/cameras/door/video?from={start}&to={clip['end_time']}",
                                "video/mp4", "mp4")
        self.assertEqual(video[4:8], b"ftyp")

    def test_a_picture_that_a_privacy_area_changes_is_not_spliced_and_its_clip_is_refused(self):
        picture, clip = (status["path"] for status in self.event_with_evidence()["evidence_status"])
        before = self.get(picture)
        self.call("CreateCamera", {"camera_id": "door", "camera": {
            "uri": "walk.mp4", "paused": True, "analysis": {"privacy": [polygon((0, 0), (1, 0), (1, 1))]}}})
        after = self.get(picture, Range="bytes=100-", If_Range=before.headers["ETag"])
        self.assertEqual(after.status, 200)
        self.assertNotEqual(after.read(), before.read())
        self.error(self.get(clip), 400, "withheld")

    def test_a_bad_address_of_evidence_is_refused_with_its_cause(self):
        video, day = "/evidence/cameras/door/video", "from=2020-01-01T00:00:00Z&to=2020-01-01T01:00:00Z"
        self.error(self.get("/evidence/0000000fffff/clip"), 404, "no event")
        self.error(self.get("/evidence/0000000fffff/film"), 404, "/evidence/EVENT_ID/picture")
        self.error(self.get("/evidence/%ff/clip"), 400)
        self.error(self.get("/evidence/0000000fffff/clip", "PUT"), 405)
        self.error(self.get(f"{video}?{day}"), 404, "door")
        self.error(self.get(video), 400, "from must be a time")
        self.error(self.get(f"{video}?{day}&h264=yes"), 400, "h264 must be 1 or 0")
        self.error(self.get(f"{video}?{day}&to=now"), 400, "to is given twice")
        self.assertNotIn("hunter2",
                         self.error(self.get(f"{video}?token=hunter2"), 400, "only the")["message"])
        for site in ("cross-site", "same-site"):
            self.error(self.get(f"{video}?{day}", Sec_Fetch_Site=site), 403, "another origin")
        self.error(self.get(f"{video}?{day}", Host="other.example"), 403, "allowed_hosts")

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
