"""The upload page and the list of clips."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from farm.accounts.models import User
from farm.accounts.roles import Ability, needs
from farm.footage import intake
from farm.footage.cameras.models import Camera
from farm.footage.filters import ClipFilter
from farm.footage.forms import UploadForm
from farm.footage.models import Clip
from farm.herd.models import Animal, Pen


@needs(Ability.UPLOAD)
def upload(request: HttpRequest) -> HttpResponse:
    """The page's script sends each file to the API, to show progress. Without it the form posts here."""
    assert isinstance(request.user, User)
    form = UploadForm(request.POST if request.method == "POST" else None, initial=request.GET.dict())
    if form.is_valid():
        for file in request.FILES.getlist("file"):
            try:
                _, is_new = intake.accept(request.user, file, **form.cleaned_data)
            except ValidationError as error:
                messages.error(request, f"{file.name}: {error.messages[0]}")
            else:
                messages.success(request, f"{file.name}: {'uploaded' if is_new else 'already here'}.")
        return redirect("footage:clips")
    limit = {"bytes": settings.MAX_UPLOAD_BYTES, "refusal": intake.too_large()}
    return render(request, "footage/upload.html", {"form": form, "limit": limit})


def clips(request: HttpRequest) -> HttpResponse:
    chosen = ClipFilter(request.GET, Clip.objects.select_related("pen").order_by("-pk"))
    shown = chosen.qs
    wanted = {name: value for name, value in getattr(chosen.form, "cleaned_data", {}).items() if value}
    if "camera" in wanted:
        shown = shown.order_by("-recorded_at")
    elif not wanted.keys() & {"animal", "from_camera"}:
        shown = shown.filter(from_camera=False)  # a camera's clips would bury them within the hour
    page = Paginator(shown, 24).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "wanted": wanted,
        "cameras": Camera.objects.only("name"),
        "pens": Pen.objects.all(),
        "statuses": Clip.Status.choices,
        "animal": Animal.objects.filter(pk=wanted["animal"]).first() if "animal" in wanted else None,
    }
    return render(request, "footage/clips.html", context)
