"""Networks on ONNX Runtime."""

import os
from collections.abc import Mapping
from pathlib import Path

from flatleaf import ModelUnavailable
from flatleaf.backend import Precision
from flatleaf.cache import derived
from flatleaf.errors import describe
from flatleaf.geometry import Array

# ONNX Runtime reads this as it loads. A scan contacts nobody.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

ERRORS_ONLY = 3
ARENA_BYTES = 256 << 20

# Each network would keep an arena of its own, in pieces that inputs of other sizes fit badly.
# In one piece, freed tensors join up again, and what is never used takes no memory.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({"initial_chunk_size_bytes": ARENA_BYTES}),
)


class OnnxNetwork:
    def __init__(self, path: Path, precision: Precision) -> None:
        options = onnxruntime.SessionOptions()
        # Separate pages and batches keep the cores busier than threads within a network do.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # No two inputs have the same shape, so a plan of the last one's memory is of no use.
        options.enable_mem_pattern = False
        options.log_severity_level = ERRORS_ONLY
        options.add_session_config_entry("session.use_env_allocators", "1")
        # Without this, 8-bit products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        try:
            graph = derived(path, "int8 1", _quantised) if precision == "reduced" else path
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no base class.
            raise ModelUnavailable(f"{path} cannot be loaded ({describe(error)})") from error
        self._input: str = self._session.get_inputs()[0].name
        self.metadata: Mapping[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Array) -> list[Array]:
        return list(self._session.run(None, {self._input: batch}))


def _quantised(path: Path) -> bytes:
    import onnx

    from flatleaf_backends.cpu.int8 import quantise

    return bytes(quantise(onnx.load(path)).SerializeToString())
