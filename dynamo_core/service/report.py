"""Gathering an event's report from the ledger, the cache of assessments, and studies of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple, TypeVar

from dynamo_core import __version__
from dynamo_core.decision import Assessment, Simulation
from dynamo_core.diagnostics.levels import believed_levels
from dynamo_core.diagnostics.other_priors import sceptical, weak
from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Day, Event, day_label, day_order, days_of
from dynamo_core.event.scoring import STATUS, STATUS_REASON, is_valid
from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import cell
from dynamo_core.figures.report import Alternative, Change, Report, render
from dynamo_core.intake.export import as_written

from .chronicle import describe_entries
from .decisions import ruling_of
from .jobs import Job
from .ledger import TODAY, Batch, Entry, Kind, Ledger, Snapshot
from .revisions import versions
from .studies import diagnosed
from .workspace import Briefing, Workspace

T = TypeVar("T")
AMENDING = (Kind.SCORING, Kind.CORRECTION, Kind.WITHDRAWAL, Kind.RESTORATION)


class Written(NamedTuple):
    report: Report
    html: str

    @property
    def file_name(self) -> str:
        return (
            f"{self.report.event_id}-{'final-report' if self.report.ruling else 'brief'}-r{self.report.revision}.html"
        )


def reported(workspace: Workspace, snapshot: Snapshot) -> Job[Written]:
    def run(job: Job[Written]) -> Written:
        report = _gather(workspace, _whole_briefing(workspace, snapshot.address, job), job)
        return Written(report, render(report))

    return workspace.studies.ensure(("report", snapshot.address, snapshot.revision), run)


def _whole_briefing(workspace: Workspace, address: str, job: Job[Written]) -> Briefing:
    while (briefing := workspace.briefing(address, patience=0.2)).step or not briefing.evenings or briefing.error:
        if briefing.error:
            raise DynamoError(briefing.error)
        job.report(briefing.step or "Assessing")
    return briefing


def _gather(workspace: Workspace, briefing: Briefing, job: Job[Written]) -> Report:
    now, ledger = briefing.snapshot, workspace.ledger
    pinned = f"{now.id}@{now.revision}"
    entries, batches, told = ledger.entries(pinned), ledger.batches(pinned), describe_entries(ledger, pinned)
    ruling = ruling_of(now.decision) if now.decision else None
    latest, amending = days_of(now.trials)[-1:], {batch.revision for batch in batches if batch.changed or batch.removed}

    def changes(chosen: Iterator[Entry]) -> list[Change]:
        return [_change(entry, [told[entry.revision]]) for entry in chosen]

    job.report("Estimating each requirement")
    return Report(
        event_id=now.id,
        revision=now.revision,
        time=entries[-1].time,
        event=now.event,
        trials=now.trials,
        assessment=ruling.assessment if ruling else briefing.evenings[-1].assessment,
        previous=briefing.evenings[-2] if briefing.evenings[1:] else None,
        ruling=ruling,
        levels=believed_levels(now.event, now.trials),
        weak=_under(workspace, now, "weak", weak(now.event), job),
        sceptical=_under(workspace, now, "sceptical", sceptical(now.event), job),
        diagnoses=_or_why_not(diagnosed(workspace, now), "Checking the model", job),
        excluded=_excluded(now),
        amendments=changes(entry for entry in entries if entry.kind in AMENDING or entry.revision in amending),
        definitions=_definitions(ledger, now),
        decisions=changes(
            entry for entry in entries[: -1 if ruling else None] if entry.kind in (Kind.DECISION, Kind.REOPENING)
        ),
        previous_revision=max((batch.revision for batch in batches if _all_before(batch, latest)), default=1),
        spend=now.spend,
        program_version=__version__,
        assessed_by=_assessed_by(ledger, now),
    )


def _all_before(batch: Batch, latest: Sequence[Day]) -> bool:
    return bool(batch.new and batch.days and latest) and max(map(day_order, batch.days)) < day_order(latest[0])


def _or_why_not(study: Job[T], step: str, job: Job[Written]) -> T | str:
    """A study that fails leaves its reason in the report, in place of its section."""
    while study.glance(0.2).running:
        job.report(step)
    return str(study.error) if study.result is None else study.result


def _under(workspace: Workspace, now: Snapshot, name: str, event: Event, job: Job[Written]) -> Alternative:
    situation = replace(workspace.situation(now), event=event)

    def run(study: Job[Assessment]) -> Assessment:
        return Simulation.run(event, situation.trials, closed=situation.closed, progress=study.report).assessment

    study = workspace.studies.ensure(("other prior", situation.fingerprint), run)
    return Alternative(event, _or_why_not(study, f"Assessing under a {name} prior", job))


def _excluded(now: Snapshot) -> Table:
    names = compress(now.roll.names, ~is_valid(now.all_trials))
    trials, outcomes = now.excluded, list(now.event.outcomes)
    written = as_written(now.event, trials)[outcomes].to_numpy(dtype=object, na_value=None).tolist()
    scored = zip(names, trials[DAY], written, trials[STATUS], trials[STATUS_REASON].fillna(""), strict=True)
    rows = [
        [name, "" if day is None else day_label(day), *map(cell, cells), *score] for name, day, cells, *score in scored
    ]
    return Table(["Trial", "Day", *outcomes, "Status", "Reason"], rows)


def _change(entry: Entry, lines: Sequence[str]) -> Change:
    return Change(entry.revision, entry.time, entry.author, lines, entry.reason)


def _definitions(ledger: Ledger, now: Snapshot) -> list[Change]:
    first, *later = versions(ledger, now)
    changes = (_change(version.entry, version.changes or ["No value changed."]) for version in later)
    return [_change(first.entry, ["Created the event"]), *changes]


def _assessed_by(ledger: Ledger, now: Snapshot) -> str:
    """A past or decided state keeps the verdict that was shown then."""
    revision = now.revision - 1 if now.decision else now.revision
    shown = ledger.store.find_briefing(now.id, revision, TODAY) if now.past or now.decision else []
    stored = ledger.find_assessment(now.id, shown[0]) if shown else None
    return stored.program_version if stored else __version__
