"""Everything that an event can put before a user, as text to search for a NaN."""

import math
import re

import numpy as np

from dynamo_core.decision import Evening
from dynamo_core.decision.charts import has_chart
from dynamo_core.decision.planning import design
from dynamo_core.decision.prospect import Prospect
from dynamo_core.decision.rehearsal import rehearse
from dynamo_core.decision.sensitivity import VerdictMap
from dynamo_core.diagnostics import diagnose
from dynamo_core.diagnostics.prediction import predict
from dynamo_core.figures import chart_words, explanation, history, plans, rehearsal, words
from dynamo_core.figures.case import case_detail
from dynamo_core.figures.chart import Theme
from dynamo_core.figures.frontier import frontier_view, frontier_views
from dynamo_core.figures.gauge import gauge
from dynamo_core.figures.hinton import hinton
from dynamo_core.figures.intervals import intervals
from dynamo_core.figures.lattice import lattice_view, view_names
from dynamo_core.figures.model import conflicts, effects, record, residuals
from dynamo_core.figures.standing import Lattice
from dynamo_core.figures.stopping import stopping_rule
from dynamo_core.figures.utilities import utilities
from dynamo_core.figures.verdict_map import verdict_map
from dynamo_core.service.charts import standing
from dynamo_core.service.levers import adjusted, money_levers
from dynamo_core.service.situation import Situation

THEME = Theme()
NOT_A_NUMBER = re.compile(r"(?<![a-z])(nan|inf)(?![a-z]{2})|\d{40}|(,\d{3}){8}", re.IGNORECASE)
"""Also a run of digits that nobody could read. `inf` may carry a suffix, as in $infT."""


def blemishes(shown, place=""):
    """A NaN among a chart's points only leaves a gap. In its words, its table or an axis's range, it is a fault."""
    if isinstance(shown, str):
        if found := NOT_A_NUMBER.search(shown):
            yield f"{place}: {shown[max(found.start() - 50, 0) : found.end() + 20]}"
    elif isinstance(shown, dict):
        for key, value in shown.items():
            yield from blemishes(value, f"{place}.{key}")
    elif isinstance(shown, list | tuple) or (isinstance(shown, np.ndarray) and shown.dtype.kind in "OU"):
        for value in shown:
            yield from blemishes(value, place)
    elif isinstance(shown, float) and not math.isfinite(shown) and ".layout" in place:
        yield f"{place}: {shown}"


def check_assessment(event, found):
    spreads = [found.oe, *(case.oe for case in found.cases.values())]
    shares = [value for spread in spreads for value in (spread.mean, spread.low, spread.high)]
    shares += [found.chance_wrong, *found.doubt.values(), *(case.probability_met for case in found.cases.values())]
    assert all(-1e-6 <= share <= 1 + 1e-6 for share in shares), f"Not all are probabilities: {shares}"
    assert all(spread.low <= spread.high + 1e-9 for spread in spreads), "An interval is upside down"
    money = [abs(amount) for d in event.decisions.values() for amount in (d.if_meets, d.if_fails, d.imprecision)]
    slack = 0.01 * max(money)
    if event.utility.construction == "intrinsic":
        for plan in found.plans.values():
            assert plan.sequential.value <= found.perfect_information + slack, "Testing beats knowing"
            assert plan.sequential.value >= plan.one_day.value - slack - 1e-6 * plan.next_day_cost, "An option costs"


def live(simulation, trials):
    event, found = simulation.position.event, simulation.assessment
    check_assessment(event, found)
    evenings = [Evening(None, found), Evening(2, found)]
    predicted = simulation.position.knowledge.predict(0, 2000, np.random.default_rng(0))
    yield words.advice(event, found), words.cases_met(found), words.reading_sentence(event, found)
    yield words.change(event, evenings[0], found), [words.requirement(event, case) for case in event.requirements]
    yield hinton(event, found, THEME), gauge(event, found, THEME, words.shown_break_even(event, found))
    yield utilities(event, found, THEME), plans.plans_table(event, found)
    yield history.oe_history(event, evenings, THEME), history.utility_history(event, evenings, THEME)
    yield explanation.facts(event, found), explanation.doubt(found, THEME)
    yield case_detail(event, 0, trials, predicted, THEME)
    if found.best_plan:
        yield stopping_rule(event, evenings, Prospect.of(event, simulation.outlooks[found.best_plan]), THEME)


def what_if(simulation, _trials):
    event = simulation.position.event
    for lever in money_levers(event)[:3]:
        for end in (lever.stops[0], lever.stops[-1]):
            changed = adjusted(event, {lever.key: float(end)})
            found = simulation.repriced(changed)
            yield words.advice(changed, found), utilities(changed, found, THEME)
    yield verdict_map(event, VerdictMap.of(simulation, event, lambda: None), THEME)


def model(simulation, trials):
    diagnoses = diagnose(simulation.position.event, trials, lambda _step: None)
    yield conflicts.headline(diagnoses), conflicts.cautions(diagnoses)
    for found in diagnoses.values():
        yield effects.learned_chart(found, THEME), found.effects and effects.effects_chart(found, THEME)
        yield effects.prediction_sentences(found, predict(found.fit, found.posterior, {}))
        yield record.outliers_table(found), record.outliers_sentence(found), record.gaps(found)
        yield found.forecasts and record.foresight_chart(found, THEME)
        if len(found.fit.trials):
            yield residuals.predicted_against_observed(found.fit, THEME), residuals.by_day(found.fit, THEME)
            yield [residuals.by_factor(found.fit, name, THEME) for name in found.fit.event.factors]


def chart(simulation, trials):
    event = simulation.position.event
    if not has_chart(event):
        return
    yield intervals(event, trials, THEME)
    found, (outcome,) = standing(Situation(event, trials, frozenset()), None, 10), event.outcomes.values()
    yield [say(found) for say in (chart_words.headline, chart_words.outlook, chart_words.position)]
    yield chart_words.next_cost(found), chart_words.split_table(found)
    if isinstance(found, Lattice):
        yield [lattice_view(found, view, THEME) for view in view_names()]
    else:
        yield [frontier_view(found, view, THEME) for view in frontier_views(outcome.timed, outcome.reading_label)]


def planning(simulation, _trials):
    event = simulation.position.event
    found = rehearse(simulation.position)
    yield rehearsal.summary(event, found), rehearsal.rehearsal_facts(event, found), rehearsal.rules_table(event, found)
    yield rehearsal.losses(event, found, THEME), rehearsal.accept_curve(event, found, THEME)
    yield plans.design_summary(event, design(simulation.position, 1, 2))


SCREENS = (live, what_if, model, chart, planning)
