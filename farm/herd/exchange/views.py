"""Upload, preview and import; and export of what the herd list shows."""

import io
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from farm.accounts.roles import Ability, needs
from farm.herd.exchange.errors import UnreadableFile
from farm.herd.exchange.exporting import export_animals, export_weights
from farm.herd.exchange.forms import AnswersForm, UploadForm
from farm.herd.exchange.importing import import_file
from farm.herd.exchange.models import Upload
from farm.herd.exchange.writing import XLSX_TYPE, write_csv, write_xlsx
from farm.herd.models import Animal, Change
from farm.herd.search import filter_animals
from farm.herd.views.common import announce, farm_of, user_of

MOST_LISTED = 200


@needs(Ability.RECORD)
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    Upload.drop_abandoned()
    if form.is_valid():
        file = form.cleaned_data["file"]
        waiting = Upload.objects.create(user=user_of(request), name=file.name, data=file.read())
        return redirect("exchange:preview", waiting.pk)
    return render(request, "exchange/upload.html", {"form": form})


@needs(Ability.RECORD)
def preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    waiting = Upload.objects.filter(pk=pk, user=user_of(request)).first()
    if waiting is None:
        messages.info(request, "That file has already been imported, or was uploaded more than a day ago.")
        return redirect("exchange:import")
    form = AnswersForm(request.POST)
    options = form.options()
    # The Import button carries the fingerprint of the preview that it was shown with.
    agreed = request.POST.get("agreed") if form.is_valid() else None
    try:
        report = import_file(
            bytes(waiting.data), waiting.name, options, user_of(request), save=bool(agreed), expected=agreed
        )
    except UnreadableFile as error:
        messages.error(request, f"{waiting.name}: {error}")
        waiting.delete()
        return redirect("exchange:import")
    if report.saved:
        waiting.delete()
        if report.change_id:
            announce(request, Change.objects.get(pk=report.change_id))
        messages.info(request, f"{report.summary}.")
        return redirect("herd:list")
    context = {
        "upload": waiting,
        "report": report,
        "questions": form.questions(report, farm_of(request)),
        "sheet": options.sheet,
        "columns": form.columns(report),
        "groups": [("Changed", report.changed), ("New", report.created)],
        "most": MOST_LISTED,
        "outdated": bool(agreed) and not report.blocked,
    }
    return render(request, "exchange/preview.html", context)


@require_safe
@needs(Ability.READ)
def export(request: HttpRequest) -> HttpResponse:
    animals = filter_animals(request.GET)
    file_type = request.GET.get("format")
    if file_type not in ("csv", "xlsx"):
        return render(request, "exchange/export.html", {"count": animals.count()})
    return exported(animals, request.GET.get("what", ""), file_type)


def exported(animals: QuerySet[Animal], what: str, file_type: str) -> HttpResponse:
    table = (export_weights if what == "weights" else export_animals)(animals)
    out = io.BytesIO()
    if file_type == "xlsx":
        write_xlsx(table, out)
    else:
        write_csv(table, out, for_excel=True)
    name = f"{table.name}-{timezone.localdate()}.{file_type}"
    return HttpResponse(
        out.getvalue(),
        content_type=XLSX_TYPE if file_type == "xlsx" else "text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
