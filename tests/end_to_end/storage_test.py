"""What the state folder keeps through crashes, full disks and restores."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import unittest
from base64 import b64decode

from program import ANY_PORT, BUILD, SOURCE, Background, ProgramTest, Service, eventually
from receivers import unused_port

SERVE = ["serve", "--device", "cpu", "--state", "state", "--grpc", ANY_PORT, "--http", ANY_PORT]
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def add_paused(service, camera):
    """Returns the event that this causes."""
    uri = f"rtsp://127.0.0.1:{unused_port(service.test)}/"
    service.call("CreateCamera", camera_id=camera, camera={"uri": uri, "paused": True})
    return eventually(lambda: [event for event in service.events() if event["camera"] == camera])[-1]


class StorageTest(ProgramTest):
    def test_nothing_acknowledged_is_lost_to_kills_at_random_moments(self):
        (BUILD / "tests/calibration").mkdir(exist_ok=True)
        result = subprocess.run(
            [sys.executable, SOURCE / "scripts/kill-run", self.clip(), "--kills", "8", "--seed", "1",
             "--program", BUILD / "ocelli", "--calibration", BUILD / "tests/calibration"],
            capture_output=True, text=True, cwd=self.folder, env=self.environment)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_follower_goes_on_where_it_was_after_a_crash(self):
        address = f"127.0.0.1:{unused_port(self)}"
        service = Service(self, grpc=address)
        old = add_paused(service, "old")
        new = add_paused(service, "new")
        self.assertEqual(service.json("events", "--since", new["time"])["events"], [new])
        self.assertEqual(service.json("events", "--since", "1d", "--until", new["time"])["events"], [old])
        self.refuse(["events", "--since", "lately"], "--since must be", "15m", code=2)
        follower = Background(self, "events", "--follow", "--since", old["time"], "--server", service.grpc)
        seen = [follower.next(), follower.next()]
        add_paused(service, "live")
        seen.append(follower.next())

        follower.freeze()
        service.process.kill()
        service.process.wait()
        service = Service(self, grpc=address)
        last = add_paused(service, "meanwhile")
        follower.process.send_signal(signal.SIGCONT)
        while seen[-1] != last:
            seen.append(follower.next())
        self.assertEqual(seen, service.events())

        self.assertEqual(service.stop(), 0)
        (self.folder / "state").rename(self.folder / "before")
        Service(self, grpc=address)
        eventually(lambda: follower.process.poll() == 1)
        self.assertIn("another state folder", follower.log())

    def test_a_backup_of_a_running_service_is_restored(self):
        service = Service(self)
        add_paused(service, "kept")
        backup = ["backup", "--state", "state"]
        self.succeed(*backup, "backup.db")
        add_paused(service, "also")
        self.assertIn("2 cameras", self.succeed(*backup, "backup.db"))
        self.assertEqual(stat.S_IMODE((self.folder / "backup.db").stat().st_mode), 0o600)
        events = service.events()
        add_paused(service, "later")
        for file in self.write("notes.txt", "mine"), "state/ocelli.db", "state":
            self.refuse([*backup, file], "not an earlier backup")
        self.refuse([*backup, "absent/backup.db"], "cannot write", "No such file")
        self.refuse(["backup", "--state", "absent", "other.db"], "there is no absent/ocelli.db")
        self.refuse(SERVE, "another 'ocelli serve' is using it")
        self.assertEqual(service.stop(), 0)

        self.succeed("restore", "backup.db", "--state", "state")
        service = Service(self)
        self.assertEqual([camera["name"] for camera in service.call("ListCameras")["cameras"]],
                         ["cameras/also", "cameras/kept"])
        self.assertEqual(service.events()[:len(events)], events)
        self.assertEqual(stat.S_IMODE((self.folder / "state").stat().st_mode), 0o700)

    def test_a_backup_to_a_folder_holds_the_views_and_the_evidence(self):
        def files(folder):
            return {str(path.relative_to(self.folder / folder)): path.read_bytes()
                    for path in (self.folder / folder).glob("[ev]*/*.*")}

        state, backup = self.folder / "state", ["backup", "--state", "state"]
        shutil.copytree(SOURCE / "tests/end_to_end/stored/1/state", state)
        self.write("state/evidence/unfinished", "half")
        self.assertIn("3 files", self.succeed(*backup, "whole/"))
        self.assertEqual(files("whole"), files("state"))
        self.assertEqual(stat.S_IMODE((self.folder / "whole").stat().st_mode), 0o700)

        next(state.glob("evidence/*.mp4")).unlink()
        self.write("state/views/door.view", "another")
        self.assertIn("2 files", self.succeed(*backup, "whole"))
        self.assertEqual(files("whole"), files("state"))
        for folder in ".", "state/", "state/views":
            self.refuse([*backup, folder], "not an earlier backup")
        self.refuse([*backup, "absent/whole/"], "cannot back up to absent/whole/", "No such file")

        shutil.rmtree(state)
        shutil.copytree(self.folder / "whole", state)
        picture = Service(self).call("GetEvidence", event_id="000000000006")
        self.assertEqual(b64decode(picture["data"]), next(self.folder.glob("whole/evidence/*")).read_bytes())

    def test_a_wall_clock_that_leaps_a_year_removes_nothing(self):
        self.fake_clock(0)
        service = Service(self)
        first = add_paused(service, "before")
        self.fake_clock(365 * 86400)
        ahead = add_paused(service, "ahead")
        self.assertGreater(ahead["time"][:4], first["time"][:4])
        self.fake_clock(0)
        last = add_paused(service, "after")
        self.assertEqual(service.events(), [first, ahead, last])
        self.assertEqual(service.log().count("the wall clock stepped"), 2)
        self.assertEqual(service.call("ListEvents", end_time=ahead["time"])["events"], [first, last])

    def test_it_shows_how_far_back_the_log_reaches(self):
        service = Service(self, "--config", self.write("ocelli.yaml", "events: {max_count: 2}"))
        add_paused(service, "a")
        second = add_paused(service, "b")
        self.assertEqual(service.metrics()["ocelli_event_log_cut_short"], 0)
        add_paused(service, "c")
        storage = eventually(lambda: (now := service.call("GetSystem")["storage"])["cut_short_by"] and now)
        self.assertEqual(storage["cut_short_by"], "events.max_count")
        self.assertEqual(storage["oldest_event_time"][:23], second["time"][:23])
        self.assertEqual(service.metrics()["ocelli_event_log_cut_short"], 1)
        self.assertGreater(service.metrics()["ocelli_event_log_reach_seconds"], 0)

    def test_a_damaged_database_is_refused_untouched_with_its_log(self):
        service = Service(self)
        add_paused(service, "a")
        service.process.kill()
        service.process.wait()
        database, log = self.folder / "state/ocelli.db", self.folder / "state/ocelli.db-wal"
        whole, changes = database.read_bytes(), log.read_bytes()
        for damaged in whole[:-4096] + b"\xff" * 4096, whole[:len(whole) // 2], b"":
            database.write_bytes(damaged)
            self.refuse(SERVE, "is damaged", "restore a backup")
            self.refuse(["backup", "--state", "state", "backup.db"], "is damaged")
            self.assertEqual((database.read_bytes(), log.read_bytes()), (damaged, changes))
        database.unlink()
        self.refuse(SERVE, "the file is missing")
        self.assertEqual(list(self.folder.glob("backup.db*")), [])


@unittest.skipUnless("OCELLI_OWN_MOUNTS" in os.environ, "this system allows no mount namespace")
class DiskTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.state = self.folder / "state"
        self.state.mkdir()
        self.mount("-t", "tmpfs", "-o", "size=2m", "tmpfs")
        self.addCleanup(subprocess.run, ["umount", self.state], check=True)
        self.service = Service(self, "--media-root", ".")
        self.service.text("cameras", "add", "walk", self.clip(), "--set", "motion.gap_seconds=0")

    def mount(self, *arguments):
        subprocess.run(["mount", *arguments, self.state], check=True)

    def fill(self):
        subprocess.run(["dd", "if=/dev/zero", "of=filler", "bs=4k", "oflag=append", "conv=notrunc"],
                       cwd=self.state, capture_output=True)

    def check_degraded(self, service, words):
        def storage():
            return service.call("GetSystem")["storage"]

        def frames():
            return int(service.call("GetCamera", name="cameras/walk")["frames"]["analyzed"])
        eventually(lambda: words in storage()["problem"] and int(storage()["waiting_events"]) > 0)
        self.assertEqual(service.metrics()["ocelli_storage_writable"], 0)
        self.assertIn("events wait in memory", service.log())
        self.refuse(["cameras", "add", "new", "walk.mp4", "--server", service.grpc], words)
        self.assertEqual(len(service.call("ListCameras")["cameras"]), 1)
        before = frames()
        eventually(lambda: frames() > before)

    def test_a_full_disk_costs_no_analysis_and_no_event(self):
        self.fill()
        self.check_degraded(self.service, "disk is full")
        owed = len(self.service.events()) + int(self.service.call("GetSystem")["storage"]["waiting_events"])
        (self.state / "filler").unlink()
        eventually(lambda: self.service.metrics()["ocelli_storage_writable"] == 1)
        self.assertGreaterEqual(len(self.service.events()), owed)

        self.assertEqual(self.service.stop(), 0)
        self.fill()
        self.check_degraded(Service(self, "--media-root", "."), "disk is full")

    def test_a_changed_entry_runs_on_a_full_disk_and_is_stored_once_there_is_room(self):
        self.assertEqual(self.service.stop(), 0)
        self.fill()
        self.write("ocelli.yaml", "cameras: [{id: walk, uri: walk.mp4, priority: 7}]")
        service = Service(self, "--media-root", ".", "--config", "ocelli.yaml")
        self.check_degraded(service, "disk is full")
        self.assertEqual(service.call("GetCamera", name="cameras/walk")["priority"], 7)
        (self.state / "filler").unlink()
        self.assertEqual(service.stop(), 0)
        self.assertEqual(Service(self).call("GetCamera", name="cameras/walk")["priority"], 7)

    def test_the_first_format_starts_on_a_read_only_disk_where_it_cannot_be_migrated(self):
        self.assertEqual(self.service.stop(), 0)
        for file in self.state.glob("ocelli.db*"):
            file.unlink()
        shutil.copytree(SOURCE / "tests/end_to_end/stored/1/state", self.state, dirs_exist_ok=True)
        self.mount("-o", "remount,ro")
        service = Service(self, "--config", self.write("ocelli.yaml", "webhooks: [{id: hook, url: 'http://"
                                                       f"127.0.0.1:{unused_port(self)}/'}}]"))
        self.assertEqual(len(service.call("ListCameras")["cameras"]), 5)
        found = service.call("ListEvents", cameras=["door"], types=["MOTION_STARTED"],
                             start_time="2020-01-01T00:00:00Z")["events"]
        self.assertEqual(found[0]["evidence"], ["PICTURE", "CLIP"])

    @unittest.skipUnless(os.access("/dev/fuse", os.W_OK) and shutil.which("bindfs"), "there is no FUSE")
    def test_a_network_file_system_is_refused(self):
        for folder in "share", "mounted":
            (self.folder / folder).mkdir()
        subprocess.run(["bindfs", "-o", "subtype=sshfs", "share", "mounted"], cwd=self.folder, check=True)
        self.addCleanup(subprocess.run, ["umount", self.folder / "mounted"], check=True)
        self.refuse(["mounted" if word == "state" else word for word in SERVE],
                    "network file system", "sshfs")

    def test_a_read_only_disk_still_runs_its_cameras(self):
        self.assertEqual(self.service.stop(), 0)
        self.mount("-o", "remount,ro")
        self.check_degraded(Service(self, "--media-root", "."), "read-only")


if __name__ == "__main__":
    if "OCELLI_OWN_MOUNTS" not in os.environ and subprocess.run([*OWN_MOUNTS, "true"]).returncode == 0:
        os.execvpe("unshare", [*OWN_MOUNTS, sys.executable, "-B", *sys.argv],
                   {**os.environ, "OCELLI_OWN_MOUNTS": "1"})
    unittest.main()
