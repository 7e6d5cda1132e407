"""The requirements, and how they count together."""

from functools import partial
from typing import Any

from dynamo_core.event import Requirement
from dynamo_core.figures.formats import counted
from dynamo_core.figures.setup.definition import ROLL_UPS, SHAPES
from dynamo_core.service.setup import outcomes
from dynamo_core.service.setup.typed import number_text, read_number, read_positive, read_share, share_text

from .form import YES, Field, Folded, Group, action, blank_or, check, select
from .sitting import Sitting

_SHAPE_HINTS = {
    "soft": "Just short of the requirement is a little worse than just over it. This suits most events.",
    "step": "79.9% against a requirement of 80% is worth no more than 0%.",
}


def form(sitting: Sitting) -> list[Group]:
    draft, event = sitting.draft, sitting.draft.event
    rows = [_case(sitting, at, case) for at, case in enumerate(event.requirements)]
    add = [action("cases/add", "Add a requirement", partial(outcomes.add_requirement, draft))]
    lead = "Each says what share of trials must meet a threshold. That share, for the real system, is its OE."
    groups = [Group("What the system must do", lead, [*rows, add, *_conditions(sitting), *_splitting(sitting)])]
    hint = _SHAPE_HINTS.get(event.utility.shape, "This ignores the required share: only the money sets the bar.")
    shape = partial(draft.put, "utility", "shape")
    scoring = [
        select("cases/shape", "Near the requirement", event.utility.shape, SHAPES, lambda v: shape(value=v), hint)
    ]
    if len(event.requirements) > 1:
        roll_up, choices = partial(draft.put, "utility", "roll_up"), {"": "Choose…", **ROLL_UPS}
        hint = "If 8 of 9 are met, the first gives 8/9 of the credit, and the second none."
        scoring.insert(
            0,
            select(
                "cases/roll up",
                "Together",
                event.utility.roll_up or "",
                choices,
                lambda v: roll_up(value=v or None),
                hint,
            ),
        )
    return [*groups, Group("What counts as a good system", "", [scoring])]


def _case(sitting: Sitting, at: int, case: Requirement) -> list[Field]:
    draft, event, key, path = sitting.draft, sitting.draft.event, f"cases/{at}", ("requirements", at)
    row = [
        Field(f"{key}/name", "Requirement", case.name, partial(outcomes.rename_requirement, draft, at), _where(case))
    ]

    def set_outcome(name: str) -> None:
        outcomes.restate(draft, at, {"outcome": name, "probability": 0.8 if case.stated_as else case.probability})

    def remove() -> None:
        draft.edit(lambda tables: tables["requirements"].pop(at))
        sitting.removed("cases/", at)

    if len(event.outcomes) > 1 or event.outcome_of(case) not in event.outcomes:
        choices = {"": "Choose…"} if case.outcome not in event.outcomes else {}
        row.append(
            select(
                f"{key}/outcome",
                "Of",
                case.outcome or "",
                choices | {name: name for name in event.outcomes},
                set_outcome,
            )
        )
    row += _threshold(sitting, at, case)
    if len(event.requirements) > 1:
        row.append(
            sitting.entry(f"{key}/weight", "Weight", number_text(case.weight), (*path, "weight"), blank_or(read_number))
        )
        if event.utility.roll_up == "mean":
            must = partial(draft.put, *path, "mandatory")
            row.append(check(f"{key}/mandatory", "Mandatory", case.mandatory, lambda on: must(value=on or None)))
        row.append(action(f"{key}/remove", "Remove", remove, case.name))
    return row


def _where(case: Requirement) -> str:
    return ", ".join(f"{name} {v if isinstance(v, str) else number_text(v)}" for name, v in case.where.items())


def _threshold(sitting: Sitting, at: int, case: Requirement) -> list[Field]:
    draft, key, path = sitting.draft, f"cases/{at}", ("requirements", at)
    outcome, row = draft.event.outcomes.get(draft.event.outcome_of(case)), list[Field]()
    hit_miss = bool(outcome and outcome.hit_miss)
    if reading := (case.stated_as or "").upper() or (outcome and outcome.reading_label):

        def state(as_reading: str) -> None:
            bound, value = "at_least" if reading == "MTBF" else "at_most", case.threshold or 1
            outcomes.restate(draft, at, {reading.lower(): value} if as_reading else {bound: value, "probability": 0.8})
            sitting.owe(f"{key}/{as_reading or bound}")

        choices = {reading.lower(): reading, "": "A share of trials"}
        row.append(select(f"{key}/stated", "Stated as", case.stated_as or "", choices, state))
    if stated := case.stated_as:
        label = f"{reading} {'at least' if stated == 'mtbf' else 'at most'}"
        return [
            *row,
            sitting.entry(f"{key}/{stated}", label, number_text(case.threshold), (*path, stated), read_positive),
        ]
    for bound, label in (("at_least", "At least"), ("at_most", "At most")):
        if not hit_miss or bound in case.bounds:
            text = number_text(case.bounds.get(bound))
            row.append(sitting.entry(f"{key}/{bound}", label, text, (*path, bound), blank_or(read_number)))
    label = "Share of hits" if hit_miss else "In this share"
    return [
        *row,
        sitting.entry(f"{key}/probability", label, share_text(case.probability), (*path, "probability"), read_share),
    ]


def _chosen(sitting: Sitting, key: str, label: str) -> tuple[int, list[Field]]:
    """One requirement of several, to work on."""
    cases = sitting.draft.event.requirements
    choices = {str(at): case.name for at, case in enumerate(cases)}
    if sitting.progress.chosen.get(key) not in choices:
        sitting.progress.chosen.pop(key, None)
    field = sitting.choice(key, label, str(len(cases) - 1), kind="select", choices=choices)
    return int(field.value), [field] if len(cases) > 1 else []


def _conditions(sitting: Sitting) -> list[Any]:
    event = sitting.draft.event
    if not event.factors:
        return []
    at, row = _chosen(sitting, "cases/limited", "Limit")
    for name, factor in event.factors.items():
        key, value = f"cases/{at}/where/{name}", event.requirements[at].where.get(name)
        path = ("requirements", at, "where", name)
        if factor.levels:
            put, choices = partial(sitting.draft.put, *path), {"": "Any", **{level: level for level in factor.levels}}
            level = "" if value is None else factor.level(value) or str(value)
            row.append(select(key, name, level, choices | {level: level or "Any"}, partial(_put_level, put)))
        else:
            text = value if isinstance(value, str) else number_text(value)
            row.append(sitting.entry(key, name, text, path, blank_or(read_number), "Blank for any."))
    return [Folded("Limit a requirement to certain conditions", [row])]


def _put_level(put: Any, level: str) -> None:
    put(value=level or None)


def _splitting(sitting: Sitting) -> list[Any]:
    event = sitting.draft.event
    at, row = _chosen(sitting, "cases/split", "Split")
    outcome = event.outcomes.get(event.outcome_of(event.requirements[at]))
    names = [name for name, factor in event.factors.items() if factor.levels]
    if not names or all(outcome.ignores_factors for outcome in event.outcomes.values()):
        return []
    free = [
        name for name in names if name not in event.requirements[at].where and outcome and not outcome.ignores_factors
    ]
    ticks = [
        sitting.choice(f"cases/by/{name}", name, "", counted(len(event.factors[name].levels), "level"), kind="check")
        for name in free
    ]

    def split() -> None:
        outcomes.split_requirement(sitting.draft, at, [tick.label for tick in ticks if tick.value == YES])
        sitting.forget("cases/")

    return [
        Folded("Make one for each combination of levels", [[*row, *ticks, action("cases/make", "Make them", split)]])
    ]
