"""What a sample trial file suggests for an event: which columns are factors and outcomes, with levels and ranges.

Its results never reach the prior or a threshold: uploaded later, those trials would count twice.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from dynamo_core.errors import DynamoError
from dynamo_core.event import BUILD, DAY, TRIAL
from dynamo_core.event.definition import MAX_LEVELS
from dynamo_core.event.names import fold
from dynamo_core.figures.chart import round_ticks
from dynamo_core.intake import Answers, IntakeError, Upload
from dynamo_core.intake.cells.decimals import Numbers, both_ways, settle_numbers
from dynamo_core.intake.cells.notation import hit_or_miss, split_bound
from dynamo_core.intake.report import Report
from dynamo_core.intake.tables.sheet import Cell, as_text
from dynamo_core.intake.tables.table import Column

from .document import Tables
from .draft import Draft
from .headings import sample_table
from .outcomes import MEASURED, blank_outcome
from .templates import PLAN_FILE, with_plan
from .typed import tidy

LEVELS, RANGE, OUTCOME, OTHER = "levels", "range", "outcome", "other"
ROLES = {
    LEVELS: "A factor with levels",
    RANGE: "A factor that is a number",
    OUTCOME: "An outcome",
    DAY: "The test day",
    TRIAL: "The trial's id",
    OTHER: "Keep, but do not model",
}
MOST_SUGGESTED_LEVELS = 12
_DAY = re.compile(r"(test)?(day|date)(no\.?|number)?")
_ID = re.compile(r"(trial|run|shot|round|test|serial)?(id|no\.?|number|#)?")
_ASIDE = re.compile(rf"{BUILD}|stage|status|(status)?reason|notes?|comments?|remarks?|time|operator|unit")
_RESULT = re.compile(r"\b(error|err|miss|result|outcome|hit|detect\w*|success|pass|endurance|hours|life|score|y)\b")
_LIFE = re.compile(r"\b(hours|hrs|life|lifetime|failure|ttf|cycles)\b")
_ERROR = re.compile(r"\b(error|err|miss)\b")

SKELETON = f"""name = "New test event"

requirements = [{{ name = "Requirement", probability = 0.8 }}]

[outcomes.outcome]
model = "bernoulli"
prior = {{ a = 1, b = 1 }}

[decisions]
accept = {{ if_meets = 10_000_000, if_fails = -10_000_000 }}
reject = {{ if_meets = 0, if_fails = 0 }}

[costs]
per_day = 20_000
per_trial = 500

[plans]
baseline = {{ file = "{PLAN_FILE}" }}
"""


@dataclass(frozen=True)
class Suggestion:
    heading: str
    role: str
    values: tuple[str, ...]
    """Each distinct one, in its first spelling."""
    span: tuple[float, float] | None
    """Where its values are numbers."""
    hit_miss: bool
    censored: bool
    rows: frozenset[int]
    """Those that hold a value or, of hits and misses, a hit."""

    @property
    def name(self) -> str:
        return " ".join(self.heading.replace(":", " ").split())[:200]


def suggestions(upload: Upload, answers: Answers) -> list[Suggestion]:
    report = Report(answers, scope="sample")
    if table := sample_table(upload, report):
        columns = [table.column(name) for name in (*table.known, *table.others)]
        columns.sort(key=lambda column: table.header.cells.index(column.heading))
        bare = {c.heading: Numbers.of(replace(c, values=[split_bound(v)[1] for v in c.values]), ()) for c in columns}
        numeric = {
            c.heading: bare[c.heading] for c in columns if _is_numeric(c) and not _DAY.fullmatch(fold(c.heading))
        }
        numbers = settle_numbers(numeric, table.header.sheet.separator, report)
    if table is None or report.unanswered:
        raise IntakeError(upload.name, report.problems.listed(), report.unanswered)
    found = [_suggested(column, list(numbers.get(column.heading, ()))) for column in columns]
    if not any(column.role == OUTCOME for column in found):
        measured = [at for at, c in enumerate(found) if c.role in (LEVELS, RANGE) and (c.span or c.hit_miss)]
        for at in measured[-1:]:
            found[at] = replace(found[at], role=OUTCOME)
    return [column for column in found if column.values or column.role == OUTCOME]


def from_sample(columns: list[Suggestion], roles: Mapping[str, str]) -> tuple[Draft, list[str]]:
    """A draft with the confirmed roles, and what has to be done to the file before it can be uploaded."""
    columns = [replace(column, role=roles.get(column.heading, column.role)) for column in columns]
    factors = {column.name: _factor(column) for column in columns if column.role in (LEVELS, RANGE)}
    models = {column.name: _model(column, bool(factors)) for column in columns if column.role == OUTCOME}
    if not models:
        raise DynamoError("Mark at least one column as an outcome: what each trial measured.")
    cases = [{"name": name, **({"outcome": name} if len(models) > 1 else {}), "probability": 0.8} for name in models]
    outcomes = {name: blank_outcome(model) for name, model in models.items()}
    results = [column for column in columns if column.role == OUTCOME]
    for column in (column for column in results if models[column.name] in MEASURED):
        outcomes[column.name] |= _given(column, columns)
    draft = Draft(SKELETON)
    draft.edit(lambda tables: tables.update(requirements=cases, outcomes=outcomes, factors=factors))
    notes = [
        f"Before you upload trials, head the column “{column.heading}” “{needed}”, or it will not be read as such."
        for column in columns
        if column.role != OTHER
        and (needed := column.role if column.role in (DAY, TRIAL) else column.name)
        and re.sub(r"[#:.]", "", fold(column.heading)) != re.sub(r"[#.]", "", fold(needed))
    ]
    return with_plan(draft), notes


def _is_numeric(column: Column) -> bool:
    """Nearly all of its cells are, allowing for an 'n/a'."""
    counts = Counter(column.codes.tolist())
    filled = {code: value for code, value in enumerate(column.values) if value != ""}
    numbers = sum(counts[code] for code, value in filled.items() if _is_number(value))
    return numbers > 0.8 * sum(counts[code] for code in filled)


def _is_number(cell: Cell) -> bool:
    return any(map(math.isfinite, both_ways(split_bound(cell)[1])))


def _suggested(column: Column, numbers: list[float]) -> Suggestion:
    filled, finite = [value for value in column.values if value != ""], [n for n in numbers if math.isfinite(n)]
    spellings = {fold(as_text(value)): as_text(value) for value in reversed(filled)}
    values = tuple(spellings[key] for key in dict.fromkeys(fold(as_text(value)) for value in filled))
    hit_miss = bool(filled) and not any(math.isnan(hit_or_miss(value)) for value in filled)
    span, censored = (min(finite), max(finite)) if finite else None, any(split_bound(v)[0] for v in filled)
    key = fold(column.heading)
    if _DAY.fullmatch(key) and (span or not {fold(value) for value in values} & {"day", "night"}):
        role = DAY
    elif _ID.fullmatch(key) and (key == TRIAL or len(values) > len(column.codes) / 2):
        role = TRIAL
    elif _ASIDE.fullmatch(key):
        role = OTHER
    elif (span or hit_miss or not filled) and (_RESULT.search(_words(column.heading)) or (span and censored)):
        role = OUTCOME
    elif len(filled) < len(column.values) or len(values) < 2:
        role = OTHER  # a factor has a value in every trial
    elif span and not hit_miss and (span, len(values)) != ((1, 2), 2):  # 1 and 2 alone are labels
        role = RANGE
    else:
        role = LEVELS if len(values) <= min(MOST_SUGGESTED_LEVELS, max(len(column.codes) - 1, 3)) else OTHER
    held = column.spread([hit_or_miss(value) == 1 if hit_miss else value != "" for value in column.values], bool)
    return Suggestion(column.heading, role, values, span, hit_miss, censored, frozenset(column.rows[held].tolist()))


def _words(heading: str) -> str:
    return heading.casefold().replace("_", " ")


def _factor(column: Suggestion) -> Tables:
    if column.role == LEVELS:
        if not 0 < len(column.values) <= MAX_LEVELS:
            raise DynamoError(
                f"“{column.heading}” has {len(column.values):,} values. A factor has 1 to {MAX_LEVELS} levels."
            )
        return {"levels": sorted(column.values, key=lambda value: (len(value) if column.span else 0, value.casefold()))}
    if column.span is None or column.span[0] == column.span[1]:
        raise DynamoError(f"“{column.heading}” does not hold a range of numbers. Make it a factor with levels.")
    low, high = column.span
    if len(column.values) > 5 and len(ticks := round_ticks(low, high)) > 1:
        step = (ticks[1] - ticks[0]) / 2
        low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return {"range": [tidy(float(f"{end:.12g}")) for end in (low, high)]}


def _given(measured: Suggestion, columns: list[Suggestion]) -> Tables:
    """A measurement that is blank just where another outcome missed exists only after a detection."""
    for column in columns:
        if column.role == OUTCOME and column.hit_miss and len(column.values) > 1 and column.rows == measured.rows:
            return {"given": column.name}
    return {}


def _model(column: Suggestion, factors: bool) -> str:
    if column.hit_miss:
        return "logistic" if factors else "bernoulli"
    if column.values and column.span is None:
        raise DynamoError(f"“{column.heading}” holds neither numbers nor hits and misses, so it cannot be an outcome.")
    low, high = column.span or (1, 1)
    if column.censored and low >= 0 and (not factors or _LIFE.search(_words(column.heading))):
        return "exponential"
    return "lognormal" if low > 0 and (high / 3 > low or _ERROR.search(_words(column.heading))) else "normal"
