"""EID readers: where each is in the picture, and what came of its reads."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from farm.accounts.models import User
from farm.accounts.roles import Ability, needs, require
from farm.observations.eid import changes, files
from farm.observations.models import EidRead, Reader


class NewReaderForm(forms.ModelForm[Reader]):
    class Meta:
        model = Reader
        fields = ["name"]


class ReaderForm(forms.ModelForm[Reader]):
    class Meta:
        model = Reader
        fields = ["name", "clock_ahead", "left", "top", "right", "bottom"]


class ReadsFileForm(forms.Form):
    file = forms.FileField(
        help_text="CSV or Excel, with an EID, a date and a time to the second in each row."
    )
    date_order = forms.ChoiceField(
        label="Dates", choices=[("", "As the file shows"), *files.DATE_ORDERS], required=False
    )


def _saved(request: HttpRequest, form: forms.ModelForm[Reader]) -> bool:
    assert isinstance(request.user, User)
    if form.is_bound:
        require(request.user, Ability.REVIEW)
    if form.is_valid():
        changes.save(request.user, form.instance)
    return form.is_valid()


def reader_list(request: HttpRequest) -> HttpResponse:
    form = NewReaderForm(request.POST if request.method == "POST" else None)
    if _saved(request, form):
        return redirect(form.instance)
    reads = EidRead.objects.filter(reader=OuterRef("pk"))
    readers = Reader.objects.annotate(
        count=Coalesce(Subquery(reads.values("reader").annotate(count=Count("*")).values("count")), 0),
        latest=Subquery(reads.order_by("-at").values("at")[:1]),
    ).order_by("name")
    return render(request, "observations/readers.html", {"readers": readers, "form": form})


def reader_page(request: HttpRequest, pk: int) -> HttpResponse:
    form = ReaderForm(
        request.POST if request.method == "POST" else None, instance=get_object_or_404(Reader, pk=pk)
    )
    if _saved(request, form):
        messages.success(request, "Saved. Its reads have been placed afresh.")
        return redirect(form.instance)
    return _page(request, pk, form=form)


@require_POST
@needs(Ability.REVIEW)
def add_file(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    reader, form = get_object_or_404(Reader, pk=pk), ReadsFileForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            reads = files.read_file(form.cleaned_data["file"], form.cleaned_data["date_order"])
        except ValidationError as error:
            form.add_error(None, error)
        else:
            new = changes.add_reads(request.user, reader, reads)
            known = f" {len(reads) - new:,} had been added before." if new < len(reads) else ""
            messages.success(request, f"Added {new:,} read{pluralize(new)}.{known}")
            return redirect(reader)
    return _page(request, pk, file_form=form)


@require_POST
@needs(Ability.MANAGE)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    changes.delete(request.user, get_object_or_404(Reader, pk=pk))
    return redirect("observations:readers")


def _page(request: HttpRequest, pk: int, **bound: Any) -> HttpResponse:
    reader = Reader.objects.get(pk=pk)
    reads = reader.reads.prefetch_related("placings__track__animal").order_by("-at", "eid")
    context = {
        "reader": reader,
        "form": ReaderForm(instance=reader),
        "file_form": ReadsFileForm(),
        "view": reader.clips.filter(analysed_to__gt=0).order_by("recorded_at").last(),
        "page": Paginator(reads, 50).get_page(request.GET.get("page")),
    }
    return render(request, "observations/reader.html", context | bound)
