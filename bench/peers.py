"""Other runtimes, each set up to run a PyTorch module as fast as it can."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

Floats = NDArray[np.float32]
Run = Callable[[], Floats]

OPSET = 20


def _transpose(graph: Any, tensor: Any) -> Any:
    """`.mT`, which the exporter lacks."""
    *batch, rows, columns = range(tensor.type().dim())
    return graph.op("Transpose", tensor, perm_i=[*batch, columns, rows])


@dataclass
class Job:
    """A module, its input, and how it is to be run."""

    module: nn.Module
    example: Tensor
    precision: str
    threads: int
    folder: Path

    @cached_property
    def onnx(self) -> Path:
        """The module as an ONNX file; in int8, statically quantised on its own input."""
        exact, quantised = self.folder / "fp32.onnx", self.folder / "int8.onnx"
        torch.onnx.register_custom_op_symbolic("aten::mT", _transpose, OPSET)  # type: ignore[attr-defined]
        torch.onnx.export(
            self.module,
            (self.example,),
            exact,
            input_names=["x"],
            opset_version=OPSET,
            dynamo=False,
        )
        if self.precision == "fp32":
            return exact

        from onnxruntime import quantization

        class Inputs:
            def __init__(self, example: Tensor) -> None:
                self.left = [{"x": example.numpy()}]

            def get_next(self) -> dict[str, Floats] | None:
                return self.left.pop() if self.left else None

        quantization.quantize_static(
            exact,
            quantised,
            Inputs(self.example),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
        return quantised


def pytorch(job: Job) -> list[Run]:
    """Eager, and frozen by TorchScript, which folds batch norm and fuses layers."""
    torch.set_num_threads(job.threads)
    eager = job.module.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    traced = torch.jit.trace(eager, job.example, check_trace=False)  # type: ignore[no-untyped-call]
    frozen = torch.jit.optimize_for_inference(traced)

    def runner(module: Callable[[Tensor], Tensor]) -> Run:
        return lambda: module(job.example).numpy()

    return [runner(eager), runner(frozen)]


def onnxruntime(job: Job) -> list[Run]:
    import onnxruntime as runtime

    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = job.threads
    # Its threads would go on spinning into the next runtime's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = runtime.InferenceSession(job.onnx, options, providers=["CPUExecutionProvider"])
    return [lambda: session.run(None, {"x": job.example.numpy()})[0]]


def openvino(job: Job) -> list[Run]:
    modules: dict[str, Any] = sys.modules
    modules["openvino_telemetry"] = None  # or importing it would report to its maker
    import openvino as runtime

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": job.threads,
        "INFERENCE_PRECISION_HINT": "f32",  # it would choose bf16 by itself
        "ENABLE_CPU_PINNING": False,  # pinning would outlast its turn
    }
    request = runtime.Core().compile_model(job.onnx, "CPU", settings).create_infer_request()
    return [lambda: request.infer([job.example.numpy()], share_inputs=True)[0]]


PEERS = {"pytorch": pytorch, "onnxruntime": onnxruntime, "openvino": openvino}
