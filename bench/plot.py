#!/usr/bin/env python3
"""Turns the JSON of ocelli_bench into Markdown tables and SVG plots.

With --into, the tables replace what lies between <!-- bench --> and <!-- /bench --> in a page; otherwise they
are printed. Plots need matplotlib (Debian: python3-matplotlib).
"""

import argparse
import importlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

START, END = "<!-- bench -->", "<!-- /bench -->"

ROW_NAMES = {
    "cpu-scalar": "Scalar loop, one thread",
    "cpu-1": "CPU, one thread",
    "cpu-all": "CPU, all threads",
    "opencv-cpu": "OpenCV MOG2, all threads",
    "opencv-opencl": "OpenCV MOG2, OpenCL, no transfers",
    "cuda": "CUDA",
    "cuda-resident": "CUDA, no transfers",
    "cuda-sync": "CUDA, synchronous transfers",
    "cuda-overlapped": "CUDA, overlapped transfers",
    "cuda-mapped": "CUDA, mapped memory",
    "cuda-direct": "CUDA, always direct",
    "cuda-fft": "CUDA, always FFT",
    "npp": "NPP's best",
    "cublas": "cuBLAS",
    "nvdec": "NVDEC",
}


@dataclass(frozen=True)
class Record:
    part: str
    row: str
    item: str
    variant: str
    values: dict[str, float]
    note: str
    measured: bool

    @property
    def who(self) -> str:
        return ROW_NAMES.get(self.row, self.row)


Text = Callable[[Record], str]


@dataclass(frozen=True)
class Figure:
    """One table, with a line for each series and a column for each position, and perhaps its plot."""

    title: str
    records: list[Record]
    series: Text
    position: Text
    value: Callable[[Record], float]
    unit: str
    plot: str = ""  # the file's name, without .svg


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def table(header: list[str], lines: Iterable[list[str]], figures: bool = False) -> str:
    rule = ["---"] + ["--:" if figures else "---"] * (len(header) - 1)
    escaped = ([cell.replace("|", "\\|").replace("\n", " ") for cell in line]
               for line in [header, rule, *lines])
    return "\n".join("| " + " | ".join(line) + " |" for line in escaped)


def memory_bound(record: Record) -> bool:
    return record.values.get("cameras", 0) < record.values.get("cameras_by_time", 0)


def figure_table(figure: Figure) -> str:
    cells = {(figure.series(r), figure.position(r)): number(figure.value(r)) + "†" * memory_bound(r)
             for r in figure.records}
    columns = distinct(map(figure.position, figure.records))
    lines = ([name] + [cells.get((name, column), "") for column in columns]
             for name in distinct(map(figure.series, figure.records)))
    text = table([figure.unit, *columns], lines, figures=True)
    if any(map(memory_bound, figure.records)):
        text += "\n\n† Memory for the models runs out before time does."
    return text


def draw(figure: Figure, path: Path) -> None:
    # Imported by name, as Debian's matplotlib has no type annotations.
    matplotlib: Any = importlib.import_module("matplotlib")
    matplotlib.rcParams.update({"svg.hashsalt": "ocelli", "svg.fonttype": "none", "font.size": 9})
    canvas = importlib.import_module("matplotlib.figure").Figure(figsize=(8.5, 4), layout="constrained")
    axes = canvas.subplots()
    columns = distinct(map(figure.position, figure.records))
    for name in distinct(map(figure.series, figure.records)):
        points = [r for r in figure.records if figure.series(r) == name]
        ours = points[0].row.startswith(("cpu", "cuda"))
        axes.plot([columns.index(figure.position(r)) for r in points], [figure.value(r) for r in points],
                  marker="o", linestyle="-" if ours else "--", label=name)
    axes.set(title=figure.title, ylabel=figure.unit, yscale="log")
    axes.set_xticks(range(len(columns)), columns)
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    canvas.savefig(path, metadata={"Date": None})


def figures_of(records: list[Record]) -> list[Figure]:
    def pick(part: str, variant: str = "", item: str = "") -> list[Record]:
        return [r for r in records
                if r.measured and r.part == part and r.variant.startswith(variant) and item in ("", r.item)]

    def who(record: Record) -> str:
        return record.who

    def item(record: Record) -> str:
        return record.item

    def variant(record: Record) -> str:
        return record.variant

    def side(record: Record) -> str:
        return "{0}x{0}".format(record.variant.split()[-1])

    def value(name: str, scale: float = 1) -> Callable[[Record], float]:
        return lambda record: record.values[name] * scale

    micro, milli = value("seconds", 1e6), value("seconds", 1e3)
    timed = {"whole": "upload and results included", "kernels": "kernels alone"}
    figures = [
        Figure("Background subtraction alone, raw gray frames", pick("cameras", "background"),
               who, item, value("cameras"), "cameras at 25 fps", "cameras-background"),
        Figure("Whole analysis, raw NV12 frames (OpenCV: MOG2 and Canny only)", pick("cameras", "whole"),
               who, item, value("cameras"), "cameras at 25 fps", "cameras-whole"),
        Figure("Stages", sorted(pick("stages"), key=variant),
               lambda r: f"`{r.variant}`: {r.who}", item, micro, "µs a frame"),
        Figure("A full 1080p batch with one hostile camera", pick("hostile"),
               lambda r: f"{r.who}, {r.values['batch_frames']:.0f} frames", variant, milli, "ms a batch"),
    ]
    for size in distinct(map(item, pick("filter"))):
        for kind, title in ("gaussian", "Gaussian filter"), ("custom", "Filter that is not separable"):
            figures.append(Figure(f"{title}, {size}", pick("filter", kind, size),
                                  who, side, micro, "µs a frame", f"filter-{kind}-{size}"))
    figures.append(Figure("Correlation of all pairs, by the number of pictures", pick("correlation"),
                          lambda r: f"{r.who}, {timed[r.variant]}", item, milli, "ms", "correlation"))
    return [figure for figure in figures if figure.records]


def ceiling_line(record: Record) -> list[str]:
    values = record.values
    if record.part == "ceilings":
        return [record.variant.capitalize(), f"{number(values['bytes_per_second'] / 1e9)} GB/s", record.note]
    if record.part == "decoding":
        rate = f"{number(1 / values['seconds'])} frames/s"
        who = f"NVDEC, {record.variant}" if record.row == "nvdec" else f"GStreamer's {record.row}"
        return [who, rate, record.note]
    count = f"{values['decoders']:.0f}" if "decoders" in values else f"over {values['decoders_at_least']:.0f}"
    return ["Decoders", count, record.note]


def report(results: Any, plots: Path | None, page_folder: Path) -> str:
    records = [Record(**record) for record in results["records"]]
    machine = ([r.row, r.note] for r in records if r.part == "machine" and r.measured)
    sections = [("Run", table(["command", f"`{results['command'].strip()}`"], machine))]
    if ceilings := [r for r in records if r.part in ("ceilings", "decoding", "decoder-limit") and r.measured]:
        sections.append(("Ceilings", table(["", "measured", "how"], map(ceiling_line, ceilings))))
    for figure in figures_of(records):
        text = figure_table(figure)
        if plots and figure.plot:
            path = plots / f"{figure.plot}.svg"
            draw(figure, path)
            text += f"\n\n![{figure.title}]({os.path.relpath(path, page_folder)})"
        sections.append((figure.title, text))
    if absent := [[" ".join(filter(None, (r.who, r.item, r.variant))), r.note]
                  for r in records if not r.measured]:
        sections.append(("Not measured", table(["", "why"], absent)))
    return "\n\n".join(f"### {title}\n\n{text}" for title, text in sections)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="what ocelli_bench wrote")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="where the plots go; default: no plots")
    parser.add_argument("--into", type=Path, metavar="PAGE", help="the Markdown page to update")
    options = parser.parse_args()
    try:
        results = json.loads(options.json.read_bytes())
        if options.plots:
            options.plots.mkdir(parents=True, exist_ok=True)
        text = report(results, options.plots, options.into.parent if options.into else Path())
        if not options.into:
            print(text)
            return 0
        before, _, rest = options.into.read_text(encoding="utf-8").partition(START)
        _, end, after = rest.partition(END)
        if not end:
            sys.exit(f"plot.py: {options.into} needs a line {START} and a later line {END}")
        options.into.write_text(f"{before}{START}\n\n{text}\n\n{END}{after}", encoding="utf-8")
    except (OSError, ImportError) as error:
        sys.exit(f"plot.py: {error}")
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"plot.py: {options.json} is not a result of ocelli_bench: {error!r}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
