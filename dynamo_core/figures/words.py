"""An assessment in plain words, the same on a screen, in a terminal and in a report."""

import math
from dataclasses import dataclass, replace

from dynamo_core.decision import Assessment, Evening, Status
from dynamo_core.event import CONTINUE, Event, Requirement, Trials, day_label, days_of

from .basis import basis, build_cautions
from .formats import capitalised, counted, listed, money, number, percent, stated_percent

FAR_FROM_REQUIRED = 0.05
NOTICEABLE = 3e-4  # of the stake: a simulated utility is no more precise
_GERUNDS = {"accept": "accepting", "reject": "rejecting", "rework": "reworking", CONTINUE: "going on"}


@dataclass(frozen=True)
class Advice:
    lead_in: str
    headline: str
    reason: str
    cautions: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    label: str
    median: float
    low: float
    high: float

    @property
    def estimate(self) -> str:
        return f"{self.label} {_bounded(self.median)}"

    @property
    def interval(self) -> str:
        return f"{_bounded(self.low)} to {_bounded(self.high)}"


def advice(event: Event, assessment: Assessment) -> Advice:
    said = _advice(event, assessment)
    reason, cautions = " ".join([said.reason, *basis(event, assessment)]), (*build_cautions(assessment), *said.cautions)
    return replace(said, reason=reason, cautions=cautions)


def _advice(event: Event, assessment: Assessment) -> Advice:
    choice, margin = assessment.recommendation, money(assessment.margin.value, event.currency)
    doubts = [_close_call(event, assessment), _failing(assessment), _far_off(event, assessment)]
    cautions = tuple(filter(None, [*doubts, _alethophobia(event, assessment)]))
    if choice == CONTINUE:
        plan = assessment.plans[assessment.best_plan or ""]
        under = f" with the next day of “{plan.next_day_plan}”" if len(assessment.plans) > 1 else ""
        reason = (
            f"Going on{under} is worth {margin} more than {doing(assessment.runner_up)} now, after test costs. "
            f"The next {event.step_name} costs {money(plan.next_day_cost, event.currency)}."
        )
        return Advice("Advice", "Continue testing", reason, cautions)
    reason = f"{capitalised(doing(choice))} now is worth {margin} more than {doing(assessment.runner_up)}."
    if assessment.continue_priced:
        worth = "" if assessment.runner_up == CONTINUE else " More testing would not repay its cost."
        return Advice("Advice", f"Stop testing: {choice}", reason + worth, cautions)
    extra = assessment.perfect_information - assessment.decisions[choice]
    effect = f"{'add' if extra >= 0 else 'take off'} {money(abs(extra), event.currency)}"
    reason += f" Perfect information would {effect}. {_why_unpriced(event, assessment)}"
    return Advice("Best decision if you stop now; further testing is not priced", capitalised(choice), reason, cautions)


def doing(choice: str) -> str:
    return _GERUNDS.get(choice.lower(), f"choosing “{choice}”")


def as_of(trials: Trials) -> str:
    if trials.empty:
        return "No trials yet: this is the prior alone"
    days = days_of(trials)
    return f"As of {day_label(days[-1])}, {counted(len(trials), 'trial')}" if days else counted(len(trials), "trial")


def change(event: Event, before: Evening, now: Assessment) -> str:
    since = "the start" if before.day is None else day_label(before.day)
    return f"Since {since}: {difference(event, before.assessment, now)}"


def difference(event: Event, before: Assessment, now: Assessment) -> str:
    best = max(now.decisions, key=lambda name: abs(now.decisions[name] - before.decisions[name]))
    points = round(100 * (now.oe.mean - before.oe.mean), 1)
    oe = f"OE {'up' if points > 0 else 'down'} {counted(abs(points), 'point')}" if points else "OE unchanged"
    if stated_reading(event) and (old := reading(event, before)) and (new := reading(event, now)):
        oe = f"{old.estimate} → {_bounded(new.median)}"
    worth = money(round(now.decisions[best] - before.decisions[best], 2), event.currency, signed=True)
    same = before.recommendation == now.recommendation
    return f"{oe}, {best} {worth}, {'same advice' if same else f'advice changed from {before.recommendation}'}"


def cases_met(status: Status) -> str:
    met = len(status.cases) - len(status.failing_cases)
    if len(status.cases) == 1:
        return f"{percent(next(iter(status.cases.values())).probability_met)} likely to meet the requirement"
    return f"{met} of {len(status.cases)} cases likely met"


def requirement(event: Event, case: Requirement) -> str:
    name, share = event.outcome_of(case), f"in {stated_percent(case.probability)} of trials"
    if case.threshold is None:
        return f"a hit {share}" + (f" ({name})" if len(event.outcomes) > 1 else "")
    if (outcome := event.outcomes[name]).given:
        name = f"a detection with {name}"
    if case.two_sided:
        return f"{name} from {' to '.join(number(bound, 6) for bound in case.bounds.values())} {share}"
    side = "at most" if case.at_least is None else "at least"
    if case.stated_as:
        return f"{outcome.reading_label} {side} {number(case.threshold, 6)} ({name})"
    level = outcome.reading(case, case.probability)
    same = f" ({outcome.reading_label} {side} {number(level)})" if level else ""
    return f"{name} {side} {number(case.threshold, 6)} {share}{same}"


def reading(event: Event, status: Status, name: str | None = None) -> Reading | None:
    """The result as an MTBF or a CEP, for the outcomes that have one. By default, of the first outcome."""
    outcome = event.outcomes[name := name or next(iter(event.outcomes))]
    if outcome.reading_label is None:
        return None
    found = status.outcomes[name][outcome.reading_label.lower()]
    values = [math.inf if found[key] is None else found[key] for key in ("median", "low", "high")]
    return Reading(outcome.reading_label, *values)


def reading_sentence(event: Event, status: Status, *names: str) -> str | None:
    """For the named outcomes, or else for all."""
    found = {name: reading(event, status, name) for name in names or event.outcomes}
    return " ".join(f"{r.estimate} ({name}); 80% sure it is {r.interval}." for name, r in found.items() if r) or None


def stated_reading(event: Event) -> Requirement | None:
    """The event's one requirement, if it was stated as an MTBF or a CEP: results then lead with that, not with OE."""
    case, *others = event.requirements
    return case if case.stated_as and not others else None


def oe_meaning(event: Event) -> str:
    """What OE is, where the event never spoke of a share of trials."""
    if (case := stated_reading(event)) is None or case.threshold is None:
        return ""
    which = "shots within" if case.at_least is None else "runs that outlast"
    return f"OE is the share of {which} {number(case.threshold, 6)}."


def required_oe(event: Event) -> float:
    cases = event.requirements
    return sum(case.weight * case.probability for case in cases) / sum(case.weight for case in cases)


def required_text(event: Event) -> str:
    """Where the cases need different shares, nobody stated this figure, and reaching it is not meeting them."""
    alike = len({case.probability for case in event.requirements}) == 1
    return f"{'' if alike else 'avg. '}{stated_percent(required_oe(event))}"


def shown_break_even(event: Event, assessment: Assessment) -> float | None:
    """Where the money breaks even, for the shapes that ignore the required probability."""
    return None if event.utility.shape in ("soft", "step") else assessment.break_even_oe


def _close_call(event: Event, assessment: Assessment) -> str:
    if not assessment.close_call:
        return ""
    error = money(3 * assessment.margin.se, event.currency, digits=2)
    return f"Close call: the margin is within simulation error (±{error}), so either choice is reasonable."


def _failing(assessment: Assessment) -> str:
    if assessment.recommendation == CONTINUE or not (failing := assessment.failing_cases):
        return ""
    return f"Probably failing: {listed(failing)}."


def _far_off(event: Event, assessment: Assessment) -> str:
    even, required = shown_break_even(event, assessment), required_oe(event)
    if even is None or abs(even - required) <= FAR_FROM_REQUIRED:
        return ""
    return (
        f"The money breaks even at an OE of {percent(even)}, far from the required {stated_percent(required)}: "
        f"the {event.utility.shape} utility ignores the requirement."
    )


def _alethophobia(event: Event, assessment: Assessment) -> str:
    costs = assessment.cost_of_imprecision
    worst = min(costs, key=lambda name: costs[name], default=None)
    if worst is None or event.utility.construction == "intrinsic" or costs[worst] >= -NOTICEABLE * event.stake:
        return ""
    excess = money(-costs[worst], event.currency)
    return (
        f"This utility punishes learning (alethophobia): it rates {doing(worst)} {excess} "
        "above what the truth would justify on average. The intrinsic construction does not."
    )


def _bounded(value: float) -> str:
    return number(value) if math.isfinite(value) else "∞"


def _why_unpriced(event: Event, assessment: Assessment) -> str:
    if event.limits.max_trials is not None and assessment.trials >= event.limits.max_trials:
        return f"The limit of {counted(event.limits.max_trials, 'trial')} is reached."
    return "No planned day is left: add a plan to price more." if event.plans else "Add a plan to price more testing."
