"""What ships beside the program: its manual page, completion, Compose files and example."""

import json
import re
import shlex
import subprocess
import sys
import unittest

from program import ANY_PORT, BUILD, SOURCE, Background, ProgramTest, Service, eventually, needs


class PackagingTest(ProgramTest):
    def test_the_manual_page_holds_every_command_and_flag_of_the_help(self):
        page = self.succeed("manual").replace("\\&", "").replace("\\-", "-")
        waiting, common = [[]], None
        while waiting:
            words = waiting.pop()
            options, _, commands = self.succeed(*words, "--help").partition("Subcommands:")
            section = re.search(rf'\.SS "{" ".join(["ocelli", *words])}( [^a-z].*?)?"(.*?)\n\.S', page,
                                re.S)[2]
            common = common or section
            for flag in set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", options, re.M)) - {"--help"}:
                self.assertIn(flag, section + common)
            waiting += ([*words, name] for name in re.findall(r"^  ([\w-]+)", commands, re.M))

    def test_completion_offers_commands_flags_choices_and_files(self):
        script = self.succeed("completion")
        self.write("some cameras.csv", "")
        for line, offered in (("cam", ["cameras"]), ("--server x:1 cameras im", ["import"]),
                              ("cameras import a --d", ["--defaults", "--dry-run"]),
                              ("cameras add a b --transport ", ["any", "tcp", "udp"]),
                              ("cameras import so", ["some cameras.csv"]), ("serve --grpc ", [])):
            words = ["ocelli", *line.split(" ")]
            ask = (f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}; _ocelli;"
                   'printf "%s\\n" "${COMPREPLY[@]}"')
            answer = subprocess.check_output(["bash", "-c", script + ask], cwd=self.folder, text=True)
            self.assertEqual(sorted(filter(None, answer.splitlines())), offered)

    @needs("docker-compose")
    def test_the_compose_files_are_confined_and_name_what_exists(self):
        for target, files in ("cpu", ["compose.yaml"]), ("gpu", ["compose.yaml", "compose.gpu.yaml"]):
            services = json.loads(subprocess.check_output(
                ["docker-compose", *(f"--file={name}" for name in files), "config", "--format=json"],
                cwd=SOURCE / "deploy", env={**self.environment, "GRAFANA_PASSWORD": "x"}))["services"]
            for service in services.values():
                self.assertEqual((service["read_only"], service["cap_drop"]), (True, ["ALL"]))
                self.assertEqual({port["host_ip"] for port in service["ports"]}, {"127.0.0.1"})
                for volume in service["volumes"]:
                    self.assertTrue(volume["type"] == "volume" or (SOURCE / volume["source"]).exists(),
                                    volume)
            self.assertIn(f" AS {services['ocelli']['build']['target']}\n",
                          (SOURCE / "Dockerfile").read_text())
            self.assertEqual("deploy" in services["ocelli"], target == "gpu")
            self.succeed(*(word.replace("/etc/ocelli", str(SOURCE / "deploy"))
                           for word in services["ocelli"]["command"]), "--check")

    def test_a_default_build_has_kernels_for_every_gpu_from_turing_on(self):
        cache = (BUILD / "CMakeCache.txt").read_text()
        if "OCELLI_CUDA:BOOL=ON" not in cache or re.search("^CMAKE_CUDA_ARCHITECTURES.*=.", cache, re.M):
            self.skipTest("this build has no CUDA, or was given its own architectures")
        codes = re.findall(r"arch=compute_\d+,code=\[(.*?)]", (BUILD / "compile_commands.json").read_text())
        self.assertLessEqual({"sm_75", "sm_80", "sm_90", "sm_100", "sm_120", "compute_100"},
                             set(",".join(codes).split(",")))

    def test_the_example_adds_a_camera_and_follows_its_events(self):
        uri = Background(self, "simulate", self.clip(), "--listen", ANY_PORT).next()["uris"][0]
        service = Service(self)
        example = [sys.executable, SOURCE / "examples/follow_camera.py", "--server", f"http://{service.http}"]
        printed = self.folder / "printed"
        with printed.open("w") as output:
            process = subprocess.Popen([*example, "door", uri], stdout=output)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        eventually(lambda: "door MOTION_STARTED" in printed.read_text())
        refused = subprocess.run([*example, "a b", uri], capture_output=True, text=True)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("is not a camera id", refused.stderr)


if __name__ == "__main__":
    unittest.main()
