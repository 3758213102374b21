from pathlib import Path

from django.conf import settings
from django.db import models


class BucketFile(models.Model):
    """A video that has been copied to the S3 bucket. One without a clip waits to be deleted there."""

    key = models.CharField(max_length=255, unique=True, help_text="Its path under the media folder.")
    clip = models.ForeignKey("footage.Clip", models.SET_NULL, null=True, related_name="bucket_files")
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.key

    @property
    def path(self) -> Path:
        return Path(settings.MEDIA_ROOT, self.key)


class StageTime(models.Model):
    """The time that all video workers together have spent in one stage."""

    stage = models.CharField(max_length=50, unique=True)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.stage
