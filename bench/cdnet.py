#!/usr/bin/env python3
"""Scores the masks of `ocelli analyze` on every video under a folder in CDnet's layout.

A video is a folder with `input` and `groundtruth`. Each of the two is a folder of pictures in name order, or
a video file such as `input.mp4`. `temporalROI.txt`, if there is one, names the first and last frame to score.

`--start 0.5 --every 3` scores the first seconds of a stream that is joined mid-scene at a low frame rate.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from statistics import fmean
from typing import Any

PICTURES = {".jpg", ".jpeg", ".png", ".bmp"}
# CDnet's labels: 255 is foreground, 0 background and 50 shadow; 85 and 170 are not scored.
IS_FOREGROUND = bytes(label == 255 for label in range(256))
IS_BACKGROUND = bytes(label <= 50 for label in range(256))


class BadFootage(Exception):
    pass


@dataclass
class Score:
    video: str
    precision: float
    recall: float
    f_measure: float


def part(video: Path, name: str) -> Path | None:
    return next((path for path in sorted(video.iterdir()) if path.stem.lower() == name), None)


def find_videos(folder: Path) -> Iterator[tuple[Path, Path, Path]]:
    frames, truth = part(folder, "input"), part(folder, "groundtruth")
    if frames and truth:
        yield folder, frames, truth
    else:
        for child in sorted(filter(Path.is_dir, folder.iterdir())):
            yield from find_videos(child)


def pictures_in(folder: Path) -> list[Path]:
    pictures = sorted(path for path in folder.iterdir()
                      if path.suffix.lower() in PICTURES and not path.name.startswith("."))
    if not pictures:
        raise BadFootage(f"{folder} holds no pictures")
    return pictures


def ffmpeg_input(source: Path, work: Path, fps: float = 25) -> list[str]:
    """Pictures are linked under plain numbers, so that any names will do."""
    if not source.is_dir():
        return ["-i", str(source.resolve())]
    pictures = pictures_in(source)
    links = Path(tempfile.mkdtemp(dir=work))
    suffix = pictures[0].suffix.lower()
    for number, picture in enumerate(pictures):
        (links / f"{number}{suffix}").symlink_to(picture.resolve())
    return ["-framerate", str(fps), "-i", f"{links}/%d{suffix}"]


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if result.returncode != 0:
        raise BadFootage(result.stderr.strip() or f"{command[0]} failed")
    return result.stdout


def as_clip(frames: Path, work: Path, fps: float) -> Path:
    """Nothing is compressed again."""
    if not frames.is_dir():
        return frames
    jpeg = pictures_in(frames)[0].suffix.lower() in (".jpg", ".jpeg")
    codec = ["-c:v", "copy"] if jpeg else ["-c:v", "ffv1", "-pix_fmt", "yuv420p"]
    run("ffmpeg", "-v", "error", *ffmpeg_input(frames, work, fps), *codec, work / "input.mkv")
    return work / "input.mkv"


def stream_of(file: Path, *options: str) -> dict[str, Any]:
    found = run("ffprobe", "-v", "error", *options, "-select_streams", "v", "-show_streams", "-of", "json",
                file.resolve())
    stream: dict[str, Any] = json.loads(found)["streams"][0]
    return stream


def thinned(clip: Path, work: Path, start: float, every: int, speed_up: bool) -> tuple[Path, int]:
    """Gives a lossless clip of the chosen frames, and how many frames come before its first."""
    if start == 0 and every == 1:
        return clip, 0
    stream = stream_of(clip, "-count_frames")
    skipped = int(int(stream["nb_read_frames"]) * start)
    rate = Fraction(stream["r_frame_rate"]) / (1 if speed_up else every)
    chosen = f"trim=start_frame={skipped},framestep={every},settb=AVTB,setpts=N/({rate})/TB"
    run("ffmpeg", "-v", "error", "-i", clip.resolve(), "-an", "-vf", chosen, "-r", str(rate), "-c:v", "ffv1",
        work / "thinned.mkv")
    return work / "thinned.mkv", skipped


def size_of(source: Path) -> tuple[int, int]:
    stream = stream_of(pictures_in(source)[0] if source.is_dir() else source)
    return stream["width"], stream["height"]


def gray_frames(source: Path, work: Path, size: tuple[int, int]) -> Generator[bytes, None, None]:
    command = ["ffmpeg", "-v", "fatal", *ffmpeg_input(source, work), "-vsync", "passthrough",
               "-vf", "format=gray,scale={}:{}:flags=neighbor".format(*size), "-f", "rawvideo", "-"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdout
        try:
            while frame := ffmpeg.stdout.read(size[0] * size[1]):
                yield frame
        finally:
            ffmpeg.kill()


def scored_frames(video: Path) -> range:
    path = part(video, "temporalroi")
    if not path:
        return range(1, sys.maxsize)
    try:
        first, last = map(int, path.read_text(encoding="utf-8-sig").replace(",", " ").split())
    except ValueError:
        raise BadFootage(f"{path} must hold two frame numbers") from None
    return range(first, last + 1)


def pixels(frame: bytes, table: bytes) -> int:
    """A set of pixels, as the bits of one number."""
    return int.from_bytes(frame.translate(table), "little")


def score(name: str, masks: Path, truth: Path, scored: range, work: Path, skipped: int, every: int) -> Score:
    size = size_of(truth)
    hits = false_alarms = misses = 0
    with closing(gray_frames(masks, work, size)) as ours, closing(gray_frames(truth, work, size)) as theirs:
        try:
            given = itertools.islice(enumerate(theirs, start=1), skipped, None, every)
            for mask, (number, labels) in zip(ours, given, strict=True):
                if number in scored:
                    found, foreground = pixels(mask, IS_FOREGROUND), pixels(labels, IS_FOREGROUND)
                    hit = (found & foreground).bit_count()
                    hits += hit
                    misses += foreground.bit_count() - hit
                    false_alarms += (found & pixels(labels, IS_BACKGROUND)).bit_count()
        except ValueError:
            raise BadFootage(f"{truth} does not have one picture for each mask") from None
    return Score(name, hits / max(hits + false_alarms, 1), hits / max(hits + misses, 1),
                 2 * hits / max(2 * hits + false_alarms + misses, 1))


def mean_of(name: str, scores: list[Score]) -> Score:
    return Score(name, fmean(s.precision for s in scores), fmean(s.recall for s in scores),
                 fmean(s.f_measure for s in scores))


def means(scores: list[Score]) -> list[Score]:
    """As CDnet ranks: the mean of each category, then the mean of those."""
    categories = defaultdict(list)
    for each in scores:
        categories[Path(each.video).parent].append(each)
    rows = [mean_of(f"mean of {category}", members) for category, members in categories.items()]
    return (rows if len(rows) > 1 else []) + [mean_of("mean", rows)]


def print_row(row: Score) -> None:
    print(f"{row.video:48} {row.precision:9.3f} {row.recall:6.3f} {row.f_measure:9.3f}", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a video, a category or the whole data set")
    parser.add_argument("--ocelli", default=Path(__file__).resolve().parents[1] / "build/ocelli")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--settings", type=Path, help="as for `ocelli analyze`")
    parser.add_argument("--fps", type=float, default=25, help="of folders of pictures (default 25)")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    parser.add_argument("--start", type=float, default=0, metavar="SHARE",
                        help="leave out this share of each video's frames, from its beginning")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="give only every Nth frame")
    parser.add_argument("--speed-up", action="store_true",
                        help="play those frames at the video's own rate, instead of at their true times")
    options = parser.parse_args()
    if not 0 <= options.start < 1:
        parser.error("--start must be at least 0 and less than 1")
    if options.every < 1:
        parser.error("--every must be at least 1")
    return options


def main() -> None:
    options = parse_arguments()
    videos = list(find_videos(options.folder))
    if not videos:
        raise BadFootage(f"no folder under {options.folder} has both `input` and `groundtruth`")
    settings = ["--settings", options.settings] if options.settings else []
    print(f"{'video':48} precision recall F-measure")
    scores = []
    for video, frames, truth in videos:
        scored = scored_frames(video)
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            clip, skipped = thinned(as_clip(frames, work, options.fps), work, options.start, options.every,
                                    options.speed_up)
            run(options.ocelli, "analyze", clip.resolve(),
                "--device", options.device, "--model", "none", "--masks", work / "masks", *settings)
            name = video.resolve().name if video == options.folder else str(video.relative_to(options.folder))
            scores.append(score(name, work / "masks", truth, scored, work, skipped, options.every))
        print_row(scores[-1])
    summary = means(scores)
    for row in summary:
        print_row(row)
    if options.json:
        options.json.write_text(json.dumps({"videos": scores, "means": summary}, default=asdict))


if __name__ == "__main__":
    try:
        main()
    except (BadFootage, OSError) as error:
        sys.exit(f"error: {error}")
