"""Each page loads only the scripts that it uses. Left to itself, Dash sends every library to every page."""

import json
import re
from html import escape
from typing import Any

import dash
import plotly
from dash.fingerprint import build_fingerprint
from flask import Response, request

YEAR = 365 * 24 * 3600
UNUSED = "/dash_table/"
ON_DEMAND = {
    "/dash_ag_grid/": "/trials$",
    "/assets/scoring.js": "/trials$",
    "/assets/levers.js": "/what-if$",
    "/assets/setup.js": "^/new|/definition$",
    "/assets/files.js": "^(?!/events/[^/]+$)",
}
"""Part of a script's address, and the paths of the pages that need it. `assets/scripts.js` loads it for them."""

FOR_CHARTS = ((plotly, "package_data/plotly.min.js"), (dash, "dcc/async-graph.js"), (dash, "dcc/async-datepicker.js"))
"""Dash would ask for these only once a chart is on the page, and at addresses that cannot be cached. The last holds
code that its charts share."""

_SCRIPT = re.compile(r'<script src="([^"]+)"></script>')


class LeanDash(dash.Dash):
    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        later: dict[str, str] = {}

        def kept(tag: re.Match[str]) -> str:
            later.update((tag[1], pages) for part, pages in ON_DEMAND.items() if part in tag[1])
            return "" if tag[1] in later or UNUSED in tag[1] else tag[0]

        scripts = _SCRIPT.sub(kept, parts["scripts"])
        if request.path.startswith("/events/"):
            for package, path in FOR_CHARTS:
                file = build_fingerprint(path, package.__version__, 0)
                scripts += f'<script src="/_dash-component-suites/{package.__name__}/{file}"></script>'
        parts["metas"] += f'<meta name="scripts-on-demand" content="{escape(json.dumps(later))}">'
        return str(super().interpolate_index(**parts | {"scripts": scripts}))  # type: ignore[no-untyped-call]


def cache_assets(response: Response) -> Response:
    """Dash puts an asset's time of change in its address, so that one address always gives the same file."""
    if request.path.startswith("/assets/") and "m" in request.args and response.status_code == 200:
        response.cache_control.no_cache, response.cache_control.max_age = None, YEAR
    return response
