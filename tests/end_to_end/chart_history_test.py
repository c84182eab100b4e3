"""What the chart's upgrades and rollbacks do to users, certificates, passwords and volumes."""

import subprocess
import unittest

from cluster_rig import CHART, ClusterTest, Refused
from program import SOURCE, eventually

FIRST_RELEASE = "b72b0f1"
GENERATED = ("ocelli-tokens", "ocelli-worker-tls", "ocelli-controller-tls")
ADA = "ada admin 0123456789abcdef\n"


class ChartHistoryTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.cluster.kubectl, "delete", "secrets,roles", "--all")
        self.addCleanup(self.cluster.helm, "uninstall", "ocelli", "--ignore-not-found")

    def helm(self, verb, image, *flags, chart=CHART):
        self.cluster.helm(verb, "ocelli", chart, f"--set=image.name={image}", *flags)

    def released_chart(self):
        archive = subprocess.run(["git", "-C", SOURCE, "archive", FIRST_RELEASE, "deploy"],
                                 capture_output=True)
        if archive.returncode:
            self.skipTest("this checkout lacks the project's history")
        subprocess.run(["tar", "-x", "-C", self.folder], input=archive.stdout, check=True)
        return self.folder / CHART.relative_to(SOURCE)

    def generated(self):
        return {name: self.cluster.secret(name) for name in GENERATED}

    def change(self, secret, data):
        self.cluster.request("PATCH", self.cluster.path(f"secrets/{secret}"), {"stringData": data})

    def workers(self):
        path = self.cluster.path("statefulsets/ocelli-worker", "/apis/apps/v1")
        return self.cluster.request("GET", path)["spec"]

    def volume_size(self):
        return self.workers()["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"]

    def test_a_rollback_brings_back_no_user_token_or_certificate(self):
        self.helm("install", "first")
        self.assertEqual(self.volume_size(), "48Gi")
        first = self.cluster.secret("ocelli-tokens")
        self.change("ocelli-tokens", {"users": first["users"] + ADA})
        self.helm("upgrade", "second")

        self.change("ocelli-tokens", {"users": first["users"].replace(first["admin"], "r" * 32),
                                      "admin": "r" * 32})
        before = self.generated()
        self.cluster.kubectl("delete", "secret", "ocelli-worker-tls")
        self.helm("upgrade", "third")
        rotated = self.generated()
        self.assertEqual([rotated[name] == before[name] for name in GENERATED], [True, False, True])
        for revision, image in ("2", "second"), ("1", "first"):
            self.cluster.helm("rollback", "ocelli", revision)
            self.assertEqual(self.generated(), rotated)
            self.assertEqual(self.workers()["template"]["spec"]["containers"][0]["image"], image)

    def test_a_certificate_that_was_put_there_by_hand_outlasts_an_upgrade(self):
        self.helm("install", "first")
        self.cluster.kubectl("delete", "secret", "ocelli-controller-tls")
        certificate, key = self.issue("own.pem", "own")
        self.cluster.kubectl("create", "secret", "tls", "ocelli-controller-tls", f"--cert={certificate}",
                             f"--key={key}")
        own = self.generated()
        self.helm("upgrade", "second")
        self.assertEqual(self.generated(), own)

    def test_an_upgrade_from_the_first_release_keeps_all_and_its_revision_brings_no_user_back(self):
        released = self.released_chart()
        self.helm("install", "first", chart=released)
        users = self.cluster.secret("ocelli-tokens")["users"]
        self.change("ocelli-tokens", {"users": users + ADA})
        self.helm("upgrade", "second", chart=released)
        self.change("ocelli-tokens", {"users": users + "bob viewer fedcba9876543210\n"})
        passwords = [f"door-{number}" for number in range(6)]
        self.cluster.apply(*({"apiVersion": "v1", "kind": "Secret", "metadata": {
            "name": name, "labels": {"ocelli.io/camera-password": "true"}}} for name in passwords))
        before = self.generated()

        for image in "third", "fourth":
            self.helm("upgrade", image, "--reset-then-reuse-values")
            self.assertEqual((self.generated(), self.volume_size()), (before, "20Gi"))
        token = self.cluster.account_token("ocelli-worker")

        def readable(name):
            try:
                return bool(self.cluster.request("GET", self.cluster.path(f"secrets/{name}"), token=token))
            except Refused:
                return False
        # No controller has run.
        eventually(lambda: list(filter(readable, [*passwords, *GENERATED])) == passwords)

        for _ in range(2):
            self.assertRaises(Refused, self.cluster.helm, "rollback", "ocelli", "2")
            self.assertEqual(self.generated(), before)
        self.helm("upgrade", "second", chart=released)
        self.assertEqual(self.generated(), before)


if __name__ == "__main__":
    unittest.main()
