"""Runs one `ocelli` command in the background."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class RunError(Exception):
    pass


def say(text: str) -> None:
    print(text, flush=True)


class Program:
    """A running `ocelli` command that prints JSON lines."""

    def __init__(self, name: str, command: list[str], logs: Path) -> None:
        self.name = name
        self.stop_seconds = 0.0
        self.output, self.log = logs / f"{self.name}.jsonl", logs / f"{self.name}.log"
        with self.output.open("w") as output, self.log.open("w") as log:
            # In a session of its own, Linux would schedule it as a group, whatever its threads' priorities.
            self.process = subprocess.Popen([*command, "--json"], stdin=subprocess.DEVNULL, stdout=output,
                                            stderr=log, process_group=0)

    def reports(self) -> list[Json]:
        return [json.loads(line) for line in self.output.read_text().split("\n")[:-1]]

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
            raise RunError(f"ocelli {self.name} ended with status {self.process.returncode}:\n{tail}")

    def usage(self) -> Json:
        folder = Path(f"/proc/{self.process.pid}")
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        return {"cpu_seconds": (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
                "threads": int(fields[17]), "resident_bytes": int(fields[21]) * os.sysconf("SC_PAGE_SIZE"),
                "descriptors": len(os.listdir(folder / "fd"))}

    def stop(self) -> None:
        if self.process.poll() is not None:
            return
        began = time.monotonic()
        self.process.terminate()
        try:
            self.process.wait(15)
        except subprocess.TimeoutExpired:
            say(f"ocelli {self.name} did not stop within 15 s, and is killed")
            self.process.kill()
            self.process.wait(15)
        self.stop_seconds = time.monotonic() - began
