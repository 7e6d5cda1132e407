"""What each choice is worth today, side by side."""

from typing import Any

from dynamo_core.decision import Assessment, Estimate
from dynamo_core.event import CONTINUE, Event

from .chart import Chart, Table, Theme, plain, shortened, translucent
from .formats import capitalised, counted, money


def utilities(event: Event, assessment: Assessment, theme: Theme) -> Chart:
    choices = [(CONTINUE, _plan_label(assessment, name), plan.sequential) for name, plan in assessment.plans.items()]
    choices += [(name, capitalised(name), Estimate(value=value, se=0)) for name, value in assessment.decisions.items()]
    advised = _plan_label(assessment, assessment.best_plan or "") if assessment.recommendation == CONTINUE else None
    advised = advised or capitalised(assessment.recommendation)

    notes, colours = [], []
    for row, (choice, label, worth) in enumerate(choices):
        colours.append(translucent(theme.colour_of(event, choice), 1 if label == advised else 0.45))
        error = f" ± {money(2 * worth.se, event.currency, digits=2)}" if worth.se else ""
        above: dict[str, Any] = {"xref": "paper", "yanchor": "bottom"}
        name = ("★ " if label == advised and assessment.continue_priced else "") + shortened(label, 30)
        amount = f"<b>{plain(money(worth.value, event.currency))}</b>{plain(error)}"
        notes += [
            theme.note(0, row - 0.19, name, xanchor="left", font=theme.font(14, weight=600), **above),
            theme.note(1, row - 0.19, amount, xanchor="right", font=theme.font(14), **above),
        ]
    values = [worth.value for *_, worth in choices]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(choices))),
        "width": 0.34,
        "marker": {"color": colours, "cornerradius": 3},
        "hoverinfo": "skip",
    }
    plans = len(assessment.plans)
    errors = {
        "x": values[:plans],
        "y": list(range(plans)),
        "mode": "none",
        "error_x": {"array": [2 * worth.se for *_, worth in choices[:plans]], "color": theme.ink, "thickness": 1},
        "hoverinfo": "skip",
    }
    ceiling = assessment.perfect_information
    low, high = min(0, *values), max(0, ceiling)
    room = 0.02 * (high - low) or 1
    line = {"color": theme.muted, "width": 1, "dash": "dot"}
    marks = [
        {"type": "line", "x0": x, "x1": x, "y0": row - 0.2, "y1": row + 0.24, "line": line | style}
        for row in range(len(choices))
        for x, style in ((ceiling, {}), (0, {"dash": "solid"}))
    ]
    words = plain(f"┊ With perfect information: {money(ceiling, event.currency)}")
    notes.append(theme.note(1, len(choices) - 0.52, words, xref="paper", xanchor="right"))
    layout = theme.layout(
        xaxis=theme.money_axis(event, range=[low - room, high + room], showgrid=False, nticks=6),
        yaxis={"visible": False, "fixedrange": True, "range": [len(choices) - 0.35, -0.6]},
        annotations=notes,
        shapes=marks,
    )
    return Chart({"data": [bars, errors], "layout": layout}, utilities_table(event, assessment))


def utilities_table(event: Event, assessment: Assessment) -> Table:
    def row(label: str, value: float, se: float = 0) -> list[str]:
        error = f"± {money(2 * se, event.currency, digits=2)}" if se else ""
        return [label, money(value, event.currency, digits=4), error]

    rows = []
    for name, plan in assessment.plans.items():
        rows += [
            row(f"{_plan_label(assessment, name)}, stopping when best", plan.sequential.value, plan.sequential.se),
            row(f"… for one {event.step_name} only", plan.one_day.value, plan.one_day.se),
            row(
                f"… for the whole plan: {counted(plan.days_left, event.step_name)}",
                plan.whole_plan.value,
                plan.whole_plan.se,
            ),
        ]
    rows += [row(f"{capitalised(name)} now", value) for name, value in assessment.decisions.items()]
    rows.append(row("With perfect information", assessment.perfect_information))
    shown = 3 if any(error for _, _, error in rows) else 2
    return Table(["Choice", "Worth", "Simulation error (95%)"][:shown], [cells[:shown] for cells in rows])


def _plan_label(assessment: Assessment, plan: str) -> str:
    return f"Continue: {plan}" if len(assessment.plans) > 1 else "Continue"
