"""What is believed before the first trial, asked in real units."""

from collections.abc import Callable
from typing import Any

from dash import html

from dynamo_core.event.outcomes import Regression
from dynamo_core.figures.formats import counted, listed
from dynamo_core.figures.setup.questions import EFFECTS, EXPECTED, LEVEL, SCATTER, Question, questions
from dynamo_core.knowledge.elicitation import LinearPrior
from dynamo_core.service.setup.outcomes import UNASKED
from dynamo_core.service.setup.typed import read_multiple, read_number, read_positive, read_share

from ..widgets.basics import notice
from .form import Field, Folded, Group
from .sitting import OWED, Sitting

MOST_TOLD = 3
_READERS: dict[str, Callable[[str], float]] = {
    "value": read_number,
    "amount": read_positive,
    "share": read_share,
    "factor": read_multiple,
}
LEAD = (
    "Answer from what you knew before this test: its own trials would otherwise count twice. "
    "Give each range so that you are 80% sure of it, and surprised one time in five."
)


def form(sitting: Sitting) -> list[Group]:
    return [
        Group(f"What do you expect of {name}?", "" if at else LEAD, _parts(sitting, at, name))
        for at, name in enumerate(sitting.draft.event.outcomes)
    ]


def owe_prior(sitting: Sitting, name: str) -> None:
    """A blank prior has no typical result and, if it is normal, no scale for its spreads."""
    event = sitting.draft.event
    at, normal = list(event.outcomes).index(name), event.outcomes[name].model == "normal"
    asked = questions(event, name) if normal and _sound(sitting, name) else []
    spreads = [each.key for each in asked if each.topic != EXPECTED and each.key != "weight"]
    sitting.forget(f"prior/{at}/")
    sitting.owe(*(f"prior/{at}/{key}/" for key in ("typical", "doubt", *spreads)))


def owe_unasked(sitting: Sitting) -> None:
    """A blank prior's stand-in spreads must never pass for beliefs: not even for a factor that is added later."""
    for at, (name, outcome) in enumerate(sitting.draft.event.outcomes.items()):
        if not isinstance(outcome, Regression) or outcome.prior.sd.get("default", 1) > 100 * UNASKED:
            continue
        if _sound(sitting, name):
            asked = questions(sitting.draft.event, name)
            keys = [f"prior/{at}/{each.key}/" for each in asked if each.topic == EFFECTS and each.value < 1e3 * UNASKED]
            sitting.owe(*(key for key in keys if key not in sitting.progress.refused))
            if not any(key.startswith(f"prior/{at}/") for key in sitting.progress.refused):
                sitting.draft.put("outcomes", name, "prior", "sd", "default", value=None)


def _sound(sitting: Sitting, name: str) -> bool:
    keys = (f"outcomes.{name}.prior", f"outcomes.{name}.terms")
    return not any(key.startswith(keys) for key, _ in sitting.draft.faults)


def _parts(sitting: Sitting, at: int, name: str) -> list[Any]:
    event, refused = sitting.draft.event, sitting.progress.refused
    if not _sound(sitting, name):
        return [notice("These questions can be asked once the event file's terms and prior agree with its factors.")]
    asked = questions(event, name)
    if f"prior/{at}/typical/" in refused and refused[f"prior/{at}/typical/"][1] == OWED:
        return [[_field(sitting, at, name, asked[0])]]
    rows = {
        topic: [_field(sitting, at, name, q) for q in asked if q.topic == topic]
        for topic in (LEVEL, SCATTER, EFFECTS, EXPECTED)
    }
    parts: list[Any] = [rows[LEVEL], rows[SCATTER]]
    if rows[EFFECTS]:
        parts += [html.H3("How much might each factor matter, either way?"), rows[EFFECTS]]
    if rows[EXPECTED]:
        parts.append(Folded("If you know which way a factor works", [rows[EXPECTED]]))
    if not event.outcomes[name].ignores_factors and (tuned := LinearPrior(event, name).tuned()):
        parts.append(
            notice(
                f"The event file says more of {listed(tuned)} than these questions can, so they show a summary. "
                "What you do not answer stays exactly as it is."
            )
        )
    return parts


def _field(sitting: Sitting, at: int, name: str, question: Question) -> Field:
    key, draft, refused = f"prior/{at}/{question.key}/", sitting.draft, sitting.progress.refused

    def write(text: str) -> None:
        if text.strip() == question.text and key not in refused:
            return  # what is shown is rounded, and the prior is not
        keys = question.answered(_READERS[question.unit](text))
        before = {other.key: other.text for other in questions(draft.event, name)}
        draft.edit(lambda tables: tables["outcomes"][name].update(keys))
        moved = [
            f"“{other.label}” has gone from {before[other.key]} to {other.text}."
            for other in questions(draft.event, name)
            if other.key != question.key
            and before.get(other.key, other.text) != other.text
            and f"prior/{at}/{other.key}/" not in refused
        ]
        if moved:
            linked = "The answers are linked."
            why = "Levels that differ so much leave their average less sure." if question.topic == EFFECTS else linked
            rest = [f"{counted(len(moved) - MOST_TOLD, 'other')} moved too."] if moved[MOST_TOLD:] else []
            sitting.progress.notes = [" ".join([why, *moved[:MOST_TOLD], *rest])]

    return Field(
        key,
        question.label,
        question.text,
        write,
        "" if key in refused and question.topic != EFFECTS and question.key != "typical" else question.hint,
    )
