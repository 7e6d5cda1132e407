"""Valid events at the edges, drawn from a seed. Their trials are simulated."""

import random
from typing import NamedTuple

import tomlkit

from dynamo_core.event.outcomes import MODELS
from dynamo_core.intake import Upload, read_definition, read_upload

MAGNITUDES = (1e-30, 1e-12, 1e-3, 1e4, 1e12, 1e29)
ANSWERS = {"decimal": "point", "repeats": "add"}
LINEAR = ("normal", "lognormal", "logistic")


class Files(NamedTuple):
    tables: dict
    plan: str
    trials: str

    @property
    def definition(self):
        return Upload("event.toml", tomlkit.dumps(self.tables).encode()), [Upload("plan.csv", self.plan.encode())]

    @property
    def upload(self):
        return Upload("trials.csv", self.trials.encode())

    def read(self):
        event = read_definition(*self.definition, ANSWERS)
        reading = read_upload(event, self.upload, ANSWERS)
        assert reading.ready, reading
        return event, reading.trials


class Dice(random.Random):
    """Each choice is the usual one, except now and then."""

    def __init__(self, seed, oddness):
        super().__init__(seed)
        self.oddness = oddness

    def usually(self, usual, *odd):
        return self.choice(odd) if self.random() < self.oddness else usual

    def size(self, usual):
        """Anything above zero that an event file allows."""
        return min(max(self.usually(usual, usual * 1e-6, usual * 1e6, *MAGNITUDES), 1e-30), 1e30)


def extreme(seed, model=None, oddness=0.15):
    dice = Dice(seed, oddness)
    model, unit = model or MODELS[seed % len(MODELS)], dice.choice([1.0, 1.0, *MAGNITUDES])
    span = dice.usually([0.0, 10.0], [0.0, 1e-30], [-1e30, 1e30], [1e9, 1e9 + 1e-3])
    tables = {"name": "Extreme", "requirements": _cases(dice, model, unit), "utility": _utility(dice, model)}
    tables |= {"outcomes": {"y": _outcome(dice, model, unit)}, **_money(dice, model, unit)}
    settings = [[]]
    if model in LINEAR:
        tables["factors"] = {"mode": {"levels": ["A", "B"], "profile": [dice.usually(1.0, 0.0, 1e30), 1.0]}}
        tables["factors"]["x"] = {"range": span}
        settings = dice.usually([["A", span[0]], ["B", span[1]], ["B", span[0]]], [["A", span[0]]], [["B", 1e20]])
    if model not in LINEAR and not tables["costs"]["per_day"] and dice.random() < 0.7:
        tables["limits"]["max_trials"] = dice.choice([1, 8, 20])
    elif dice.usually(True, False):
        tables["plans"] = {"main": {"file": "plan.csv"}}
    header = ["day", *tables.get("factors", ())]
    values = _values(dice, model, unit)
    plan = [[day, *setting] for day in (3, 4) for setting in settings]
    trials = [[1 + at % 2, *settings[at % len(settings)], value, f"T{at}"] for at, value in enumerate(values)]
    return Files(tables, _csv(header, plan), _csv([*header, "y", "trial"], trials))


def _csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def _outcome(dice, model, unit):
    if model == "bernoulli":
        return {"model": model, "prior": {"a": dice.size(2.0), "b": dice.size(1.0)}}
    if model == "rayleigh":
        return {"model": model, "prior": {"sigma": dice.size(unit), "sigma_weight": dice.size(2.0)}}
    if model == "exponential":
        return {"model": model, "prior": {"mean": dice.size(unit), "weight": dice.size(2.0)}}
    scale, centre = (unit, unit) if model == "normal" else (1.0, _log(unit) if model == "lognormal" else 0.0)
    mean = dice.usually(centre, 0.0, centre + 40, -1e4, 1e30)
    prior, extras = {"mean": {"intercept": mean}, "sd": {"default": dice.size(scale)}}, {}
    if model != "logistic":
        prior |= {"sigma": dice.size(scale), "sigma_weight": dice.size(4.0)}
        extras = dice.usually({}, {"tails": 1}, {"tails": 4})
    return {"model": model, "prior": prior, **extras, **dice.usually({}, {"day_shift": dice.size(scale)}, {})}


def _log(unit):
    return 2.302585 * int(f"{unit:e}".partition("e")[2])


def _cases(dice, model, unit):
    def case(name):
        probability = dice.usually(0.7, 1e-30, 1e-6, 0.999999, 1 - 1e-16)
        if model in ("bernoulli", "logistic"):
            return {"name": name, "probability": probability}
        bound = dice.size(2 * unit)
        bounds = dice.usually({"at_most": bound}, {"at_least": bound}, {"at_least": bound / 2, "at_most": bound})
        return {"name": name, "probability": probability, **bounds}

    if model not in LINEAR or dice.random() < 0.5:
        return [case("All")]
    return [case("A") | {"where": {"mode": "A"}, "weight": dice.usually(1.0, 0.0, 1e30)}, case("B")]


def _utility(dice, model):
    shape = dice.choice(["soft", "soft", "step", "linear", "quadratic", "cubic"])
    constructions = (
        {"construction": "instantaneous"},
        {"construction": "compliance", "confidence": dice.usually(0.9, 1e-30, 1 - 1e-16)},
        {"construction": "mid-term", "uses": 3},
    )
    softness = dice.usually({}, {"softness": dice.choice(MAGNITUDES)})
    return {"shape": shape, "roll_up": dice.choice(["mean", "all"]), **softness, **dice.usually({}, *constructions)}


def _money(dice, model, unit):
    coin = dice.choice([1e6, 1e6, *MAGNITUDES])
    gain, loss = dice.usually((coin, -coin), (0.0, 0.0), (coin, coin), (coin, 0.0), (-coin, coin), (1e30, -1e-30))
    accept = {"if_meets": gain, "if_fails": loss, "imprecision": dice.usually(0.0, coin / 10, 1e30)}
    reject = dice.usually({"if_meets": 0.0, "if_fails": 0.0}, dict(accept), {"if_meets": -1e30, "if_fails": -1e30})
    costs = {"per_trial": dice.usually(coin / 500, 0.0, 0.0, 1e30), "per_day": dice.choice([0.0, coin / 200])}
    limits = {"run_length": dice.size(2 * unit)} if model == "exponential" and dice.random() < 0.5 else {}
    return {"decisions": {"accept": accept, "reject": reject}, "costs": costs, "limits": limits}


def _values(dice, model, unit):
    count, pattern = dice.choice([0, 1, 2, 6, 6, 60]), dice.choice(["varied", "varied", "constant", "odd"])
    if model in ("bernoulli", "logistic"):
        return [int(dice.random() < {"varied": 0.7, "constant": 1, "odd": 0}[pattern]) for _ in range(count)]
    if pattern == "varied":
        return [dice.uniform(0.2, 3) * unit for _ in range(count)]
    if pattern == "constant":
        return [unit] * count
    odd = [1e-30, 1e30, *([] if model == "lognormal" else [0.0]), *([] if model == "rayleigh" else [f">{unit}"])]
    chosen, share = dice.choice(odd), dice.choice([0.3, 1])
    return [chosen if dice.random() < share else unit for _ in range(count)]
