"""Event files to start from."""

from typing import NamedTuple

from dynamo_core.errors import DynamoError
from dynamo_core.paths import EXAMPLES

from .draft import Draft

FOLDER = EXAMPLES.with_name("templates")
PLAN_FILE, PLAN_SIZE = "plan.csv", (8, 12)


class Template(NamedTuple):
    title: str
    example: str


TEMPLATES = {
    "accuracy": Template("Accuracy", "An error that grows with range: 80% of fixes within 50 m."),
    "measurement": Template("A measurement", "Endurance, speed or weight: 90% of runs last 40 minutes."),
    "conditions": Template("Hit or miss, by conditions", "Detection that depends on target, light and range."),
    "hit-miss": Template("Plain hit or miss", "A few costly shots, all alike: 75% must hit."),
    "miss-distance": Template("Miss distance", "Shots about an aim point: a CEP of 10 m."),
    "reliability": Template("Reliability", "Units run until they fail: an MTBF of 150 hours."),
    "detect-measure": Template("Detect, then measure", "First find the target, then locate it within 20 m."),
}


def from_template(name: str) -> Draft:
    if name not in TEMPLATES:
        raise DynamoError("There is no such template.")
    return with_plan(Draft((FOLDER / f"{name}.toml").read_text(encoding="utf-8")))


def with_plan(draft: Draft) -> Draft:
    draft.balanced = {plan.file: list(PLAN_SIZE) for plan in draft.event.plans.values()}
    return draft
