"""Turns a user's Ultralytics checkpoint into a model that Bellwether serves."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from vision.results import KEYPOINTS
from vision.runtime import ModelError
from vision.training.behaviour.yolo_recipe import CARD as POSE_CARD
from vision.training.cards import DETECTOR_CARD
from vision.training.export import export
from vision.training.ultralytics_import import import_ultralytics

LIVESTOCK = {"goat", "sheep", "cow", "cattle", "calf", "lamb"}
POSE_SIDE = 256


class Served(nn.Module):
    def __init__(self, yolo: Any, classes: list[int]) -> None:
        super().__init__()
        self.yolo, self.classes, head = yolo, classes, yolo.model[-1]
        head.export, head.dynamic, head.format, head.xyxy = True, True, "onnx", True
        head.postprocess = _every_cell  # a head without NMS would otherwise keep only its best few

    def cells(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """N x (box, classes, keypoints) x cells, and each cell's score among the wanted classes."""
        found = self.yolo(pixels.permute(0, 3, 1, 2).float() / 255)
        return found, found[:, [4 + number for number in self.classes]].amax(1)


def _every_cell(found: torch.Tensor) -> torch.Tensor:
    return found.transpose(1, 2)


class Boxes(Served):
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found, scores = self.cells(pixels)
        return found[:, :4].transpose(1, 2), scores


class Pose(Served):
    def __init__(self, yolo: Any, classes: list[int], order: list[int], side: int) -> None:
        super().__init__(yolo, classes)
        self.order = [max(number - 1, 0) for number in order]
        self.register_buffer("scale", torch.tensor([[1 / side, 1 / side, float(n > 0)] for n in order]))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        (found, scores), head = self.cells(pixels), self.yolo.model[-1]
        best = scores.argmax(1)[:, None, None].expand(-1, head.nk, 1)
        points = found[:, 4 + head.nc :].gather(2, best).reshape(-1, *head.kpt_shape)[:, self.order]
        if head.kpt_shape[1] == 2:  # it has no confidences
            points = torch.cat([points, torch.ones_like(points[..., :1])], 2)
        return points * self.scale


def convert(
    source: Path, out: Path, classes: list[str] | None, order: list[int] | None, side: int | None
) -> str:
    """Loading a checkpoint runs code from it, so this is for the command line and never for an upload."""
    if not source.is_file():  # Ultralytics would try to download it
        raise ModelError(f"There is no file at {source}.")
    try:
        yolo, _ = import_ultralytics().nn.tasks.load_checkpoint(str(source.resolve()))
    except ModuleNotFoundError:
        raise
    except Exception as error:  # unpickling can fail in any way
        raise ModelError(f"{source} is not an Ultralytics checkpoint.") from error
    head = type(yolo.model[-1]).__name__
    detects = head in ("Detect", "v10Detect")
    if not (detects or head.startswith("Pose")):
        raise ModelError(f"{source} has a {head} head. Only YOLO detectors and pose models are served.")
    names = {number: str(name).lower() for number, name in dict(yolo.names).items()}
    wanted = {name.lower() for name in classes or LIVESTOCK & set(names.values()) or names.values()}
    if unknown := wanted - set(names.values()):
        raise ModelError(f"{source} has no class {min(unknown)}. It has: {', '.join(names.values())}.")
    chosen, stride = [number for number, name in names.items() if name in wanted], int(yolo.stride.max())
    trained_at = yolo.args.get("imgsz")
    side = side or (trained_at if detects and isinstance(trained_at, int) else POSE_SIDE)
    if side % 32 or stride > 32:
        raise ModelError("The size must be a multiple of 32, and the network's stride at most 32.")
    origin = {"network": f"Ultralytics, from {source.name}", "training_data": ["not recorded"]}
    origin["recipe"] = [f"bellwether convert model, keeping the classes {', '.join(sorted(wanted))}"]
    example = torch.zeros(2, side, side, 3, dtype=torch.uint8)
    if detects:
        card: dict[str, Any] = DETECTOR_CARD | origin
        card |= {"input": card["input"] | {"long_side": side}, "thresholds": {"score": 0.25, "max_iou": 0.7}}
        export(Boxes(yolo, chosen), example[:1], [0, 1, 2], out, card)
        return "detector"
    card = POSE_CARD | origin
    card["input"] = card["input"] | {"size": side}
    export(Pose(yolo, chosen, _checked(order, yolo.model[-1].kpt_shape[0]), side), example, [0], out, card)
    return "pose"


def _checked(order: list[int] | None, points: int) -> list[int]:
    order = order or list(range(1, points + 1))
    if len(order) != len(KEYPOINTS) or not all(0 <= number <= points for number in order):
        raise ModelError(
            f"The model has {points} keypoints. Give --keypoints with its number for each of these, "
            f"counting from 1, or 0 for none: {', '.join(KEYPOINTS)}."
        )
    return order
