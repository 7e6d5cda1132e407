"""The steps in order, taking an edit into the draft, and what is still unfinished."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from dynamo_core.errors import DynamoError
from dynamo_core.event import EventError
from dynamo_core.intake import IntakeError
from dynamo_core.service.setup.draft import Draft, faults_in
from dynamo_core.service.setup.files import draft_of, read_draft

from . import cases, costs, measures, money, prior, review, start
from .faults import refusal, step_of, worded
from .files import take_tables
from .form import Field, Group, fields_of
from .sitting import CASES, COSTS, FILE, MEASURES, MONEY, OWED, PRIOR, REVIEW, START, Sitting


class Step(NamedTuple):
    title: str
    form: Callable[[Sitting], list[Group]]


STEPS = {
    START: Step("Start", start.form),
    MEASURES: Step("What is measured", measures.form),
    CASES: Step("Requirements", cases.form),
    PRIOR: Step("Prior", prior.form),
    MONEY: Step("Money", money.form),
    COSTS: Step("Costs and plan", costs.form),
    FILE: Step("Event file", review.file_form),
    REVIEW: Step("Review", review.form),
}
DROPS = {"setup-sample": start.take_sample, "setup-event": start.take_definition, "setup-tables": take_tables}


def offered(sitting: Sitting) -> list[str]:
    if not sitting.draft.toml:
        return [] if sitting.revising else [START, FILE]
    return [step for step in STEPS if step != START or not sitting.revising]


def apply(sitting: Sitting, key: str, value: Any) -> None:
    """A refused text is kept beside its field, and tried again after each edit: another may have made room for it."""
    sitting.progress.notes = []
    if (field := _field(sitting, key)) and not field.acts:
        _write(sitting, field, str(value))
    else:
        try:
            field.write("") if field else _command(sitting, key, value)
        except DynamoError as error:
            sitting.progress.notes = [refusal(error, key)]
    for other, (text, why) in list(sitting.progress.refused.items()):
        if other == key or other not in sitting.progress.refused:
            continue
        if (waiting := _field(sitting, other)) is None:
            if not (why == OWED and _still_owed(sitting, other)):
                del sitting.progress.refused[other]
        elif text:
            _write(sitting, waiting, text)
    if sitting.draft.toml:
        prior.owe_unasked(sitting)


def unfinished(sitting: Sitting) -> dict[str, list[str]]:
    """By step, the faults that no one field shows."""
    found: dict[str, list[str]] = {}
    if not (draft := sitting.draft).toml:
        return found
    try:
        read_draft(sitting.ledger, draft)
    except EventError as error:
        for key, fault in draft.faults or faults_in(error):
            found.setdefault(step_of(key), []).append(worded(draft.event, key, fault))
    except IntakeError as error:
        found[COSTS] = [f"{error.source} {'does not fit the event' if error.problems else 'leaves a question open'}."]
    except DynamoError as error:
        found[COSTS] = [str(error)]
    return found


def blockers(sitting: Sitting) -> dict[str, list[str]]:
    """By step, all that stands in the way of saving."""
    found = unfinished(sitting)
    for step in dict.fromkeys(key.partition("/")[0] for key in sitting.progress.refused):
        labels = {field.key: field.label for field in fields_of(STEPS[step].form(sitting))}
        for key, (_, why) in sitting.progress.refused.items():
            if key in labels:
                found.setdefault(step, []).append(f"{labels[key]}: {why}")
        found.setdefault(step, [OWED])
    return {step: found[step] for step in STEPS if step in found}


def _still_owed(sitting: Sitting, key: str) -> bool:
    """A prior's later questions are hidden until its first is answered, and while its terms are at fault."""
    step, at, *_ = key.split("/")
    return step == PRIOR and (
        f"{PRIOR}/{at}/typical/" in sitting.progress.refused or _field(sitting, f"{PRIOR}/{at}/typical/") is None
    )


def _field(sitting: Sitting, key: str) -> Field | None:
    if (step := key.partition("/")[0]) not in offered(sitting):
        return None
    return next((field for field in fields_of(STEPS[step].form(sitting)) if field.key == key), None)


def _write(sitting: Sitting, field: Field, text: str) -> None:
    try:
        field.write(text)
    except DynamoError as error:
        sitting.progress.refused[field.key] = [text, refusal(error, field.key)]
    else:
        sitting.progress.refused.pop(field.key, None)


def _command(sitting: Sitting, key: str, value: Any) -> None:
    if key == "go" and value in offered(sitting):
        sitting.go(value)
    elif key == "discard":
        sitting.begin(Draft(), START)
    elif key == "open" and sitting.revising:
        mine = []
        with suppress(DynamoError):
            mine = review.own_changes(sitting)
        sitting.begin(draft_of(sitting.ledger.snapshot(sitting.revising)), CASES)
        sitting.progress.reminders = [f"You had changed: {change}" for change in mine]
    elif key in DROPS and (sitting.draft.toml or key != "setup-tables"):
        DROPS[key](sitting, value)
