"""The screens. Each module is one page: a `layout`, and a `register` that connects its callbacks to the services."""

from dash import Dash

from dynamo_core.service.demo import Demo
from dynamo_core.service.workspace import Workspace

from . import (
    accounts,
    chart,
    decision,
    definition,
    design,
    events,
    explorer,
    history,
    live,
    model,
    new_event,
    plan,
    rehearse,
    report,
    trials,
    upload,
    what_if,
    why,
)
from .widgets.basics import pace_tickers
from .widgets.revising import register_effect
from .widgets.shell import General, Sections, install_shell

GENERAL: tuple[General, ...] = (events, new_event, explorer, accounts)
SECTIONS: Sections = {
    "Live": (live,),
    "Chart": (chart,),
    "Why": (why,),
    "What if": (what_if,),
    "Model": (model,),
    "Upload": (upload,),
    "Trials": (trials,),
    "Plans": (plan, design, rehearse),
    "Report": (report,),
    "Record": (decision, history, definition),
}


def install(app: Dash, workspace: Workspace, demo: Demo | None) -> None:
    install_shell(app, workspace, demo, GENERAL, SECTIONS)
    register_effect(app, workspace)
    pace_tickers(app)
