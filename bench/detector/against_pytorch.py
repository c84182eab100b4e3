#!/usr/bin/env python3
"""Runs ocelli_detector_bench, and then the same weights in PyTorch, in half precision with a CUDA graph.

PyTorch runs the network alone, at its best batch size and memory format. Ocelli's figure also includes
cutting each look from its frame, and suppression. It needs the Python packages torch and onnx.
"""

import argparse
import importlib
import json
import subprocess
import time
from collections.abc import Callable
from typing import Any

# The linters run where these are not installed.
onnx: Any = importlib.import_module("onnx")
torch: Any = importlib.import_module("torch")
functional = torch.nn.functional


def apply(kind: str, given: list[Any], attributes: dict[str, Any]) -> Any:
    x = given[0]
    operators: dict[str, Callable[[], Any]] = {
        "Conv": lambda: functional.conv2d(x, given[1], given[2], attributes["strides"],
                                          attributes["pads"][:2], groups=attributes["group"]),
        "Silu": lambda: functional.silu(x, inplace=True),
        "Sigmoid": lambda: x.sigmoid(),
        "Add": lambda: x + given[1],
        "Concat": lambda: torch.cat(given, attributes["axis"]),
        "MaxPool": lambda: functional.max_pool2d(x, attributes["kernel_shape"], 1, attributes["pads"][:2]),
        "Resize": lambda: functional.interpolate(x, scale_factor=2),
        "Slice": lambda: x[(slice(None),) * given[3][0] + (slice(given[1][0], None, given[4][0]),)],
        "Reshape": lambda: x.flatten(2),
        "Transpose": lambda: x.permute(attributes["perm"]),
    }
    return operators[kind]()


def network(graph: Any, memory_format: Any) -> Callable[[Any], Any]:
    """A simplified export, with x * sigmoid(x) joined into one SiLU again."""
    constants = {}
    for initializer in graph.initializer:
        array = onnx.numpy_helper.to_array(initializer)
        value = array.tolist() if array.dtype.kind == "i" else torch.tensor(array).half().cuda()
        constants[initializer.name] = value.to(memory_format=memory_format) if array.ndim == 4 else value
    gates = {node.input[1] for node in graph.node if node.op_type == "Mul"}

    def run(pictures: Any) -> Any:
        values = constants | {graph.input[0].name: pictures}
        for node in graph.node:
            if node.output[0] not in gates:
                attributes = {one.name: onnx.helper.get_attribute_value(one) for one in node.attribute}
                kind = "Silu" if node.op_type == "Mul" else node.op_type
                values[node.output[0]] = apply(kind, [values.get(name) for name in node.input], attributes)
        return values[graph.output[0].name]

    return run


def looks_per_second(run: Callable[[Any], Any], pictures: Any) -> float:
    for _ in range(2):
        run(pictures)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run(pictures)
    graph.replay()
    torch.cuda.synchronize()
    rounds = 40
    start = time.perf_counter()
    for _ in range(rounds):
        graph.replay()
    torch.cuda.synchronize()
    return rounds * len(pictures) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("clip")
    parser.add_argument("--program", default="build/ocelli_detector_bench")
    options = parser.parse_args()
    ours = json.loads(subprocess.check_output([options.program, options.model, options.clip]))
    width, height = ours["input"]

    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    graph = onnx.load(options.model).graph
    theirs = {}
    for layout in ("channels_last", "contiguous_format"):
        memory_format = getattr(torch, layout)
        run = network(graph, memory_format)
        for batch in (ours["batch"], 4 * ours["batch"]):
            pictures = (255 * torch.rand(batch, 3, height, width, device="cuda")).half()
            theirs[f"PyTorch {torch.__version__}, {layout}, batches of {batch}"] = looks_per_second(
                run, pictures.to(memory_format=memory_format))

    print(f"Looks a second at {width}x{height} on {ours['gpu']}, in batches of {ours['batch']}")
    for name, rate in (ours["looks_per_second"] | theirs).items():
        print(f"{rate:10,.0f}  {name}")
    print(f"{ours['looks_per_second']['gpu'] / max(theirs.values()):10.2f}  times PyTorch's best")


if __name__ == "__main__":
    main()
