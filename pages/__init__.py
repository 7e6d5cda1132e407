"""The screens. Each module is one page: a `layout`, and a `register` that connects its callbacks to the services."""

from dash import Dash

from dynamo_core.service.demo import Demo
from dynamo_core.service.workspace import Workspace

from . import events, live, plan, trials, upload, what_if
from .widgets.shell import Page, install_shell

EVENT_PAGES: tuple[Page, ...] = (live, what_if, upload, trials, plan)


def install(app: Dash, workspace: Workspace, demo: Demo | None) -> None:
    install_shell(app, workspace, demo, events, EVENT_PAGES)
