"""Recording the director's decision, and reopening the event."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from dynamo_core.errors import DynamoError
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.formats import capitalised, counted
from dynamo_core.figures.record import against_advice
from dynamo_core.figures.utilities import utilities_table
from dynamo_core.figures.words import as_of
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service import decisions
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.workspace import Briefing, Workspace

from .widgets.basics import Children, button, card, clicked, field, notice, table
from .widgets.shell import EVENT_ID, PULSE, THEME, Visit, event_link, theme_of
from .widgets.verdict import decided, verdict, waiting

PATH, TITLE, ROLE = "decision", "Decision", Role.VIEWER


def layout(visit: Visit) -> Children:
    evidence = [html.Div(id="decision-verdict"), html.Div(id="decision-evidence", className="stack")]
    return html.Div(
        [html.Div(evidence, className="stack"), _form(visit), dcc.Store(id="decision-seen")], className="split"
    )


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("decision-verdict", "children"),
        Output("decision-evidence", "children"),
        Output("decision-seen", "data"),
        PULSE,
        THEME,
        Input("decision-verdict", "id"),
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(_pulse: object, look: dict[str, Any] | None, _id: str, event_id: str) -> tuple[Children, Children, Any]:
        briefing = workspace.briefing(event_id, patience=0.15)
        return *_evidence(briefing, theme_of(look)), briefing.snapshot.revision if briefing.assessment else None

    @app.callback(
        Output("decision-compared", "children"),
        Output("decision-record", "disabled"),
        Input("decision-choice", "value"),
        Input("decision-seen", "data"),
        EVENT_ID,
    )
    @needs(Role.DIRECTOR)
    def compare(choice: str | None, seen: int | None, event_id: str) -> tuple[Children, bool]:
        if choice is None or seen is None:
            return None, True
        then = workspace.ledger.snapshot(event_id, seen)
        assessment = workspace.assessment(then).wait()
        tone = "success" if choice == assessment.recommendation else "warning"
        return notice(against_advice(then.event, assessment, choice), tone), False

    @app.callback(
        Output("decision-refusal", "children"),
        Input("decision-record", "n_clicks"),
        State("decision-choice", "value"),
        State("decision-reason", "value"),
        State("decision-seen", "data"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def record(_clicks: int, choice: str | None, reason: str | None, seen: int | None, event_id: str) -> Children:
        if not (clicked("decision-record") and choice and seen):
            return no_update
        try:
            decisions.decide(workspace, workspace.ledger.snapshot(event_id, seen), choice, reason or "", visitor().name)
        except DynamoError as error:
            return notice(str(error), "error")
        set_props("revision", {"data": "decided"})
        return None

    @app.callback(
        Output("reopen-refusal", "children"),
        Input("reopen", "n_clicks"),
        State("reopen-reason", "value"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def reopen(_clicks: int, reason: str | None, event_id: str) -> Children:
        if not clicked("reopen"):
            return no_update
        try:
            decisions.reopen(workspace.ledger, event_id, reason or "", visitor().name)
        except DynamoError as error:
            return notice(str(error), "error")
        set_props("revision", {"data": "reopened"})
        return None


def _form(visit: Visit) -> Children:
    now = visit.snapshot
    if now.past or visitor().role < Role.DIRECTOR:
        return None if now.decision else card("Not decided", html.P("A director records the decision here."))
    if now.decision:
        return card(
            "Reopen the event",
            html.P("Trials can then be added and scored again. This decision stays in the history.", className="muted"),
            field("Reason", dcc.Textarea(id="reopen-reason")),
            html.Div(id="reopen-refusal"),
            html.Div(button("Reopen", "reopen"), className="row"),
            style="stack form",
        )
    choices: Any = [{"value": name, "label": capitalised(name)} for name in now.event.decisions]
    return card(
        "Record the decision",
        html.P("It is kept with the numbers shown here, and closes the event. You can reopen it.", className="muted"),
        html.Fieldset([html.Legend("Decision"), dcc.RadioItems(choices, id="decision-choice")], className="question"),
        html.Div(id="decision-compared"),
        field("Reason", dcc.Textarea(id="decision-reason"), "Needed if the decision is not the one advised."),
        html.Div(id="decision-refusal"),
        html.Div(button("Record and close the event", "decision-record", "primary", disabled=True), className="row"),
        style="stack form",
    )


def _evidence(briefing: Briefing, theme: Theme) -> tuple[Children, Children]:
    now = briefing.snapshot
    if now.decision:
        ruling = decisions.ruling_of(now.decision)
        links = [
            dcc.Link("The final report", href=event_link(now.address, "report")),
            dcc.Link("See the event as it was then", href=event_link(f"{now.id}@{ruling.revision}")),
        ]
        worth = table(utilities_table(now.event, ruling.assessment))
        advised = verdict(now.event, ruling.assessment, theme, lead_in="The advice at the time")
        return decided(now.event, ruling, theme, *links), [advised, card("What each choice was worth", worth)]
    as_at = html.Strong(as_of(now.trials))
    if briefing.assessment is None:
        return waiting(briefing.step, briefing.error, theme, as_at), None
    worth = table(utilities_table(now.event, briefing.assessment))
    return verdict(now.event, briefing.assessment, theme, as_at), [
        _unscored(now),
        card("What each choice is worth", worth),
    ]


def _unscored(now: Snapshot) -> Children:
    if not (pending := int((now.excluded["status"] == "pending").sum())):
        return None
    link = dcc.Link("Score them first", href=event_link(now.address, "trials"))
    return notice([f"The advice leaves out {counted(pending, 'pending trial')}. ", link], "warning")
