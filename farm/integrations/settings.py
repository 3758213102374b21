"""How the REST API behaves."""

from typing import Any

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "farm.accounts.api_access.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["farm.accounts.api_access.RolePermission"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "farm.parsing.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "farm.parsing.AnyAccept",
    "DEFAULT_FILTER_BACKENDS": [
        "farm.parsing.Filters",
        "farm.integrations.journal.filtering.ChangedSince",
    ],
    "DEFAULT_PAGINATION_CLASS": "farm.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "farm.integrations.openapi.inspection.AutoSchema",
    "EXCEPTION_HANDLER": "farm.errors.api_error",
    "COERCE_DECIMAL_TO_STRING": False,
    "LIST_SERIALIZER_ERRORS_AS_DICT": True,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

_TEXT = {"type": "string"}
_ERROR = {
    "type": "object",
    "description": "Any other key is a field at fault, with its messages. In a list it is `INDEX.field`.",
    "required": ["detail", "code"],
    "properties": {"detail": _TEXT, "code": _TEXT},
    "additionalProperties": {"type": "array", "items": _TEXT},
}
_ICAR_ERRORS = {
    "type": "object",
    "required": ["errors"],
    "properties": {"errors": {"type": "array", "items": {"type": "object"}}},
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Bellwether",
    "VERSION": "1",
    "DESCRIPTION": (
        "Send `Authorization: Bearer TOKEN`. Follow a list's `next` until it is null. Times are ISO 8601, "
        "weights are kilograms, and whatever is unknown is null."
    ),
    "SERVE_PERMISSIONS": ["farm.accounts.api_access.RolePermission"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "APPEND_COMPONENTS": {"schemas": {"Error": _ERROR, "IcarErrors": _ICAR_ERRORS}},
    # Without the hook that names enums, which needs a list of every two fields that share a name.
    "POSTPROCESSING_HOOKS": ["farm.integrations.openapi.tidying.tidy"],
}
