"""A prior as questions in real units, each with the answer that the prior now gives."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.event.outcomes import HitMiss, MissDistance, TimeToFailure
from dynamo_core.event.terms import Term
from dynamo_core.figures.formats import counted, number
from dynamo_core.knowledge.elicitation import ChancePrior, LinearPrior, RatePrior
from dynamo_core.knowledge.elicitation.linear import Keys

Unit = Literal["value", "amount", "share", "factor"]
"""Any number; one above zero; a percentage; a multiple above one."""

LEVEL, SCATTER, EFFECTS, EXPECTED = "level", "scatter", "effects", "expected"


@dataclass(frozen=True)
class Question:
    key: str
    topic: str
    label: str
    value: float
    unit: Unit
    answered: Callable[[float], Keys]
    hint: str = ""

    @property
    def text(self) -> str:
        return shown(self.value, self.unit)


def shown(value: float, unit: Unit) -> str:
    """With no commas, and so that it reads back in only one way."""
    if not math.isfinite(value):
        return ""  # a prior worth almost nothing has no bound to show
    if unit == "share":
        return f"{100 * value:.{3 if value < 0.99 else 5}g}%"
    return f"{value:.10g}" if unit == "value" else f"{float(f'{value:.3g}' if value < 100 else f'{value:.4g}'):.10g}"


def questions(event: Event, name: str) -> list[Question]:
    if isinstance(outcome := event.outcomes[name], HitMiss):
        return _single(ChancePrior(outcome), "chance of a hit", "share", "low")
    if isinstance(outcome, MissDistance | TimeToFailure):
        return _single(RatePrior(outcome), outcome.reading_label or "", "amount", "low" if outcome.timed else "high")
    return list(_Linear(event, name).questions())


def worth(event: Event, name: str) -> str:
    """What the prior is worth, in the trials that would teach as much."""
    if isinstance(outcome := event.outcomes[name], HitMiss):
        return counted(float(f"{ChancePrior(outcome).worth:.2g}"), "trial")
    if isinstance(outcome, MissDistance | TimeToFailure):
        return counted(float(f"{RatePrior(outcome).worth:.2g}"), "failure" if outcome.timed else "shot")
    return counted(float(f"{LinearPrior(event, name).worth:.2g}"), "trial")


def _single(prior: ChancePrior | RatePrior, what: str, unit: Unit, side: str) -> list[Question]:
    low, high = (shown(value, unit) for value in sorted([prior.quantile(0.1), prior.quantile(0.9)]))
    even, sure = "The truth is as likely to be above this as below.", f"So you are 80% sure it is {low} to {high}."
    worst = f"One chance in ten that it is as {side} as"
    return [
        Question("typical", LEVEL, f"Best guess of the {what}", prior.quantile(0.5), unit, prior.with_typical, even),
        Question("doubt", LEVEL, worst, prior.quantile(0.1), unit, prior.with_worst, sure),
    ]


class _Linear:
    """A spread is ± for a normal outcome, a multiple for a lognormal one, and a lower chance for hits."""

    def __init__(self, event: Event, name: str) -> None:
        self.event, self.prior = event, LinearPrior(event, name)
        self.centre, outcome = self.prior.typical(), self.prior.outcome
        self.unit: Unit = "share" if outcome.hit_miss else "amount" if outcome.positive else "value"
        self.spread_unit: Unit = "share" if outcome.hit_miss else "factor" if outcome.positive else "amount"
        self.by = "down to" if outcome.hit_miss else "by a factor of" if outcome.positive else "by ±"

    def questions(self) -> Iterator[Question]:
        prior, what = self.prior, "chance of a hit" if self.unit == "share" else "result"
        middling = "In middling conditions: numbers at mid-range, and levels averaged."
        yield self._place("typical", LEVEL, f"Typical {what}", hint=middling)
        sure = f"So you are 80% sure it is {self._around(prior.doubt)}."
        off = "The truth could be" if self.unit == "share" else "That guess could be off"
        yield self._spread("doubt", LEVEL, off, prior.doubt, self._with_doubt, sure)
        if regression := prior.regression:
            most = f"In the same conditions, 8 trials in 10 would fall from {self._around(prior.scatter)}."
            yield self._spread("scatter", SCATTER, "Trials scatter", prior.scatter, prior.with_scatter, most)
            low, high = (shown(self._said(end), self.spread_unit) for end in prior.scatter_interval)
            weight, hint = regression.prior.sigma_weight, f"So you are 80% sure the scatter is {low} to {high}."
            yield Question("weight", SCATTER, "Trials behind that guess", weight, "amount", self._with_weight, hint)
        if prior.outcome.day_shift:
            days = f"On 8 days in 10, the day's typical {what} would be {self._around(prior.day_spread)}."
            yield self._spread(
                "days", SCATTER, "A whole day could shift", prior.day_spread, prior.with_day_spread, days
            )
        for term in prior.terms[1:]:
            key, label = f"effect {':'.join(term)}", f"{' with '.join(term)} could move it"
            yield self._spread(
                key, EFFECTS, label, prior.effect(term), partial(prior.with_effect, term), self._as(term)
            )
        for name in (term[0] for term in prior.terms if len(term) == 1):
            factor = self.event.factors[name]
            for at, level in enumerate([number(factor.range[1], 6)] if factor.range else factor.levels):
                yield self._place(f"at {name} {at}", EXPECTED, f"Typical at {name} {level}", name, at)

    def _place(self, key: str, topic: str, label: str, factor: str = "", level: int = 0, hint: str = "") -> Question:
        def answered(value: float) -> Keys:
            return self.prior.with_typical(self.prior.place(value), factor, level)

        return Question(
            key, topic, label, self.prior.real(self.prior.typical(factor, level)), self.unit, answered, hint
        )

    def _spread(
        self, key: str, topic: str, label: str, spread: float, revised: Callable[[float], Keys], hint: str
    ) -> Question:
        def answered(value: float) -> Keys:
            if self.unit != "share":
                return revised(math.log(value) if self.spread_unit == "factor" else value)
            if (drop := self.centre - self.prior.place(value)) <= 0:
                raise DynamoError("It must be below the typical chance.")
            return revised(drop)

        return Question(key, topic, f"{label} {self.by}", self._said(spread), self.spread_unit, answered, hint)

    def _said(self, spread: float) -> float:
        return self.prior.real(self.centre - spread if self.unit == "share" else spread)

    def _around(self, spread: float) -> str:
        """With enough digits to tell the ends apart."""
        ends = [self.prior.real(self.centre + side * spread) for side in (-1, 1)]
        digits = 3 + max(0, round(math.log10(abs(self.centre) / spread + 1e-9)) - 1) if self.unit == "value" else 3
        return " to ".join(
            shown(end, "share") if self.unit == "share" else number(end, min(digits, 12)) for end in ends
        )

    def _with_doubt(self, doubt: float) -> Keys:
        if doubt < 0.99 * self.prior.least_doubt:
            least = shown(self._said(self.prior.least_doubt), self.spread_unit)
            raise DynamoError(
                f"If levels can differ as much as you say below, their average could be off {self.by} {least}. "
                "Allow that much here, or let the factors matter less."
            )
        return self.prior.with_doubt(doubt)

    def _with_weight(self, weight: float) -> Keys:
        if weight < 1:
            raise DynamoError("Give at least 1. A rough guess is worth about 4.")
        return self.prior.with_scatter_weight(weight)

    def _as(self, term: Term) -> str:
        if len(set(term)) > 1:
            return "How far the effect of one may change with the other."
        if len(term) > 1:
            return "How far the curve may bend from a straight line."
        span = self.event.factors[term[0]].range
        return f"From {number(span[0], 6)} to {number(span[1], 6)}." if span else "From any one level to another."
