"""What saving a file of trials would do: to the trials, and to the verdict."""

from collections import Counter
from typing import Any

from dash import html

from dynamo_core.decision import Assessment
from dynamo_core.event import Event
from dynamo_core.event.scoring import NO_TEST, PENDING, scores_of
from dynamo_core.figures import words
from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import cell, counted, number, percent
from dynamo_core.intake import Answers, Reconciliation, as_written
from dynamo_core.service.imports import Preview

from .basics import (
    Children,
    figure_tile,
    notice,
    table,
)
from .files import ask, problems_table


def file_preview(event: Event, name: str, found: Preview, answers: Answers) -> list[Children]:
    parts: list[Children] = [html.H3(name), *ask("upload", found.questions, answers)]
    if found.problems:
        count = sum(problem.count for problem in found.problems)
        message = f"{counted(count, 'problem')} to mend. Nothing is saved. Fix the file and drop it here again."
        parts += [notice(message, "error"), problems_table(found.problems)]
    if (outcome := found.reconciliation) and not found.problems:
        if found.ready:
            parts.append(_counts(outcome))
        if found.ready and not outcome.alters:
            parts.append(notice("There is nothing new in this file, so there is nothing to save."))
        changes = [
            [str(c.row), column, cell(old), cell(new)]
            for c in outcome.changed
            for column, (old, new) in c.cells.items()
        ]
        if changes:
            parts.append(table(Table(["Changed row", "Column", "Stored", "In the file"], changes)))
        if found.ready:
            parts += [
                _rows("new row", as_written(event, found.reading.trials.loc[list(outcome.new)])),
                _rows("trial to be removed", as_written(event, outcome.removed)),
            ]
    if found.notes:
        parts.append(problems_table(found.notes, "Worth a look"))
    return parts


def _counts(outcome: Reconciliation) -> Children:
    counts = {"New": outcome.new, "Changed": outcome.changed, "Repeated, and skipped": outcome.repeated}
    tiles = [figure_tile(f"{len(rows):,}", label) for label, rows in counts.items()]
    statuses = Counter(score.status for score in scores_of(outcome.merged.iloc[list(outcome.vouched)]))
    for status in (PENDING, NO_TEST):
        if statuses[status]:
            tiles.append(figure_tile(f"{statuses[status]:,}", status.capitalize(), "Kept, not counted", "warning"))
    if len(outcome.removed):
        tiles.append(figure_tile(f"{len(outcome.removed):,}", "Removed", tone="warning"))
    return html.Div(tiles, className="tiles")


def _rows(noun: str, trials: Any) -> Children:
    if trials.empty:
        return None
    rows = [list(map(cell, row)) for row in trials.head(200).itertuples(index=False)]
    label = f"Each {noun}, as read" + (f" (the first 200 of {len(trials):,})" if len(trials) > 200 else "")
    return html.Details([html.Summary(label), table(Table(list(trials), rows))])


def save_label(outcome: Reconciliation | None) -> str:
    if outcome is None:
        return "Save"
    counts = {"new trial": len(outcome.new), "correction": len(outcome.changed), "removal": len(outcome.removed)}
    return f"Save {', '.join(counted(count, noun) for noun, count in counts.items() if count)}".strip()


def verdict_effect(event: Event, before: Assessment, after: Assessment) -> Children:
    old, new = (words.advice(event, assessment) for assessment in (before, after))
    flipped = before.recommendation != after.recommendation
    advice = f"{old.headline} → {new.headline}" if flipped else f"{new.headline}, as before"
    label, move = "OE", f"{percent(before.oe.mean, 1)} → {percent(after.oe.mean, 1)}"
    if words.stated_reading(event) and (was := words.reading(event, before)) and (now := words.reading(event, after)):
        label, move = now.label, f"{number(was.median)} → {number(now.median)}"
    kind = new.lead_in if after.continue_priced else "Best decision if you stop"
    tiles = [
        figure_tile(move, f"{label}, once saved", words.cases_met(after)),
        figure_tile(advice, f"{kind}, once saved", new.reason, "wide warning" if flipped else "wide"),
    ]
    return html.Div(tiles, className="tiles")
