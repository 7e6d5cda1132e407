"""Weigh continuing against the terminal decisions, and write the result down as an `Assessment`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dynamo_core.event import CHOOSING, CONTINUE
from dynamo_core.knowledge import Array, Knowledge
from dynamo_core.knowledge.staged import StagedKnowledge

from .assessment import Assessment, Estimate, PlanResult, Status
from .charts.valuation import TIE
from .lookahead.courses import PricedPlan
from .lookahead.pricing import Terminal
from .sampling import standard_error
from .today.merit import Merit
from .today.payoffs import Payoffs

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
        slopes = terminal.payoffs.slopes[terminal.best] - terminal.payoffs.slopes[terminal.ranking[1]]
        error = np.hypot(standard_error(leads), terminal.sample_error(slopes))
        lead = Estimate(value=max(leads.mean(), 0), se=float(error))
        if self.best_plan is None:
            return best, second, lead
        course = self.plans[self.best_plan].sequential
        gain = course.bounded_gain
        if gain > 0:
            return CONTINUE, best, Estimate(value=gain, se=course.margin_error)
        if -gain < lead.value:
            return best, CONTINUE, Estimate(value=abs(gain), se=course.margin_error)
        return best, second, lead

    @property
    def close_call(self) -> bool:
        margin = self.contest[2]
        return margin.se > 0 and margin.value <= SURE * margin.se

    def assessment(self, status: Status, seed: int, intrinsic: "Verdict | None" = None) -> Assessment:
        """`intrinsic` is this verdict with no cost of imprecision, if there is any."""
        terminal, scoring = self.terminal, self.terminal.present.draws.scoring
        shortfalls = (terminal.intrinsic - terminal.utilities).mean(axis=1)
        recommendation, runner_up, margin = self.contest
        return Assessment(
            **dict(status),
            decisions=self._by_decision(terminal.utilities.mean(axis=1)),
            intrinsic=self._by_decision(terminal.intrinsic.mean(axis=1)),
            cost_of_imprecision=self._by_decision(np.where(abs(shortfalls) <= TIE * terminal.stake, 0, shortfalls)),
            best_decision=terminal.payoffs.names[terminal.best],
            break_even_oe=break_even_oe(scoring, terminal.payoffs, terminal.present.draws.knowledge),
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

    def _by_decision(self, values: Array) -> dict[str, float]:
        """In the order of the event file."""
        named = dict(zip(self.terminal.payoffs.names, values.tolist(), strict=True))
        return {name: named[name] for name in self.terminal.present.draws.scoring.event.decisions}

    def _plan_result(self, name: str, intrinsic: "Verdict") -> PlanResult:
        plan, today = self.plans[name], self.terminal.utilities[self.terminal.best]
        one_day, whole_plan, sequential = (
            Estimate(value=today.mean() + course.bounded_gain, se=course.error(today)) for course in plan.courses
        )
        gain, (days, spend) = plan.sequential.bounded_gain, plan.sequential.further
        return PlanResult(
            next_day_cost=plan.next_day_cost,
            days_left=plan.days_left,
            one_day=one_day,
            whole_plan=whole_plan,
            sequential=sequential,
            next_day_plan=list(self.plans)[plan.next_option] if name == CHOOSING else name,
            next_day_worth=max(plan.next_day_cost + gain, 0),
            further_days=days,
            further_spend=spend,
            from_imprecision=gain - intrinsic.plans[name].sequential.bounded_gain,
        )


def break_even_oe(scoring: Merit, payoffs: Payoffs, knowledge: Knowledge) -> float | None:
    oe = np.linspace(0, 1, 2001)
    rows = knowledge.at_mean_shares(oe) if isinstance(knowledge, StagedKnowledge) else oe
    best = payoffs.intrinsic(scoring.of(np.broadcast_to(rows, (len(scoring.required), len(oe))))).argmax(axis=0)
    others = np.flatnonzero(best != best[-1])
    return float(oe[others[-1] : others[-1] + 2].mean().round(3)) if len(others) else None
