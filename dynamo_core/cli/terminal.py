"""Results for a terminal, in the dashboard's words and tables."""

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from dynamo_core.decision import Assessment
from dynamo_core.decision.rehearsal import Rehearsal
from dynamo_core.diagnostics import diagnose
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event, Trials
from dynamo_core.figures import words
from dynamo_core.figures.chart import Table
from dynamo_core.figures.explanation import facts, facts_table
from dynamo_core.figures.formats import percent
from dynamo_core.figures.hinton import cases_table
from dynamo_core.figures.misses import misses_table
from dynamo_core.figures.model.conflicts import cautions
from dynamo_core.figures.rehearsal import rehearsal_facts, rules_table, summary
from dynamo_core.figures.utilities import utilities_table

PIPE_WIDTH = 120


def show_assessment(event: Event, trials: Trials, assessment: Assessment, *, as_json: bool) -> None:
    if as_json:
        print(assessment.model_dump_json(indent=2))
        return
    advice, oe = words.advice(event, assessment), assessment.oe
    even, met = words.shown_break_even(event, assessment), words.cases_met(assessment)
    show(
        event.marking or None,
        f"{event.name}. {words.as_of(trials)}.\n",
        emphasised(advice.headline if assessment.continue_priced else f"{advice.lead_in}: {advice.headline}"),
        advice.reason,
        *advice.cautions,
    )
    show(
        *_model_cautions(event, trials),
        facts_table(facts(event, assessment)),
        utilities_table(event, assessment),
        words.reading_sentence(event, assessment),
        f"OE {percent(oe.mean, 1)}; 80% sure it is {percent(oe.low)} to {percent(oe.high)}; {met}.",
        None if even is None else f"The money breaks even at an OE of {percent(even)}.",
        cases_table(event, assessment),
        *(("Where the misses come from:", misses_table(event, assessment)) if assessment.misses else ()),
        event.marking or None,
    )


def show_rehearsal(event: Event, rehearsal: Rehearsal, *, as_json: bool) -> None:
    if as_json:
        print(rehearsal.model_dump_json(indent=2))
        return
    headline, reason = summary(event, rehearsal)
    tables = facts_table(rehearsal_facts(event, rehearsal)), rules_table(event, rehearsal)
    show_marked(event, f"{event.name}. Stopping when advised:\n", emphasised(headline), reason, *tables)


def emphasised(text: str) -> Text:
    return Text(_printable(text), "bold")


def show_marked(event: Event, *parts: str | Text | Table | None, stderr: bool = False) -> None:
    show(event.marking or None, *parts, event.marking or None, stderr=stderr)


def show(*parts: str | Text | Table | None, stderr: bool = False) -> None:
    console = Console(highlight=False, stderr=stderr)
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    for part in parts:
        if isinstance(part, Table):
            table = RichTable(
                *(Column(Text(_printable(heading))) for heading in part.header),
                box=box.SIMPLE_HEAD,
                show_header=any(part.header),
            )
            for row in part.rows:
                table.add_row(*(Text(_printable(cell)) for cell in row))
            console.print(table)
        elif part is not None:
            console.print(Text(_printable(part)) if isinstance(part, str) else part)


def _model_cautions(event: Event, trials: Trials) -> list[str]:
    try:
        lines = [f"Model check: {caution}" for caution in cautions(diagnose(event, trials))]
    except DynamoError as error:
        return [f"The model could not be checked. {error}"]
    return [*lines, "The dashboard's Model tab shows the evidence."] if lines else []


def _printable(text: str) -> str:
    """Users' text must not reach the terminal as escape codes."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
