"""Where a case's OE rests on the prior or on extrapolation rather than on trials."""

from collections.abc import Iterator, Mapping

from dynamo_core.event import Event, Requirement, Trials
from dynamo_core.event.terms import terms_of
from dynamo_core.event.trials import informing


class Coverage:
    """The conditions that the trials of an outcome have visited, factor by factor."""

    def __init__(self, event: Event, outcome: str, trials: Trials) -> None:
        trials = trials[informing(event, outcome, trials)]
        self.event, self.empty = event, trials.empty
        self.levels = {name: set(trials[name].unique()) for name, factor in event.factors.items() if factor.levels}
        numbers = {name: trials[name].to_numpy() for name in event.factors if name not in self.levels}
        self.spans = {name: (values.min(), values.max()) for name, values in numbers.items() if len(values)}

    def gaps(self, case: Requirement) -> Iterator[str]:
        if self.empty:
            return
        fixed, terms = self.event.conditions(case), terms_of(self.event, self.event.outcome_of(case))
        for name, factor in self.event.factors.items():
            if not any(name in term for term in terms):
                continue
            if factor.range is None:
                for level, share in zip(factor.levels, factor.shares, strict=True):
                    if name not in fixed and share and level not in self.levels[name]:
                        yield f"{name} {level} has never been tested"
                continue
            (low, high), (start, end) = self.spans[name], factor.range
            tested = (
                f"{name} was tested from {low:g} to {high:g}" if low < high else f"{name} was tested only at {low:g}"
            )
            if name not in fixed:
                if min(high, end) - max(low, start) < (end - start) / 2:
                    yield f"{tested}, under half of its range"
            elif not low - 0.02 * (end - start) <= float(fixed[name]) <= high + 0.02 * (end - start):
                yield f"{tested}, and this case is at {fixed[name]:g}"


def gaps_of(event: Event, case: Requirement, by_outcome: Mapping[str, Coverage]) -> list[str]:
    """In the trials of a case's outcome, and of the detector that it is given."""
    names = filter(None, (own := event.outcome_of(case), event.outcomes[own].given))
    gaps = (gap for name in names for gap in by_outcome[name].gaps(case.model_copy(update={"outcome": name})))
    return list(dict.fromkeys(gaps))
