"""Which build a file's trials were run on, and what a new build does to the trials before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dynamo_core.errors import DynamoError
from dynamo_core.event import BUILD, Event, Trials
from dynamo_core.event.builds import Build, build_names, builds_in, named, tracks_builds
from dynamo_core.event.definition import Builds
from dynamo_core.event.toml import checked_event
from dynamo_core.wording import counted

from .findings import Answers, IntakeError, Question
from .repeats.reconcile import Reconciliation

EARLIER, CURRENT, DISCOUNT = "earlier-builds", "current-build", "discount"
TREATMENTS = {
    "pool": "pool them: nothing that matters has changed, so they count in full",
    "discount": "discount them: the builds are alike, so each counts as part of a trial",
    "drop": "drop them: they say nothing of this build, though they stay on record",
}
_DISCOUNTS = {"0.25": "a quarter of a trial", "0.5": "half a trial", "0.75": "three quarters of a trial"}


def labelled(event: Event, outcome: Reconciliation, answers: Answers) -> Reconciliation:
    """With the given build on each new trial that names none. Once an event has builds, one must be given."""
    names, given = build_names(event, outcome.merged), answers.get(BUILD, "").strip()
    if given and not tracks_builds(event):
        raise DynamoError(f"This event's model reads the column '{BUILD}', so only the file can give it.")
    lacking = (names == "") & (names.index >= len(names) - len(outcome.new))
    known = [name for name in dict.fromkeys([*([event.builds.current] if event.builds else []), *names, given]) if name]
    if not lacking.any() or not known:
        return outcome
    text = (
        f"The file names no build for {counted(int(lacking.sum()), 'new trial')}. Which was tested? Or name a new one."
    )
    question = Question(BUILD, text, {name: f"build {name}" for name in known})
    if not given:
        return replace(outcome, questions=(*outcome.questions, question), unanswered=(*outcome.unanswered, question))
    merged = outcome.merged.assign(
        **{BUILD: names.where(names != "") if BUILD not in outcome.merged else outcome.merged[BUILD]}
    )
    merged.loc[lacking, BUILD] = given
    return replace(outcome, merged=merged, questions=(*outcome.questions, question))


@dataclass(frozen=True)
class BuildChoice:
    questions: tuple[Question, ...] = ()
    """All that arose, answered or not."""
    builds: Builds | None = None
    """The event's new `[builds]`, once every question is answered."""


def choose_builds(event: Event, known: Trials, merged: Trials, answers: Answers) -> BuildChoice:
    """What must be asked before `merged` takes the place of `known`, and what the answers come to."""
    builds, before = builds_in(event, merged), builds_in(event, known)
    new = [build for build in builds if not any(build.is_named(old.name) for old in before)]
    if len(builds) < 2 or (event.builds and not _superseded(event.builds.current, builds, new)):
        return BuildChoice()
    questions = tuple(_questions(builds, _newest(builds, new), answers))
    if any(question.answer(answers) is None for question in questions):
        return BuildChoice(questions)
    current = answers[CURRENT] if questions[0].kind == CURRENT else _newest(builds, new)[0].name
    discount = answers[DISCOUNT] if answers[EARLIER] == DISCOUNT else None
    return BuildChoice(questions, stated_builds(event, current, answers[EARLIER], discount))


def with_builds_chosen(event: Event, trials: Trials, answers: Answers) -> Event:
    """For files that are not stored. An event file that has `[builds]` has already answered."""
    if event.builds:
        if given := [kind for kind in (EARLIER, CURRENT, DISCOUNT) if kind in answers]:
            raise DynamoError(f"The event file has [builds], so --{given[0]} would be ignored. Change the file.")
        return event
    choice = choose_builds(event, trials.iloc[:0], trials, answers)
    if unanswered := [question for question in choice.questions if question.answer(answers) is None]:
        raise IntakeError(event.name, questions=unanswered)
    return event.model_copy(update={"builds": choice.builds})


def stated_builds(event: Event, current: str, earlier: str, discount: str | float | None) -> Builds:
    """Checked as if the event file said so."""
    try:
        weight = None if discount is None else float(discount)
    except ValueError:
        weight = -1
    if weight is not None and not 0 <= weight <= 1:
        raise DynamoError(f"A discount is a weight between 0 and 1, such as 0.5, not '{discount}'.")
    table = {"current": current, "earlier": earlier, "discount": weight}
    builds = checked_event(event.model_dump() | {"builds": table}, "Your choice").builds
    assert builds
    return builds


def _superseded(current: str, builds: list[Build], new: list[Build]) -> bool:
    """Whether a build has come that may be later than the one being judged."""
    judged = next((build for build in builds if build.is_named(current)), None)
    if judged is None:
        return bool(new) and len(new) < len(builds)
    return any(build.first > judged.first or (build.first == judged.first and judged not in new) for build in new)


def _newest(builds: list[Build], new: list[Build]) -> list[Build]:
    """Those that may be the latest. There are several where the days do not tell, or contradict the uploads."""
    candidates = [build for build in builds if build.name]
    start = max(build.first for build in candidates)
    return [build for build in candidates if build.first == start or (build in new and len(new) < len(builds))]


def _questions(builds: list[Build], newest: list[Build], answers: Answers) -> Iterator[Question]:
    current = newest[0].name
    if len(newest) > 1 or CURRENT in answers:
        choices = {b.name: f"build {b.name}, with {counted(b.trials, 'trial')}" for b in builds if b.name}
        yield (which := Question(CURRENT, "The trials are of several builds. Which is being judged?", choices))
        if (current := which.answer(answers) or "") == "":
            return
    others = [build for build in builds if build.name != current]
    text = (
        f"The verdict will cover build {current}. What should be done with the "
        f"{counted(sum(build.trials for build in others), 'trial')} of other builds "
        f"({named([b.name for b in others])})?"
    )
    yield Question(EARLIER, text, TREATMENTS)
    if answers.get(EARLIER) == DISCOUNT:
        own = {answers[DISCOUNT]: f"{answers[DISCOUNT]} of a trial"} if DISCOUNT in answers else {}
        yield Question(
            DISCOUNT,
            "How much should each count for?",
            _DISCOUNTS | {k: v for k, v in own.items() if k not in _DISCOUNTS},
        )
