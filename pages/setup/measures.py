"""What the event is called, what a trial measures, and the conditions that it is run in."""

from functools import partial
from typing import Any

from dynamo_core.errors import DynamoError
from dynamo_core.event import Factor
from dynamo_core.event.outcomes import Logistic, Regression
from dynamo_core.figures.setup.definition import MODELS
from dynamo_core.service.setup import factors, outcomes
from dynamo_core.service.setup.typed import list_text, number_text, read_list, read_number

from .form import Field, Group, action, check, select
from .prior import owe_prior
from .sitting import Sitting

ROBUST_TAILS = 4


def form(sitting: Sitting) -> list[Group]:
    draft, event = sitting.draft, sitting.draft.event
    about = [
        Field("measures/name", "Name", event.name, lambda text: draft.put("name", value=text.strip()), kind="wide"),
        sitting.entry("measures/currency", "Currency", event.currency, ("currency",), str.strip),
        sitting.entry(
            "measures/marking",
            "Marking",
            event.marking,
            ("marking",),
            lambda text: text.strip() or None,
            "On every screen and export.",
        ),
    ]
    measured = [part for at, name in enumerate(event.outcomes) for part in _outcome(sitting, at, name)]
    another = action("measures/add outcome", "Add an outcome", lambda: owe_prior(sitting, outcomes.add_outcome(draft)))
    more = [
        action(
            "measures/add levels",
            "Add a factor with levels",
            partial(factors.add_factor, draft, {"levels": ["A", "B"]}),
        ),
        action(
            "measures/add range", "Add a factor that is a number", partial(factors.add_factor, draft, {"range": [0, 1]})
        ),
    ]
    rows = [_factor(sitting, at, name, factor) for at, (name, factor) in enumerate(event.factors.items())]
    lead = "The conditions that may change the result. Each is a column of your trial files."
    if all(outcome.ignores_factors for outcome in event.outcomes.values()):
        lead = "This kind of outcome is alike in all conditions, so a factor would be recorded but not modelled."
    return [
        Group("The event", "", [about]),
        Group(
            "What each trial measures", "Name it as the column of your trial files is headed.", [*measured, [another]]
        ),
        Group("Factors", lead, [*rows, more]),
    ]


def _outcome(sitting: Sitting, at: int, name: str) -> list[Any]:
    draft, event, key = sitting.draft, sitting.draft.event, f"measures/outcome/{at}"
    outcome, path = event.outcomes[name], ("outcomes", name)

    def set_model(model: str) -> None:
        if not outcomes.set_model(draft, name, model):
            owe_prior(sitting, name)

    def remove() -> None:
        outcomes.remove_outcome(draft, name)
        sitting.removed("measures/outcome/", at)
        sitting.removed("prior/", at)
        sitting.forget("cases/")

    row = [
        Field(f"{key}/name", "Outcome", name, partial(outcomes.rename_outcome, draft, name)),
        select(f"{key}/model", "Kind", outcome.model, MODELS, set_model),
    ]
    detectors = {other: f"a hit in {other}" for other, found in event.outcomes.items() if found.hit_miss}
    if outcome.given or (detectors and isinstance(outcome, Regression)):
        given = partial(draft.put, *path, "given")
        choices = {"": "every trial", **detectors}
        row.append(
            select(
                f"{key}/given", "Measured after", outcome.given or "", choices, lambda text: given(value=text or None)
            )
        )
    if len(event.outcomes) > 1:
        row.append(action(f"{key}/remove", "Remove", remove, name))
    return [row, *([options] if (options := _options(sitting, at, name)) else [])]


def _options(sitting: Sitting, at: int, name: str) -> list[Field]:
    draft, key, path = sitting.draft, f"measures/outcome/{at}", ("outcomes", name)
    outcome, row = draft.event.outcomes[name], list[Field]()
    if isinstance(outcome, Regression | Logistic):
        usual = outcome.prior.sigma * 0.3 if isinstance(outcome, Regression) else 0.3
        shift = partial(draft.put, *path, "day_shift")
        why = "Weather and set-up are shared by a day's trials. Without this, Dynamo can be too sure."
        row.append(
            check(
                f"{key}/days",
                "Days may differ",
                outcome.needs_days,
                lambda on: shift(value=round(usual, 12) if on else None),
                why,
            )
        )
    if isinstance(outcome, Regression):
        tails, why = partial(draft.put, *path, "tails"), "One wild value then counts for little."
        row.append(
            check(
                f"{key}/tails",
                "Expect outliers",
                bool(outcome.tails),
                lambda on: tails(value=ROBUST_TAILS if on else None),
                why,
            )
        )
    if isinstance(outcome, Regression | Logistic):
        terms, how = list_text(outcome.terms or ()), "Blank for every factor. a:b lets the effect of a change with b."
        row.append(
            Field(
                f"{key}/terms",
                "Depends on",
                terms,
                lambda text: factors.set_terms(draft, name, read_list(text)),
                how,
                "wide",
            )
        )
    if outcome.hit_miss:
        stages, how = (
            partial(draft.put, *path, "stages"),
            "Optional. Where a miss can happen, in order: launch, guidance, fuze.",
        )
        row.append(
            Field(
                f"{key}/stages",
                "Failure stages",
                list_text(outcome.stage_names),
                lambda text: stages(value=read_list(text) or None),
                how,
                "wide",
            )
        )
    return row


def _factor(sitting: Sitting, at: int, name: str, factor: Factor) -> list[Field]:
    draft, key, path = sitting.draft, f"measures/factor/{at}", ("factors", name)

    def remove() -> None:
        factors.remove_factor(draft, name)
        sitting.removed("measures/factor/", at)

    def rename(text: str) -> None:
        factors.rename_factor(draft, name, text)
        sitting.rekey(lambda old: old.replace(f"/effect {name}/", f"/effect {text.strip()}/"))

    def shares(text: str) -> list[float] | None:
        weights = [read_number(share.removesuffix("%")) for share in read_list(text.replace(":", ","))]
        if weights and len(weights) != len(factor.levels):
            raise DynamoError(f"Give {len(factor.levels)} shares, one for each level, with commas between them.")
        return weights or None

    if factor.range:
        ends = zip(("Lowest", "Highest"), factor.range, strict=True)
        values = [
            Field(f"{key}/{label}", label, number_text(end), partial(_set_end, sitting, name, side))
            for side, (label, end) in enumerate(ends)
        ]
    else:
        profile = ", ".join(f"{weight:.15g}" for weight in factor.profile or ())
        values = [
            Field(
                f"{key}/levels",
                "Levels, with commas between",
                list_text(factor.levels),
                lambda text: factors.set_levels(draft, name, read_list(text)),
                kind="wide",
            ),
            sitting.entry(
                f"{key}/profile",
                "Shares of operation",
                profile,
                (*path, "profile"),
                shares,
                "Blank for equal, or 70, 30.",
            ),
        ]
    planned = partial(draft.put, *path, "controllable")
    return [
        Field(f"{key}/name", "Factor", name, rename),
        *values,
        check(f"{key}/planned", "Can be planned", factor.controllable, lambda on: planned(value=None if on else False)),
        action(f"{key}/remove", "Remove", remove, name),
    ]


def _set_end(sitting: Sitting, name: str, side: int, text: str) -> None:
    value = read_number(text)
    sitting.draft.edit(lambda tables: tables["factors"][name]["range"].__setitem__(side, value))
