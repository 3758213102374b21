"""Everything the tag recipes learn from, gathered from train splits and fonts into one small file."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vision.imaging import resize
from vision.tags.geometry import cut_view
from vision.training.coco import DataError, Picture, Tag, load_image, read_pictures
from vision.training.tags import real
from vision.training.tags.synthetic.glyphs import CHARACTERS, Lettering, Typeface, from_font

FONTS = Path("/usr/share/fonts")
BACKGROUNDS = 500
KEPT_VIEW = 160  # tags are kept with more margin than the line finder sees, for training to shift and turn
KEPT_SPAN = 1.5
FACE_WIDTH = 128  # of a flat tag, real or synthetic
PRINTED = (
    "LiberationSans-*", "LiberationSansNarrow-*", "LiberationMono-*", "LiberationSerif-Bold",
    "OpenSans-*Bold", "OpenSans-Regular", "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono-Bold",
    "FreeSans*", "Roboto-[RMB]*", "RobotoCondensed-*", "NimbusSans*", "URWGothic-*", "RG2014*",
    "routed-gothic*", "OSP-DIN", "osifont", "OCRB", "BebasNeue-[RB]*", "PT[NS][57][57]F", "Oxygen-Sans*",
    "Play-Bold", "Quicksand-[BM]*", "Tuffy*", "B612-*", "UniversalisADFStd-*Cond", "allerta_*",
    "LeagueSpartan-[MSB]*", "Cabin-[BM]*", "Jura-Bold", "C059-Bold", "YanoneKaffeesatz-[RB]*",
    "Inconsolata", "DejaVuSansCondensed*", "DejaVuSansMono", "DejaVuSerif*Bold", "FreeMonoBold", "FreeSerif",
    "URWBookman-Demi", "PTM75F",
)  # fmt: skip
HANDWRITTEN = (
    "Delphine", "SteveHand", "YuseiMagic-*", "Humor-Sans", "dkg", "dkgBd", "Rufscript010", "Breip",
    "TomsonTalks", "ComicNeue-[BR]*", "BecauseWe*",
)  # fmt: skip


@dataclass
class Photo:
    """Boxes and points are in the pixels of `image`, but a view's box is in those of its close-up."""

    image: np.ndarray
    kind: str  # "animals" (tags unlabelled), "scene", "closeup", "view" (one tag, cut square) or "face"
    tags: list[list[float]] = field(default_factory=list)
    doubtful: list[list[float]] = field(default_factory=list)  # may be a tag, so not background
    animals: list[list[float]] = field(default_factory=list)
    heads: list[list[float]] = field(default_factory=list)
    number: str | None = None
    line: list[list[float]] | None = None  # where a view's number is, in -1..1


@dataclass
class Material:
    lettering: Lettering
    photos: dict[str, list[Photo]]  # by kind

    def pictures(self, kind: str) -> list[Photo]:
        """A farm's own material may hold scenes alone."""
        return self.photos.get(kind) or self.photos["scene"]


def pack(data: Path, fonts: Path, file: Path, backgrounds: int) -> None:
    """`backgrounds` is how many pictures of animals to keep."""
    photos = _real_tags(data)
    if not any(photo.kind == "scene" and photo.tags for photo in photos):
        raise DataError(f"The train split of {data} has no whole picture with a boxed tag.")
    photos += _animals(data, backgrounds)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, photo in enumerate(photos):
            with archive.open(f"{number}.webp", "w") as member:
                Image.fromarray(photo.image).save(member, "WEBP", quality=85 if photo.number else 62)
        archive.writestr("photos.json", json.dumps([asdict(photo) | {"image": None} for photo in photos]))
        for style, patterns in (("printed", PRINTED), ("handwritten", HANDWRITTEN)):
            for path in font_files(fonts, patterns):
                glyphs = list(from_font(path).values())
                buffer = io.BytesIO()
                np.savez(buffer, ink=np.hstack(glyphs) // 32, widths=[glyph.shape[1] for glyph in glyphs])
                archive.writestr(f"{style}/{path.stem}.npz", buffer.getvalue())


def unpack(file: Path) -> Material:
    with zipfile.ZipFile(file) as archive:

        def typefaces(style: str) -> list[Typeface]:
            sheets = [np.load(io.BytesIO(archive.read(n))) for n in archive.namelist() if n.startswith(style)]
            glyphs = [np.hsplit(sheet["ink"] * 36, sheet["widths"].cumsum()[:-1]) for sheet in sheets]
            return [dict(zip(CHARACTERS, map(np.ascontiguousarray, each), strict=True)) for each in glyphs]

        photos: dict[str, list[Photo]] = {}
        for number, fields in enumerate(json.loads(archive.read("photos.json"))):
            image = np.array(Image.open(archive.open(f"{number}.webp")).convert("RGB"))
            photos.setdefault(fields["kind"], []).append(Photo(**fields | {"image": image}))
        return Material(Lettering(typefaces("printed"), typefaces("handwritten")), photos)


def font_files(fonts: Path, patterns: tuple[str, ...]) -> list[Path]:
    found = {path.stem: path for pattern in patterns for path in fonts.rglob(f"{pattern}.[ot]tf")}
    files = [path for name, path in sorted(found.items()) if "Italic" not in name and "Oblique" not in name]
    if not files:
        raise DataError(f"{fonts} holds none of the fonts {', '.join(patterns[:3])}, ...; see docs/tags.md.")
    return files


def _real_tags(data: Path) -> list[Photo]:
    photos = []
    for index, (path, printed) in enumerate(real.read_closeups(data, "train")):
        image = load_image(path)
        box = real.closeup_box(image)
        whole = min(box[0], image.shape[1] - box[2], len(image) - box[3]) > 3
        view = cut_view(image, box, KEPT_SPAN, KEPT_VIEW)
        photos.append(Photo(view, "view", tags=[list(box)] if whole else [], number=printed))
        if index % 2:
            photos.append(shrunk(Photo(image, "closeup", tags=[list(box)]), 192))
    for scene in real.read_scenes(data, "train"):
        image = load_image(scene.path)
        photo = Photo(
            image, "scene" if scene.is_photo else "closeup", tags=[list(box) for box in scene.boxes]
        )
        photos.append(shrunk(photo, 1024 if scene.is_photo else 192))
        for box, number, lines in zip(scene.boxes, scene.numbers, scene.lines, strict=True):
            if number:
                kept = Photo(cut_view(image, box, KEPT_SPAN, KEPT_VIEW), "view", number=number)
                kept.line = kept_line(Tag(box, number, lines)) if lines else None
                # Tags in scenes are few, and nearest to what a barn shows, so each counts several times.
                photos += [kept] * (1 if lines else 4)
    return photos


def kept_line(tag: Tag) -> list[list[float]]:
    """The tag's labelled line as a parallelogram in its kept view."""
    low, high = np.reshape(tag.box, (2, 2))
    a, b, c, d = (np.array(tag.lines[0].corners) - (low + high) / 2) / ((high - low) * KEPT_SPAN / 2)
    return list((np.array([a + b + c + d, b + c - a - d, c + d - a - b]) / 4).tolist())


def animal_pictures(data: Path) -> list[Picture]:
    """Train pictures of animals, but for those that are also scenes of tags, of either split."""
    scenes = {Path(s.source_path).name for split in ("train", "val") for s in real.read_scenes(data, split)}
    splits = [data / name / "train.json" for name in ("animals", "goats")]
    pictures = [picture for split in splits if split.exists() for picture in read_pictures(split)]
    return [picture for picture in pictures if Path(picture.source_path).name not in scenes]


def _animals(data: Path, count: int) -> list[Photo]:
    pictures = animal_pictures(data)
    if not pictures:
        return []
    # Two sources are many frames of one place.
    shares = np.array([0.15 if p.source in ("lk_sheep", "yard_cattle") else 1 for p in pictures])
    chosen = np.random.default_rng(0).choice(
        len(pictures), min(count, len(pictures)), False, shares / shares.sum()
    )
    photos = []
    for picture in (pictures[index] for index in chosen):
        photo = Photo(picture.load(), "animals", animals=picture.boxes().tolist())
        points = [label.keypoints[0] for label in picture.labels if label.keypoints is not None]
        photo.heads = [point[:2].tolist() for point in points if point[2]]
        photo.doubtful = _vivid_spots(photo)
        photos.append(shrunk(photo, 512))
    return photos


def _vivid_spots(photo: Photo) -> list[list[float]]:
    """Many of these animals wear tags that nobody boxed. Most show as small spots of strong colour."""
    chroma = cv2.cvtColor(photo.image, cv2.COLOR_RGB2LAB)[..., 1:]
    around = cv2.merge([cv2.medianBlur(plane, 41) for plane in cv2.split(chroma)])
    vivid = np.linalg.norm(chroma.astype(np.float32) - around, axis=2) > 17
    parts = cv2.connectedComponentsWithStats(vivid.astype(np.uint8))[2][1:]
    return [
        [x - 4, y - 4, x + width + 4, y + height + 4]
        for x, y, width, height, area in sorted(parts.tolist(), key=lambda part: -part[4])
        if area > 14 and max(width, height) < 70
        and any(left < x < right and top < y < foot for left, top, right, foot in photo.animals)
    ][:8]  # fmt: skip


def shrunk(photo: Photo, long_side: int) -> Photo:
    height, width = photo.image.shape[:2]
    scale = min(1, long_side / max(height, width))
    parts = (photo.tags, photo.doubtful, photo.animals, photo.heads)
    tags, doubtful, animals, heads = ((np.array(part) * scale).round(1).tolist() for part in parts)
    image = resize(photo.image, round(width * scale), round(height * scale))
    return Photo(image, photo.kind, tags, doubtful, animals, heads)
