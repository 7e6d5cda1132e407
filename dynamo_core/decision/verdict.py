"""Weigh continuing against the terminal decisions, and write the result down as an `Assessment`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dynamo_core.event import CHOOSING, CONTINUE

from .assessment import Assessment, Estimate, PlanResult, Range, Status
from .merit import Merit
from .payoffs import Payoffs
from .pricing import Course, PricedPlan, Terminal
from .sampling import standard_error

SURE = 3  # standard errors


@dataclass(frozen=True)
class Verdict:
    terminal: Terminal
    plans: Mapping[str, PricedPlan]

    @classmethod
    def of(cls, terminal: Terminal, plans: Mapping[str, PricedPlan]) -> Self:
        """Choosing each evening can always keep to one plan, so it is worth at least the best of them."""
        if CHOOSING not in plans:
            return cls(terminal, plans)
        options = [replace(plan, next_option=at) for at, (name, plan) in enumerate(plans.items()) if name != CHOOSING]
        options.append(plans[CHOOSING])
        best = max(options, key=lambda plan: plan.sequential.gain)
        one_day, whole_plan = (max((p.courses[at] for p in options), key=lambda c: c.gain) for at in (0, 1))
        return cls(terminal, {**plans, CHOOSING: replace(best, one_day=one_day, whole_plan=whole_plan)})

    @cached_property
    def best_plan(self) -> str | None:
        return max(self.plans, key=lambda name: self.plans[name].sequential.gain, default=None)

    @cached_property
    def contest(self) -> tuple[str, str, Estimate]:
        """The recommendation, the runner-up and the margin between them."""
        terminal = self.terminal
        best, second = (terminal.payoffs.names[index] for index in terminal.ranking[:2])
        leads = terminal.utilities[terminal.best] - terminal.utilities[terminal.ranking[1]]
        lead = Estimate(value=leads.mean(), se=float(standard_error(leads)))
        if self.best_plan is None:
            return best, second, lead
        course = self.plans[self.best_plan].sequential
        gain = self._bounded(course)
        if gain > 0:
            return CONTINUE, best, Estimate(value=gain, se=course.error())
        if -gain < lead.value:
            return best, CONTINUE, Estimate(value=abs(gain), se=course.error())
        return best, second, lead

    @property
    def close_call(self) -> bool:
        margin = self.contest[2]
        return margin.se > 0 and margin.value <= SURE * margin.se

    def assessment(self, status: Status, seed: int, intrinsic: "Verdict | None" = None) -> Assessment:
        """`intrinsic` is this verdict with no cost of imprecision, if there is any."""
        terminal, scoring = self.terminal, self.terminal.present.draws.scoring
        utilities = dict(zip(terminal.payoffs.names, terminal.utilities.mean(axis=1).tolist(), strict=True))
        recommendation, runner_up, margin = self.contest
        return Assessment(
            **dict(status),
            decisions={name: utilities[name] for name in scoring.event.decisions},
            best_decision=terminal.payoffs.names[terminal.best],
            break_even_oe=break_even_oe(scoring, terminal.payoffs),
            perfect_information=terminal.perfect_information.mean(),
            chance_wrong=terminal.chance_wrong,
            doubt=dict(zip(status.cases, terminal.doubt().tolist(), strict=True)),
            plans={name: self._plan_result(name, intrinsic or self) for name in self.plans},
            recommendation=recommendation,
            runner_up=runner_up,
            margin=margin,
            close_call=self.close_call,
            continue_priced=bool(self.plans),
            seed=seed,
        )

    def _plan_result(self, name: str, intrinsic: "Verdict") -> PlanResult:
        plan, today = self.plans[name], self.terminal.utilities[self.terminal.best]
        one_day, whole_plan, sequential = (
            Estimate(value=today.mean() + self._bounded(course), se=course.error(today)) for course in plan.courses
        )
        gain = self._bounded(plan.sequential)
        return PlanResult(
            next_day_cost=plan.next_day_cost,
            days_left=plan.days_left,
            one_day=one_day,
            whole_plan=whole_plan,
            sequential=sequential,
            next_day_plan=list(self.plans)[plan.next_option] if name == CHOOSING else name,
            next_day_worth=max(plan.next_day_cost + gain, 0),
            further_days=Range.of(plan.sequential.stops + 1),
            further_spend=Range.of(plan.sequential.spends),
            from_imprecision=gain - intrinsic._bounded(intrinsic.plans[name].sequential),
        )

    def _bounded(self, course: Course) -> float:
        """Information is worth no less than nothing and no more than the truth; noise must not say otherwise."""
        spend = float(course.spends.mean())
        return min(max(course.gain, -spend), self.terminal.ceiling - spend)


def break_even_oe(scoring: Merit, payoffs: Payoffs) -> float | None:
    oe = np.linspace(0, 1, 2001)
    best = payoffs.intrinsic(scoring.of(np.broadcast_to(oe, (len(scoring.required), len(oe))))).argmax(axis=0)
    others = np.flatnonzero(best != best[-1])
    return float(oe[others[-1] : others[-1] + 2].mean().round(3)) if len(others) else None
