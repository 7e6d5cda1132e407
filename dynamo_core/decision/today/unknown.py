"""Events with one unknown, a chance of a hit or a rate, whose beliefs need no draws."""

import numpy as np

from dynamo_core.decision.charts.beta import BetaValuation
from dynamo_core.decision.charts.gamma import GammaValuation
from dynamo_core.decision.charts.valuation import Valuation
from dynamo_core.event import Event
from dynamo_core.knowledge import Array, BetaBelief, GammaBelief

from .payoffs import Belief, Payoffs

OneUnknown = BetaBelief | GammaBelief
NODES = 256  # for each count of failures: past this many futures, a merit that takes quadrature is interpolated


def exact_belief(event: Event, states: OneUnknown) -> Belief:
    """Under the event's construction, for one state of knowledge or for many futures."""
    if isinstance(states, BetaBelief):
        distinct, which = np.unique(np.atleast_1d(states.a + 1j * states.b), return_inverse=True)
        return BetaValuation(event).belief(distinct.real, distinct.imag).at(which)
    valuation, shapes, rates = GammaValuation(event), np.atleast_1d(states.shape), np.atleast_1d(states.rate)
    merit, variance = np.empty((valuation.payoffs.slopes.shape[1], len(rates))), np.empty(len(rates))
    for shape in np.unique(shapes).tolist():
        at = shapes == shape
        merit[:, at], variance[at] = _gamma_merit(valuation, shape, rates[at]), valuation.variance_of(shape, rates[at])
    return Belief(merit, variance)


def whole_belief(event: Event, states: OneUnknown) -> Belief:
    """As `Payoffs` reads it: any constructed merit, and then the intrinsic merit."""
    belief, intrinsic = exact_belief(event, states), Valuation(event).intrinsic.event
    if intrinsic is event:
        return belief
    return belief._replace(merit=np.vstack([belief.merit, exact_belief(intrinsic, states).merit]))


def exact_cases(event: Event, known: OneUnknown) -> tuple[Array, Array]:
    """Each case's mean OE, and its chance of being met."""
    valuation, first, second = _valued(event, known)
    return valuation.case_figures(first, second)


def exact_hindsight(event: Event, known: OneUnknown, payoffs: Payoffs) -> tuple[float, Array]:
    """The utility of deciding with the truth known, and the chance that each decision would then prove wrong."""
    valuation, first, second = _valued(event, known, payoffs)
    return valuation.perfect_information(first, second), valuation.chances_wrong(first, second)


def _valued(
    event: Event, known: OneUnknown, payoffs: Payoffs | None = None
) -> tuple[BetaValuation | GammaValuation, float, float]:
    if isinstance(known, BetaBelief):
        return BetaValuation(event, payoffs), known.a, known.b
    return GammaValuation(event, payoffs), known.shape, known.rate


def _gamma_merit(valuation: GammaValuation, shape: float, rates: Array) -> Array:
    if len(rates) <= NODES or not (valuation.construction == "intrinsic" or valuation.uses):
        return valuation.belief(shape, rates).merit
    nodes = np.unique(np.quantile(rates, np.linspace(0, 1, NODES)))
    return np.array([np.interp(np.log(rates), np.log(nodes), merit) for merit in valuation.merit_of(shape, nodes)])
