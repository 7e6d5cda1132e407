"""What a draft's prior implies before any trial."""

from dataclasses import dataclass

import numpy as np

from dynamo_core.decision import Position, Status
from dynamo_core.event import Event, no_trials
from dynamo_core.knowledge import Array
from dynamo_core.service.jobs import Job
from dynamo_core.service.situation import Situation
from dynamo_core.service.workspace import Workspace

DRAWS = 8000
MOST_DRAWN = 12


@dataclass(frozen=True)
class PriorPreview:
    status: Status
    predicted: dict[int, Array]
    """Outcomes of further trials, for the first few cases of each outcome."""


def prior_preview(workspace: Workspace, event: Event) -> Job[PriorPreview]:
    def run(_job: Job[PriorPreview]) -> PriorPreview:
        position, rng = Position.of(event), np.random.default_rng(0)
        cases = [case for name in event.outcomes for case in event.cases_of([name])[:MOST_DRAWN]]
        return PriorPreview(position.status, {case: position.knowledge.predict(case, DRAWS, rng) for case in cases})

    return workspace.studies.ensure(("prior", Situation(event, no_trials(event)).fingerprint), run)
