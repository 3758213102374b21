"""What the models saw in a clip. `start`, `end` and `t` are seconds into it; `_at` fields are UTC."""

from collections.abc import Collection

from django.db import models

from farm.footage.models import Clip, Span
from vision.results import BEHAVIOURS, SPECIES


class Match(models.TextChoices):
    """What came of looking a number up in the herd."""

    LINKED = "linked", "Linked to its animal"
    UNCONFIRMED = "unconfirmed", "Other frames do not confirm it"
    UNKNOWN = "unknown", "No animal had this number that day"
    AMBIGUOUS = "ambiguous", "Several animals fit this number"
    CONFLICT = "conflict", "Another track or an EID read contradicts it"
    UNREAD = "unread", "A tag was seen, but could not be read"
    REVIEWED = "reviewed", "Settled by a person"


class Source(models.TextChoices):
    """What says which animal it is."""

    TAG = "tag", "Named by its tag"
    EID = "eid", "Named by an EID read"
    PERSON = "person", "Named by a person"


class Track(models.Model):
    """One animal, followed through part of one clip."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="tracks", db_index=False)
    span = models.ForeignKey(Span, models.CASCADE, related_name="+", help_text="Where it was last seen.")
    index = models.PositiveIntegerField(help_text="The track's number within its clip.")
    species = models.CharField(max_length=10, null=True, choices=[(s, s.title()) for s in SPECIES])
    number = models.CharField(max_length=40, null=True, help_text="The tag number that its frames agree on.")
    animal = models.ForeignKey("herd.Animal", models.SET_NULL, null=True, related_name="tracks")
    named_by = models.CharField(max_length=6, null=True, choices=Source)
    claimed = models.ForeignKey(
        "herd.Animal",
        models.SET_NULL,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The animal that its own evidence points to, even if another track claims that one too.",
    )
    trail = models.BigIntegerField(
        null=True,
        db_index=True,
        help_text="Shared by the tracks that follow one animal through a camera's clips: the first one's id.",
    )
    pen = models.ForeignKey(
        "herd.Pen",
        models.SET_NULL,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The pen of the zone that it stood in. Without one, it is in its clip's pen.",
    )
    start = models.FloatField()
    end = models.FloatField()
    started_at = models.DateTimeField(db_index=True)
    ended_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clip", "index"], name="one_track_per_index")]
        indexes = [
            models.Index(fields=["clip", "end"]),
            models.Index(fields=["claimed", "clip"]),
            models.Index(
                fields=["animal", "clip"], condition=models.Q(animal__isnull=False), name="track_named"
            ),
            models.Index(fields=["pen", "clip"], condition=models.Q(pen__isnull=False), name="track_zoned"),
            models.Index(models.F("end") - models.F("start"), name="track_length"),
        ]

    def __str__(self) -> str:
        if self.animal:
            return str(self.animal)
        return f"{(self.species or 'animal').title()} #{self.index}"

    @classmethod
    def along_trails(cls, tracks: Collection[Track]) -> models.QuerySet[Track]:
        """These tracks, and those that follow the same animals in a camera's other clips."""
        alone = [track.pk for track in tracks if track.trail is None]
        return cls.objects.filter(
            models.Q(pk__in=alone) | models.Q(trail__in={t.trail for t in tracks} - {None})
        )


class Bout(models.Model):
    """A stretch of one behaviour. No behaviour means seen but unknown; no bout means not observed."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="bouts", db_index=False)
    span = models.ForeignKey(Span, models.CASCADE, related_name="+", help_text="Where it ends.")
    behaviour = models.CharField(max_length=10, null=True, choices=[(b, b.title()) for b in BEHAVIOURS])
    start = models.FloatField()
    end = models.FloatField()
    started_at = models.DateTimeField(db_index=True)
    ended_at = models.DateTimeField()
    distance = models.FloatField(null=True, help_text="Body lengths covered over the ground.")
    corrected = models.BooleanField(default=False, help_text="A person gave the behaviour.")
    model_behaviour = models.CharField(max_length=10, null=True, help_text="What a correction replaced.")

    class Meta:
        indexes = [
            models.Index(fields=["track", "end"]),
            models.Index(models.F("end") - models.F("start"), name="bout_length"),
        ]

    def __str__(self) -> str:
        return f"{self.behaviour or 'unknown'} from {self.start:.1f} to {self.end:.1f} s"


class TagReading(models.Model):
    """One number read on one track, or on no animal as in a close-up."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="readings", db_index=False)
    span = models.ForeignKey(Span, models.CASCADE, related_name="+", help_text="Where it was first read.")
    track = models.ForeignKey(Track, models.CASCADE, null=True, related_name="readings")
    number = models.CharField(max_length=40, help_text="Empty for a tag that could not be read.")
    lines = models.JSONField(default=list, help_text="Every line read on the tag, top first.")
    guess = models.CharField(max_length=40, blank=True, help_text="Only ever a hint for a person.")
    stands = models.BooleanField(default=False, help_text="The track's other frames bear the number out.")
    waiting = models.BooleanField(default=False, help_text="It is in the review queue.")
    frames = models.PositiveIntegerField(default=1, help_text="How many frames showed this number.")
    t = models.FloatField(help_text="When it was first read.")
    seen_at = models.DateTimeField(db_index=True)
    box = models.JSONField(null=True, help_text="The tag at t: x1, y1, x2, y2.")
    match = models.CharField(max_length=11, choices=Match, default=Match.UNCONFIRMED)
    animal = models.ForeignKey("herd.Animal", models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["clip", "number"]),
            models.Index(fields=["number", "match"]),
            models.Index(fields=["clip"], name="reading_in_clip"),
            models.Index(
                fields=["id", "number", "waiting"], condition=models.Q(waiting=True), name="reading_waiting"
            ),
        ]

    def __str__(self) -> str:
        return self.number

    def get_absolute_url(self) -> str:
        return Clip.moment_url(self.clip_id, self.t)


class TagPicture(models.Model):
    """One of a reading's best views, cut from the full-resolution frame."""

    reading = models.ForeignKey(TagReading, models.CASCADE, related_name="pictures")
    t = models.FloatField()
    jpeg = models.BinaryField()
    detail = models.PositiveIntegerField(help_text="The JPEG's bytes, which grow with size and sharpness.")

    class Meta:
        ordering = ["-detail", "pk"]

    def __str__(self) -> str:
        return f"The tag at {self.t:.1f} s"
