"""Why the verdict is what it is: its key figures, and where the doubt lies."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dynamo_core.decision import Assessment, Range
from dynamo_core.event import CONTINUE, Event

from .chart import Chart, Table, Theme, shortened
from .formats import money, number, percent
from .words import doing

MOST_CASES = 12


class Fact(NamedTuple):
    value: str
    label: str
    detail: str


def facts(event: Event, assessment: Assessment) -> list[Fact]:
    def amount(value: float) -> str:
        return money(value, event.currency)

    error = f", ± {money(2 * assessment.margin.se, event.currency, digits=2)}" if assessment.margin.se else ""
    now = assessment.best_decision
    found = [
        Fact(amount(assessment.margin.value), "Margin", f"over {doing(assessment.runner_up)}{error}"),
        Fact(
            percent(assessment.chance_wrong),
            "Chance that deciding today is wrong",
            f"today that would mean {doing(now)}",
        ),
    ]
    if assessment.best_plan is None:
        extra = amount(assessment.perfect_information - assessment.decisions[now])
        bound = Fact(extra, "The most that any testing is worth", "with perfect information")
        return [*found, bound] if event.utility.construction == "intrinsic" else found
    plan = assessment.plans[assessment.best_plan]
    when = "" if assessment.recommendation == CONTINUE else ", if you went on"
    found += [
        Fact(
            amount(plan.next_day_worth),
            f"Most worth paying for the next {event.step_name}",
            f"it costs {amount(plan.next_day_cost)}",
        ),
        Fact(
            f"{plan.further_days.mean:,.1f}",
            f"Likely further {event.step_name}s{when}",
            _usually(plan.further_days, number),
        ),
        Fact(amount(plan.further_spend.mean), f"Likely further spend{when}", _usually(plan.further_spend, amount)),
    ]
    if any(decision.imprecision for decision in event.decisions.values()):
        gain = plan.sequential.value - assessment.decisions[now]
        detail = f"without it, going on would gain {amount(gain - plan.from_imprecision)}"
        found.append(Fact(amount(plan.from_imprecision), "Owed to the cost of imprecision", detail))
    return found


def facts_table(found: list[Fact]) -> Table:
    return Table(["", "", ""], [[fact.label, fact.value, fact.detail] for fact in found])


def doubt(assessment: Assessment, theme: Theme) -> Chart:
    shares = sorted(assessment.doubt.items(), key=lambda item: -item[1])
    shown = shares[:MOST_CASES]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [share for _, share in shown],
        "y": list(range(len(shown))),
        "text": [percent(share) for _, share in shown],
        "textposition": "outside",
        "cliponaxis": False,
        "width": 0.6,
        "marker": {"color": theme.going, "cornerradius": 3},
        "hoverinfo": "skip",
    }
    labels: dict[str, Any] = {"tickvals": bars["y"], "ticktext": [shortened(name, 24) + " " for name, _ in shown]}
    layout = theme.layout(
        xaxis=theme.axis(visible=False, range=[0, 1.25 * (shown[0][1] or 1)]),
        yaxis=theme.axis(range=[max(len(shown), 6) - 0.5, -0.5], showgrid=False, tickfont=theme.font(13), **labels),
    )
    rows = [[name, percent(share), percent(assessment.cases[name].probability_met)] for name, share in shares]
    return Chart({"data": [bars], "layout": layout}, Table(["Case", "Share of the doubt", "Chance met"], rows))


def _usually(spread: Range, shown: Callable[[float], str]) -> str:
    return (
        shown(spread.low) + " at most, 9 times in 10"
        if spread.low == spread.high
        else f"usually {shown(spread.low)} to {shown(spread.high)}"
    )
