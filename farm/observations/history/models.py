"""Roll-ups of the bouts, and what people add to a history."""

from datetime import datetime

from django.conf import settings
from django.db import models
from django.db.models import F, Q, Subquery
from django.utils import timezone

from farm.footage.models import Clip
from farm.observations.models import Track
from vision.results import BEHAVIOURS

UNTIMED = 0  # the start and end of a clip that nobody knows the recording time of
# Marks that stand in for the recogniser of a stretch of time; see recognisers.py.
UNSEEN, UNRECORDED, MIXED = 0, 1, 2
_LENGTH = F("end") - F("start")


class Tally(models.Model):
    """One UTC day of an animal or a pen, by quarter hour, so that it fits the days of any time zone."""

    animal = models.ForeignKey("herd.Animal", models.CASCADE, null=True, related_name="+", db_index=False)
    pen = models.ForeignKey("herd.Pen", models.CASCADE, null=True, related_name="+", db_index=False)
    day = models.IntegerField(help_text="Days since 1970.")
    # The day's seconds again, so that the database can add up a year of a whole pen.
    standing = models.FloatField()
    eating = models.FloatField()
    walking = models.FloatField()
    lying = models.FloatField()
    unknown = models.FloatField()
    quarters = models.BinaryField(help_text="See figures.pack.")
    recognisers = models.BinaryField(default=b"", help_text="See recognisers.pack.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["animal", "day"], name="one_tally_per_animal_day"),
            models.UniqueConstraint(fields=["pen", "day"], name="one_tally_per_pen_day"),
            models.CheckConstraint(condition=Q(animal=None) ^ Q(pen=None), name="tally_has_one_subject"),
        ]
        indexes = [models.Index(fields=["animal", "day", *BEHAVIOURS, "unknown"], name="tally_totals")]


class CountedClip(models.Model):
    """What a clip adds to the tallies. It outlives a change to the clip, to say which of them to redo."""

    clip_id = models.BigIntegerField(primary_key=True)
    pen_id = models.BigIntegerField(null=True)
    zone_pen_ids = models.JSONField(default=list, help_text="The pens whose zones its animals stood in.")
    animal_ids = models.JSONField(default=list)
    recogniser = models.BigIntegerField(default=UNRECORDED, help_text="Which models analysed it.")
    start = models.BigIntegerField(help_text="Milliseconds since 1970.")
    end = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["end", "start"], name="counted_clip_period"),
            models.Index(_LENGTH, name="counted_clip_length"),
        ]

    @property
    def pen_ids(self) -> set[int]:
        return {pk for pk in (self.pen_id, *self.zone_pen_ids) if pk}

    @classmethod
    def during(cls, start: int, end: int) -> models.QuerySet[CountedClip]:
        # Without a latest end, a look at the past would pass over every clip since.
        longest = cls.objects.order_by(_LENGTH.desc()).values(length=_LENGTH)[:1]
        return cls.objects.filter(end__gt=start, end__lt=Subquery(longest) + end, start__lt=end)


class Correction(models.Model):
    """A person's word on what one animal did in part of a clip. It outlives the clip's tracks and bouts."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="corrections")
    start = models.FloatField(help_text="Seconds into the clip.")
    end = models.FloatField()
    behaviour = models.CharField(max_length=10, null=True, choices=[(b, b.title()) for b in BEHAVIOURS])
    note = models.CharField(max_length=500, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    # How a later analysis finds the animal: by where it was, or failing that by who it was.
    path = models.JSONField(default=list, help_text="Rows of t, x1, y1, x2, y2.")
    animal = models.ForeignKey("herd.Animal", models.SET_NULL, null=True, related_name="+")
    tracks = models.ManyToManyField(Track, related_name="corrections", help_text="Where it applies now.")

    def __str__(self) -> str:
        return f"{self.behaviour or 'unknown'} from {self.start:.1f} to {self.end:.1f} s"

    def get_absolute_url(self) -> str:
        return Clip.moment_url(self.clip_id, self.start)

    @property
    def started_at(self) -> datetime:
        return self.clip.time_at(self.start)


class PenNote(models.Model):
    """An animal's notes are herd records; a pen has no dated records but these."""

    pen = models.ForeignKey("herd.Pen", models.CASCADE, related_name="history_notes")
    date = models.DateField()
    text = models.TextField(max_length=10_000)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.text
