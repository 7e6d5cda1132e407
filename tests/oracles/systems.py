"""Many possible systems under test, for any model, from the event file's definitions and none of the product's code.

Drawn from the prior and weighted by their likelihood, they are a posterior by brute force. The one factor is `load`.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import betaincinv, expit, gammaincinv, log_expit, logit, logsumexp, ndtr, ndtri, softmax, stdtr

from . import stages, utility

WIDTH = 8  # uniforms for each outcome
POWERS = {"rayleigh": 2, "exponential": 1}


def normal_nodes(count):
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return zip(nodes, weights / weights.sum(), strict=True)


class Part(NamedTuple):
    """One outcome's parameters, with the systems on the last axis."""

    table: dict
    intercept: np.ndarray  # or logit p, or ln λ
    slope: np.ndarray
    sigma: np.ndarray
    tau: np.ndarray
    shares: np.ndarray  # of the misses, by stage

    @classmethod
    def from_prior(cls, table, uniforms):
        prior, (first, second, third, fourth, *rest) = table["prior"], uniforms
        slope, scale = 0 * first, 1 + 0 * first
        if table["model"] == "bernoulli":
            intercept = logit(betaincinv(prior["a"], prior["b"], first))
        elif table["model"] == "rayleigh":
            weight = prior["sigma_weight"]
            intercept = np.log(gammaincinv(weight, first) / (2 * weight * prior["sigma"] ** 2))
        elif table["model"] == "exponential":
            intercept = np.log(gammaincinv(prior["weight"], first) / (prior["weight"] * prior["mean"]))
        else:
            if weight := prior.get("sigma_weight"):
                scale = np.sqrt(weight / (2 * gammaincinv(weight / 2, third)))
            means = np.array([[prior["mean"].get(name, 0)] for name in ("intercept", "load")])
            intercept, slope = means + scale * prior["sd"]["default"] * ndtri([first, second])
        gammas = -np.log(rest[: len(table.get("stages", ())) or 1])
        tau = table.get("day_shift", 0) * ndtri((1 + fourth) / 2)
        return cls(table, intercept, slope, scale * prior.get("sigma", 1), tau, gammas / gammas.sum(axis=0))

    @property
    def hit_miss(self):
        return self.table["model"] in ("bernoulli", "logistic")

    def location(self, load, shift):
        """`shift` is the day's, in standard deviations."""
        return self.intercept + self.slope * (load / 25 - 1) + self.tau * shift

    def below(self, value, location):
        if power := POWERS.get(self.table["model"]):
            return -np.expm1(-np.exp(location) * value**power)
        z = (self._scaled(value) - location) / self.sigma
        return stdtr(self.table["tails"], z) if "tails" in self.table else ndtr(z)

    def chance(self, case, load):
        """Of meeting a case, on a new day."""
        total = 0
        for shift, weight in normal_nodes(9 if "day_shift" in self.table else 1):
            location = self.location(load, shift)
            if self.hit_miss:
                total += weight * expit(location)
                continue
            total += weight * (self.below(case["at_most"], location) if "at_most" in case else 1)
            total -= weight * (self.below(case["at_least"], location) if "at_least" in case else 0)
        return total

    def simulated(self, location, rng):
        if self.hit_miss:
            return 1.0 * (rng.random(location.shape) < expit(location))
        if power := POWERS.get(self.table["model"]):
            return rng.exponential(np.exp(-location)) ** (1 / power)
        tails = self.table.get("tails")
        y = location + self.sigma * (
            rng.standard_t(tails, location.shape) if tails else rng.normal(size=location.shape)
        )
        return np.exp(y) if self.table["model"] == "lognormal" else y

    def log_likelihood(self, values, sides, location):
        """(values, systems), up to a constant. A value that was not measured is NaN."""
        logs, exact = np.zeros((len(values), len(location))), (sides == 0) & ~np.isnan(values)
        y = values[exact, None]
        if self.hit_miss:
            logs[exact] = np.where(y, log_expit(location), log_expit(-location))
        elif power := POWERS.get(self.table["model"]):
            logs[exact] = location - np.exp(location) * y**power
        else:
            squares, tails = np.square((self._scaled(y) - location) / self.sigma), self.table.get("tails")
            logs[exact] = -((tails + 1) * np.log(1 + squares / tails) if tails else squares) / 2 - np.log(self.sigma)
        for value, side in set(zip(values[sides != 0], sides[sides != 0], strict=True)):
            beyond = (side > 0) - side * self.below(value, location)
            logs[(values == value) & (sides == side)] = np.log(np.maximum(beyond, 1e-300))
        return logs

    def _scaled(self, value):
        return np.log(value) if self.table["model"] == "lognormal" else value


class Systems(NamedTuple):
    tables: dict
    parts: dict

    @classmethod
    def from_prior(cls, tables, count, rng):
        outcomes = tables["outcomes"]
        uniforms = stats.qmc.Sobol(WIDTH * len(outcomes), rng=rng).random(count).T.clip(1e-12)
        shared = zip(outcomes.items(), uniforms.reshape(WIDTH, len(outcomes), -1).swapaxes(0, 1), strict=True)
        return cls(tables, {name: Part.from_prior(table, own) for (name, table), own in shared})

    def __len__(self):
        return len(next(iter(self.parts.values())).sigma)

    def take(self, chosen):
        parts = {name: Part(p.table, *(values[..., chosen] for values in p[1:])) for name, p in self.parts.items()}
        return Systems(self.tables, parts)

    def oe(self):
        """(cases, systems)"""
        nodes, weights = np.polynomial.legendre.leggauss(10)
        loads, found = 25 * (1 + nodes[:, None]), []
        for case in self.tables["requirements"]:
            part = self.parts[case["outcome"]]
            detected = self.parts[part.table["given"]].chance({}, loads) if "given" in part.table else 1
            found.append(weights @ (detected * part.chance(case, loads)) / 2)
        return np.array(found)

    def repaired(self, oe, stage):
        """Each case's OE if a stage always passed."""
        parts = [self.parts[case["outcome"]] for case in self.tables["requirements"]]
        return [
            stages.repaired(p, part.shares, names.index(stage))
            if stage in (names := part.table.get("stages", ()))
            else p
            for p, part in zip(oe, parts, strict=True)
        ]

    def merit(self, oe):
        cases = self.tables["requirements"]
        scores = np.array([utility.score(self.tables, case, p) for case, p in zip(cases, oe, strict=True)])
        return scores.prod(axis=0) if self.tables["utility"]["roll_up"] == "all" else scores.mean(axis=0)

    def worths(self, oe):
        """(decisions, systems): the utilities with the truth known."""
        merit, found = self.merit(oe), []
        for decision in self.tables["decisions"].values():
            chance = decision.get("repair_chance", 0)
            mended = self.merit(self.repaired(oe, decision.get("repairs_stage")))
            span = decision["if_meets"] - decision["if_fails"]
            found.append(decision["if_fails"] + span * (merit + chance * (mended - merit)))
        return np.array(found)

    def trial(self, load, shifts, limits, rng):
        """One trial of each system, as columns. `shifts` is (outcomes, systems), and `limits` is by outcome."""
        columns = {"load": load}
        for (name, part), shift in zip(self.parts.items(), shifts, strict=True):
            y = part.simulated(part.location(load, shift), rng)
            columns[name] = y.clip(*limits.get(name, (None, None)))
            if name in limits:
                columns[f"{name}:censored"] = np.sign(y - columns[name])
            if names := part.table.get("stages"):
                failed = (rng.random(len(y)) > np.cumsum(part.shares, axis=0)[:-1]).sum(axis=0)
                columns["stage"] = np.where(y == 0, np.array(names)[failed], "")
            if given := part.table.get("given"):
                columns[name][columns[given] == 0] = np.nan
                columns.get(f"{name}:censored", y)[columns[given] == 0] = 0
        return columns

    def log_likelihood(self, name, trial, shift):
        """(results, systems): of one outcome, in a trial whose columns may each hold many results."""
        part, values = self.parts[name], np.atleast_1d(trial[name]).astype(float)
        sides = np.broadcast_to(trial.get(f"{name}:censored", 0), values.shape)
        logs = part.log_likelihood(values, sides, part.location(trial["load"], shift))
        for stage, share in zip(part.table.get("stages", ()), part.shares, strict=False):
            logs[np.atleast_1d(trial["stage"]) == stage] += np.log(share)
        return logs

    def posterior(self, days, nodes=25):
        """Each system's weight. `days` are pairs: a day's trials, and the power to which their likelihood is raised."""
        logs = np.zeros(len(self))
        for trials, power in days:
            rows = trials.to_dict("records")
            for name, part in self.parts.items():
                by_shift = [
                    np.log(weight) + sum(self.log_likelihood(name, row, shift)[0] for row in rows)
                    for shift, weight in normal_nodes(nodes if "day_shift" in part.table else 1)
                ]
                logs += power * logsumexp(by_shift, axis=0)
        return softmax(logs)
