"""Where a new event starts from: a template, a sample trial file, another event, or an event file."""

from functools import partial
from typing import Any

from dash import html

from dynamo_core.errors import DynamoError
from dynamo_core.figures.formats import number
from dynamo_core.intake import IntakeError
from dynamo_core.intake.files import decode
from dynamo_core.service.revisions import unstamped
from dynamo_core.service.setup.draft import Draft
from dynamo_core.service.setup.files import draft_of
from dynamo_core.service.setup.sample import ROLES, Suggestion, from_sample, suggestions
from dynamo_core.service.setup.templates import TEMPLATES, from_template

from ..widgets.basics import download_link, notice
from ..widgets.files import drop_zone
from .faults import refusal
from .files import trouble
from .form import Field, Group, action, select
from .prior import owe_prior
from .sitting import CASES, COSTS, FILE, MEASURES, MONEY, PRIOR, REVIEW, Sitting

SAMPLE = "sample"
TO_CHECK = (MEASURES, CASES, PRIOR, MONEY, COSTS)


def form(sitting: Sitting) -> list[Group]:
    if token := sitting.progress.chosen.get(SAMPLE):
        return [
            Group("What is in each column?", "These are guesses. Correct any that is wrong.", _columns(sitting, token))
        ]
    tiles = [
        action(f"start/template/{name}", template.title, partial(_template, sitting, name), template.example, "tile")
        for name, template in TEMPLATES.items()
    ]
    examples = [
        part
        for name in ("event.toml", "plan.csv", "trials.csv")
        for part in (download_link(name, f"/example/{name}"), " ")
    ]
    own = [
        drop_zone("setup-sample", "Drop a sample trial file", "CSV or xlsx. It suggests factors, levels and ranges."),
        drop_zone(
            "setup-event", "Drop an event file and its plan", "The .toml file. One at a time is fine.", several=True
        ),
    ]
    example = html.P(["A simulated example: ", *examples], className="muted")
    replaced = notice("Starting again replaces your present draft.") if sitting.draft.toml else None
    groups = [
        Group("Start from a template", "Pick the nearest. You can change all of it.", [replaced, tiles]),
        Group("Or from a file", "", [html.Div(own, className="halves"), example]),
    ]
    if events := [event_id for event_id, _ in sitting.ledger.events()]:
        which = sitting.choice("start/copied", "Event", events[0], kind="select", choices={e: e for e in events})
        row = [which, action("start/copy", "Copy it", lambda: copy(sitting, which.value))]
        groups.append(Group("Or copy an event", "Its definition and plans, with none of its trials.", [row]))
    return groups


def copy(sitting: Sitting, event_id: str) -> None:
    sitting.begin(draft_of(sitting.ledger.snapshot(event_id)), MEASURES)
    sitting.draft.put("name", value=f"{sitting.draft.event.name[:190]} (copy)")


def take_sample(sitting: Sitting, files: list[dict[str, str]]) -> None:
    sitting.progress.chosen = {SAMPLE: files[0]["token"]}
    sitting.draft.answers = {key: said for key, said in sitting.draft.answers.items() if not key.endswith(SAMPLE)}


def take_definition(sitting: Sitting, files: list[dict[str, str]]) -> None:
    """A mended file replaces its namesake, and a new event file the old one."""
    tables = {file["name"]: file["token"] for file in files if not _is_event_file(file["name"])}
    sitting.draft.staged |= tables
    sitting.draft.answers = {}
    if not (event_files := [file for file in files if _is_event_file(file["name"])]):
        sitting.progress.notes = [f"Holding {', '.join(tables)}. Add the event file too: its name ends in .toml."]
        return
    if (text := decode(sitting.ledger.staged(event_files[-1]["token"]).content)) is None:
        raise DynamoError("That is not an event file. Give the event's .toml file, as plain text.")
    sitting.begin(Draft(staged=sitting.draft.staged), REVIEW)
    try:
        sitting.draft.replace(unstamped(text))
    except DynamoError as error:
        sitting.progress.step, sitting.progress.refused = FILE, {"file/text": [text, refusal(error, "file/text")]}


def _is_event_file(name: str) -> bool:
    return name.lower().endswith((".toml", ".toml.txt"))  # Notepad adds the second


def _template(sitting: Sitting, name: str) -> None:
    sitting.begin(from_template(name), MEASURES, TO_CHECK)


def _columns(sitting: Sitting, token: str) -> list[Any]:
    chosen = sitting.progress.chosen
    back = action("start/other", "Start another way", chosen.clear)
    try:
        columns = suggestions(sitting.ledger.staged(token), sitting.draft.answers)
    except IntakeError as error:
        return [*trouble(sitting, error, "start"), [back]]
    except DynamoError as error:
        return [notice(str(error), "error"), [back]]

    def role(at: int, column: Suggestion) -> Field:
        held = " to ".join(number(end, 6) for end in column.span) if column.span else ", ".join(column.values[:5])
        more = ", …" if not column.span and column.values[5:] else ""
        key = f"start/column/{at}"
        return select(
            key,
            column.heading,
            chosen.get(key, column.role),
            ROLES,
            lambda text: chosen.update({key: text}),
            held[:120] + more,
        )

    roles = [role(at, column) for at, column in enumerate(columns)]
    use = partial(_use_sample, sitting, columns, {each.label: each.value for each in roles})
    twice = "The file's results are not imported, and do not shape the prior: uploaded later, they would count twice."
    return [
        roles,
        html.P(twice, className="muted"),
        [action("start/use", "Use these columns", use, kind="primary"), back],
    ]


def _use_sample(sitting: Sitting, columns: list[Suggestion], roles: dict[str, str]) -> None:
    draft, reminders = from_sample(columns, roles)
    sitting.begin(draft, MEASURES, TO_CHECK)
    sitting.progress.reminders = reminders
    sitting.owe("money/0/if_meets", "money/0/if_fails")
    for name in draft.event.outcomes:
        owe_prior(sitting, name)
