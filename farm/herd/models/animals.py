"""Animals, what they are known by, and where they are kept."""

from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce, Greatest
from django.urls import reverse
from django.utils import timezone

from farm.herd.models.history import LIVE, Record

# The last day of either withdrawal. SQLite's greatest of a day and a null is null.
WITHHELD_UNTIL = Greatest(Coalesce("meat_until", "milk_until"), Coalesce("milk_until", "meat_until"))
_LISTED = ("sort_key", "id", "status", "deleted_in")


class Species(models.TextChoices):
    GOAT = "goat"
    SHEEP = "sheep"
    CATTLE = "cattle"
    OTHER = "other"


class Sex(models.TextChoices):
    FEMALE = "female"
    MALE = "male"
    CASTRATED = "castrated", "Castrated male"


class Status(models.TextChoices):
    ACTIVE = "active", "On the farm"
    SOLD = "sold"
    DEAD = "dead"
    # Gone for no recorded reason, or never here: a sire kept only for the pedigree.
    ARCHIVED = "archived"


_HERE = Q(status=Status.ACTIVE)


class Pen(Record):
    name = models.CharField(max_length=100)
    notes = models.TextField(blank=True, max_length=10_000)

    class Meta(Record.Meta):
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("herd:pen", args=[self.pk])


class Animal(Record):
    uuid = models.UUIDField(default=uuid4, unique=True, editable=False)
    name = models.CharField(max_length=100, blank=True)
    species = models.CharField(max_length=20, choices=Species, blank=True)
    breed = models.CharField(max_length=100, blank=True)
    sex = models.CharField(max_length=20, choices=Sex, blank=True)
    birth_date = models.DateField(null=True, blank=True)
    dam = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="young_as_dam")
    sire = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="young_as_sire")
    photo = models.FileField(upload_to="animals", blank=True)
    notes = models.TextField(blank=True, max_length=10_000)
    # Follows the latest arrival, sale or death, where there is one.
    status = models.CharField(max_length=20, choices=Status, default=Status.ACTIVE)

    # Derived from the animal's other records on every write, so that lists need no joins.
    number = models.CharField(max_length=40, editable=False, default="")
    sort_key = models.CharField(max_length=200, editable=False, default="")
    search_name = models.CharField(max_length=200, editable=False, default="")
    pen = models.ForeignKey(Pen, models.PROTECT, null=True, editable=False, related_name="animals")
    left_on = models.DateField(null=True, editable=False)
    weight_kg = models.DecimalField(max_digits=10, decimal_places=3, null=True, editable=False)
    weighed_on = models.DateField(null=True, editable=False)
    daily_gain_kg = models.DecimalField(max_digits=10, decimal_places=3, null=True, editable=False)
    due_on = models.DateField(null=True, editable=False)
    meat_until = models.DateField(null=True, editable=False)
    milk_until = models.DateField(null=True, editable=False)

    class Meta(Record.Meta):
        indexes = [
            *Record.Meta.indexes,
            # Each holds all that its lists and counts filter on, so no row is read. No index of animals
            # on the farm starts with the status: SQLite would prefer it, though it rules out next to nothing.
            models.Index(
                fields=[*_LISTED, "pen", "species", "breed", "meat_until", "milk_until"],
                condition=LIVE & _HERE,
                name="animal_here",
            ),
            models.Index(fields=["status", "sort_key"], condition=LIVE & ~_HERE, name="animal_gone"),
            models.Index(fields=[*_LISTED, "left_on", "birth_date", "species"], name="animal_kept"),
            # Ties are in rising order of number either way, so no index can be read backwards.
            *(
                models.Index(fields=[sign + column, *_LISTED, "pen"], name=f"animal_{column}_{way}")
                for column in ("search_name", "sex", "birth_date", "weight_kg", "daily_gain_kg", "due_on")
                for sign, way in (("", "rising"), ("-", "falling"))
            ),
            models.Index(WITHHELD_UNTIL, *_LISTED, "pen", name="animal_withheld"),
            *(
                models.Index(
                    fields=[day, *_LISTED], condition=Q(**{f"{day}__isnull": False}), name=f"animal_{day}"
                )
                for day in ("meat_until", "milk_until")
            ),
            models.Index(fields=["number", *_LISTED], condition=Q(number=""), name="animal_untagged"),
            models.Index(fields=["pen", *_LISTED], condition=Q(pen=None) & _HERE, name="animal_in_no_pen"),
            # For head counts. Were it of all live rows, SQLite would scan by it too.
            models.Index(
                fields=["pen", "deleted_in"], condition=LIVE & Q(pen__isnull=False), name="animal_housed"
            ),
        ]
        constraints = [
            models.CheckConstraint(condition=~Q(dam=F("id")) & ~Q(sire=F("id")), name="animal_not_own_parent")
        ]

    def __str__(self) -> str:
        return f"{self.number} {self.name}".strip() or f"Untagged #{self.pk or 'new'}"

    def get_absolute_url(self) -> str:
        return reverse("herd:animal", args=[self.pk])


class Identifier(Record):
    """A number on an animal, from `start` to `end` inclusive, and only while the animal is on the farm."""

    class Kind(models.TextChoices):
        VISUAL = "visual", "Tag"
        OFFICIAL = "official", "Official number"
        EID = "eid", "EID"
        TATTOO = "tattoo"

    animal = models.ForeignKey(Animal, models.PROTECT, related_name="identifiers")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.VISUAL)
    number = models.CharField(max_length=40, db_index=True)
    start = models.DateField("from", null=True, blank=True)
    end = models.DateField("until", null=True, blank=True)
    # Letters and digits only, and the same for the index in tails.py.
    compact = models.CharField(max_length=40, editable=False, default="")
    backwards = models.CharField(max_length=40, editable=False, default="")

    class Meta(Record.Meta):
        indexes = [
            *Record.Meta.indexes,
            models.Index(
                fields=["backwards", "compact", "animal", "deleted_in"],
                opclasses=["varchar_pattern_ops", "text_ops", "int8_ops", "int8_ops"],
                name="identifier_tail",
            ),
        ]
        constraints = [models.CheckConstraint(condition=Q(start__lte=F("end")), name="identifier_in_order")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"


class Move(Record):
    """The start of a stay in a pen, or in none."""

    animal = models.ForeignKey(Animal, models.PROTECT, related_name="moves")
    pen = models.ForeignKey(Pen, models.PROTECT, null=True, blank=True, related_name="moves", db_index=False)
    at = models.DateTimeField("time", default=timezone.now)
    notes = models.TextField(blank=True, max_length=10_000)
    # The next move, or when the animal left the farm.
    until = models.DateTimeField(null=True, editable=False)

    class Meta(Record.Meta):
        indexes = [
            *Record.Meta.indexes,
            models.Index(fields=["pen", "until"], condition=LIVE, name="move_stays"),
            models.Index(fields=["at", "id", "animal", "deleted_in"], condition=LIVE, name="move_time"),
        ]

    def __str__(self) -> str:
        return f"Move to {self.pen}" if self.pen else "Move out of its pen"
