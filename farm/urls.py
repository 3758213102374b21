from importlib import import_module
from importlib.util import find_spec

from django.conf import settings
from django.urls import include, path

from farm import errors
from farm.health import healthz
from farm.integrations.openapi.views import SchemaView, browse
from farm.integrations.retries import idempotent
from farm.rest import Router

APPS = [app for app in settings.INSTALLED_APPS if app.startswith("farm.")]

router = Router()
for app in APPS:
    if find_spec(f"{app}.api"):
        import_module(f"{app}.api").register(router)
for pattern in router.urls:
    pattern.callback = idempotent(pattern.callback)

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/schema/", SchemaView.as_view(), name="schema"),
    path("api/v1/docs/", browse, name="api-docs"),
    path("api/v1/icar/", include("farm.integrations.icar.api")),
    path("api/v1/", include(router.urls)),
    *(path("", include(f"{app}.urls")) for app in APPS if find_spec(f"{app}.urls")),
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.server_error
