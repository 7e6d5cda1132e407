"""The report and the archive."""

from dash import Dash, Input, Output, html

from dynamo_core.roles import Role, needs, visitor
from dynamo_core.service.report import Written, reported
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, button, card, download_link, notice, progress, resting, ticker, ticks
from .widgets.shell import EVENT_ID, REVISION, Visit

PATH, TITLE, ROLE = "report", "Report", Role.VIEWER


def layout(visit: Visit) -> Children:
    now = visit.snapshot
    about = (
        "The decision, the advice at that moment and lines to sign, with the evidence behind it."
        if now.decision
        else "Page one is the day's brief. The evidence behind it follows."
    )
    report = card(
        "Final report" if now.decision else "Daily brief",
        html.P(f"{about} It is one file that needs no network, so it can be e-mailed or printed."),
        html.Div(id="report-actions", className="row"),
        style="stack",
    )
    side = html.Div([report, _archive(now.id) if visitor().role >= Role.ANALYST else None], className="stack")
    return html.Div([html.Div(id="report-preview"), side, ticker("report")], className="split reporting")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("report-preview", "children"),
        Output("report-actions", "children"),
        resting("report"),
        ticks("report"),
        REVISION,
        Input("report-preview", "id"),
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(_ticks: int, _revision: object, _id: str, event_id: str) -> tuple[Children, Children, bool]:
        job = reported(workspace, workspace.ledger.snapshot(event_id)).glance(0.15)
        if job.running:
            waiting = html.Div([html.H2("Writing the report"), progress(job.step)], className="empty")
            return waiting, html.Button("Download the report", className="button primary", disabled=True), False
        if job.result is None:
            return notice(f"The report could not be written. {job.error}", "error"), None, True
        actions = [
            download_link("Download the report", f"/download/{event_id}/report", "button primary"),
            button("Print, or save as PDF", "report-print", "print"),
        ]
        return _preview(job.result), actions, True


def _preview(written: Written) -> html.Iframe:
    # No script can run in it. The page may only open its print dialog.
    return html.Iframe(srcDoc=written.html, sandbox="allow-same-origin allow-modals", title=written.report.title)


def _archive(event_id: str) -> Children:
    return card(
        "Archive",
        html.P(
            "One zip with the event's whole history up to the present: every definition, upload, score and decision, "
            "and the files as they came. Keep it as a backup, or restore it on another machine."
        ),
        html.Div(download_link("Download the archive", f"/download/{event_id}/archive", "button"), className="row"),
        style="stack",
    )
