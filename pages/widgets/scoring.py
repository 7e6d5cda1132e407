"""The dialog in which chosen trials are scored or corrected, and a trial's history is read.

It is drawn once, from the revision that the grid showed, and listens to nothing live: a refresh cannot wipe it.
"""

from collections.abc import Sequence
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, Trials
from dynamo_core.event.scoring import NO_TEST, PENDING, VALID
from dynamo_core.event.stages import stage_columns, stages_of
from dynamo_core.figures.formats import cell, counted
from dynamo_core.figures.trials import status_counts
from dynamo_core.intake import IntakeError, Problem, as_written
from dynamo_core.intake.corrections import correctable
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.chronicle import history_table, named
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.scoring import correct_trials, score_trials
from dynamo_core.service.workspace import Workspace

from .basics import Children, attributes, button, field, notice, table
from .files import ask
from .shell import EVENT_ID

SCORE, CORRECT, HISTORY = "Score", "Correct", "History"
MEANINGS = {
    VALID: "Valid: it counts",
    PENDING: "Pending: held out until it is decided",
    NO_TEST: "No-test: it says nothing of the system, and still cost money",
}


def scoring_buttons() -> list[Children]:
    return [
        button(f"{act}…", {"type": "trials-act", "act": act}, "" if act == HISTORY else "for-analyst", disabled=True)
        for act in (SCORE, CORRECT, HISTORY)
    ]


def scoring_dialog() -> list[Children]:
    body = [
        html.H2(id="scoring-title"),
        html.Div(id="scoring-form", className="stack"),
        html.Div(id="scoring-refusal", className="stack"),
        html.Div([button("Save", "scoring-save", "primary"), button("Close", "scoring-close")], className="row"),
    ]
    labelled = attributes(aria_labelledby="scoring-title")
    stores = [dcc.Store(id=f"scoring-{name}") for name in ("asked", "open", "answers")]
    return [html.Dialog(html.Div(body, className="stack"), id="scoring", className="scoring", **labelled), *stores]


def register_scoring(app: Dash, workspace: Workspace) -> None:
    ledger, acts = workspace.ledger, {"type": "trials-act", "act": ALL}
    app.clientside_callback(
        ClientsideFunction("dynamo", "chosenTrials"),
        Output(acts, "disabled"),
        Output("trials-chosen", "children"),
        Input("trials-grid", "selectedRows"),
    )
    app.clientside_callback(
        ClientsideFunction("dynamo", "askScoring"),
        Output("scoring-asked", "data"),
        Input(acts, "n_clicks"),
        State("trials-revision", "data"),
        prevent_initial_call=True,
    )
    app.clientside_callback(ClientsideFunction("dynamo", "showScoring"), Input("scoring-open", "data"))

    @app.callback(
        Output("scoring-title", "children"),
        Output("scoring-form", "children"),
        Output("scoring-refusal", "children"),
        Output("scoring-save", "hidden"),
        Output("scoring-answers", "data"),
        Output("scoring-open", "data"),
        Input("scoring-asked", "data"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.VIEWER)
    def draw(asked: dict[str, Any], event_id: str) -> list[Any]:
        seen, act, keys = ledger.snapshot(event_id, asked["revision"]), asked["act"], asked["keys"]
        trials, names = _chosen(seen, keys)
        parts = {SCORE: _score_form, CORRECT: _correction_form}[act](seen, trials) if act != HISTORY else []
        if len(keys) == 1:
            past = table(history_table(ledger, event_id, keys[0]))
            parts.append(past if act == HISTORY else html.Details([html.Summary("Its history"), past]))
        title = f"History of {named(names)}" if act == HISTORY else f"{act} {named(names)}"
        form = html.Div(parts, key=str(asked["at"]), className="stack", **attributes(data_drawn=asked["at"]))
        return [title, form, None, act == HISTORY, {}, asked["at"]]

    @app.callback(
        Output("trials-receipt", "children"),
        Output("scoring-refusal", "children", allow_duplicate=True),
        Output("scoring-answers", "data", allow_duplicate=True),
        Output("scoring-open", "data", allow_duplicate=True),
        Input("scoring-save", "n_clicks"),
        State("scoring-asked", "data"),
        State({"type": "scoring-field", "name": ALL}, "value"),
        State({"type": "scoring-answer", "key": ALL}, "value"),
        State({"type": "scoring-answer", "key": ALL}, "id"),
        State("scoring-answers", "data"),
        EVENT_ID,
        prevent_initial_call=True,
    )
    @needs(Role.ANALYST)
    def save(
        _clicks: int,
        asked: dict[str, Any],
        fields: list[str | None],
        choices: list[str | None],
        questions: list[dict[str, str]],
        answers: dict[str, str],
        event_id: str,
    ) -> list[Any]:
        answers |= {bytes.fromhex(q["key"]).decode(): c for q, c in zip(questions, choices, strict=True) if c}
        seen, keys, author = ledger.snapshot(event_id, asked["revision"]), asked["keys"], visitor().name
        *typed, reason = (text or "" for text in fields)
        try:
            if asked["act"] == CORRECT:
                drawn = _shared_values(seen, _chosen(seen, keys)[0]).items()
                cells = {name: text for (name, old), text in zip(drawn, typed, strict=True) if text != (old or "")}
                done = correct_trials(ledger, seen, keys, cells, author, reason, answers)
            elif not typed[0]:
                raise DynamoError("Choose a status.")
            else:
                done = score_trials(ledger, seen, keys, typed[0], author, reason, answers)
        except IntakeError as error:
            refusal = [*(notice(_worded(p), "error") for p in error.problems), *ask("scoring", error.questions, {})]
            return [no_update, refusal, answers, no_update]
        except DynamoError as error:
            return [no_update, notice(str(error), "error"), answers, no_update]
        workspace.briefing(event_id)
        receipt = [notice(done.summary, "success"), *(notice(_worded(note), "warning") for note in done.notes)]
        return [receipt, None, {}, False]


def _chosen(seen: Snapshot, keys: Sequence[int]) -> tuple[Trials, list[str]]:
    positions, names = seen.roll.positions(keys), seen.roll.names
    return seen.all_trials.iloc[positions], [names[position] for position in positions]


def _score_form(_seen: Snapshot, trials: Trials) -> list[Children]:
    options: Any = [{"value": status, "label": meaning} for status, meaning in MEANINGS.items()]
    legend = html.Legend(["New status ", html.Small(f"Selected: {status_counts(trials)}")])
    return [html.Fieldset([legend, dcc.RadioItems(options, id=_field("status"))]), _reason("Target drone failed")]


def _correction_form(seen: Snapshot, trials: Trials) -> list[Children]:
    inputs = [
        field(
            name,
            dcc.Input(id=_field(place), value=text or "", placeholder="various" if text is None else ""),
            _hint(seen.event, name),
        )
        for place, (name, text) in enumerate(_shared_values(seen, trials).items())
    ]
    scope = f" What you change goes to all {counted(len(trials), 'trial')}." if len(trials) > 1 else ""
    lead = html.P(f"Type values as in a file. The old ones stay on record.{scope}", className="muted")
    return [lead, html.Div(inputs, className="cells"), _reason("Digits transposed in the log")]


def _shared_values(seen: Snapshot, trials: Trials) -> dict[str, str | None]:
    """Each column's text, or None where the trials differ."""
    written = as_written(seen.event, trials).reindex(columns=correctable(seen.event, trials))
    texts = {str(name): set(map(cell, column.tolist())) for name, column in written.items()}
    return {name: found.pop() if len(found) == 1 else None for name, found in texts.items()}


def _hint(event: Event, name: str) -> str:
    if outcome := event.outcomes.get(name):
        return "hit or miss" if outcome.hit_miss else "A number, or as in >400" if outcome.censorable else ""
    stages = {column: stages_of(event)[staged] for staged, column in stage_columns(event).items()}
    levels = event.factors[name].levels if name in event.factors else stages.get(name, ())
    return ", ".join(levels) if len(levels) <= 8 else ""


def _reason(example: str) -> Children:
    return field("Reason", dcc.Input(id=_field("reason"), value="", placeholder=f"Such as: {example}"), "Required")


def _field(name: str | int) -> dict[str, str]:
    return {"type": "scoring-field", "name": str(name)}


def _worded(problem: Problem) -> str:
    return f"{f'{problem.column}: ' if problem.column else ''}{problem.fault} {problem.remedy}".strip()
