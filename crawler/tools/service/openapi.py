"""Describes the service by OpenAPI 3.1, from the very types and tables that it runs on."""

import json
from collections.abc import Collection
from importlib import resources
from typing import Any

import msgspec

from crawler.core.reasons import NOT_FETCHED
from crawler.core.version import VERSION
from crawler.tools.service.orders import Order
from crawler.tools.service.statuses import REASONS
from crawler.tools.views import VIEWS

_SCHEMAS = "#/components/schemas/"
_ERROR = {
    "type": "object",
    "required": ["error", "cause"],
    "properties": {
        "error": {"type": "string", "description": "The reason, for a program."},
        "cause": {"type": "string", "description": "The same for a person. Its wording may change."},
    },
}


def description(profiles: Collection[str], *, has_token: bool) -> dict[str, Any]:
    _, schemas = msgspec.json.schema_components([Order])
    keys = schemas["Order"]["properties"]
    keys["as"]["enum"], keys["profile"]["enum"] = list(VIEWS), [*profiles, None]
    # The record's references are to its own file, which is now a part of this one.
    record = resources.files("crawler").joinpath("record.schema.json").read_text("utf-8")
    schemas |= {"Record": json.loads(record.replace('"#/', f'"{_SCHEMAS}Record/')), "Error": _ERROR}

    answers = {view.media_type: {"schema": {"type": "string"}} for view in VIEWS.values()} | _json("Record")
    failures = {status: ", ".join(reasons) for status, reasons in REASONS.items()}
    failures[NOT_FETCHED] = "The page or a named sibling cannot be fetched: http-404, dns-failed and the like"
    operation = {
        "operationId": "distill",
        "summary": "Extract one page or document",
        "requestBody": {"required": True, "content": _json("Order")},
        "responses": {"200": {"description": "What sitemill distill prints", "content": answers}}
        | {str(status): {"description": failures[status], "content": _json("Error")} for status in sorted(failures)},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Sitemill", "version": VERSION},
        "paths": {"/distill": {"post": operation}},
        "security": [{"token": []}] if has_token else [],
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _json(schema: str) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _SCHEMAS + schema}}}
