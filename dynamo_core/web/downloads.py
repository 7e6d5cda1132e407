"""Files to download."""

from flask import Blueprint, Response, request

from dynamo_core.intake import Upload, trials_csv
from dynamo_core.paths import EXAMPLES
from dynamo_core.roles import Role, needs
from dynamo_core.service.plans import plan_csv, trial_template
from dynamo_core.service.workspace import Workspace

from .responses import attachment, blueprint


def download_routes(workspace: Workspace) -> Blueprint:
    downloads, ledger = blueprint("downloads"), workspace.ledger

    @downloads.get("/download/<event_id>/template")
    @needs(Role.VIEWER)
    def template(event_id: str) -> Response:
        now = ledger.snapshot(event_id)
        advised = workspace.assessment(now).wait().next_day_plan if len(now.event.plans) > 1 else None
        return _csv(f"{event_id}-template.csv", trial_template(now, advised))

    @downloads.get("/download/<event_id>/trials")
    @needs(Role.VIEWER)
    def trials(event_id: str) -> Response:
        now = ledger.snapshot(event_id)
        return _csv(f"{event_id}-trials.csv", trials_csv(now.event, now.all_trials))

    @downloads.get("/download/<event_id>/plan")
    @needs(Role.VIEWER)
    def plan(event_id: str) -> Response:
        return _csv(f"{event_id}-plan.csv", plan_csv(ledger.snapshot(event_id), request.args.get("name", "")))

    @downloads.get("/download/<event_id>/upload/<int:number>")
    @needs(Role.VIEWER)
    def original(event_id: str, number: int) -> Response:
        return attachment(ledger.batch_file(event_id, number))

    @downloads.get("/example/<any('event.toml', 'plan.csv', 'trials.csv'):name>")
    @needs(Role.VIEWER)
    def example(name: str) -> Response:
        return attachment(Upload(name, (EXAMPLES / "radar" / name).read_bytes()))

    return downloads


def _csv(name: str, text: str) -> Response:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    return attachment(Upload(name, text.encode("utf-8-sig")))
