"""The report and the archive."""

from dash import Dash, html

from dynamo_core.roles import Role
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children
from .widgets.shell import Visit

PATH, TITLE, ROLE = "report", "Report", Role.VIEWER


def layout(visit: Visit) -> Children:
    return html.H1(TITLE)


def register(app: Dash, workspace: Workspace) -> None:
    pass
