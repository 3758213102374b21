"""What Prometheus is told. All is read from the database, so any web process can answer for every worker."""

import shutil
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.conf import settings
from django.db.models import Count, F, Model, QuerySet, Sum
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from farm.alerts.models import Alert
from farm.alerts.models import Delivery as AlertDelivery
from farm.footage.cameras.models import Camera
from farm.footage.models import Clip, Job
from farm.integrations.models import Delivery as WebhookDelivery
from farm.operations.backups import automatic
from farm.operations.models import StageTime

Sample = tuple[str | float, ...]  # the labels' values, then the number


def _gauge(name: str, meaning: str, labels: list[str], samples: Iterable[Sample]) -> Metric:
    family = GaugeMetricFamily(f"bellwether_{name}", meaning, labels=labels)
    for *values, number in samples:
        family.add_metric([str(value) for value in values], float(number))
    return family


def _counts(rows: QuerySet[Model], field: str, values: Iterable[str]) -> list[tuple[str, int]]:
    """With zeros, since a rule cannot compare a series that is absent."""
    found = dict(rows.order_by().values_list(field).annotate(Count("pk")))
    return [(value, found.get(value, 0)) for value in values]


def _age(moment: datetime) -> float:
    return max((timezone.now() - moment).total_seconds(), 0)


def _backlog() -> Iterator[Metric]:
    jobs = _counts(Job.objects.filter(error=""), "kind", Job.Kind.values)
    yield _gauge("jobs", "Video jobs that wait or run.", ["kind"], jobs)
    not_done = Clip.objects.exclude(status=Clip.Status.DONE)  # only these have an index
    unfinished = not_done.filter(status__in=[Clip.Status.QUEUED, Clip.Status.RUNNING])
    left = unfinished.aggregate(left=Sum(F("duration") - F("analysed_to")))["left"] or 0
    yield _gauge("backlog_seconds", "Stored video that is still to be analysed.", [], [(max(left, 0),)])
    clips = dict(_counts(not_done, "status", Clip.Status.values))
    clips[Clip.Status.DONE] = max(Clip.objects.count() - sum(clips.values()), 0)
    yield _gauge("clips", "Clips.", ["status"], clips.items())
    stages = CounterMetricFamily("bellwether_stage_seconds", "The video workers' time.", labels=["stage"])
    for row in StageTime.objects.order_by("stage"):
        stages.add_metric([row.stage], row.seconds)
    yield stages


def _cameras() -> Iterator[Metric]:
    cameras = list(Camera.objects.filter(enabled=True))
    lags = [(each.name, _age(max(each.analysed_at or each.enabled_at, each.enabled_at))) for each in cameras]
    yield _gauge("camera_lag_seconds", "The age of the latest analysed picture.", ["camera"], lags)
    silences = [(each.name, _age(each.silent_since)) for each in cameras]
    yield _gauge("camera_silence_seconds", "Time since video last arrived.", ["camera"], silences)
    rates = [(each.name, each.frame_rate) for each in cameras if each.frame_rate is not None]
    yield _gauge("camera_frame_rate", "Pictures analysed a second.", ["camera"], rates)


def _alerts() -> Iterator[Metric]:
    unclosed = _counts(Alert.objects.unclosed(), "kind", Alert.Kind.values)
    yield _gauge("open_alerts", "Alerts that are not closed.", ["kind"], unclosed)
    logs = {
        channel: (AlertDelivery.objects.filter(channel=channel), AlertDelivery.Status.values)
        for channel in AlertDelivery.Channel.values
    } | {"webhook": (WebhookDelivery.objects.all(), WebhookDelivery.Status.values)}
    deliveries = [
        (channel, *count)
        for channel, (rows, statuses) in logs.items()
        for count in _counts(rows, "status", statuses)
    ]
    yield _gauge("deliveries", "Messages in the delivery logs.", ["channel", "status"], deliveries)


def _storage() -> Iterator[Metric]:
    free = shutil.disk_usage(settings.MEDIA_ROOT).free
    yield _gauge("disk_free_bytes", "Room left for media.", [], [(free,)])
    newest = max((file.stat().st_mtime for file in automatic.kept("nightly")), default=0)
    yield _gauge("backup_timestamp_seconds", "When the last nightly backup ended, or 0.", [], [(newest,)])


class FarmCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        for subject in (_backlog, _cameras, _alerts, _storage):
            yield from subject()
