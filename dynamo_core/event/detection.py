"""Detect, then measure: an outcome that is `given` a hit/miss outcome exists only when that one is a hit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .definition import Event
from .names import hint
from .outcomes import Regression
from .suitability import Fault


def detection_faults(event: Event) -> Iterator[Fault]:
    detectors = [name for name, outcome in event.outcomes.items() if outcome.hit_miss]
    for name, outcome in event.outcomes.items():
        key, given = f"outcomes.{name}.given", outcome.given
        if given is None:
            continue
        if not isinstance(outcome, Regression):
            yield (
                key,
                f'Only a "normal" or "lognormal" outcome can depend on a detection, and this is "{outcome.model}".',
            )
        elif given not in event.outcomes:
            yield key, f"'{given}' is not an outcome. {hint(given, detectors or event.outcomes)}"
        elif given not in detectors:
            yield key, f'\'{given}\' is not a hit or a miss. Name an outcome whose model is "bernoulli" or "logistic".'


def undetected(event: Event, outcome: str, trials: pd.DataFrame) -> Any:
    """Which trials have no value of an outcome because its detector missed."""
    given = event.outcomes[outcome].given
    return np.zeros(len(trials), dtype=bool) if given is None else trials[given].to_numpy() == 0


def unfounded(event: Event, trials: pd.DataFrame) -> Iterator[tuple[str, str, Any]]:
    """Each measurement and detector for which some trials have a value but no hit, and which trials those are."""
    for name, outcome in event.outcomes.items():
        if outcome.given and (rows := trials[name].notna().to_numpy() & (trials[outcome.given].to_numpy() != 1)).any():
            yield name, outcome.given, rows
