"""Backups replace only their own, and a restore loses nothing."""

import shutil
import sqlite3
import time
import unittest
from base64 import b64decode
from contextlib import closing

from program import SOURCE, ProgramTest, Refused, Service, polygon
from storage_test import SERVE, add_paused

BACKUP, RESTORE = ["backup", "--state", "state"], ["restore", "--state", "state"]


class BackupTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.state = self.folder / "state"
        shutil.copytree(SOURCE / "tests/end_to_end/stored/1/state", self.state)

    def files(self, folder):
        return {path: path.read_bytes() for path in (self.folder / folder).rglob("*") if path.is_file()}

    def test_another_state_folder_cannot_replace_a_backup(self):
        for target in "whole/", "alone.db":
            self.succeed(*BACKUP, target)
        before = self.files("whole"), (self.folder / "alone.db").read_bytes()
        shutil.rmtree(self.state)
        Service(self).stop()
        for target in "whole/", "alone.db":
            self.refuse([*BACKUP, target], "a backup of another state folder")
        self.assertEqual((self.files("whole"), (self.folder / "alone.db").read_bytes()), before)

    def test_a_state_restored_from_an_older_backup_cannot_replace_a_newer(self):
        self.succeed(*BACKUP, "older/")
        service = Service(self)
        add_paused(service, "lost")
        service.stop()
        self.succeed(*BACKUP, "newer/")
        self.succeed(*RESTORE, "older")
        service = Service(self)
        for camera in "abc":
            add_paused(service, camera)
        self.refuse([*BACKUP, "newer/"], "holds events that state lacks")
        self.succeed(*BACKUP, "older/")

    def test_an_interrupted_backup_blocks_nothing_and_leaves_no_drafts(self):
        (self.folder / "whole").mkdir()
        drafts = ["whole/ocelli.db.draft-a1B2c3", "whole/ocelli.db.draft-a1B2c3-journal", "b.db.draft-a1B2c3"]
        for name in *drafts, "b.db.draft-of-my-own":
            self.write(name, "half")
        for target in "whole/", "b.db":
            self.succeed(*BACKUP, target)
        self.assertEqual([path.name for path in self.folder.rglob("*.draft-*")], ["b.db.draft-of-my-own"])
        self.write("whole/interrupted", "")
        self.assertIn("was interrupted", self.ocelli(*RESTORE, "whole").stderr)

    def test_a_restore_checks_first_and_sets_the_old_state_aside(self):
        self.succeed(*BACKUP, "whole/")
        self.succeed(*BACKUP, "alone.db")
        service = Service(self)
        add_paused(service, "later")
        service.call("UpdateCamera", update_mask="analysis.privacy", camera={
            "name": "cameras/listed", "analysis": {"privacy": [polygon((0, 0), (1, 0), (1, 1))]}})
        self.refuse([*RESTORE, "whole"], "a running service")
        service.process.kill()
        service.process.wait()

        before = self.files("state")
        damaged = (self.folder / "alone.db").read_bytes()[:-4096] + b"\xff" * 4096
        (self.folder / "damaged.db").write_bytes(damaged)
        for backup, words in ("damaged.db", "is damaged"), ("absent", "no backup"), ("state", "state itself"):
            self.refuse([*RESTORE, backup], words)
        self.assertEqual(self.files("state"), before)

        for backup in "whole", "alone.db":
            result = self.ocelli(*RESTORE, backup)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual("camera listed: 1 privacy area removed" in result.stderr, backup == "whole")
            self.assertFalse((self.state / "ocelli.db-wal").exists())
            service = Service(self)
            self.assertRaisesRegex(Refused, "NOT_FOUND", service.call, "GetCamera", name="cameras/later")
            picture = b64decode(service.call("GetEvidence", event_id="000000000006")["data"])
            self.assertEqual(picture, next(self.folder.glob("whole/evidence/*.jpg")).read_bytes())
            service.stop()
        with closing(sqlite3.connect(min(self.state.glob("before-restore-*")) / "ocelli.db")) as database:
            self.assertIn(("later",), database.execute("SELECT id FROM cameras").fetchall())

        self.write("state/restoring", "")
        self.refuse(SERVE, "run 'ocelli restore' again")
        self.succeed(*RESTORE, "whole")
        Service(self)

    def test_a_backup_older_than_the_retention_is_not_erased_at_the_first_start(self):
        with closing(sqlite3.connect(self.state / "ocelli.db")) as database:
            count, latest = database.execute("SELECT count(*), max(time_us) FROM events").fetchone()
        self.fake_clock(round(latest / 1e6 - time.time()) + 90 * 86400)
        service = Service(self)
        add_paused(service, "new")
        self.assertEqual(service.events()[0]["id"], "000000000001")
        self.assertGreater(len(service.events()), count)
        service.call("GetEvidence", event_id="000000000006")


if __name__ == "__main__":
    unittest.main()
