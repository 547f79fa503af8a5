"""The shipped networks. Their files are ONNX, which holds numbers and a graph but no code."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from segengine.arrays import Floats
from segengine.jit import kernel

WEIGHTS = Path(__file__).parent / "weights"

Cues = np.ndarray
"""(C, H, W) int8: a network's input times CUE_SCALE. Training stores the very same numbers."""

CUE_SCALE = 32


class Network:
    """Safe to call from several threads. Each call runs on its own thread alone, so its result is always the same."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        # For Windows, which does not heed the variable that the package sets.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Every frame has its own size, and a plan of memory for each would pile up.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session: Any = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])

    def __call__(self, cues: Cues) -> Floats:
        """(H, W)."""
        return np.asarray(self._session.run(None, {"cues": cues[None]})[0][0, 0], np.float32)


@cache
def shipped(name: str) -> Network:
    return Network(WEIGHTS / f"{name}.onnx")


def put(cues: Cues, channel: int, plane: np.ndarray, scale: float = 1.0) -> None:
    """Store `plane * scale` as one channel."""
    _quantise(
        np.ascontiguousarray(plane, np.float32).reshape(-1), np.float32(scale * CUE_SCALE), cues[channel].reshape(-1)
    )


@kernel
def _quantise(values: Floats, scale: np.float32, out: Cues) -> None:
    limit = np.float32(127)
    for i in range(values.size):
        out[i] = np.int8(np.rint(min(max(values[i] * scale, -limit), limit)))
