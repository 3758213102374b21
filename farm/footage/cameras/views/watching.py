"""The live wall, and a camera's recordings and counts."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from farm.footage import space
from farm.footage.cameras import reports, wall
from farm.footage.cameras.models import Camera
from farm.footage.streaming import file_response

VISITS_SHOWN = 20
_ONE_DAY = timedelta(days=1)


@dataclass
class Day:
    """A day of the farm's, which has 23 or 25 hours when the clocks change."""

    shown: date

    @classmethod
    def asked(cls, request: HttpRequest) -> Day:
        with suppress(ValueError):
            if (
                date(1990, 1, 1)
                < (day := date.fromisoformat(request.GET.get("day", "")))
                < timezone.localdate()
            ):
                return cls(day)
        return cls(timezone.localdate())

    @property
    def period(self) -> tuple[datetime, datetime]:
        zone = timezone.get_current_timezone()
        start, end = (
            datetime.combine(day, time(), zone).astimezone(UTC) for day in (self.shown, self.shown + _ONE_DAY)
        )
        return start, end

    @property
    def before(self) -> date:
        return self.shown - _ONE_DAY

    @property
    def after(self) -> date | None:
        return self.shown + _ONE_DAY if self.shown < timezone.localdate() else None


def _tile(camera: Camera) -> dict[str, Any]:
    return {"camera": camera, "current": wall.is_current(camera), "remarks": wall.remarks(camera)}


@gzip_page
@require_safe
def tiles(request: HttpRequest) -> HttpResponse:
    return render(request, "cameras/_wall.html", _wall())


def _wall() -> dict[str, Any]:
    shown = [_tile(camera) for camera in Camera.objects.select_related("pen")]
    return {"tiles": shown, "low_disk": space.is_low() and space.warning()}


@require_safe
def live_wall(request: HttpRequest) -> HttpResponse:
    return render(request, "cameras/wall.html", _wall())


@require_safe
def picture(request: HttpRequest, pk: int) -> HttpResponseBase:
    response = file_response(request, get_object_or_404(Camera, pk=pk).picture, "image/jpeg")
    if "at" in request.GET:
        response["Cache-Control"] = "private, max-age=60"
    return response


@require_safe
def recordings(request: HttpRequest, pk: int) -> HttpResponse:
    camera, day = get_object_or_404(Camera, pk=pk), Day.asked(request)
    found = reports.Recordings(camera, *day.period)
    playlist = {
        "start": day.period[0].timestamp(),
        "zone": timezone.get_current_timezone_name(),
        "clips": found.playlist(),
    }
    context = {
        "day": day,
        "length": round(found.length),
        "stretches": found.stretches(),
        "playlist": playlist,
    }
    return render(request, "cameras/recordings.html", _tile(camera) | context)


@require_safe
def zones(request: HttpRequest, pk: int) -> HttpResponse:
    camera, day = get_object_or_404(Camera, pk=pk), Day.asked(request)
    context = {
        "day": day,
        "zones": camera.zones.select_related("pen"),
        "observed": reports.observed_seconds(camera, *day.period),
        "totals": reports.zone_totals(camera, *day.period),
        "visits": reports.latest_visits(camera, *day.period, VISITS_SHOWN),
    }
    return render(request, "cameras/zones.html", _tile(camera) | context)


@require_safe
def heat_map(request: HttpRequest, pk: int) -> HttpResponse:
    from farm.footage.cameras import heat

    cells = reports.heat_cells(get_object_or_404(Camera, pk=pk), *Day.asked(request).period)
    return HttpResponse(heat.as_png(cells), "image/png", headers={"Cache-Control": "private, no-cache"})
