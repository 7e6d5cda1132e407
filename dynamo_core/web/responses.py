"""How routes answer: never from a cache, refusals as JSON, and files as downloads."""

from dataclasses import asdict
from io import BytesIO
from typing import Any

from flask import Blueprint, Response, send_file
from werkzeug.exceptions import HTTPException

from dynamo_core.errors import DynamoError
from dynamo_core.intake import IntakeError, Upload
from dynamo_core.service.ledger import UnknownEventError


def blueprint(name: str) -> Blueprint:
    routes = Blueprint(name, __name__)
    routes.register_error_handler(DynamoError, _refusal)
    routes.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    routes.after_request(_uncached)
    return routes


def _refusal(error: DynamoError) -> tuple[dict[str, Any], int]:
    body: dict[str, Any] = {"error": str(error)}
    if isinstance(error, IntakeError):
        body |= {"problems": list(map(asdict, error.problems)), "questions": list(map(asdict, error.questions))}
    return body, 404 if isinstance(error, UnknownEventError) else 422


def _uncached(response: Response) -> Response:
    response.cache_control.no_store = True
    return response


def attachment(file: Upload) -> Response:
    name = "".join(letter for letter in file.name if letter.isprintable())
    return send_file(BytesIO(file.content), "application/octet-stream", as_attachment=True, download_name=name)
