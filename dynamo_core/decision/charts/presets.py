"""The hit/miss problems of Ferry and Ahmed's paper and of Ferry's 2023 slides, as plain data.

The paper gives the cost and horizon only for Figure 3, and they are used here for Figures 4 to 6 too. Its charts cover
a + b ≤ 200 from the corner Beta(1, 1), and its worked example starts from Beta(6, 4).

The slides give money only for compliance, and no formula for their other three utilities. Those are our reading: the
same money and requirement, scored by a step.
"""

from dataclasses import dataclass, replace
from typing import Any

from dynamo_core.event import Event
from dynamo_core.event.toml import checked_event

from .chart import Chart, solve
from .steps import Steps

SLIDE_COSTS = (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)


@dataclass(frozen=True)
class Preset:
    title: str
    shape: str
    construction: str = "intrinsic"
    a: float = 1.0
    b: float = 1.0
    probability: float = 0.5
    if_fails: float = -1.0
    """Accepting a good system is worth 1, and rejecting is worth 0."""
    cost: float = 1e-5
    horizon: int = 20_000
    depth: int = 198
    confidence: float = 0.95
    uses: int = 10

    def tables(self) -> dict[str, Any]:
        """The event, as its file would read."""
        settings: dict[str, Any] = {"compliance": {"confidence": self.confidence}, "mid-term": {"uses": self.uses}}
        return {
            "name": self.title,
            "outcomes": {"result": {"model": "bernoulli", "prior": {"a": self.a, "b": self.b}}},
            "requirements": [{"name": "Hit probability", "probability": self.probability}],
            "utility": {"shape": self.shape, "construction": self.construction, **settings.get(self.construction, {})},
            "decisions": {
                "accept": {"if_meets": 1, "if_fails": self.if_fails},
                "reject": {"if_meets": 0, "if_fails": 0},
            },
            "costs": {"per_trial": self.cost},
            "limits": {"max_trials": self.horizon},
        }

    def event(self) -> Event:
        return checked_event(self.tables(), self.title)

    def chart(self) -> Chart:
        return solve(self.event(), self.a, self.b, Steps.trial_by_trial(self.horizon, self.cost), self.depth)


_LINEAR = Preset("Intrinsic, linear", "linear")
_QUADRATIC = Preset("Intrinsic, quadratic", "quadratic", if_fails=-1 / 3)  # (4p² − 1)/3
_CUBIC = Preset("Intrinsic, cubic", "cubic")
_STEP = Preset("Intrinsic, step", "step")
_LONG_TERM = Preset(
    "Long-term", "step", a=10, b=2.5, probability=0.8, if_fails=-0.3, cost=0.003, horizon=100, depth=100
)


def _instantaneous(preset: Preset) -> Preset:
    return replace(preset, title=f"Instantaneous, {preset.shape}", construction="instantaneous")


WORKED_EXAMPLE = replace(_LINEAR, title="The paper's example", a=6, b=4, depth=190)

FIGURES: dict[int, tuple[Preset, ...]] = {
    2: (_LINEAR, _QUADRATIC, _CUBIC, _STEP),  # drawn by `utility_curves`
    3: (_LINEAR,),
    4: (_QUADRATIC, _CUBIC, _STEP, Preset("Compliance", "step", "compliance")),
    5: (_instantaneous(_QUADRATIC), _instantaneous(_STEP)),
    6: (_instantaneous(_CUBIC),),
}

SLIDES = (
    _LONG_TERM,
    replace(_LONG_TERM, title="Short-term", construction="instantaneous"),
    replace(_LONG_TERM, title="Mid-term", construction="mid-term"),
    replace(_LONG_TERM, title="Compliance", construction="compliance"),
)
"""The slides draw each of these at each of `SLIDE_COSTS`."""
