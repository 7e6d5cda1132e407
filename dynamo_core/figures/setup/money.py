"""What the money of the terminal decisions implies, before any trial."""

from itertools import combinations, pairwise
from typing import NamedTuple

from dynamo_core.event import Event
from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import capitalised, money, percent
from dynamo_core.figures.words import doing


class Stretch(NamedTuple):
    """The expected merits for which a decision is the best."""

    decision: str
    low: float
    high: float


def stretches(event: Event) -> list[Stretch]:
    """Repairs and the cost of imprecision aside: they depend on more than merit."""
    lines = {name: (d.if_fails, d.if_meets - d.if_fails) for name, d in event.decisions.items() if not d.repair_chance}
    crossings = {(a - b) / (t - s) for (a, s), (b, t) in combinations(lines.values(), 2) if s != t}
    found: list[Stretch] = []
    for low, high in pairwise(sorted({0.0, 1.0, *(at for at in crossings if 0 < at < 1)}) if lines else ()):
        best = max((floor + slope * (low + high) / 2, name) for name, (floor, slope) in lines.items())[1]
        found.append(Stretch(best, found.pop().low if found and found[-1].decision == best else low, high))
    return found


def break_even(event: Event) -> str:
    if len(found := stretches(event)) < 2:
        return ""
    best, other = found[-1], found[-2]
    return (
        f"{capitalised(doing(best.decision))} beats {doing(other.decision)} once you are "
        f"{percent(best.low)} sure that the system is good."
    )


def stretches_table(event: Event) -> Table:
    rows = [[name, f"{low:.1%} to {high:.1%}".replace(".0%", "%")] for name, low, high in stretches(event)]
    return Table(["Best if you stop", "Chance that it is good"], rows)


def mistakes(event: Event) -> dict[str, str]:
    """What each of the two wrong decisions would cost."""
    bold, safe = event.decisions[event.boldest], event.decisions[event.safest]
    return {
        f"{capitalised(doing(event.boldest))} a bad system": money(safe.if_fails - bold.if_fails, event.currency),
        f"{capitalised(doing(event.safest))} a good one": money(bold.if_meets - safe.if_meets, event.currency),
    }


def money_cautions(event: Event) -> list[str]:
    found, decisions = stretches(event), event.decisions
    aside = [name for name, decision in decisions.items() if decision.repair_chance or decision.imprecision]
    if len(found) == 1 and not aside:
        return [
            f"“{found[0].decision}” is best whatever the system is like, so no test is worth running. Check the signs."
        ]
    never = [name for name in decisions if name not in aside and name not in {stretch.decision for stretch in found}]
    return [
        *(
            f"“{name}” is worth more for a bad system than a good one."
            for name, d in decisions.items()
            if d.if_fails > d.if_meets
        ),
        *(f"“{name}” is never the best decision." for name in never if not aside),
        *(["These figures leave out repairs and the cost of imprecision. The verdict counts them."] if aside else []),
    ]
