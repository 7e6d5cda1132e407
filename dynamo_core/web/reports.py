"""Downloads of an event's report and archive, and the caption of a saved chart."""

from io import BytesIO

from flask import Blueprint, Response

from dynamo_core.figures.words import as_of
from dynamo_core.intake import Upload
from dynamo_core.roles import Role, needs
from dynamo_core.service.archive import archive
from dynamo_core.service.report import reported
from dynamo_core.service.workspace import Workspace

from .responses import attachment, blueprint


def report_routes(workspace: Workspace) -> Blueprint:
    routes, ledger = blueprint("reports"), workspace.ledger

    @routes.get("/download/<event_id>/report")
    @needs(Role.VIEWER)
    def report(event_id: str) -> Response:
        written = reported(workspace, ledger.snapshot(event_id)).wait()
        return attachment(Upload(written.file_name, written.html.encode(errors="replace")))

    @routes.get("/download/<event_id>/archive")
    @needs(Role.ANALYST)
    def whole_history(event_id: str) -> Response:
        revision = archive(ledger, event_id, content := BytesIO())
        return attachment(Upload(f"{event_id}-archive-r{revision}.zip", content.getvalue()))

    @routes.get("/download/<event_id>/caption")
    @needs(Role.VIEWER)
    def caption(event_id: str) -> dict[str, str]:
        now = ledger.snapshot(event_id)
        when = f"{as_of(now.trials)} (revision {now.revision})"
        return {"marking": now.event.marking, "when": when}

    return routes
