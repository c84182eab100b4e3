"""Groups of like cameras, and how many of each a step has."""

import argparse
import math
import re
from dataclasses import dataclass, field

KEYS = ("clip", "cameras", "profile", "settings", "decoder", "priority")


def camera_counts(text: str) -> list[str]:
    counts = text.split(",")
    if not all(re.fullmatch(r"\d+|\d*\.?\d+x", count) and float(count.rstrip("x")) > 0 for count in counts):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not counts such as 150,200, or multiples of the capacity such as 0.9x,1.1x")
    return counts


@dataclass
class Group:
    name: str
    clip: str
    counts: list[str]  # one for each step; the last holds for further steps
    profile: str | None
    settings: str | None
    decoder: str | None
    priority: int
    # Known once the simulator and the service run.
    served_profile: str = ""
    capacity: int = 0  # of these cameras alone, stated beforehand and without headroom
    unused_uris: list[str] = field(default_factory=list)
    cameras: list[str] = field(default_factory=list)

    @property
    def fps(self) -> float:
        return float(re.split("[@:]", self.served_profile)[1])

    def count(self, step: int) -> int:
        """A multiple is rounded away from the capacity."""
        text = self.counts[min(step, len(self.counts) - 1)]
        if not text.endswith("x"):
            return int(text)
        exact = round(float(text[:-1]) * self.capacity, 6)
        return max(1, math.ceil(exact) if exact > self.capacity else math.floor(exact))

    def flags(self) -> list[str]:
        values = {"profile": self.served_profile, "settings": self.settings, "decoder": self.decoder}
        return [f"--{name}={value}" for name, value in values.items() if value]


def read_group(name: str, assignments: list[str], options: argparse.Namespace) -> Group:
    """What the assignments leave out comes from the options of the same name."""
    values = {key: getattr(options, key) for key in KEYS}
    for assignment in assignments:
        key, _, value = assignment.partition("=")
        if key not in KEYS or not value:
            raise argparse.ArgumentTypeError(f"'{assignment}' is not KEY=VALUE with one of {', '.join(KEYS)}")
        values[key] = camera_counts(value) if key == "cameras" else value
    if not values["clip"]:
        raise argparse.ArgumentTypeError("give a clip, for all groups or for each")
    if not values["cameras"] and not options.fill:
        raise argparse.ArgumentTypeError("give --cameras or --fill")
    if not re.fullmatch(r"-?\d+", str(values["priority"])):
        raise argparse.ArgumentTypeError(f"the priority '{values['priority']}' is not a whole number")
    return Group(name, values["clip"], values["cameras"] or ["1"], values["profile"], values["settings"],
                 values["decoder"], int(values["priority"]))
