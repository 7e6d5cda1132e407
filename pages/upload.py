"""Upload a day's trials: a preview of what they would change, then the save. Beside it, the uploads so far."""

import json
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from dynamo_core.errors import DynamoError
from dynamo_core.event import day_label
from dynamo_core.figures.formats import moment
from dynamo_core.intake import Answers
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.imports import Preview, import_uploads, preview
from dynamo_core.service.jobs import Job
from dynamo_core.service.ledger import Batch
from dynamo_core.service.workspace import Workspace

from .widgets.basics import (
    Children,
    button,
    card,
    clicked,
    download_link,
    field,
    notice,
    progress,
    resting,
    ticker,
    ticks,
)
from .widgets.builds import builds_card, register_builds
from .widgets.files import drop_zone, gather_answers
from .widgets.preview import file_preview, save_label, verdict_effect
from .widgets.shell import EVENT_ID, REVISION, Visit, event_link

PATH, TITLE, ROLE = "upload", "Upload", Role.ANALYST
Staged = list[dict[str, str]] | None


def layout(visit: Visit) -> Children:
    template = download_link("Download a template", f"/download/{visit.snapshot.id}/template")
    day = field(
        "Day of these trials", dcc.Input(id="upload-day", value="", debounce=False, placeholder="4, or 2026-03-25")
    )
    build = field(
        "Build of these trials, if the file does not say",
        dcc.Input(id="upload-build", value="", debounce=0.5, placeholder="Optional"),
    )
    uploader = card(
        "Add trials",
        drop_zone(
            "upload", "Drop a day's trials here", "or click to choose. CSV or xlsx. Nothing is saved until you confirm."
        ),
        html.Div(id="upload-receipt"),
        html.Div(day, id="upload-day-field", hidden=True),
        html.Div(build, id="upload-build-field", hidden=True),
        html.Div(id="upload-preview", className="stack"),
        html.Div(id="upload-effect"),
        html.Div(
            [button("Save", "save", "primary", disabled=True), button("Discard", "discard")],
            id="upload-actions",
            className="row",
            hidden=True,
        ),
        dcc.Store(id="upload-seen"),
        ticker("upload"),
        style="stack",
        aside=template,
    )
    reason = dcc.Input(id="uploads-reason", value="", placeholder="It goes on the record")
    history = card(
        "Uploads so far",
        html.Div(id="uploads-receipt"),
        html.Div(field("Reason, if you withdraw or restore one", reason), className="reversal-reason"),
        html.Div(id="uploads"),
        dcc.Store(id="uploads-pressed"),
        style="stack",
    )
    return html.Div([uploader, html.Div([builds_card(), history], className="stack")], className="split")


def register(app: Dash, workspace: Workspace) -> None:
    ledger = workspace.ledger
    gather_answers(app, "upload")
    register_builds(app, workspace)

    @app.callback(
        Output("upload-build-field", "hidden"), Output("upload-build", "value"), Input("upload-files", "data")
    )
    @needs(Role.ANALYST)
    def offer_build(files: Staged) -> tuple[bool, str]:
        return not files, ""

    def previewed(event_id: str, seen: dict[str, Any]) -> Preview:
        def read(_job: Job[Preview]) -> Preview:
            return preview(ledger, event_id, ledger.staged(seen["token"]), seen["answers"])

        return workspace.studies.ensure(("preview", event_id, json.dumps(seen, sort_keys=True)), read).wait()

    @app.callback(
        Output("upload-preview", "children"),
        Output("upload-seen", "data"),
        Output("upload-day-field", "hidden"),
        Output("upload-actions", "hidden"),
        Output("save", "disabled"),
        Output("save", "children"),
        Input("upload-files", "data"),
        Input("upload-answers", "data"),
        Input("upload-day", "value"),
        Input("upload-build", "value"),
        REVISION,
        EVENT_ID,
    )
    @needs(Role.ANALYST)
    def show_preview(
        files: Staged, answers: Answers, day: str | None, build: str | None, _revision: object, event_id: str
    ) -> list[Any]:
        if not files:
            return [None, None, True, True, True, "Save"]
        answers = _with_typed(answers, day=day, build=build)
        seen = {"token": files[0]["token"], "answers": answers, "revision": ledger.revision(event_id)}
        found = previewed(event_id, seen)
        outcome = found.reconciliation if found.ready else None
        saves = bool(outcome and outcome.alters)
        body = file_preview(ledger.snapshot(event_id).event, files[0]["name"], found, answers)
        dayless = (
            found.reading.needs_day or "day" in answers or (bool(outcome) and found.reading.trials["day"].isna().any())
        )
        return [body, seen if saves else None, not dayless, False, not saves, save_label(outcome)]

    @app.callback(
        Output("upload-effect", "children"), resting("upload"), Input("upload-seen", "data"), ticks("upload"), EVENT_ID
    )
    @needs(Role.ANALYST)
    def show_effect(seen: dict[str, Any] | None, _ticks: int, event_id: str) -> tuple[Children, bool]:
        if not seen or not (found := previewed(event_id, seen)).reconciliation:
            return None, True
        now = ledger.snapshot(event_id)
        before = workspace.assessment(now)
        after = workspace.simulation(found.situation(now)).glance(0.25)
        if before.result and after.result:
            return verdict_effect(found.event, before.result, after.result.assessment), True
        waited_for: Job[Any] = before if after.result else after
        if waited_for.running:
            return progress(f"Working out the effect, which you need not wait for. {waited_for.step}"), False
        return notice(waited_for.error, "error"), True

    @app.callback(
        Output("upload-receipt", "children"),
        Output("upload-files", "data"),
        Output("upload-day", "value"),
        Input("save", "n_clicks"),
        Input("discard", "n_clicks"),
        Input("upload-files", "data"),
        State("upload-seen", "data"),
        State("upload-answers", "data"),
        State("upload-day", "value"),
        State("upload-build", "value"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.ANALYST)
    def save(
        _saves: int,
        _discards: int,
        files: Staged,
        seen: dict[str, Any] | None,
        answers: Answers,
        day: str | None,
        build: str | None,
        event_id: str,
    ) -> list[Any]:
        if clicked("discard"):
            return [None, None, ""]
        if not clicked("save"):
            return [None if files else no_update, no_update, ""]
        answers = _with_typed(answers, day=day, build=build)
        if not (seen and files) or (seen["token"], seen["answers"]) != (files[0]["token"], answers):
            return [notice("The preview has just changed. Check it, then save.", "warning"), no_update, no_update]
        try:
            uploads = [ledger.staged(seen["token"])]
            (receipt,) = import_uploads(ledger, event_id, uploads, seen["answers"], visitor().name, seen["revision"])
        except DynamoError as error:
            return [notice(str(error), "error"), no_update, no_update]
        workspace.briefing(event_id)
        return [
            notice([receipt.summary, " ", dcc.Link("See the verdict", href=event_link(event_id))], "success"),
            None,
            "",
        ]

    # Dash drops an answer when its callback is set off again, so one that acts must not listen to what repaints.
    app.clientside_callback(
        ClientsideFunction("dynamo", "pressed"),
        Output("uploads-pressed", "data"),
        Input({"type": "withdraw", "number": ALL}, "n_clicks"),
        Input({"type": "restore", "number": ALL}, "n_clicks"),
    )

    @app.callback(
        Output("uploads-receipt", "children"),
        Output("uploads-reason", "value"),
        Input("uploads-pressed", "data"),
        State("uploads-reason", "value"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.ANALYST)
    def reverse(pressed: dict[str, Any], reason: str | None, event_id: str) -> list[Any]:
        act = ledger.withdraw if pressed["type"] == "withdraw" else ledger.restore
        try:
            done = act(event_id, pressed["number"], visitor().name, (reason or "").strip())
        except DynamoError as error:
            return [notice(str(error), "error"), no_update]
        return [notice(done.summary, "success"), ""]

    @app.callback(
        Output("uploads", "children"),
        Input("upload-receipt", "children"),
        Input("uploads-receipt", "children"),
        REVISION,
        EVENT_ID,
    )
    @needs(Role.ANALYST)
    def show_uploads(_saved: object, _reversed: object, _revision: object, event_id: str) -> Children:
        rows = [_batch(event_id, batch) for batch in reversed(ledger.batches(event_id))]
        return rows or html.P("None yet. Each upload is kept, and can be withdrawn.", className="muted")


def _with_typed(answers: Answers, **typed: str | None) -> Answers:
    return {**answers, **{key: text for key, text in typed.items() if text and text.strip()}}


def _batch(event_id: str, batch: Batch) -> Children:
    days = [day_label(day) for day in batch.days]
    span = f"{days[0]} to {days[-1]}" if len(days) > 1 else "".join(days)
    action = "restore" if batch.withdrawn else "withdraw"
    about = [
        download_link(f"{batch.number}. {batch.file_name}", f"/download/{event_id}/upload/{batch.number}"),
        html.Span(": ".join(filter(None, [span, batch.effect]))),
        html.Small(f"{batch.author}, {moment(batch.time)}"),
    ]
    act = button(action.capitalize(), {"type": action, "number": batch.number})
    return html.Div([html.Div(about), act], className="item withdrawn" if batch.withdrawn else "item")
