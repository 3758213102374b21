from collections import Counter
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from farm.footage.cameras.models import Camera
from farm.teaching import accuracy, frames, runs, serving, versions, wording
from farm.teaching.models import TRAINABLE, Frame, Run, Version
from farm.teaching.splitting import Split
from vision.results import BEHAVIOURS, KEYPOINTS, SPECIES
from vision.teaching.judging import LEAST_FRAMES

SHOWN_AFTER_ENDING = timedelta(minutes=30)
FRAMES_A_PAGE = 48


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    split, in_use = Split(), serving.in_use()
    stages = [
        {
            "stage": stage,
            "teaching": len(split.teaching(stage)),
            "judging": len(split.judging(stage)),
            "in_use": in_use.get(stage),
        }
        for stage in TRAINABLE
    ]
    listed = Version.objects.order_by("-pk")[:50]
    context = {
        "counts": Counter(Frame.objects.exclude(width=0).values_list("status", flat=True)),
        "cameras": Camera.objects.all(),
        "stages": stages,
        "least_frames": LEAST_FRAMES,
        "versions": [_standing(version, in_use) for version in listed],
        "install": None if runs.can_train() else runs.INSTALL_COMMAND,
    }
    return render(request, "teaching/overview.html", context | _runs())


@require_safe
def progress(request: HttpRequest) -> HttpResponse:
    """Polled while anything runs. Once something has ended, the rest of the page is out of date."""
    context = _runs()
    if context["running"] != request.GET.get("running"):
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "teaching/_runs.html", context)


def _runs() -> dict[str, Any]:
    lately = Q(finished_at__gt=timezone.now() - SHOWN_AFTER_ENDING)
    asked = ~Q(kind__in=(Run.Kind.GATHER, Run.Kind.MEASURE))
    failed = Q(status=Run.Status.FAILED, finished_at__gt=timezone.now() - timedelta(days=1))
    ended = Run.objects.filter(lately & asked | failed).order_by("-finished_at")[:2]
    active = list(runs.unfinished().filter(asked))
    return {"runs": [*active, *ended], "running": "-".join(str(run.pk) for run in active)}


def _standing(version: Version, in_use: dict[str, Version]) -> dict[str, Any]:
    return {
        "version": version,
        "tone": wording.tone(version),
        "in_use": in_use.get(version.stage) == version,
        "offered": versions.is_offered(version),
    }


@require_safe
def version(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Version, pk=pk)
    examples = shown.comparison.get("examples", [])
    kept = Frame.objects.filter(status=Frame.Status.CHECKED).in_bulk([each["frame"] for each in examples])
    context = {
        "meaning": wording.meaning(shown),
        "untested": wording.untested(shown),
        "lines": wording.lines(shown),
        "examples": [each | {"frame": kept[each["frame"]]} for each in examples if each["frame"] in kept],
        "outdated": shown.comparison.get("against") != serving.signature(shown.stage),
        "last_run": shown.runs.order_by("pk").last(),
    }
    return render(request, "teaching/version.html", context | _standing(shown, serving.in_use()) | _runs())


@require_safe
def standings(request: HttpRequest) -> HttpResponse:
    context = {
        "standings": accuracy.standings(),
        "measuring": runs.unfinished().filter(kind=Run.Kind.MEASURE).exists(),
    }
    return render(request, "teaching/accuracy.html", context)


@require_safe
def gallery(request: HttpRequest) -> HttpResponse:
    listed = (
        Frame.objects.exclude(width=0).defer("answers", "labels").select_related("camera").order_by("-pk")
    )
    page = Paginator(listed, FRAMES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "teaching/frames.html", {"page": page})


@require_safe
def next_frame(request: HttpRequest, after: int = 0) -> HttpResponse:
    return redirect(frames.next_waiting(after) or "teaching:overview")


@require_safe
def frame(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Frame.objects.exclude(width=0), pk=pk)
    context = {
        "frame": shown,
        "editor": {
            "labels": shown.labels or shown.answers,
            "size": [shown.width, shown.height],
            "keypoints": [name.replace("_", " ") for name in KEYPOINTS],
        },
        "species": SPECIES,
        "behaviours": BEHAVIOURS,
        "waiting": Frame.objects.filter(status=Frame.Status.WAITING).count(),
        "previous": Frame.objects.exclude(width=0).filter(pk__lt=pk).order_by("pk").only("pk").last(),
    }
    return render(request, "teaching/frame.html", context)
