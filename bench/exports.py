"""Writes a PyTorch module in each of the forms that runtimes.py loads."""

import logging
import re
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ncnn
import onnx
import pnnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

OPSET = 20
PRODUCTS = ["MatMul", "Gemm"]

Inputs = dict[str, Tensor]


def _transpose(graph: Any, tensor: Any) -> Any:
    """`.mT`, which the exporter lacks."""
    *batch, rows, columns = range(tensor.type().dim())
    return graph.op("Transpose", tensor, perm_i=[*batch, columns, rows])


class _Calibration:
    def __init__(self, examples: Sequence[Inputs]) -> None:
        self.left = [{name: value.numpy() for name, value in one.items()} for one in examples]

    def get_next(self) -> dict[str, Any] | None:
        return self.left.pop() if self.left else None


def _around_concatenations(path: Path) -> list[str]:
    """OpenVINO 2026.5 crashes, in MoveFakeQuantize, if the one with [CLS] is quantised."""
    nodes = onnx.load(path).graph.node
    joined = {name for node in nodes if node.op_type == "Concat" for name in node.input}
    return [node.name for node in nodes if node.op_type == "Concat" or joined & set(node.output)]


def _quantise(exact: Path, examples: Sequence[Inputs]) -> None:
    """Which way is fastest depends on the runtime and on the network."""
    static: dict[str, dict[str, Any]] = {
        "whole.onnx": {"nodes_to_exclude": _around_concatenations(exact)},
        "products.onnx": {
            "op_types_to_quantize": [*PRODUCTS, "Conv", "Relu", "MaxPool"],
            "extra_options": {"OpTypesToExcludeOutputQuantization": PRODUCTS},
        },
    }
    for name, settings in static.items():
        quantization.quantize_static(
            exact,
            exact.with_name(name),
            _Calibration(examples),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            **settings,
        )
    quantization.quantize_dynamic(
        exact, exact.with_name("dynamic.onnx"), op_types_to_quantize=PRODUCTS, per_channel=True
    )


def convert_for_ncnn(exact: Path, shape: Sequence[int]) -> None:
    """Leaves no ncnn.param if the network has a layer that ncnn lacks."""
    description = exact.with_name("ncnn.param")
    with TemporaryDirectory() as folder:
        (Path(folder) / exact.name).symlink_to(exact)  # pnnx writes many files beside it
        targets = [f"ncnnparam={description}", f"ncnnbin={description.with_suffix('.bin')}"]
        command = [pnnx.EXEC_PATH, exact.name, f"inputshape={list(shape)}", "fp16=0", *targets]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    # ncnn has no batch, so taking the batch's one output is nothing.
    description.write_text(
        re.sub(r"(?m)^torch\.unbind(?=.* out0$)", "Noop", description.read_text())
    )
    if ncnn.Net().load_param(str(description)) != 0:
        description.unlink()


def export(
    module: nn.Module,
    examples: Sequence[Inputs],
    folder: Path,
    free_axes: dict[str, dict[int, str]] | None = None,
) -> None:
    """The module gives a tuple. It is traced on the first example, and calibrated on all."""
    warnings.simplefilter("ignore")  # the exporters have much to say
    logging.disable(logging.WARNING)
    folder.mkdir()
    arguments = tuple(examples[0].values())
    torch.onnx.register_custom_op_symbolic("aten::mT", _transpose, OPSET)  # type: ignore[attr-defined]
    torch.onnx.export(
        module,
        arguments,
        folder / "fp32.onnx",
        input_names=list(examples[0]),
        dynamic_axes=free_axes,
        opset_version=OPSET,
        dynamo=False,
    )
    _quantise(folder / "fp32.onnx", examples)
    if free_axes is None:
        convert_for_ncnn(folder / "fp32.onnx", arguments[0].shape)
    module = module.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    traced = torch.jit.trace(module, arguments, check_trace=False)  # type: ignore[no-untyped-call]
    traced.save(folder / "traced.pt")
