"""Trials posted as JSON, to the file that the intake reads."""

from pydantic import ValidationError

from dynamo_core.errors import DynamoError
from dynamo_core.intake import Upload
from dynamo_core.intake.limits import MAX_JSON_BYTES
from dynamo_core.service.posting import rows_file

from .replies import Rows


def posted_rows(body: bytes) -> Upload:
    if len(body) > MAX_JSON_BYTES:
        raise DynamoError(
            f"JSON rows are limited to {MAX_JSON_BYTES // 10**6} MB a request. Send fewer at a time, or a CSV file. "
            "Nothing was imported."
        )
    try:
        rows = Rows.model_validate_json(body.removeprefix(b"\xef\xbb\xbf")).root
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        fault = f"{first['msg']}. " if first["type"] == "json_invalid" else ""
        raise DynamoError(
            f"{fault}Send one trial as a JSON object, or a list of them. Each value must be text, a finite number, "
            "true, false or null. Nothing was imported."
        ) from None
    return rows_file(rows if isinstance(rows, list) else [rows])
