"""The commands that work on files alone, with no database."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dynamo_core.errors import DynamoError

from .options import AsJson, EventFile, Seed, TrialFiles, answering

if TYPE_CHECKING:
    from dynamo_core.event import Day, Event, Trials

commands = typer.Typer()


@commands.command()
@answering()
def assess(
    event_file: EventFile,
    trial_files: TrialFiles = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    answers: dict[str, str],
) -> None:
    """Say whether to continue, from an event file and its trials."""
    from dynamo_core import decision

    from .terminal import show_assessment

    event, trials, closed = _read(event_file, trial_files, answers)
    show_assessment(event, trials, decision.assess(event, trials, seed=seed, closed=closed), as_json=as_json)


@commands.command()
@answering()
def design(
    event_file: EventFile,
    trial_files: TrialFiles = None,
    *,
    days: Annotated[int, typer.Option(help="The most further days.")],
    trials_per_day: Annotated[
        int | None, typer.Option(help="The most trials a day. Default: the event's limit.")
    ] = None,
    seed: Seed = 0,
    answers: dict[str, str],
) -> None:
    """Print the most valuable plan found, as CSV. What it is worth goes to standard error."""
    from dynamo_core.decision import Position, planning
    from dynamo_core.figures.plans import design_summary, plans_table
    from dynamo_core.intake import trials_csv

    from .terminal import show_marked

    event, trials, closed = _read(event_file, trial_files, answers)
    if (most := event.limits.trials_per_day if trials_per_day is None else trials_per_day) is None:
        raise DynamoError("Give --trials-per-day, or set limits.trials_per_day in the event file.")
    found = planning.design(Position.of(event, trials, seed=seed, closed=closed), days, most)
    sys.stdout.buffer.write(trials_csv(event, found.plan).encode())
    sys.stdout.flush()
    show_marked(event, ". ".join(design_summary(event, found)), plans_table(event, found.assessment), stderr=True)


@commands.command()
@answering()
def rehearse(
    event_file: EventFile,
    trial_files: TrialFiles = None,
    plan: Annotated[str | None, typer.Option(help="Default: the most valuable.")] = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    answers: dict[str, str],
) -> None:
    """Simulate following the advice, and other rules for stopping."""
    from dynamo_core.decision import Position, rehearsal

    from .terminal import show_rehearsal

    event, trials, closed = _read(event_file, trial_files, answers)
    show_rehearsal(
        event, rehearsal.rehearse(Position.of(event, trials, seed=seed, closed=closed), plan), as_json=as_json
    )


@commands.command()
@answering()
def chart(
    event_file: EventFile,
    trial_files: TrialFiles = None,
    depth: Annotated[int, typer.Option(min=0, help="How many further trials to show.")] = 30,
    plan: Annotated[str | None, typer.Option(help="Default: the most valuable.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    *,
    answers: dict[str, str],
) -> None:
    """Print when to stop, and what to decide. For a hit/miss, miss-distance or reliability event."""
    from dynamo_core.decision.charts import has_chart
    from dynamo_core.event.stages import repaired_stages

    from .charts import chart_csv, show_chart

    event, trials, closed = _read(event_file, trial_files, answers)
    if not has_chart(event) and not repaired_stages(event):  # which the chart refuses in its own words
        raise DynamoError(
            "Only a hit/miss, miss-distance or time-to-failure event has a decision chart, and only with one outcome "
            "and one-sided requirements. `dynamo assess` says whether to continue, "
            "and `dynamo rehearse` how the test may go."
        )
    if as_csv:
        sys.stdout.buffer.write(chart_csv(event, trials, closed, plan, depth).encode())
    else:
        show_chart(event, trials, closed, plan, depth)


def _read(
    event_file: Path, trial_files: list[Path] | None, answers: dict[str, str]
) -> tuple["Event", "Trials", frozenset["Day"]]:
    from dynamo_core.event.scoring import days_over, valid_trials
    from dynamo_core.intake import open_definition, read_all_trials, read_definition
    from dynamo_core.intake.builds import with_builds_chosen

    event = read_definition(*open_definition(event_file), answers)
    every, notes = read_all_trials(event, trial_files or (), answers)
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    trials = valid_trials(every)
    return with_builds_chosen(event, trials, answers), trials, days_over(event, every)
