"""Who changed what, and undoing it."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from farm.herd import removal
from farm.herd.display import describe
from farm.herd.display.revisions import explain
from farm.herd.lookup import touching
from farm.herd.models import Animal, Change, Event, Revision
from farm.herd.records import MODELS
from farm.herd.views.common import farm_of, user_of

PAGE_SIZE = 50
MOST_SHOWN = 50


def changes(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """The whole farm's changes, or one animal's with what each edit did."""
    listed = Change.objects.order_by("-pk")
    animal = get_object_or_404(Animal.with_deleted, pk=pk) if pk is not None else None
    if animal:
        listed = listed.filter(touching(animal))
    elif request.GET.get("show") == "deletions":
        deletions = Revision.objects.filter(action=Revision.Action.DELETED).values("change")
        listed = listed.filter(pk__in=deletions, undone_in=None)
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    revisions = animal.revisions.filter(change__in=list(page)) if animal else []
    explained = explain(revisions, farm_of(request).weight_unit)
    rows = [(change, [item for item in explained if item.revision.change_id == change.pk]) for change in page]
    return render(request, "herd/changes.html", {"animal": animal, "page": page, "rows": rows})


def change_page(request: HttpRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(Change.objects.select_related("undone_in"), pk=pk)
    unit = farm_of(request).weight_unit
    added, total = [], change.revisions.count()
    for model in MODELS:
        rows = model.with_deleted.filter(created_in=change)
        total += rows.count()
        related = [name for name in ("animal", "pen", "course") if hasattr(model, name)]
        for record in rows.prefetch_related(*related).order_by("pk")[:MOST_SHOWN]:
            headline = describe.headline(record, unit) if isinstance(record, Event) else ""
            added.append((record, getattr(record, "animal", None), headline))
    revisions = explain(change.revisions.order_by("pk")[:MOST_SHOWN], unit)
    context = {"change": change, "added": added, "revisions": revisions}
    return render(request, "herd/change.html", {**context, "not_shown": total - len(added) - len(revisions)})


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    earlier = get_object_or_404(Change, pk=pk)
    try:
        change = removal.undo_as(user_of(request), earlier)
    except ValidationError as refusal:
        messages.error(request, " ".join(["Nothing was undone.", *refusal.messages[:5]]))
        target = reverse("herd:change", args=[pk])
    else:
        messages.success(request, f"{change.summary}.")
        target = _where_it_shows(change)
    return HttpResponseClientRedirect(target) if request.headers.get("HX-Request") else redirect(target)


def _where_it_shows(change: Change) -> str:
    touched = list(Animal.objects.filter(pk__in=change.revisions.values("animal"))[:2])
    if len(touched) == 1:
        return touched[0].get_absolute_url()
    return reverse("herd:list" if change.revisions.filter(animal__isnull=False).exists() else "herd:pens")
