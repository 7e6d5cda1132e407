"""Plans side by side, and a plan against the trials that were run."""

import math
from collections.abc import Sequence
from itertools import cycle

import pandas as pd

from dynamo_core.decision import Assessment
from dynamo_core.decision.planning import Design
from dynamo_core.event import DAY, Event, Plan, day_label
from dynamo_core.event.plan import TRIAL_BY_TRIAL
from dynamo_core.event.progress import DayProgress

from .chart import Chart, Table, Theme, shortened, translucent
from .formats import capitalised, counted, money
from .words import doing


def plans_table(event: Event, assessment: Assessment) -> Table:
    now = assessment.decisions[assessment.best_decision]
    # A design has days, even beside an event's own plan of single trials.
    steps = {name: "trial" if event.trial_by_trial and name == TRIAL_BY_TRIAL else "day" for name in assessment.plans}
    step = " or ".join(sorted(set(steps.values()))) or event.step_name
    rows = [
        [
            name + ("\N{NO-BREAK SPACE}★" if name == assessment.best_plan and len(assessment.plans) > 1 else ""),
            money(plan.sequential.value - now, event.currency, signed=True),
            *(money(e.value, event.currency) for e in (plan.sequential, plan.one_day, plan.whole_plan)),
            counted(plan.days_left, steps[name]),
            money(plan.next_day_cost, event.currency),
        ]
        for name, plan in assessment.plans.items()
    ]
    worth = ["Over deciding now", "Stopping when best", f"One {step} only", "Whole plan"]
    return Table(["Plan", *worth, "Left", f"Next {step} costs"], rows)


def progress_chart(days: Sequence[DayProgress], theme: Theme) -> Chart:
    labels = [capitalised(day_label(day.day)) for day in days]
    counts = {
        "Completed": ([day.run for day in days], theme.going, ""),
        "Planned, but not run": ([len(day.missed) for day in days], theme.bad, "/"),
        "Still to run": ([0 if day.over else day.planned - day.run for day in days], translucent(theme.muted, 0.3), ""),
    }
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": labels,
            "y": values,
            "marker": {"color": colour, "pattern": _hatched(hatch, theme)},
        }
        for name, (values, colour, hatch) in counts.items()
        if any(values)
    ]
    layout = theme.layout(
        xaxis=theme.axis(type="category", showgrid=False, tickangle=0, nticks=12),
        yaxis=theme.axis("Trials"),
        barmode="stack",
        showlegend=True,
    )
    rows = [
        [label, str(day.planned), str(day.run), str(len(day.missed))] for label, day in zip(labels, days, strict=True)
    ]
    return Chart({"data": bars, "layout": layout}, Table(["Day", "Planned", "Completed", "Not run"], rows))


def design_summary(event: Event, design: Design) -> tuple[str, str]:
    """A headline, and a sentence."""
    assessment = design.assessment
    own, now = assessment.plans[design.name], assessment.decisions[assessment.best_decision]
    gain = own.sequential.value - now
    cost, loss = (
        money(amount, event.currency)
        for amount in (own.next_day_cost, assessment.perfect_information - own.sequential.value)
    )
    costs = f"The design's first day costs {cost}, and testing and wrong decisions are expected to cost {loss} in all."
    if gain <= 0:
        short = money(-gain, event.currency)
        return (
            "No plan found pays for itself",
            f"The best is worth {short} less than {doing(assessment.best_decision)} now.",
        )
    worth = f"The designed plan is worth {money(gain, event.currency)} more than {doing(assessment.best_decision)} now"
    headline = f"Run {counted(len(design.next_day), 'trial')} next"
    standing = {name: plan.sequential for name, plan in assessment.plans.items() if name != design.name}
    if not standing:
        return headline, f"{worth}. {costs}"
    name = max(standing, key=lambda name: standing[name].value)
    lead = own.sequential.value - standing[name].value
    if abs(lead) <= 2 * math.hypot(own.sequential.se, standing[name].se):
        return f"“{name}” is as good", f"{worth}, which is within simulation error of the standing plan. {costs}"
    than = f"{money(abs(lead), event.currency)} {'more' if lead > 0 else 'less'} than “{name}”"
    if lead > 0:
        return headline, f"{worth}, and {than}. {costs}"
    days = assessment.plans[name].days_left
    if days > own.days_left and not event.trial_by_trial:
        than += f", which has {days:,} days left to this plan's {own.days_left:,}"
    return f"Keep “{name}”", f"{worth}, but {than}. {costs}"


def design_chart(event: Event, plan: Plan, theme: Theme) -> Chart:
    """Trials a day, split by the factor whose levels differ most in cost or, failing that, by the first with levels."""
    named = [name for name in (*event.costs.per_level, *event.factors) if name in plan and event.factors[name].levels]
    counts = pd.crosstab(plan[DAY], plan[named[0]] if named else pd.Series("Trials", index=plan.index))
    labels = [capitalised(day_label(day)) for day in counts.index]
    colours, hatches = cycle([theme.going, theme.good, theme.bad, theme.muted]), cycle(["", "/", ".", "x", "-"])
    bars = [
        {
            "type": "bar",
            "name": shortened(level, 20),
            "x": labels,
            "y": column.tolist(),
            "marker": {"color": colour, "pattern": _hatched(hatch, theme)},
        }
        for (level, column), colour, hatch in zip(counts.items(), colours, hatches, strict=False)
    ]
    layout = theme.layout(
        xaxis=theme.axis(type="category", showgrid=False), yaxis=theme.axis("Trials"), barmode="stack", showlegend=True
    )
    rows = [[label, *map(str, row)] for label, row in zip(labels, counts.to_numpy(), strict=True)]
    return Chart({"data": bars, "layout": layout}, Table(["Day", *counts.columns], rows))


def _hatched(shape: str, theme: Theme) -> dict[str, object]:
    return {"shape": shape, "fillmode": "overlay", "fgcolor": theme.paper, "solidity": 0.15}
