"""Fine-tunes the tag models on one farm's tags, mixed with synthetic ones."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from torch import nn

from vision.tags.geometry import VIEW_SPAN, cut_view
from vision.tags.reader import TagReader
from vision.training.coco import DataError, Picture, Tag
from vision.training.tags import material, parts, recipes
from vision.training.tags.material import KEPT_SPAN, KEPT_VIEW, Material, Photo
from vision.training.tags.networks import Reading
from vision.training.tags.synthetic.glyphs import Lettering, Typeface, from_font

FINDER_SHARE = 0.3  # of the time, if there are whole frames with tags
MOST_SCENES = 300


def tune_tags(pictures: list[Picture], minutes: float, folder: Path) -> list[nn.Module]:
    """Returns the trained parts. Their checkpoints go in `folder`."""
    reader, photos = TagReader(), dict[str, list[Photo]](scene=[], view=[])
    for picture in reversed(pictures):
        image = picture.load()
        photos["view"] += [view for tag in picture.tags if (view := _view(image, tag, reader))]
        if len(photos["scene"]) < MOST_SCENES:
            boxes = [list(tag.box) for tag in picture.tags]
            whole = Photo(image, "scene" if picture.exhaustive else "closeup", boxes)
            whole.animals = picture.boxes().tolist()
            photos["scene"].append(material.shrunk(whole, 1024))
    printed = _typefaces(material.PRINTED)
    stock = Material(Lettering(printed, _typefaces(material.HANDWRITTEN) or printed), photos)
    share = FINDER_SHARE if any(picture.exhaustive for picture in pictures) else 0
    finder, reading = (parts.build(name, paper=False) for name in ("finder", "reading"))
    assert isinstance(reading, Reading)
    trained = []
    if share:
        parts.load_bundled(finder)
        trained.append(recipes.train_finder(finder, stock, minutes * share, 0, folder / "finder", True))
    parts.load_bundled(reading)
    trained.append(recipes.train_reading(reading, stock, minutes * (1 - share), 0, folder / "reading", True))
    return trained


def _view(image: np.ndarray, tag: Tag, reader: TagReader) -> Photo | None:
    """People give a tag's number and not its place, so the bundled line finder says where it is."""
    if not tag.number:
        return None
    if tag.lines:
        line = material.kept_line(tag)
    elif ways := reader.find_lines(image, tag.box):
        line = (ways[0][0].frame * VIEW_SPAN / KEPT_SPAN).tolist()
    else:
        return None
    return Photo(cut_view(image, tag.box, KEPT_SPAN, KEPT_VIEW), "view", number=tag.number, line=line)


def _typefaces(patterns: tuple[str, ...]) -> list[Typeface]:
    """A server may have no fonts, but matplotlib comes with the `train` extra and brings DejaVu."""
    plotting = find_spec("matplotlib")
    folders = [material.FONTS, *([Path(plotting.origin).parent] if plotting and plotting.origin else [])]
    files: dict[str, Path] = {}
    for folder in folders:
        with suppress(DataError):
            files |= {path.stem: path for path in material.font_files(folder, patterns)}
    return [from_font(path) for path in files.values()]
