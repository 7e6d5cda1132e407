"""Simulated test events, with the exact posterior of every evening, over a population of possible systems.

Each event's truth is one of the population. So the weights are exact, and the expected worth of any decision that
depends only on the trials is unbiased for its true worth.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, softmax

from .systems import Systems


class Events(NamedTuple):
    utilities: np.ndarray  # (today and each evening, events, decisions)
    regrets: np.ndarray  # (today and each evening, events): what knowing the truth would add
    oe: np.ndarray  # (today and each evening, events, cases): its mean, and then the chance that it is met
    met: np.ndarray
    days: list
    """Each day's trials, as columns over the events."""

    @classmethod
    def simulated(cls, model, count, population, rng):
        """Every event runs the whole of the baseline plan."""
        systems = Systems.from_prior(model.tables, population, rng)
        oe, weights = systems.oe(), systems.posterior(model.past)
        worths, met = systems.worths(oe), oe >= [[case["probability"]] for case in model.tables["requirements"]]
        figures, order = np.vstack([worths, worths.max(axis=0), oe, met]).T, np.argsort(worths[0])
        levels = rng.permutation(np.arange(count) + rng.random()) / count
        truths, logs = order[np.cumsum(weights[order]).searchsorted(levels)], np.log(weights + 1e-300)
        logs, beliefs, days = np.tile(logs, (count, 1)), [np.tile(weights @ figures, (count, 1))], []
        for settings in model.days():
            shifts = rng.standard_normal((len(systems.parts), population))
            days.append([systems.take(truths).trial(x, shifts[:, truths], model.limits, rng) for x in settings["load"]])
            for trial in days[-1]:
                for name, shift in zip(systems.parts, shifts, strict=True):
                    logs += systems.log_likelihood(name, trial, shift)
            beliefs.append(softmax(logs, axis=1) @ figures)
        utilities, informed, oe, met = np.split(np.array(beliefs), np.cumsum([len(worths), 1, len(oe)]), axis=-1)
        return cls(utilities, informed[..., 0] - utilities.max(axis=-1), oe, met, days)

    def trials(self, event, day):
        return pd.DataFrame([{k: v[event] if np.ndim(v) else v for k, v in trial.items()} for trial in self.days[day]])

    def stops(self, worth_a_day):
        """The days run by a plain rule: go on while knowing the truth would add more than this."""
        going = self.regrets[1:-1] > worth_a_day
        return 1 + np.cumprod(going, axis=0).sum(axis=0)

    def earned(self, days, cost, chosen=None):
        """By events that stop after so many days, on the best decision or the one `chosen`.

        Utilities are martingales. Taking off each step, at a guess of how likely each decision is to be the last,
        removes most of the noise and none of the mean.
        """
        events, steps = np.arange(len(days)), np.diff(self.utilities, axis=0)
        last = self.utilities[days, events]
        paid = last.max(axis=-1) if chosen is None else last[events, chosen]
        before = self.utilities[:-1]
        lags = (before - before.max(axis=-1, keepdims=True)) / (2 * self.regrets[:-1, :, None] + 0.3 * steps[0].std())
        likely = ndtr(lags) / ndtr(lags).sum(axis=-1, keepdims=True)
        return paid - days * cost - np.cumsum((likely * steps).sum(axis=-1), axis=0)[days - 1, events]
