"""All events at a glance, and creating one."""

import re
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.figures import words
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.formats import counted, percent
from dynamo_core.intake import Answers, IntakeError, Upload, read_definition
from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, button, card, clicked, download_link, empty_state, field, notice, progress
from .widgets.files import ask, drop_zone, gather_answers, problems_table
from .widgets.shell import PULSE, THEME, event_link, theme_of

PATH, TITLE, ROLE = "", "Events", Role.VIEWER
Staged = list[dict[str, str]]


def layout(_subject: str) -> Children:
    examples = [
        part
        for name in ("event.toml", "plan.csv", "trials.csv")
        for part in (download_link(name, f"/example/{name}"), " ")
    ]
    creator = card(
        "New event",
        drop_zone(
            "event", "Drop the event file and its plan here", "or click to choose. One at a time is fine.", several=True
        ),
        dcc.Store(id="event-held", data=[]),
        html.Div(id="event-check", className="stack"),
        html.Div(
            [
                field("Short id, for its address", dcc.Input(id="event-new-id", value="")),
                button("Create event", "create", "primary"),
            ],
            id="event-ready",
            className="row",
            hidden=True,
        ),
        html.Div(id="event-refusal"),
        html.P(["Start from a simulated example: ", *examples], className="muted"),
        style="stack",
    )
    return html.Div(
        [html.Div([html.H1("Test events"), html.Div(id="events", className="events")]), creator], className="split"
    )


def register(app: Dash, workspace: Workspace) -> None:
    gather_answers(app, "event")

    @app.callback(Output("events", "children"), PULSE, THEME, Input("events", "id"))
    @needs(Role.VIEWER)
    def show_events(_pulse: object, theme: dict[str, Any] | None, _id: str) -> Children:
        cards = [_event_card(workspace, event_id, theme_of(theme)) for event_id, _ in workspace.ledger.events()]
        return cards or empty_state("No events yet", "Create one from an event file and its plan.")

    @app.callback(Output("event-held", "data"), Input("event-files", "data"), State("event-held", "data"))
    @needs(Role.DIRECTOR)
    def hold(added: Staged | None, held: Staged) -> Staged:
        """A mended file replaces its namesake, and a new event file the old one."""
        latest = {".toml" if _is_event_file(file["name"]) else file["name"]: file for file in [*held, *(added or [])]}
        return list(latest.values())

    @app.callback(
        Output("event-check", "children"),
        Output("event-ready", "hidden"),
        Output("event-new-id", "value"),
        Input("event-held", "data"),
        Input("event-answers", "data"),
    )
    @needs(Role.DIRECTOR)
    def check(held: Staged, answers: Answers) -> tuple[Children, bool, Any]:
        if not held:
            return None, True, no_update
        chosen = html.P(f"Files: {', '.join(file['name'] for file in held)}", className="muted")
        try:
            event = read_definition(*_files(workspace, held), answers)
        except IntakeError as error:
            problems = [notice(f"{error.source} needs mending.", "error"), problems_table(error.problems)]
            return (
                [chosen, *ask("event", error.questions, answers), *(problems if error.problems else [])],
                True,
                no_update,
            )
        except DynamoError as error:
            return [chosen, notice(str(error), "error")], True, no_update
        return [chosen, notice(_summary(event), "success")], False, _free_id(workspace, event.name)

    @app.callback(
        Output("go-to", "href"),
        Output("event-refusal", "children"),
        Input("create", "n_clicks"),
        Input("event-new-id", "n_submit"),
        State("event-new-id", "value"),
        State("event-held", "data"),
        State("event-answers", "data"),
        prevent_initial_call=True,
    )
    @needs(Role.DIRECTOR)
    def create(_clicks: int, _submits: int, event_id: str, held: Staged, answers: Answers) -> tuple[Any, Children]:
        if not clicked(ctx.triggered_id or ""):
            return no_update, no_update
        try:
            created = workspace.ledger.create(event_id.strip(), *_files(workspace, held), visitor().name, answers)
        except DynamoError as error:
            return no_update, notice(str(error), "error")
        return event_link(created.id), None


def _is_event_file(name: str) -> bool:
    return name.lower().endswith((".toml", ".toml.txt"))  # Notepad adds the second


def _files(workspace: Workspace, held: Staged) -> tuple[Upload, list[Upload]]:
    uploads = [workspace.ledger.staged(file["token"]) for file in held]
    event_file = next((upload for upload in uploads if _is_event_file(upload.name)), None)
    if event_file is None:
        raise DynamoError("Add the event file too. Its name ends in .toml.")
    return event_file, [upload for upload in uploads if upload is not event_file]


def _summary(event: Event) -> str:
    parts = [counted(len(event.requirements), "case"), counted(len(event.factors), "factor")]
    plans = [f"the plan “{name}” of {counted(len(rows), 'trial')}" for name, rows in event.plan_rows.items()]
    unplanned = "trial by trial" if event.trial_by_trial else "no plan"
    return f"{event.name}: {', '.join([*parts, *(plans or [unplanned])])}."


def _free_id(workspace: Workspace, name: str) -> str:
    stem = "-".join(re.findall(r"[a-z0-9]+", name.partition("(")[0].lower())[:3])[:40] or "event"
    taken = {event_id.lower() for event_id, _ in workspace.ledger.events()}
    return next(free for free in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if free not in taken)


def _event_card(workspace: Workspace, event_id: str, theme: Theme) -> Children:
    now = workspace.ledger.snapshot(event_id)
    job, colour = workspace.assessment(now), theme.muted
    body: Children = progress(job.step) if job.running else notice(job.error, "error")
    if assessment := job.result:
        headline = words.advice(now.event, assessment).headline
        if assessment.continue_priced:
            colour = theme.colour_of(now.event, assessment.recommendation)
        else:
            headline = f"If you stop now: {assessment.recommendation}"
        reading = words.reading(now.event, assessment) if words.stated_reading(now.event) else None
        result = reading.estimate if reading else f"OE {percent(assessment.oe.mean)}"
        body = html.Div([html.Strong(headline), html.P(f"{result} · {words.cases_met(assessment)}")])
    marking = html.Div(now.event.marking, className="marking") if now.event.marking else None
    parts = [marking, html.H2(now.event.name), body, html.P(words.as_of(now.trials), className="muted")]
    return dcc.Link(parts, href=event_link(event_id), className="card event", style={"--verdict": colour})
