"""What a revision of the definition would do to the verdict."""

from dynamo_core.decision import Assessment
from dynamo_core.event import Event
from dynamo_core.figures import words
from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import capitalised, money, percent


def effect_table(old: Event, before: Assessment, new: Event, after: Assessment) -> Table:
    was, now = _figures(old, before), _figures(new, after)
    return Table(["", "Before", "After"], [[label, was.get(label, ""), now.get(label, "")] for label in now | was])


def _figures(event: Event, assessment: Assessment) -> dict[str, str]:
    advice, plan = words.advice(event, assessment), assessment.best_plan
    worths = assessment.decisions | ({"continue": assessment.plans[plan].sequential.value} if plan else {})
    return {
        "Advice": advice.headline if assessment.continue_priced else f"If you stop now: {assessment.recommendation}",
        "OE": percent(assessment.oe.mean, 1),
        "Requirements": words.cases_met(assessment),
        **{f"{capitalised(name)} is worth": money(worth, event.currency) for name, worth in worths.items()},
    }
