"""The Bayesian 80% interval beside the classical ones, which use no prior."""

import math
from typing import Any, NamedTuple

from scipy.special import betaincinv

from dynamo_core.event import Event, Trials, checked_trials
from dynamo_core.event.trials import weights_of
from dynamo_core.knowledge import classical, prior_knowledge
from dynamo_core.knowledge.hit_miss import HitMissKnowledge
from dynamo_core.knowledge.rate import RateKnowledge

from .chart import Chart, Table, Theme
from .formats import number

BAYESIAN = "Bayesian, with the prior"


class Estimate(NamedTuple):
    method: str
    low: float
    high: float


def estimates(event: Event, trials: Trials) -> list[Estimate]:
    """Of the chance of a hit, the MTBF or the CEP. Only the Bayesian one exists before the first trial."""
    trials = checked_trials(event, trials)
    known = prior_knowledge(event).update(trials)
    # The classical methods have no place for discounted trials or earlier tests.
    trials = trials[weights_of(trials) == 1]
    own = prior_knowledge(event.model_copy(update={"earlier_tests": {}})).update(trials)
    if isinstance(known, HitMissKnowledge) and isinstance(own, HitMissKnowledge):
        found = [Estimate(BAYESIAN, *betaincinv(known.a, known.b, [0.1, 0.9]).tolist())]
        methods = {"Wilson": classical.wilson, "Clopper-Pearson": classical.clopper_pearson}
        methods["Wald, which misleads"] = classical.wald
        return found + [Estimate(name, *of(int(own.hits), len(trials))) for name, of in methods.items() if len(trials)]
    assert isinstance(known, RateKnowledge)
    assert isinstance(own, RateKnowledge)
    outcome = known.model.outcome
    reading = known.summary()[known.model.name][str(outcome.reading_label).lower()]
    found = [Estimate(BAYESIAN, *(math.inf if reading[end] is None else reading[end] for end in ("low", "high")))]
    if not own.exposure:
        return found
    if outcome.timed:
        interval = classical.mtbf_interval(int(own.observed), own.exposure, timed_out=own.observed < len(trials))
    else:
        interval = classical.cep_interval(int(own.observed), own.exposure)
    return [*found, Estimate("Chi-square", *interval)]


def intervals(event: Event, trials: Trials, theme: Theme) -> Chart:
    (outcome,), (case, *others) = event.outcomes.values(), event.requirements
    found, label = estimates(event, trials), outcome.reading_label or "Chance of a hit"
    required = None if others else case.probability if outcome.hit_miss else outcome.reading(case, case.probability)

    def shown(value: float) -> str:
        return f"{100 * value:.1f}%" if outcome.hit_miss else number(value) if value < math.inf else "no limit"

    ends = [end for e in found for end in (e.low, e.high, required) if end is not None and end < math.inf] or [1]
    room = 0.08 * (max(ends) - min(ends)) or 0.1
    left, right = min(ends) - room, max(ends) + room
    rows = [[e.method, f"{shown(e.low)} to {shown(e.high)}"] for e in found]
    traces: list[dict[str, Any]] = [
        {
            "x": [min(e.low, right), min(e.high, right)],
            "y": [at, at],
            "mode": "lines",
            "line": {"color": theme.muted if at else theme.good, "width": theme.px(4 if at else 7)},
        }
        for at, e in enumerate(found)
    ]
    above: dict[str, Any] = {
        "xanchor": "left",
        "yanchor": "bottom",
        "yshift": theme.px(6),
        "bgcolor": theme.paper,
        "borderpad": 0,
    }
    notes = [theme.note(left, at, f"{name}: <b>{span}</b>", **above) for at, (name, span) in enumerate(rows)]
    if required is not None:
        line = {"color": theme.ink, "width": 1, "dash": "dash"}
        traces.append({"x": [required] * 2, "y": [-1, len(found)], "mode": "lines", "line": line})
        label += f" (dashed: {shown(required)} required)"
    layout = theme.layout(
        xaxis=theme.axis(label, range=[left, right], showgrid=False, tickformat=".3~%" if outcome.hit_miss else ""),
        yaxis=theme.axis(visible=False, range=[len(found) - 0.6, -0.8]),
        annotations=notes,
        hovermode=False,
    )
    return Chart({"data": traces, "layout": layout}, Table(["Method", "80% interval"], rows))
