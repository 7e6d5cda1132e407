"""Hit/miss problems that need no event: the published ones, and any made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from dynamo_core.decision.charts.presets import FIGURES, SLIDES, WORKED_EXAMPLE, Preset
from dynamo_core.figures.standing import Lattice

from .jobs import Job
from .workspace import Workspace


@dataclass(frozen=True)
class Problem(Preset):
    if_meets: float = 1.0

    def tables(self) -> dict[str, Any]:
        tables = super().tables()
        tables["decisions"]["accept"]["if_meets"] = self.if_meets
        return tables


class Exhibit(NamedTuple):
    """Problems that are drawn side by side, and the views that they were published in."""

    title: str
    presets: tuple[Preset, ...]
    views: tuple[str, ...] = ("decision",)

    @property
    def shared(self) -> dict[str, Any]:
        """The settings that every panel has in common. Only these can be changed."""
        panels = [vars(Problem(**vars(preset))) for preset in self.presets]
        names = [field.name for field in fields(Problem) if field.name != "title"]
        return {name: panels[0][name] for name in names if len({panel[name] for panel in panels}) == 1}

    def problems(self, settings: Mapping[str, Any]) -> tuple[Problem, ...]:
        changes = {name: settings[name] for name in self.shared if name in settings}
        problems = [Problem(**vars(preset) | changes) for preset in self.presets]
        if len(problems) > 1:
            return tuple(problems)
        return (replace(problems[0], title=f"{problems[0].construction.capitalize()}, {problems[0].shape}"),)


EXHIBITS = {
    "own": Exhibit("Your own", (replace(SLIDES[0], a=4, b=1, if_fails=-1, horizon=60, depth=60),)),
    "example": Exhibit("The paper's example", (WORKED_EXAMPLE,)),
    "2": Exhibit("Figure 2: four shapes", FIGURES[2], ("known",)),
    "3": Exhibit("Figure 3: intrinsic, linear", FIGURES[3], ("utility", "decision")),
    "4": Exhibit("Figure 4: other shapes, and compliance", FIGURES[4]),
    "5": Exhibit("Figure 5: instantaneous", FIGURES[5]),
    "6": Exhibit("Figure 6: a free trial refused", FIGURES[6], ("decision", "value")),
    "slides": Exhibit("The slides: four utilities at each cost", SLIDES),
}


def explored(workspace: Workspace, problems: tuple[Problem, ...]) -> Job[list[Lattice]]:
    def run(job: Job[list[Lattice]]) -> list[Lattice]:
        solved = []
        for problem in problems:
            job.report(f"Solving “{problem.title}”")
            solved.append(Lattice.untested(problem.event(), problem.chart()))
        return solved

    return workspace.studies.ensure(("explorer", problems), run)
