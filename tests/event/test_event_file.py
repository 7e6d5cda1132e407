"""A mistake in an event file names its key and, for a likely typo, the nearest valid one."""

import pytest

from dynamo_core.event import EventError, parse_event
from tests.events import EXAMPLES

RADAR = (EXAMPLES / "radar" / "event.toml").read_text(encoding="utf-8")
MODEL = 'model = "lognormal"'


@pytest.mark.parametrize(
    ("right", "wrong", "key", "words"),
    [
        ("[costs]", "[cost]", "'cost'", "Did you mean 'costs'?"),
        ("per_day", "perday", "costs", "Did you mean 'per_day'?"),
        ("softness", "softnes", "utility", "Did you mean 'softness'?"),
        ("at_most = 45", "at_mots = 45", "requirements[2]", "Did you mean 'at_most'?"),
        ("sigma_weight", "sigma_wieght", "outcomes.poo_error_m.prior", "Did you mean 'sigma_weight'?"),
        ('mode = "A"', 'mod = "A"', "requirements[1].where", "Did you mean 'mode'?"),
        ('munition = "Type 2"', 'munition = "type2"', "requirements[4].where.munition", "Did you mean 'Type 2'?"),
        ('"mode[A]"', '"mode[a]"', "prior.mean", "Did you mean 'mode[A]'?"),
        ("default = 0.15", "defualt = 0.15", "prior.sd", "Did you mean 'default'?"),
        (MODEL, f'{MODEL}\nterms = ["mode:range"]', "poo_error_m.terms", "Did you mean 'range_km'?"),
        ('"Type 3" = 9_000', '"Typ 3" = 9_000', "costs.per_level.munition", "Did you mean 'Type 3'?"),
        ('shape = "soft"', 'shape = "sofft"', "utility.shape", "'soft'"),
        (", default = 0.15", "", "prior.sd", "no value for munition, mode"),
        (MODEL, f'{MODEL}\nterms = ["mode:mode"]', "poo_error_m.terms", "Only a number has a square"),
        (MODEL, f'{MODEL}\nterms = ["mode:range_km", "range_km:mode"]', "poo_error_m.terms", "listed twice"),
        ("probability = 0.8", "probability = 80", "requirements[1].probability", "below 1"),
        ("at_most = 40", "at_most = 0", "requirements[1].at_most", "above zero"),
        ("at_most = 40", "at_most = 40, at_least = 41", "requirements[1]", "must be below 'at_most'"),
        ('mode = "A"', "range_km = 25", "requirements[1].where.range_km", "outside its range"),
        ('"Type 1 / B"', '"Type 1 / A"', "requirements", "2 cases have the name"),
        ("sigma = 0.55", "sigma = nan", "prior.sigma", "finite"),
        ("sigma = 0.55", "sigma = 0", "prior.sigma", "not 0"),
        ("[4, 20]", "[20, 4]", "factors.range_km", "low below high"),
        ('["A", "B", "C"]', '["A", "B", "C"], profile = [1, 2]', "factors.mode", "one weight for each"),
        ('roll_up = "mean"', "", "utility.roll_up", "choose"),
        ("per_day = 90_000", "per_day = -1", "costs.per_day", "at least 0"),
        ("per_day = 90_000", 'per_day = "90k"', "costs.per_day", "Must be a number"),
        ("if_fails = 0", "if_fails = 0, imprecision = -1", "decisions.reject.imprecision", "at least 0"),
        ("reject = { if_meets = 0, if_fails = 0 }", "", "decisions", "at least 2"),
        ("reject =", "continue =", "decisions.continue", "reserved"),
        ("[utility]", "[utility", "event.toml", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(right, wrong, key, words):
    assert right in RADAR
    with pytest.raises(EventError) as raised:
        parse_event(RADAR.replace(right, wrong, 1), "event.toml")
    assert any(key in line and words in line for line in str(raised.value).splitlines()), str(raised.value)


def test_defaults_and_stake():
    event = parse_event(RADAR.replace('shape = "soft"', ""))
    assert (event.currency, event.utility.shape, event.utility.construction) == ("USD", "soft", "intrinsic")
    assert event.factors["mode"].shares == pytest.approx([1 / 3] * 3)
    assert (event.requirements[0].weight, event.requirements[0].mandatory) == (1, False)
    assert event.stake == 80_000_000
