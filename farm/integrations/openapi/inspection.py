"""Adds to each operation what the API's conventions give it: roles, errors and the idempotency key."""

from http import HTTPStatus
from typing import Any

from drf_spectacular import openapi
from rest_framework.permissions import SAFE_METHODS

from farm.accounts.api_access import needed
from farm.accounts.roles import ABILITIES, Role
from farm.integrations import retries
from farm.rest import SingleViewSet

_KEY = {
    "name": retries.HEADER,
    "in": "header",
    "schema": {"type": "string", "maxLength": retries.LONGEST_KEY},
    "description": "A request sent again with the same key is done once, and gets the first reply.",
}


class AutoSchema(openapi.AutoSchema):
    def get_operation(self, *args: Any, **options: Any) -> Any:
        if not (operation := super().get_operation(*args, **options)):
            return operation
        abilities = set(needed(self.view, self.method))
        roles = [role for role in Role if ABILITIES[role] & abilities]
        statuses = [400, 401, 403, 404, *getattr(self.view, "other_refusals", ())]
        if self.method not in SAFE_METHODS:
            operation.setdefault("parameters", []).append(_KEY)
            statuses += [409, 413, 415, 422]
        if len(roles) < len(Role):
            who = ", ".join(str(role.label).lower() for role in roles)
            operation["description"] = f"{operation.get('description', '')}\n\nRoles: {who}.".strip()
        if getattr(self.view, "action", None) in getattr(self.view, "slow_actions", ()):
            operation["x-slow"] = True
        error = {"$ref": f"#/components/schemas/{getattr(self.view, 'error_schema', 'Error')}"}
        for status in statuses:
            described = {
                "description": HTTPStatus(status).phrase,
                "content": {"application/json": {"schema": error}},
            }
            operation["responses"].setdefault(str(status), described)
        return operation

    def _is_list_view(self, serializer: Any = None) -> bool:
        is_one_reply = isinstance(self.view, SingleViewSet) or getattr(self.view, "is_one_reply", False)
        return not is_one_reply and super()._is_list_view(serializer)

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        if sometimes := getattr(serializer, "sometimes_absent", ()):
            schema["required"] = [name for name in schema.get("required", ()) if name not in sometimes]
            if not schema["required"]:
                del schema["required"]
        return schema
