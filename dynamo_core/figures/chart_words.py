"""What a decision chart says, in plain words."""

import numpy as np

from dynamo_core.decision.charts import Run
from dynamo_core.decision.scoring_loss import ScoringLoss
from dynamo_core.event import CONTINUE, Event

from .chart import Table
from .explanation import Fact
from .formats import capitalised, counted, money, number, percent, stated_percent
from .frontier import bands_of
from .standing import Frontier, Lattice, Standing, intrinsic_twin
from .words import doing

ALETHOPHOBIA = (
    "This utility punishes learning (alethophobia): in places a decision is worth more than the truth would justify, "
    "so a tester gains by not looking."
)
MEANINGS = {
    "utility": "Each square is what the event is worth from there, if the chart is followed, after test costs.",
    "value": "Each square is the most worth paying to go on from there. Testing continues where that exceeds the cost.",
    "imprecision": "Each square is how much the decision's worth would rise, on average, if the truth were known.",
}


def lead_in(standing: Standing) -> str:
    """A chart keeps to one plan, so among several it can stop where choosing a plan each evening would not."""
    if standing.gain is None:
        return "Best decision if you stop now; further testing is not priced"
    return f"Keeping to the plan “{standing.plan}”" if len(standing.event.plans) > 1 else "Advice"


def headline(standing: Standing) -> str:
    if standing.gain is None:
        return capitalised(standing.choice)
    return "Continue testing" if standing.choice == CONTINUE else f"Stop testing: {standing.choice}"


def outlook(standing: Standing) -> str:
    """What would end the test, or why it has ended."""
    event, gain = standing.event, standing.gain
    if gain is None:
        return f"No {'planned day' if event.plans else 'trial'} is left, and {doing(standing.choice)} is worth most."
    if standing.choice != CONTINUE:
        loss = f": going on would lose {money(-gain, event.currency)}" if gain < 0 else ""
        return f"Another {event.step_name} would not repay its cost{loss}."
    if isinstance(standing, Frontier):
        return _timed_outlook(standing) if standing.chart.valuation.outcome.timed else _distance_outlook(standing)
    hits, misses = standing.chart.rule.runs(standing.step, int(standing.chart.hits[standing.here]))
    return f"{_run(hits, 'more hit', 'more hits')}; {_run(misses, 'miss', 'misses')}."


def position(standing: Standing) -> str:
    if (builds := standing.event.builds) is None:
        return _position(standing)
    weight = f"at {stated_percent(builds.weight)}" if builds.weight else "dropped"
    return f"Build {builds.current}, others {'pooled' if builds.weight == 1 else weight}: {_position(standing)}"


def _position(standing: Standing) -> str:
    (first, second), name = standing.path[:, -1].tolist(), next(iter(standing.event.outcomes))
    if isinstance(standing, Lattice):
        return f"{first:,} {'hit' if first == 1 else 'hits'} and {second:,} {'miss' if second == 1 else 'misses'}"
    if standing.chart.valuation.outcome.timed:
        return f"{counted(first, 'failure')} in a running time of {number(second, 4)} ({name})"
    return f"Estimated CEP {number(float(standing.reading(0, 0)))} ({name})"


def next_cost(standing: Standing) -> str:
    event = standing.event
    cost = money(standing.next_cost, event.currency)
    return "" if standing.gain is None else f"The next {event.step_name} costs {cost}"


def how_to_read(standing: Standing) -> str:
    event = standing.event
    after = f"After each {event.step_name}"
    if isinstance(standing, Lattice):
        chart, moves = standing.chart, "Each hit moves one square right, and each miss one up."
        last = sum(standing.origin) + chart.rule.steps.horizon
        ending = "" if chart.step[-1] == len(chart.rule.steps) else ", beyond this chart's edge"
        return f"{moves} {after}, do what the square says. Testing ends by trial {last:,}{ending}."
    outcome = standing.chart.valuation.outcome
    guide = f"{after}, stop if the path has left the Continue band. Only what today can lead to is drawn."
    if event.limits.run_length:
        return f"{guide} Near the band's edge, or the last run allowed, the count of runs matters too: ask Dynamo."
    if outcome.timed:
        return guide
    # A Gamma variable's median is close to its shape less a third.
    total, shots = number(outcome.prior.rate, 6), number(outcome.prior.shape - 1 / 3, 4)
    return f"{guide} By hand, CEP ≈ √(0.6931 × ({total} + sum of squared distances) / ({shots} + shots))."


def split_table(standing: Standing) -> Table:
    """Today's utilities, as their intrinsic part less their cost of imprecision."""
    rows = [
        [capitalised(name), *(money(part, standing.event.currency) for part in (utility + cost, cost, utility))]
        for name in standing.event.decisions
        for utility, cost in [standing.split[name]]
    ]
    return Table(["Today", "Intrinsic", "− Imprecision", "= Utility"], rows)


def intrinsic_lines(event: Event) -> tuple[str, str]:
    """What to write in the event file for the intrinsic utility, and what to take out."""
    dropped = [key for key in ("confidence", "uses") if getattr(event.utility, key) is not None]
    lines = f'[utility]\nshape = "{intrinsic_twin(event).utility.shape}"\nconstruction = "intrinsic"'
    return lines, "".join(f", and remove “{key}”" for key in dropped)


def scoring_facts(event: Event, loss: ScoringLoss) -> list[Fact]:
    at = f"at this event's {percent(loss.oe)} chance of a hit" + f" in “{loss.case}”" * (len(event.requirements) > 1)
    found = [Fact(f"{number(loss.ratio)} hit/miss trials", "One distance is worth", at)]
    if loss.extra_cost is not None and loss.extra_trials is not None:
        detail = f"extra, for {counted(round(loss.extra_trials, 1), 'more trial')}"
        found.append(Fact(money(loss.extra_cost, event.currency), "Learning as much would cost", detail))
    if loss.value_lost is not None:
        detail = "if the trials to come were scored hit/miss"
        found.append(Fact(money(loss.value_lost, event.currency), "The event would lose", detail))
    return found


def _run(run: Run, one: str, several: str) -> str:
    count = f"1 {one} means" if run.trials == 1 else f"{run.trials:,} {several} in a row mean"
    return f"{count} {run.decision}"


def _distance_outlook(frontier: Frontier) -> str:
    bands = bands_of(frontier)
    first = [band for band in bands if band.failures == bands[0].failures]
    shots, reading = counted(first[0].failures, "more shot"), frontier.reading
    ends = [
        f"{side} {number(float(reading(band.failures, edge)))} means {band.decision}"
        for band, side, edge in ((first[0], "under", first[0].high), (first[-1], "over", first[-1].low))
        if band.decision != CONTINUE and len(first) > 1
    ]
    return f"After {shots}, an estimated CEP {'; '.join(ends)}." if ends else _going_on(frontier)


def _timed_outlook(frontier: Frontier) -> str:
    """The soonest ends: with no failure, and with the fewest failures that stop the test however long they take."""
    boundary, step_name = frontier.chart.boundary, frontier.event.step_name
    regions, ends = boundary.regions, []
    stops = (regions.decision != len(boundary.names) - 1) & (regions.step > 0)
    if len(clean := np.flatnonzero(stops & (regions.failures == 0))):
        steps, decision = int(regions.step[clean[0]]), boundary.names[regions.decision[clean[0]]]
        ends.append(f"{counted(steps, f'more {step_name}')} with no failure mean{'s' * (steps == 1)} {decision}")
    for count in np.unique(regions.failures[(regions.step == 1) & (regions.failures > 0)]).tolist():
        row = (regions.step == 1) & (regions.failures == count)
        if stops[row].all() and len(decisions := np.unique(regions.decision[row])) == 1:
            verb = f"mean{'s' * (count == 1)} {boundary.names[decisions[0]]}"
            ends.append(f"{counted(count, 'failure')} in the next {step_name} {verb}")
            break
    return f"{'; '.join(ends)}." if ends else _going_on(frontier)


def _going_on(standing: Standing) -> str:
    gain = money(standing.gain or 0, standing.event.currency)
    return f"Going on is worth {gain} more than stopping. Stop when the path leaves the Continue band."
