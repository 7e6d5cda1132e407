"""In words: the build that a verdict covers, and the results that it borrows."""

from collections.abc import Iterator

from dynamo_core.decision import Status
from dynamo_core.event import Event
from dynamo_core.event.builds import named

from .formats import counted, listed, stated_percent


def basis(event: Event, status: Status) -> Iterator[str]:
    if build := status.build:
        others = f"{counted(sum(build.others.values()), 'trial')} of other builds ({named(list(build.others))})"
        how = {0.0: "dropped", 1.0: "pooled in full"}.get(build.weight, f"weighted at {stated_percent(build.weight)}")
        yield f"This covers build {build.current}" + (f", with {others} {how}." if build.others else ".")
    tests = [
        f"{counted(len(event.earlier_rows[name]), 'result')} of “{name}” at {stated_percent(test.weight)}"
        for name, test in event.earlier_tests.items()
    ]
    if tests:
        yield f"The prior includes {listed(tests)}."


def build_cautions(status: Status) -> Iterator[str]:
    if (build := status.build) and build.others and not build.trials:
        yield f"No trial so far is of build {build.current}. If some should be, check how its name is written."
    if build and build.later:
        yield f"Testing has since moved to {listed(build.later)}, which this verdict does not cover."
