"""Accounts and tokens."""

from dash import Dash, html

from dynamo_core.roles import Role
from dynamo_core.service.workspace import Workspace

from .widgets.basics import Children

PATH, TITLE, ROLE = "accounts", "Accounts", Role.ADMIN


def layout(subject: str) -> Children:
    return html.H1(TITLE)


def register(app: Dash, workspace: Workspace) -> None:
    pass
