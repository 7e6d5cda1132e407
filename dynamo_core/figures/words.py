"""An assessment in plain words, the same on a screen, in a terminal and in a report."""

from dataclasses import dataclass

from dynamo_core.decision import Assessment, Evening, Status
from dynamo_core.event import CONTINUE, Event, Requirement, Trials, day_label, days_of

from .formats import capitalised, counted, listed, money, number, percent, stated_percent

FAR_FROM_REQUIRED = 0.05
_GERUNDS = {"accept": "accepting", "reject": "rejecting", "rework": "reworking", CONTINUE: "going on"}


@dataclass(frozen=True)
class Advice:
    lead_in: str
    headline: str
    reason: str
    cautions: tuple[str, ...]


def advice(event: Event, assessment: Assessment) -> Advice:
    choice, margin = assessment.recommendation, money(assessment.margin.value, event.currency)
    cautions = tuple(filter(None, [_close_call(event, assessment), _failing(assessment), _far_off(event, assessment)]))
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
    extra = money(assessment.perfect_information - assessment.decisions[choice], event.currency)
    reason += f" Perfect information would add {extra}. {_why_unpriced(event, assessment)}"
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
    worth = money(now.decisions[best] - before.decisions[best], event.currency, signed=True)
    same = before.recommendation == now.recommendation
    return f"{oe}, {best} {worth}, {'same advice' if same else f'advice changed from {before.recommendation}'}"


def cases_met(status: Status) -> str:
    met = len(status.cases) - len(status.failing_cases)
    if len(status.cases) == 1:
        return f"{percent(next(iter(status.cases.values())).probability_met)} likely to meet the requirement"
    return f"{met} of {len(status.cases)} cases likely met"


def requirement(event: Event, case: Requirement) -> str:
    bound = f"{'at most' if case.at_least is None else 'at least'} {number(case.threshold, 6)}"
    return f"{event.outcome_of(case)} {bound} in {stated_percent(case.probability)} of trials"


def required_oe(event: Event) -> float:
    cases = event.requirements
    return sum(case.weight * case.probability for case in cases) / sum(case.weight for case in cases)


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


def _why_unpriced(event: Event, assessment: Assessment) -> str:
    if event.limits.max_trials is not None and assessment.trials >= event.limits.max_trials:
        return f"The limit of {counted(event.limits.max_trials, 'trial')} is reached."
    return "No planned day is left: add a plan to price more." if event.plans else "Add a plan to price more testing."
