"""The editor's frame and callbacks.

`assets/setup.js` numbers each edit and sends all that the draft has not yet taken, so none is lost when Dash drops an
answer. Sittings are kept in the tab's session storage, by scope: `new`, `new/COPIED` or `events/ID`.
"""

import base64
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from dynamo_core.errors import DynamoError
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service import revisions
from dynamo_core.service.ledger import StaleError
from dynamo_core.service.setup import files
from dynamo_core.service.setup.draft import Draft
from dynamo_core.service.workspace import Workspace

from ..widgets.basics import Children, attributes, button, clicked, notice, resting, ticker, ticks
from ..widgets.shell import REVISION, THEME, event_link, show_marking, theme_of
from . import review, start
from .form import drawn
from .previews import digest, go_button, preview, stale_notice
from .sitting import FILE, REVIEW, Progress, Sitting
from .steps import DROPS, STEPS, apply, blockers, offered, unfinished

Json = dict[str, Any]
SITTINGS, SCOPE = Input("setup-sittings", "data"), State("setup-scope", "data")
HELD = (State("setup-edits", "data"), State("setup-sittings", "data"), SCOPE)


def editor(scope: str) -> Children:
    save = button(
        "Save this version" if scope.startswith("events/") else "Create event", "setup-save", "primary", disabled=True
    )
    actions = html.Div([save, button("Download the event file", "setup-download")], className="row finish")
    column = [
        html.Div(id="setup-form", className="stack"),
        actions,
        html.Div(id="setup-refusal"),
        html.Div(id="setup-next"),
    ]
    return html.Div(
        [
            dcc.Store(id="setup-sittings", storage_type="session"),
            dcc.Store(id="setup-scope", data=scope),
            *(dcc.Store(id=f"setup-{name}") for name in ("edits", "seen")),
            dcc.Download(id="setup-file"),
            ticker("setup"),
            html.Div(id="setup-steps"),
            html.Div(column, className="stack"),
            html.Div(id="setup-preview", className="stack"),
        ],
        id="setup",
        **attributes(data_scope=scope),
    )


def command(key: str, label: str, style: str = "") -> html.Button:
    return html.Button(label, className=f"button {style}", **attributes(data_key=key))


def sent(name: str, content: bytes) -> Json:
    """For a `dcc.Download`."""
    return {"content": base64.b64encode(content).decode(), "filename": name, "base64": True}


def register_editor(app: Dash, workspace: Workspace) -> None:
    ledger = workspace.ledger

    def sitting_of(sittings: Json | None, scope: str, edits: list[Json] | None = None) -> Sitting:
        kind, _, subject = scope.partition("/")
        sitting = Sitting(ledger, subject if kind == "events" else "", Draft(), Progress())
        if held := (sittings or {}).get(scope):
            sitting.draft, sitting.progress = Draft.from_json(held["draft"]), Progress(**held["progress"])
        elif subject and kind == "new":
            try:
                start.copy(sitting, subject)
            except DynamoError as error:
                sitting.progress.notes = [str(error)]
        for edit in edits or ():
            if edit["scope"] == scope and edit["number"] > sitting.progress.applied:
                apply(sitting, edit["key"], edit["value"])
                sitting.progress.applied = edit["number"]
        return sitting

    for name in DROPS:
        app.clientside_callback(
            ClientsideFunction("dynamo", "dropped"), Input(f"{name}-files", "data"), prevent_initial_call=True
        )

    @app.callback(Output("setup-sittings", "data"), Input("setup-edits", "data"), *HELD[1:], prevent_initial_call=True)
    @needs(Role.DIRECTOR)
    def edit(edits: list[Json] | None, sittings: Json | None, scope: str) -> Any:
        return {**(sittings or {}), scope: sitting_of(sittings, scope, edits).to_json()} if edits else no_update

    @app.callback(
        Output("setup-steps", "children"),
        Output("setup-form", "children"),
        Output("setup-next", "children"),
        Output("setup", "className"),
        Output("setup", "data-applied"),
        SITTINGS,
        SCOPE,
    )
    @needs(Role.DIRECTOR)
    def show(sittings: Json | None, scope: str) -> tuple[Children, Children, Children, str, int]:
        sitting = sitting_of(sittings, scope)
        if not (steps := offered(sitting)):
            return None, None, None, "", sitting.progress.applied
        step, faults = sitting.progress.step, unfinished(sitting)
        groups = [drawn(group, sitting.progress.refused) for group in STEPS[step].form(sitting)]
        form = [html.Div(_notices(sitting, faults.get(step, [])), className="stack"), *groups]
        following = next((other for other in steps[steps.index(step) + 1 :] if other != FILE), None)
        onward = go_button(following, f"Next: {STEPS[following].title}", "button primary") if following else None
        style = f"editing at-{step}" + (" drafted" if sitting.draft.toml else "")
        if not sitting.revising:
            show_marking("new", sitting.draft.event.marking if sitting.draft.toml else "")
        return _steps(sitting, faults), form, onward, style, sitting.progress.applied

    @app.callback(
        Output("setup-preview", "children"),
        Output("setup-seen", "data"),
        Output("setup-save", "disabled"),
        resting("setup"),
        SITTINGS,
        ticks("setup"),
        THEME,
        REVISION,
        SCOPE,
    )
    @needs(Role.DIRECTOR)
    def show_preview(sittings: Json | None, _ticks: int, theme: Json | None, _revision: object, scope: str) -> Any:
        found = preview(workspace, sitting_of(sittings, scope), theme_of(theme))
        return found.body, found.seen, found.seen is None, not found.waiting

    @app.callback(
        Output("go-to", "href", allow_duplicate=True),
        Output("setup-refusal", "children"),
        Output("setup-sittings", "data", allow_duplicate=True),
        Input("setup-save", "n_clicks"),
        State("setup-seen", "data"),
        *HELD,
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def save(_clicks: int, seen: Json | None, edits: list[Json] | None, sittings: Json | None, scope: str) -> Any:
        if not clicked("setup-save"):
            return no_update, no_update, no_update
        sitting = sitting_of(sittings, scope, edits)
        try:
            address = _save(sitting, seen)
        except DynamoError as error:
            return no_update, notice(str(error), "error"), {**(sittings or {}), scope: sitting.to_json()}
        return address, None, {other: held for other, held in (sittings or {}).items() if other != scope}

    @app.callback(
        Output("setup-file", "data"),
        Output("setup-refusal", "children", allow_duplicate=True),
        Input("setup-download", "n_clicks"),
        *HELD,
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def download(_clicks: int, edits: list[Json] | None, sittings: Json | None, scope: str) -> Any:
        if not clicked("setup-download"):
            return no_update, no_update
        sitting = sitting_of(sittings, scope, edits)
        try:
            _check_finished(sitting)
            bundle = files.bundle(ledger, sitting.draft)
        except DynamoError as error:
            return no_update, notice(str(error), "error")
        return sent(bundle.name, bundle.content), None


def _check_finished(sitting: Sitting) -> None:
    if not sitting.draft.toml:
        raise DynamoError("There is no draft yet. Choose where to start.")
    for step, faults in blockers(sitting).items():
        raise DynamoError(f"Finish “{STEPS[step].title}” first. {faults[0]}")


def _save(sitting: Sitting, seen: Json | None) -> str:
    """Returns where to go."""
    _check_finished(sitting)
    ledger, author = sitting.ledger, visitor().name
    if not sitting.revising:
        return event_link(files.create(ledger, sitting.draft, review.event_id(sitting), author).id)
    revisions.check_fresh(ledger, sitting.revising, sitting.draft)
    if not seen or seen["draft"] != digest(sitting):
        raise StaleError("The draft has just changed. Check its effect, then save.")
    reason = sitting.progress.chosen.get(review.REASON, "")
    revisions.revise(ledger, sitting.revising, sitting.draft, author, reason, seen["revision"])
    return event_link(sitting.revising)


def _notices(sitting: Sitting, faults: list[str]) -> list[Children]:
    notices = [notice(fault, "error") for fault in faults[:8]] + [notice(n, "warning") for n in sitting.progress.notes]
    if reminders := sitting.progress.reminders:
        notices.append(notice("\n".join(reminders[:30])))
    try:
        if sitting.revising and sitting.progress.step != REVIEW:  # there, the preview says so
            revisions.check_fresh(sitting.ledger, sitting.revising, sitting.draft)
    except StaleError as error:
        notices.insert(0, stale_notice(error))
    return notices


def _steps(sitting: Sitting, faults: dict[str, list[str]]) -> Children:
    progress, buttons = sitting.progress, []
    open_steps = {*faults, *(key.partition("/")[0] for key in progress.refused)}
    for step in offered(sitting):
        state = (
            "unfinished" if step in open_steps else "example" if step in set(progress.unseen) - {progress.step} else ""
        )
        mark = {"unfinished": "to finish", "example": "to check"}.get(state) if step != REVIEW else None
        current = attributes(aria_current="step") if step == progress.step else {}
        label = [STEPS[step].title, html.Small(mark) if mark else None]
        buttons.append(
            html.Button(
                label, className=f"step {state}", key=step, **current, **attributes(data_key="go", data_value=step)
            )
        )
    discard = (
        command("discard", "Discard changes" if sitting.revising else "Discard draft") if sitting.draft.toml else None
    )
    return [html.Div(buttons, role="group", **attributes(aria_label="Steps")), discard]
