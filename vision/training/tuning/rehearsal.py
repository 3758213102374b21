"""Synthetic animals unlike a farm's own, on which a tuned classifier is held to the bundled one's answers."""

import torch
from torch.nn import functional

from vision.imaging import PADDING


@torch.no_grad()
def estranged(pixels: torch.Tensor) -> torch.Tensor:
    """N x 3 x side x side crops, legless like lying animals, turned, blended and given other colours."""
    count, _, side, _ = pixels.shape

    def between(low: float, high: float) -> torch.Tensor:
        return pixels.new_empty(count, 1, 1, 1).uniform_(low, high)

    height = int(side * torch.empty(()).uniform_(0.45, 0.8))
    above = (side - height) // 2
    bodies = pixels[: count // 2, :, side // 10 :][:, :, :height]
    pixels = torch.cat(
        [functional.pad(bodies, (0, 0, above, side - height - above), value=PADDING), pixels[count // 2 :]]
    )
    pixels[-(count // 4) :] = pixels[-(count // 4) :].rot90(int(torch.randint(1, 4, ())), (2, 3)).clone()
    pixels = torch.lerp(pixels, pixels.roll(1, 0), between(0, 0.4) * (between(0, 1) < 0.4))
    patches = functional.interpolate(pixels.new_empty(count, 3, 5, 5).normal_(1, 0.25), side, mode="bicubic")
    tint = pixels.new_empty(count, 3, 1, 1).normal_(PADDING + 20, 20)
    coloured = ((pixels - PADDING) * patches * between(0.8, 2) + tint).clamp(0, 255)
    return torch.where(pixels == PADDING, pixels, coloured).contiguous(memory_format=torch.channels_last)
