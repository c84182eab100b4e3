"""Debian roots, kept as layers so that a second run repeats only what has changed."""

import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@contextmanager
def mounted(target: Path, *arguments: str | Path) -> Iterator[None]:
    subprocess.run(["mount", *arguments, target], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", target], check=True)


@dataclass(frozen=True)
class Root:
    layers: tuple[Path, ...]  # the newest first

    @staticmethod
    def bootstrap(work: Path) -> "Root":
        """A minimal Debian 12, from the mirror and with the settings that apt uses here."""
        base, partial = work / "base", work / "base.partial"
        if not base.exists():
            shutil.rmtree(partial, ignore_errors=True)
            subprocess.run(["debootstrap", "--variant=minbase", "bookworm", partial], check=True)
            partial.rename(base)
        (base / "etc/apt/sources.list").write_text(
            "deb http://deb.debian.org/debian bookworm main\n"
            "deb http://deb.debian.org/debian bookworm-updates main\n"
            "deb http://deb.debian.org/debian-security bookworm-security main\n")
        settings = subprocess.check_output(["apt-config", "dump", "Acquire"], text=True).splitlines()
        (base / "etc/apt/apt.conf.d/50host").write_text(
            "".join(f"{line}\n" for line in settings if "Proxy" in line or "::Check-" in line))
        (base / "etc/dpkg/dpkg.cfg.d/unsafe-io").write_text("force-unsafe-io\n")
        # As in Debian's container images, installing starts no service.
        (base / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (base / "usr/sbin/policy-rc.d").chmod(0o755)
        return Root((base,))

    @contextmanager
    def opened(self, upper: Path | None = None) -> Iterator[Path]:
        """Its files. What is changed goes to `upper`, or else is thrown away."""
        scratch = Path(tempfile.mkdtemp(prefix="open-", dir=self.layers[-1].parent))
        top, upper = scratch / "top", upper or scratch / "upper"
        for folder in top, upper, scratch / "work":
            folder.mkdir(parents=True)
        options = f"lowerdir={':'.join(map(str, self.layers))},upperdir={upper},workdir={scratch / 'work'}"
        with mounted(top, "-t", "overlay", "overlay", "-o", options):
            yield top
        shutil.rmtree(scratch)

    def changed(self, cause: str, change: Callable[[Path], None]) -> "Root":
        """With one more layer, which is reused as long as `cause` and the layers under it are the same."""
        name = hashlib.sha256(f"{self.layers[0].name} {cause}".encode()).hexdigest()[:12]
        layer = self.layers[-1].parent / name
        if not layer.exists():
            partial = layer.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            with self.opened(partial) as top:
                change(top)
            partial.rename(layer)
        return Root((layer, *self.layers))


def run(top: Path, command: Sequence[str], *, user: str = "0", folder: str = "/",
        environment: Mapping[str, str] = {}, binds: Mapping[str, Path] = {}, network: bool = True) -> None:
    """What the command starts ends with it. Without `network`, it has only a loopback of its own."""
    with ExitStack() as mounts:
        for target, source in {"/dev": Path("/dev"), "/sys": Path("/sys"), **binds}.items():
            inside = top / target.lstrip("/")
            inside.mkdir(parents=True, exist_ok=True)
            mounts.enter_context(mounted(inside, "--bind", source))
        apart = ["unshare", "--pid", "--fork", "--kill-child", f"--mount-proc={top}/proc"]
        if not network:
            apart += ["--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        variables = [f"{name}={value}" for name,
                     value in {"PATH": PATH, "HOME": "/root", **environment}.items()]
        subprocess.run([*apart, "chroot", f"--userspec={user}", top, "env", "-i", "-C", folder, *variables,
                        *command],
                       check=True)
