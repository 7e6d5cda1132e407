"""Collects what one reading of a file turns up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .findings import Answers, Problem, Question
from .limits import MAX_FINDINGS
from .tables.sheet import Indices


@dataclass
class Tally:
    """Findings of one gravity. All are counted, and only the first in the file are put into words."""

    _found: list[Problem] = field(default_factory=list)
    _count: int = 0

    def __bool__(self) -> bool:
        return self._count > 0

    def add(self, problem: Problem) -> None:
        self._found.append(problem)
        self._count += 1

    def add_each(self, places: Indices, describe: Callable[[int], Problem]) -> None:
        self._found.extend(map(describe, places[:MAX_FINDINGS].tolist()))
        self._count += len(places)

    def listed(self) -> tuple[Problem, ...]:
        shown = sorted(self._found, key=lambda problem: problem.row or 0)[:MAX_FINDINGS]
        if rest := self._count - len(shown):
            shown.append(Problem(f"… and {rest:,} more.", "", count=rest))
        return tuple(shown)


@dataclass
class Report:
    answers: Answers
    scope: str = ""
    """Tells this file's questions from those of others that are read with it."""
    problems: Tally = field(default_factory=Tally)
    notes: Tally = field(default_factory=Tally)
    questions: list[Question] = field(default_factory=list)

    def ask(self, kind: str, text: str, choices: Mapping[str, str], scope: str = "") -> str | None:
        """Record a question, and return its answer if it has one."""
        self.questions.append(Question(kind, text, choices, scope or self.scope))
        return self.questions[-1].answer(self.answers)

    def told(self, kind: str) -> str | None:
        """What the user has said on a matter, asked or not."""
        return self.answers.get(f"{kind}:{self.scope}", self.answers.get(kind)) or None

    @property
    def unanswered(self) -> list[Question]:
        return [question for question in self.questions if question.answer(self.answers) is None]

    @property
    def ready(self) -> bool:
        return not self.problems and not self.unanswered


def rows_in_words(rows: Indices) -> str:
    """'row 4', 'rows 4 and 7', or the first few and a count."""
    words = [str(row) for row in rows[:8].tolist()] + ([f"{len(rows) - 8:,} more"] if len(rows) > 8 else [])
    return f"row {words[0]}" if len(words) == 1 else f"rows {', '.join(words[:-1])} and {words[-1]}"
