"""For the pages that revise a definition's plans or builds: the effect on the verdict, then the reason and the save."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update, set_props

from dynamo_core.errors import DynamoError
from dynamo_core.figures.setup.effect import effect_table
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service import plans
from dynamo_core.service.builds import with_choice
from dynamo_core.service.edits import Edit
from dynamo_core.service.ledger import Ledger, Snapshot
from dynamo_core.service.revisions import Proposal, propose_edit
from dynamo_core.service.workspace import Workspace

from .basics import Children, button, card, clicked, field, notice, progress, resting, table, ticker, ticks
from .shell import EVENT_ID, REVISION

REASON = State("change-reason", "value")
Asked = dict[str, Any]
"""An act, what it needs, and the revision at which it was asked for. The browser holds it until it is saved."""


def reason_field(label: str = "Reason") -> Children:
    control = dcc.Input(id="change-reason", value="")
    return html.Div(field(label, control, "Needed once there are trials."), className="form for-director")


def effect_card() -> Children:
    """Hidden until `show_effect` is called."""
    buttons = [button("Save the change", "change-save", "primary", disabled=True), button("Discard", "change-discard")]
    body = [
        html.Div(id="change-effect", className="stack", role="status"),
        html.Div(reason_field("Reason for the change"), id="change-why"),
        html.Div(buttons, className="row"),
    ]
    parts = [html.Div(card("Effect on the verdict", *body, style="stack"), id="change-card", hidden=True)]
    stores = [dcc.Store(id="change-asked"), dcc.Store(id="change-seen"), ticker("change")]
    return html.Div([*parts, html.Div(id="change-receipt"), *stores], className="stack")


def show_effect(ledger: Ledger, now: Snapshot, act: str, **given: object) -> None:
    """Called from a page's callback. It raises at once whatever is wrong with the change."""
    asked = {"act": act, "begun": now.revision, **given}
    _edit(ledger, now, asked)
    set_props("change-asked", {"data": asked})
    set_props("change-receipt", {"children": None})


def hide_effect_on_edit(app: Dash, *fields: Input) -> None:
    """So that what can be saved is always what the form says."""
    app.clientside_callback(
        ClientsideFunction("dynamo", "nothing"),
        Output("change-asked", "data", allow_duplicate=True),
        *fields,
        prevent_initial_call=True,
    )


def _edit(ledger: Ledger, now: Snapshot, asked: Asked) -> Edit:
    match asked["act"]:
        case "upload":
            return plans.with_upload(now, asked["name"], ledger.staged(asked["token"]), asked["answers"])
        case "remove":
            return plans.without_plan(now, asked["name"])
        case "carry-next" | "carry-extra" as how:
            return plans.with_missed_carried(now, asked["name"], extra_day=how == "carry-extra")
        case _:
            return with_choice(now, asked["current"], asked["earlier"], asked["discount"])


def register_effect(app: Dash, workspace: Workspace) -> None:
    ledger = workspace.ledger

    @app.callback(
        Output("change-effect", "children"),
        resting("change"),
        Output("change-card", "hidden"),
        Output("change-why", "hidden"),
        Output("change-seen", "data"),
        Output("change-save", "disabled"),
        Input("change-asked", "data"),
        ticks("change"),
        REVISION,
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(asked: Asked | None, _ticks: int, _revision: object, event_id: str) -> list[Any]:
        if not asked:
            return [None, True, True, True, None, True]
        visitor().require(Role.DIRECTOR)
        try:
            edit = _edit(ledger, ledger.snapshot(event_id), asked)
            effect, ready = _effect(workspace, propose_edit(ledger, edit, asked["begun"]))
        except DynamoError as error:
            return [notice(str(error), "error"), True, False, True, None, True]
        seen = asked | {"revision": edit.now.revision} if ready else None
        return [effect, ready, False, edit.routine, seen, not ready]

    @app.callback(
        Output("change-receipt", "children"),
        Output("change-asked", "data"),
        Output("change-reason", "value"),
        Input("change-save", "n_clicks"),
        Input("change-discard", "n_clicks"),
        State("change-seen", "data"),
        REASON,
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def save(_saves: int, _discards: int, seen: Asked | None, why: str, event_id: str) -> list[Any]:
        if clicked("change-discard"):
            return [None, None, ""]
        if not (seen and clicked("change-save")):
            return [no_update] * 3
        try:
            edit = _edit(ledger, ledger.snapshot(event_id, seen["revision"]), seen)
            edit.save(ledger, visitor().name, why)
        except DynamoError as error:
            return [notice(str(error), "error"), no_update, no_update]
        if seen["act"] == "upload":
            set_props("plan-files", {"data": None})
        return [notice(f"{edit.what}.", "success"), None, ""]


def _effect(workspace: Workspace, proposal: Proposal) -> tuple[list[Children], bool]:
    """With whether it is all there."""
    now, event = proposal.now, proposal.situation.event
    changes = html.Ul([html.Li(line) for line in proposal.changes])
    before, after = workspace.assessment(now), workspace.simulation(proposal.situation).glance(0.25)
    if before.running or after.running:
        return [changes, progress(f"Working out the effect. {after.step}")], False
    new = after.wait().assessment
    if before.result is None:
        return [changes, notice(f"There was no verdict. It would be: {new.recommendation}.")], True
    return [changes, table(effect_table(now.event, before.result, event, new))], True
