"""What the user is asked when a file overlaps the trials already stored."""

from collections.abc import Iterable, Sequence

from dynamo_core.event import Day, day_label, day_order
from dynamo_core.intake.findings import Question
from dynamo_core.wording import counted

from .pairing import Pairs

SAME_DAY, CHANGED, REPEATS = "same-day", "changed", "repeats"
ADD, ADD_ALL, REPLACE = "add", "add-all", "replace"
CORRECT, KEEP = "correct", "keep"
SKIP, MOVE = "skip", "move"


def same_day(day: Day | None, equal: int, more: int, missing: int) -> Question:
    """`equal` rows match stored trials, `more` do not, and `missing` stored trials are not in the file."""
    text = f"The event already has {counted(equal + missing, 'trial')} {_for([day])}, and the file has {equal + more:,}"
    text += f", {equal:,} of them with the same values as stored ones." if equal else "."
    adding = f"add {counted(more, 'trial')}" + (f", leaving out the {equal:,} already stored" if equal else "")
    choices = {ADD: f"keep the stored trials and {adding if more else 'add nothing'}"}
    if equal:
        choices[ADD_ALL] = f"every row is a further trial, even where the values are the same: add {equal + more:,}"
    choices[REPLACE] = f"the file is the full list: remove {counted(missing, 'stored trial')} and add {more:,}"
    question = "Does the file add to the stored trials, or replace them?"
    return Question(SAME_DAY, f"{text} There are no trial ids to tell them apart. {question}", choices, _scope(day))


def lacking(day: Day | None, repeated: int, more: int, missing: int) -> Question:
    """Every row has an id, but `missing` stored trials of the day are not in the file."""
    text = (
        f"The file repeats {counted(repeated, 'stored trial')} {_for([day])} and has {more:,} more, but lacks "
        f"{missing:,}. Were those left out, or renamed or deleted?"
    )
    choices = {
        ADD: f"only left out: keep them, and add {counted(more, 'trial')}",
        REPLACE: f"the file is the full list: remove {counted(missing, 'stored trial')} and add {more:,}",
    }
    return Question(SAME_DAY, text, choices, _scope(day))


def changed(day: Day | None, pairs: Pairs, example: str) -> Question:
    text = (
        f"The file differs from {counted(len(pairs), 'stored trial')} {_for([day])} ({example}). "
        "Is the file a correction?"
    )
    choices = {
        CORRECT: "yes: use the file's values",
        KEEP: "no: keep the stored values",
        ADD: "these are different trials: keep the stored ones and add these too",
    }
    return Question(CHANGED, text, choices, _scope(day))


def reused_ids(day: Day | None, pairs: Pairs) -> Question:
    text = (
        f"The file gives {counted(len(pairs), 'trial id')} {_for([day])} that the event already has "
        f"{_for(trial.day for trial in pairs.values())}, such as '{next(iter(pairs)).id}'. "
        "Do the ids start again each day, or are these the same trials?"
    )
    choices = {
        ADD: "the ids start again each day: add these as new trials",
        CORRECT: "the same trials: overwrite the stored day and values with the file's",
        KEEP: "the same trials: keep them as they are stored",
    }
    return Question(CHANGED, text, choices, f"{_scope(day)}/ids")


def copied(day: Day | None, pairs: Pairs) -> Question:
    """Rows that equal trials stored under another day, or under other ids."""
    sources = {trial.day for trial in pairs.values()}
    renumbered = sources == {day}
    text = (
        f"The file has {counted(len(pairs), 'row')} {_for([day])} with the same values as trials stored "
        f"{'under other ids' if renumbered else _for(sources)}. Are they the same trials?"
    )
    choices = {SKIP: "the same trials: leave them as they are stored", ADD: "new trials with the same values: add them"}
    if renumbered:
        choices[MOVE] = "the same trials: give them the file's ids"
    elif day is not None:
        choices[MOVE] = f"the same trials: move them to {day_label(day)}"
    return Question(REPEATS, text, choices, f"{_scope(day)}/copy")


def coinciding(day: Day | None, equal: int) -> Question:
    text = (
        f"The file has {counted(equal, 'row')} {_for([day])} with the same values as trials already stored, "
        "which could be chance. Are they the same trials?"
    )
    choices = {SKIP: "the same trials: do not count them again", ADD: "further trials with the same values: add them"}
    return Question(REPEATS, text, choices, _scope(day))


def withdrawn(upload: int, rows: Sequence[int]) -> Question:
    """Rows like trials that were scored or corrected by hand, and then left with their upload."""
    text = (
        f"The file has {counted(len(rows), 'row')} (such as row {min(rows)}) that may stand for trials of withdrawn "
        f"upload {upload} which were scored or corrected by hand. Are they the same trials?"
    )
    choices = {
        CORRECT: "the same trials: keep the scores and corrections, except where the file has a new value or status",
        ADD: "different trials: take the rows just as they are",
    }
    return Question(CHANGED, text, choices, f"upload {upload}")


def _for(days: Iterable[Day | None]) -> str:
    distinct = set(days)
    labels = [day_label(day) for day in sorted((day for day in distinct if day is not None), key=day_order)]
    if len(labels) > 3:
        labels[2:] = [f"{len(labels) - 2} other days"]
    named = [f"for {' and '.join(labels)}"] if labels else []
    return " or ".join(named + ["with no day"] * (None in distinct))


def _scope(day: Day | None) -> str:
    return "none" if day is None else str(day)
