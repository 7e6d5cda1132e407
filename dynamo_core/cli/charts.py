"""A decision chart for a terminal, or as CSV."""

import csv
import io
from collections.abc import Iterable

import numpy as np
from rich.text import Text

from dynamo_core.decision import Position
from dynamo_core.decision.charts import Chart, chart_for
from dynamo_core.decision.scoring_loss import scoring_loss
from dynamo_core.event import Day, Event, Trials
from dynamo_core.figures import chart_words, words
from dynamo_core.figures.chart import Table, Theme
from dynamo_core.figures.explanation import facts_table
from dynamo_core.figures.frontier import frontier_table
from dynamo_core.figures.intervals import intervals
from dynamo_core.figures.lattice import decisions_table
from dynamo_core.figures.regions import letters_of
from dynamo_core.figures.standing import Frontier, Lattice
from dynamo_core.service.charts import standing
from dynamo_core.service.situation import Situation

from .terminal import emphasised, show

WIDEST = 36  # trials: a deeper chart is given as a table


def chart_csv(event: Event, trials: Trials, closed: frozenset[Day], plan: str | None, depth: int) -> str:
    """Counts are of further trials, from where the given ones leave off."""
    found = standing(Situation(event, trials, closed), plan)
    banner = _csv([[f"# {event.marking}"]] if event.marking else [])
    return banner + (_ahead(found, trials, depth).csv() if isinstance(found, Lattice) else _regions_csv(found, depth))


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _regions_csv(found: Frontier, depth: int) -> str:
    boundary, outcome = found.chart.boundary, found.chart.valuation.outcome
    regions, label = boundary.regions, str(outcome.reading_label).lower()
    exposure = "time" if outcome.timed else "sum_of_squares"
    columns = {
        "trials": regions.trials,
        "failures": regions.failures,
        "decision": np.array(boundary.names)[regions.decision],
    }
    columns |= {f"{exposure}_from": regions.low, f"{exposure}_to": regions.high}
    low, high = found.reading(regions.failures, [regions.low, regions.high])
    columns |= {f"{label}_from": low, f"{label}_to": high}
    if not outcome.timed:
        del columns["failures"]
    rows = zip(*(column[regions.trials <= depth].tolist() for column in columns.values()), strict=True)
    cells = ([f"{cell:.6g}" if isinstance(cell, float) else cell for cell in row] for row in rows)
    return _csv([columns, *cells])


def show_chart(event: Event, trials: Trials, closed: frozenset[Day], plan: str | None, depth: int) -> None:
    found = standing(Situation(event, trials, closed), plan, depth)
    under = f" Plan “{found.plan}”." if event.plans and found.plan else ""
    show(
        event.marking or None,
        f"{event.name}. {words.as_of(trials)}. {chart_words.position(found)}.{under}\n",
        emphasised(chart_words.headline(found)),
        chart_words.outlook(found),
        *_warning(found),
        *(_lattice(found, trials, depth) if isinstance(found, Lattice) else _frontier(found, trials, depth)),
        chart_words.split_table(found),
        intervals(event, trials, Theme()).table,
        event.marking or None,
    )


def _ahead(lattice: Lattice, trials: Trials, depth: int) -> Chart:
    chart = chart_for(lattice.event, trials, plan=lattice.plan, depth=depth)
    assert isinstance(chart, Chart)
    return chart


def _warning(found: Lattice | Frontier) -> list[str]:
    lines, removal = chart_words.intrinsic_lines(found.event)
    offer = f"The intrinsic utility never does. To adopt it, put this in the event file{removal}:\n{lines}"
    return [chart_words.ALETHOPHOBIA, offer] if found.alethophobic else []


def _lattice(lattice: Lattice, trials: Trials, depth: int) -> list[str | Text | Table]:
    chart = _ahead(lattice, trials, depth)
    if chart.hits.max() > WIDEST:
        return ["\nCounting further trials and hits:", decisions_table(Lattice.untested(lattice.event, chart))]
    letters = letters_of(chart.names)
    picture = np.array([*letters, ""])[np.nan_to_num(chart.grid(chart.decision).T, nan=-1).astype(int)]
    rows = [(misses, row) for misses, row in enumerate(picture.tolist())][::-1]
    lines = [f"{label:>4} " + "".join(f"{cell:>3}" for cell in row) for label, row in [*rows, ("", range(len(rows)))]]
    signs = ", ".join(f"{letter} {name}" for letter, name in zip(letters, chart.names, strict=True))
    return [f"\nFurther misses up, further hits across. {signs}.\n", *(line.rstrip() for line in lines)]


def _frontier(frontier: Frontier, trials: Trials, depth: int) -> list[str | Text | Table]:
    header, rows = frontier_table(frontier, "time" if frontier.chart.valuation.outcome.timed else "reading")
    parts: list[str | Text | Table] = [Table(header, rows[: depth + 1]), chart_words.how_to_read(frontier)]
    if loss := scoring_loss(Position.of(frontier.event, trials)):
        parts += ["\nWhat hit/miss scoring throws away:", facts_table(chart_words.scoring_facts(frontier.event, loss))]
    return parts
