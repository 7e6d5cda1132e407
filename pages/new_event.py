"""Setting an event up, from nothing or as a copy of the one that the address names."""

from urllib.parse import unquote

from dash import Dash, html

from dynamo_core.roles import Role
from dynamo_core.service.workspace import Workspace

from .setup.editor import editor, register_editor
from .widgets.basics import Children

PATH, TITLE, ROLE = "new", "New event", Role.DIRECTOR


def layout(subject: str) -> Children:
    return html.Div([html.H1(TITLE), editor(f"new/{unquote(subject)}".rstrip("/"))], className="stack setup-page")


def register(app: Dash, workspace: Workspace) -> None:
    register_editor(app, workspace)
