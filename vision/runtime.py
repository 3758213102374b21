"""A model is an ONNX file beside a JSON card. This loads one and runs it."""

import hashlib
import json
import os
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from vision.batching import SharedRuns

WEIGHTS = Path(__file__).parent / "weights"
GPU, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"

_seconds: defaultdict[str, float] = defaultdict(float)


class ModelError(Exception):
    """A model that cannot be used; the message is one line for the user."""


def card_path(model: Path) -> Path:
    return model.with_suffix(".json")


def bundled(name: str) -> Path:
    return WEIGHTS / f"{name}.onnx"


def read_card(model: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(card_path(model).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{model} needs a readable model card at {card_path(model)}.") from error


def take_seconds() -> dict[str, float]:
    """How long each model has run since this was last asked."""
    return {name: _seconds.pop(name) for name in list(_seconds)}


def device() -> str:
    """`auto` takes a GPU if one works. `cuda` and `cpu` take nothing else."""
    asked = os.environ.get("BELLWETHER_DEVICE", "").strip().lower() or "auto"
    if asked not in ("auto", "cpu", "cuda"):
        raise ModelError("BELLWETHER_DEVICE must be auto, cpu or cuda.")
    return asked


def _no_gpu(cause: str) -> ModelError:
    return ModelError(f"BELLWETHER_DEVICE is cuda, but the models would run on the CPU: {cause}.")


@cache
def _load_cuda() -> None:
    """From NVIDIA's Python packages, where the system would not find them. Complaints go to stdout."""
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()


def _providers() -> list[str]:
    if device() != "cpu" and GPU in onnxruntime.get_available_providers():
        _load_cuda()
        return [GPU, CPU]
    if device() == "cuda":
        raise _no_gpu("onnxruntime-gpu is not installed, or onnxruntime has overwritten it")
    return [CPU]


def _cores() -> int:
    """Those that this process may use: in a container, often far fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def halved(path: Path) -> bytes:
    """The model in FP16, with the same inputs and outputs."""
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16

    return bytes(convert_float_to_float16(onnx.load(path), keep_io_types=True).SerializeToString())


class Model:
    """The bundled model called `name`, or the file at `path` in its place."""

    def __init__(self, name: str, path: Path | None = None) -> None:
        self.name = name
        self.path = path or bundled(name)
        self.card = read_card(self.path)
        if self.card.get("name") != name:
            raise ModelError(f"{self.path} is not a {name} model: its card says {self.card.get('name')}.")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _cores()
        # Several models take turns on the same cores, so an idle one must not spin.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it keeps a plan and its memory for each size of input
        providers = _providers()
        # By default cuDNN tries every algorithm for each new shape, and batches come in many lengths.
        settings = [{"cudnn_conv_algo_search": "HEURISTIC"} if name == GPU else {} for name in providers]
        try:
            graph = halved(self.path) if GPU in providers and self.card.get("half_precision") else self.path
            with redirect_stdout(sys.stderr):  # where it announces a fall back to the CPU
                self._session = onnxruntime.InferenceSession(graph, options, providers, settings)
        except ModuleNotFoundError as error:
            raise ModelError(f"A GPU needs the package {error.name}. Run docker/use-gpu again.") from error
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"{self.path} is not a usable ONNX model.") from error
        if device() == "cuda":
            if self.provider != GPU:
                raise _no_gpu("CUDA did not start. Check the NVIDIA driver with nvidia-smi")
            # Otherwise a GPU that fails later is silently replaced by the CPU.
            self._session.disable_fallback()
        self._shared_runs = SharedRuns(self._run)
        # A CPU gains nothing by batches, and other people's models may take only one picture.
        self.takes_batches = self.provider == GPU and bool(self.card.get("half_precision"))

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()[:12]

    @property
    def provider(self) -> str:
        """The execution provider really in use."""
        return str(self._session.get_providers()[0])

    def run(self, batch: np.ndarray) -> list[np.ndarray]:
        return self._shared_runs(batch) if self.takes_batches else self._run(batch)

    def _run(self, batch: np.ndarray) -> list[np.ndarray]:
        started = time.perf_counter()
        outputs = self._session.run(None, {self._session.get_inputs()[0].name: batch})
        _seconds[self.name] += time.perf_counter() - started
        return list(outputs)
