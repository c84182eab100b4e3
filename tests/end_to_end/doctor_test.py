"""ocelli doctor, on a sound machine and on ones that lack something."""

import json
import subprocess
import unittest

from program import ANY_PORT, BUILD, PATIENCE, ProgramTest


class DoctorTest(ProgramTest):
    def checks(self, *flags, code, under=()):
        result = subprocess.run([*under, BUILD / "ocelli", "doctor", "--json", *flags], capture_output=True,
                                text=True, cwd=self.folder, env=self.environment, timeout=PATIENCE)
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)
        report = json.loads(result.stdout)
        self.assertEqual(report["healthy"], code == 0)
        for check in report["checks"]:
            self.assertEqual(check["fix"] == "", check["verdict"] == "OK", check)
        return {check["name"]: (check["verdict"], check["detail"] + " " + check["fix"])
                for check in report["checks"]}

    def expect(self, check, verdict, *words):
        self.assertEqual(check[0], verdict, check)
        for word in words:
            self.assertIn(word, check[1])

    def test_a_sound_machine_passes_and_is_left_as_it_was(self):
        checks = self.checks("--state", "new/state", code=0)
        self.expect(checks["driver"], "WARNING", "nvidia-smi")
        for name in ("kernels", "software decoding", "plugins", "locked memory"):
            self.expect(checks[name], "OK")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_auto_does_not_pass_by_a_gpu_that_it_cannot_use(self):
        # A device file with no driver behind it, which only these commands see.
        under = ["unshare", "--map-root-user", "--mount", "sh", "-ec",
                 'mount -t tmpfs tmpfs /dev; touch /dev/null /dev/nvidia0; exec "$@"', "sh"]
        if subprocess.run([*under, "true"]).returncode != 0:
            self.skipTest("this system allows no mount namespace")
        self.expect(self.checks(code=0, under=under)["driver"], "WARNING")
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.expect(self.checks(code=1, under=under)["driver"], "FAILED", "GPU that cannot be used")
        self.expect(self.checks("--device", "cpu", code=0, under=under)["driver"], "OK")
        served = subprocess.run([*under, BUILD / "ocelli", "serve", "--grpc", ANY_PORT, "--http", ANY_PORT],
                                capture_output=True, text=True, env=self.environment, timeout=PATIENCE)
        self.assertEqual(served.returncode, 1)
        self.assertIn("--device cpu", served.stderr)

    def test_each_failure_comes_with_its_fix(self):
        config = self.write("ocelli.yaml", "grcp: 1")
        checks = self.checks("--device", "cuda", "--state", "ocelli.yaml/state", "--config", config, code=1,
                             under=["prlimit", "--nofile=128"])
        self.expect(checks["configuration"], "FAILED", "line 1")
        self.expect(checks["driver"], "FAILED", "--device cpu")
        self.expect(checks["descriptors"], "FAILED", "128", "LimitNOFILE")
        self.expect(checks["state folder"], "FAILED", "not a folder")

        self.folder.chmod(0o755)
        self.environment.update(GST_PLUGIN_SYSTEM_PATH_1_0="none", GST_REGISTRY_1_0="registry")
        checks = self.checks("--device", "cpu", "--state", ".", code=1)
        self.expect(checks["plugins"], "FAILED", "multipartdemux", "apt-get install", "gstreamer1.0-libav")
        self.expect(checks["software decoding"], "FAILED")
        self.expect(checks["kernels"], "OK")
        self.expect(checks["state folder"], "WARNING", "chmod 700")
        self.write("ocelli.db", "not a database" * 100)
        table = self.ocelli("doctor", "--state", ".").stdout
        self.assertRegex(table, r"FAILED +state folder .*\n +fix: .*backup")


if __name__ == "__main__":
    unittest.main()
