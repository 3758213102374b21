"""Real tags have a number but no line. Earlier models supply the line, where they nearly read it."""

from dataclasses import replace
from difflib import SequenceMatcher

import cv2
import numpy as np

from vision.tags.geometry import VIEW_SPAN
from vision.tags.reader import TagReader
from vision.training.tags.material import FACE_WIDTH, KEPT_SPAN, KEPT_VIEW, Material, Photo

LEAST_AGREEMENT = 0.7
_MARGIN = (1 - 1 / KEPT_SPAN) * KEPT_VIEW / 2
KEPT_BOX = (_MARGIN, _MARGIN, KEPT_VIEW - _MARGIN, KEPT_VIEW - _MARGIN)


def with_lines(material: Material, reader: TagReader) -> Material:
    views = []
    for view in material.photos.get("view", []):
        if view.line:
            views.append(view)
            continue
        guess = reader.read(view.image, KEPT_BOX).guess
        if SequenceMatcher(None, guess or "", view.number or "").ratio() >= LEAST_AGREEMENT:
            line = reader.find_lines(view.image, KEPT_BOX)[0][0].frame * VIEW_SPAN / KEPT_SPAN
            views.append(replace(view, line=line.tolist()))
    faces = [_face(view) for view in views if view.tags and view.line and abs(view.line[1][1]) < 0.04]
    return Material(material.lettering, material.photos | {"view": views, "face": faces})


def _face(view: Photo) -> Photo:
    """A whole, level close-up as its outline beside its ink, for the generator to colour and pose."""
    left, top, right, foot = view.tags[0]
    size = (FACE_WIDTH, min(2 * FACE_WIDTH, round(FACE_WIDTH * (foot - top) / (right - left))))
    start, stop = round(KEPT_BOX[0]), round(KEPT_BOX[2])
    grey = cv2.resize(view.image[start:stop, start:stop, 1], size, interpolation=cv2.INTER_CUBIC)
    closed = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13)))
    plastic = (closed > 0.45 * np.percentile(closed, 80)).astype(np.uint8) * 255
    ink = np.clip((1 - grey / np.maximum(closed, 1)) * 1.5 - 0.1, 0, 1) * plastic
    centre, along, down = np.array(view.line) * KEPT_SPAN / 2
    half = np.abs([along[0], down[1]])
    corners = (np.array([centre - half, centre + half]) + 0.5) * size
    sheet = np.hstack([plastic, ink.astype(np.uint8)])[..., None]
    return Photo(sheet, "face", tags=[corners.ravel().tolist()], number=view.number)
