"""What is served besides pages: the JSON API, the heartbeat that keeps pages live, and downloads."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, abort, request

from dynamo_core.errors import DynamoError
from dynamo_core.intake import Upload, trials_csv
from dynamo_core.paths import EXAMPLES
from dynamo_core.service.imports import import_uploads
from dynamo_core.service.plans import plan_csv, trial_template
from dynamo_core.service.workspace import Workspace

from .responses import attachment, blueprint


def api_routes(workspace: Workspace) -> Blueprint:
    api, ledger = blueprint("api"), workspace.ledger

    @api.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @api.get("/api/events/<event_id>/assessment")
    def assessment(event_id: str) -> Response:
        result = workspace.assessment(ledger.snapshot(event_id)).wait()
        return Response(result.model_dump_json(), mimetype="application/json")

    @api.post("/api/events/<event_id>/trials")
    def add_trials(event_id: str) -> dict[str, Any]:
        (receipt,) = import_uploads(ledger, event_id, [_posted_file()], request.args.to_dict(), workspace.author)
        return {**asdict(receipt), "summary": receipt.summary}

    @api.post("/api/staged")
    def stage() -> dict[str, str]:
        upload = _posted_file()
        return {"name": upload.name, "token": ledger.stage(upload)}

    @api.get("/api/pulse")
    @api.get("/api/pulse/<event_id>")
    def pulse(event_id: str | None = None) -> dict[str, object]:
        if event_id is None:
            assessing = [workspace.assessment(ledger.snapshot(name)).running for name, _ in ledger.events()]
            return {"revision": str(ledger.events()), "token": str([ledger.events(), assessing])}
        briefing = workspace.briefing(event_id)
        return {"revision": briefing.snapshot.revision, "token": briefing.token}

    @api.route("/api/<path:_unknown>", methods=["GET", "POST"])
    def unknown(_unknown: str) -> Response:
        abort(404)

    return api


def download_routes(workspace: Workspace) -> Blueprint:
    downloads, ledger = blueprint("downloads"), workspace.ledger

    @downloads.get("/download/<event_id>/template")
    def template(event_id: str) -> Response:
        now = ledger.snapshot(event_id)
        advised = workspace.assessment(now).wait().next_day_plan if len(now.event.plans) > 1 else None
        return _csv(f"{event_id}-template.csv", trial_template(now, advised))

    @downloads.get("/download/<event_id>/trials")
    def trials(event_id: str) -> Response:
        now = ledger.snapshot(event_id)
        return _csv(f"{event_id}-trials.csv", trials_csv(now.event, now.trials))

    @downloads.get("/download/<event_id>/plan")
    def plan(event_id: str) -> Response:
        return _csv(f"{event_id}-plan.csv", plan_csv(ledger.snapshot(event_id), request.args.get("name", "")))

    @downloads.get("/download/<event_id>/upload/<int:number>")
    def original(event_id: str, number: int) -> Response:
        return attachment(ledger.batch_file(event_id, number))

    @downloads.get("/example/<any('event.toml', 'plan.csv', 'trials.csv'):name>")
    def example(name: str) -> Response:
        return attachment(Upload(name, (EXAMPLES / "radar" / name).read_bytes()))

    return downloads


def _posted_file() -> Upload:
    """A form's `file`, or the whole body."""
    if request.mimetype != "multipart/form-data":
        return Upload("posted file", request.get_data())
    if (file := request.files.get("file")) is None:
        raise DynamoError("The form has no field named 'file'. Send the file under that name, or as the whole body.")
    return Upload(file.filename or "posted file", file.read())


def _csv(name: str, text: str) -> Response:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    return attachment(Upload(name, text.encode("utf-8-sig")))
