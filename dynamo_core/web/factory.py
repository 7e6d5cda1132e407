"""Put the application together."""

import importlib
import logging
import mimetypes

from dash import Dash, set_props
from flask import Flask

from dynamo_core.errors import DynamoError
from dynamo_core.intake import MAX_BYTES
from dynamo_core.paths import PAGES_PACKAGE, ROOT
from dynamo_core.service.accounts import Accounts
from dynamo_core.service.demo import Demo
from dynamo_core.service.workspace import Workspace

from . import cookies
from .api import api_routes
from .downloads import download_routes
from .guard import Guard
from .reports import report_routes
from .responses import refuse_in_json
from .scripts import LeanDash, cache_assets
from .sign_in import sign_in_routes
from .site import NEEDS_ACCOUNTS, Site

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create_app(workspace: Workspace, demo: Demo | None = None, site: Site | None = None) -> Dash:
    accounts, site = Accounts(workspace.ledger), site or Site()
    if site.public_url and not accounts.exist():
        raise DynamoError(NEEDS_ACCOUNTS)
    # Windows takes this from its registry, where it is often wrong, and browsers then refuse the scripts.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    importlib.import_module("scipy.stats")  # commands put off this slow import; a server pays it before anyone waits
    server = Flask(__name__, static_folder=None)
    cookies.configure(server, accounts.secret(), site)
    refuse_in_json(server)
    server.after_request(cache_assets)
    app = LeanDash(
        __name__,
        server=server,  # type: ignore[arg-type]
        csrf_token_name=server.config["CSRF_COOKIE_NAME"],
        title="Dynamo",
        update_title=None,
        index_string=INDEX,
        assets_folder=str(ROOT / "assets"),
        suppress_callback_exceptions=True,
        on_error=_show_error,
        enable_mcp=False,
        shared_storage=None,
    )
    app.server.config["MAX_CONTENT_LENGTH"] = MAX_BYTES + 2**20
    app.server.register_blueprint(sign_in_routes(accounts, site))
    app.server.register_blueprint(api_routes(workspace))
    app.server.register_blueprint(download_routes(workspace))
    app.server.register_blueprint(report_routes(workspace))
    importlib.import_module(PAGES_PACKAGE).install(app, workspace, demo)
    Guard(app, accounts, site, workspace.author).install()
    return app


def _show_error(error: Exception) -> None:
    """A callback that fails must say so: Dash would otherwise leave the old numbers standing."""
    message = str(error)
    if not isinstance(error, DynamoError):
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
        message = "Something went wrong, and this page may be out of date. Reload it. The server's log has the details."
    set_props("alert-text", {"children": message})
    set_props("alert", {"hidden": False})
