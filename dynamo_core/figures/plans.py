"""Plans side by side, and a plan against the trials that were run."""

from collections.abc import Sequence

from dynamo_core.decision import Assessment
from dynamo_core.event import Event, day_label
from dynamo_core.event.progress import DayProgress

from .chart import Chart, Table, Theme, translucent
from .formats import capitalised, money


def plans_table(event: Event, assessment: Assessment) -> Table:
    now = assessment.decisions[assessment.best_decision]
    rows = [
        [
            name + (" ★" if name == assessment.best_plan and len(assessment.plans) > 1 else ""),
            money(plan.sequential.value - now, event.currency, signed=True),
            *(money(e.value, event.currency) for e in (plan.sequential, plan.one_day, plan.whole_plan)),
            f"{plan.days_left:,}",
            money(plan.next_day_cost, event.currency),
        ]
        for name, plan in assessment.plans.items()
    ]
    header = [
        "Plan",
        "Over deciding now",
        "Stopping when best",
        "One day only",
        "Every day",
        "Days left",
        "Next day costs",
    ]
    return Table(header, rows)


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
            "marker": {"color": colour, "pattern": {"shape": hatch}},
        }
        for name, (values, colour, hatch) in counts.items()
        if any(values)
    ]
    layout = theme.layout(
        xaxis=theme.axis(type="category", showgrid=False), yaxis=theme.axis("Trials"), barmode="stack", showlegend=True
    )
    rows = [
        [label, str(day.planned), str(day.run), str(len(day.missed))] for label, day in zip(labels, days, strict=True)
    ]
    return Chart({"data": bars, "layout": layout}, Table(["Day", "Planned", "Completed", "Not run"], rows))
