"""Carries out the instructions that the project's Dockerfile uses, without a container engine."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from package_check.root import Root, run

BASE_IMAGE = "debian:12-slim"


@dataclass
class Image:
    root: Root
    environment: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)  # the latest WORKDIR, USER, CMD and so on

    def command(self, instruction: str) -> list[str]:
        text = self.settings[instruction]
        return list(json.loads(text[text.index("["):]))


def digest(path: Path) -> str:
    total = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            total.update(bytes(file.relative_to(path)) + file.read_bytes())
    return total.hexdigest()


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)


class Builder:
    def __init__(self, checkout: Path, base: Root, arguments: Mapping[str, str], binds: Mapping[str, Path]):
        self.arguments, self.binds = arguments, binds
        self.images = {BASE_IMAGE: Image(base)}
        self.stages: dict[str, tuple[str, list[list[str]]]] = {}
        steps: list[list[str]] = []
        text = re.sub(r"^#.*\n", "", (checkout / "Dockerfile").read_text(), flags=re.M).replace("\\\n", "")
        for line in filter(None, text.splitlines()):
            if start := re.fullmatch(r"FROM (\S+) AS (\S+)", line):
                steps = []
                self.stages[start[2]] = start[1], steps
            else:
                steps.append(line.split(maxsplit=1))
        # .dockerignore leaves out everything, and then names what the build reads.
        self.context = checkout.parent / "context"
        for name in re.findall(r"^!(.+)", (checkout / ".dockerignore").read_text(), flags=re.M):
            copy(checkout / name, self.context / name)

    def substitute(self, stage: str, files: Mapping[str, Path]) -> None:
        """Puts these files in place of what a stage would make."""
        def add(top: Path) -> None:
            for target, source in files.items():
                copy(source, top / target.lstrip("/"))
        cause = str({target: digest(source) for target, source in files.items()})
        self.images[stage] = Image(self.images[BASE_IMAGE].root.changed(cause, add))

    def build(self, stage: str) -> Image:
        if stage not in self.images:
            parent, steps = self.stages[stage]
            below = self.build(parent)
            image = replace(below, environment=dict(below.environment), settings=dict(below.settings))
            for instruction, rest in steps:
                print(f"==> {stage}: {instruction} {' '.join(rest.split())}", flush=True)
                self.step(image, instruction, rest)
            self.images[stage] = image
        return self.images[stage]

    def step(self, image: Image, instruction: str, rest: str) -> None:
        folder = image.settings.get("WORKDIR", "/")
        if instruction in ("ARG", "ENV"):
            for name, value in (pair.split("=", 1) for pair in rest.split()):
                image.environment[name] = self.arguments.get(name, value)
        elif instruction == "RUN":
            environment = {**self.arguments, **image.environment}
            image.root = image.root.changed(f"{rest} {image.environment}", lambda top: run(
                top, ["sh", "-c", rest], folder=folder, environment=environment, binds=self.binds))
        elif instruction == "COPY" and (other := re.fullmatch(r"--from=(\S+) (.*)", rest)):
            with self.build(other[1]).root.opened() as top:
                self.copy_in(image, top, other[2], folder)
        elif instruction == "COPY":
            self.copy_in(image, self.context, rest, folder)
        elif instruction in ("WORKDIR", "USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD"):
            image.settings[instruction] = rest
        else:
            raise ValueError(f"the Dockerfile uses {instruction}, which this script cannot carry out")

    @staticmethod
    def copy_in(image: Image, origin: Path, paths: str, folder: str) -> None:
        *names, destination = paths.split()
        sources = [origin / name.lstrip("/") for name in names]

        def add(top: Path) -> None:
            target = top / Path(folder, destination).relative_to("/")
            for source in sources:
                copy(source, target / source.name if source.is_file() and destination[-1] == "/" else target)
        image.root = image.root.changed(f"{folder} {paths} {[digest(source) for source in sources]}", add)
