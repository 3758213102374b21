"""Finds goats, sheep and cattle in a picture. Telling them apart is the classifier's job."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from vision.depth.estimated import EstimatedDepth
from vision.depth.sources import DepthError, DepthSource, Shot
from vision.depth.supplied import SuppliedDepth
from vision.detection.boxes import Detections
from vision.detection.dense import best_boxes
from vision.imaging import letterbox
from vision.runtime import Model, ModelError, bundled

BUNDLED = {"rgb": "detector", "fusion": "detector_fusion"}
_GPU_BATCH = 16


class AnimalDetector:
    def __init__(
        self, path: Path | None = None, min_score: float | None = None, depth: Path | None = None
    ) -> None:
        """`path` is an ONNX file or a name in BUNDLED. `depth` is an ONNX file or a folder of maps."""
        self.model = Model("detector", bundled(BUNDLED[str(path)]) if str(path) in BUNDLED else path)
        self.min_score: float = self.model.card["thresholds"]["score"] if min_score is None else min_score
        self.depth: DepthSource | None = None
        if self.model.card["input"].get("depth"):
            self.depth = _open_depth(depth)
        elif depth:
            raise ModelError(
                f"The detector {self.model.path.name} uses no depth. Choose the detector `fusion`."
            )
        self.models = [self.model, *(self.depth.models if self.depth else [])]

    @property
    def batch(self) -> int:
        """How many frames of one video to detect at once."""
        return _GPU_BATCH if self.model.takes_batches else 1

    def detect(
        self, image: np.ndarray, min_score: float | None = None, shot: Shot | None = None
    ) -> Detections:
        return self.detect_all([image], min_score, [shot])[0]

    def detect_all(
        self, images: Sequence[np.ndarray], min_score: float | None, shots: Sequence[Shot | None]
    ) -> list[Detections]:
        """Pictures of one size, in one run of the model."""
        inputs, backs = zip(*map(self.prepare, images, shots, strict=True), strict=True)
        least = self.min_score if min_score is None else min_score
        max_iou = self.model.card["thresholds"]["max_iou"]
        return [
            best_boxes(boxes, scores, backs[0], images[0].shape, least, max_iou)
            for boxes, scores in zip(*self.model.run(np.stack(inputs))[:2], strict=True)
        ]

    def prepare(self, image: np.ndarray, shot: Shot | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The network's input, with depth as a fourth channel if it takes one, and the factors back."""
        return network_input(image, self.model.card["input"]["long_side"], self.depth, shot)

    def look(self, image: np.ndarray, shot: Shot | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The picture and its depth as the network gets them, unpadded, and its gate on them (0..1)."""
        pixels, back = self.prepare(image, shot)
        gates = self.model.run(pixels[None])[2:]
        if not gates:
            raise ModelError(f"The detector {self.model.path.name} has no reliability gate.")
        inside = unpadded(image, back)
        return pixels[inside], cv2.resize(gates[0][0, 0], (pixels.shape[1], pixels.shape[0]))[inside]


def network_input(
    image: np.ndarray, long_side: int, depth: DepthSource | None, shot: Shot | None = None
) -> tuple[np.ndarray, np.ndarray]:
    pixels, back = letterbox(image, long_side)
    if depth is None:
        return pixels, back
    near = cv2.convertScaleAbs(depth.nearness(pixels[unpadded(image, back)], shot), alpha=255)
    below, right = pixels.shape[0] - near.shape[0], pixels.shape[1] - near.shape[1]
    joined = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    joined[..., 3] = cv2.copyMakeBorder(near, 0, below, 0, right, cv2.BORDER_REPLICATE)  # no false boundary
    return joined, back


def unpadded(image: np.ndarray, back: np.ndarray) -> tuple[slice, slice]:
    """Where `image` lies in the network's input."""
    return slice(round(image.shape[0] / back[1])), slice(round(image.shape[1] / back[0]))


def _open_depth(path: Path | None) -> DepthSource:
    if path and not path.exists():
        raise DepthError(f"There is no depth model or folder of depth maps at {path}.")
    return SuppliedDepth(path) if path and path.is_dir() else EstimatedDepth(path)
