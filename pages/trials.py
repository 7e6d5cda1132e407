"""Every trial, to sort, filter and export."""

from datetime import date
from typing import Any

import dash_ag_grid as dag
from dash import ClientsideFunction, Dash, Input, Output, dcc, html, no_update

from dynamo_core.event import DAY, days_of
from dynamo_core.figures.words import as_of
from dynamo_core.intake import as_written, trials_csv
from dynamo_core.roles import Role, needs
from dynamo_core.service.ledger import Snapshot, StaleError
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children, button, csv_download, download_link
from .widgets.shell import EVENT_ID, REVISION, Visit, event_link

PATH, TITLE, ROLE = "trials", "Trials", Role.VIEWER
MOST_SHOWN = 100_000
GRID = {"enableCellTextSelection": True, "animateRows": False, "localeText": {"noRowsToShow": "No trials to show"}}


def layout(visit: Visit) -> Children:
    exports = [
        button("Export these rows", "export-shown"),
        download_link("Export all", f"/download/{visit.snapshot.id}/trials", "button"),
    ]
    grid = dag.AgGrid(
        id="trials-grid",
        defaultColDef={"floatingFilter": True, "flex": 1, "minWidth": 120},
        dashGridOptions=GRID,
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
    return html.Div([heading, grid, dcc.Store(id="trials-shown"), dcc.Download(id="trials-export")], className="fill")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("trials-grid", "columnDefs"),
        Output("trials-grid", "rowData"),
        Output("trials-count", "children"),
        REVISION,
        Input("trials-grid", "id"),
        EVENT_ID,
    )
    @needs(Role.VIEWER)
    def show(_revision: object, _id: str, event_id: str) -> tuple[Any, Any, Children]:
        now = workspace.ledger.snapshot(event_id)
        if now.trials.empty:
            return *_grid(now), [
                "No trials yet. ",
                dcc.Link("Upload the first day's", href=event_link(event_id, "upload")),
            ]
        cut = f". The last {MOST_SHOWN:,} are shown; “Export all” has every one" if len(now.trials) > MOST_SHOWN else ""
        return *_grid(now), as_of(now.trials) + cut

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
        positions = {key: position for position, key in enumerate(now.keys)}
        if not positions.keys() >= set(keys):
            raise StaleError("The trials have just changed. Check the table, and export again.")
        text = trials_csv(now.event, now.trials.iloc[[positions[key] for key in keys]])
        return csv_download(f"{event_id}-trials.csv", text)


def _grid(now: Snapshot) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    written = as_written(now.event, now.trials)
    columns = {name: column for name, column in written.items() if written.empty or column.notna().any()}
    numeric = {name for name, column in columns.items() if column.dtype.kind == "f"}
    if not any(isinstance(day, date) for day in days_of(now.trials)):
        numeric.add(DAY)
    # The grid reads a dot in a field's name as a path, so fields go by number.
    definitions = [_column(f"c{position}", name, name in numeric) for position, name in enumerate(columns)]
    cells = [column.astype(object).where(column.notna(), None).tolist() for column in columns.values()]
    fields = [*(definition["field"] for definition in definitions), "upload", "key"]
    rows = list(zip(*cells, now.batch_numbers, now.keys, strict=True))[-MOST_SHOWN:]
    return [*definitions, _column("upload", "From upload", True)], [dict(zip(fields, row, strict=True)) for row in rows]


def _column(field: str, name: str, numeric: bool) -> dict[str, Any]:
    kind = "number" if numeric else "text"
    return {"field": field, "headerName": name, "cellDataType": kind, "filter": f"ag{kind.capitalize()}ColumnFilter"}
