"""Revising an event's plans in mid-test. Each revision is a new version of the definition; the old ones stay."""

import re
from collections.abc import Mapping, Sequence

import tomlkit

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Plan, day_label, parse_event, remaining_days
from dynamo_core.event.progress import carried_over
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


def remove_plan(ledger: Ledger, now: Snapshot, name: str, author: str) -> None:
    kept = {other: rows for other, rows in now.event.plan_rows.items() if other != name}
    _revise(ledger, now, kept, author, f"Removed the plan '{name}'")


def carry_over(ledger: Ledger, now: Snapshot, name: str, author: str, *, extra_day: bool) -> None:
    rows = carried_over(now.event, plan_named(now, name), now.trials, now.closed, extra_day=extra_day)
    save_plan(ledger, now, name, rows, author, f"Carried over the missed trials of the plan '{name}'")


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
            tested = now.trials[DAY].dropna()
            same_kind = tested.empty or type(tested.iloc[0]) is type(days[0].day)
            return template_csv(now.event, days[0].settings.assign(**{DAY: days[0].day if same_kind else None}))
    return template_csv(now.event)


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
