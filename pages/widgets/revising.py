"""For the pages that revise a definition in one step, its plans or its builds: the reason, and the effect."""

from dash import Dash, Output, State, dcc, html

from dynamo_core.figures.setup.effect import effect_table
from dynamo_core.roles import Role, needs
from dynamo_core.service.ledger import Kind
from dynamo_core.service.workspace import Workspace

from .basics import Children, card, field, progress, resting, table, ticker, ticks
from .shell import EVENT_ID, PULSE

REASON = State("change-reason", "value")


def reason_field(label: str = "Reason") -> Children:
    control = dcc.Input(id="change-reason", value="")
    return html.Div(field(label, control, "Needed once there are trials."), className="form for-director")


def effect_card() -> Children:
    """Empty unless the event's latest change was to its definition."""
    return html.Div([html.Div(id="change-effect"), ticker("change")], className="effect")


def register_effect(app: Dash, workspace: Workspace) -> None:
    @app.callback(Output("change-effect", "children"), resting("change"), ticks("change"), PULSE, EVENT_ID)
    @needs(Role.VIEWER)
    def show(_ticks: int, _pulse: object, event_id: str) -> tuple[Children, bool]:
        now = workspace.ledger.snapshot(event_id)
        entry = workspace.ledger.entries(event_id)[now.revision - 1]
        if entry.kind is not Kind.DEFINITION or now.trials.empty:
            return None, True
        then = workspace.ledger.snapshot(f"{now.id}@{now.revision - 1}")
        if then.revision == now.revision:
            return None, True  # the change came with trials, and has no effect of its own to show
        before, after = (workspace.assessment(state).glance(0.1) for state in (then, now))
        if before.result is None or after.result is None:
            waiting = before.running or after.running
            return progress("Working out the effect of the change") if waiting else None, not waiting
        effect = table(effect_table(then.event, before.result, now.event, after.result))
        why = html.P(f"{entry.author}: {entry.reason}", className="muted")
        return card("Effect of the latest change", why, effect, style="stack"), True
