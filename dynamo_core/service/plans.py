"""Revising an event's plans in mid-test. Each revision is a new version of the definition; the old ones stay."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

import tomlkit

from dynamo_core.decision.planning import Design
from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Plan, day_label, days_of, parse_event, remaining_days
from dynamo_core.event.progress import carried_over, plan_progress
from dynamo_core.intake import Answers, Upload, template_csv, trials_csv
from dynamo_core.intake.plans import read_plan

from .ledger import Ledger, Snapshot


def upload_plan(ledger: Ledger, now: Snapshot, name: str, upload: Upload, answers: Answers, author: str) -> None:
    """Add a plan, or replace the one of that name."""
    name = name.strip()
    rows = read_plan(now.event, name, upload, answers)
    if not remaining_days(now.event, rows, now.trials, now.closed):
        raise DynamoError(
            f"{upload.name} leaves nothing to run: its last day, {day_label(max(rows[DAY]))}, is over, or the limit "
            "on trials is reached. Number its days on from today. Nothing was saved."
        )
    save_plan(ledger, now, name, rows, author, f"Uploaded the plan '{name}'", [upload])


def save_plan(
    ledger: Ledger, now: Snapshot, name: str, rows: Plan, author: str, reason: str, files: Sequence[Upload] = ()
) -> None:
    _revise(ledger, now, {**now.event.plan_rows, name: rows}, author, reason, files)


def adopt(ledger: Ledger, now: Snapshot, design: Design, author: str) -> None:
    """Put a designed plan first, where templates come from. The standing plans stay as alternatives."""
    others = {name: rows for name, rows in now.event.plan_rows.items() if name != design.name}
    _revise(ledger, now, {design.name: design.plan, **others}, author, f"Adopted the plan '{design.name}'")


def remove_plan(ledger: Ledger, now: Snapshot, name: str, author: str) -> None:
    kept = {other: rows for other, rows in now.event.plan_rows.items() if other != name}
    _revise(ledger, now, kept, author, f"Removed the plan '{name}'")


def carry_over(ledger: Ledger, now: Snapshot, name: str, author: str, *, extra_day: bool) -> None:
    rows = carried_over(now.event, plan_named(now, name), now.trials, now.closed, extra_day=extra_day)
    save_plan(ledger, now, name, rows, author, f"Carried over the missed trials of the plan '{name}'")


def missed_trials(now: Snapshot, name: str | None) -> int:
    """Those planned for days that are over, but not run: of the named plan, or else of the first."""
    plans = now.event.plan_rows
    plan = plans.get(name or "", next(iter(plans.values()), None))
    return 0 if plan is None else sum(len(day.missed) for day in plan_progress(now.event, plan, now.trials, now.closed))


def plan_named(now: Snapshot, name: str) -> Plan:
    if name not in now.event.plan_rows:
        raise DynamoError(f"The event has no plan named '{name}'.")
    return now.event.plan_rows[name]


def plan_csv(now: Snapshot, name: str) -> str:
    return trials_csv(now.event, plan_named(now, name))


def trial_template(now: Snapshot) -> str:
    """A trial file to fill in, which already holds the next day of the first plan that has one."""
    for plan in now.event.plan_rows.values():
        if days := remaining_days(now.event, plan, now.trials, now.closed):
            return run_list(now, days[0].settings.assign(**{DAY: days[0].day}))
    return template_csv(now.event)


def run_list(now: Snapshot, rows: Plan) -> str:
    """Planned rows as a trial file to fill in. The day is left blank if the trials name theirs another way."""
    kinds = {type(day) for day in (*days_of(now.trials), *rows[DAY].tolist())}
    return template_csv(now.event, rows.drop(columns=DAY) if date in kinds and len(kinds) > 1 else rows)


def _revise(
    ledger: Ledger, now: Snapshot, plans: Mapping[str, Plan], author: str, reason: str, files: Sequence[Upload] = ()
) -> None:
    document = tomlkit.parse(now.toml)
    document.pop("plans", None)
    if plans:
        document["plans"] = table = tomlkit.table()
        for name in plans:
            stated = now.event.plans.get(name)
            table[name] = {"file": stated.file if stated else re.sub(r"[^\w-]+", "-", name) + ".csv"}
    text = tomlkit.dumps(document)
    parse_event(text, "The revised event")
    ledger.revise_plans(now.id, text, plans, author, reason, now.revision, files)
