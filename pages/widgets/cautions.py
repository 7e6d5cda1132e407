"""The model's conflicts with the data, beside the verdict."""

from dash import dcc, html

from dynamo_core.figures.model.conflicts import Caution, cautions
from dynamo_core.service.studies import diagnosed
from dynamo_core.service.workspace import Briefing, Workspace

from .basics import Children
from .shell import event_link

MOST_LINES = 4


def caution_line(caution: Caution) -> html.P:
    return html.P([html.Strong(f"{caution.finding}."), f" {caution.remedy}."], className="conflict", title=str(caution))


def cautions_strip(workspace: Workspace, briefing: Briefing) -> tuple[Children, bool]:
    """With whether there is no need to ask again before the next pulse. It never waits for the checks."""
    now = briefing.snapshot
    if briefing.assessment is None and briefing.step:
        return None, True
    if (job := diagnosed(workspace, now)).running:
        return None, False
    if job.result is None:
        return _strip([html.P("The model could not be checked.")], now.address), True
    found = cautions(job.result)
    lines = [caution_line(caution) for caution in found[:MOST_LINES]]
    return _strip(lines, now.address, len(found) - len(lines)) if found else None, True


def _strip(lines: list[html.P], event_id: str, more: int = 0) -> html.Div:
    link = dcc.Link(f"See {more} more, and the model" if more else "See the model", href=event_link(event_id, "model"))
    return html.Div([html.Div(lines), link], className="notice warning cautions", role="status")
