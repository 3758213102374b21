import cv2
import numpy as np

from vision.teaching.likeness import Look, groups


def scene(seed):
    blocks = np.random.default_rng(seed).integers(256, size=(9, 16, 3), dtype=np.uint8)
    return cv2.resize(blocks, (320, 180), interpolation=cv2.INTER_NEAREST)


def test_near_duplicates_are_grouped_with_the_sharpest_first():
    images = [cv2.blur(scene(1), (5, 5)), scene(1), scene(1) // 4, scene(2)]
    found = groups(Look.of(image, t) for t, image in enumerate(images))
    assert [[look.moment for look in group][0] for group in found] == [1, 3]
    assert len(found[0]) == 3


def test_the_same_walls_an_hour_later_are_another_frame():
    assert len(groups([Look.of(scene(1), 0), Look.of(scene(1), 3600)])) == 2
