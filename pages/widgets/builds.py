"""The card that chooses which build is judged, and how the other builds' trials count."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from dynamo_core.errors import DynamoError
from dynamo_core.event.builds import builds_in, named, tracks_builds
from dynamo_core.figures.formats import capitalised, counted
from dynamo_core.intake.builds import TREATMENTS
from dynamo_core.roles import Role, needs
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.workspace import Workspace

from .basics import Children, button, card, clicked, field, notice
from .revising import effect_card, hide_effect_on_edit, show_effect
from .shell import EVENT_ID, REVISION

FIELDS = ("builds-current", "builds-earlier", "builds-discount")


def builds_card() -> Children:
    choices = [{"value": key, "label": capitalised(meaning)} for key, meaning in TREATMENTS.items()]
    discount = field("Each counts as this much of a trial", dcc.Input(id="builds-discount", type="text"), "From 0 to 1")
    form = [
        field("The build being judged", dcc.Input(id="builds-current")),
        html.Fieldset(
            [html.Legend("Trials of other builds"), dcc.RadioItems(choices, id="builds-earlier")], className="question"
        ),
        html.Div(discount, id="builds-discount-field"),
    ]
    body = [
        html.P(id="builds-tested", className="muted"),
        html.Fieldset(form, id="builds-form", className="stack bare"),
        html.Div(button("Show the effect", "builds-apply"), className="row"),
        html.Div(id="builds-receipt"),
        dcc.Store(id="builds-stated"),
    ]
    cards = [card("Builds", *body, style="stack"), effect_card()]
    return html.Div(cards, id="builds-card", className="for-director stack", hidden=True)


def register_builds(app: Dash, workspace: Workspace) -> None:
    hide_effect_on_edit(app, *(Input(name, "value") for name in FIELDS))

    @app.callback(
        Output("builds-card", "hidden"),
        Output("builds-tested", "children"),
        Output("builds-stated", "data"),
        *(Output(name, "value") for name in FIELDS),
        REVISION,
        Input("upload-receipt", "children"),
        Input("upload-files", "data"),
        State("builds-stated", "data"),
        EVENT_ID,
    )
    @needs(Role.ANALYST)
    def show(_revision: object, _saved: object, staged: object, filled: object, event_id: str) -> list[Any]:
        now = workspace.ledger.snapshot(event_id)
        builds, stated = builds_in(now.event, now.trials), now.event.builds
        # While a file waits, its own questions ask about builds.
        hidden = bool(staged) or not tracks_builds(now.event) or not (stated or any(build.name for build in builds))
        values = [builds[-1].name if builds else "", None, "0.5"]
        if stated:
            values = [stated.current, stated.earlier, f"{0.5 if stated.discount is None else stated.discount:g}"]
        set_props("builds-form", {"disabled": False})  # Dash leaves it disabled if the request to `apply` is lost
        # A colleague's upload must not wipe a form that is being filled in.
        return [hidden, _tested(now), values, *([no_update] * len(FIELDS) if values == filled else values)]

    @app.callback(Output("builds-discount-field", "hidden"), Input("builds-earlier", "value"))
    @needs(Role.ANALYST)
    def offer_discount(earlier: str | None) -> bool:
        return earlier != "discount"

    @app.callback(
        Output("builds-receipt", "children"),
        Input("builds-apply", "n_clicks"),
        *(State(name, "value") for name in FIELDS),
        EVENT_ID,
        prevent_initial_call=True,
        running=[(Output("builds-form", "disabled"), True, False)],  # or the effect could arrive after an edit
    )
    @needs(Role.DIRECTOR)
    def apply(_clicks: int, current: str | None, earlier: str | None, discount: str | None, event_id: str) -> Children:
        if not clicked("builds-apply"):
            return None
        if not earlier:
            return notice("Choose how the trials of other builds count.", "error")
        now, weight = workspace.ledger.snapshot(event_id), (discount or "") if earlier == "discount" else None
        try:
            show_effect(workspace.ledger, now, "builds", current=current or "", earlier=earlier, discount=weight)
        except DynamoError as error:
            return notice(str(error), "error")
        return None


def _tested(now: Snapshot) -> str:
    builds = builds_in(now.event, now.trials)
    return "Tested so far: " + (
        ", ".join(f"{named([b.name])} ({counted(b.trials, 'trial')})" for b in builds) or "none"
    )
