"""The OpenAPI description, made from the routes themselves: their paths, roles, docstrings and reply types."""

import inspect
import re
from collections.abc import Callable
from typing import Any, get_type_hints

from flask import Flask
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from werkzeug.routing import Rule

from dynamo_core import __version__
from dynamo_core.roles import Handler, Role, role_of

from .replies import Refusal, Rows

_REFUSALS = {
    401: "No valid token or session.",
    403: "The role is too low, or the request came from where Dynamo does not answer.",
    404: "No such event.",
    409: "The request clashes with an earlier one, or the event is closed.",
    413: "The body is too large.",
    422: "A mistake in the request. Nothing was saved.",
    503: "The database cannot be used just now. Try again.",
}
_FILE = {"type": "string", "contentMediaType": "application/octet-stream"}
FILE_BODY = {
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}},
    "application/octet-stream": {"schema": _FILE},
}
ROWS_BODY = {"application/json": {"schema": {"$ref": "#/components/schemas/Rows"}}}


def takes(body: dict[str, Any], *parameters: dict[str, Any]) -> Callable[[Handler], Handler]:
    """What a route reads besides its path."""

    def declare(handler: Handler) -> Handler:
        handler.takes = body, parameters  # type: ignore[attr-defined]
        return handler

    return declare


def description(server: Flask) -> dict[str, Any]:
    """Of the `api` blueprint's routes that have a docstring."""
    views = [(rule, server.view_functions[rule.endpoint]) for rule in server.url_map.iter_rules()]
    views = [(rule, view) for rule, view in views if rule.endpoint.startswith("api.") and view.__doc__]
    paths: dict[str, dict[str, Any]] = {}
    for rule, view in views:
        for method in (rule.methods or set()) - {"HEAD", "OPTIONS"}:
            path = re.sub(r"<(\w+)>", r"{\1}", rule.rule)
            paths.setdefault(path, {})[method.lower()] = _operation(rule, view)
    models: list[type[BaseModel]] = [Refusal, Rows, *filter(None, (_reply(view) for _, view in views))]
    _, schemas = models_json_schema(
        [(model, "serialization") for model in models], ref_template="#/components/schemas/{model}"
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Dynamo", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(rule: Rule, view: Callable[..., Any]) -> dict[str, Any]:
    body, parameters = getattr(view, "takes", (None, ()))
    role, in_path = role_of(view), sorted(rule.arguments)
    summary, _, detail = (inspect.getdoc(view) or "").partition("\n\n")
    statuses = [401, 403, 503, *([404, 422] if in_path else []), *([409, 413, 422] if body else [])]
    refusals = {str(status): _response(_REFUSALS[status], Refusal) for status in sorted(statuses)}
    return {
        "operationId": view.__name__,
        "summary": summary,
        "description": f"{detail}\n\nRole: {role}.".strip(),
        "security": [{"token": [str(role)]}] if role else [],
        "parameters": [
            *({"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in in_path),
            *parameters,
        ],
        **({"requestBody": {"required": True, "content": body}} if body else {}),
        "responses": {"200": _response("Done.", _reply(view)), **({} if role is Role.ANYONE else refusals)},
    }


def _reply(view: Callable[..., Any]) -> type[BaseModel] | None:
    reply = get_type_hints(view)["return"]
    return reply if inspect.isclass(reply) and issubclass(reply, BaseModel) else None


def _response(meaning: str, model: type[BaseModel] | None) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{model.__name__}"} if model else {"type": "object"}
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
