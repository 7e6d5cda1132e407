"""Changes to a draft's outcomes and requirements, carried through to what depends on them."""

import copy
import math
from itertools import product

from dynamo_core.errors import DynamoError
from dynamo_core.event.definition import MAX_CASES
from dynamo_core.knowledge.elicitation import LinearPrior

from .document import Tables
from .draft import Draft, put
from .factors import LOGISTIC_SD, new_name, renamed, unused

UNASKED = 1e-20
"""A spread in units that nobody knows yet. It is tiny, so that it constrains no answer."""
BLANK: dict[str, Tables] = {
    "lognormal": {
        "day_shift": 0.15,
        "prior": {"sd": {"intercept": 0.4, "default": 0.2}, "sigma": 0.5, "sigma_weight": 4},
    },
    "normal": {
        "day_shift": UNASKED,
        "prior": {"sd": {"intercept": UNASKED, "default": UNASKED}, "sigma": 1, "sigma_weight": 4},
    },
    "logistic": {"day_shift": 0.3, "prior": {"sd": {"intercept": 1, "default": LOGISTIC_SD}}},
    "bernoulli": {"prior": {"a": 2, "b": 2}},
    "rayleigh": {"prior": {"sigma": 1, "sigma_weight": 2}},
    "exponential": {"prior": {"mean": 1, "weight": 2}},
}
"""An outcome whose typical result is still to be asked for."""
MEASURED, HIT_MISS = {"normal", "lognormal"}, {"logistic", "bernoulli"}
THRESHOLDS = ("at_most", "at_least", "mtbf", "cep")


def blank_outcome(model: str) -> Tables:
    return {"model": model, **copy.deepcopy(BLANK[model])}


def add_outcome(draft: Draft) -> str:
    event = draft.event
    name = unused("outcome", [*event.factors, *event.outcomes])

    def add(tables: Tables) -> None:
        for case in tables["requirements"]:
            case.setdefault("outcome", next(iter(event.outcomes)))
        tables["outcomes"][name] = blank_outcome("lognormal")
        tables["requirements"].append({"name": _case_name(tables), "outcome": name, "probability": 0.8})

    draft.edit(add)
    return name


def remove_outcome(draft: Draft, name: str) -> None:
    cases = draft.event.cases_of([name])

    def remove(tables: Tables) -> None:
        del tables["outcomes"][name]
        left = [case for at, case in enumerate(tables["requirements"]) if at not in cases]
        tables["requirements"] = left or [{"name": "Requirement", "probability": 0.8}]
        for outcome in tables["outcomes"].values():
            if outcome.get("given") == name:
                del outcome["given"]

    draft.edit(remove)


def rename_outcome(draft: Draft, old: str, name: str) -> None:
    name = new_name(name, old, [*draft.event.factors, *draft.event.outcomes])

    def rename(tables: Tables) -> None:
        tables["outcomes"] = renamed(tables["outcomes"], old, name)
        for holder in (*tables["requirements"], *tables["outcomes"].values()):
            holder.update({key: name for key in ("outcome", "given") if holder.get(key) == old})

    draft.edit(rename)


def set_model(draft: Draft, name: str, model: str) -> bool:
    """Whether the prior could be carried over. If not, it is blank, and has to be asked for again."""
    event, old = draft.event, draft.event.outcomes[name].model
    if model not in BLANK:
        raise DynamoError("Choose a kind of outcome.")
    if model == old:
        return True
    sound = {old, model} == MEASURED and not any(key.startswith(f"outcomes.{name}.") for key, _ in draft.faults)
    if sound and (prior := LinearPrior(event, name)).real(prior.typical()) > 0:
        draft.edit(lambda tables: tables["outcomes"][name].update(prior.on_other_scale(), model=model))
        return True

    def change(tables: Tables) -> None:
        kept = ("stages",) if {old, model} == HIT_MISS else ("terms", "tails", "given") if sound else ()
        stays = {key: value for key, value in tables["outcomes"][name].items() if key in kept}
        tables["outcomes"][name] = blank_outcome(model) | stays
        for at in event.cases_of([name]):
            case, stated = tables["requirements"][at], event.requirements[at]
            if stated.stated_as or model in HIT_MISS:
                _restate(case, {"probability": 0.8 if stated.stated_as else stated.probability})
        if not any(outcome["model"] == "exponential" for outcome in tables["outcomes"].values()):
            put(tables, ("costs", "per_run_time"), None)
            put(tables, ("limits", "run_length"), None)

    draft.edit(change)
    return False


def add_requirement(draft: Draft) -> None:
    """Another like the last."""
    draft.edit(lambda tables: tables["requirements"].append(tables["requirements"][-1] | {"name": _case_name(tables)}))


def rename_requirement(draft: Draft, at: int, name: str) -> None:
    old = draft.event.requirements[at].name
    name = new_name(name, old, [case.name for case in draft.event.requirements])

    def rename(tables: Tables) -> None:
        tables["requirements"][at]["name"] = name
        for decision in tables["decisions"].values():
            if old in decision.get("repairs", ()):
                decision["repairs"] = [name if case == old else case for case in decision["repairs"]]

    draft.edit(rename)


def restate(draft: Draft, at: int, keys: Tables) -> None:
    """Give a requirement another threshold and probability."""
    draft.edit(lambda tables: _restate(tables["requirements"][at], keys))


def split_requirement(draft: Draft, at: int, names: list[str]) -> None:
    """One for each combination of these factors' levels, in place of the one."""
    levels = [draft.event.factors[name].levels for name in names]
    if not names:
        raise DynamoError("Tick the factors whose levels each need a requirement of their own.")
    if len(draft.event.requirements) - 1 + math.prod(map(len, levels)) > MAX_CASES:
        raise DynamoError(f"That makes more than the limit of {MAX_CASES} requirements. Tick fewer factors.")

    def split(tables: Tables) -> None:
        cases = tables["requirements"]
        whole, stem = cases[at], [cases[at]["name"]] if len(cases) > 1 else []
        cases[at : at + 1] = [
            whole
            | {
                "name": " / ".join([*stem, *cell]),
                "where": whole.get("where", {}) | dict(zip(names, cell, strict=True)),
            }
            for cell in product(*levels)
        ]

    draft.edit(split)


def _restate(case: Tables, keys: Tables) -> None:
    for key in {*THRESHOLDS, "probability"} - keys.keys():
        case.pop(key, None)
    case.update(keys)


def _case_name(tables: Tables) -> str:
    return unused("Requirement", [case["name"] for case in tables["requirements"]])
