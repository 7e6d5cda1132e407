"""The screens. Each module is one page: a `layout`, and a `register` that connects its callbacks to the services."""

from dash import Dash

from dynamo_core.service.demo import Demo
from dynamo_core.service.workspace import Workspace

from . import chart, design, events, explorer, live, model, plan, rehearse, trials, upload, what_if, why
from .widgets.shell import Page, install_shell

EVENT_PAGES: tuple[Page, ...] = (live, chart, why, what_if, model, upload, trials, plan, design, rehearse)


def install(app: Dash, workspace: Workspace, demo: Demo | None) -> None:
    install_shell(app, workspace, demo, events, explorer, EVENT_PAGES)
