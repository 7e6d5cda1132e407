"""The builds of the system that the trials were run on, and how much each trial says of the one being judged.

A trial with no build belongs to the build named "". Names are compared as columns are: letter case and spacing aside.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError

from .definition import Builds, Event
from .names import BUILD, DAY, fold


class Build(NamedTuple):
    name: str
    trials: int
    first: int
    """The place of its first test day among all of them, or -1 if it has trials with no day."""
    last: int

    def is_named(self, name: str) -> bool:
        return fold(self.name) == fold(name)


def tracks_builds(event: Event) -> bool:
    """Not where the model itself reads a column of that name."""
    return BUILD not in map(fold, (*event.factors, *event.outcomes))


def build_names(event: Event, trials: pd.DataFrame) -> pd.Series:
    """Each trial's build, in one spelling for each."""
    if BUILD not in trials or not tracks_builds(event):
        return pd.Series("", index=trials.index, dtype="str")
    names = trials[BUILD].astype("str").fillna("")
    spellings = {fold(name): name.strip() for name in sorted(names.unique(), reverse=True)}
    return names.map({name: spellings[fold(name)] for name in names.unique()}).astype("str")


def builds_in(event: Event, trials: pd.DataFrame) -> list[Build]:
    """In the order in which they were first tested."""
    days = pd.Series(pd.factorize(trials[DAY], sort=True)[0])
    groups = days.groupby(build_names(event, trials).to_numpy())
    builds = (Build(str(name), len(own), int(own.min()), int(own.max())) for name, own in groups)
    return sorted(builds, key=lambda build: (build.first, build.last, build.name))


def build_weights(event: Event, trials: pd.DataFrame) -> Any:
    """Each trial's weight. Refuses to pool several builds unless the event says so."""
    names = build_names(event, trials)
    if event.builds:
        current = [name for name in names.unique() if fold(name) == fold(event.builds.current)]
        return np.where(names.isin(current), 1.0, event.builds.weight)
    if names.nunique() > 1:
        raise DynamoError(
            f"The trials are of several builds ({named(sorted(names.unique()))}). Say which is being judged, and "
            "whether to pool, discount or drop the others: under [builds] in the event file, with `dynamo builds`, "
            "or on the Upload page."
        )
    return np.ones(len(trials))


def as_it_was(event: Event, trials: pd.DataFrame, choices: Sequence[Builds] = ()) -> Event:
    """The event on an earlier evening, when the build being judged was the one last tested.

    `choices` are the event's past `[builds]`, oldest first.
    """
    if event.builds is None:
        return event
    builds, current = builds_in(event, trials), event.builds.current
    if len(builds) < 2:
        return event.model_copy(update={"builds": None})
    latest = max(builds, key=lambda build: (build.last, build.is_named(current), build.first))
    stated = (choice for choice in reversed([*choices, event.builds]) if latest.is_named(choice.current))
    return event.model_copy(update={"builds": next(stated, event.builds.model_copy(update={"current": latest.name}))})


def named(names: Sequence[str]) -> str:
    return ", ".join(name or "unnamed" for name in names)
