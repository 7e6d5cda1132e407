"""Revising an event's plans in mid-test. Each revision is a new version of the definition; the old ones stay."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import PureWindowsPath

import pandas as pd
import tomlkit

from dynamo_core.decision.planning import Design
from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Day, Event, Plan, day_label, day_order, days_of, parse_event, remaining_days
from dynamo_core.event.progress import carried_over, plan_progress
from dynamo_core.event.suitability import running_faults
from dynamo_core.intake import Answers, Upload, template_csv, trials_csv
from dynamo_core.intake.plans import read_plan

from .edits import Edit
from .ledger import Ledger, Snapshot


def with_upload(now: Snapshot, name: str, upload: Upload, answers: Answers) -> Edit:
    """Add a plan, or revise the one of that name."""
    if not (name := name.strip()):
        raise DynamoError("Give the plan a name.")
    if now.trials[DAY].isna().any():
        raise DynamoError(
            "A plan needs a day for every trial, and some stored ones have none. Upload them again with theirs."
        )
    rows = read_plan(now.event, name, upload, answers)
    if not remaining_days(now.event, rows, now.trials, now.closed):
        raise DynamoError(
            f"{upload.name} leaves nothing to run: its last day, {day_label(max(rows[DAY]))}, is over, or the limit "
            "on trials is reached. Number its days on from today. Nothing was saved."
        )
    plans = {**now.event.plan_rows, name: _after_the_past(now, now.event.plan_rows.get(name), rows)}
    return replace(_with_plans(now, plans, f"Uploaded the plan '{name}'"), files=[upload])


def name_for(now: Snapshot, file_name: str) -> str:
    """That of the plan which came from a file of this name, since this is probably its revision."""
    namesakes = (
        name for name, plan in now.event.plans.items() if PureWindowsPath(plan.file).name.lower() == file_name.lower()
    )
    return next(namesakes, file_name.rpartition(".")[0])


def adopt(ledger: Ledger, now: Snapshot, design: Design, author: str, why: str = "", *, beside: bool = False) -> None:
    """Make a design the event's plan or, `beside` the standing ones, an alternative."""
    plans = {**now.event.plan_rows, design.name: design.plan}
    if not beside:
        plans = {design.name: _after_the_past(now, next(iter(now.event.plan_rows.values()), None), design.plan)}
    _with_plans(now, plans, f"Adopted the plan '{design.name}'").save(ledger, author, why)


def without_plan(now: Snapshot, name: str) -> Edit:
    kept = {other: rows for other, rows in now.event.plan_rows.items() if other != name}
    return _with_plans(now, kept, f"Removed the plan '{name}'")


def with_missed_carried(now: Snapshot, name: str, *, extra_day: bool) -> Edit:
    rows = carried_over(now.event, plan_named(now, name), now.trials, now.closed, extra_day=extra_day)
    edit = _with_plans(now, {**now.event.plan_rows, name: rows}, f"Carried over the missed trials of '{name}'")
    return replace(edit, routine=True)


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


def trial_template(now: Snapshot, advised: str | None = None) -> str:
    """A trial file to fill in. It holds the next day of the advised plan, or else of the first that has one."""
    for name in sorted(now.event.plan_rows, key=lambda name: name != advised):
        if days := remaining_days(now.event, now.event.plan_rows[name], now.trials, now.closed):
            return run_list(now, days[0].settings.assign(**{DAY: days[0].day}))
    return template_csv(now.event)


def plans_by_evening(ledger: Ledger, now: Snapshot) -> Callable[[Event, Day | None], list[Event]]:
    """Gives an event the plans, limits and build weights of an evening: the last before a later day's trials.

    Those may have been revised because they could not be priced. So the same with today's limits follows, and then
    with today's plans too.
    """
    versions = ledger.definitions(now.id)
    batches = [batch for batch in ledger.batches(now.id, now.revision) if batch.days and not batch.withdrawn]

    def planned_on(event: Event, day: Day | None) -> list[Event]:
        later = (b.revision for b in batches if day is None or max(map(day_order, b.days)) > day_order(day))
        until = min(later, default=now.revision)
        then = versions[max(revision for revision in versions if revision <= until)]
        if then.builds and event.builds and then.builds.current == event.builds.current:
            event = event.model_copy(update={"builds": then.builds})
        planned = event
        if now.trials[DAY].notna().all():  # or else it has no plan, and an old one could not place these trials
            planned = event.model_copy(update={"plans": then.plans}).with_plan_rows(then.plan_rows)
        limited = planned.model_copy(update={"limits": then.limits})
        return [*(old for old in (limited, planned) if not any(running_faults(old))), event]

    return planned_on


def run_list(now: Snapshot, rows: Plan) -> str:
    """Planned rows as a trial file to fill in. The day is left blank if the trials name theirs another way."""
    kinds = {type(day) for day in (*days_of(now.trials), *rows[DAY].tolist())}
    return template_csv(now.event, rows.drop(columns=DAY) if date in kinds and len(kinds) > 1 else rows)


def _after_the_past(now: Snapshot, old: Plan | None, new: Plan) -> Plan:
    """A plan that starts in mid-test keeps the old one's days that are over, so that they still show as planned."""
    if old is None or set(old) != set(new) or type(old[DAY].iloc[0]) is not type(first := min(new[DAY])):
        return new
    over = [day.day for day in plan_progress(now.event, old, now.trials, now.closed) if day.planned and day.over]
    return pd.concat(
        [old[old[DAY].isin([day for day in over if day_order(day) < day_order(first)])], new], ignore_index=True
    )


def _with_plans(now: Snapshot, plans: Mapping[str, Plan], what: str) -> Edit:
    document = tomlkit.parse(now.toml)
    document.pop("plans", None)
    if plans:
        document["plans"] = table = tomlkit.table()
        for name in plans:
            stated = now.event.plans.get(name)
            table[name] = {"file": stated.file if stated else re.sub(r"[^\w-]+", "-", name) + ".csv"}
    text = tomlkit.dumps(document)
    parse_event(text, "The revised event")
    return Edit(now, text, plans, what)
