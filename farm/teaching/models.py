"""Frames that people label, the models learnt from them, and the work on both."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Stage(models.TextChoices):
    """Named as the pipeline names its models."""

    DETECTOR = "detector", "Finding animals"
    CLASSIFIER = "classifier", "Behaviour and species"
    TAGS = "tags", "Reading tags"
    POSE = "pose", "Keypoints"


TRAINABLE = (Stage.DETECTOR, Stage.CLASSIFIER, Stage.TAGS)


class Frame(models.Model):
    """A still with a picture of its own, so that it outlives its clip."""

    class Reason(models.TextChoices):
        RANDOM = "random", "Drawn at random, to measure accuracy"
        OVERLAP = "overlap", "Animals overlap"
        DOUBT = "doubt", "The model was in doubt"
        SPREAD = "spread", "Another place or hour"
        CORRECTION = "correction", "Corrected in the player"
        DECISION = "decision", "A tag from the review queue"

    class Status(models.TextChoices):
        WAITING = "waiting"
        CHECKED = "checked"
        SKIPPED = "skipped"

    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    reason = models.CharField(max_length=10, choices=Reason)
    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING, db_index=True)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    hash = models.CharField(max_length=16, blank=True, help_text="Perceptual, in hexadecimal.")

    clip = models.ForeignKey("footage.Clip", models.SET_NULL, null=True, related_name="+")
    t = models.FloatField(help_text="Seconds into the clip.")
    camera = models.ForeignKey("cameras.Camera", models.SET_NULL, null=True, related_name="+")
    taken_at = models.DateTimeField()
    scene = models.CharField(max_length=64, help_text="The upload, or the camera's hour, that it is from.")
    correction = models.OneToOneField("history.Correction", models.SET_NULL, null=True, related_name="frame")
    decision = models.OneToOneField("observations.Decision", models.SET_NULL, null=True, related_name="frame")

    answers = models.JSONField(null=True, help_text="What the models say. See labels.py.")
    answered_by = models.CharField(max_length=16, blank=True)
    labels = models.JSONField(null=True, help_text="What a person says; a draft until the frame is checked.")
    checked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    checked_at = models.DateTimeField(null=True)
    held_out = models.BooleanField(null=True, help_text="It judges models and teaches none. Set once.")

    def __str__(self) -> str:
        return f"Frame {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("teaching:frame", args=[self.pk])

    @property
    def whole(self) -> bool:
        """Every animal in it is labelled. A correction speaks of one animal or tag only."""
        return self.reason not in (self.Reason.CORRECTION, self.Reason.DECISION)

    @property
    def picture(self) -> Path:
        return Path(settings.MEDIA_ROOT, "teaching", "frames", f"{self.key.hex}.jpg")

    @property
    def thumbnail(self) -> Path:
        return self.picture.with_suffix(".small.jpg")


class Version(models.Model):
    """A model of the farm's own. Of a stage's adopted versions, the latest is in use."""

    class Verdict(models.TextChoices):
        BETTER = "better", "Better"
        SAME = "same", "No clear difference"
        MIXED = "mixed", "Better and worse"
        WORSE = "worse", "Worse"
        TOO_FEW = "too_few", "Too few frames to tell"

    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    stage = models.CharField(max_length=10, choices=Stage)
    origin = models.CharField(max_length=400, help_text="How it was trained, or what was uploaded.")
    made_at = models.DateTimeField(default=timezone.now)

    verdict = models.CharField(max_length=7, choices=Verdict, null=True)
    comparison = models.JSONField(default=dict, help_text="See comparing.py.")
    adopted_at = models.DateTimeField(null=True, help_text="Cleared when it is rolled back.")
    adopted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.get_stage_display()}, model {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("teaching:version", args=[self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "teaching", "models", self.key.hex)

    @property
    def path(self) -> Path:
        """What the pipeline is given."""
        return self.folder if self.stage == Stage.TAGS else self.folder / f"{self.stage}.onnx"


class Run(models.Model):
    """Work in the background. Whatever is unfinished is taken up again after a restart."""

    class Kind(models.TextChoices):
        PICK = "pick", "Picking frames"
        GATHER = "gather", "Gathering corrections"
        MEASURE = "measure", "Measuring the models in use"
        IMPROVE = "improve", "Improving"
        COMPARE = "compare", "Comparing"
        REANALYSE = "reanalyse", "Analysing past clips again"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    kind = models.CharField(max_length=9, choices=Kind)
    stage = models.CharField(max_length=10, choices=Stage, null=True)
    minutes = models.FloatField(null=True, help_text="Of training.")
    count = models.PositiveIntegerField(null=True, help_text="Frames to pick, or clips to analyse.")
    days = models.PositiveIntegerField(null=True, help_text="How far back to analyse again.")
    camera = models.ForeignKey("cameras.Camera", models.CASCADE, null=True, related_name="+")
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="runs")
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    asked_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    note = models.TextField(blank=True, help_text="What it is doing, what came of it, or why it failed.")
    finished_at = models.DateTimeField(null=True)
    fruitless_starts = models.PositiveIntegerField(default=0, help_text="Since it last got further.")
    cursor = models.BigIntegerField(default=0, help_text="Clips below this id are still to be analysed.")

    def __str__(self) -> str:
        return self.get_kind_display() + (f": {self.get_stage_display().lower()}" if self.stage else "")

    @property
    def active(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def workshop(self) -> Path:
        """For checkpoints. Backups leave out a folder called cache."""
        return Path(settings.MEDIA_ROOT, "teaching", "cache", self.key.hex)


class View(models.Model):
    """The fixed things that a camera shows."""

    camera = models.OneToOneField("cameras.Camera", models.CASCADE, primary_key=True, related_name="+")
    outline = models.BinaryField(null=True, help_text="Null until a whole day of this view has been seen.")
    since = models.DateTimeField(default=timezone.now)
    changed = models.BooleanField(default=False, help_text="It showed something else before `since`.")

    def __str__(self) -> str:
        return f"The view of camera {self.camera_id}"
