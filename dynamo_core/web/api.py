"""The JSON API. A route's docstring and reply type are its OpenAPI description."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from functools import wraps
from typing import Any

from flask import Blueprint, Response, abort, current_app, request
from pydantic import BaseModel

from dynamo_core.decision import Assessment
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, Trials
from dynamo_core.figures.model.conflicts import cautions, headline
from dynamo_core.intake import Upload, as_written
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.posting import Cell, post_trials
from dynamo_core.service.pulse import Pulse, Pulses
from dynamo_core.service.studies import diagnosed
from dynamo_core.service.workspace import Workspace

from . import replies
from .openapi import FILE_BODY, ROWS_BODY, description, takes
from .responses import blueprint
from .rows import posted_rows

LONGEST_KEY = 255
_KEY = {"name": "Idempotency-Key", "in": "header", "schema": {"type": "string", "maxLength": LONGEST_KEY}}
_ANSWERS = {
    "name": "answers",
    "in": "query",
    "description": "Answers to the questions that a refusal lists, such as `day=4&same-day=add`.",
    "schema": {"type": "object", "additionalProperties": {"type": "string"}},
}
View = Callable[..., BaseModel]


def api_routes(workspace: Workspace) -> Blueprint:
    api = blueprint("api")
    _for_programs(api, workspace)
    _for_pages(api, workspace)

    @_route(api, "GET", "/healthz", Role.ANYONE)
    def health() -> replies.Health:
        """Whether the server is up."""
        return replies.Health()

    @api.get("/api/openapi.json")
    @needs(Role.VIEWER)
    def openapi() -> dict[str, Any]:
        """This description."""
        return description(current_app)

    @api.route("/api/<path:_unknown>", methods=["GET", "POST"])
    @needs(Role.VIEWER)
    def unknown(_unknown: str) -> Response:
        abort(404, "There is no such route. /api/openapi.json lists them.")

    return api


def _for_programs(api: Blueprint, workspace: Workspace) -> None:
    ledger = workspace.ledger

    @_route(api, "GET", "/api/events", Role.VIEWER)
    def list_events() -> replies.Events:
        """Every event."""
        return replies.Events(events=[_summary(ledger.snapshot(event_id)) for event_id, _ in ledger.events()])

    @_route(api, "GET", "/api/events/<event_id>/assessment", Role.VIEWER)
    def assessment(event_id: str) -> Assessment:
        """The assessment, once it is computed."""
        return workspace.assessment(ledger.snapshot(event_id)).wait()

    @_route(api, "GET", "/api/events/<event_id>/warnings", Role.VIEWER)
    def warnings(event_id: str) -> replies.Warnings:
        """Where the model conflicts with the trials."""
        now = ledger.snapshot(event_id)
        found = diagnosed(workspace, now).wait()
        listed = [replies.ModelWarning(**caution._asdict()) for caution in cautions(found)]
        return replies.Warnings(revision=now.revision, summary=". ".join(headline(found)), warnings=listed)

    @_route(api, "GET", "/api/events/<event_id>/trials", Role.VIEWER)
    def list_trials(event_id: str) -> replies.Trials:
        """The valid trials, and those left out."""
        now = ledger.snapshot(event_id)
        trials, excluded = _rows(now.event, now.trials), _rows(now.event, now.excluded)
        return replies.Trials(revision=now.revision, marking=now.event.marking, trials=trials, excluded=excluded)

    @_route(api, "POST", "/api/events/<event_id>/trials", Role.ANALYST)
    @takes(FILE_BODY | ROWS_BODY, _KEY, _ANSWERS)
    def add_trials(event_id: str) -> replies.Imported:
        """Import a CSV or xlsx file, or JSON rows.

        All the trials land, or none. Sending the request again never counts them twice.
        """
        key, answers = request.headers.get("Idempotency-Key"), request.args.to_dict()
        if key is not None and not 0 < len(key) <= LONGEST_KEY:
            raise DynamoError(f"An Idempotency-Key has 1 to {LONGEST_KEY} characters. Nothing was imported.")
        upload = posted_rows(request.get_data()) if request.is_json else _posted_file()
        usual = {"decimal": "point"} if request.is_json else {}
        receipt, replayed = post_trials(ledger, event_id, upload, usual | answers, visitor().name, key)
        return replies.Imported(**asdict(receipt), summary=receipt.summary, replayed=replayed)


def _for_pages(api: Blueprint, workspace: Workspace) -> None:
    ledger, pulses = workspace.ledger, Pulses(workspace)

    @_route(api, "POST", "/api/staged", Role.ANALYST)
    @takes(FILE_BODY)
    def stage() -> replies.Staged:
        """For Dynamo's own pages: hold a file until its preview is confirmed."""
        upload = _posted_file()
        return replies.Staged(name=upload.name, token=ledger.stage(upload))

    @_route(api, "GET", "/api/pulse", Role.VIEWER)
    def pulse() -> replies.Pulse:
        """For Dynamo's own pages: whether any event has changed."""
        return _pulse(pulses.of_all())

    @_route(api, "GET", "/api/pulse/<event_id>", Role.VIEWER)
    def event_pulse(event_id: str) -> replies.Pulse:
        """For Dynamo's own pages: whether this event has changed."""
        return _pulse(pulses.of(event_id))


def _route(api: Blueprint, method: str, path: str, role: Role) -> Callable[[View], View]:
    def register(view: View) -> View:
        @api.route(path, methods=[method])
        @needs(role)
        @wraps(view)
        def answer(**arguments: str) -> Response:
            return Response(view(**arguments).model_dump_json(), mimetype="application/json")

        return view

    return register


def _pulse(pulse: Pulse) -> replies.Pulse:
    return replies.Pulse(**pulse._asdict(), visitor=f"{visitor().name} {visitor().role}")


def _summary(now: Snapshot) -> replies.EventSummary:
    return replies.EventSummary(
        id=now.id,
        name=now.event.name,
        revision=now.revision,
        marking=now.event.marking,
        trials=len(now.trials),
        decision=now.decision.choice if now.decision else None,
    )


def _rows(event: Event, trials: Trials) -> list[dict[str, Cell]]:
    table = as_written(event, trials).astype(object)
    rows = table.where(table.notna(), None).to_dict("records")
    return [{name: _cell(value) for name, value in row.items()} for row in rows]


def _cell(value: Cell | date) -> Cell:
    return value.isoformat() if isinstance(value, date) else value


def _posted_file() -> Upload:
    """A form's `file`, or the whole body."""
    if request.mimetype != "multipart/form-data":
        return Upload("posted file", request.get_data())
    if (file := request.files.get("file")) is None:
        raise DynamoError("The form has no field named 'file'. Send the file under that name, or as the whole body.")
    return Upload(file.filename or "posted file", file.read())
