"""Changes to a draft's factors, carried through to the terms, priors, requirements and costs that name them."""

from collections.abc import Callable, Iterable
from itertools import product

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.event.checks import MAX_COEFFICIENTS
from dynamo_core.event.names import fold
from dynamo_core.event.terms import Term, terms_of, width_of

from .document import Tables
from .draft import Draft, put

LOGISTIC_SD = 0.5


def unused(stem: str, taken: Iterable[str]) -> str:
    used = set(map(fold, taken))
    return next(name for name in (stem, *(f"{stem} {n}" for n in range(2, len(used) + 3))) if fold(name) not in used)


def renamed(table: Tables, old: str, new: str) -> Tables:
    return {new if key == old else key: value for key, value in table.items()}


def new_name(name: str, old: str, taken: Iterable[str]) -> str:
    if not (name := name.strip()):
        raise DynamoError("Enter a name.")
    if fold(name) in {fold(other) for other in taken if other != old}:
        raise DynamoError(f"The name '{name}' is taken. Choose another.")
    return name


def add_factor(draft: Draft, factor: Tables) -> None:
    event = draft.event
    name = unused("factor", [*event.factors, *event.outcomes])
    _change(draft, lambda tables: put(tables, ("factors", name), factor))


def remove_factor(draft: Draft, name: str) -> None:
    if cases := [case.name for case in draft.event.requirements if name in case.where]:
        raise DynamoError(f"The requirement “{cases[0]}” is for one setting of {name}. Change or remove that first.")

    def remove(tables: Tables) -> None:
        put(tables, ("factors", name), None)
        put(tables, ("costs", "per_level", name), None)
        for outcome in tables["outcomes"].values():
            if "terms" in outcome:
                outcome["terms"] = [term for term in outcome["terms"] if name not in _parts(term)]

    _change(draft, remove)


def rename_factor(draft: Draft, old: str, name: str) -> None:
    name = new_name(name, old, [*draft.event.factors, *draft.event.outcomes])
    if ":" in name or fold(name) in ("intercept", "default"):
        raise DynamoError("A factor cannot be named 'intercept' or 'default', or have a colon in its name.")

    def rename(tables: Tables) -> None:
        holders = [(tables, "factors"), (tables.get("costs", {}), "per_level")]
        for holder, key in [*holders, *((case, "where") for case in tables["requirements"])]:
            if key in holder:
                holder[key] = renamed(holder[key], old, name)
        for outcome in tables["outcomes"].values():
            if "terms" in outcome:
                outcome["terms"] = [":".join(name if p == old else p for p in _parts(t)) for t in outcome["terms"]]

    _change(draft, rename, {old: name})


def set_levels(draft: Draft, name: str, levels: list[str]) -> None:
    """A name typed over another, with no more and no fewer of them, is that level renamed."""
    factor = draft.event.factors[name]
    if not levels:
        raise DynamoError("List the levels, with commas between them.")
    pairs = zip(factor.levels, levels, strict=True) if len(levels) == len(factor.levels) else ()
    names = {old: new for old, new in pairs if old not in levels and new not in factor.levels}

    def change(tables: Tables) -> None:
        put(tables, ("factors", name, "levels"), levels)
        if factor.profile:
            weights = {names.get(old, old): weight for old, weight in zip(factor.levels, factor.profile, strict=True)}
            usual = sum(factor.profile) / len(factor.profile)
            put(tables, ("factors", name, "profile"), [weights.get(level, usual) for level in levels])
        extras = {names.get(old, old): cost for old, cost in draft.event.costs.per_level.get(name, {}).items()}
        if extras:
            put(tables, ("costs", "per_level", name), {k: v for k, v in extras.items() if k in levels} or None)
        for case in tables["requirements"]:
            if name in case.get("where", {}) and (level := factor.level(case["where"][name])) in names:
                case["where"][name] = names[level]

    _change(draft, change, levels={(name, old): new for old, new in names.items()})


def set_terms(draft: Draft, outcome: str, terms: list[str]) -> None:
    for part in (part for term in terms for part in _parts(term) if part not in draft.event.factors):
        raise DynamoError(f"'{part}' is not a factor. Choose from: {', '.join(draft.event.factors)}.")
    _change(draft, lambda tables: put(tables, ("outcomes", outcome, "terms"), terms or None))


def _parts(term: str) -> list[str]:
    return [part.strip() for part in term.split(":")]


def _change(
    draft: Draft,
    change: Callable[[Tables], None],
    factors: dict[str, str] | None = None,
    levels: dict[tuple[str, str], str] | None = None,
) -> None:
    """Each prior keeps what it said of the coefficients that remain, and gains a doubt for any that are new."""
    before, changed = draft.event, Draft(draft.toml)
    changed.edit(change)
    after = changed.event

    def carry(tables: Tables) -> None:
        for name in (name for name, outcome in after.outcomes.items() if not outcome.ignores_factors):
            prior, now = tables["outcomes"][name]["prior"], _keys(after, name, {}, {})
            moved = _keys(before, name, factors or {}, levels or {})
            for part in prior.keys() & {"mean", "sd"}:
                stay = {key: value for key, value in prior[part].items() if key not in moved or moved[key] in now}
                prior[part] = {moved.get(key, key): value for key, value in stay.items()}
            if any(key not in moved.values() for key in now):
                prior["sd"].setdefault("default", prior["sigma"] / 2 if "sigma" in prior else LOGISTIC_SD)

    changed.edit(carry)
    draft.toml = changed.toml


def _keys(event: Event, outcome: str, factors: dict[str, str], levels: dict[tuple[str, str], str]) -> dict[str, str]:
    """Every term and coefficient that a prior can name, and what it is called after a renaming."""

    def labels(name: str) -> list[tuple[str, str]]:
        new, own = factors.get(name, name), event.factors[name].levels
        return [(f"{name}[{level}]", f"{new}[{levels.get((name, level), level)}]") for level in own] or [(name, new)]

    terms: list[Term] = [term for term in terms_of(event, outcome)[1:] if set(term) <= set(event.factors)]
    if sum(width_of(event, term) for term in terms) > 100 * MAX_COEFFICIENTS:
        raise DynamoError(f"That makes far more than the limit of {MAX_COEFFICIENTS} coefficients.")
    keys = {":".join(term): ":".join(factors.get(name, name) for name in term) for term in terms}
    for parts in (parts for term in terms for parts in product(*map(labels, term))):
        keys[":".join(old for old, _ in parts)] = ":".join(new for _, new in parts)
    return keys
