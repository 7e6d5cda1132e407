"""Rehearse a plan: run the optimal rule and its usual alternatives on the same futures, and see how each does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dynamo_core.decision.assessment import Estimate, Range
from dynamo_core.decision.charts import Chart
from dynamo_core.decision.lookahead.courses import Course
from dynamo_core.decision.lookahead.exact import ExactOutlook
from dynamo_core.decision.lookahead.outlook import Outlook, Paths, kept
from dynamo_core.decision.lookahead.pricing import Terminal, follow
from dynamo_core.decision.lookahead.simulator import Crowd, Simulator, Step
from dynamo_core.decision.position import Position
from dynamo_core.decision.sampling import REPLICATES, generator, standard_error
from dynamo_core.decision.simulation import Simulation, outlook_of, precise_terminal, slack, within_reach
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.errors import DynamoError
from dynamo_core.event.names import hint
from dynamo_core.knowledge import Array, BetaBelief, Futures, GammaBelief, Knowledge

from .demonstration import WALD_BOUND, RateHypotheses, wald_label
from .exact import ExactStage
from .results import OE_BINS, SURE, Rehearsal, RuleResult, Tally, labels

__all__ = ["Rehearsal", "RuleResult", "Tally", "rehearse"]

SURE_PAIRS = 24  # 96 draws for each evening's chance that the best decision is the right one
TRUTHS = 8  # for each future
BATCH, MOST_BATCHES, EFFORT = 256, 8, 2**28
ERROR = 1.5e-4  # of the stake


class Runs(NamedTuple):
    """Futures with all that any rule needs to know of them. The futures are on the last axis."""

    paths: Paths
    settled: Belief
    sure_on: Array
    """The first evening on which the best decision is `SURE` to be right, or else the last."""
    true_merit: Array  # (merits, truths, futures)
    true_oe: Array  # (truths, futures)
    totals: Array
    """(2, evenings, futures): the failures and the exposure so far. Empty unless the unknown is a rate."""


def rehearse(
    position: Position, plan: str | None = None, progress: Callable[[str], None] = lambda step: None
) -> Rehearsal:
    """Of the named plan, or else of the most valuable."""
    plan = _chosen(position, plan, progress)
    if not isinstance(position.knowledge, BetaBelief):
        return _simulated(position, plan, Outlook.begun(position.simulator(position.plans[plan])), progress)
    progress(f"Rehearsing “{plan}”")
    outlook = outlook_of(position, position.plans[plan])
    return (
        _exact(position, plan, outlook)
        if isinstance(outlook, ExactOutlook)
        else _simulated(position, plan, outlook, progress)
    )


def _exact(position: Position, plan: str, outlook: ExactOutlook) -> Rehearsal:
    assert isinstance(outlook.chart, Chart)
    stage = ExactStage(outlook.chart)
    return Rehearsal(
        plan=plan,
        trials=len(position.trials),
        futures=0,
        accepting=position.event.boldest,
        chance_good=stage.chance_good,
        perfect_information=outlook.chart.perfect_information,
        true_oe=stage.true_oe,
        rules=stage.results(),
        seed=position.seed,
    )


def _simulated(position: Position, plan: str, outlook: Outlook, progress: Callable[[str], None]) -> Rehearsal:
    terminal = precise_terminal(position.event, position.present)
    draws = len(outlook.simulator.steps) * 2 * SURE_PAIRS * position.knowledge.draw_cost
    batches: list[Runs] = []
    while True:
        progress(f"Rehearsing “{plan}” on {(len(batches) + 1) * BATCH * REPLICATES:,} futures")
        batches.append(_run(outlook.simulator, terminal, len(batches) * BATCH))
        stage = Stage.of(position, terminal, outlook, batches)
        courses = stage.courses()
        error = ERROR * position.event.money_scale * slack(position.present)
        precise = all(stage.loss(c).se <= within_reach(error, c.lasting_error) for _, c in courses.values())
        if precise or len(batches) == MOST_BATCHES or (len(batches) + 1) * BATCH * REPLICATES * draws > EFFORT:
            return Rehearsal(
                plan=plan,
                trials=len(position.trials),
                futures=len(stage.outlook.replicate),
                accepting=position.event.boldest,
                chance_good=stage.good.mean(),
                perfect_information=terminal.perfect_information.mean(),
                true_oe=stage.by_true_oe(stage.true_oe),
                rules={name: stage.result(label, course) for name, (label, course) in courses.items()},
                seed=position.seed,
            )


def _chosen(position: Position, plan: str | None, progress: Callable[[str], None]) -> str:
    if not position.plans:
        raise DynamoError("There is no planned day to rehearse. Add a plan, or make one with `dynamo design`.")
    if plan is not None and plan not in position.plans:
        raise DynamoError(f"'{plan}' is not a plan with days left. {hint(plan, position.plans)}")
    if plan is None and len(position.plans) > 1:
        options = {name: [days] for name, days in position.plans.items()}
        plan = Simulation.over(position, options, lambda step, _: progress(step)).verdict.best_plan
    return plan or next(iter(position.plans))


def _run(simulator: Simulator, terminal: Terminal, start: int) -> Runs:
    rng, last = generator(simulator.seed, 7, start), len(simulator.steps) - 1
    sure_on, evenings, settled, totals = np.full(BATCH * REPLICATES, last), [], [], []
    for day, (step, crowd) in enumerate(zip(simulator.steps, simulator.run(6, start, start + BATCH), strict=True)):
        evenings.append(kept(crowd))
        settled.append(step.settled(crowd, np.ones(len(sure_on), dtype=bool), rng))
        totals.append(crowd.in_order(_totals(simulator.knowledge, crowd.futures)))
        if day < last and (unsure := sure_on == last).any():
            sure_on[_sure(terminal, step, crowd, unsure, rng)] = day
    # Given all its trials, a future's truth is a draw from its last posterior.
    normals = rng.standard_normal((len(sure_on), TRUTHS, simulator.knowledge.draw_width))
    oe = crowd.futures.draw_oe(normals).swapaxes(1, 2)
    beliefs = Belief(*(np.stack(arrays, axis=-2) for arrays in zip(*settled, strict=True)))
    truths = simulator.scoring.of(oe), simulator.scoring.event_oe(oe)
    return Runs(Paths.of(evenings), beliefs, sure_on, *truths, np.stack(totals, axis=1))


def _totals(today: Knowledge, futures: Futures) -> Array:
    if isinstance(today, GammaBelief) and isinstance(futures, GammaBelief):
        return np.array([np.rint(futures.shape - today.shape), futures.rate - today.rate])
    return np.empty((0, len(futures)))


def _sure(terminal: Terminal, step: Step, crowd: Crowd, asked: Array, rng: np.random.Generator) -> Array:
    futures, which = crowd.among(asked)
    payoffs, settler = terminal.payoffs, replace(step.settler, pairs=SURE_PAIRS)
    right = np.concatenate(
        [payoffs.intrinsic(settler.scoring.of(oe)).argmax(axis=0) for oe in settler.draws(futures, rng)]
    )
    best = payoffs.utilities(crowd.belief.at(which)).argmax(axis=0)
    return np.asarray(which[(right == best[:, None]).mean(axis=1) >= SURE])


@dataclass(frozen=True)
class Stage:
    position: Position
    terminal: Terminal
    outlook: Outlook
    sure_on: Array
    good: Array
    """(truths, futures): whether the boldest decision is the right one."""
    true_oe: Array
    totals: Array

    @classmethod
    def of(cls, position: Position, terminal: Terminal, outlook: Outlook, batches: list[Runs]) -> "Stage":
        paths, settled, *rest = zip(*batches, strict=True)
        sure_on, true_merit, true_oe, totals = (np.concatenate(arrays, axis=-1) for arrays in rest)
        outlook = replace(
            outlook,
            valuing=Paths.joined(paths),
            settled=Belief(*(np.concatenate(arrays, axis=-1) for arrays in zip(*settled, strict=True))),
            replicate=np.tile(np.repeat(np.arange(REPLICATES), BATCH), len(batches)),
        )
        right = terminal.payoffs.intrinsic(true_merit).argmax(axis=0)
        return cls(
            position,
            terminal,
            outlook,
            sure_on,
            right == terminal.payoffs.names.index(position.event.boldest),
            true_oe,
            totals,
        )

    def courses(self) -> dict[str, tuple[str, Course]]:
        event, outlook, terminal = self.position.event, self.outlook, self.terminal
        paths, count = outlook.valuing, len(self.sure_on)
        spent = outlook.spent(event, paths)

        def course(stops: Array | int) -> Course:
            return follow(terminal, outlook, np.broadcast_to(stops, count), spent)

        now = Course(np.zeros(REPLICATES), 0.0, np.full(count, -1), np.zeros(count), np.full(count, terminal.best))
        fixed = [course(evening) for evening in range(len(spent))]
        learned, myopic = (course(outlook.stops(outlook.rule(event, myopic=flag), paths)) for flag in (False, True))
        best_fixed = max(now, *fixed, key=lambda option: option.gain)
        courses = {
            "sequential": max(now, learned, fixed[0], fixed[-1], key=lambda option: option.gain),
            "one_day_look_ahead": myopic if fixed[0].gain > 0 else now,
            "sure_95": now if 1 - terminal.chance_wrong >= SURE else course(self.sure_on),
            "best_fixed_length": best_fixed,
            "whole_plan": fixed[-1],
        }
        named = labels(event, int(best_fixed.stops[0]) + 1)
        tested = {name: (named[name], course) for name, course in courses.items()}
        return tested | self._classical(spent) | {"decide_now": (named["decide_now"], now)}

    def _classical(self, spent: Array) -> dict[str, tuple[str, Course]]:
        event, names = self.position.event, self.terminal.payoffs.names
        if not self.totals.size or not (hypotheses := RateHypotheses.of(event)):
            return {}

        def course(stops: Array, passes: Array) -> Course:
            decisions = np.where(passes, names.index(event.boldest), names.index(event.safest))
            return follow(self.terminal, self.outlook, stops, spent, decisions)

        evidence = hypotheses.evidence(*self.totals)
        stops = np.logical_and.accumulate(np.abs(evidence[:-1]) < WALD_BOUND).sum(axis=0)
        counts = np.cumsum([len(day.settings) for (day,) in self.outlook.simulator.menu if day])
        step, limit, label = hypotheses.fixed_size(counts)
        passes = hypotheses.passes(limit, counts[step - 1], *self.totals[:, step - 1])
        return {
            "wald_sprt": (wald_label(hypotheses.words), course(stops, evidence[stops, np.arange(len(stops))] > 0)),
            "fixed_size": (label, course(np.full(len(stops), step - 1), passes)),
        }

    def loss(self, course: Course) -> Estimate:
        losses = self.terminal.perfect_information - self.terminal.utilities[self.terminal.best] - course.gains
        return Estimate(value=losses.mean(), se=float(np.hypot(standard_error(losses), course.resolution)))

    def result(self, label: str, course: Course) -> RuleResult:
        names, days = self.terminal.payoffs.names, course.stops + 1
        accepted = np.broadcast_to(course.decisions == names.index(self.position.event.boldest), self.good.shape)
        shares = np.bincount(course.decisions, minlength=len(names)) / len(days)
        counts = np.bincount(days, minlength=len(self.outlook.simulator.menu) + 1)
        return RuleResult(
            label=label,
            loss=self.loss(course),
            days=Tally(**dict(Range.of(days)), most=days.max()),
            spend=Tally(**dict(Range.of(course.spends)), most=course.spends.max()),
            stops_after=(counts / len(days)).tolist(),
            spend_after=(np.bincount(days, course.spends, len(counts)) / np.maximum(counts, 1)).tolist(),
            decisions={name: shares[names.index(name)] for name in self.position.event.decisions},
            accepts_bad=None if self.good.all() else accepted[~self.good].mean(),
            rejects_good=(~accepted[self.good]).mean() if self.good.any() else None,
            accept_curve=self.by_true_oe(accepted),
        )

    def by_true_oe(self, values: Array) -> list[float]:
        """Means over equal shares of the truths, from the lowest OE to the highest."""
        ranked = values.ravel()[np.argsort(self.true_oe.ravel(), kind="stable")]
        return [float(share.mean()) for share in np.array_split(ranked, OE_BINS)]
