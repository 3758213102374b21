"""What the rules keep between one look at the farm and the next."""

from django.db import models

from farm.alerts.models.alerts import Kind


class Rule(models.Model):
    """A manager's changes to a rule. `farm.alerts.catalogue` has the defaults."""

    kind = models.CharField(max_length=30, choices=Kind, primary_key=True)
    changes = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.get_kind_display()


class Pulse(models.Model):
    """When a piece of background work last moved on, and how far it had got."""

    name = models.CharField(max_length=40, primary_key=True)
    at = models.DateTimeField()
    mark = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.name


class Readiness(models.Model):
    """Whether a pen and each of its recognised animals can be compared with a baseline yet."""

    pen_id = models.BigIntegerField(primary_key=True, help_text="0 for the animals in no pen.")
    at = models.DateTimeField()
    of_pen = models.JSONField(help_text="A state, the days of baseline, and the hours observed.")
    of_animals = models.JSONField(help_text="The same, by animal id.")

    def __str__(self) -> str:
        return f"Readiness of pen {self.pen_id}"


class Spell(models.Model):
    """An animal, named or not, lying at one place in a camera's picture."""

    camera = models.ForeignKey("cameras.Camera", models.CASCADE, related_name="+")
    pen = models.ForeignKey("herd.Pen", models.SET_NULL, null=True, related_name="+")
    animal = models.ForeignKey("herd.Animal", models.SET_NULL, null=True, related_name="+")
    box = models.JSONField()
    since = models.DateTimeField()
    until = models.DateTimeField(help_text="When it was last seen lying there.")
    seconds = models.FloatField(default=0, help_text="Seen lying there, from `since` to `until`.")
    upright = models.FloatField(default=0, help_text="Seconds lately seen on its feet there.")
    absent = models.FloatField(default=0, help_text="Seconds in a row that the place was seen without it.")
    ended = models.BooleanField(default=False)
    cause = models.CharField(max_length=100, blank=True, help_text="Of the alert that it raised.")

    def __str__(self) -> str:
        return f"Lying since {self.since}"
