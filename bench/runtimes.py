"""Other runtimes, each set up to run an exported network as fast as it can.

Each is imported only when it is asked for, so that none pays for another's start or memory.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Network = Callable[..., list[NDArray[Any]]]

# The forms of a network that exports.py writes, and that a runtime is tried on.
QUANTISED = ["whole.onnx", "products.onnx", "dynamic.onnx"]
FORMS = {
    "fp32": {
        "PyTorch": ["traced.pt", "frozen.pt"],
        "ONNX Runtime": ["fp32.onnx"],
        "OpenVINO": ["fp32.onnx"],
        "ncnn": ["ncnn.param"],
    },
    "int8": {"ONNX Runtime": QUANTISED, "OpenVINO": QUANTISED},
}

WITHOUT_AVX2_SWITCH = {"ONNX Runtime", "ncnn"}
HELD_TO_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


def _pytorch(path: Path, threads: int) -> Network:
    import torch

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    module = torch.jit.load(path.with_name("traced.pt"))  # type: ignore[no-untyped-call]
    if path.name == "frozen.pt":  # folds batch norm and fuses layers, and cannot be saved
        module = torch.jit.optimize_for_inference(module)
    return lambda *inputs: [output.numpy() for output in module(*map(torch.from_numpy, inputs))]


def _onnxruntime(path: Path, threads: int) -> Network:
    import onnxruntime as runtime

    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads would go on spinning into the next runtime's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [argument.name for argument in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def _openvino(path: Path, threads: int) -> Network:
    modules: dict[str, Any] = sys.modules
    modules["openvino_telemetry"] = None  # or importing it would report to its maker
    import openvino as runtime

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",  # it would choose bf16 by itself
        "ENABLE_CPU_PINNING": False,  # pinning would outlast its turn
    }
    request = runtime.Core().compile_model(path, "CPU", settings).create_infer_request()
    return lambda *inputs: list(request.infer(inputs, share_inputs=True).to_tuple())


def _ncnn(path: Path, threads: int) -> Network:
    import ncnn as runtime

    network = runtime.Net()
    network.opt.num_threads = threads
    network.opt.use_bf16_storage = network.opt.use_fp16_storage = False
    network.load_param(str(path))
    network.load_model(str(path.with_suffix(".bin")))

    def run(batch: Floats) -> list[Floats]:
        with network.create_extractor() as extractor:
            extractor.input("in0", runtime.Mat(batch[0]).clone())
            return [np.array(extractor.extract("out0")[1])]

    return run


LOADERS = {"PyTorch": _pytorch, "ONNX Runtime": _onnxruntime, "OpenVINO": _openvino, "ncnn": _ncnn}
