"""The baseline of `dashboard`: Dash on waitress, drawing `figures.json` with no computation, sign-in or polling."""

import json
import sys
from pathlib import Path

from dash import Dash, Input, Output, dcc, html
from waitress.server import create_server


def bare_app(kind, figures):
    app, sizes = Dash(__name__), {name: figure.pop("size") for name, figure in figures.items()}
    graphs = [
        dcc.Graph(id=name, figure=figure, config={"displayModeBar": False}, style=sizes[name], responsive=True)
        for name, figure in figures.items()
    ]
    app.layout = html.Div(
        [html.H1(id="what-if-verdict"), *graphs, dcc.Store(id="position")],
        style={"display": "flex", "flexWrap": "wrap"},
    )
    if kind == "slider":

        @app.callback(
            Output("what-if-verdict", "children"), Output("what-if-utilities", "figure"), Input("position", "data")
        )
        def slide(position):
            figure = figures["what-if-utilities"]
            return f"Verdict {position}", figure | {"layout": figure["layout"] | {"title": {"text": str(position)}}}

    return app


if __name__ == "__main__":
    served = bare_app(sys.argv[1], json.loads(Path("figures.json").read_text()))
    server = create_server(served.server, host="127.0.0.1", port=0)
    print(f"http://127.0.0.1:{server.effective_port}", flush=True)
    server.run()
