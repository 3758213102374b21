import torch

from vision.imaging import PADDING
from vision.training.tuning.rehearsal import estranged


def test_estranged_crops_are_other_pictures_and_leave_the_taught_ones_alone():
    torch.manual_seed(0)
    taught = torch.rand(8, 3, 64, 64) * 100
    kept, made = taught.clone(), estranged(taught)
    assert torch.equal(taught, kept) and made.shape == taught.shape
    assert made.min() >= 0 and made.max() <= 255
    assert ((made - taught).abs().mean((1, 2, 3)) > 10).all()
    assert (made[1:4, :, -1] == PADDING).all()  # no legs
