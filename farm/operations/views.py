from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from farm.accounts.models import Token
from farm.accounts.roles import Ability, allows


@login_not_required
@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not allows(Token.bearer(request.headers.get("Authorization", "")) or request.user, Ability.READ):
        return HttpResponse("Send an API token.\n", "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from farm.operations.metrics import FarmCollector

    return HttpResponse(generate_latest(FarmCollector()), CONTENT_TYPE_PLAIN_0_0_4)
