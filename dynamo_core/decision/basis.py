"""Which build an assessment covers, and what else it rests on."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from dynamo_core.event import Event, Trials
from dynamo_core.event.builds import builds_in


class Basis(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    current: str
    trials: int
    """Of the current build."""
    others: dict[str, int]
    """Each other build's trials. Those that name no build are under ""."""
    weight: float
    """Of each of those trials."""
    later: list[str]
    """The other builds that were first tested after the current one."""

    @classmethod
    def of(cls, event: Event, trials: Trials) -> Self | None:
        builds = builds_in(event, trials)
        if not (current := event.builds.current if event.builds else "".join(build.name for build in builds)):
            return None
        judged = next((build for build in builds if build.is_named(current)), None)
        return cls(
            current=current,
            trials=judged.trials if judged else 0,
            others={build.name: build.trials for build in builds if build is not judged},
            weight=event.builds.weight if event.builds else 1.0,
            later=[build.name for build in builds if judged and build.first > judged.first],
        )
