"""What testing costs, and the plan that continuing is priced on."""

from functools import partial
from typing import Any

from dash import dcc, html

from dynamo_core.errors import DynamoError
from dynamo_core.figures.setup.definition import COSTS, LIMITS
from dynamo_core.intake import IntakeError
from dynamo_core.service.setup.balanced import check_size
from dynamo_core.service.setup.files import read_draft, use_plan
from dynamo_core.service.setup.templates import PLAN_FILE, PLAN_SIZE
from dynamo_core.service.setup.typed import money_text, number_text, read_count, read_money, read_positive

from ..widgets.files import drop_zone
from ..widgets.shell import event_link
from .files import trouble
from .form import Field, Folded, Group, action, blank_or
from .sitting import Sitting

_HINTS = {
    "per_day": "Range, crew and a day's delay.",
    "per_trial": "Rounds, targets, fuel.",
    "max_trials": "Blank for no limit.",
    "run_length": "In the outcome's unit of time.",
}


def form(sitting: Sitting) -> list[Group]:
    event = sitting.draft.event
    read, timed = blank_or(partial(read_money, currency=event.currency)), any(o.timed for o in event.outcomes.values())
    costs = [
        sitting.entry(
            f"costs/{key}", f"{label} ({event.currency})", money_text(cost), ("costs", key), read, _HINTS.get(key, "")
        )
        for key, label in COSTS.items()
        if (cost := getattr(event.costs, key)) or timed or key != "per_run_time"
    ]
    extras = [
        [
            sitting.entry(
                f"costs/level/{name}/{level}",
                f"{name} {level}",
                money_text(event.costs.per_level.get(name, {}).get(level, 0)),
                ("costs", "per_level", name, level),
                read,
            )
            for level in factor.levels
        ]
        for name, factor in event.factors.items()
        if factor.levels
    ]
    limits = [
        sitting.entry(
            f"costs/{key}",
            label,
            number_text(most),
            ("limits", key),
            blank_or(read_positive if key == "run_length" else read_count),
            _HINTS.get(key, ""),
        )
        for key, label in LIMITS.items()
        if (most := getattr(event.limits, key)) or timed or key != "run_length"
    ]
    folded = Folded("Extra cost of a trial at certain levels", extras) if extras else None
    return [
        Group("What testing costs", "Only what you would save by stopping early.", [costs, folded, limits]),
        Group("The plan", "Dynamo prices going on by simulating the days that are planned.", _plan(sitting)),
    ]


def _plan(sitting: Sitting) -> list[Any]:
    draft, event = sitting.draft, sitting.draft.event
    if sitting.revising and sitting.ledger.batches(sitting.revising):
        link = dcc.Link("Plans page", href=event_link(sitting.revising, "plan"))
        named = drop_zone(
            "setup-tables", "Or drop a file that the event file names", "It replaces the stored one, past days too."
        )
        return [
            html.P(["Plans are added, carried over and designed on the ", link, "."]),
            Folded("Replace a file", [named]),
            *_trouble(sitting),
        ]
    file = next((plan.file for plan in event.plans.values()), PLAN_FILE)

    def generate() -> None:
        use_plan(draft, PLAN_FILE if len(event.plans) < 2 else file)
        draft.balanced[next(iter(draft.event.plans.values())).file] = list(PLAN_SIZE)

    def resize(side: int, text: str) -> None:
        size = [read_count(text) if at == side else now for at, now in enumerate(draft.balanced[file])]
        check_size(*size)
        draft.balanced[file] = size

    row = [action("costs/generate", "Generate a balanced plan", generate)]
    if event.plans and file in draft.balanced:
        days, per_day = map(str, draft.balanced[file])
        row = [
            Field("costs/days", "Test days", days, partial(resize, 0), "At most: the advice may be to stop sooner."),
            Field("costs/trials", "Trials a day", per_day, partial(resize, 1), "Balanced over the factors."),
        ]
    if event.plans:
        row.append(action("costs/no plan", "Have no plan", lambda: draft.put("plans", value=None)))
    own = drop_zone(
        "setup-tables",
        "Or drop your own plan",
        "One row a trial, with its day and the factors that you set.",
        several=True,
    )
    later = html.P("Once the event exists, Plans › Design finds the plan that is worth most.", className="muted")
    return [row, own, *_trouble(sitting), later]


def _trouble(sitting: Sitting) -> list[Any]:
    try:
        read_draft(sitting.ledger, sitting.draft)
    except IntakeError as error:
        return trouble(sitting, error, "costs")
    except DynamoError:
        pass  # `unfinished` shows it, at its own step
    return []
