"""Small events of the models that ignore factors."""

import pandas as pd

from dynamo_core.event import Event, parse_event

HIT_MISS = 'model = "bernoulli"\nprior = { a = 6, b = 4 }'
DISTANCE = 'model = "rayleigh"\nprior = { sigma = 6, sigma_weight = 3 }'
RELIABILITY = 'model = "exponential"\nprior = { mean = 250, weight = 4 }'


def simple_event(outcome: str, *cases: str, more: str = "", name: str = "result") -> Event:
    """`more` is further tables. Accepting wins or loses 1."""
    requirements = ", ".join(f'{{ name = "Case {number}", {case} }}' for number, case in enumerate(cases, start=1))
    return parse_event(f"""
name = "Simple"
requirements = [{requirements}]
[outcomes.{name}]
{outcome}
[decisions]
accept = {{ if_meets = 1, if_fails = -1 }}
reject = {{ if_meets = 0, if_fails = 0 }}
{more}
""")


def planned(outcome: str, case: str, sizes: list[int], more: str = "") -> Event:
    """An event whose plan, `p`, has days of these sizes."""
    event = simple_event(outcome, case, more=f'{more}\n[plans]\np = {{ file = "p.csv" }}')
    days = [day for day, size in enumerate(sizes, start=1) for _ in range(size)]
    return event.with_plan_rows({"p": pd.DataFrame({"day": pd.Series(days, dtype=object)})})


def day_of(trials: int) -> pd.DataFrame:
    return pd.DataFrame(index=range(trials))
