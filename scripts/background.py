"""Runs the built program for the length of a benchmark."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("OCELLI_BUILD", SOURCE / "build")) / "ocelli"
ANY_PORT = "127.0.0.1:0"


def start(stack: ExitStack, *arguments: str | Path) -> tuple[int, dict[str, Any]]:
    """The process id, and the line that says it is ready."""
    log = stack.enter_context(tempfile.TemporaryFile("w+"))
    process = subprocess.Popen([PROGRAM, *arguments, "--json"], stdout=subprocess.PIPE, stderr=log, text=True)
    stack.callback(process.communicate)
    stack.callback(process.terminate)
    assert process.stdout
    if not (ready := process.stdout.readline()):
        log.seek(0)
        sys.exit(log.read())
    return process.pid, json.loads(ready)
