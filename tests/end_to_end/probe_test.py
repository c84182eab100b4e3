"""`ocelli probe`, and through it what one connection makes of a camera's quirks."""

import base64
import dataclasses
import itertools
import unittest

from camera_rig import (CameraTest, Clip, Fault, Login, Reply, clip, description, ffmpeg, nal_units, on,
                        side_by_side, video_track)


def parameter_sets(video):
    units = [unit for unit in nal_units(video.frames[0]) if unit[0] & 0x1F in (7, 8)]
    return "a=fmtp:96 sprop-parameter-sets=%s\n" % b",".join(map(base64.b64encode, units)).decode()


class ProbeTest(CameraTest):
    def test_it_measures_the_rate_that_a_camera_declares_falsely(self):
        camera = self.camera(dataclasses.replace(clip(fps=100), fps=10))
        report = self.probe(camera.uri(), seconds=25)
        self.assertEqual((report["codec"], report["width"], report["height"]), ("h264", 160, 96))
        self.assertEqual((report["declared_fps"], report["keyframe_interval_seconds"]), (100, 0.5))
        self.assertAlmostEqual(report["fps"], 10, delta=5)
        self.assertEqual((self.folder / "probe.jpg").read_bytes()[:3], b"\xff\xd8\xff")
        self.assertRegex(self.succeed("probe", camera.uri(), "--seconds", "1"), r"Size +160x96")

    def test_it_tells_failures_apart(self):
        silent, closed = self.camera(), self.closed_port()
        silent.fault = Fault.SILENT
        missing = self.camera(None, lambda request: Reply(404) if request.method != "OPTIONS" else None)
        foreign = self.camera(None, lambda request: {
            "DESCRIBE": description(video_track("av1")), "GET": Reply(200, {}, "<html>\n</html>\n")
        }.get(request.method))
        outcomes = {"REFUSED": closed, "TIMED_OUT": silent.address, "WRONG_PATH": missing.address,
                    "WRONG_PASSWORD": self.camera(None, Login("right")).address,
                    "UNSUPPORTED_CODEC": foreign.address}
        reports = side_by_side(lambda case: self.probe(f"{case[0]}://admin:hush@{outcomes[case[1]]}/live"),
                               list(itertools.product(["rtsp", "http"], outcomes)))
        for case, report in reports.items():
            self.assertEqual(report["outcome"], case[1], (case, report))
            self.assertNotIn("hush", str(report))
        self.refuse(["probe", f"rtsp://{closed}/live"], "refused")

    def test_a_wrong_password_costs_one_login_and_the_right_one_none(self):
        wrong, right = self.write("wrong", "no\n"), self.write("right", "p@ss#1/%?\r\n")

        def attempt(case):
            login = Login("p@ss#1/%?", digest=case[1])
            uri = self.camera(clip(case[0]), login).uri()
            return [self.probe(uri, "--user", "admin", "--password-file", file)["outcome"]
                    for file in (wrong, right)], len(login.failures)
        for case, result in side_by_side(attempt, list(itertools.product(["h264", "mjpeg"], [0, 1]))).items():
            self.assertEqual(result, (["WRONG_PASSWORD", "OK"], 1), case)

    def test_video_plays_whatever_else_the_description_holds(self):
        track = video_track("h264")
        bare = Clip("h264", 10, tuple(
            b"".join(b"\0\0\1" + unit for unit in nal_units(frame) if unit[0] & 0x1F not in (7, 8))
            for frame in clip().frames))
        quirks = {
            "a broken audio track": (clip(), "m=audio 0 RTP/AVP 0\na=rtpmap:0 /\na=fmtp:0\n" + track),
            "a vendor's track with no payload number": (clip(), "m=application/X 0 RTP/AVP a/b\n" + track),
            "parameter sets of another size": (clip(), track + parameter_sets(clip(size="96x64"))),
            "parameter sets that are junk": (clip(), track + "a=fmtp:96 sprop-parameter-sets=Z0I=,!!\n"),
            "parameter sets in the description only": (bare, track + parameter_sets(clip())),
        }
        reports = side_by_side(lambda name: self.probe(
            self.camera(quirks[name][0], on("DESCRIBE", description(quirks[name][1]))).uri()), quirks)
        for name, report in reports.items():
            self.assertEqual((report["outcome"], report["width"]), ("OK", 160), (name, report))

    def test_pictures_of_unusual_sizes_and_formats_are_right(self):
        def error(case):
            codec, size, pixels = case
            video = clip(codec, size, "pattern", fps=4, frames=1, pixels=pixels)
            name = self.folder / "-".join(case)
            name.write_bytes(video.frames[0])
            report = self.probe(self.camera(video).uri(), "--output", f"{name}.png")
            self.assertEqual(f"{report['width']}x{report['height']}", size, report)
            gray = ["-pix_fmt", "gray", "-f", "rawvideo", "-"]
            wanted = ffmpeg("-f", codec.replace("h265", "hevc"), "-i", name, *gray)[::7]
            found = ffmpeg("-i", f"{name}.png", *gray)[::7]
            return sum(abs(a - b) for a, b in zip(wanted, found, strict=True)) / len(wanted)
        cases = [("h264", size, "yuv420p") for size in ("1278x718", "630x474", "360x640", "4608x128")]
        cases += [("mjpeg", "641x361", "yuvj420p"), ("mjpeg", "320x240", "yuvj422p"),
                  ("h265", "320x240", "yuv420p10le")]
        for case, levels in side_by_side(error, cases).items():
            self.assertLess(levels, 3, case)

    def test_pictures_past_the_limits_are_refused(self):
        wide = {codec: clip(codec, "8208x16", "pattern", frames=1) for codec in ("h264", "mjpeg")}
        for codec, video in wide.items():
            self.assertIn("8192 pixels a side", self.probe(self.camera(video).uri())["reason"])
            first = clip(codec).frames[0]
            heavy = Clip(codec, 10, (first, first + b"\xaa" * (17 << 20)))
            self.assertIn("16 MiB", self.probe(self.camera(heavy).uri(), seconds=25)["reason"])

    def test_a_certificate_is_trusted_only_as_told(self):
        for authority in "ca", "other":
            self.certificate(authority)
        good, misnamed = self.certificate("good", "ca"), self.certificate("misnamed", "ca", "127.0.0.9")
        self.write("both.pem", (self.folder / "other.pem").read_text() + (self.folder / "ca.pem").read_text())
        own = self.certificate("own")
        cases = {"its authority": (good, "--ca", "ca.pem"), "one of two": (good, "--ca", "both.pem"),
                 "its own": (own, "--ca", "own.pem"),
                 "its fingerprint": (misnamed, "--fingerprint", self.fingerprint("misnamed")),
                 "not by default": (good,), "not by another": (good, "--ca", "other.pem"),
                 "not for another host": (misnamed, "--ca", "ca.pem"),
                 "not by another fingerprint": (good, "--fingerprint", self.fingerprint("ca"))}

        def attempt(case):
            context, *flags = cases[case[1]]
            camera = self.camera(clip(case[0]), tls=context)
            return self.probe(camera.uri(), *flags)["outcome"], bool(camera.requests)
        for case, result in side_by_side(attempt, list(itertools.product(["h264", "mjpeg"], cases))).items():
            refused = case[1].startswith("not")
            self.assertEqual(result, ("UNTRUSTED_CERTIFICATE", False) if refused else ("OK", True), case)

    def test_a_redirect_takes_the_password_to_no_other_host(self):
        secure = self.certificate("own")

        def attempt(codec):
            def moving(location, **options):
                login = Login("hush", digest=False)
                return self.camera(clip(codec), lambda request: login(request) or (
                    Reply(302, {"Location": location}) if request.uri.endswith("/old") else None), **options)

            def probe(camera, *flags):
                return self.probe(camera.uri("old").replace("://", "://admin:hush@"), *flags)
            self.assertEqual(probe(moving("/live"))["outcome"], "OK")
            self.assertIn("too many redirects", probe(moving("/old"))["reason"])
            self.assertIn("unusable", probe(moving(f"file://{self.folder}/own.pem"))["reason"])
            public = self.camera(clip(codec), host="127.0.0.2")
            self.assertIn("without TLS", probe(moving(public.uri(), tls=secure), "--ca", "own.pem")["reason"])
            self.assertEqual(public.connections, 0)
            self.assertEqual(probe(moving(public.uri()))["outcome"], "OK")
            curious = self.camera(clip(codec), Login("hush", digest=False), host="127.0.0.2")
            self.assertIn("sent no password", probe(moving(curious.uri()))["reason"])
            for request in public.requests + curious.requests:
                self.assertNotIn("authorization", request.headers)
        side_by_side(attempt, ["h264", "mjpeg"])


if __name__ == "__main__":
    unittest.main()
