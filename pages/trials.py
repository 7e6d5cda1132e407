"""Every trial, to sort, filter, score, correct and export."""

from datetime import date
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, dcc, html, no_update

from dynamo_core.event import DAY, TRIAL, days_of
from dynamo_core.event.scoring import PENDING, SCORE, SCORE_REASON, VALID
from dynamo_core.figures.trials import roll_summary
from dynamo_core.intake import as_written, trials_csv
from dynamo_core.roles import Role, needs
from dynamo_core.service.ledger import Snapshot
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, button, csv_download, download_link
from .widgets.scoring import register_scoring, scoring_buttons, scoring_dialog
from .widgets.shell import EVENT_ID, REVISION, Visit, event_link

PATH, TITLE, ROLE = "trials", "Trials", Role.VIEWER
MOST_SHOWN = 100_000
GRID = {
    "enableCellTextSelection": True,
    "animateRows": False,
    "localeText": {"noRowsToShow": "No trials to show"},
    "rowSelection": {
        "mode": "multiRow",
        "selectAll": "filtered",
        "enableClickSelection": True,
        "enableSelectionWithoutKeys": True,
    },
    "selectionColumnDef": {"pinned": "left", "minWidth": 48},
}
ROW_CLASSES = {"excluded": f"params.data.status != '{VALID}'", PENDING: f"params.data.status == '{PENDING}'"}


def layout(visit: Visit) -> Children:
    exports = [
        button("Export these rows", "export-shown"),
        download_link("Export all", f"/download/{visit.snapshot.address}/trials", "button"),
    ]
    grid = dag.AgGrid(
        id="trials-grid",
        defaultColDef={"floatingFilter": True, "flex": 1, "minWidth": 112},
        dashGridOptions=GRID,
        getRowId="'' + params.data.key",  # so that a selection outlasts a refresh
        rowClassRules=ROW_CLASSES,
        className="grid",
        style={"height": None},
    )
    heading = html.Div(
        [
            html.Div([html.H1("Trials"), html.P(id="trials-count", className="muted")]),
            html.Div(exports, className="row"),
        ],
        className="card-head",
    )
    chosen = html.Span(id="trials-chosen", className="muted", role="status")
    acts = html.Div([*scoring_buttons(), chosen], className="row")
    unseen = [dcc.Store(id="trials-shown"), dcc.Store(id="trials-revision"), dcc.Download(id="trials-export")]
    return html.Div([heading, acts, grid, html.Div(id="trials-receipt"), *scoring_dialog(), *unseen], className="fill")


def register(app: Dash, workspace: Workspace) -> None:
    register_scoring(app, workspace)

    @app.callback(
        Output("trials-grid", "columnDefs"),
        Output("trials-grid", "rowData"),
        Output("trials-count", "children"),
        Output("trials-revision", "data"),
        REVISION,
        Input("trials-receipt", "children"),
        Input("trials-grid", "id"),
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(_revision: object, _receipt: object, _id: str, event_id: str) -> tuple[Any, Any, Children, int]:
        now = workspace.ledger.snapshot(event_id)
        line: list[Children] = [roll_summary(now.event, now.all_trials)]
        if not now.roll.keys and Visit(now).role >= Role.ANALYST:
            line += [" ", dcc.Link("Upload the first day's", href=event_link(event_id, "upload"))]
        if len(now.roll.keys) > MOST_SHOWN:
            line.append(f" The last {MOST_SHOWN:,} are shown; “Export all” has every one.")
        return *_grid(now), line, now.revision

    app.clientside_callback(
        ClientsideFunction("dynamo", "shownRows"),
        Output("trials-shown", "data"),
        Input("export-shown", "n_clicks"),
        prevent_initial_call=True,
    )

    @app.callback(Output("trials-export", "data"), Input("trials-shown", "data"), EVENT_ID, prevent_initial_call=True)
    @needs(Role.VIEWER)
    def export(keys: list[int] | None, event_id: str) -> Any:
        if keys is None:
            return no_update
        now = workspace.ledger.snapshot(event_id)
        text = trials_csv(now.event, now.all_trials.iloc[now.roll.positions(keys)])
        return csv_download(f"{event_id}-trials.csv", text)


def _grid(now: Snapshot) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    trials = now.all_trials
    written = as_written(now.event, trials.drop(columns=[SCORE, SCORE_REASON]))
    written[TRIAL] = written[TRIAL].fillna(pd.Series(now.roll.names, dtype="str"))
    numbered = not any(isinstance(day, date) for day in days_of(trials))
    definitions, columns = [], {"status": trials[SCORE], "reason": trials[SCORE_REASON]}
    for position, (name, column) in enumerate(written.items()):
        if written.empty or column.notna().any():
            # The grid reads a dot in a field's name as a path, so fields go by number.
            columns[f"c{position}"] = column
            numeric = numbered if name == DAY else column.dtype.kind == "f"
            definitions.append(_column(f"c{position}", str(name), numeric) | {"cellClass": "value"})
    definitions[0] |= {"cellClass": ""}
    scores = [_column("status", "Status", False)]
    if trials[SCORE_REASON].notna().any():
        scores.append(_column("reason", "Reason", False) | {"tooltipField": "reason", "minWidth": 190})
    cells = [column.astype(object).where(column.notna(), None).tolist() for column in columns.values()]
    rows = list(zip(*cells, now.roll.batch_numbers, now.roll.keys, strict=True))[-MOST_SHOWN:]
    fields, upload = [*columns, "upload", "key"], _column("upload", "From upload", True)
    return [definitions[0], *scores, *definitions[1:], upload], [dict(zip(fields, row, strict=True)) for row in rows]


def _column(field: str, name: str, numeric: bool) -> dict[str, Any]:
    kind = "number" if numeric else "text"
    return {"field": field, "headerName": name, "cellDataType": kind, "filter": f"ag{kind.capitalize()}ColumnFilter"}
