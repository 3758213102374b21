"""The one training loop: runs for a set time, averages the weights, and resumes from a checkpoint."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn
from tqdm import tqdm

from vision.training.cpu_paths import CpuPaths

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHECKPOINT_SECONDS = 60
WARM_UP_SHARE = 0.04
clock = time.monotonic  # what the minutes are counted by


class Step(NamedTuple):
    name: str
    number: int
    seconds: float  # spent on this network, over all resumed runs
    loss: float
    rate: float


_watcher: ContextVar[Callable[[Step], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Callable[[Step], None]) -> Iterator[None]:
    """Tells `watcher` of each step of whichever recipe runs inside. It may raise, to stop the training."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def fit[Network: nn.Module](
    network: Network,
    batches: Iterable[Any],
    loss_of: Callable[[Network, Any], torch.Tensor],
    minutes: float,
    rate: float,
    backbone_rate: float | None = None,
    checkpoint: Path | None = None,
    name: str = "training",
    make_optimiser: Callable[[nn.Module, float, float], torch.optim.Optimizer] | None = None,
    exact_steps: int | None = None,
) -> Network:
    """Returns a running average of `network`. `batches` is endless; `loss_of` runs under autocast.

    `exact_steps` takes the place of `minutes`, and of shortcuts that would favour one network over another.
    """
    network.to(DEVICE).train()
    make_optimiser = make_optimiser or _optimiser
    optimiser = make_optimiser(network, rate, rate if backbone_rate is None else backbone_rate)
    average = copy.deepcopy(network).eval()
    cpu_paths = CpuPaths(network) if DEVICE.type == "cpu" else None
    parts: dict[str, Any] = {"network": network, "average": average, "optimiser": optimiser}
    steps, spent = 0, 0.0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        for key, part in parts.items():
            part.load_state_dict(saved[key])
        steps, spent = saved["steps"], saved["spent"]
    live, averaged = _floats(network), _floats(average)
    budget, started, saved_at = exact_steps or minutes * 60, clock() - spent, spent
    with tqdm(desc=name, total=round(budget), mininterval=5, bar_format="{l_bar}{bar}| {postfix}") as bar:
        for batch in batches:
            spent = steps if exact_steps else clock() - started
            if spent >= budget and steps:
                break
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * _schedule(spent / budget)
            if cpu_paths and not exact_steps:
                cpu_paths.before_step(steps)
            with mixed_precision():
                loss = loss_of(network, batch)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            steps += 1
            torch._foreach_lerp_(averaged, live, max(0.002, 10 / (steps + 9)))
            if watcher := _watcher.get():
                watcher(Step(name, steps, spent, loss.item(), optimiser.param_groups[-1]["lr"]))
            if steps % 10 == 1:
                bar.set_postfix_str(f"step {steps}, loss {loss.item():.3f}", refresh=False)
                bar.update(min(int(spent), bar.total) - bar.n)
            if checkpoint and spent - saved_at > CHECKPOINT_SECONDS:
                state = {key: part.state_dict() for key, part in parts.items()}
                torch.save(state | {"steps": steps, "spent": spent}, checkpoint.with_suffix(".partial"))
                checkpoint.with_suffix(".partial").replace(checkpoint)
                saved_at = spent
        bar.update(bar.total - bar.n)
    return average


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_has_bfloat16())


def _optimiser(network: nn.Module, rate: float, backbone_rate: float) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            peak = backbone_rate if "backbone." in name else rate
            groups.setdefault((peak, 0.05 if parameter.ndim > 1 else 0.0), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": group, "peak": peak, "weight_decay": decay} for (peak, decay), group in groups.items()],
        fused=True,
    )


def _schedule(progress: float) -> float:
    warm_up = min(1.0, 0.05 + progress / WARM_UP_SHARE)
    return warm_up * (0.02 + 0.49 * (1 + math.cos(math.pi * min(progress, 1.0))))


def _floats(network: nn.Module) -> list[torch.Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]


def _has_bfloat16() -> bool:
    if DEVICE.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())
