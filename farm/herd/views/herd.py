"""The herd list, and the suggestions under inputs that name an animal."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.vary import vary_on_headers

from farm.herd.models import Animal, Identifier, Sex, Status
from farm.herd.rules.numbering import compact
from farm.herd.search import animal_filter, endings, matching
from farm.herd.views.common import farm_of, page_of, recordable, user_of

PAGE_SIZE = 50
# Sort name, heading, and whether a phone has room for it.
COLUMNS = [
    ("number", "Animal", True),
    ("pen", "Pen", True),
    ("sex", "Sex", False),
    ("born", "Born", False),
    ("weight", "Weight", False),
    ("gain", "Daily gain", False),
    ("due", "Due", False),
]


@vary_on_headers("HX-Request")
def herd_list(request: HttpRequest) -> HttpResponse:
    chosen = animal_filter(request.GET)
    animals = chosen.qs if chosen.is_valid() else Animal.objects.none()
    page, shown = page_of(request, animals, PAGE_SIZE, Animal.objects.select_related("pen"))
    if "open" in request.GET and len(shown) == 1:
        return redirect(shown[0])
    fitting = _fitting_numbers(shown, chosen.form.cleaned_data.get("q", ""))
    context = {
        "form": chosen.form,
        "page": page,
        "rows": [(animal, fitting.get(animal.pk)) for animal in shown],
        "columns": COLUMNS,
        # Filters that only links set.
        "unlisted": ("q", "ids", "parent", "meat_until", "milk_until"),
        "sort": request.GET.get("sort", ""),
        "query": [
            (name, value) for name, value in request.GET.items() if value and name not in ("page", "open")
        ],
        "is_filtered": any(request.GET.get(name) for name in chosen.filters if name not in ("q", "sort")),
        "is_empty": not shown and not Animal.objects.exists(),
        "kinds": recordable(user_of(request)),
        "today": farm_of(request).today(),
    }
    partial = request.headers.get("HX-Target") == "results"
    return render(request, "herd/_results.html" if partial else "herd/list.html", context)


def _fitting_numbers(animals: list[Animal], text: str) -> dict[int, Identifier]:
    """Why an animal was found, where that is not the number it is listed by."""
    if not (tails := endings(text)):
        return {}
    unexplained = [animal for animal in animals if not compact(animal.number).endswith(tails)]
    identifiers = Identifier.objects.filter(animal__in=unexplained).order_by("pk")
    return {found.animal_id: found for found in identifiers if found.compact.endswith(tails)}


def suggest(request: HttpRequest) -> HttpResponse:
    text = next((request.GET[name] for name in ("dam", "sire", "partners") if name in request.GET), "")
    earlier, comma, typed = text[:1000].replace("\x00", "").rpartition(",")
    # Not a filter, which SQLite would start from rather than from the few that match.
    likely = Animal.objects.exclude(sex__in=[sex for sex in Sex.values if sex != request.GET.get("sex")])
    found = matching(likely, typed.strip()).order_by("status", "sort_key")[:10] if typed.strip() else []
    prefix = f"{earlier}, " if comma else ""
    options = [
        (
            prefix + (animal.number if animal.number and animal.status == Status.ACTIVE else f"#{animal.pk}"),
            animal,
        )
        for animal in found
    ]
    return render(request, "herd/_suggestions.html", {"options": options})
