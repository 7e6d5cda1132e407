"""The verdict, as it leads a page."""

from dash import html

from dynamo_core.decision import Assessment
from dynamo_core.event import Event
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.record import Ruling, against_advice
from dynamo_core.figures.words import advice

from .basics import Children, progress


def verdict(event: Event, assessment: Assessment, theme: Theme, *footer: Children, lead_in: str = "") -> html.Section:
    words = advice(event, assessment)
    colour = theme.colour_of(event, assessment.recommendation) if assessment.continue_priced else theme.muted
    heading = lead_in if assessment.continue_priced and lead_in else " · ".join(filter(None, [lead_in, words.lead_in]))
    reasons = [
        html.P(words.reason, className="reason"),
        *(html.P(text, className="caution") for text in words.cautions),
    ]
    return banner(heading, words.headline, reasons, footer, colour)


def decided(event: Event, ruling: Ruling, theme: Theme, *footer: Children) -> html.Section:
    reasons = [
        html.P(f"{ruling.signed} {against_advice(event, ruling.assessment, ruling.choice)}", className="reason"),
        html.P(f"Reason: {ruling.reason}") if ruling.reason else None,
    ]
    return banner("The event is closed", ruling.headline, reasons, footer, theme.colour_of(event, ruling.choice))


def waiting(step: str | None, error: str | None, theme: Theme, *footer: Children) -> html.Section:
    if error:
        return banner("Advice", "No verdict", html.P(error, className="reason"), footer, theme.bad)
    return banner("Advice", "Assessing…", progress(step or "Starting"), footer, theme.muted)


def banner(lead_in: str, headline: str, reasons: Children, footer: Children, colour: str) -> html.Section:
    return html.Section(
        [
            html.Div([html.Span(lead_in, className="lead-in"), html.H1(headline)], className="headline"),
            html.Div([html.Div(reasons), html.Div(list(footer), className="footer")], className="reasons"),
        ],
        className="verdict",
        style={"--verdict": colour},
    )
