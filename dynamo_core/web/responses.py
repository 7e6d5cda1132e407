"""How routes answer: never from a cache, refusals as JSON, and files as downloads."""

from dataclasses import asdict
from io import BytesIO
from typing import Any

from flask import Blueprint, Flask, Response, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from dynamo_core.errors import DynamoError
from dynamo_core.intake import MAX_BYTES, IntakeError, Upload
from dynamo_core.roles import ForbiddenError
from dynamo_core.service.accounts import StoreError
from dynamo_core.service.ledger import StaleError, UnknownEventError
from dynamo_core.service.posting import ConflictError

_STATUSES = {ForbiddenError: 403, UnknownEventError: 404, ConflictError: 409, StaleError: 409, StoreError: 503}


def blueprint(name: str) -> Blueprint:
    routes = Blueprint(name, __name__)
    routes.after_request(_uncached)
    return routes


def attachment(file: Upload) -> Response:
    name = "".join(letter for letter in file.name if letter.isprintable())
    return send_file(BytesIO(file.content), "application/octet-stream", as_attachment=True, download_name=name)


def refuse_in_json(server: Flask) -> None:
    server.register_error_handler(DynamoError, _refusal)
    server.register_error_handler(HTTPException, _http_refusal)


def _refusal(error: DynamoError) -> tuple[dict[str, Any], int]:
    body: dict[str, Any] = {"error": str(error)}
    if isinstance(error, IntakeError):
        body |= {"problems": list(map(asdict, error.problems)), "questions": list(map(asdict, error.questions))}
    return body, next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)


def _http_refusal(error: HTTPException) -> tuple[dict[str, Any], int, list[tuple[str, str]]]:
    too_large = f"The request is too large. A file may have {MAX_BYTES // 10**6} MB. Nothing was saved."
    message = too_large if isinstance(error, RequestEntityTooLarge) else error.description
    return {"error": message}, error.code or 500, [pair for pair in error.get_headers() if pair[0] != "Content-Type"]


def _uncached(response: Response) -> Response:
    response.cache_control.no_store = True
    return response
