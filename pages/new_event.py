"""Setting an event up."""

from dash import Dash, html

from dynamo_core.roles import Role
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children

PATH, TITLE, ROLE = "new", "New event", Role.DIRECTOR


def layout(subject: str) -> Children:
    return html.H1(TITLE)


def register(app: Dash, workspace: Workspace) -> None:
    pass
