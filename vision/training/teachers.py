"""Large pretrained models that add labels which the data lacks. All they add is model-labelled."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from vision.detection.boxes import Detections, areas, intersections, iou, merge_overlaps
from vision.imaging import resize
from vision.training.coco import Label
from vision.training.layers import normalise
from vision.training.loop import mixed_precision

DETR_SIDE = 736
SAM = "facebook/sam2.1-hiera-tiny"
SAM_SIDE = 512  # half of what it was trained at: a quarter of the cost, and enough for an outline


def missing_boxes(image: np.ndarray, known: np.ndarray) -> list[Label]:
    """DETR's boxes for the animals that `known` leaves out; doubtful unless it is sure."""
    # DETR knows no goats, and calls them any of these.
    found = _find(image, {"sheep": 1, "cow": 1, "horse": 0.5, "dog": 0.5}, 0.15)
    if len(known) and len(found):
        found = found[iou(found.boxes, known).max(axis=1) < 0.5]
    inside_known = intersections(found.boxes, known).max(axis=1, initial=0) > 0.85 * areas(found.boxes)
    return [
        Label((box[0], box[1], box[2], box[3]), doubtful=bool(score < 0.9 or inside))
        for box, score, inside in zip(found.boxes.tolist(), found.scores, inside_known, strict=True)
    ]


def stranger_boxes(image: np.ndarray) -> list[Label]:
    """DETR's boxes for the creatures in a picture that is known to hold no livestock."""
    found = _find(image, dict.fromkeys(("horse", "bird", "person", "dog", "cat"), 1), 0.9)
    return [Label((box[0], box[1], box[2], box[3])) for box in found.boxes.tolist()]


def _find(image: np.ndarray, weights: dict[str, float], least: float) -> Detections:
    model = _detr()
    height, width = image.shape[:2]
    scale = DETR_SIDE / max(height, width)
    pixels = _pixels(resize(image, round(width * scale), round(height * scale)))
    with torch.inference_mode(), mixed_precision():
        hidden = model.model(pixel_values=pixels).last_hidden_state[0].float()
    with torch.inference_mode():
        chances = model.class_labels_classifier(hidden).softmax(-1)
        centres, sizes = model.bbox_predictor(hidden).sigmoid().split(2, dim=1)
    scores = sum(weight * chances[:, model.config.label2id[name]] for name, weight in weights.items())
    corners = torch.cat([centres - sizes / 2, centres + sizes / 2], 1).clamp(0, 1).numpy()
    found = Detections(corners * [width, height, width, height], np.asarray(scores))
    return merge_overlaps(found[(found.scores > least) & (areas(found.boxes) > 16)], 0.6)


def outlines(image: np.ndarray, boxes: np.ndarray) -> list[list[list[float]]]:
    """SAM's polygons for each box; none where it is unsure or its mask does not fit the box."""
    size = image.shape[1], image.shape[0]
    prompts = torch.from_numpy(boxes * SAM_SIDE / np.tile(size, 2)).float()[None]
    with torch.inference_mode():
        pixels = _pixels(resize(image, SAM_SIDE, SAM_SIDE))
        output = _sam()(pixel_values=pixels, input_boxes=prompts, multimask_output=False)
    found: list[list[list[float]]] = []
    for box, logits, quality in zip(boxes, output.pred_masks[0, :, 0], output.iou_scores[0], strict=True):
        mask = (cv2.resize(logits.numpy(), size, interpolation=cv2.INTER_CUBIC) > 0).astype(np.uint8)
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        polygon = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 0.8, True) if contours else None
        if polygon is None or quality < 0.8:
            found.append([])
            continue
        points = polygon.reshape(-1, 2)
        fits = iou(np.r_[points.min(axis=0), points.max(axis=0)][None], box[None])[0, 0] > 0.75
        found.append([points.ravel().tolist()] if fits else [])
    return found


def _pixels(image: np.ndarray) -> torch.Tensor:
    return normalise(torch.from_numpy(image).permute(2, 0, 1)[None])


@cache
def _detr() -> Any:
    return transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()


@cache
def _sam() -> Any:
    config = transformers.Sam2Config.from_pretrained(SAM)
    config.vision_config.backbone_config.image_size = [SAM_SIDE, SAM_SIDE]
    config.vision_config.backbone_feature_sizes = [[SAM_SIDE // stride] * 2 for stride in (4, 8, 16)]
    config.prompt_encoder_config.image_size = SAM_SIDE
    return transformers.Sam2Model.from_pretrained(SAM, config=config).eval()
